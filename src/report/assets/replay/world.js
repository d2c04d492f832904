// One variant of a replay: unpacks its recording, and gives its state at any time.

import { Solid, meshOf } from "./solid.js";
import { Bounds, along, axesOf, clamp, norm, turned } from "./vector.js";

const BODY_COLOURS = ["#EE6677", "#4477AA", "#228833", "#CCBB44", "#AA3377", "#66CCEE"];

export const GHOST_COLOUR = "#808A96";

const bytesOf = (base64) => Uint8Array.from(atob(base64), (c) => c.charCodeAt(0)).buffer;

/** The inverse of `Packed::new` in replay.rs. */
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

function unpackBody(body) {
  const track = body.track && unpack(body.track);
  if (body.shape.kind === "plane") return { ...body, track };
  const mesh = meshOf(body.shape);
  return { ...body, track, mesh, radius: Math.max(...mesh.points.map(norm)) };
}

function unpackSoft(soft, first) {
  const links = soft.links === null ? first.links : soft.links;
  const [start, track] = [unpack(soft.start), unpack(soft.track)];
  return { ...soft, start, track, links: new Uint32Array(bytesOf(links)) };
}

export class World {
  /** Springs that are the same as in the `first` variant are sent only there. */
  constructor(variant, first) {
    Object.assign(this, variant);
    this.bodies = variant.bodies.map(unpackBody);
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
    const recording = this.ghost?.mesh ? [{ label: "recording", colour: GHOST_COLOUR }] : [];
    return [{ label: this.label, colour: named.length ? null : this.colour }, ...named, ...recording];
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
    const pose = this.ghost?.mesh && poseOf(this.ghost);
    const ghost = pose && new Solid(this.ghost, pose.slice(0, 3), axesOf(pose.slice(3)));
    const particles = this.softs.map((soft) => {
      const offsets = blend(soft.track, soft.start.length, moment);
      return soft.start.map((start, index) => start + magnify * offsets[index]);
    });
    return { ...this.posed({ time, poses, particles }), ghost, recorded: true };
  }

  /** Its planes, solids and soft bodies, given each body's pose and each particle's x, y and z. */
  posed({ time, poses, particles }) {
    const places = poses.map((pose) => pose.slice(0, 3));
    const softs = this.softs.map((soft, index) => ({ soft, points: triples(particles[index]) }));
    const state = { world: this, time, planes: [], solids: [], softs, places };
    this.bodies.forEach((body, index) => {
      const [position, axes] = [places[index], axesOf(poses[index].slice(3))];
      if (body.mesh) state.solids.push(new Solid(body, position, axes));
      else state.planes.push({ body, position, axes, normal: turned(axes, body.shape.normal) });
    });
    return state;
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

/** The box around a state's free bodies and particles, or around its fixed solids. */
export function boundsOf(state, fixed = false) {
  const bounds = new Bounds();
  for (const solid of state.ghost ? [...state.solids, state.ghost] : state.solids) {
    if (solid.body.fixed === fixed) bounds.hold(solid.position, solid.extent);
  }
  for (const { points } of fixed ? [] : state.softs) points.forEach((point) => bounds.hold(point));
  return bounds;
}
