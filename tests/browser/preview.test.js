// `study preview`, as a reader uses it.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { binary, folder, inFolder, open } from "./common.js";

async function preview(t, study) {
  const server = spawn(binary, ["preview", study], { ...inFolder, stdio: ["ignore", "pipe", "inherit"] });
  t.after(() => server.kill());
  const [line] = await once(createInterface(server.stdout), "line");
  return open(t, line.match(/http:\S+/)[0], { reducedMotion: "reduce" });
}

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
  const path = join(folder, "studies/gallery.md");
  const text = readFileSync(path, "utf8");
  const page = await preview(t, path);
  writeFileSync(path, text.replace("duration = 1.1", "duraton = 1.1"));
  await page.locator("#problem").getByText(/gallery\.md:\d+[^]*`duration`/).waitFor();
  assert.equal(await page.locator("h1").textContent(), "Every kind of output");
  writeFileSync(path, text.replace("Every kind of output", "A new title"));
  await page.getByRole("heading", { name: "A new title" }).waitFor();
  assert.equal(await page.locator("#problem").isVisible(), false);
  assert.deepEqual(page.problems, []);
});

/** Waits until the running simulation has carried the jelly's centre so far to the right, m. */
const carried = (page, distance) =>
  page.waitForFunction((far) => {
    const { live, views } = document.querySelector("stiction-replay");
    const across = (point) => point.reduce((sum, x, axis) => sum + x * views[0].camera.right[axis], 0);
    return live.state.softs[0].points.reduce((sum, point) => sum + across(point), 0) / 8 > far;
  }, distance);

test("dragging a particle pulls the whole soft body, by the server's solver", async (t) => {
  const page = await preview(t, "jelly");
  await page.locator("canvas").scrollIntoViewIfNeeded();
  const [x, y] = await page.locator("stiction-replay").evaluate(({ canvas, views: [{ camera, state }] }) => {
    const [left, top] = camera.project(state.softs[0].points[1]);
    const box = canvas.getBoundingClientRect();
    return [box.left + left, box.top + top];
  });
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + 250, y, { steps: 10 });
  await carried(page, 0.3);
  await page.mouse.up();
  assert.ok(page.requests.some((address) => address.endsWith("/advance")));
  await page.getByRole("button", { name: "Back to the recording" }).click();
  assert.equal(await page.locator("stiction-replay").evaluate(({ live }) => live), null);
  assert.deepEqual(page.problems, []);
});

test("the keys pick two particles and pull them", async (t) => {
  const page = await preview(t, "jelly");
  await page.locator("canvas").focus();
  for (const key of ["]", "}", ...Array(20).fill("ArrowRight")]) await page.keyboard.press(key);
  await carried(page, 0.3);
  const request = await page.waitForRequest(/advance/);
  assert.deepEqual(request.postDataJSON().held.map(({ particle }) => particle), [0, 1]);
  assert.deepEqual(page.problems, []);
});
