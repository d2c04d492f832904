// From where the free bodies and the particles can be seen, past the fixed bodies.

import { AXES, along, cross, unit } from "./vector.js";

/** The pitches that are tried to see over a rim, rad. */
const STEEPER = [0.6, 0.8, 1, 1.2, 1.4];
/** The turns that are tried to see behind a post, rad. */
const AROUND = [Math.PI, Math.PI / 2, -Math.PI / 2];
/** How many bodies, and particles of each soft body, are looked for at how many instants. */
const [SOUGHT_BODIES, SOUGHT_PARTICLES, SOUGHT_INSTANTS] = [4, 8, 6];
/** A steeper view must show this share of them more, and one from another side, which turns left into right, more still. */
const [WORTH_CLIMBING, WORTH_TURNING] = [0.1, 0.3];
/** Outlines start on if this share of a variant's bodies stays hidden. */
const MOSTLY_HIDDEN = 0.5;
/** A particle rests a little inside what it lies on. This share of that solid's size brings it out. */
const SUNK = 0.02;

export function directions({ yaw, pitch }) {
  const back = [Math.cos(yaw) * Math.cos(pitch), Math.sin(yaw) * Math.cos(pitch), Math.sin(pitch)];
  const right = unit(cross(AXES[2], back));
  return { back, right, up: cross(back, right) };
}

const someOf = (all, count) => all.filter((_, n) => n % Math.ceil(all.length / count) === 0);

/** Some of a world's free bodies and particles at some instants, each with the `fixed` solids that might hide it. */
function sightings(world, magnify) {
  const instants = Array.from({ length: SOUGHT_INSTANTS }, (_, n) => (world.duration * n) / (SOUGHT_INSTANTS - 1));
  return instants.flatMap((time) => {
    const { frames, solids, softs } = world.at(time, magnify);
    const [free, fixed] = [frames.filter(({ body }) => !body.fixed), solids.filter(({ body }) => body.fixed)];
    const particles = softs.flatMap(({ points }) => someOf(points, SOUGHT_PARTICLES));
    return [
      ...someOf(free, SOUGHT_BODIES).map(({ position }) => ({ position, fixed })),
      ...particles.map((position) => ({ position, fixed, isParticle: true })),
    ];
  });
}

function hiddenShare(sought, view) {
  const { back } = directions(view);
  const isHidden = ({ position, fixed, isParticle }) =>
    fixed.some((solid) => (isParticle ? solid.covers(along(position, back, SUNK * solid.form.bounds.radius), back) : solid.blocks(position, back)));
  return sought.filter(isHidden).length / (sought.length || 1);
}

/**
 * The view nearest to the `usual` one in which fixed bodies hide the least, as a bowl, a bin or a post would.
 * Where no other view helps, it stays. It shows `outlines` if much of a variant is hidden all the same.
 */
export function clearView(worlds, magnify, usual) {
  const sought = worlds.map((world) => sightings(world, magnify));
  const all = sought.flat();
  let best = { view: usual, share: hiddenShare(all, usual) };
  const consider = (view, worth) => {
    const share = best.share > worth ? hiddenShare(all, view) : 1;
    if (share < best.share - worth) best = { view, share };
  };
  for (const pitch of STEEPER.filter((each) => each > usual.pitch)) consider({ ...usual, pitch }, WORTH_CLIMBING);
  for (const turn of AROUND) consider({ ...usual, yaw: usual.yaw + turn }, WORTH_TURNING);
  // A sheet or a block shows by its front, but any part of a rope that is hidden is lost.
  const isRope = ({ links, start }) => links.length > 0 && links.length / 2 <= start.length / 3;
  const mayHideRope = ({ softs, bodies }) => softs.some(isRope) && bodies.some(({ fixed, parts }) => fixed && parts.length);
  const isLost = (world, n) => mayHideRope(world) || hiddenShare(sought[n], best.view) > MOSTLY_HIDDEN;
  return { ...best.view, outlines: worlds.some(isLost) };
}
