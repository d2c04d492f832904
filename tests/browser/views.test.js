// Formulas, tables and replays that could show something other than what is meant.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { binary, folder, inFolder, open } from "./common.js";
import { cutOff, stretching } from "./layout.js";

const ran = spawnSync(binary, ["run", "views", "--engine", "cpu64"], inFolder);
assert.equal(ran.status, 0, `${ran.stdout}${ran.stderr}`);

/** The replays of views.md, in order. */
const REPLAYS = ["half a turn", "a whole turn", "two ramps", "one ramp", "four variants"];
const PHONE = { viewport: { width: 360, height: 740 } };

async function views(t, options = {}) {
  const page = await open(t, pathToFileURL(join(folder, "reports/views/index.html")).href, { reducedMotion: "reduce", ...options });
  t.after(() => assert.deepEqual(page.problems, []));
  return page;
}

const replayOf = (page, name) => page.locator("stiction-replay").nth(REPLAYS.indexOf(name));

test("maths is set in the page's own font alone, whose roots and brackets stretch", async (t) => {
  const page = await views(t);
  const { fonts, bracket, root } = await page.evaluate(stretching);
  assert.ok(fonts === 1 && bracket > 0.8 && root > 0.8, `${fonts} fonts, bracket ${bracket}, root ${root}`);
  const tools = await page.context().newCDPSession(page);
  await tools.send("DOM.enable");
  await tools.send("CSS.enable");
  const { nodeId } = (await tools.send("DOM.getDocument")).root;
  for (const token of (await tools.send("DOM.querySelectorAll", { nodeId, selector: "mi, mo, mn" })).nodeIds) {
    const used = await tools.send("CSS.getPlatformFontsForNode", { nodeId: token });
    assert.deepEqual(used.fonts.filter((font) => !font.isCustomFont), []);
  }
});

test("a check's definitions wrap between each other, and not after a name", async (t) => {
  assert.equal(spawnSync(binary, ["run", "rocking", "--engine", "cpu"], inFolder).status, 0);
  const page = await open(t, pathToFileURL(join(folder, "reports/rocking/index.html")).href, { reducedMotion: "reduce" });
  for (const width of [600, 700, 800]) {
    await page.setViewportSize({ width, height: 900 });
    const isParted = await page.locator(".formula.note > span").evaluateAll((all) => all.map((own) => {
      const [name, formula] = [...own.querySelectorAll("math")].map((maths) => maths.getBoundingClientRect());
      return formula.left < name.right - 1;
    }));
    assert.ok(isParted.length > 1 && !isParted.includes(true), `${width} px: ${isParted}`);
  }
});

test("a table too wide for a phone stacks its cells under their titles, and still sorts", async (t) => {
  const page = await views(t, PHONE);
  const table = page.locator("figure stiction-table");
  assert.deepEqual(await page.evaluate(cutOff), []);
  await table.getByRole("button", { name: "height" }).click();
  assert.equal(await table.locator("[data-title=slope_of_the_ramp]").first().textContent(), "30°");
  await page.setViewportSize({ width: 1400, height: 900 });
  await page.locator("figure stiction-table:not(.stacked)").waitFor();
});

/** How many of the rope's particles have a strong colour at their place in the view. */
function plainParticles({ canvas, views: [{ camera, state }] }) {
  const isPlain = (point) => {
    const colour = canvas.getContext("2d").getImageData(...camera.project(point), 1, 1).data.slice(0, 3);
    return Math.max(...colour) - Math.min(...colour) > 90;
  };
  return state.softs[0].points.filter(isPlain).length;
}

test("a rope shows in the first view, however far it goes round its post", async (t) => {
  const page = await views(t);
  for (const name of REPLAYS.slice(0, 2)) assert.equal(await replayOf(page, name).evaluate(plainParticles), 12, name);
  const replay = replayOf(page, "a whole turn");
  await replay.getByLabel("Outlines").uncheck();
  assert.ok((await replay.evaluate(plainParticles)) < 9);
});

test("in an overlay, a ramp is solid only if it is every variant's", async (t) => {
  const page = await views(t);
  // Where the first variant's box stands, a solid ramp is grey, and a ramp of its own has its colour.
  const tint = ({ canvas, views: [{ camera, state }] }) => {
    const { position, axes } = state.frames[1];
    const beside = position.map((x, n) => x - 0.1 * axes[2][n] - 0.2 * axes[0][n]);
    const [red, , blue] = canvas.getContext("2d").getImageData(...camera.project(beside), 1, 1).data;
    return [red, blue];
  };
  for (const [name, isShared] of [["two ramps", false], ["one ramp", true]]) {
    const replay = replayOf(page, name);
    await replay.getByLabel("Layout").selectOption("overlay");
    const overlaid = await replay.evaluate(tint);
    await replay.evaluate((player) => {
      player.worlds.length = 1;
      player.draw();
    });
    const alone = await replay.evaluate(tint);
    assert.equal(String(overlaid) === String(alone), isShared, `${name}: ${overlaid} and ${alone}`);
  }
});

test("on a phone, a replay's labels are neither squeezed nor written over each other", async (t) => {
  const replay = replayOf(await views(t, PHONE), "four variants");
  for (const layout of ["apart", "overlay"]) {
    await replay.getByLabel("Layout").selectOption(layout);
    const labels = await replay.evaluate((player) => {
      const [context, written] = [player.canvas.getContext("2d"), []];
      context.fillText = (text, x, y, room) => written.push({ text, x, y, room, width: context.measureText(text).width });
      player.draw();
      return written;
    });
    assert.equal(labels.filter(({ text }) => text.includes("567.8")).length, 2);
    assert.deepEqual(labels.filter(({ width, room }) => width > room), []);
    const overlap = (a, b) => a !== b && Math.abs(a.y - b.y) < 12 && a.x < b.x + b.width && b.x < a.x + a.width;
    assert.deepEqual(labels.filter((a) => labels.some((b) => overlap(a, b))), []);
  }
});
