// What a ray meets in the first frame of a replay-N.json. It shares no code with the player.

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const minus = (a, b) => a.map((x, n) => x - b[n]);
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/** An eye and the directions of its view, in the axes of a pose. */
function within({ eye, directions }, [x, y, z, w, ...vector]) {
  const unturned = (v) => {
    const twice = cross(v, vector).map((each) => 2 * each);
    return cross(twice, vector).map((each, n) => v[n] + w * twice[n] + each);
  };
  return { eye: unturned(minus(eye, [x, y, z])), directions: directions.map(unturned) };
}

/** How far a ray goes until it is inside all `limits`: each is a reach from the origin, over the axes that it names. */
function entry(eye, ray, limits) {
  let first = 0, last = Infinity;
  for (const [axes, reach] of limits) {
    let a = 0, b = 0, c = -reach * reach;
    for (const n of axes) {
      a += ray[n] * ray[n];
      b += ray[n] * eye[n];
      c += eye[n] * eye[n];
    }
    const root = Math.sqrt(b * b - a * c);
    first = Math.max(first, (-b - root) / a);
    last = Math.min(last, (-b + root) / a);
  }
  return first < last ? first : Infinity;
}

/** A ray meets a triangle if it passes all three edges on the same side. */
function triangleMeter(eye, { vertices, triangles }) {
  const fans = triangles.map((corners) => {
    const [a, b, c] = corners.map((corner) => minus(vertices[corner], eye));
    return { ab: cross(a, b), bc: cross(b, c), ca: cross(c, a), volume: dot(cross(a, b), c) };
  });
  return (ray) => {
    let nearest = Infinity;
    for (const { ab, bc, ca, volume } of fans) {
      const u = dot(ab, ray) / volume, v = dot(bc, ray) / volume, w = dot(ca, ray) / volume;
      if (u >= 0 && v >= 0 && w >= 0) nearest = Math.min(nearest, 1 / (u + v + w));
    }
    return nearest;
  };
}

/** A function that gives the distance from `eye` to a shape along a ray. */
function meter({ kind, normal, radius, half_length, half_extents, mesh }, eye, meshes) {
  if (kind === "plane") return (ray) => dot(eye, normal) / Math.max(0, -dot(ray, normal));
  if (mesh !== undefined) return triangleMeter(eye, meshes[mesh]);
  const limits = {
    sphere: [[[0, 1, 2], radius]],
    cylinder: [[[0, 1], radius], [[2], half_length]],
    box: half_extents?.map((half, axis) => [[axis], half]),
  }[kind];
  return (ray) => entry(eye, ray, limits);
}

/** A function that lists the bodies at a place (x, y) of a camera's view, nearest first. */
export function rayCaster({ eye, right, up, forward, focal, viewport }, { variants: [{ bodies }], meshes }) {
  const parts = bodies.flatMap((body) =>
    (body.parts ?? [{ shape: body.shape, pose: [0, 0, 0, 1, 0, 0, 0] }]).map(({ shape, pose }) => {
      const view = [body.poses[0], pose].reduce(within, { eye, directions: [right, up, forward] });
      return { body, directions: view.directions, distanceAlong: meter(shape, view.eye, meshes) };
    }),
  );
  return (x, y) => {
    const [across, above] = [x - viewport.width / 2, viewport.height / 2 - y];
    const met = parts.map(({ body, directions: [r, u, f], distanceAlong }) => {
      return { body, distance: distanceAlong(f.map((own, n) => across * r[n] + above * u[n] + focal * own)) };
    });
    const hit = met.filter(({ distance }) => distance < Infinity);
    return hit.sort((a, b) => a.distance - b.distance).map(({ body }) => body);
  };
}
