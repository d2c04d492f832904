// Shadows, from a depth buffer as the light sees it. It holds which part is nearest to the light, and
// no part shades itself. So a surface needs no margin against its own shadow, and a card casts one.

import { LIGHT } from "./colour.js";
import { DepthBuffer } from "./depth.js";
import { Bounds, add, along, dot, sub, tangents, times } from "./vector.js";

/** A texel's size at the middle of the view, px, unless the map would have more than so many along a side. */
const TEXEL = 0.8;
const MOST_TEXELS = 900;
/** Shadows are cast this many half-widths of the view from its middle. */
const SHADOW_SPANS = 2.5;
/** What casts a shadow is at least this many texels nearer to the light than what takes it. */
const SHADOW_GAP = 0.3;
/** Each tile of 2³ × 2³ texels lists who casts there, so that most pixels need no look at the map. */
const TILE_BITS = 3;
const SEVERAL = -1;
/** Free texels around the casters, for the filter. */
const MARGIN = 4;
/** Half the width of the shadow of a spring, and of a particle, in texels. */
const [SPRING_SHADOW, PARTICLE_SHADOW] = [1.5, 2.5];

const lightBuffer = new DepthBuffer();
const LIGHT_AXES = [...tangents(LIGHT), LIGHT];

export class ShadowMap {
  /** The solids are owners 1, 2 and so on. */
  constructor(camera, { solids, softs }) {
    const inLight = (point) => LIGHT_AXES.map((axis) => dot(axis, sub(point, camera.bounds.centre)));
    const [casters, range] = [new Bounds(), SHADOW_SPANS * camera.span];
    const hold = (centre, reach) => {
      if ([0, 1].every((n) => Math.abs(centre[n]) < range + reach[n])) casters.hold(centre, reach);
    };
    for (const solid of solids) hold(inLight(solid.centre), LIGHT_AXES.map((axis) => solid.reach(axis)));
    for (const { points } of softs) points.forEach((point) => hold(inLight(point), [0, 0, 0]));
    if (casters.isEmpty) casters.hold([0, 0, 0]);
    const low = casters.low.map((x, n) => (n < 2 ? Math.max(x, -range) : x));
    const size = [0, 1].map((n) => Math.min(casters.high[n], range) - low[n]);
    const texel = Math.max(TEXEL / camera.scaleAt(camera.bounds.centre), Math.max(...size) / MOST_TEXELS);
    // Whole texels from the world's origin, so that the shadow of what stands still does not shimmer.
    const corner = LIGHT_AXES.map((axis, n) => Math.floor((dot(axis, camera.bounds.centre) + low[n]) / texel) - MARGIN);
    this.origin = LIGHT_AXES.reduce((sum, axis, n) => along(sum, axis, corner[n] * texel), [0, 0, 0]);
    this.axes = LIGHT_AXES.map((axis) => times(axis, 1 / texel));
    [this.width, this.height] = size.map((length) => (length / texel + 2 * MARGIN + 2) | 0);
    [this.tilesAcross, this.tilesDown] = [this.width, this.height].map((texels) => this.tileOf(texels) + 1);
    this.tiles = new Int32Array(this.tilesAcross * this.tilesDown);
    lightBuffer.clear(this.width, this.height, 1);
    solids.forEach((solid, index) => this.castSolid(solid, solid.meshFor(camera), index + 1));
    for (const soft of softs) this.castSoft(soft);
  }

  /** A point in texels: across the light twice, and then toward it. */
  place(point) {
    return this.axes.map((axis) => dot(axis, sub(point, this.origin)));
  }

  /** The tile of a texel along either axis. Beyond the map, it is just beyond the tiles. */
  tileOf(texel) {
    return Math.min(2 * MOST_TEXELS, Math.max(-1, texel)) >> TILE_BITS;
  }

  claim(centre, reach, owner) {
    const { tiles, tilesAcross, tilesDown } = this;
    const [left, top] = sub(centre, reach).map((x) => Math.max(0, this.tileOf(x - MARGIN)));
    const [right, bottom] = add(centre, reach).map((x) => this.tileOf(x + MARGIN));
    for (let y = top; y <= bottom && y < tilesDown; y++) {
      const last = y * tilesAcross + Math.min(right, tilesAcross - 1);
      for (let at = y * tilesAcross + left; at <= last; at++) tiles[at] = tiles[at] ? SEVERAL : owner;
    }
  }

  castSolid(solid, mesh, owner) {
    const { corners, normals, placed } = mesh;
    const [x, y, z] = solid.own(LIGHT);
    mesh.transform(solid.rows(this.origin, this.axes));
    for (let at = 0; at < corners.length; at += 3) {
      if (solid.form.isClosed && normals[at] * x + normals[at + 1] * y + normals[at + 2] * z < 0) continue;
      lightBuffer.fill(placed, 3 * corners[at], 3 * corners[at + 1], 3 * corners[at + 2], owner);
    }
    const texels = Math.hypot(...this.axes[0]);
    this.claim(this.place(solid.centre), LIGHT_AXES.map((axis) => texels * solid.reach(axis)), owner);
  }

  /** Each spring is a thin ribbon, and each particle a small square. */
  castSoft({ soft: { links }, points }) {
    const places = points.map((point) => this.place(point));
    const quad = new Float64Array(12);
    const ribbon = (a, b, sideX, sideY) => {
      for (let corner = 0; corner < 4; corner++) {
        const end = corner < 2 ? a : b, side = corner % 3 ? 1 : -1;
        quad[3 * corner] = end[0] + side * sideX;
        quad[3 * corner + 1] = end[1] + side * sideY;
        quad[3 * corner + 2] = end[2];
      }
      lightBuffer.fill(quad, 0, 3, 6, SEVERAL);
      lightBuffer.fill(quad, 0, 6, 9, SEVERAL);
    };
    for (let at = 0; at < links.length; at += 2) {
      const a = places[links[at]], b = places[links[at + 1]];
      const share = SPRING_SHADOW / Math.sqrt((b[0] - a[0]) ** 2 + (b[1] - a[1]) ** 2);
      ribbon(a, b, (a[1] - b[1]) * share, (b[0] - a[0]) * share);
    }
    const side = [PARTICLE_SHADOW, 0, 0];
    for (const place of places) ribbon(sub(place, side), add(place, side), 0, PARTICLE_SHADOW);
    const { centre, half } = places.reduce((all, place) => all.hold(place), new Bounds());
    this.claim(centre, half, SEVERAL);
  }

  /** Whether another than this owner may cast a shadow between two tiles. */
  mayShade(x0, y0, x1, y1, owner) {
    const { tiles, tilesAcross, tilesDown } = this;
    const left = Math.max(0, Math.min(x0, x1)), right = Math.min(tilesAcross - 1, Math.max(x0, x1));
    for (let y = Math.max(0, Math.min(y0, y1)); y <= Math.min(tilesDown - 1, Math.max(y0, y1)); y++) {
      for (let at = y * tilesAcross + left; at <= y * tilesAcross + right; at++) {
        if (tiles[at] !== 0 && tiles[at] !== owner) return true;
      }
    }
    return false;
  }

  /**
   * How much of the light others take from the place (u, v, height) of an owner's surface, 0 to 1.
   * The surface rises toward the light by `perU` and `perV`. A quadratic spline blends 3 × 3 texels.
   */
  shade(u, v, height, perU, perV, owner) {
    const { width } = this;
    if (!(u >= 1 && v >= 1 && u < width - 1 && v < this.height - 1)) return 0;
    const column = u | 0, row = v | 0;
    const { nearness, ids } = lightBuffer;
    const du = u - column - 0.5, dv = v - row - 0.5;
    const left = 0.5 * (0.5 - du) * (0.5 - du), right = 0.5 * (0.5 + du) * (0.5 + du);
    let shade = 0;
    for (let step = -1; step <= 1; step++) {
      const at = (row + step) * width + column;
      const level = height + SHADOW_GAP - du * perU + (step - dv) * perV;
      let share = 0;
      if (nearness[at - 1] > Math.max(0, level - perU) && ids[at - 1] !== owner) share += left;
      if (nearness[at] > Math.max(0, level) && ids[at] !== owner) share += 1 - left - right;
      if (nearness[at + 1] > Math.max(0, level + perU) && ids[at + 1] !== owner) share += right;
      shade += share * (step ? 0.5 * (0.5 + step * dv) * (0.5 + step * dv) : 0.75 - dv * dv);
    }
    return shade;
  }
}
