// Tables and formulas that are too wide for the screen. Scrolling would cut their numbers off in the middle.

const isNarrow = matchMedia("screen and (max-width: 800px)");
/** A formula is not set smaller than this share of its size. */
const SMALLEST_FORMULA = 0.6;

class Fitting extends HTMLElement {
  connectedCallback() {
    this.fit();
  }

  get isTooWide() {
    return this.scrollWidth > this.clientWidth;
  }
}

class Table extends Fitting {
  /** First its words wrap. Then each row becomes a block, in which every value stands under its title. */
  fit() {
    this.classList.remove("tight", "stacked");
    if (this.isTooWide) this.classList.add("tight");
    // On a wide screen, many rows are still easier to read in columns that scroll.
    if (!this.isTooWide || (!isNarrow.matches && this.classList.contains("tall"))) return;
    const titles = [...this.querySelectorAll("thead th")].map((cell) => cell.textContent);
    for (const cell of this.querySelectorAll("tr:not(.more) > td")) {
      if (!["", "–"].includes(cell.textContent)) cell.dataset.title = titles[cell.cellIndex];
    }
    this.classList.replace("tight", "stacked");
  }
}

class Formula extends Fitting {
  /** It is set smaller. A part of a check that is too wide even so is shown as it was typed, which can wrap. */
  fit() {
    const pieces = [...this.querySelectorAll("[data-typed]")];
    for (const piece of pieces) piece.classList.remove("typed");
    if (this.shrink()) return;
    const widths = pieces.map((piece) => piece.firstChild.getBoundingClientRect().width);
    pieces.forEach((piece, n) => piece.classList.toggle("typed", widths[n] > 0.9 * this.clientWidth));
    this.shrink();
  }

  /** Whether it then fits. The spaces within a formula are rounded, so it does not shrink quite in proportion. */
  shrink() {
    this.style.removeProperty("--scale");
    for (let scale = 0.95; this.isTooWide && scale > SMALLEST_FORMULA - 0.01; scale -= 0.05) {
      this.style.setProperty("--scale", scale);
    }
    return !this.isTooWide;
  }
}

function fitAll(within) {
  for (const each of within.querySelectorAll("stiction-table, stiction-maths")) each.fit();
}

customElements.define("stiction-table", Table);
customElements.define("stiction-maths", Formula);
addEventListener("resize", () => fitAll(document));
document.fonts.addEventListener("loadingdone", () => fitAll(document));
// What is folded has no width until it is opened.
addEventListener("toggle", ({ target }) => fitAll(target), { capture: true });
