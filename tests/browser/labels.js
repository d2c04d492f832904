// Runs in the page.

/** The labels of the plots in sight that run into each other, or out of their picture. */
export function misplacedLabels() {
  const pictures = [...document.querySelectorAll("stiction-plot > svg")].filter((svg) => svg.getClientRects().length);
  return pictures.flatMap((svg) => {
    const frame = svg.getBoundingClientRect();
    const nodes = svg.querySelectorAll(".label, :not(.label) > text");
    const labels = [...nodes].map((node) => ({ text: node.textContent, box: node.getBoundingClientRect() }));
    // A box holds a line's leading too, so neighbours may share a pixel.
    const meet = (a, b) => Math.min(a.right - b.left, b.right - a.left, a.bottom - b.top, b.bottom - a.top) > 1.5;
    const leaves = ({ box }) => Math.max(frame.left - box.left, box.right - frame.right, frame.top - box.top, box.bottom - frame.bottom) > 0.5;
    const pairs = labels.flatMap((a, index) => labels.slice(index + 1).filter((b) => meet(a.box, b.box)).map((b) => `${a.text} meets ${b.text}`));
    return [...labels.filter(leaves).map(({ text }) => `${text} is cut off`), ...pairs];
  });
}
