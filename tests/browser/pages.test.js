// Reports on disk: the test studies, and every study of the library.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { misplacedLabels } from "./labels.js";
import { binary, folder, inFolder, open, pictureOf, repository } from "./common.js";
import { coloursOf, cutOff } from "./layout.js";

const ran = spawnSync(binary, ["run", "studies", join(repository, "studies"), "--engine", "cpu,cpu64"], inFolder);
// One test study fails its check on purpose.
assert.equal(ran.status, 1, `${ran.stdout}${ran.stderr}`);

const reports = join(folder, "reports");
const addressOf = (study) => pathToFileURL(join(reports, study, "index.html")).href;
const studies = readdirSync(reports).filter((name) => existsSync(join(reports, name, "index.html")));

async function brokenLinks(page) {
  const links = await page.$$eval("a[href]", (all) => all.map((link) => link.href));
  const isBroken = (link) => {
    const { hash } = new URL(link);
    if (!existsSync(fileURLToPath(link))) return true;
    return hash && !readFileSync(fileURLToPath(link), "utf8").includes(`id="${decodeURIComponent(hash.slice(1))}"`);
  };
  return [...new Set(links)].filter((link) => link.startsWith("file:") && isBroken(link));
}

for (const study of ["", ...studies]) {
  test(`${study || "the index"} opens offline, whole and without errors, and fits a phone`, async (t) => {
    const page = await open(t, addressOf(study), { reducedMotion: "reduce" });
    for (const replay of await page.locator("stiction-replay").all()) {
      await replay.evaluate((player) => player.seek(player.duration / 2));
      assert.ok((await replay.locator("canvas").evaluate(coloursOf)) > 30, "the replay is blank");
    }
    await page.setViewportSize({ width: 360, height: 740 });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
    assert.deepEqual(await page.evaluate(cutOff), []);
    assert.deepEqual(await brokenLinks(page), []);
    assert.deepEqual(page.requests, [addressOf(study)]);
    assert.deepEqual(page.problems, []);
    assert.ok(statSync(fileURLToPath(addressOf(study))).size < 2e6);
    assert.deepEqual(await page.evaluate(misplacedLabels), []);
    if (study !== "hostile") assert.deepEqual(await page.locator(".bad-maths").allTextContents(), []);
  });
}

test("a fit's page has its data as dots that the legend hides, and a ghost in its replay", async (t) => {
  const page = await open(t, addressOf("identify-friction"), { reducedMotion: "reduce" });
  const plot = page.locator("stiction-plot").first();
  const dots = () => plot.locator("circle:visible").count();
  const all = await dots();
  await plot.getByText("lab.x (data)").first().click();
  assert.ok(all - (await dots()) > 100, `${all} circles, and ${await dots()} without the data`);

  const replay = page.locator("stiction-replay").first();
  await replay.evaluate((player) => player.seek(player.duration / 2));
  const haunted = await pictureOf(replay);
  await replay.evaluate((player) => {
    for (const world of player.worlds) world.ghost.start[1] += 0.05;
    player.draw();
  });
  assert.notEqual(await pictureOf(replay), haunted);
  assert.deepEqual(page.problems, []);
});

test("a replay plays, pauses, scrubs, orbits and overlays, with its metric in step", async (t) => {
  const page = await open(t, addressOf("gallery"), { reducedMotion: "reduce" });
  const replay = page.locator("stiction-replay").first();
  const seen = new Set([await pictureOf(replay)]);
  const changes = async (what) => {
    const picture = await pictureOf(replay);
    assert.ok(!seen.has(picture), `${what} changed nothing`);
    seen.add(picture);
  };
  await replay.getByRole("button", { name: "Play" }).click();
  await page.waitForFunction(() => document.querySelector("stiction-replay").time > 0.1);
  await replay.getByRole("button", { name: "Pause" }).click();
  await changes("playing");
  await replay.getByLabel("Time").fill("0.05");
  await changes("scrubbing");
  assert.equal(await replay.locator("output").textContent(), "0.05 s");
  const cursor = () => replay.locator("svg.wide .cursor").getAttribute("d");
  const early = await cursor();
  await replay.getByLabel("Time").fill("0.6");
  assert.notEqual(await cursor(), early);
  seen.add(await pictureOf(replay));
  await replay.locator("canvas").hover();
  await page.mouse.down();
  await page.mouse.move(300, 300);
  await page.mouse.up();
  await changes("orbiting");
  await replay.getByLabel("Layout").selectOption("overlay");
  await changes("the overlay");
  assert.deepEqual(page.problems, []);
});

test("a plot tells its values on hover, and downloads as SVG", async (t) => {
  const page = await open(t, addressOf("gallery"));
  const plot = page.locator("stiction-plot").first();
  await plot.locator("svg.wide [data-keys] circle").first().hover({ force: true });
  assert.match(await plot.locator(".tip").innerText(), /mu: 0\.2\s+distance\s+cpu, speed = 1\s+0\.25\d+ m/);
  const download = page.waitForEvent("download");
  await plot.getByRole("button", { name: "SVG" }).click();
  const svg = readFileSync(await (await download).path(), "utf8");
  const parse = (text) => new DOMParser().parseFromString(text, "image/svg+xml").documentElement.nodeName;
  assert.equal(await page.evaluate(parse, svg), "svg");
  assert.match(svg, /distance \(m\)/);
});

test("a legend entry picks out its series, and a click hides them and no others", async (t) => {
  const page = await open(t, addressOf("gallery"));
  const picture = page.locator("stiction-plot svg.wide").first();
  const colours = (selector) =>
    picture.locator(`${selector} > *`).evaluateAll((all) => [...new Set(all.map((s) => s.getAttribute("stroke")))]);
  const [cpu, cpu64] = ["#0072B2", "#E69F00"];
  const entry = picture.locator("[data-key] text").getByText("cpu64");
  await entry.hover();
  assert.deepEqual(await colours(".faded"), [cpu]);
  await entry.click();
  assert.deepEqual(await colours(".off"), [cpu64]);
  assert.deepEqual(await colours("[data-keys]:not(.off)"), [cpu]);
  await entry.click();
  assert.deepEqual(await colours(".off"), []);
});

test("a table sorts by value, up and then down", async (t) => {
  const page = await open(t, addressOf("gallery"));
  const run = page.locator(".run").first();
  const distances = async () => (await run.locator("tbody td:nth-child(4)").allTextContents()).map(parseFloat);
  await run.getByText("the rows").click();
  const rising = (await distances()).toSorted((a, b) => a - b);
  assert.notDeepEqual(await distances(), rising);
  await run.getByRole("button", { name: "distance" }).click();
  assert.deepEqual(await distances(), rising);
  await run.getByRole("button", { name: "distance" }).click();
  assert.deepEqual(await distances(), rising.toReversed());
});

test("the dark theme recolours text, plots and replays, and print is light", async (t) => {
  const page = await open(t, addressOf("gallery"), { reducedMotion: "reduce" });
  const paper = () => page.locator("svg.wide .paper rect").first().evaluate((rect) => getComputedStyle(rect).fill);
  const replay = page.locator("stiction-replay").first();
  const light = { paper: await paper(), replay: await pictureOf(replay) };
  await page.getByRole("button", { name: "Theme" }).click();
  assert.notEqual(await paper(), light.paper);
  assert.notEqual(await pictureOf(replay), light.replay);
  await page.emulateMedia({ media: "print" });
  assert.equal(await paper(), light.paper);
});

test("markup in a study stays text, even without the page's policy", async (t) => {
  for (const study of ["hostile", ""]) {
    const page = await open(t, addressOf(study), { bypassCSP: true });
    assert.equal(await page.evaluate(() => window.ran), undefined);
    const planted = "img, [onload], [onerror], [onmouseover], [href^=javascript], script:not([type])";
    assert.equal(await page.locator(planted).count(), 0);
    assert.match(await page.locator("main").innerText(), /<script>window\.ran = 1<\/script> fails/);
  }
});
