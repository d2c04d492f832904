// Tables and formulas that are too wide for the screen. Scrolling would cut their numbers off in the middle.

const isNarrow = matchMedia("screen and (max-width: 800px)");
/** A formula is not set smaller than this share of its size. Beyond that it scrolls. */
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
    for (const cell of this.querySelectorAll("tr:not(.more) > td")) cell.dataset.title = titles[cell.cellIndex];
    this.classList.replace("tight", "stacked");
  }
}

class Formula extends Fitting {
  fit() {
    this.style.removeProperty("--scale");
    // The spaces within a formula are rounded, so it does not shrink quite in proportion.
    for (let scale = 0.95; this.isTooWide && scale > SMALLEST_FORMULA - 0.01; scale -= 0.05) {
      this.style.setProperty("--scale", scale);
    }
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
