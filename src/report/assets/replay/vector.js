// Vectors are [x, y, z], and quaternions [w, x, y, z].

export const AXES = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];

export const add = (a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
export const sub = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
export const times = (a, s) => [a[0] * s, a[1] * s, a[2] * s];
export const along = (a, b, s) => [a[0] + b[0] * s, a[1] + b[1] * s, a[2] + b[2] * s];
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const norm = (a) => Math.sqrt(dot(a, a));
export const unit = (a) => times(a, 1 / (norm(a) || 1));
export const clamp = (x, low, high) => Math.min(high, Math.max(low, x));
export const cross = (a, b) => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

/** The world directions of a body's own axes. The quaternion need not be of unit length. */
export function axesOf([w, x, y, z]) {
  const s = 2 / (w * w + x * x + y * y + z * z);
  return [
    [1 - s * (y * y + z * z), s * (x * y + w * z), s * (x * z - w * y)],
    [s * (x * y - w * z), 1 - s * (x * x + z * z), s * (y * z + w * x)],
    [s * (x * z + w * y), s * (y * z - w * x), 1 - s * (x * x + y * y)],
  ];
}

export const turned = (axes, v) => along(along(times(axes[0], v[0]), axes[1], v[1]), axes[2], v[2]);

/** Two unit vectors across `normal`; on level ground they are x and y. */
export function tangents(normal) {
  const u = unit(cross(Math.abs(normal[1]) < 0.9 ? AXES[1] : AXES[2], normal));
  return [u, cross(normal, u)];
}

/** The part of a convex polygon where `dot(normal, p) >= offset`. Numbers after x, y and z are blended too. */
export function clipped(polygon, normal, offset) {
  const kept = [];
  polygon.forEach((a, index) => {
    const b = polygon[(index + 1) % polygon.length];
    const [here, next] = [dot(a, normal) - offset, dot(b, normal) - offset];
    if (here >= 0) kept.push(a);
    if (here * next < 0) kept.push(a.map((x, n) => x + ((b[n] - x) * here) / (here - next)));
  });
  return kept;
}

/** The convex hull of points [x, y], anticlockwise. */
export function hull(points) {
  const sorted = points.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
  const turnsLeft = (a, b, c) => (b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0]);
  const half = (ordered) => {
    const chain = [];
    for (const point of ordered) {
      while (chain.length > 1 && !turnsLeft(chain.at(-2), chain.at(-1), point)) chain.pop();
      chain.push(point);
    }
    return chain.slice(0, -1);
  };
  return [...half(sorted), ...half(sorted.toReversed())];
}

/** A box along the world's axes that grows to hold what it is given. */
export class Bounds {
  low = [Infinity, Infinity, Infinity];
  high = [-Infinity, -Infinity, -Infinity];

  hold(point, reach = [0, 0, 0]) {
    for (let axis = 0; axis < 3; axis++) {
      this.low[axis] = Math.min(this.low[axis], point[axis] - reach[axis]);
      this.high[axis] = Math.max(this.high[axis], point[axis] + reach[axis]);
    }
    return this;
  }

  join(other) {
    return other.isEmpty ? this : this.hold(other.low).hold(other.high);
  }

  get isEmpty() {
    return this.low[0] > this.high[0];
  }

  get centre() {
    return times(add(this.low, this.high), 0.5);
  }

  get half() {
    return times(sub(this.high, this.low), 0.5);
  }

  get radius() {
    return norm(this.half);
  }

  /** How far it reaches from its centre along a unit vector. */
  reach(direction) {
    return dot(this.half, direction.map(Math.abs));
  }
}
