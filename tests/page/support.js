// Makes pages with the real program, and opens them in a browser.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { launch } from "./browser.js";

/** @typedef {import("playwright-core").Page} Page */

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const PROGRAM = path.resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug/parity16");

export const browser = await launch();
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "parity16-page-"));
after(async () => {
  await browser.close();
  fs.rmSync(scratch, { recursive: true });
});

/**
 * A folder with the tiny example's program, its target with `more` at the end, and other files.
 * @param {string} more
 * @param {Record<string, string>} files
 */
export function project(more, files) {
  const folder = fs.mkdtempSync(path.join(scratch, "project-"));
  const tiny = path.join(ROOT, "examples/tiny");
  fs.copyFileSync(path.join(tiny, "TINY.EXE"), path.join(folder, "TINY.EXE"));
  const target = fs.readFileSync(path.join(tiny, "parity.toml"), "utf8") + more;
  for (const [name, text] of Object.entries({ "parity.toml": target, ...files })) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  }
  return folder;
}

/** @param {string} folder @param {string} command Runs it as if it were pasted into a shell. */
export function shell(folder, command) {
  const PATH = `${path.dirname(PROGRAM)}${path.delimiter}${process.env.PATH}`;
  return spawnSync(command, {
    shell: true,
    cwd: folder,
    encoding: "utf8",
    env: { ...process.env, PATH },
  });
}

/** @param {string} folder @param {string[]} args */
export function inspect(folder, ...args) {
  const file = path.join(fs.mkdtempSync(path.join(scratch, "page-")), "page.html");
  const run = spawnSync(PROGRAM, ["inspect", ...args, "--html", file], {
    cwd: folder,
    encoding: "utf8",
  });
  assert.ifError(run.error);
  return { ...run, file };
}

/**
 * Fails if the page complains or asks for anything while it is in use.
 * @param {{file: string, stderr: string}} made
 * @param {(page: Page) => Promise<void>} use
 */
export async function visit({ file, stderr }, use) {
  assert.ok(fs.existsSync(file), stderr);
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  const url = pathToFileURL(file).href;
  /** @type {string[]} */
  const faults = [];
  page.on(
    "console",
    (message) => ["error", "warning"].includes(message.type()) && faults.push(message.text()),
  );
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on(
    "request",
    (request) => request.url() === url || faults.push(`request for ${request.url()}`),
  );
  try {
    await page.goto(url);
    assert.deepEqual(faults, []);
    await use(page);
    assert.deepEqual(faults, []);
  } finally {
    await page.close();
  }
}

/** @param {Page} page Gives each line of the table: its class, the field, and both values. */
export function table(page) {
  return page.$$eval("#values tr", (lines) =>
    lines.map((line) => [line.className, ...[...line.children].map((cell) => cell.textContent)]),
  );
}

/** @param {Page} page @param {string} name */
export async function values(page, name) {
  return (await table(page)).find((line) => line[1] === name)?.slice(2);
}

/** @param {Page} page */
export async function step(page) {
  return Number(await page.inputValue("#step"));
}

/** @param {Page} page @param {string[]} keys */
export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/** @param {Page} page @param {string} selector @param {number} across From 0 to 1, at half height. */
export async function pointAt(page, selector, across) {
  const box = await page.locator(selector).first().boundingBox();
  assert.ok(box);
  await page.mouse.move(box.x + box.width * across, box.y + box.height / 2);
}

/** @param {Page} page @param {string} selector */
export async function text(page, selector) {
  return (await page.textContent(selector)) ?? "";
}

/**
 * Gives x and y of each pixel of a canvas that has this colour, once it has been drawn.
 * @param {Page} page @param {string} selector @param {number[]} colour
 */
export function pixels(page, selector, colour) {
  return page
    .locator(selector)
    .evaluate(async (/** @type {HTMLCanvasElement} */ canvas, wanted) => {
      await new Promise((done) => globalThis.requestAnimationFrame(() => setTimeout(done)));
      const { width, height } = canvas;
      const data = canvas.getContext("2d")?.getImageData(0, 0, width, height).data ?? [];
      const found = [];
      for (let at = 0; at < width * height; at++) {
        const isAlike = wanted.every((it, part) => Math.abs(data[4 * at + part] - it) < 8);
        if (isAlike && data[4 * at + 3] > 200) found.push([at % width, Math.floor(at / width)]);
      }
      return found;
    }, colour);
}
