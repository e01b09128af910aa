import assert from "node:assert/strict";
import { test } from "node:test";
import { IS_FIREFOX } from "../page/browser.js";
import { press, shows, visit } from "./support.js";

/** @typedef {import("playwright-core").Page} Page */

const SMALL = { viewport: { width: 400, height: 330 } };

/** Scores a little, ends the game in the menu, and waits for name entry. @param {Page} page */
async function reachNameEntry(page) {
  await press(page, "Space", "Digit0");
  await shows(page, /launcher/);
  await page.keyboard.press("Space", { delay: 300 });
  await page.waitForTimeout(3000);
  await press(page, "Escape", "ArrowDown", "Enter");
  while ((await shows(page, /Game over|Your name/)).startsWith("Game over")) {
    await page.keyboard.press("Space", { delay: 200 });
  }
}

test("Tab reaches only what is seen, and the keys that are named go on working", () =>
  visit(async (page) => {
    await page.keyboard.press("Tab");
    assert.equal(await page.locator(":focus").innerText(), "Watch a recording");
    await page.keyboard.press("Space");
    await shows(page, /launcher/);
    await press(page, "KeyP", "Tab");
    await shows(page, /^Paused/);
    assert.equal(await page.locator("canvas:focus").count(), 1);
    await page.focus("#watch");
    await page.keyboard.press("Enter");
    await shows(page, /launcher/);
  }, SMALL));

test("a failed download or missing WebGL is named in place of Loading", () =>
  visit(async (page, server) => {
    /** @type {(pattern: RegExp, prepare: (page: Page) => Promise<unknown>) => Promise<void>} */
    async function fails(pattern, prepare) {
      const other = await page.context().newPage();
      await prepare(other);
      await other.goto(server.url);
      await other.waitForSelector("[data-failed] #status a");
      assert.match(await other.innerText("#status"), pattern);
      await other.close();
    }
    await page.goto("about:blank");
    await fails(/^The game could not be downloaded.\s+.*HTTP 404/, (it) =>
      it.route("**/pinball.wasm", (route) => route.fulfill({ status: 404, body: "no" })),
    );
    await fails(/^The game could not be downloaded/, (it) =>
      it.route("**/keys.js", (route) => route.abort()),
    );
    await fails(/^The game needs WebGL/, (it) =>
      it.addInitScript(() =>
        Object.assign(HTMLCanvasElement.prototype, { getContext: () => null }),
      ),
    );
  }, SMALL));

test("blocked storage takes one card, and a score still reaches the server", () =>
  visit(async (page) => {
    await page.addInitScript(() =>
      Object.defineProperty(window, "localStorage", {
        get() {
          throw new DOMException("Access is denied", "SecurityError");
        },
      }),
    );
    await page.reload();
    await shows(page, /storage is blocked or full.*\n.*Access is denied/);
    await page.keyboard.press("Enter");
    assert.equal(await shows(page, /^(?!Notice)/), "Press Space to play");
    await reachNameEntry(page);
    await press(page, "KeyA", "Enter", "ArrowUp", "Enter");
    assert.match(await shows(page, /Notice|has rank/), /has rank 1/);
  }, SMALL));

test("the page's own words and its language follow the game's", () =>
  visit(async (page) => {
    const words = async () => [
      await page.getAttribute("html", "lang"),
      await page.innerText("#watch"),
    ];
    assert.deepEqual(await words(), ["en", "Watch a recording"]);
    await press(page, "Escape", "ArrowDown", "Enter");
    await shows(page, /Sprache: Deutsch/);
    assert.deepEqual(await words(), ["de", "Aufnahme ansehen"]);
    assert.match(await page.innerText("#advice"), /^F1 zeigt/);
  }, SMALL));

test(
  "a name comes through an input method, whose Enter does not close the card",
  { skip: IS_FIREFOX && "only Chromium's protocol has an input method" },
  () =>
    visit(async (page) => {
      await reachNameEntry(page);
      await page.waitForSelector("#name:focus");
      const session = await page.context().newCDPSession(page);
      const text = "たろう";
      await session.send("Input.imeSetComposition", { text, selectionStart: 3, selectionEnd: 3 });
      for (const type of /** @type {const} */ (["rawKeyDown", "keyUp"])) {
        const enter = { key: "Enter", code: "Enter", windowsVirtualKeyCode: 229 };
        await session.send("Input.dispatchKeyEvent", { type, ...enter });
      }
      await page.keyboard.insertText("太郎");
      await page.keyboard.type(" xy");
      await page.keyboard.press("Backspace");
      const request = page.waitForRequest((it) => it.method() === "POST");
      await press(page, "Enter", "ArrowUp", "Enter");
      assert.equal((await request).postDataJSON().name, "太郎 x");
    }, SMALL),
);
