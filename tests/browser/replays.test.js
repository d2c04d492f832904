// What replays show, pixel by pixel.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { binary, folder, inFolder, open } from "./common.js";
import { rayCaster } from "./rays.js";

const ran = spawnSync(binary, ["run", "mechanisms", "plain", "--engine", "cpu64"], inFolder);
assert.equal(ran.status, 0, `${ran.stdout}${ran.stderr}`);

/** The replays of mechanisms.md, in order. */
const SCENES = ["sticks", "spool", "bowl", "arch", "joints"];
const COLOURS = [[238, 102, 119], [68, 119, 170], [34, 136, 51], [204, 187, 68]];

async function replayOf(t, study, index, options = {}) {
  const address = pathToFileURL(join(folder, "reports", study, "index.html")).href;
  const page = await open(t, address, { reducedMotion: "reduce", ...options });
  t.after(() => assert.deepEqual(page.problems, []));
  return page.locator("stiction-replay").nth(index);
}

const sceneOf = (t, name, options) => replayOf(t, "mechanisms", SCENES.indexOf(name), options);
const fileOf = (name) =>
  JSON.parse(readFileSync(join(folder, `reports/mechanisms/replay-${SCENES.indexOf(name) + 1}.json`)));

/** The colour at each of these places [x, y] of the view. */
async function coloursAt(replay, places) {
  // The driver is slow with thousands of small arrays, so they travel as text.
  const read = ({ canvas }, text) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const index = ([x, y]) => 4 * (Math.floor(y * devicePixelRatio) * canvas.width + Math.floor(x * devicePixelRatio));
    return JSON.stringify(JSON.parse(text).map(index).map((at) => [...data.subarray(at, at + 3)]));
  };
  return JSON.parse(await replay.evaluate(read, JSON.stringify(places)));
}

const project = (replay, points) =>
  replay.evaluate(({ views: [{ camera }] }, all) => all.map((point) => camera.project(point)), points);

/** Which free body has this colour, in any light; -1 for the grey of everything else. */
function freeBodyOf(colour) {
  if (Math.max(...colour) - Math.min(...colour) < 28) return -1;
  const hue = ([r, g, b]) => Math.atan2(Math.sqrt(3) * (g - b), 2 * r - g - b);
  const likeness = COLOURS.map((own) => Math.cos(hue(own) - hue(colour)));
  return likeness.indexOf(Math.max(...likeness));
}

/** Asserts that each of many pixels has the colour of the nearest body. Returns who hid whom, as "a > b". */
async function checkAgainstRays(replay, file) {
  const camera = await replay.evaluate(({ views }) => ({ ...views[0].camera }));
  const [met, { viewport }] = [rayCaster(camera, file), camera];
  const free = file.variants[0].bodies.filter((body) => !body.fixed);
  const [probes, hidings] = [[], new Set()];
  for (let x = 120.5; x < viewport.width - 120; x += 9) {
    // The legend runs along the top.
    for (let y = 31.5; y < viewport.height; y += 9) {
      const [first, ...behind] = met(x, y);
      const nearest = free.indexOf(first);
      // A pixel on an outline is a blend.
      if ([[-2, -2], [2, -2], [-2, 2], [2, 2]].some(([dx, dy]) => met(x + dx, y + dy)[0] !== first)) continue;
      probes.push({ place: [x, y], nearest });
      for (const other of behind) hidings.add(`${first.name} > ${other.name}`);
    }
  }
  const colours = await coloursAt(replay, probes.map(({ place }) => place));
  assert.deepEqual(probes.filter(({ nearest }, n) => freeBodyOf(colours[n]) !== nearest), []);
  return hidings;
}

/** No order of whole bodies gives these in one picture. */
const CYCLES = {
  sticks: ["stick0 > stick1", "stick1 > stick2", "stick2 > stick0"],
  spool: ["spool > bar", "bar > spool", "floor > mallet", "mallet > floor"],
  bowl: ["bowl > straw", "straw > bowl"],
  arch: ["arch > beam", "beam > arch"],
};

for (const [name, cycle] of Object.entries(CYCLES)) {
  test(`in the ${name} scene, each pixel shows the nearest body, though they hide each other`, async (t) => {
    for (const [deviceScaleFactor, colorScheme, yaw] of [[1, "light", -0.7], [2, "dark", 2.4]]) {
      const replay = await sceneOf(t, name, { deviceScaleFactor, colorScheme });
      await replay.evaluate((player, orbit) => Object.assign(player, { orbit }).draw(), { yaw, pitch: 0.5, zoom: 1.1 });
      const hidings = await checkAgainstRays(replay, fileOf(name));
      assert.deepEqual(cycle.filter((each) => !hidings.has(each)), []);
    }
  });
}

test("the first view looks into a bowl, and Outlines shows the ball through its side", async (t) => {
  const replay = await sceneOf(t, "bowl");
  const ball = async () => freeBodyOf((await coloursAt(replay, await project(replay, [[0, 0, 0.09]])))[0]);
  assert.equal(await ball(), 0);
  await replay.evaluate((player) => player.turn(0, -1000));
  assert.equal(await ball(), -1);
  await replay.getByLabel("Outlines").check();
  assert.equal(await ball(), 0);
});

/** The most by which the joints darken any colour of the pixels about a point. */
async function inkAt(replay, point) {
  const [[x, y]] = await project(replay, [point]);
  const places = [-1, 0, 1].flatMap((dx) => [-1, 0, 1].map((dy) => [x + dx, y + dy]));
  const marked = await coloursAt(replay, places);
  const swap = (player) => {
    [player.worlds[0].joints, player.spare] = [player.spare ?? [], player.worlds[0].joints];
    player.draw();
  };
  await replay.evaluate(swap);
  const bare = await coloursAt(replay, places);
  await replay.evaluate(swap);
  return Math.max(...bare.flatMap((colour, n) => colour.map((own, channel) => own - marked[n][channel])));
}

test("a hinge's axis is faint inside its body and plain outside, and every joint has a mark", async (t) => {
  const replay = await sceneOf(t, "joints");
  const [inside, outside] = [await inkAt(replay, [0, -0.1, 1]), await inkAt(replay, [0, -0.2, 1])];
  assert.ok(inside > 25 && outside > 1.4 * inside, `${inside} inside, and ${outside} outside`);
  assert.equal(await inkAt(replay, [-0.1, -0.15, 1.1]), 0);
  for (const { name, point } of fileOf("joints").variants[0].joints) assert.ok((await inkAt(replay, point)) > 10, name);
});

test("a joint's mark moves with its bodies", async (t) => {
  const replay = await sceneOf(t, "joints");
  await replay.evaluate((player) => player.seek(player.duration));
  // The weld lies on the line between the centres of the hub and the bob.
  const [hub, bob] = fileOf("joints").variants[0].bodies.map(({ poses }) => poses.at(-1));
  const weld = [0, 1, 2].map((n) => hub[n] + ((bob[n] - hub[n]) * 0.25) / 0.7);
  assert.ok(Math.abs(weld[2] - 1) > 0.04, "it has not swung");
  assert.ok((await inkAt(replay, weld)) > 100);
  assert.equal(await inkAt(replay, [0.25, 0, 1]), 0);
});

test("a spring ends at its points", async (t) => {
  const replay = await sceneOf(t, "joints");
  const colours = await coloursAt(replay, await project(replay, [[-0.15, 0, 1.15], [-0.4, 0, 1.04]]));
  for (const colour of colours) assert.ok(Math.max(...colour) < 100, `${colour}`);
});

test("the first release's data play, in more replays than a page may have WebGL contexts", async (t) => {
  const replay = await replayOf(t, "plain", 0);
  const data = JSON.parse(readFileSync(join(folder, "studies/plain.page.json")));
  delete data.variants[0].ghost;
  await replay.evaluate((player, text) => {
    const html = player.outerHTML.replace(player.querySelector("script").textContent, text);
    const fresh = new DOMParser().parseFromString(html.repeat(20), "text/html");
    player.after(...fresh.body.children);
  }, JSON.stringify(data));
  const copies = await replay.page().locator("stiction-replay").all();
  assert.equal(copies.length, 21);
  const pictures = await replay.page().$$eval("stiction-replay", (players) => {
    for (const player of players) player.seek(0.5);
    return new Set(players.map(({ canvas }) => canvas.toDataURL())).size;
  });
  assert.equal(pictures, 1);
  const colours = await coloursAt(copies[20], await project(copies[20], [[0.5, 0, 0.5], [0, 1, 0.5]]));
  assert.deepEqual(colours.map(freeBodyOf), [0, 1]);
});
