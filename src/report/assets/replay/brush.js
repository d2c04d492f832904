// Paths and text on a 2D canvas, for what lies over a picture and is never hidden.

import { css } from "./colour.js";
import { clipped } from "./vector.js";

const FONT = "12px system-ui, sans-serif";

export class Brush {
  constructor(context, camera, theme) {
    Object.assign(this, { context, camera, theme });
  }

  /** Segments [a, b], as one path. */
  segments(pairs) {
    const { camera } = this;
    const path = new Path2D();
    for (const pair of pairs) {
      const whole = camera.sees(pair[0]) && camera.sees(pair[1]);
      const [a, b] = whole ? pair : clipped(pair, camera.forward, camera.nearPlane);
      if (!b) continue;
      path.moveTo(...camera.project(a));
      path.lineTo(...camera.project(b));
    }
    return path;
  }

  /** Discs of a radius in pixels, as one path. */
  dots(points, radius) {
    const path = new Path2D();
    for (const point of points.filter((p) => this.camera.sees(p))) {
      const [x, y] = this.camera.project(point);
      path.moveTo(x + radius, y);
      path.arc(x, y, radius, 0, 2 * Math.PI);
    }
    return path;
  }

  fill(path, style) {
    this.context.fillStyle = style;
    this.context.fill(path);
  }

  stroke(path, style, width = 1, dash = []) {
    Object.assign(this.context, { strokeStyle: style, lineWidth: width, lineJoin: "round" });
    this.context.setLineDash(dash);
    this.context.stroke(path);
  }

  widthOf(text) {
    this.context.font = FONT;
    return this.context.measureText(text).width;
  }

  /** Text with a pale rim, to read on any background. */
  write(text, x, y, width) {
    const { context, theme } = this;
    context.setLineDash([]);
    context.font = FONT;
    Object.assign(context, { lineWidth: 3, strokeStyle: css(theme.sky, 0.7), fillStyle: css(theme.ink, 0.9) });
    context.strokeText(text, x, y, width);
    context.fillText(text, x, y, width);
  }

  /** Paints only inside `path`. */
  within(path, paint) {
    this.context.save();
    this.context.clip(path);
    paint();
    this.context.restore();
  }
}
