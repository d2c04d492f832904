// The shapes as meshes, and a part of a body at a pose.

import { Mesh } from "./mesh.js";
import { AXES, Bounds, dot, norm, sub } from "./vector.js";

function boxMesh(half) {
  const points = [0, 1, 2, 3, 4, 5, 6, 7].map((n) => half.map((h, axis) => (n >> axis & 1 ? h : -h)));
  const sides = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
  return new Mesh(points, sides.flatMap(([a, b, c, d]) => [a, b, c, a, c, d]));
}

/** Turns a profile of [radius, z] about z, from pole to pole. Alternate quarters are marked, to show rotation. */
function lathe(profile, segments, markedSide) {
  const last = profile.length - 1;
  const at = (ring, segment) => ring * segments + (ring % last ? segment % segments : 0);
  const around = [...Array(segments).keys()];
  const points = profile.flatMap(([radius, z]) =>
    around.map((segment) => {
      const angle = (2 * Math.PI * segment) / segments;
      return [radius * Math.cos(angle), radius * Math.sin(angle), z];
    }),
  );
  const [corners, marked] = [[], []];
  for (let ring = 0; ring < last; ring++) {
    for (const s of around) {
      const [a, b, c, d] = [at(ring, s), at(ring, s + 1), at(ring + 1, s + 1), at(ring + 1, s)];
      for (const triangle of [[a, b, c], [a, c, d]].filter((own) => new Set(own).size === 3)) {
        corners.push(...triangle);
        marked.push((Math.floor((4 * s) / segments) + markedSide(points[a][2] + points[c][2])) % 2);
      }
    }
  }
  return new Mesh(points, corners, { round: true, marked });
}

function roundedMesh(radius, halfLength, segments) {
  const rings = segments / 4;
  const dome = [...Array(rings + 1).keys()].map((ring) => {
    const angle = (Math.PI / 2) * (ring / rings);
    return [radius * Math.cos(angle), halfLength + radius * Math.sin(angle)];
  });
  const below = dome.map(([r, z]) => [r, -z]).reverse();
  return lathe([...below, ...dome.slice(halfLength ? 0 : 1)], segments, (z) => Number(!halfLength && z > 0));
}

function primitiveMesh({ kind, radius, half_length: half, half_extents }, segments) {
  if (kind === "box") return boxMesh(half_extents);
  if (kind !== "cylinder") return roundedMesh(radius, half ?? 0, segments);
  return lathe([[0, -half], [radius, -half], [radius, half], [0, half]], segments, () => 0);
}

/** A shape other than a plane. A hull or a mesh comes with its `mesh`. */
export class Form {
  constructor(shape, mesh) {
    Object.assign(this, { shape, given: mesh, made: {} });
    // A mesh may be open, so both of its sides are drawn.
    this.isClosed = shape.kind !== "mesh";
    const { radius, half_length: half = 0, half_extents } = shape;
    const reach = half_extents ?? [radius, radius, shape.kind === "cylinder" ? half : half + radius];
    this.bounds = mesh?.bounds ?? new Bounds().hold([0, 0, 0], reach);
  }

  /** With enough triangles to look round at `scale` pixels to a metre. */
  mesh(scale = 0) {
    const radius = scale * (this.shape.radius ?? 0);
    const segments = radius > 50 ? 64 : radius > 12 ? 32 : 16;
    return this.given ?? (this.made[segments] ??= primitiveMesh(this.shape, segments));
  }
}

/** One part of a body, at one instant. */
export class Solid {
  constructor(body, form, position, axes) {
    Object.assign(this, { body, form, position, axes });
    this.centre = this.place(form.bounds.centre);
  }

  /** A point of its own axes in the world's. */
  place(point) {
    const { position, axes } = this;
    const along = (n) => position[n] + axes[0][n] * point[0] + axes[1][n] * point[1] + axes[2][n] * point[2];
    return [along(0), along(1), along(2)];
  }

  /** A direction of the world in its own axes. */
  own(direction) {
    return this.axes.map((axis) => dot(axis, direction));
  }

  ownPoint(point) {
    return this.own(sub(point, this.position));
  }

  /** For `Mesh.transform`: the rows that give its points along three `directions`, from `origin`. */
  rows(origin, directions) {
    return directions.map((direction) => [...this.own(direction), dot(sub(this.position, origin), direction)]);
  }

  /** A triangle of its mesh in world axes. */
  triangle(mesh, face) {
    return mesh.triangle(face).map((point) => this.place(point));
  }

  meshFor(camera) {
    return this.form.mesh(Math.abs(camera.scaleAt(this.centre)));
  }

  /** How far it reaches from its centre along a unit vector; for a hull or a mesh, how far its box does. */
  reach(direction) {
    const local = this.own(direction).map(Math.abs);
    const { kind, radius, half_length: half = 0 } = this.form.shape;
    if (radius === undefined) return this.form.bounds.reach(local);
    return half * local[2] + radius * (kind === "cylinder" ? Math.hypot(local[0], local[1]) : 1);
  }

  get extent() {
    return AXES.map((axis) => this.reach(axis));
  }

  /** Whether a point is within `distance` of its box. */
  isNear(point, distance) {
    const { centre, half } = this.form.bounds;
    return sub(this.ownPoint(point), centre).every((x, axis) => Math.abs(x) < half[axis] + distance);
  }

  /** Whether the ray from `origin` along a unit vector enters it. */
  blocks(origin, direction, isClosed = this.form.isClosed) {
    const offset = sub(this.centre, origin);
    const passes = norm(offset) ** 2 - Math.max(0, dot(offset, direction)) ** 2 > this.form.bounds.radius ** 2;
    return !passes && this.form.mesh().blocks(this.ownPoint(origin), this.own(direction), isClosed);
  }

  /** The same, where a ray that starts inside it counts too. */
  covers(origin, direction) {
    return this.blocks(origin, direction, false);
  }
}
