// Starts `study preview`, and works its controls.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { binary, folder, inFolder, open, repository } from "./common.js";

export const STARTER = readFileSync(join(repository, "src/cli/commands/starter.md"), "utf8");
export const testStudy = (name) => readFileSync(join(repository, `tests/studies/${name}.md`), "utf8");

/** The page of a study, or of a list of arguments, once its first run has ended. `page.server` is the process. */
export async function preview(t, study, options = {}) {
  const server = spawn(binary, ["preview", study].flat(), { ...inFolder, stdio: ["ignore", "pipe", "inherit"] });
  t.after(() => server.kill());
  const [line] = await once(createInterface(server.stdout), "line");
  const page = await open(t, line.match(/http:\S+/)[0], { reducedMotion: "reduce", ...options });
  await says(page, /^ran in/);
  await page.locator("h1").waitFor();
  return Object.assign(page, { server });
}

/** The same for a study's text, which `page.save` replaces. */
export async function previewText(t, text, options) {
  const path = join(folder, "studies/edited.md");
  const save = (newer) => writeFileSync(path, newer);
  save(text);
  return Object.assign(await preview(t, path, options), { save });
}

export const says = (page, text) => page.locator("#status", { hasText: text }).waitFor();

/** Waits for the page that was run with these arguments. */
export const ranWith = (page, text) => page.locator("main .command code", { hasText: text }).last().waitFor();

/** A parameter's box or menu, with its section unfolded. */
export async function control(page, name) {
  const input = page.locator(`[id="set-${name}"]`);
  await input.evaluate((own) => (own.closest("details").open = true));
  return input;
}

export async function enter(page, name, text) {
  const box = await control(page, name);
  await box.fill(text);
  await box.press("Enter");
}
