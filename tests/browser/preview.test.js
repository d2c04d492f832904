// `study preview`, as a reader uses it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { STARTER, control, enter, preview, previewText, ranWith, says, testStudy } from "./preview-server.js";

test("the preview answers a slider, a toggle and a choice, and can go back", async (t) => {
  const page = await preview(t, "gallery");
  const longest = page.locator(".value").first();
  const before = await longest.textContent();
  await page.locator("[data-name=speed] [type=range]").fill("0.5");
  // v² / (2 μ g) is 63.7 mm, less the step's own error.
  await longest.filter({ hasText: /^6[23]\.\d+ mm$/ }).waitFor();
  await page.locator("[data-name=speed] button").click();
  await longest.filter({ hasText: before }).waitFor();
  await page.locator("#controls").getByText("Solver", { exact: true }).click();
  await page.locator("[data-name=warm_start] input").uncheck();
  await page.locator("[data-name=cone] select").selectOption("inscribed");
  await page.getByText("-P cone=inscribed -P warm_start=false").first().waitFor();
  assert.deepEqual(page.problems, []);
});

test("the preview reloads on save, shows an error in the page, and recovers", async (t) => {
  const text = testStudy("gallery");
  const page = await previewText(t, text);
  page.save(text.replace("duration = 1.1", "duraton = 1.1"));
  await page.locator("#problem").getByText(/edited\.md:\d+[^]*`duration`/).waitFor();
  assert.equal(await page.locator("h1").textContent(), "Every kind of output");
  page.save(text.replace("Every kind of output", "A new title"));
  await page.getByRole("heading", { name: "A new title" }).waitFor();
  assert.equal(await page.locator("#problem").isVisible(), false);
  assert.deepEqual(page.problems, []);
});

test("a duration of 10000 in kicker shows its progress, and gives way to a reset, a reload and Cancel", async (t) => {
  const page = await preview(t, ["kicker", "--engine", "cpu64"]);
  await enter(page, "duration", "10000");
  await says(page, /^running shot: \d+\.\d% after \d+ s$/);
  await page.locator("[data-name=duration] button").click();
  await says(page, /^ran in/);

  await enter(page, "duration", "10000");
  await says(page, /^running/);
  await page.reload();
  await says(page, /^running/);
  assert.equal(await (await control(page, "duration")).inputValue(), "10000");
  await page.getByRole("button", { name: "Cancel" }).click();
  await says(page, /^cancelled duration = 10000; ran in/);
  assert.equal(await (await control(page, "duration")).inputValue(), "");
  assert.deepEqual(page.problems, []);

  page.server.kill();
  await says(page, /the preview has stopped/);
});

test("another integrator keeps the four figures of soft-friction", async (t) => {
  const page = await preview(t, ["soft-friction", "--engine", "cpu"]);
  await (await control(page, "integrator")).selectOption("rk4");
  await ranWith(page, "-P integrator=rk4");
  const figures = page.locator("figure", { hasText: "Shown for integrator = rk4" });
  assert.equal(await figures.locator("> stiction-plot, > stiction-replay").count(), 4);
});

test("the starter keeps its replay at mu = 0.5, and the chip follows the control", async (t) => {
  const page = await previewText(t, STARTER);
  await enter(page, "mu", "0.5");
  await ranWith(page, "-P mu=0.5");
  assert.equal(await page.locator("stiction-replay").evaluate(({ worlds }) => worlds.length), 1);
  await page.getByText("Shown for mu = 0.5").waitFor();
  await enter(page, "speed", "1/4");
  await page.locator(".parameters li", { hasText: "speed" }).locator("ins", { hasText: "1/4" }).waitFor();
});

test("a box takes a formula, and says why it does not take a decimal comma", async (t) => {
  const page = await previewText(t, STARTER);
  await enter(page, "dt", "1/500");
  await ranWith(page, "dt=1/500");
  assert.equal(Number(await page.locator("[data-name=dt] [type=range]").inputValue()), Number(Math.log10(1 / 500).toFixed(2)));
  await enter(page, "mu", "0,3");
  await page.locator("[data-name=mu]").getByText("could be one number or two").waitFor();
  await enter(page, "speed", "1");
  await ranWith(page, "-P speed=1");
  assert.equal(await page.locator("#set-mu[aria-invalid]").inputValue(), "0,3");
  assert.doesNotMatch(await page.locator("main").textContent(), /-P .?mu=/);
  await page.locator("#set-mu").press("Escape");
  assert.equal(await page.locator("[aria-invalid]").count(), 0);
});

test("an angle that the study writes in degrees has its control in degrees", async (t) => {
  const page = await previewText(t, STARTER.replace("mu = 0.5", 'mu = 0.5\nturn = "30 * deg"'));
  assert.equal(await page.locator("#set-turn").inputValue(), "30 * deg");
  await page.locator("[data-name=turn] [type=range]").fill("45");
  await ranWith(page, "turn=45 * deg");
});

test("half a number stays in its box, unsent and with its caret, while a run ends", async (t) => {
  const page = await previewText(t, STARTER);
  await page.locator("#set-mu").pressSequentially("0.5");
  await page.keyboard.press("ArrowLeft");
  page.save(STARTER.replace("TITLE", "Saved").replace("speed = 2", "first = 1\nspeed = 2"));
  await page.getByRole("heading", { name: "Saved" }).waitFor();
  await page.locator("#set-first").waitFor();
  assert.ok(!page.requests.some((address) => address.endsWith("/parameters")));
  await page.keyboard.type("2");
  await page.keyboard.press("Tab");
  await ranWith(page, "-P mu=0.25");
  assert.equal(await page.evaluate(() => document.activeElement.closest(".control").dataset.name), "mu");
});

test("an error marks its control alone, and is in view at the foot of a narrow window", async (t) => {
  const page = await previewText(t, STARTER, { viewport: { width: 390, height: 700 } });
  await enter(page, "speed", "1");
  await ranWith(page, "-P speed=1");
  await page.locator("#provenance").scrollIntoViewIfNeeded();
  await enter(page, "mu", "-1");
  await says(page, /^error/);
  assert.deepEqual(await page.locator("[aria-invalid]").evaluateAll((all) => all.map(({ id }) => id)), ["set-mu"]);
  for (const selector of ["#status", "#fault-mu", "#problem"]) {
    const isOnTop = await page.locator(selector).evaluate((own) => {
      const { left, top } = own.getBoundingClientRect();
      return own.contains(document.elementFromPoint(left + 8, top + 8));
    });
    assert.ok(isOnTop, selector);
  }
  await page.locator("[data-name=mu] button").click();
  await says(page, /^ran in/);
  assert.equal(await page.locator("[aria-invalid]").count(), 0);
});

test("an update keeps the folds, the hidden series, the camera, the playback and the place", async (t) => {
  const page = await previewText(t, STARTER);
  const replay = page.locator("stiction-replay");
  await page.locator("details.source summary").nth(1).click();
  await page.locator("stiction-plot svg.wide [data-key] text").first().click();
  await replay.locator("[name=speed]").selectOption("0.1");
  await replay.locator("[name=layout]").selectOption("overlay");
  await replay.locator("[name=time]").fill("0.5");
  for (const key of ["ArrowLeft", "+"]) await replay.locator("canvas").press(key);
  const arrangement = () => replay.evaluate((own) => ({
    folds: [...document.querySelectorAll("details.source")].map(({ open }) => open),
    hidden: document.querySelectorAll("stiction-plot .off").length,
    view: [own.orbit, own.time, own.playing, own.control("speed").value, own.views.length],
    top: Math.round(own.getBoundingClientRect().top / 4),
    hasFocus: document.activeElement === own.canvas,
  }));
  const before = await arrangement();
  assert.ok(before.hidden > 0);
  page.save(STARTER.replace("TITLE", "Saved\n\nA new paragraph.").replace("speed = 2", "speed = 2.1"));
  await page.getByRole("heading", { name: "Saved" }).waitFor();
  assert.deepEqual(await arrangement(), before);

  await replay.locator("[name=play]").click();
  await enter(page, "speed", "1.9");
  await ranWith(page, "-P speed=1.9");
  assert.equal(await replay.evaluate(({ playing }) => playing), true);
  assert.deepEqual(page.problems, []);
});
