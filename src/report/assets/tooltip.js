// The values that a plot tells on hover. A spot is [x, y, series, values, panel], as chart/picture.rs makes it.

import { element } from "./page.js";

/** How near the pointer must come to a spot, and another series to that spot to be told with it, px. */
const HOVER_REACH = { lines: 36, points: 36, cells: 200 };
const NEIGHBOURHOOD = 20;
/** A longer list goes on in a table beside the first. */
const TABLE_ROWS = 16;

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

/** Tables of those spots' values. The titles and labels are HTML, in which the study's text is escaped. */
export function tablesOf(spots, chosen, { titles, series }) {
  const row = (spot) => {
    const { label, colour } = series[spot[2]];
    const swatch = element("i", { className: "swatch" });
    swatch.style.background = colour;
    const name = element("td", {}, swatch, element("span", { innerHTML: label }));
    const values = spot[3].split("\t").map((textContent) => element("td", { textContent }));
    return element("tr", { className: spot === chosen && spots.length > 1 ? "chosen" : "" }, name, ...values);
  };
  const heads = ["", ...titles.slice(0, chosen[3].split("\t").length)];
  const count = Math.ceil(spots.length / TABLE_ROWS);
  const length = Math.ceil(spots.length / count);
  return Array.from({ length: count }, (_, nth) => {
    const head = element("tr", {}, ...heads.map((innerHTML) => element("th", { innerHTML })));
    return element("table", {}, head, ...spots.slice(nth * length, (nth + 1) * length).map(row));
  });
}
