// The text over a view: whose it is, at the top, and its scale, at the bottom.

const [LEGEND_MARGIN, LEGEND_LINE, SWATCH] = [9, 15, 9];

/** Where a line may break, the best first: between "name = value" parts, between words, and within a long name. */
const LINE_BREAKS = [/(?<=, )/, /(?<= )/, /(?<=[_-])/];

/** Breaks a text into lines of at most `width`. */
function linesOf(brush, text, width) {
  const fits = (line) => brush.widthOf(line.trim()) <= width;
  const split = (pieces, at) => pieces.flatMap((piece) => (fits(piece) ? [piece] : piece.split(at)));
  const join = (lines, piece) => (lines.length && fits(lines.at(-1) + piece) ? lines.with(-1, lines.at(-1) + piece) : [...lines, piece]);
  return LINE_BREAKS.reduce(split, [text]).reduce(join, []).map((line) => line.trim());
}

/**
 * Where the `entries`, each a { label, colour }, go within `width`: { text, colour, x, row } for each line.
 * Short ones share a row, to leave the picture free.
 */
function legendLayout(brush, entries, width) {
  const placed = [];
  let [x, row] = [0, 0];
  for (const { label, colour } of entries) {
    const indent = colour ? SWATCH + 5 : 0;
    const lines = linesOf(brush, label, width - indent);
    const needed = lines.length > 1 ? width : indent + brush.widthOf(label);
    if (x > 0 && x + needed > width) [x, row] = [0, row + 1];
    lines.forEach((text, n) => placed.push({ text, colour: n ? null : colour, x: x + indent, row: row + n }));
    [x, row] = [x + needed + 12, row + Math.max(0, lines.length - 1)];
  }
  return placed;
}

/** Names the `states` of a view, and writes the `scale` under them. */
export function paintLegend(brush, states, scale) {
  const { context, camera: { viewport } } = brush;
  const [left, width] = [viewport.x + LEGEND_MARGIN, viewport.width - 2 * LEGEND_MARGIN];
  for (const { text, colour, x, row } of legendLayout(brush, states.flatMap(({ world }) => world.legend), width)) {
    const baseline = viewport.y + LEGEND_MARGIN + 10 + LEGEND_LINE * row;
    context.fillStyle = colour ?? "transparent";
    context.fillRect(left + x - SWATCH - 5, baseline - SWATCH, SWATCH, SWATCH);
    brush.write(text, left + x, baseline, width - x);
  }
  linesOf(brush, scale, width).toReversed().forEach((line, row) => {
    brush.write(line, left, viewport.y + viewport.height - LEGEND_MARGIN - LEGEND_LINE * row, width);
  });
}
