// The index of a large library: 42 studies on 15 engines.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { binary, folder, inFolder, open } from "./common.js";
import { cutOff } from "./layout.js";

const NAMES = Array.from({ length: 42 }, (_, n) => `s${String(n).padStart(2, "0")}`);
const ENGINES = ["cpu64", ...Array.from({ length: 14 }, (_, n) => `engine-${n + 10}-accurate`)];
const FAILING = { s07: ENGINES.slice(1, 2), s30: ENGINES.slice(1, 4), s41: ENGINES.slice(3, 5) };

const studyOf = (name, n) => `---\ntopic: ${n < 20 ? "Falling" : "Dropping"}\norder: ${n}\n---\n# Study ${name}\n
\`\`\`toml scene\n[body.ball]\nsphere = 1\n\`\`\`
\`\`\`toml run r\nduration = "dt"\n[measure]\nfall = { value = "abs(ball.dz)", unit = "m" }\n\`\`\`
\`\`\`toml check\nname = "It falls ${n === 12 ? "gently" : "a little"}"\nvalue = "fall"\nbelow = 0.001\n\`\`\`\n`;

function run(what) {
  const ran = spawnSync(binary, ["run", what, "--engine", "cpu64"], inFolder);
  assert.equal(ran.status, 0, `${ran.stdout}${ran.stderr}`);
}

/** The index is made from the saved summaries, so the other engines need only stand in those. */
function addEngines(name) {
  const file = join(folder, "reports", name, "summary.json");
  const study = JSON.parse(readFileSync(file));
  const verdictOf = (engine) => (FAILING[name]?.includes(engine) ? "fail" : "pass");
  study.checks = ENGINES.map((engine) => ({ ...study.checks[0], engine, verdict: verdictOf(engine) }));
  for (const engine of ENGINES) study.provenance.engines[engine] = study.provenance.engines.cpu64;
  writeFileSync(file, JSON.stringify(study));
}

mkdirSync(join(folder, "many"));
NAMES.forEach((name, n) => writeFileSync(join(folder, "many", `${name}.md`), studyOf(name, n)));
run("many");
NAMES.forEach(addEngines);
run("many/s00.md");

const address = pathToFileURL(join(folder, "reports/index.html")).href;
const shown = async (page) => (await page.locator("th[scope=row]:visible").allTextContents()).map((title) => title.slice(6));

test("studies that fail on the most engines come first, with or without the script", async (t) => {
  for (const javaScriptEnabled of [true, false]) {
    const page = await open(t, address, { javaScriptEnabled });
    assert.deepEqual((await shown(page)).slice(0, 5), ["s30", "s41", "s07", "s00", "s01"]);
    assert.equal((await shown(page)).length, 42);
  }
});

test("the filter picks studies by word, verdict and engine, and outlasts a visit to a study", async (t) => {
  const page = await open(t, address);
  await page.getByRole("searchbox").fill("GENTLY falling");
  assert.deepEqual(await shown(page), ["s12"]);
  await page.getByRole("button", { name: "Clear" }).click();
  await page.getByLabel("Order").selectOption("topic");
  assert.deepEqual(await shown(page), NAMES);
  await page.getByLabel("Order").selectOption("");
  await page.getByLabel("Show").selectOption("failing");
  await page.getByLabel(ENGINES[1]).check();
  for (const hasReturned of [false, true]) {
    if (hasReturned) {
      await page.locator("td.fail:visible a").first().click();
      await page.waitForURL(/s07\/index\.html#check-1$/);
      await page.goBack();
    }
    assert.deepEqual(await shown(page), ["s07", "s30"]);
    assert.deepEqual(await page.locator("[data-engine]:visible").allTextContents(), [ENGINES[1]]);
    assert.equal(await page.locator(".filter output").textContent(), "2 of 42 shown");
  }
  assert.deepEqual(page.problems, []);
});

test("all columns fit a desktop with their errors, and a phone with their signs", async (t) => {
  const page = await open(t, address);
  const entry = page.locator("td.fail").first();
  assert.deepEqual(await page.evaluate(cutOff), []);
  assert.match(await entry.innerText(), /85 µm\s+of 1 mm/);
  await page.setViewportSize({ width: 360, height: 740 });
  assert.deepEqual(await page.evaluate(cutOff), []);
  assert.equal(await page.locator("[data-engine]:visible").count(), 15);
  assert.ok(await entry.locator(".allowed").isHidden());
  await page.getByLabel(ENGINES[1]).check();
  assert.ok(await entry.locator(".allowed").isVisible());
});
