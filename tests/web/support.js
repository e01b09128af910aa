// The real server on loopback, and the browser build in a headless browser.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import { IS_FIREFOX } from "../page/browser.js";
import { browser, ROOT } from "../page/support.js";

export const WEB = path.join(ROOT, "target/web");
export const API = "api/v1/scores";
/** Milliseconds. The browser draws in software here, on a machine that may be busy. */
const PATIENCE = 300_000;

/** @typedef {import("playwright-core").Page} Page */

export class Server {
  url = "";
  #folder = fs.mkdtempSync(path.join(os.tmpdir(), "moonshot-"));
  /** @type {import("node:child_process").ChildProcess | undefined} */
  #process;

  /** A second start has the same port and the same database. */
  async start() {
    const listen = this.url ? new URL(this.url).host : "127.0.0.1:0";
    const program = path.join(ROOT, "target/debug/pinball-scores");
    const child = spawn(program, ["--listen", listen, "--page", WEB], {
      cwd: this.#folder,
      stdio: ["ignore", "pipe", "inherit"],
    });
    this.#process = child;
    for await (const line of readline.createInterface(child.stdout)) {
      this.url = line;
      return;
    }
    assert.fail("the server did not start");
  }

  /** @param {NodeJS.Signals} signal */
  signal(signal) {
    this.#process?.kill(signal);
  }

  async kill() {
    if (this.#process?.kill("SIGKILL")) await once(this.#process, "exit");
    this.#process = undefined;
  }

  async remove() {
    await this.kill();
    fs.rmSync(this.#folder, { recursive: true });
  }
}

/**
 * Opens the game in a fresh profile with a fresh server. Any error of the page fails the test.
 * @param {(page: Page, server: Server) => Promise<void>} check
 * @param {import("playwright-core").BrowserContextOptions} options
 */
export async function visit(check, options = {}) {
  const server = new Server();
  const viewport = { width: 640, height: 490 };
  const context = await browser.newContext({ viewport, locale: "en-GB", ...options });
  try {
    await server.start();
    const page = await context.newPage();
    page.setDefaultTimeout(PATIENCE);
    /** @type {string[]} */
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => {
      const isOurs =
        !/Failed to load resource|GL Driver|software WebGL|GPU stall|cancel a touchcancel/.test(
          message.text(),
        );
      if (isOurs && ["error", "warning"].includes(message.type())) errors.push(message.text());
    });
    await page.addInitScript(noteSounds);
    await page.goto(server.url);
    await shows(page, /./);
    await check(page, server);
    assert.deepEqual(errors, []);
  } finally {
    await context.close();
    await server.remove();
  }
}

/** Runs in the page. */
function noteSounds() {
  const { start } = AudioBufferSourceNode.prototype;
  /** @type {{ peak: number, state: string }[]} */
  const sounds = [];
  Object.assign(window, { sounds });
  AudioBufferSourceNode.prototype.start = function (/** @type {number | undefined} */ when) {
    const peak = this.buffer?.getChannelData(0).reduce((most, it) => Math.max(most, it), 0) ?? 0;
    sounds.push({ peak, state: this.context.state });
    start.call(this, when);
  };
}

/** @type {(page: Page) => Promise<{ peak: number, state: string }[]>} */
export const sounds = (page) => page.evaluate(() => Reflect.get(window, "sounds"));

/** @param {Page} page Whether a sound context of the test's own starts, after a key was pressed. */
export async function canSound(page) {
  return page.evaluate(async () => {
    const context = new AudioContext();
    await Promise.race([context.resume(), new Promise((done) => setTimeout(done, 3000))]);
    return context.state === "running";
  });
}

/**
 * Waits until the game's transcript matches, and gives it.
 * @type {(page: Page, pattern: RegExp) => Promise<string>}
 */
export async function shows(page, pattern) {
  const found = await page.waitForFunction((pattern) => {
    const text = document.getElementById("transcript")?.textContent ?? "";
    return pattern.test(text) && text;
  }, pattern);
  return String(await found.jsonValue());
}

/** @type {(page: Page, ...keys: string[]) => Promise<void>} */
export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/** @type {(page: Page, name: string) => Promise<void>} */
export async function publish(page, name) {
  await shows(page, /Your name/);
  await page.keyboard.type(name);
  await press(page, "Enter");
  await shows(page, /Change the name/);
  await press(page, "ArrowUp", "Enter");
}

/**
 * Launches each ball and flips once for it. Gives the score, and leaves name entry open.
 * @param {Page} page
 */
export async function playToTheEnd(page) {
  while (!(await shows(page, /launcher|Game over/)).startsWith("Game over")) {
    await page.keyboard.press("Space", { delay: 700 });
    await page.keyboard.press("ControlLeft");
    await page.keyboard.press("ArrowRight");
  }
  // The card is deaf for a moment. Space, unlike Enter, does nothing in the one after it.
  let text;
  while ((text = await shows(page, /Game over|Your name/)).startsWith("Game over")) {
    await page.keyboard.press("Space", { delay: 200 });
  }
  return Number(/Player 1: ([\d,]+)/.exec(text)?.[1].replaceAll(",", ""));
}

/**
 * Not in Firefox, where Playwright adds a style for it that the server's policy refuses.
 * @type {(page: Page, name: string) => Promise<void>}
 */
export async function photograph(page, name) {
  if (!IS_FIREFOX)
    await page.screenshot({ path: path.join(ROOT, "target/tmp", `web-${name}.png`) });
}
