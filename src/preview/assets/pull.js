// Picking and pulling particles. It only says where the hand is: the server's solver moves them.

import { element } from "../../report/assets/page.js";
import { css } from "../../report/assets/replay/colour.js";
import { add, along, times } from "../../report/assets/replay/vector.js";
import { post } from "./preview.js";

const PICK_REACH = 16;
/** How far a key moves the hand, px. */
const KEY_STEP = 12;
const PULL_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const PICK_KEYS = { "[": [0, -1], "]": [0, 1], "{": [1, -1], "}": [1, 1] };
const HELP =
  "Drag a particle to pull it; with Shift, pick a second. Keys: [ and ] pick one, { and } " +
  "a second, the arrows pull, Esc lets go.";
const HAND = [213, 94, 0];

class Puller {
  /** Each is { soft, particle, to }, where `to` is the hand's place, or null when it is open. */
  picked = [];

  constructor(replay) {
    this.replay = replay;
    this.message = element("span", { textContent: HELP });
    this.back = element("button", { type: "button", textContent: "Back to the recording", hidden: true });
    replay.canvas.after(element("p", { className: "note pulling" }, this.message, this.back));
    replay.canvas.style.touchAction = "none";
    this.back.addEventListener("click", () => this.stop());
    for (const name of ["play", "time"]) {
      replay.control(name).addEventListener(name === "play" ? "click" : "input", () => this.stop());
    }
    // Capturing on the replay comes before the canvas's own listeners, which would orbit.
    for (const name of ["pointerdown", "pointermove", "pointerup", "pointercancel", "keydown"]) {
      replay.addEventListener(name, (event) => {
        if (event.target !== replay.canvas || !this[name](event)) return;
        event.stopPropagation();
        event.preventDefault();
      }, true);
    }
  }

  get view() {
    return this.replay.views[0];
  }

  placeOf({ soft, particle }) {
    return this.replay.live.state.softs[soft].points[particle];
  }

  pointerdown(event) {
    let nearest = { distance: PICK_REACH };
    for (const { camera, state } of this.replay.views) {
      state.softs.forEach(({ points }, soft) => {
        points.forEach((point, particle) => {
          const [x, y] = camera.project(point);
          const distance = Math.hypot(x - event.offsetX, y - event.offsetY);
          if (distance < nearest.distance) nearest = { distance, state, soft, particle };
        });
      });
    }
    if (!nearest.state) return false;
    const { soft, particle } = nearest;
    const isPicked = this.picked.some((p) => p.soft === soft && p.particle === particle);
    if (!isPicked) this.picked = [...(event.shiftKey ? this.picked.slice(-1) : []), { soft, particle, to: null }];
    this.start(nearest.state);
    this.replay.canvas.setPointerCapture(event.pointerId);
    this.replay.canvas.focus({ preventScroll: true });
    this.pointer = event;
    this.moveHand(0, 0);
    return true;
  }

  pointermove(event) {
    if (!this.pointer) return false;
    this.moveHand(event.clientX - this.pointer.clientX, this.pointer.clientY - event.clientY);
    this.pointer = event;
    return true;
  }

  pointerup() {
    if (!this.pointer) return false;
    this.pointer = null;
    this.letGo();
    return true;
  }

  pointercancel() {
    return this.pointerup();
  }

  keydown({ key }) {
    if (key in PICK_KEYS) this.pickNext(...PICK_KEYS[key]);
    else if (key in PULL_KEYS && this.picked.length) this.moveHand(...PULL_KEYS[key].map((d) => d * KEY_STEP));
    else if (key === "Escape" && this.picked.some(({ to }) => to)) this.letGo();
    else if (key === "Escape" && this.picked.length) this.picked = [];
    else return false;
    return true;
  }

  pickNext(which, step) {
    this.start(this.view.state);
    const all = this.view.state.softs.flatMap(({ points }, soft) =>
      points.map((_, particle) => ({ soft, particle, to: null })),
    );
    const slot = Math.min(which, this.picked.length);
    const from = this.picked[slot] ?? this.picked[0];
    const at = all.findIndex((p) => p.soft === from?.soft && p.particle === from?.particle);
    this.picked[slot] = all.at((at < 0 ? Math.min(0, step) : at + step) % all.length);
  }

  /** Moves the hand across the view by so many pixels, closing it first if it is open. */
  moveHand(right, up) {
    const { camera } = this.view;
    for (const pick of this.picked) {
      pick.to ??= this.placeOf(pick);
      const shift = along(times(camera.right, right), camera.up, up);
      pick.to = add(pick.to, times(shift, 1 / camera.scaleAt(pick.to)));
    }
  }

  letGo() {
    for (const pick of this.picked) pick.to = null;
  }

  /** Turns the replay into a running simulation of this variant, from the instant that it shows. */
  start(shown) {
    const { replay } = this;
    if (replay.live) return;
    const { camera } = replay.views.find(({ state }) => state === shown);
    replay.seek(replay.time);
    const state = shown.world.at(replay.time, 1);
    replay.live = { state, bounds: camera.bounds, paint: (brush) => this.paint(brush) };
    this.back.hidden = false;
    replay.draw();
    this.simulate(replay.live).catch((error) => {
      this.stop();
      this.message.textContent = error.message;
    });
  }

  stop() {
    this.picked = [];
    this.pointer = this.replay.live = null;
    this.back.hidden = true;
    this.message.textContent = HELP;
    this.replay.draw();
  }

  async simulate(live) {
    const { replay } = this;
    const variant = replay.worlds.indexOf(live.state.world);
    const { id } = await post("start", { block: Number(replay.dataset.block), variant, time: live.state.time });
    let last = performance.now();
    while (replay.live === live && replay.isConnected) {
      const now = await new Promise(requestAnimationFrame);
      const seconds = Math.max(0, now - last) / 1000;
      last = now;
      const held = this.picked.filter(({ to }) => to);
      const answer = await post("advance", { id, seconds, held });
      if (answer.problem) throw new Error(answer.problem);
      live.state = live.state.world.posed(answer);
      if (replay.live === live) replay.draw();
    }
  }

  paint(brush) {
    const held = this.picked.filter(({ to }) => to);
    brush.stroke(brush.dots(this.picked.map((pick) => this.placeOf(pick)), 8), css(HAND), 2);
    brush.stroke(brush.segments(held.map((pick) => [this.placeOf(pick), pick.to])), css(HAND), 2);
    brush.fill(brush.dots(held.map(({ to }) => to), 4), css(HAND));
  }
}

function offerPulling() {
  for (const replay of document.querySelectorAll("stiction-replay")) {
    if (replay.worlds.some((world) => world.softs.length)) replay.puller ??= new Puller(replay);
  }
}

addEventListener("pagechange", offerPulling);
offerPulling();
