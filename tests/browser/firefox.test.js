// The test studies' pages in Firefox. Playwright drives only its own build of that, so this file uses Puppeteer.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launch } from "puppeteer-core";
import { binary, folder, inFolder, onPath } from "./common.js";
import { coloursOf, cutOff, stretching } from "./layout.js";

const STUDIES = ["views", "gallery", "mechanisms"];

const ran = spawnSync(binary, ["run", ...STUDIES, "--engine", "cpu,cpu64"], inFolder);
assert.equal(ran.status, 0, `${ran.stdout}${ran.stderr}`);

const executablePath = process.env.FIREFOX ?? onPath("firefox-esr", "firefox");
const skip = !executablePath && !process.env.CI && "no firefox-esr on PATH; set FIREFOX to a browser";
const browser = !skip && (await launch({ browser: "firefox", executablePath, extraPrefsFirefox: { "ui.prefersReducedMotion": 1 } }));
after(() => browser && browser.close());

async function open(t, study) {
  const [page, problems] = [await browser.newPage(), []];
  page.on("pageerror", (error) => problems.push(error.message));
  t.after(async () => {
    await page.close();
    assert.deepEqual(problems, []);
  });
  await page.goto(pathToFileURL(join(folder, "reports", study, "index.html")).href);
  return page;
}

for (const study of ["", ...STUDIES]) {
  test(`in Firefox, ${study || "the index"} draws its replays and fits a phone`, { skip }, async (t) => {
    const page = await open(t, study);
    for (const replay of await page.$$("stiction-replay")) {
      await replay.evaluate((player) => player.seek(player.duration / 2));
      assert.ok((await replay.$eval("canvas", coloursOf)) > 30, "the replay is blank");
    }
    await page.setViewport({ width: 360, height: 740 });
    assert.deepEqual(await page.evaluate(cutOff), []);
  });
}

test("in Firefox, roots and brackets stretch", { skip }, async (t) => {
  const { fonts, bracket, root } = await (await open(t, "views")).evaluate(stretching);
  assert.ok(fonts === 1 && bracket > 0.8 && root > 0.8, `${fonts} fonts, bracket ${bracket}, root ${root}`);
});

test("in Firefox, the index filters, and the theme switches", { skip }, async (t) => {
  const page = await open(t, "");
  await page.type("[name=find]", "mislead");
  assert.equal(await page.$eval(".filter output", (output) => output.value), "1 of 3 shown");
  const paper = () => page.$eval("body", (body) => getComputedStyle(body).backgroundColor);
  const before = await paper();
  await page.click(".theme");
  assert.notEqual(await paper(), before);
});
