// Smooth lines and dots over a shaded image, hidden by the surfaces that are before them.

import { hazeAt, packedColour } from "./shading.js";
import { FACET } from "./surfaces.js";
import { clipped } from "./vector.js";

/** A line may lie this far behind the surface that it is drawn on, px. */
const OWN_SLACK = 1;
const WHOLE = 256;

/** Every pen has the same keys in the same order, which keeps the loops below fast. */
export const penOf = (colour, alpha, width, more = {}) => ({
  colour: packedColour(...colour),
  alpha,
  /** Of a line, or a dot's diameter, px. */
  width,
  /** The share of its alpha that is left where it is hidden. */
  hidden: more.hidden ?? 0,
  /** How far behind a surface it still shows, px. */
  slack: more.slack ?? 0.02,
  /** Whose surface it lies on, and whether it shows only there. */
  owner: more.owner ?? -1,
  isConfined: more.isConfined ?? false,
  isHazy: more.isHazy ?? false,
  /** The length of a dash and its gap together, px; 0 for a whole line. */
  dash: more.dash ?? 0,
});

export class Strokes {
  x = NaN;
  y = NaN;
  nearness = NaN;
  bar = NaN;
  judged = -1;

  constructor(surfaces, image) {
    const { camera, density, width, height, focal, buffer, facets } = surfaces;
    Object.assign(this, { surfaces, camera, density, width, height, focal, buffer, facets });
    this.pixels = new Int32Array(image.data.buffer);
  }

  /** A line between two points of the world. */
  line(from, to, pen) {
    let ends = [this.surfaces.inView(from), this.surfaces.inView(to)];
    if (Math.min(ends[0][2], ends[1][2]) < this.camera.near) ends = clipped(ends, [0, 0, 1], this.camera.near);
    if (ends.length > 1) this.walk(this.surfaces.onScreen(ends[0]), this.surfaces.onScreen(ends[1]), pen);
  }

  /** Steps along the axis on which a line is longer, and inks the lanes that it covers across it. */
  walk(a, b, pen) {
    const isLevel = Math.abs(b[0] - a[0]) >= Math.abs(b[1] - a[1]);
    const major = isLevel ? 0 : 1, minor = 1 - major;
    const steps = isLevel ? this.width : this.height, lanes = isLevel ? this.height : this.width;
    const origin = a[major], first = a[minor], nearness = a[2];
    const slope = (b[minor] - first) / (b[major] - origin), fade = (b[2] - nearness) / (b[major] - origin);
    const stretch = Math.sqrt(1 + slope * slope), half = (pen.width * this.density * stretch) / 2;
    const enters = origin - (first + half + 1) / slope, leaves = origin + (lanes + half + 1 - first) / slope;
    const low = Math.max(0, Math.min(origin, b[major]), Math.min(enters, leaves));
    const high = Math.min(steps, Math.max(origin, b[major]), Math.max(enters, leaves));
    if (!(low < high)) return;
    const dash = pen.dash * this.density;
    for (let step = low | 0; step < high; step++) {
      const start = step < low ? low : step, end = step + 1 > high ? high : step + 1;
      const at = (start + end) / 2, across = first + slope * (at - origin);
      const length = WHOLE * (end - start) * (dash ? dashAt(Math.abs(at - origin) * stretch, dash) : 1);
      const near = across - half, far = across + half;
      this.aim(isLevel ? at : across, isLevel ? across : at, nearness + fade * (at - origin));
      for (let lane = near > 0 ? near | 0 : 0; lane < far && lane < lanes; lane++) {
        const cover = (length * ((lane + 1 > far ? far : lane + 1) - (lane < near ? near : lane))) | 0;
        this.blend(isLevel ? step : lane, isLevel ? lane : step, cover, pen);
      }
    }
  }

  /** A line through these points. */
  path(points, pen) {
    for (let n = 1; n < points.length; n++) this.line(points[n - 1], points[n], pen);
  }

  dot(point, pen) {
    const seen = this.surfaces.inView(point);
    if (seen[2] < this.camera.near) return;
    const [x, y, nearness] = this.surfaces.onScreen(seen);
    const reach = (pen.width * this.density) / 2 + 0.5;
    this.aim(x, y, nearness);
    for (let row = Math.max(0, Math.floor(y - reach)); row < Math.min(this.height, y + reach); row++) {
      for (let column = Math.max(0, Math.floor(x - reach)); column < Math.min(this.width, x + reach); column++) {
        const cover = Math.min(1, reach - Math.sqrt((column + 0.5 - x) ** 2 + (row + 0.5 - y) ** 2));
        if (cover > 0) this.blend(column | 0, row | 0, (WHOLE * cover) | 0, pen);
      }
    }
  }

  /** Sets the middle of the stroke, for the pixels that are inked next. */
  aim(x, y, nearness) {
    this.x = x;
    this.y = y;
    this.nearness = nearness;
    this.judged = -1;
  }

  /**
   * Finds the `bar`: a sample of this facet hides the stroke if it is nearer than that. The stroke's middle lies
   * beside the sample, so it is first held against the facet's plane. Otherwise a slanting face would hide half
   * of a line on it.
   */
  judge(id, pen) {
    const { facets } = this;
    const isOwn = facets[id * FACET.length + FACET.owner] === pen.owner;
    const reach = this.nearness * (1 + ((isOwn ? OWN_SLACK : pen.slack) * this.density) / this.focal);
    const plane = id * FACET.length + FACET.nearness;
    if (pen.isConfined && !isOwn) this.bar = -1;
    else this.bar = reach >= facets[plane] * this.x + facets[plane + 1] * this.y + facets[plane + 2] ? Infinity : reach;
    this.judged = id;
  }

  /** Inks a pixel, of which the stroke covers `cover` parts in WHOLE. */
  blend(column, row, cover, pen) {
    const { pixels, width } = this;
    const { ids, nearness, samples } = this.buffer;
    let seen = 0;
    for (let sample = 0, at = row * samples * width + column; sample < samples; sample++, at += width) {
      if (ids[at] !== this.judged) this.judge(ids[at], pen);
      if (nearness[at] <= this.bar) seen++;
    }
    const clear = pen.isHazy ? 1 - hazeAt(row / this.height) : 1;
    const share = (pen.alpha * cover * clear * (pen.hidden + ((1 - pen.hidden) * seen) / samples) + 0.5) | 0;
    // Red and blue are blended at once, with room between them.
    const under = pixels[row * width + column];
    const redAndBlue = Math.imul(under & 0xff00ff, WHOLE - share) + Math.imul(pen.colour & 0xff00ff, share) + 0x800080;
    const green = (under & 0xff00) * (WHOLE - share) + (pen.colour & 0xff00) * share + 0x8000;
    pixels[row * width + column] = ((redAndBlue >> 8) & 0xff00ff) | ((green >> 8) & 0xff00) | (255 << 24);
  }
}

/** How much of the pixel at this distance along a dashed line is inked. */
function dashAt(distance, period) {
  return Math.max(0, Math.min(1, 0.5 + 0.2 * period - Math.abs((distance % period) - period / 2)));
}
