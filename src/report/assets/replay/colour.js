// Colours, as [r, g, b] from 0 to 255, and the light.

import { along, sub, unit } from "./vector.js";

/** Toward the light. */
export const LIGHT = unit([-0.3, -0.42, 0.86]);
export const WHITE = [255, 255, 255];

export const THEMES = {
  light: { sky: [246, 248, 250], ground: [226, 231, 237], fixed: [200, 207, 216], ink: [31, 35, 40] },
  dark: { sky: [21, 27, 35], ground: [46, 55, 67], fixed: [96, 107, 122], ink: [230, 237, 243] },
};

export const css = (rgb, alpha = 1) => `rgb(${rgb.map(Math.round).join(" ")} / ${alpha})`;
export const rgbOf = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
export const mixed = (a, b, share) => along(a, sub(b, a), share);
