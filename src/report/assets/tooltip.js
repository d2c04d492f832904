// The values that a plot tells on hover. A spot is [x, y, series, values, panel], as chart/picture.rs makes it.

import { element } from "./page.js";

/** How near the pointer must come to a spot, and another series to that spot to be told with it, px. */
const HOVER_REACH = { lines: 36, points: 36, cells: 200 };
const NEIGHBOURHOOD = 20;
/** A longer list goes on in a table beside the first, if the plot is this much wider for it, px. */
const TABLE_ROWS = 20;
const TABLE_WIDTH = 340;
/** A value of more characters than this is a phrase, and may wrap. */
const LONGEST_NUMBER = 20;

const apart = ([x, y], spot) => Math.hypot(spot[0] - x, spot[1] - y);
const least = (spots, measure) => spots.reduce((a, b) => (measure(b) < measure(a) ? b : a), spots[0]);

/** The spot that the pointer means. Between the axes, a line answers from any height. */
export function spotAt(place, spots, marks, isBetweenAxes) {
  const nearest = least(spots, (spot) => apart(place, spot));
  if (!nearest || apart(place, nearest) <= HOVER_REACH[marks]) return nearest;
  if (marks !== "lines" || !isBetweenAxes) return undefined;
  const column = spots.filter(([x, , , , panel]) => panel === 1 && Math.abs(x - place[0]) <= HOVER_REACH.lines);
  return least(column, (spot) => apart(place, spot));
}

/** That spot, and one of every other series that has a value there, in the order of the legend. */
export function spotsWith(chosen, spots, marks) {
  const position = (spot) => spot[3].split("\t", marks === "cells" ? 2 : 1).join("\t");
  const comparable = spots.filter((spot) => marks === "cells" || spot[4] === chosen[4]);
  const here = position(chosen);
  const pick = (own) => {
    const same = own.filter((spot) => position(spot) === here);
    if (same.length || marks === "cells") return least(same, (spot) => apart(chosen, spot));
    // A series keeps only some of its points, and those of a line stand for the stretch around them.
    const passes = marks === "lines" && own.some(([x]) => x <= chosen[0]) && own.some(([x]) => x >= chosen[0]);
    if (passes) return least(own, (spot) => Math.abs(spot[0] - chosen[0]));
    return least(own.filter((spot) => apart(chosen, spot) <= NEIGHBOURHOOD), (spot) => apart(chosen, spot));
  };
  const bySeries = [...Map.groupBy(comparable, (spot) => spot[2])].sort(([a], [b]) => a - b);
  return bySeries.map(([series, own]) => (series === chosen[2] ? chosen : pick(own))).filter(Boolean);
}

/**
 * What a tip holds: a line for each coordinate that the spots share, and tables of their other values.
 * The titles and labels are HTML, in which the study's text is escaped.
 */
export function tipContent(spots, chosen, { titles, series }, room) {
  const valuesOf = (spot) => spot[3].split("\t");
  const own = valuesOf(chosen);
  const isShared = (column) => column < own.length - 1 && spots.every((spot) => valuesOf(spot)[column] === own[column]);
  const title = (tag, column) => element(tag, { innerHTML: titles[column] });
  const lines = [...own.keys()].filter(isShared).map((column) => element("p", {}, title("span", column), `: ${own[column]}`));
  const columns = [...own.keys()].filter((column) => !isShared(column));
  const row = (spot) => {
    const { label, colour } = series[spot[2]];
    const swatch = element("i", { className: "swatch", hidden: !label && spots.length === 1 });
    swatch.style.background = colour;
    const name = element("td", {}, swatch, element("span", { innerHTML: label }));
    const cell = (text) => element("td", { textContent: text, className: text.length > LONGEST_NUMBER ? "" : "number" });
    const cells = columns.map((column) => cell(valuesOf(spot)[column]));
    return element("tr", { className: spot === chosen && spots.length > 1 ? "chosen" : "" }, name, ...cells);
  };
  const count = Math.max(1, Math.min(Math.ceil(spots.length / TABLE_ROWS), Math.floor(room / TABLE_WIDTH)));
  const length = Math.ceil(spots.length / count);
  const table = (_, nth) => {
    const head = element("tr", {}, element("th"), ...columns.map((column) => title("th", column)));
    return element("table", {}, head, ...spots.slice(nth * length, (nth + 1) * length).map(row));
  };
  return [...lines, element("div", {}, ...Array.from({ length: count }, table))];
}
