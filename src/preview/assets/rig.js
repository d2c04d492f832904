// The springs that the reader adds to a replay's soft bodies, and the lines that keep them in the study.

import { element } from "../../report/assets/page.js";
import { post } from "./server.js";

export class Rig {
  /** Each is { body, ends }: a soft body's name, and two of its particles. */
  joined = [];
  /** The names of the soft bodies of the variant that was last asked about. */
  bodies = [];
  element = element("div", { className: "rig" });
  /** Each change starts from the outcome of the last. */
  queue = Promise.resolve();

  constructor(replay) {
    this.block = Number(replay.dataset.block);
  }

  /** Replaces the list by `edit` of it, less the springs that this variant has or cannot have. */
  change(variant, edit) {
    const change = this.queue.then(async () => {
      const before = this.joined.length;
      const { bodies, joined, lines } = await post("rig", { block: this.block, variant, joined: edit(this.joined) });
      Object.assign(this, { bodies, joined });
      this.show(lines);
      return joined.length - before;
    });
    // Whoever asked hears of a failure; the next change goes ahead.
    this.queue = change.catch(() => {});
    return change;
  }

  /** Learns a variant's bodies, and drops nothing for being out of place in it. */
  async meet(variant) {
    this.bodies = (await post("rig", { block: this.block, variant, joined: [] })).bodies;
  }

  show(lines) {
    this.element.replaceChildren(...lines.flatMap(({ place, text }) => [
      element("p", { className: "note", textContent: `To keep the new springs, ${place}:` }),
      element("div", { className: "command" },
        element("code", { textContent: text }),
        element("button", { className: "copy", type: "button", textContent: "Copy" })),
    ]));
  }

  /** The two ends of each spring, in a state. */
  segments({ softs }) {
    const ends = this.joined.map(({ body, ends }) => ends.map((end) => softs[this.bodies.indexOf(body)]?.points[end]));
    return ends.filter(([a, b]) => a && b);
  }
}
