// A plot's values on hover, its legend as a filter, and its download.

import { downloadPicture } from "./download.js";
import { element } from "./page.js";
import { spotAt, spotsWith, tipContent } from "./tooltip.js";

/** The gap between a spot and its tip, px. */
const TIP_GAP = 14;

const numbersIn = (text) => text.split(" ").filter(Boolean).map(Number);
const keyAt = (target) => numbersIn(target.closest("[data-key]")?.dataset.key ?? "")[0];

class Plot extends HTMLElement {
  connectedCallback() {
    this.ring = this.appendChild(element("div", { className: "ring", hidden: true }));
    this.tip = this.appendChild(element("div", { className: "tip", hidden: true }));
    this.hiddenKeys = new Set();
    this.addEventListener("pointermove", (event) => this.hover(event));
    this.addEventListener("pointerdown", (event) => this.hover(event));
    this.addEventListener("pointerleave", (event) => {
      if (event.pointerType === "mouse") this.tell(null);
      this.pickOut(undefined);
    });
    this.addEventListener("click", ({ target }) => {
      const key = keyAt(target);
      if (key !== undefined) {
        if (!this.hiddenKeys.delete(key)) this.hiddenKeys.add(key);
        this.pickOut(undefined);
      }
      const format = target.closest(".download")?.value;
      if (format) downloadPicture(this.picture, this.dataset.file, format);
    });
  }

  /** The series, and the spots of each picture. */
  get data() {
    return (this.parsed ??= JSON.parse(this.querySelector("script").textContent));
  }

  get picture() {
    return [...this.querySelectorAll(":scope > svg")].find((svg) => svg.getClientRects().length);
  }

  /** The pointer's place in the picture's own pixels. */
  locate(event) {
    const box = this.picture.getBoundingClientRect();
    const scale = box.width / Number(this.picture.getAttribute("width"));
    return { x: (event.clientX - box.left) / scale, y: (event.clientY - box.top) / scale };
  }

  isShown(series) {
    return !this.data.series[series].keys.some((key) => this.hiddenKeys.has(key));
  }

  hover(event) {
    const key = keyAt(event.target);
    this.pickOut(key);
    if (key !== undefined || event.target.closest(".download")) return this.tell(null);
    const { picture, data } = this;
    const { x, y } = this.locate(event);
    const spots = data[picture.getAttribute("class")].filter((spot) => this.isShown(spot[2]));
    const isBetweenAxes = "cursor" in picture.dataset && this.shareAt(event) !== null;
    const chosen = spotAt([x, y], spots, data.marks, isBetweenAxes);
    this.tell(chosen, chosen && spotsWith(chosen, spots, data.marks));
  }

  tell(chosen, spots) {
    const { tip, ring, picture } = this;
    tip.hidden = ring.hidden = !chosen;
    if (!chosen) return;
    tip.replaceChildren(...tipContent(spots, chosen, this.data, this.offsetWidth));
    const [box, own] = [picture, this].map((node) => node.getBoundingClientRect());
    const scale = box.width / Number(picture.getAttribute("width"));
    const [x, y] = [chosen[0] * scale, box.top - own.top + chosen[1] * scale];
    // It stands above its spot, or below, or else beside it: wherever the window has room.
    const { offsetWidth: width, offsetHeight: height } = tip;
    const [highest, lowest] = [-own.top, innerHeight - own.top - height];
    let top = [y - height - TIP_GAP, y + TIP_GAP].find((at) => at >= highest && at <= lowest);
    let left = x - width / 2;
    if (top === undefined) {
      top = Math.max(highest, Math.min(y - height / 2, lowest));
      left = x > own.width / 2 ? x - width - TIP_GAP : x + TIP_GAP;
    }
    left = Math.max(0, Math.min(left, own.width - width));
    Object.assign(ring.style, { left: `${x}px`, top: `${y}px` });
    Object.assign(tip.style, { left: `${left}px`, top: `${top}px` });
  }

  /** Fades what the legend entry `key` does not describe, and hides what is switched off. */
  pickOut(key) {
    const used = new Set();
    const mark = (part, keys, isShown) => {
      part.classList.toggle("faded", key !== undefined && !keys.includes(key));
      part.classList.toggle("off", !isShown);
    };
    for (const part of this.querySelectorAll("[data-keys]")) {
      const keys = numbersIn(part.dataset.keys);
      const isShown = !keys.some((own) => this.hiddenKeys.has(own));
      mark(part, keys, isShown);
      if (isShown) keys.forEach((own) => used.add(own));
    }
    // An analytic curve goes with the last of the series that it answers.
    for (const curve of this.querySelectorAll("[data-answer]")) {
      const [own, owners] = [Number(curve.dataset.answer), numbersIn(curve.dataset.owners)];
      const isShown = !this.hiddenKeys.has(own) && owners.some((series) => this.isShown(series));
      mark(curve, [own, ...owners.flatMap((series) => this.data.series[series].keys)], isShown);
      if (isShown) used.add(own);
    }
    for (const entry of this.querySelectorAll("[data-key]")) {
      entry.classList.toggle("unused", !used.has(Number(entry.dataset.key)));
    }
  }

  /** Draws a vertical line at this share of the way through the data. */
  showCursor(share) {
    for (const svg of this.querySelectorAll("svg[data-cursor]")) {
      const unit = svg.viewBox.baseVal.width / Number(svg.getAttribute("width"));
      const [from, to, top, bottom] = svg.dataset.cursor.split(" ").map((px) => px * unit);
      const cursor =
        svg.querySelector(".cursor") ??
        svg.appendChild(document.createElementNS(svg.namespaceURI, "path"));
      cursor.setAttribute("class", "cursor");
      cursor.setAttribute("d", `M${from + share * (to - from)} ${top}V${bottom}`);
    }
  }

  /** The inverse of `showCursor`; null outside the axes. */
  shareAt(event) {
    const [from, to, top, bottom] = this.picture.dataset.cursor.split(" ").map(Number);
    const { x, y } = this.locate(event);
    return y < top || y > bottom ? null : Math.min(1, Math.max(0, (x - from) / (to - from)));
  }
}

customElements.define("stiction-plot", Plot);
