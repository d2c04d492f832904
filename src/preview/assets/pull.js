// Picking and pulling particles. It only says where the hand is: the server's solver moves them.

import { element } from "../../report/assets/page.js";
import { css } from "../../report/assets/replay/colour.js";
import { Bounds, add, along, sub, times } from "../../report/assets/replay/vector.js";
import { Rig } from "./rig.js";
import { post } from "./server.js";

const PICK_REACH = 16;
/** A press that moves less than this is a click, px. */
const CLICK_SLOP = 3;
/** How far a key moves the hand, px. */
const KEY_STEP = 12;
const PULL_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const PICK_KEYS = { "[": [0, -1], "]": [0, 1], "{": [1, -1], "}": [1, 1] };
const PULL_HELP =
  "Drag a particle to pull it; with Shift, pick a second. Keys: [ and ] pick one, { and } a second, " +
  "the arrows pull, Esc lets go. Enter joins the two by a spring, and Backspace takes it back.";
const HAND = [213, 94, 0];

class Puller {
  /** Each is { soft, particle, to }, where `to` is the hand's place, or null when it is open. */
  picked = [];

  constructor(replay) {
    this.replay = replay;
    this.rig = new Rig(replay);
    this.message = element("p", { className: "note", role: "status" });
    const button = (textContent, act) => element("button", { type: "button", textContent, onclick: act });
    this.runButton = button("", () => this.setRunning(!replay.live.isRunning));
    this.buttons = element("div", { className: "live", hidden: true },
      this.runButton,
      button("Find the body (F)", () => this.find()),
      button("Back to the start (R)", () => this.restart()),
      button("Back to the recording", () => this.stop()));
    const help = element("p", { className: "note" }, PULL_HELP, replay.worlds.length > 1 ? " A digit chooses the variant." : "");
    replay.append(element("div", { className: "pulling" }, help, this.buttons, this.message, this.rig.element));
    replay.canvas.style.touchAction = "none";
    replay.control("reset").addEventListener("click", () => this.find());
    for (const name of ["play", "time"]) {
      replay.control(name).addEventListener(name === "play" ? "click" : "input", () => this.stop());
    }
    // Capturing on the replay comes before the canvas's own listeners, which would orbit.
    for (const name of ["pointerdown", "pointermove", "pointerup", "pointercancel", "keydown"]) {
      replay.addEventListener(name, (event) => {
        if (event.target !== replay.canvas || !this[name](event)) return;
        event.stopPropagation();
        event.preventDefault();
        replay.draw();
      }, true);
    }
  }

  /** The view of a variant, which it shares with the others when they are overlaid. */
  viewOf(variant) {
    return this.replay.views[variant] ?? this.replay.views[0];
  }

  stateOf(variant) {
    return this.viewOf(variant).states.find(({ world }) => world === this.replay.worlds[variant]);
  }

  placeOf({ soft, particle }) {
    return this.replay.live.state.softs[soft].points[particle];
  }

  pointerdown(event) {
    let nearest = { distance: PICK_REACH };
    for (const variant of this.replay.worlds.keys()) {
      const { camera } = this.viewOf(variant);
      this.stateOf(variant).softs.forEach(({ points }, soft) => {
        points.forEach((point, particle) => {
          const [x, y] = camera.project(point);
          const distance = Math.hypot(x - event.offsetX, y - event.offsetY);
          if (distance < nearest.distance && camera.shows(point)) nearest = { distance, variant, soft, particle };
        });
      });
    }
    const { variant, soft, particle } = nearest;
    if (variant === undefined) return false;
    this.start(variant, nearest);
    const isPicked = this.picked.some((p) => p.soft === soft && p.particle === particle);
    if (!isPicked) this.picked = [...(event.shiftKey ? this.picked.slice(-1) : []), { soft, particle, to: null }];
    this.replay.canvas.setPointerCapture(event.pointerId);
    this.replay.canvas.focus({ preventScroll: true });
    this.press = { event, soft, particle };
    this.sayPicked();
    return true;
  }

  pointermove(event) {
    if (!this.press) return false;
    const { clientX, clientY } = this.press.last ?? this.press.event;
    const [right, up] = [event.clientX - clientX, clientY - event.clientY];
    if (!this.press.last && Math.hypot(right, up) < CLICK_SLOP) return true;
    this.press.last = event;
    this.moveHand(right, up);
    return true;
  }

  pointerup() {
    if (!this.press) return false;
    const { event, soft, particle, last } = this.press;
    // A drag on one of two picked particles takes both, and a click drops the other.
    if (!last && !event.shiftKey) this.picked = [{ soft, particle }];
    this.press = null;
    this.letGo();
    this.sayPicked();
    return true;
  }

  pointercancel() {
    return this.pointerup();
  }

  keydown({ key, ctrlKey, metaKey, altKey }) {
    // Some keyboards need Ctrl and Alt together, or Alt alone, for a bracket.
    if ((ctrlKey && !altKey) || metaKey) return false;
    const { live, worlds } = this.replay;
    if (key in PICK_KEYS) this.pickNext(...PICK_KEYS[key]);
    else if (/^[1-9]$/.test(key) && worlds[key - 1]?.softs.length) this.choose(key - 1);
    else if (!live) return false;
    else if (key in PULL_KEYS && this.picked.length) this.moveHand(...PULL_KEYS[key].map((d) => d * KEY_STEP));
    else if (key === "Escape" && this.picked.some(({ to }) => to)) this.letGo();
    else if (key === "Escape" && this.picked.length) this.picked = [];
    else if (key === "Enter") this.join().catch((error) => this.fail(error));
    else if (key === "Backspace") this.unjoin().catch((error) => this.fail(error));
    else if (key.toLowerCase() === "p") this.setRunning(!live.isRunning);
    else if (key.toLowerCase() === "f") this.find();
    else if (key.toLowerCase() === "r") this.restart();
    else if (key === " ") return this.stop();
    else return false;
    return true;
  }

  choose(variant) {
    this.start(variant);
    if (!this.picked.length) this.pickNext(0, 1);
  }

  pickNext(which, step) {
    this.start(this.replay.live?.variant ?? this.replay.worlds.findIndex(({ softs }) => softs.length));
    const all = this.replay.live.state.softs.flatMap(({ points }, soft) =>
      points.map((_, particle) => ({ soft, particle, to: null })),
    );
    const slot = Math.min(which, this.picked.length);
    const from = this.picked[slot] ?? this.picked[0];
    const at = all.findIndex((p) => p.soft === from?.soft && p.particle === from?.particle);
    this.picked[slot] = all.at((at < 0 ? Math.min(0, step) : at + step) % all.length);
    this.sayPicked();
  }

  sayPicked() {
    this.message.textContent = `Picked: ${this.picked.map(({ particle }) => `particle ${particle}`).join(" and ")}.`;
  }

  /** Time stands still until the first pull, so that a loose cloud keeps its shape while it is joined up. */
  setRunning(isRunning) {
    this.replay.live.isRunning = isRunning;
    this.runButton.textContent = isRunning ? "Hold still (P)" : "Let it run (P)";
  }

  /** Moves the hand across the view by so many pixels, closing it first if it is open. */
  moveHand(right, up) {
    const { camera } = this.viewOf(this.replay.live.variant);
    this.setRunning(true);
    for (const pick of this.picked) {
      pick.to ??= this.placeOf(pick);
      const shift = along(times(camera.right, right), camera.up, up);
      pick.to = add(pick.to, times(shift, 1 / camera.scaleAt(pick.to)));
    }
  }

  letGo() {
    for (const pick of this.picked) pick.to = null;
  }

  async join() {
    const { variant } = this.replay.live;
    const [a, b] = this.picked;
    if (!b || a.soft !== b.soft || a.particle === b.particle) {
      this.message.textContent = "A spring joins two particles of one soft body. Pick the second with Shift, or with { and }.";
      return;
    }
    const ends = [a.particle, b.particle];
    await this.met;
    const added = await this.rig.change(variant, (all) => [...all, { body: this.rig.bodies[a.soft], ends }]);
    this.message.textContent = `Particles ${ends.join(" and ")} ${added > 0 ? "are now joined" : "have a spring already"}.`;
    this.replay.draw();
  }

  async unjoin() {
    const added = await this.rig.change(this.replay.live.variant, (all) => all.slice(0, -1));
    this.message.textContent = added < 0 ? "The last new spring is gone." : "There is no new spring to take back.";
    this.replay.draw();
  }

  /** Takes over the springs of the replay that this one replaces, but for those that the study now has. */
  inherit({ rig: { joined } }) {
    const variant = this.replay.worlds.findIndex(({ softs }) => softs.length);
    this.rig.joined = joined;
    if (joined.length) this.rig.change(variant, (all) => all).catch((error) => this.fail(error));
  }

  /** The particles to keep in view: those of the picked bodies, or else all. */
  get sought() {
    const { softs } = this.replay.live.state;
    return (this.picked.length ? this.picked.map(({ soft }) => softs[soft]) : softs).flatMap(({ points }) => points);
  }

  /** Centres the view on them, and widens it if they have spread beyond it. */
  find() {
    const { live } = this.replay;
    if (!live) return;
    const now = this.sought.reduce((all, point) => all.hold(point), new Bounds());
    live.bounds = now.hold(now.centre, live.home.half);
    this.replay.draw();
  }

  /**
   * Turns one variant into a live simulation, from the instant that it shows. The others stay as they
   * are. It is not magnified, so its view moves by as much as keeps the `pressed` particle in its place.
   */
  start(variant, pressed) {
    const { replay } = this;
    if (replay.live?.variant === variant) return;
    const [shown, { bounds: home }] = [this.stateOf(variant), this.viewOf(variant).camera];
    const state = shown.world.at(replay.time, 1);
    const pointOf = ({ softs }) => softs[pressed?.soft ?? 0].points[pressed?.particle ?? 0];
    const bounds = new Bounds().hold(add(home.centre, sub(pointOf(state), pointOf(shown))), home.half);
    this.picked = [];
    this.run({ variant, state, bounds, home });
  }

  /** Puts the scene back as the study starts it, with the new springs. */
  restart() {
    const { variant, state, home } = this.replay.live;
    this.letGo();
    this.run({ variant, state: state.world.at(0, 1), bounds: home, home });
  }

  run(live) {
    const { replay } = this;
    replay.live = Object.assign(live, { paint: (brush) => this.paint(brush) });
    this.setRunning(false);
    replay.seek(replay.time);
    this.buttons.hidden = false;
    this.message.textContent = "";
    this.met = this.rig.meet(live.variant).then(() => replay.draw());
    Promise.all([this.met, this.simulate(live)]).catch((error) => replay.live === live && this.fail(error));
  }

  stop() {
    this.picked = [];
    this.press = this.replay.live = null;
    this.buttons.hidden = true;
    this.message.textContent = "";
    this.replay.draw();
  }

  fail(error) {
    this.stop();
    this.message.textContent = error instanceof TypeError ? "The preview has stopped." : error.message;
  }

  async simulate(live) {
    const { replay } = this;
    const { id } = await post("start", { block: this.rig.block, variant: live.variant, time: live.state.time });
    for (let last = performance.now(); replay.live === live && replay.isConnected; ) {
      const now = await new Promise(requestAnimationFrame);
      const seconds = Math.max(0, now - last) / 1000;
      last = now;
      if (!live.isRunning) continue;
      const held = this.picked.filter(({ to }) => to);
      const answer = await post("advance", { id, seconds, held, joined: this.rig.joined });
      if (replay.live !== live) return;
      if (answer.problem) throw new Error(answer.problem);
      live.state = live.state.world.posed(answer);
      const { camera } = this.viewOf(live.variant);
      const isLost = !this.sought.some((point) => camera.shows(point));
      // The view stays still under the pointer.
      if (!this.press && (isLost || replay.control("follow").checked)) this.find();
      else replay.draw();
    }
  }

  paint(brush) {
    const held = this.picked.filter(({ to }) => to);
    brush.stroke(brush.segments(this.rig.segments(this.replay.live.state)), css(HAND), 1.5, [5, 3]);
    brush.stroke(brush.dots(this.picked.map((pick) => this.placeOf(pick)), 8), css(HAND), 2);
    brush.stroke(brush.segments(held.map((pick) => [this.placeOf(pick), pick.to])), css(HAND), 2);
    brush.fill(brush.dots(held.map(({ to }) => to), 4), css(HAND));
  }
}

function pullerOf(replay) {
  if (replay.worlds.some((world) => world.softs.length)) replay.puller ??= new Puller(replay);
  return replay.puller;
}

const offerPulling = () => document.querySelectorAll("stiction-replay").forEach(pullerOf);

addEventListener("replaychange", ({ detail: { old, next } }) => old.puller && pullerOf(next)?.inherit(old.puller));
addEventListener("pagechange", offerPulling);
offerPulling();
