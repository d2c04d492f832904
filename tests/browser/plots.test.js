// Plots in a page: their labels, tips, legends and downloads.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { binary, folder, inFolder, open } from "./common.js";
import { misplacedLabels } from "./labels.js";

const ran = spawnSync(binary, ["run", "studies/figures.md", "--engine", "cpu,cpu64"], inFolder);
assert.equal(ran.status, 0, `${ran.stdout}${ran.stderr}`);

const address = pathToFileURL(join(folder, "reports/figures/index.html")).href;
const PHONE = { viewport: { width: 320, height: 640 } };
const plotOf = (page, name) => page.locator(`stiction-plot[data-file="figures-${name}"]`);
const entryOf = (plot, text) => plot.locator("[data-key]:visible", { hasText: text });

/** Points at a share of the width of a plot's axes, halfway up. */
async function pointAt(plot, share) {
  const picture = plot.locator("> svg:visible");
  const [from, to, top, bottom] = (await picture.getAttribute("data-cursor")).split(" ").map(Number);
  const scale = (await picture.boundingBox()).width / (await picture.getAttribute("width"));
  await picture.hover({ position: { x: scale * (from + share * (to - from)), y: (scale * (top + bottom)) / 2 } });
}

async function download(plot, format) {
  const started = plot.page().waitForEvent("download");
  await plot.getByRole("button", { name: format }).click();
  return { name: (await started).suggestedFilename(), bytes: readFileSync(await (await started).path()) };
}

test("no label meets another or leaves its picture, on a desk or on a phone", async (t) => {
  for (const options of [{}, PHONE]) {
    const page = await open(t, address, options);
    assert.deepEqual(await page.evaluate(misplacedLabels), []);
    const texts = await plotOf(page, "digits").locator("> svg:visible text").allTextContents();
    assert.ok(texts.filter((text) => /^1000000\.000\d+$/.test(text)).length >= 2, texts.join("|"));
  }
});

test("a tip has every series at one instant, but for those that are hidden, and fits a phone", async (t) => {
  const page = await open(t, address, PHONE);
  const plot = plotOf(page, "crowd");
  const column = (nth) => plot.locator(`.tip td:nth-child(${nth})`).allTextContents();
  for (const share of [0.02, 0.3, 0.55, 0.98]) {
    await pointAt(plot, share);
    assert.equal(new Set(await column(1)).size, 18);
    assert.match(await plot.locator(".tip p").innerText(), /^t: [\d.]+ m?s$/);
  }
  assert.ok(await plot.locator(".tip").evaluate((tip) => tip.scrollWidth <= tip.clientWidth));
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
  await entryOf(plot, "cpu64").click();
  await pointAt(plot, 0.3);
  assert.deepEqual((await column(1)).map((label) => label.split(",")[0]), Array(9).fill("cpu"));
  assert.deepEqual(page.problems, []);
});

test("a tip typesets its labels, and gives angles in degrees", async (t) => {
  const page = await open(t, address);
  await pointAt(plotOf(page, "stopping"), 0.5);
  assert.equal(await page.locator(".tip:visible p msqrt").count(), 1);
  assert.equal(await page.locator(".tip:visible td msub").count(), 3);
  await pointAt(plotOf(page, "angles"), 1 / 3);
  assert.match(await page.locator(".tip:visible").innerText(), /heading: 30°.*cpu64\s+30°/s);
});

test("a download lacks the hidden series, its entry and its curve, and the legend closes up", async (t) => {
  const page = await open(t, address);
  const plot = plotOf(page, "subset");
  const read = (text) => {
    const svg = document.adoptNode(new DOMParser().parseFromString(text, "image/svg+xml").documentElement);
    document.body.append(svg);
    const entries = [...svg.querySelectorAll("[data-key]:has(text)")];
    const found = {
      entries: entries.map((entry) => entry.textContent),
      start: Math.round(entries[0].getBoundingClientRect().left),
      curves: svg.querySelectorAll("[data-answer]").length,
      colours: new Set([...svg.querySelectorAll("[data-keys] > *")].map((shape) => shape.getAttribute("stroke"))).size,
    };
    svg.remove();
    return found;
  };
  const saved = async () => page.evaluate(read, (await download(plot, "SVG")).bytes.toString());
  const { start, ...whole } = await saved();
  assert.deepEqual(whole, { entries: ["mu = 0.3", "mu = 0.5", "analytic"], curves: 2, colours: 2 });
  await entryOf(plot, "mu = 0.3").click();
  assert.deepEqual(await saved(), { entries: ["mu = 0.5", "analytic"], curves: 1, colours: 1, start });
  await entryOf(plot, "analytic").click();
  assert.deepEqual(await saved(), { entries: ["mu = 0.5"], curves: 0, colours: 1, start });
});

test("a download has the layout and the theme that the reader sees", async (t) => {
  const page = await open(t, address, { ...PHONE, colorScheme: "dark" });
  const plot = plotOf(page, "stopping");
  const [svg, png] = [await download(plot, "SVG"), await download(plot, "PNG")];
  assert.deepEqual([svg.name, png.name], ["figures-stopping.svg", "figures-stopping.png"]);
  assert.match(svg.bytes.toString(), /class="narrow".*class="paper"><rect [^>]*fill="#0D1117"/);
  assert.equal(png.bytes.readUInt32BE(16), 3 * (await plot.locator("svg.narrow").getAttribute("width")));
  assert.deepEqual(page.problems, []);
});
