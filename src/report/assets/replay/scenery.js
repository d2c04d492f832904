// Which fixed bodies the variants of an overlay share. One that differs, such as a ramp at another angle, is solid
// for none of them: the others' bodies would seem to sink into it, or to float above it.

import { dot, norm, sub } from "./vector.js";

/** Differences below this share of the view do not show. */
const UNSEEN = 1e-3;

const isNear = (a, b, scale = 1) => norm(sub(a, b)) <= UNSEEN * scale;

function isSamePlane(a, b, { bounds }) {
  const height = ({ position, normal }) => dot(sub(bounds.centre, position), normal);
  return isNear(a.normal, b.normal) && Math.abs(height(a) - height(b)) <= UNSEEN * bounds.radius;
}

function isSameSolid(a, b, { bounds }) {
  const isAligned = a.axes.every((axis, n) => isNear(axis, b.axes[n]));
  return b.body.fixed && a.form === b.form && isAligned && isNear(a.position, b.position, bounds.radius);
}

/** The `planes` and the fixed `solids` of a state that one of the `states` lacks, or has elsewhere. */
export function ownScenery(state, states, camera) {
  const others = states.filter((other) => other !== state);
  const differs = (kind, isSame) => (own) => others.some((other) => !other[kind].some((its) => isSame(own, its, camera)));
  return {
    planes: state.planes.filter(differs("planes", isSamePlane)),
    solids: state.solids.filter(({ body }) => body.fixed).filter(differs("solids", isSameSolid)),
  };
}

/** The first of the `states`, with only the scenery that all of them have. */
export function withSharedScenery(states, camera) {
  const [state, own] = [states[0], ownScenery(states[0], states, camera)];
  const without = (kind) => state[kind].filter((each) => !own[kind].includes(each));
  return { ...state, planes: without("planes"), solids: without("solids") };
}
