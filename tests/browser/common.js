// A browser, a folder of studies, and pages that record whatever goes wrong in them.

import { cpSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { after } from "node:test";
import { chromium } from "playwright-core";

export const repository = resolve(import.meta.dirname, "../..");
export const binary = process.env.STUDY ?? join(repository, "target/debug/study");

/** The first of these programs that is installed. */
export function onPath(...names) {
  return names.flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name))).find(existsSync);
}

const executablePath = process.env.CHROMIUM ?? onPath("chromium", "google-chrome");
if (!executablePath) throw new Error("no chromium on PATH; set CHROMIUM to a browser");

const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
export const folder = mkdtempSync(join(tmpdir(), "stiction-"));
cpSync(join(repository, "tests/studies"), join(folder, "studies"), { recursive: true });
export const inFolder = { cwd: folder, env: { ...process.env, STUDY_CACHE: join(folder, "cache") } };

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** Opens a page. `page.problems` lists its console errors, and `page.requests` what it asked for. */
export async function open(test, address, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1400, height: 900 }, ...options });
  test.after(() => context.close());
  const page = Object.assign(await context.newPage(), { problems: [], requests: [] });
  page.on("pageerror", (error) => page.problems.push(error.stack || error.message));
  page.on("console", (message) => message.type() === "error" && page.problems.push(message.text()));
  page.on("request", (request) => page.requests.push(request.url()));
  await page.goto(address);
  return page;
}

export const pictureOf = (replay) => replay.locator("canvas").evaluate((canvas) => canvas.toDataURL());
