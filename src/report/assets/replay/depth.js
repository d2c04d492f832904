// A depth buffer, filled in plain JavaScript. WebGL would need a GPU, and browsers allow a page
// only a few of its contexts.

/** Where in its pixel each sample lies along x. Each has a row of its own, so they form a turned grid. */
const SAMPLE_OFFSETS = { 1: [0.5], 2: [0.25, 0.75], 4: [0.375, 0.875, 0.125, 0.625] };
/** A surface must be this much nearer to replace another, so that two in one plane do not flicker. */
const NEARER = 1 + 1e-6;

export class DepthBuffer {
  /** For each sample, how near the nearest surface is, and its id; the id is 0 where there is none. */
  nearness = new Float32Array();
  ids = new Int32Array();

  /** Sample `n` of the pixel (x, y) is at the index (y · samples + n) · width + x. */
  clear(width, height, samples) {
    const length = width * height * samples;
    if (length > this.ids.length) [this.nearness, this.ids] = [new Float32Array(length), new Int32Array(length)];
    Object.assign(this, { width, height, samples, offsets: SAMPLE_OFFSETS[samples] });
    this.nearness.fill(0, 0, length);
    this.ids.fill(0, 0, length);
  }

  /**
   * Gives `id` to the samples in a triangle at which it is the nearest, and says whether there are any.
   * `points` holds x, y and a positive nearness, from each of the indices `a`, `b` and `c` on.
   */
  fill(points, a, b, c, id) {
    let [top, middle, bottom] = points[a + 1] <= points[b + 1] ? [a, b, c] : [b, a, c];
    if (points[bottom + 1] < points[middle + 1]) [middle, bottom] = [bottom, middle];
    if (points[middle + 1] < points[top + 1]) [top, middle] = [middle, top];
    const { width, height, samples, offsets, nearness, ids } = this;
    const x0 = points[top], y0 = points[top + 1], n0 = points[top + 2];
    const x1 = points[middle], y1 = points[middle + 1], n1 = points[middle + 2];
    const x2 = points[bottom], y2 = points[bottom + 1], n2 = points[bottom + 2];
    const firstRow = Math.max(0, Math.ceil(y0 * samples - 0.5));
    const endRow = Math.min(height * samples, Math.ceil(y2 * samples - 0.5));
    const area = (x1 - x0) * (y2 - y0) - (x2 - x0) * (y1 - y0);
    if (!(firstRow < endRow && area) || Math.max(x0, x1, x2) < 0 || Math.min(x0, x1, x2) > width) return false;
    const perX = ((n1 - n0) * (y2 - y0) - (n2 - n0) * (y1 - y0)) / area;
    const perY = ((n2 - n0) * (x1 - x0) - (n1 - n0) * (x2 - x0)) / area;
    const long = (x2 - x0) / (y2 - y0), upper = (x1 - x0) / (y1 - y0), lower = (x2 - x1) / (y2 - y1);
    let shows = false;
    for (let row = firstRow | 0; row < endRow; row++) {
      // Two triangles that share an edge find the same x on it, so no sample falls between them.
      const y = (row + 0.5) / samples, offset = offsets[row & (samples - 1)];
      const one = x0 + (y - y0) * long;
      const other = y < y1 ? x0 + (y - y0) * upper : x1 + (y - y1) * lower;
      const first = Math.min(width, Math.max(0, Math.ceil((area > 0 ? one : other) - offset))) | 0;
      const end = Math.min(width, Math.max(0, Math.ceil((area > 0 ? other : one) - offset))) | 0;
      let near = n0 + perX * (first + offset - x0) + perY * (y - y0);
      for (let at = row * width + first, stop = row * width + end; at < stop; at++, near += perX) {
        if (near > nearness[at]) {
          nearness[at] = near * NEARER;
          ids[at] = id;
          shows = true;
        }
      }
    }
    return shows;
  }
}
