// The opaque surfaces of one view. Triangles go into the depth buffer in any order, and each that
// shows is kept as a facet, from which its pixels are shaded afterwards.

import { LIGHT } from "./colour.js";
import { DepthBuffer } from "./depth.js";
import { clipped, dot, sub, tangents } from "./vector.js";

/**
 * A facet's numbers. Its nearness (1 / depth), and the light that it gets from all around and from the
 * lamp, are each a · x + b · y + c over the pixels. Then come its two slopes as the lamp sees them.
 */
export const FACET = { nearness: 0, ambient: 3, direct: 6, slopes: 9, finish: 11, owner: 12, length: 13 };
/** A corner's numbers: x and y in pixels, its nearness, and its ambient and direct light. */
const CORNER = 5;
/** A face that the lamp only grazes has its slopes taken as if the cosine were this. */
const GRAZING = 0.05;

const viewBuffer = new DepthBuffer();
const triangleCorners = new Float64Array(3 * CORNER);
let facetStore = new Float64Array(1024 * FACET.length);

export class Surfaces {
  /** Each is { colour, owner }, and perhaps `gloss`, `isHazy` and `yields`, which scales its nearness. */
  finishes = [];
  count = 0;

  /** `density` is the number of the screen's pixels to one of the page. */
  constructor(camera, density) {
    const [width, height] = [camera.viewport.width, camera.viewport.height].map((px) => Math.round(px * density));
    Object.assign(this, { camera, density, width, height, focal: camera.focal * density, buffer: viewBuffer });
    // Small pixels need fewer samples for a smooth edge.
    viewBuffer.clear(width, height, density < 1.5 ? 4 : 2);
  }

  /** The facet with the id n starts at n · FACET.length. */
  get facets() {
    return facetStore;
  }

  /** A point along the camera's right, up and forward. */
  inView(point) {
    const { eye, right, up, forward } = this.camera;
    const offset = sub(point, eye);
    return [dot(offset, right), dot(offset, up), dot(offset, forward)];
  }

  /** A point of the view as x and y in pixels, and its nearness. */
  onScreen([x, y, z]) {
    return [this.width / 2 + (this.focal * x) / z, this.height / 2 - (this.focal * y) / z, 1 / z];
  }

  /** The directions that light depends on, each as `own` gives it. */
  lamps(own) {
    const [across, down] = tangents(LIGHT).map(own);
    return { light: own(LIGHT), sky: own([0, 0, 1]), back: own(this.camera.back), across, down };
  }

  /** A flat convex polygon in world axes. */
  addPolygon({ polygon, normal }, finish) {
    const lamps = this.lamps((direction) => direction);
    const index = this.finishes.push(finish) - 1;
    lightCorner(0, normal, 0, 1, lamps);
    const light = triangleCorners.slice(3, CORNER);
    this.addClipped(polygon.map((point) => [...this.inView(point), ...light]), normal, 0, lamps, index);
  }

  /** A solid's `mesh`, with a second finish for its marked triangles. Returns the faces that may show. */
  addSolid(solid, mesh, plain, marked) {
    const { camera, width, height, focal } = this;
    const { corners, normals, cornerNormals, placed } = mesh;
    const [eye, lamps] = [solid.ownPoint(camera.eye), this.lamps((direction) => solid.own(direction))];
    const first = this.finishes.push(plain, marked) - 2;
    mesh.transform(solid.rows(camera.eye, [camera.right, camera.up, camera.forward]));
    const shown = [];
    for (let face = 0; face < mesh.count; face++) {
      const side = mesh.side(face, eye) > 0 ? 1 : -1;
      if (side < 0 && solid.form.isClosed) continue;
      let behind = 0;
      for (let n = 0; n < 3; n++) {
        const at = 3 * corners[3 * face + n], nearness = 1 / placed[at + 2];
        if (placed[at + 2] < camera.near) behind++;
        triangleCorners[CORNER * n] = width / 2 + focal * placed[at] * nearness;
        triangleCorners[CORNER * n + 1] = height / 2 - focal * placed[at + 1] * nearness;
        triangleCorners[CORNER * n + 2] = nearness;
      }
      if (behind === 3 || (!behind && !viewBuffer.fill(triangleCorners, 0, CORNER, 2 * CORNER, this.count + 1))) continue;
      for (let n = 0; n < 3; n++) lightCorner(n, cornerNormals, 9 * face + 3 * n, side, lamps);
      const finish = first + (mesh.marked[face] ?? 0);
      if (behind) this.addClipped(litCorners(mesh, face), normals, 3 * face, lamps, finish);
      else this.keepFacet(normals, 3 * face, lamps, finish);
      shown.push(face);
    }
    return shown;
  }

  /** The part of a polygon that is before the camera. Its corners are as `inView` gives them, and then their light. */
  addClipped(corners, normals, at, lamps, finish) {
    const { yields } = this.finishes[finish];
    const seen = clipped(corners, [0, 0, 1], this.camera.near);
    const projected = seen.map((corner) => [...this.onScreen(corner), ...corner.slice(3)]);
    for (let n = 2; n < projected.length; n++) {
      triangleCorners.set([projected[0], projected[n - 1], projected[n]].flat());
      const yielding = triangleCorners.map((value, index) => (index % CORNER === 2 ? value * yields : value));
      if (viewBuffer.fill(yielding, 0, CORNER, 2 * CORNER, this.count + 1)) this.keepFacet(normals, at, lamps, finish);
    }
  }

  /** Keeps the triangle that was last filled. Its normal is at the index `at`. */
  keepFacet(normals, at, { light, across, down }, finish) {
    const start = ++this.count * FACET.length;
    if (start === facetStore.length) {
      const full = facetStore;
      facetStore = new Float64Array(2 * start);
      facetStore.set(full);
    }
    const [facets, c] = [facetStore, triangleCorners];
    const x1 = c[CORNER] - c[0], y1 = c[CORNER + 1] - c[1], x2 = c[2 * CORNER] - c[0], y2 = c[2 * CORNER + 1] - c[1];
    const perArea = 1 / (x1 * y2 - x2 * y1);
    for (let value = 2, to = start; value < CORNER; value++, to += 3) {
      const rise1 = c[CORNER + value] - c[value], rise2 = c[2 * CORNER + value] - c[value];
      facets[to] = (rise1 * y2 - rise2 * y1) * perArea;
      facets[to + 1] = (rise2 * x1 - rise1 * x2) * perArea;
      facets[to + 2] = c[value] - facets[to] * c[0] - facets[to + 1] * c[1];
    }
    const cosine = dotAt(normals, at, light);
    const steepness = -(cosine < 0 ? -1 : 1) / Math.max(GRAZING, Math.abs(cosine));
    facets[start + FACET.slopes] = steepness * dotAt(normals, at, across);
    facets[start + FACET.slopes + 1] = steepness * dotAt(normals, at, down);
    facets[start + FACET.finish] = finish;
    facets[start + FACET.owner] = this.finishes[finish].owner;
  }
}

const dotAt = (vectors, at, other) => vectors[at] * other[0] + vectors[at + 1] * other[1] + vectors[at + 2] * other[2];

/** Light from the sky, a little from the camera, and the cosine toward the lamp. */
function lightCorner(corner, normals, at, side, { light, sky, back }) {
  triangleCorners[CORNER * corner + 3] = 0.56 + side * (0.08 * dotAt(normals, at, sky) + 0.1 * dotAt(normals, at, back));
  triangleCorners[CORNER * corner + 4] = Math.max(0, side * dotAt(normals, at, light));
}

function litCorners({ corners, placed }, face) {
  return [0, 1, 2].map((n) => {
    const at = 3 * corners[3 * face + n];
    return [...placed.subarray(at, at + 3), ...triangleCorners.subarray(CORNER * n + 3, CORNER * (n + 1))];
  });
}
