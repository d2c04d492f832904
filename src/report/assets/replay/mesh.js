// Triangles made ready to draw: their normals, and the creases at which those must not blend.

import { Bounds, cross, dot, norm, sub, unit } from "./vector.js";

/** Two triangles that fold by more than this meet in a crease, rad. */
const CREASE = 0.6;
/** So do wide ones at a lesser fold: if the fold times their width is this share of the mesh's radius. */
const WIDE_FOLD = 0.16;
/** A lesser fold is rounding in a flat face, rad. */
const FLAT = 1e-3;

export class Mesh {
  /**
   * `points` are [x, y, z], and `corners` has three indices into them for each triangle.
   * The facets of a `round` mesh stand for a curve, however wide they are.
   */
  constructor(points, corners, { round = false, marked = [] } = {}) {
    Object.assign(this, { points, corners, marked, count: corners.length / 3 });
    this.vertices = new Float64Array(points.flat());
    this.placed = new Float64Array(this.vertices.length);
    this.bounds = points.reduce((all, point) => all.hold(point), new Bounds());
    const areas = Array.from({ length: this.count }, (_, face) => {
      const [a, b, c] = this.triangle(face);
      return cross(sub(b, a), sub(c, a));
    });
    const normals = areas.map(unit);
    this.normals = new Float64Array(normals.flat());
    const groupOf = this.findCreases(areas, normals, round ? Infinity : WIDE_FOLD * this.bounds.radius);
    this.cornerNormals = this.blendedNormals(areas, normals, groupOf);
  }

  triangle(face) {
    const { points, corners } = this;
    return [points[corners[3 * face]], points[corners[3 * face + 1]], points[corners[3 * face + 2]]];
  }

  normal(face) {
    return [this.normals[3 * face], this.normals[3 * face + 1], this.normals[3 * face + 2]];
  }

  /** Each edge as the corners from which its triangles run along it. */
  edges(areas) {
    const { corners, points } = this;
    const edges = new Map();
    corners.forEach((from, corner) => {
      if (!norm(areas[faceOf(corner)])) return;
      const to = corners[following(corner)];
      const key = Math.min(from, to) * points.length + Math.max(from, to);
      if (edges.has(key)) edges.get(key).push(corner);
      else edges.set(key, [corner]);
    });
    return edges.values();
  }

  /** Lists the creases and open edges. Returns a function that names the group of corners that share a normal. */
  findCreases(areas, normals, widest) {
    const { corners, points } = this;
    const leaders = Int32Array.from(corners.keys());
    const groupOf = (corner) => {
      while (leaders[corner] !== corner) corner = leaders[corner] = leaders[leaders[corner]];
      return corner;
    };
    this.creases = [];
    for (const sides of this.edges(areas)) {
      const [one, other = one] = sides;
      const [ends, faces] = [[corners[one], corners[following(one)]], [faceOf(one), faceOf(other)]];
      // Neighbours that are wound alike run along their edge in opposite directions.
      const alike = corners[one] !== corners[other];
      const fold = Math.acos(Math.min(1, (alike ? 1 : -1) * dot(normals[faces[0]], normals[faces[1]])));
      const width = Math.min(norm(areas[faces[0]]), norm(areas[faces[1]])) / norm(sub(points[ends[0]], points[ends[1]]));
      if (sides.length === 2 && fold < CREASE && fold * width < widest) {
        leaders[groupOf(one)] = groupOf(alike ? following(other) : other);
        leaders[groupOf(following(one))] = groupOf(alike ? other : following(other));
        this.isCurved ||= fold > FLAT;
      } else {
        this.creases.push({ ends, faces });
      }
    }
    return groupOf;
  }

  /** A mean by area and angle, so that a wide face stays flat beside its fillet. */
  blendedNormals(areas, normals, groupOf) {
    const { corners, points } = this;
    const sums = Array.from(corners, () => [0, 0, 0]);
    corners.forEach((own, corner) => {
      const toward = (other) => unit(sub(points[corners[other]], points[own]));
      const cosine = dot(toward(following(corner)), toward(following(following(corner))));
      const [sum, area] = [sums[groupOf(corner)], areas[faceOf(corner)]];
      const weight = Math.acos(Math.max(-1, Math.min(1, cosine))) * (dot(sum, area) < 0 ? -1 : 1);
      for (let axis = 0; axis < 3; axis++) sum[axis] += weight * area[axis];
    });
    const blended = new Float64Array(3 * corners.length);
    corners.forEach((_, corner) => {
      const [mean, own] = [unit(sums[groupOf(corner)]), normals[faceOf(corner)]];
      const agreement = dot(mean, own);
      // At the tip of a cone the mean is no normal of any side.
      const normal = Math.abs(agreement) < Math.cos(CREASE) ? own : mean.map((x) => x * Math.sign(agreement));
      blended.set(normal, 3 * corner);
    });
    return blended;
  }

  /** Positive if `point` is before a face, and negative if it is behind. */
  side(face, point) {
    const { vertices, normals } = this;
    const at = 3 * this.corners[3 * face], n = 3 * face;
    return (
      normals[n] * (point[0] - vertices[at]) +
      normals[n + 1] * (point[1] - vertices[at + 1]) +
      normals[n + 2] * (point[2] - vertices[at + 2])
    );
  }

  /** Writes each point p to `placed` as `dot(row, p) + row[3]`, for each of three rows. */
  transform(rows) {
    const { vertices, placed } = this;
    rows.forEach(([x, y, z, shift], axis) => {
      for (let at = 0; at < vertices.length; at += 3) {
        placed[at + axis] = x * vertices[at] + y * vertices[at + 1] + z * vertices[at + 2] + shift;
      }
    });
  }

  /** Whether the ray from `origin` along `direction` meets a triangle; if it `isClosed`, one from outside. */
  blocks(origin, direction, isClosed) {
    for (let face = 0; face < this.count; face++) {
      const closing = dot(this.normal(face), direction);
      if (!(this.side(face, origin) * closing < 0) || (isClosed && closing > 0)) continue;
      const [a, b, c] = this.triangle(face).map((point) => sub(point, origin));
      const inside = (from, to) => dot(cross(from, to), direction) * closing >= 0;
      if (inside(a, b) && inside(b, c) && inside(c, a)) return true;
    }
    return false;
  }
}

const faceOf = (corner) => Math.floor(corner / 3);
const following = (corner) => (corner % 3 === 2 ? corner - 2 : corner + 1);
