// Turns the facets in the depth buffer into pixels: lit, shaded, hazed, and blended along their edges.

import { FACET } from "./surfaces.js";
import { dot } from "./vector.js";

/** The lamp's strength on a face that it meets squarely, and the share of it that a shadow takes. */
const LAMP = 0.38;
const SHADOW = 0.72;
/** The sky gives back this share of blue in a shadow, and half as much green. */
const SHADOW_BLUE = 0.04;
/** So many pixels of a row are asked together whether any shadow falls near them. */
const STRETCH = 16;
const CENTRE = -1;

/** How far the ground has faded into the sky, at this share of the view's height from its top. */
export const hazeAt = (share) => 0.95 * Math.max(0, 1 - share / 0.55);

/** Four bytes of an image, on the little-endian machines that browsers run on. */
export const packedColour = (r, g, b) => (r + 0.5) | ((g + 0.5) << 8) | ((b + 0.5) << 16) | (255 << 24);

class Shader {
  constructor(surfaces, shadows, sky, pixels) {
    const { camera, width, height, focal, facets, finishes, buffer } = surfaces;
    Object.assign(this, { facets, finishes, buffer, shadows, sky: Float64Array.from(sky), pixels, width, height });
    // In the shadow map, the pixel (x, y) at the depth z is at eye + z · (a · x + b · y + c).
    const eye = shadows.place(camera.eye);
    const ray = (axis, n) => {
      const [a, b] = [dot(axis, camera.right) / focal, -dot(axis, camera.up) / focal];
      return [a, b, dot(axis, camera.forward) - (a * width + b * height) / 2, eye[n]];
    };
    this.rays = new Float64Array(shadows.axes.flatMap(ray));
  }

  /** Shades `count` pixels of one facet from a `column` of a `row` on, at one of their samples or at their `CENTRE`. */
  run(id, column, row, count, sample) {
    const { facets, pixels, sky, rays, shadows, width } = this;
    let to = row * width + column;
    const end = to + count;
    if (!id) {
      for (const colour = packedColour(sky[0], sky[1], sky[2]); to < end; to++) pixels[to] = colour;
      return;
    }
    const { offsets, samples } = this.buffer;
    let x = column + (sample === CENTRE ? 0.5 : offsets[sample]);
    const y = row + (sample === CENTRE ? 0.5 : (sample + 0.5) / samples);
    const at = id * FACET.length;
    const { colour, owner, gloss, isHazy } = this.finishes[facets[at + FACET.finish] | 0];
    const haze = isHazy ? hazeAt(y / this.height) : 0;
    const n = at + FACET.nearness, a = at + FACET.ambient, d = at + FACET.direct;
    const isEven = facets[a] === 0 && facets[d] === 0;
    const rowNearness = facets[n + 1] * y + facets[n + 2], rowU = rays[1] * y + rays[2], rowV = rays[5] * y + rays[6];
    let shaded = 0, lastShade = -1;
    while (to < end) {
      const stop = Math.min(end, to + STRETCH), lastX = x + (stop - to - 1);
      const z0 = 1 / (facets[n] * x + rowNearness), z1 = 1 / (facets[n] * lastX + rowNearness);
      const mayShade = shadows.mayShade(
        shadows.tileOf(rays[3] + z0 * (rays[0] * x + rowU)),
        shadows.tileOf(rays[7] + z0 * (rays[4] * x + rowV)),
        shadows.tileOf(rays[3] + z1 * (rays[0] * lastX + rowU)),
        shadows.tileOf(rays[7] + z1 * (rays[4] * lastX + rowV)),
        owner,
      );
      for (; to < stop; to++, x++) {
        let shade = 0;
        if (mayShade) {
          const z = 1 / (facets[n] * x + rowNearness);
          const u = rays[3] + z * (rays[0] * x + rowU), v = rays[7] + z * (rays[4] * x + rowV);
          const height = rays[11] + z * (rays[8] * x + rays[9] * y + rays[10]);
          shade = shadows.shade(u, v, height, facets[at + FACET.slopes], facets[at + FACET.slopes + 1], owner);
        }
        if (shade !== lastShade || !isEven) {
          const lamp = facets[d] * x + facets[d + 1] * y + facets[d + 2], direct = lamp * (1 - SHADOW * shade);
          const square = direct * direct, shine = gloss * square * square * square;
          const level = (facets[a] * x + facets[a + 1] * y + facets[a + 2] + LAMP * direct) * (1 - shine) * (1 - haze);
          const blue = SHADOW_BLUE * shade * lamp * (1 - haze);
          shaded = packedColour(
            Math.min(255, colour[0] * level + 255 * shine + sky[0] * haze),
            Math.min(255, colour[1] * (level + 0.5 * blue) + 255 * shine + sky[1] * haze),
            Math.min(255, colour[2] * (level + blue) + 255 * shine + sky[2] * haze),
          );
          lastShade = shade;
        }
        pixels[to] = shaded;
      }
    }
  }

  /** Shades a row. Its pixels with one facet in all their samples go in runs. */
  row(y) {
    const { ids, width, samples } = this.buffer;
    const start = y * samples * width;
    // With two samples, the last two of these repeat the first two.
    const second = start + width, third = start + (samples - 2) * width, fourth = third + width;
    for (let x = 0; x < width; ) {
      const id = ids[start + x];
      let end = x;
      for (; end < width && ids[start + end] === id; end++) {
        if (ids[second + end] !== id || ids[third + end] !== id || ids[fourth + end] !== id) break;
      }
      if (end > x) this.run(id, x, y, end - x, CENTRE);
      else this.edge(end++, y);
      x = end;
    }
  }

  /** A pixel whose samples differ is their mean. Two bytes are summed at once, with room between them. */
  edge(x, y) {
    const { pixels } = this;
    const { ids, width, samples } = this.buffer;
    const to = y * width + x;
    let redAndBlue = 0, green = 0, last = -1;
    for (let sample = 0; sample < samples; sample++) {
      const id = ids[(y * samples + sample) * width + x];
      if (id !== last) this.run(id, x, y, 1, sample);
      last = id;
      redAndBlue += pixels[to] & 0xff00ff;
      green += pixels[to] & 0xff00;
    }
    pixels[to] = packedColour((redAndBlue & 0xffff) / samples, (green >> 8) / samples, (redAndBlue >> 16) / samples);
  }
}

let lastImage = new ImageData(1, 1);

/** The image is valid until the next call. */
export function shadedImage(surfaces, shadows, sky) {
  const { width, height } = surfaces;
  if (lastImage.width !== width || lastImage.height !== height) lastImage = new ImageData(width, height);
  const shader = new Shader(surfaces, shadows, sky, new Int32Array(lastImage.data.buffer));
  for (let y = 0; y < height; y++) shader.row(y);
  return lastImage;
}
