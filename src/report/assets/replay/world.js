// One variant of a replay: unpacks its recording, and gives its state at any time.

import { Mesh } from "./mesh.js";
import { Form, Solid } from "./solid.js";
import { Bounds, add, along, axesOf, clamp, norm, turned } from "./vector.js";

const BODY_COLOURS = ["#EE6677", "#4477AA", "#228833", "#CCBB44", "#AA3377", "#66CCEE"];

export const GHOST_COLOUR = "#808A96";

const bytesOf = (base64) => Uint8Array.from(atob(base64), (c) => c.charCodeAt(0)).buffer;

/** The inverse of `Packed::new` in replay/mod.rs. */
function unpack({ low, step, data }) {
  const width = low.length;
  const value = (level, index) => low[index % width] + level * step[index % width];
  return Float64Array.from(new Uint16Array(bytesOf(data)), value);
}

function blend(track, width, { frame, next, share }) {
  const values = new Float64Array(width);
  for (let i = 0; i < width; i++) {
    values[i] = track[frame * width + i] * (1 - share) + track[next * width + i] * share;
  }
  return values;
}

function unpackMesh({ vertices, triangles }) {
  return new Mesh(triples(new Float32Array(bytesOf(vertices))), new Uint16Array(bytesOf(triangles)));
}

/** The shapes of a page, each made into meshes once. `packed` is what `PageMeshes` in meshes.rs wrote. */
export class Forms {
  made = new Map();

  constructor(packed) {
    this.packed = packed;
  }

  of(shape) {
    const key = JSON.stringify(shape);
    if (!this.made.has(key)) {
      this.made.set(key, new Form(shape, "mesh" in shape ? unpackMesh(this.packed[shape.mesh]) : null));
    }
    return this.made.get(key);
  }
}

/** A body with `parts` has only a bounding box as its `shape`. A plane has no part. */
function unpackBody(body, forms) {
  const own = body.shape.kind === "plane" ? [] : [{ shape: body.shape, pose: [0, 0, 0, 1, 0, 0, 0] }];
  const solidOf = ({ shape, pose }) => new Solid(body, forms.of(shape), pose.slice(0, 3), axesOf(pose.slice(3)));
  const parts = (body.parts ?? own).map(solidOf);
  const farthest = (part) => part.form.mesh().points.reduce((most, point) => Math.max(most, norm(part.place(point))), 0);
  const radius = parts.reduce((most, part) => Math.max(most, farthest(part)), 0);
  return { ...body, track: body.track && unpack(body.track), parts, radius };
}

/** A body at a pose, with its parts in world axes. */
function frameOf(body, pose) {
  const [position, axes] = [pose.slice(0, 3), axesOf(pose.slice(3))];
  const turn = (vector) => turned(axes, vector);
  const placed = (part) => new Solid(body, part.form, add(position, turn(part.position)), part.axes.map(turn));
  return { body, position, axes, solids: body.parts.map(placed) };
}

function unpackSoft(soft, first) {
  const links = soft.links === null ? first.links : soft.links;
  const [start, track] = [unpack(soft.start), unpack(soft.track)];
  return { ...soft, start, track, links: new Uint32Array(bytesOf(links)) };
}

export class World {
  /** Springs that are the same as in the `first` variant are sent only there. */
  constructor(variant, first, forms) {
    Object.assign(this, { joints: [] }, variant);
    this.bodies = variant.bodies.map((body) => unpackBody(body, forms));
    this.softs = variant.softs.map((soft, index) => unpackSoft(soft, first.softs[index]));
    this.duration = this.times.at(-1);
    this.free = this.bodies.filter((body) => !body.fixed);
    this.free.forEach((body, place) => (body.place = place));
    if (variant.ghost) {
      const { body, start, track } = variant.ghost;
      this.ghost = { ...this.bodies[body], fixed: false, start, track: unpack(track) };
    }
  }

  /** Where no colour is needed for variants, a few bodies each get one, to go with their names. */
  colourBodies() {
    if (this.free.length < 2 || this.free.length > BODY_COLOURS.length) return;
    for (const body of this.free) body.colour = BODY_COLOURS[body.place];
  }

  /** What the corner of its view says: { label, colour }. */
  get legend() {
    const named = this.free.filter((body) => body.colour).map(({ name, colour }) => ({ label: name, colour }));
    const recording = this.ghost?.parts.length ? [{ label: "recording", colour: GHOST_COLOUR }] : [];
    return [{ label: this.label, colour: named.length ? null : this.colour }, ...named, ...recording];
  }

  /** Whether a joint ties something to one spot. */
  get isHeld() {
    const stands = ({ body }) => body === undefined || (this.bodies[body].fixed && !this.bodies[body].track);
    return this.joints.some(({ kind, ends }) => kind !== "slide" && ends.some(stands));
  }

  moment(time) {
    const frame = Math.max(0, this.times.findLastIndex((t) => t <= time));
    const next = Math.min(frame + 1, this.times.length - 1);
    const span = this.times[next] - this.times[frame];
    return { frame, next, share: span ? clamp((time - this.times[frame]) / span, 0, 1) : 0 };
  }

  /** Its recorded state, with displacements `magnify` times their size. */
  at(time, magnify) {
    const moment = this.moment(time);
    const poseOf = (body) => {
      if (!body.track) return body.start;
      const motion = blend(body.track, 7, moment);
      return [...along(body.start, motion, body.fixed ? 1 : magnify), ...motion.slice(3)];
    };
    const poses = this.bodies.map(poseOf);
    const ghost = this.ghost && frameOf(this.ghost, poseOf(this.ghost)).solids;
    const particles = this.softs.map((soft) => {
      const offsets = blend(soft.track, soft.start.length, moment);
      return soft.start.map((start, index) => start + magnify * offsets[index]);
    });
    return { ...this.posed({ time, poses, particles }), ghost, recorded: true };
  }

  /** Its planes, solids and soft bodies, given each body's pose and each particle's x, y and z. */
  posed({ time, poses, particles }) {
    const frames = this.bodies.map((body, index) => frameOf(body, poses[index]));
    const softs = this.softs.map((soft, index) => ({ soft, points: triples(particles[index]) }));
    const flat = frames.filter(({ body }) => body.shape.kind === "plane");
    const planes = flat.map((frame) => ({ ...frame, normal: turned(frame.axes, frame.body.shape.normal) }));
    /** Where an end of a spring or a joint is. */
    const placeOf = ({ point, body, at = [0, 0, 0], soft, particle }) => {
      return point ?? softs[soft]?.points[particle] ?? add(frames[body].position, turned(frames[body].axes, at));
    };
    return { world: this, time, frames, planes, solids: frames.flatMap(({ solids }) => solids), softs, placeOf };
  }

  /** Where a body's centre has been until `time`. */
  trail(body, time, magnify) {
    const place = (_, frame) => along(body.start, body.track.subarray(7 * frame), magnify);
    return this.times.filter((t) => t <= time).map(place);
  }
}

function triples(flat) {
  return Array.from({ length: flat.length / 3 }, (_, i) => [flat[3 * i], flat[3 * i + 1], flat[3 * i + 2]]);
}

/** The box around a state's free bodies, joints and particles, or around its fixed solids. */
export function boundsOf(state, fixed = false) {
  const bounds = new Bounds();
  for (const solid of state.solids.concat(state.ghost ?? [])) {
    if (solid.body.fixed === fixed) bounds.hold(solid.centre, solid.extent);
  }
  if (fixed) return bounds;
  for (const { ends } of state.world.joints) bounds.hold(state.placeOf(ends[1]));
  for (const { points } of state.softs) points.forEach((point) => bounds.hold(point));
  return bounds;
}
