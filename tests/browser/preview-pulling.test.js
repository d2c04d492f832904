// Pulling and joining particles in `study preview`.

import assert from "node:assert/strict";
import { test } from "node:test";
import { preview, previewText, testStudy } from "./preview-server.js";

/** The jelly, thrown at two speeds, and with its motion magnified. */
const THROWN = testStudy("jelly")
  .replace("```toml scene", "```toml params\nv = 0\n```\n\n```toml scene")
  .replace("stiffness = 200", 'stiffness = 200\nvelocity = ["v", 0, 0]')
  .replace("[measure]", "[sweep]\nv = [0.3, 0.6]\n\n[measure]")
  .replace("```toml replay", '```toml replay\nby = "v"\nmagnify = 10');

/** Where a particle of a variant is in the window. */
async function placeOf(page, variant, particle) {
  await page.locator("canvas").scrollIntoViewIfNeeded();
  return page.locator("stiction-replay").evaluate(({ canvas, views }, [view, index]) => {
    const [left, top] = views[view].camera.project(views[view].state.softs[0].points[index]);
    const box = canvas.getBoundingClientRect();
    return [box.left + left, box.top + top];
  }, [variant, particle]);
}

/** Waits until the running simulation has carried the jelly's centre so far to the right, m. */
const carried = (page, distance) =>
  page.waitForFunction((far) => {
    const { live, views } = document.querySelector("stiction-replay");
    const across = (point) => point.reduce((sum, x, axis) => sum + x * views[0].camera.right[axis], 0);
    return live.state.softs[0].points.reduce((sum, point) => sum + across(point), 0) / 8 > far;
  }, distance);

test("dragging a particle pulls the whole soft body, by the server's solver", async (t) => {
  const page = await preview(t, "jelly");
  const [x, y] = await placeOf(page, 0, 1);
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

test("the first press moves no view, though the replay has two variants and is magnified", async (t) => {
  const page = await previewText(t, THROWN);
  await page.locator("stiction-replay [name=time]").fill("0.5");
  const places = async () => [...await placeOf(page, 0, 5), ...await placeOf(page, 1, 5)];
  const before = await places();
  await page.mouse.move(before[2], before[3]);
  await page.mouse.down();
  assert.equal(await page.locator("stiction-replay").evaluate(({ live }) => live.variant), 1);
  (await places()).forEach((place, index) => assert.ok(Math.abs(place - before[index]) < 1, `${place}, ${before}`));
});

test("the keys reach the second variant", async (t) => {
  const page = await previewText(t, THROWN);
  const started = page.waitForRequest(/start/);
  await page.locator("canvas").press("2");
  assert.equal((await started).postDataJSON().variant, 1);
  await page.keyboard.press("ArrowUp");
  await page.waitForRequest((request) => request.postDataJSON()?.held?.length === 1);
  assert.deepEqual(page.problems, []);
});

test("a body that is dragged out of view is found again", async (t) => {
  const page = await preview(t, "jelly");
  const [x, y] = await placeOf(page, 0, 1);
  const seen = (count) => page.waitForFunction((wanted) => {
    const [{ camera, state }] = document.querySelector("stiction-replay").views;
    return state.softs[0].points.filter((point) => camera.shows(point)).length === wanted;
  }, count);
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + 1200, y, { steps: 30 });
  await seen(0);
  await page.mouse.up();
  await seen(8);
  assert.deepEqual(page.problems, []);
});

test("Enter joins two particles, and the line that the page gives keeps the spring", async (t) => {
  const cloud = testStudy("jelly").replace('springs = "all"', 'springs = "none"\npin = [4]');
  const page = await previewText(t, cloud);
  await page.mouse.click(...await placeOf(page, 0, 4));
  await page.keyboard.press("Enter");
  await page.getByText("A spring joins two particles of one soft body").waitFor();
  for (const key of ["}", "Enter", "}", "Enter", "Backspace"]) await page.keyboard.press(key);
  // The next key replaces the message.
  await page.getByText("The last new spring is gone").waitFor();
  await page.keyboard.press("{");
  const line = await page.locator(".rig code").textContent();
  assert.equal(line, "spring = [{ particles = [4, 5] }]");

  assert.equal(await page.locator("stiction-replay").evaluate(({ live }) => live.state.time), 0);

  // Particle 5 swings from the pin, as far from it as it started.
  await page.keyboard.press("p");
  await page.waitForFunction(() => document.querySelector("stiction-replay").live.state.time > 0.3);
  const [pin, bob] = await page.locator("stiction-replay").evaluate(({ live }) => live.state.softs[0].points.slice(4));
  assert.ok(Math.abs(Math.hypot(...pin.map((x, axis) => x - bob[axis])) - 0.4) < 0.03 && bob[2] < 0.2);

  // A plain click drops the other particle, so Shift then pairs 6 with 4, and not with 5.
  await page.keyboard.press("r");
  await page.mouse.click(...await placeOf(page, 0, 4));
  await page.keyboard.down("Shift");
  await page.mouse.click(...await placeOf(page, 0, 6));
  await page.keyboard.up("Shift");
  await page.getByText("Picked: particle 4 and particle 6.").waitFor();

  page.save(cloud.replace("A jelly", "A cloud"));
  await page.getByRole("heading", { name: "A cloud" }).waitFor();
  await page.locator(".rig code", { hasText: line }).waitFor();
  page.save(cloud.replace("pin = [4]", `pin = [4]\n${line}`));
  await page.getByRole("heading", { name: "A jelly" }).waitFor();
  await page.waitForFunction(() => document.querySelector("stiction-replay").puller.rig.joined.length === 0);
  assert.deepEqual(page.problems, []);
});
