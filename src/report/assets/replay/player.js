// The replay element: its clock, its controls, and the layout of its variants.

import { isDark } from "../page.js";
import { Brush } from "./brush.js";
import { Camera, survey } from "./camera.js";
import { THEMES } from "./colour.js";
import { gridPitch } from "./grid.js";
import { paintLegend } from "./legend.js";
import { paintGhost, paintOutlines, paintOwnScenery, paintRecording, paintStart } from "./outlines.js";
import { pictureOf } from "./paint.js";
import { Bounds, clamp } from "./vector.js";
import { Forms, World, boundsOf } from "./world.js";

/** How long the last frame stays before the replay starts over, s. */
const REST = 0.8;
const VIEW_GAP = 2;
/** After so many frames in a row that each took this long, ms, a dense screen gets coarser pictures while they move. */
const [SLOW_FRAMES, SLOW_FRAME] = [8, 35];
const PRINT_DENSITY = 2;
const ORBIT_KEYS = { ArrowLeft: [20, 0], ArrowRight: [-20, 0], ArrowUp: [0, 20], ArrowDown: [0, -20] };
const ZOOM_KEYS = { "+": 1.2, "=": 1.2, "-": 1 / 1.2 };

function metres(length) {
  const [size, name] = [[1, "m"], [1e-2, "cm"], [1e-3, "mm"]].find(([s]) => length >= s) ?? [1e-6, "µm"];
  return `${Number((length / size).toPrecision(2))} ${name}`;
}

class Replay extends HTMLElement {
  time = 0;
  playing = false;
  slowFrames = 0;
  /** The preview sets this to show a running simulation in place of one variant: { variant, state, bounds, paint(brush) }. */
  live = null;
  /** The names of the controls that the reader has set. */
  chosen = new Set();

  connectedCallback() {
    const { variants, magnify } = JSON.parse(this.querySelector(":scope > script").textContent);
    const page = this.closest("main");
    page.forms ??= new Forms(JSON.parse(page.querySelector("script.meshes")?.textContent ?? "[]"));
    this.worlds = variants.map((variant) => new World(variant, variants[0], page.forms));
    if (this.worlds.length === 1) this.worlds[0].colourBodies();
    this.fullMagnify = magnify;
    this.duration = Math.max(...this.worlds.map((world) => world.duration));
    this.canvas = this.querySelector("canvas");
    this.plot = this.querySelector("stiction-plot");
    this.control("time").max = this.duration;
    this.resetView();
    this.listenToControls();
    this.listenToCanvas();
    this.watch();
  }

  disconnectedCallback() {
    this.wasPlaying = this.playing;
    this.playing = false;
    this.stopWatching();
  }

  control(name) {
    return this.querySelector(`[name=${name}]`);
  }

  get magnify() {
    return this.control("magnify")?.checked ? this.fullMagnify : 1;
  }

  /** The picture's pixels to one of the page. */
  get density() {
    if (this.printing) return Math.max(devicePixelRatio, PRINT_DENSITY);
    const isMoving = this.playing || this.dragging || this.live;
    return isMoving && this.slowFrames >= SLOW_FRAMES ? Math.min(1, devicePixelRatio) : devicePixelRatio;
  }

  resetView() {
    this.first = survey(this.worlds, this.magnify);
    this.orbit = { yaw: this.first.yaw, pitch: this.first.pitch, zoom: 1 };
    this.control("follow").checked = this.first.follow;
    this.control("outlines").checked = this.first.outlines;
  }

  /** Takes over the view and the clock of the replay that this one replaces. */
  resumeFrom(old) {
    this.chosen = old.chosen;
    const copy = (name) => {
      const [from, to] = [old.control(name), this.control(name)];
      if (from && to) Object.assign(to, { value: from.value, checked: from.checked });
    };
    // The first view depends on the magnification, and gives the other controls their defaults.
    if (this.chosen.has("magnify")) {
      copy("magnify");
      this.resetView();
    }
    this.chosen.forEach(copy);
    if (old.turned) Object.assign(this, { orbit: old.orbit, turned: true });
    this.time = Math.min(old.time, this.duration);
    this.automatic = old.automatic;
    this.setPlaying(old.wasPlaying);
    this.draw();
  }

  /** It plays while in sight, until the reader takes over, and unless they asked for less motion. */
  watch() {
    this.automatic = !matchMedia("(prefers-reduced-motion: reduce)").matches;
    const sight = new IntersectionObserver((entries) => {
      if (this.automatic) this.setPlaying(entries.at(-1).isIntersecting);
    }, { threshold: 0.4 });
    const size = new ResizeObserver(() => this.draw());
    const listening = new AbortController();
    sight.observe(this.canvas);
    size.observe(this);
    for (const name of ["themechange", "beforeprint", "afterprint"]) {
      addEventListener(name, () => {
        this.printing = name === "beforeprint";
        this.draw();
      }, listening);
    }
    this.stopWatching = () => {
      sight.disconnect();
      size.disconnect();
      listening.abort();
    };
  }

  listenToControls() {
    this.control("play").addEventListener("click", () => this.toggle());
    this.control("time").addEventListener("input", ({ target }) => this.seek(Number(target.value)));
    for (const button of [this.control("reset"), this.control("magnify")]) {
      button?.addEventListener("click", () => {
        this.turned = false;
        for (const name of ["follow", "outlines"]) this.chosen.delete(name);
        this.resetView();
        this.draw();
      });
    }
    this.addEventListener("change", ({ target }) => {
      if (target.name !== "time") this.chosen.add(target.name);
      this.draw();
    });
    for (const name of ["pointerdown", "pointermove"]) {
      this.plot?.addEventListener(name, (event) => {
        const share = event.buttons ? this.plot.shareAt(event) : null;
        if (share !== null) this.seek(share * this.duration);
      });
    }
  }

  listenToCanvas() {
    const { canvas } = this;
    let last = null;
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      [last, this.dragging] = [event, true];
    });
    canvas.addEventListener("lostpointercapture", () => {
      [last, this.dragging] = [null, false];
      this.draw();
    });
    canvas.addEventListener("pointermove", (event) => {
      if (event.pointerId !== last?.pointerId) return;
      this.turn(event.clientX - last.clientX, event.clientY - last.clientY);
      last = event;
    });
    canvas.addEventListener("wheel", (event) => {
      // A reader who scrolls past must not be caught, so the wheel zooms only after a click.
      if (!event.ctrlKey && document.activeElement !== canvas) return;
      event.preventDefault();
      this.zoom(Math.exp(-clamp(event.deltaY, -100, 100) / 400));
    }, { passive: false });
    canvas.addEventListener("keydown", (event) => {
      if (event.key in ORBIT_KEYS) this.turn(...ORBIT_KEYS[event.key]);
      else if (event.key in ZOOM_KEYS && !event.ctrlKey) this.zoom(ZOOM_KEYS[event.key]);
      else if (event.key === " ") this.toggle();
      else return;
      event.preventDefault();
    });
  }

  turn(right, down) {
    this.turned = true;
    this.orbit.yaw -= right * 0.008;
    this.orbit.pitch = clamp(this.orbit.pitch + down * 0.008, 0.02, 1.55);
    if (!this.playing) this.draw();
  }

  zoom(factor) {
    this.turned = true;
    this.orbit.zoom = clamp(this.orbit.zoom * factor, 0.1, 30);
    if (!this.playing) this.draw();
  }

  toggle() {
    this.automatic = false;
    if (!this.playing && this.time >= this.duration) this.time = 0;
    this.setPlaying(!this.playing);
  }

  seek(time) {
    this.automatic = false;
    this.setPlaying(false);
    this.time = time;
    this.draw();
  }

  setPlaying(playing) {
    const stops = this.playing && !playing;
    this.playing = playing;
    if (stops) this.draw();
    this.control("play").textContent = playing ? "Pause" : "Play";
    cancelAnimationFrame(this.request);
    let [last, rested] = [null, 0];
    const tick = (now) => {
      if (!this.playing) return;
      const elapsed = Math.min((now - (last ?? now)) / 1000, 0.25);
      last = now;
      rested = this.time >= this.duration ? rested + elapsed : 0;
      const later = Math.min(this.duration, this.time + elapsed * this.control("speed").value);
      this.time = rested > REST ? 0 : later;
      this.draw();
      this.request = requestAnimationFrame(tick);
    };
    this.request = requestAnimationFrame(tick);
  }

  /** Sizes the canvas for `count` views, and returns where each goes. */
  viewports(count) {
    const width = this.clientWidth;
    const columns = Math.min(count, width > 560 ? ({ 4: 2, 7: 4, 8: 4 }[count] ?? 3) : 2);
    const rows = Math.ceil(count / columns);
    const cell = (width - VIEW_GAP * (columns - 1)) / columns;
    const height = Math.round(clamp(cell * (columns > 1 ? 0.8 : 0.5), count > 1 ? 150 : 240, 380));
    const whole = [width, rows * (height + VIEW_GAP) - VIEW_GAP];
    const size = whole.map((px) => Math.round(px * this.density));
    this.canvas.style.aspectRatio = whole.join(" / ");
    if (this.canvas.width !== size[0] || this.canvas.height !== size[1]) {
      [this.canvas.width, this.canvas.height] = size;
    }
    return Array.from({ length: count }, (_, index) => {
      const [column, row] = [index % columns, Math.floor(index / columns)];
      return { x: column * (cell + VIEW_GAP), y: row * (height + VIEW_GAP), width: cell, height };
    });
  }

  cameraFor(states, viewport) {
    let { bounds } = this.first;
    const now = states.reduce((all, state) => all.join(boundsOf(state)), new Bounds());
    if (this.control("follow").checked && !now.isEmpty) {
      bounds = now.hold(now.centre, [4, 4, 2].map((n) => n * this.first.size));
    }
    return new Camera(states[0] === this.live?.state ? this.live.bounds : bounds, viewport, this.first, this.orbit);
  }

  draw() {
    if (!this.clientWidth) return;
    const started = performance.now();
    const { live } = this;
    const states = this.worlds.map((world, n) => (n === live?.variant ? live.state : world.at(this.time, this.magnify)));
    const overlaid = this.control("layout")?.value === "overlay";
    const groups = overlaid ? [[...new Set([live?.state ?? states[0], ...states])]] : states.map((state) => [state]);
    const viewports = this.viewports(groups.length);
    const context = this.canvas.getContext("2d");
    const theme = THEMES[isDark() && !this.printing ? "dark" : "light"];
    context.reset();
    context.scale(this.density, this.density);
    this.views = groups.map((group, index) => {
      const brush = new Brush(context, this.cameraFor(group, viewports[index]), theme);
      this.drawView(brush, group);
      return { camera: brush.camera, state: group[0], states: group };
    });
    const time = this.live?.state.time ?? this.time;
    this.control("time").value = this.time;
    this.querySelector("output").value = `${time.toFixed(this.duration < 1 ? 3 : 2)} s`;
    this.plot?.showCursor(this.duration ? this.time / this.duration : 0);
    const wasSlow = performance.now() - started > SLOW_FRAME;
    if (this.slowFrames < SLOW_FRAMES) this.slowFrames = wasSlow ? this.slowFrames + 1 : 0;
  }

  drawView(brush, states) {
    const [state, ...ghosts] = states;
    const { context, camera, theme } = brush;
    const { x, y, width, height } = camera.viewport;
    const { density, first: { lowest } } = this;
    const isLive = state === this.live?.state;
    const magnify = isLive ? 1 : this.magnify;
    const picture = pictureOf(states, { camera, theme, density, lowest, magnify });
    context.putImageData(picture, Math.round(x * density), Math.round(y * density));
    const frame = new Path2D();
    frame.rect(x, y, width, height);
    brush.within(frame, () => {
      paintOwnScenery(brush, states);
      paintOutlines(brush, state, this.control("outlines").checked);
      if (state.ghost) paintRecording(brush, state.ghost);
      for (const ghost of ghosts) paintGhost(brush, ghost);
      if (magnify !== 1) paintStart(brush, state.world.at(0, 1));
      if (isLive) this.live.paint(brush);
      const scale = magnify === 1 ? "" : `, motion ×${magnify.toLocaleString("en")}`;
      paintLegend(brush, states, `grid ${metres(gridPitch(camera))}${scale}${isLive ? ", live" : ""}`);
    });
  }
}

customElements.define("stiction-replay", Replay);
