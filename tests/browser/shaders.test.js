// Compiles every shader with Tint, Chromium's WGSL compiler. Unlike wgpu, it enforces WGSL's rules of
// uniformity, on which the barriers rely. `cargo test --lib every_shader` writes the sources.

import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, dirname, join, resolve } from "node:path";
import { after, before, describe, test } from "node:test";
import { chromium } from "playwright-core";

const binary = process.env.STUDY ?? resolve(import.meta.dirname, "../../target/debug/study");
const folder = join(dirname(binary), "shaders");

const onPath = (name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name));
const executablePath = process.env.CHROMIUM ?? ["chromium", "google-chrome"].flatMap(onPath).find(existsSync);
const skip = !executablePath && !process.env.CI && "SKIPPED: no chromium on PATH; set CHROMIUM to a browser";

describe("Tint", { skip }, () => {
  let browser, page;
  // WebGPU exists only in a secure context, which a page from this machine is.
  const server = createServer((_, response) => response.end());

  before(async () => {
    assert.ok(executablePath, "CI must run this test: there is no chromium on PATH");
    await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
    const args = ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"];
    browser = await chromium.launch({ executablePath, args });
    page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${server.address().port}/`);
    await page.evaluate(async () => {
      window.device = await (await navigator.gpu.requestAdapter()).requestDevice();
    });
  });

  after(async () => {
    await browser?.close();
    server.close();
  });

  /** The compiler's errors and warnings, each with its line. */
  const complaints = (code) =>
    page.evaluate(async (code) => {
      const { messages } = await window.device.createShaderModule({ code }).getCompilationInfo();
      return messages.map(({ message, lineNum }) => `${message}: ${code.split("\n")[lineNum - 1]}`).join("\n");
    }, code);
  const source = (name) => readFileSync(join(folder, name), "utf8");

  test("accepts every form of the rigid shader, and the other shaders", async () => {
    const names = readdirSync(folder);
    assert.equal(names.filter((name) => name.startsWith("rigid-")).length, 10);
    assert.ok(names.includes("particles.wgsl"));
    for (const name of names) assert.equal(await complaints(source(name)), "", name);
  });

  test("refuses the workgroup form once a barrier's condition is not uniform", async () => {
    const sound = source("rigid-workgroup-plain-patch.wgsl");
    const broken = sound.replace("uniformly(cursor.stage == stage)", "cursor.stage == stage");
    assert.notEqual(broken, sound);
    assert.match(await complaints(broken), /must only be called from uniform control flow/);
  });
});
