// The page can be used on any screen, and its controls behave as they do elsewhere.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { inspect, pointAt, press, project, step, text, visit } from "./support.js";
import { SCENE, walk } from "./walk.js";

/** @typedef {import("./support.js").Page} Page */

const scene = SCENE.replace('["x"]', '["x", "speed", "seed", "limit", "many[0]", "many[1]"]');
const folder = project(scene, { "walk.csv": walk([20, 60]) });
const target = path.join(folder, "parity.toml");
const many = '[fields]\nmany = "u8[60]@dgroup:0030"';
fs.writeFileSync(target, fs.readFileSync(target, "utf8").replace("[fields]", many));
const walked = inspect(folder, "walk.csv");

/** @param {Page} page @param {string} selector Tells whether all of it is in sight and uncut. */
function isWhole(page, selector) {
  return page.$eval(selector, (node) => {
    const { left, top, right, bottom, width } = node.getBoundingClientRect();
    const middle = [(left + right) / 2, (top + bottom) / 2];
    const edges = [
      [left + 2, middle[1]],
      [right - 2, middle[1]],
      [middle[0], top + 2],
      [middle[0], bottom - 2],
    ];
    const isOnTop = edges.every(([x, y]) =>
      node.contains(node.ownerDocument.elementFromPoint(x, y)),
    );
    return isOnTop && width > 0 && node.scrollWidth <= node.clientWidth + 1;
  });
}

/** @param {Page} page @param {string} selector */
const scrolled = (page, selector) => page.$eval(selector, (node) => node.scrollTop);

/** @param {Page} page @param {string} selector */
function untilScrolled(page, selector) {
  return page.waitForFunction((it) => globalThis.document.querySelector(it)?.scrollTop, selector);
}

test("controls, step, call, verdict and values are in sight together at every size", () =>
  visit(walked, async (page) => {
    const parts = [
      "#status",
      "#back",
      "#next",
      "#slider",
      "#step",
      "#entry",
      "#standing",
      ".differs",
    ];
    for (const [width, height] of [
      [390, 720],
      [844, 390],
      [960, 720],
      [1024, 768],
      [1280, 720],
      [1366, 768],
    ]) {
      await page.setViewportSize({ width, height });
      for (const part of parts) assert.ok(await isWhole(page, part), `${part} at ${width}`);
      if (await page.isVisible("#tabs")) await page.click("#tabs :text('Plots')");
      if (height > 600) assert.ok(await isWhole(page, "#axis"), `the axis at ${width}`);
    }
  }));

test("the wheel scrolls plots that do not fit, and zooms with Ctrl", () =>
  visit(walked, async (page) => {
    await page.setViewportSize({ width: 960, height: 600 });
    await pointAt(page, ".u-over", 0.9);
    await page.mouse.wheel(0, 10);
    await untilScrolled(page, "#plots");
    await pointAt(page, ".u-over", 0.1);
    assert.equal(await step(page), 10);
    await page.keyboard.down("Control");
    await page.mouse.wheel(0, -250);
    await page.keyboard.up("Control");
    await page.evaluate(() => new Promise(globalThis.requestAnimationFrame));
    await pointAt(page, ".u-over", 0.9);
    assert.equal(await step(page), 50);
  }));

test("the control with the focus keeps its own keys", () =>
  visit(walked, async (page) => {
    await page.setViewportSize({ width: 960, height: 560 });
    await page.focus("#forward");
    await press(page, "Space");
    assert.deepEqual([await step(page), await text(page, "#play")], [21, "Play"]);
    await page.focus("#explanation");
    await press(page, "p", "End");
    await untilScrolled(page, "#explanation");
    await page.focus("#case");
    await press(page, "n");
    assert.equal(await step(page), 20);
    await press(page, "Escape", "n");
    assert.equal(await step(page), 60);
  }));

test("a divergence is shown from the top, and a search says what it hides", () =>
  visit(walked, async (page) => {
    await page.setViewportSize({ width: 960, height: 560 });
    for (const box of ["#scroller", "#explanation"]) {
      await page.$eval(box, (node) => node.scrollTo(0, 500));
      assert.ok((await scrolled(page, box)) > 0, box);
    }
    await page.click("#next");
    assert.ok(await isWhole(page, ".differs"));
    assert.equal(await scrolled(page, "#explanation"), 0);
    await page.fill("#search", "seed");
    assert.equal(await text(page, "#missed"), "The search hides 1 differing value.");
  }));

test("a step can be typed, and its address survives a reload", () =>
  visit(walked, async (page) => {
    await page.click("#step");
    await press(page, "7", "0", "0", "Enter");
    assert.equal(await step(page), 100);
    await press(page, "]", "ArrowRight");
    await page.waitForURL(/#case=short&step=1$/);
    await page.reload();
    assert.deepEqual([await page.inputValue("#case"), await step(page)], ["short", 1]);
    await page.goto(page.url().replace(/#.*/, "#case=walk&step=33"));
    await page.locator("#steps", { hasText: "100" }).waitFor();
    assert.equal(await step(page), 33);
    await page.goto(page.url().replace(/#.*/, "#case=short&step=33"));
    await page.reload();
    assert.equal(await step(page), 20);
  }));
