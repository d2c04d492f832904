// Saves a plot as the reader sees it: in this layout and theme, and without what is hidden.

import { element } from "./page.js";

/** A PNG has this many pixels for each of the plot's. */
const PNG_SCALE = 3;

/** Closes the gaps that hidden entries leave in the legend. Returns the height that this frees, px. */
function closeLegend(svg, unit) {
  const parts = [...svg.querySelectorAll("[data-place]")].map((node) => {
    const [left, top, width] = node.dataset.place.split(" ").map(Number);
    return { node, left, top, width, isHidden: node.classList.contains("unused") };
  });
  const rows = [...Map.groupBy(parts, ({ top }) => top)];
  let raised = 0;
  rows.forEach(([top, row], index) => {
    const gaps = new Map(row.filter(({ isHidden }) => isHidden).map(({ left, width }) => [left, width]));
    for (const { node, left } of row) {
      const closed = [...gaps].reduce((sum, [start, width]) => sum + (start < left ? width : 0), 0);
      if (closed || raised) node.setAttribute("transform", `translate(${-closed * unit} ${-raised * unit})`);
    }
    const next = rows[index + 1]?.[0] ?? Number(svg.getAttribute("height"));
    if (row.every(({ isHidden }) => isHidden)) raised += next - top;
  });
  return Math.floor(raised);
}

/** A copy of the picture that needs no style sheet. */
function standalone(picture) {
  const copy = picture.cloneNode(true);
  const [shown, copied] = [picture, copy].map((svg) => svg.querySelectorAll("[fill]"));
  const hex = (colour) => `#${colour.match(/\d+/g).map((n) => Number(n).toString(16).padStart(2, "0")).join("").toUpperCase()}`;
  shown.forEach((node, index) => {
    const paint = node.hasAttribute("stroke") ? "stroke" : "fill";
    copied[index].setAttribute(paint, hex(getComputedStyle(node)[paint]));
  });
  const [width, height] = ["width", "height"].map((side) => Number(picture.getAttribute(side)));
  const unit = picture.viewBox.baseVal.width / width;
  const kept = height - closeLegend(copy, unit);
  copy.setAttribute("height", kept);
  copy.setAttribute("viewBox", `0 0 ${width * unit} ${kept * unit}`);
  for (const node of copy.querySelectorAll(".off, .unused, .cursor")) node.remove();
  return copy;
}

async function rasterised(text) {
  const image = element("img", { src: `data:image/svg+xml,${encodeURIComponent(text)}` });
  await image.decode();
  const canvas = element("canvas", { width: PNG_SCALE * image.width, height: PNG_SCALE * image.height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

/** `format` is "svg" or "png". */
export async function downloadPicture(picture, stem, format) {
  const text = new XMLSerializer().serializeToString(standalone(picture));
  const file = format === "png" ? await rasterised(text) : new Blob([text], { type: "image/svg+xml" });
  const href = URL.createObjectURL(file);
  element("a", { href, download: `${stem}.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}
