// What a page is asked in any browser. Each function runs in the page.

/** The text of whatever the reader would have to scroll sideways to see, but for code. */
export function cutOff() {
  for (const fold of document.querySelectorAll("details")) fold.open = true;
  dispatchEvent(new Event("resize"));
  const frames = [document.documentElement, ...document.querySelectorAll(".scroll, .formula, .equation, .chips, .parameters")];
  return frames.filter((frame) => frame.scrollWidth > frame.clientWidth + 1).map((frame) => frame.textContent.slice(0, 80));
}

/**
 * How much higher a fraction's brackets are than the fraction, and how far its root sign reaches out beside it, in
 * the formulas of views.md. Without a maths font, both are as small as a letter.
 */
export async function stretching() {
  const faces = await document.fonts.load('1em "Embedded Math"');
  const box = (selector) => document.querySelector(selector).getBoundingClientRect();
  return {
    fonts: faces.length,
    bracket: box("mo:has(+ mfrac)").height / box("mo + mfrac").height,
    root: (box("msqrt").width - box("msqrt mfrac").width) / parseFloat(getComputedStyle(document.querySelector("msqrt")).fontSize),
  };
}

/** How many colours a canvas holds. */
export function coloursOf(canvas) {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return new Set(new Uint32Array(data.buffer)).size;
}
