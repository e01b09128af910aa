import assert from "node:assert/strict";
import { test } from "node:test";
import { IS_FIREFOX } from "../page/browser.js";
import { API, photograph, shows, sounds, visit } from "./support.js";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {[x: number, y: number]} Place */

const PHONE = { viewport: { width: 390, height: 720 }, hasTouch: true };

/** Where a player sees things on that phone. @satisfies {Record<string, Place>} */
const AT = {
  leftHalf: [60, 400],
  rightHalf: [330, 400],
  launch: [195, 670],
  nudgeLeft: [138, 670],
  pause: [308, 30],
  menu: [361, 30],
  menuSound: [195, 368],
  menuBack: [195, 534],
  shortCardsButton: [195, 316],
  nameContinue: [100, 358],
  publish: [195, 245],
};

/**
 * Gives a function that puts down, lifts or cancels all fingers at once.
 * @param {Page} page
 * @returns {Promise<(type: "touchStart" | "touchEnd" | "touchCancel", ...places: Place[]) => Promise<unknown>>}
 */
async function fingersOn(page) {
  const pointsOf = (/** @type {Place[]} */ places) => places.map(([x, y], id) => ({ x, y, id }));
  if (!IS_FIREFOX) {
    const session = await page.context().newCDPSession(page);
    return (type, ...places) =>
      session.send("Input.dispatchTouchEvent", { type, touchPoints: pointsOf(places) });
  }
  // Playwright has no touch screen for a stock Firefox, so there a script makes the events.
  /** @type {object[]} */
  let changedTouches = [];
  return (type, ...places) => {
    if (type === "touchStart") {
      changedTouches = pointsOf(places).map(({ x, y, id }) => ({
        identifier: id,
        clientX: x,
        clientY: y,
      }));
    }
    return page.$eval(
      "canvas",
      (canvas, { type, changedTouches }) =>
        canvas.dispatchEvent(Object.assign(new Event(type.toLowerCase()), { changedTouches })),
      { type, changedTouches },
    );
  };
}

/** @param {Page} page */
async function handOn(page) {
  const fingers = await fingersOn(page);
  /** @type {(milliseconds: number, ...places: Place[]) => Promise<void>} */
  const hold = async (milliseconds, ...places) => {
    await fingers("touchStart", ...places);
    await page.waitForTimeout(milliseconds);
    await fingers("touchEnd");
  };
  return { fingers, hold, tap: (/** @type {Place} */ place) => hold(30, place) };
}

test("a whole game by touch alone is stored by the server under the name that was entered", () =>
  visit(async (page, server) => {
    const { fingers, hold, tap } = await handOn(page);
    if (!IS_FIREFOX) assert.equal(await shows(page, /./), "Tap to play");
    await photograph(page, "phone-attract");
    await tap(AT.leftHalf);
    await shows(page, /launcher/);
    await hold(700, AT.launch);
    await shows(page, /Balls in play/);
    await tap(AT.nudgeLeft);
    await hold(300, AT.leftHalf, AT.rightHalf);
    await fingers("touchStart", AT.leftHalf);
    await photograph(page, "phone-play");
    await fingers("touchCancel");

    await tap(AT.pause);
    await shows(page, /^Paused\n.*\nResume$/);
    await tap(AT.shortCardsButton);
    await tap(AT.menu);
    await shows(page, /^Menu/);
    await photograph(page, "phone-menu");
    for (const state of [/Sound: off/, /Sound: on/]) {
      await tap(AT.menuSound);
      await shows(page, state);
    }
    await tap(AT.menuBack);

    while (!(await shows(page, /launcher|Game over/)).startsWith("Game over")) {
      await hold(700, AT.launch);
      await tap(AT.rightHalf);
    }
    // The card is deaf to taps that come too soon.
    while ((await shows(page, /Game over|Your name/)).startsWith("Game over")) {
      await page.waitForTimeout(1000);
      await tap(AT.shortCardsButton);
    }
    const prompt = await shows(page, /Your name/);
    const score = Number(/Player 1: ([\d,]+)/.exec(prompt)?.[1].replaceAll(",", ""));

    // A phone's keyboard opens for a focused text field, and sends text without keys.
    await page.waitForSelector("#name:focus");
    await page.keyboard.insertText("Zoë");
    await shows(page, /\nZoë\nContinue/);
    await photograph(page, "phone-name");
    await tap(AT.nameContinue);
    await shows(page, /^Zoë/);
    await photograph(page, "phone-choice");
    const request = page.waitForRequest((it) => it.method() === "POST");
    const sent = IS_FIREFOX ? undefined : request.then((it) => it.postDataJSON().inputs);
    await tap(AT.publish);
    await request;
    assert.doesNotMatch(await shows(page, /has rank 1/), /Space|Enter|Esc/);
    const { scores } = await (await fetch(server.url + API)).json();
    assert.deepEqual(scores, [{ name: "Zoë", score, crazy: false }]);

    // Only Chromium tells what was sent, and takes these touches for a player's.
    if (IS_FIREFOX) return;
    const inputs = await sent;
    assert.match(inputs, /(L\d*R|R\d*L)\d+(l\d*r|r\d*l)/, "both flippers were up at once");
    assert.match(inputs, /W\d*w/, "the table was nudged");
    assert.match(inputs.replace(/[^Ll]/g, ""), /^(Ll){2,}$/, "a cancelled touch let go");
    assert.equal((await sounds(page)).at(-1)?.state, "running");
  }, PHONE));

test("a phone that is turned on its side plays on, and nothing scrolls, zooms or is selected", () =>
  visit(async (page) => {
    const { fingers, hold, tap } = await handOn(page);
    await tap(AT.rightHalf);
    await shows(page, /launcher/);
    for (const place of [AT.leftHalf, AT.leftHalf]) await tap(place);
    await hold(800, AT.leftHalf, AT.rightHalf);
    const view = () => [scrollX, scrollY, visualViewport?.scale, String(getSelection())];
    assert.deepEqual(await page.evaluate(view), [0, 0, 1, ""]);

    await page.setViewportSize({ width: 720, height: 390 });
    await page.waitForFunction(() => document.querySelector("canvas")?.width === 720);
    await page.evaluate(
      () => new Promise((it) => requestAnimationFrame(() => requestAnimationFrame(it))),
    );
    await hold(700, [672, 150]);
    await shows(page, /Balls in play/);
    await fingers("touchStart", [40, 300]);
    await photograph(page, "phone-sideways");
    await fingers("touchEnd");
    await tap([676, 25]);
    await shows(page, /^Menu\n.*\nBack$/);
    await photograph(page, "phone-sideways-menu");
    await page.keyboard.press("ArrowDown");
    await shows(page, /Esc: back$/);
  }, PHONE));

test("the mouse works the hint, the menu's rows and a card's buttons", () =>
  visit(async (page) => {
    await page.mouse.click(490, 392);
    await shows(page, /launcher/);
    await photograph(page, "desktop");
    await page.keyboard.press("Escape");
    await shows(page, /^Menu/);
    await page.mouse.click(320, 238);
    await shows(page, /Sprache: Deutsch/);
    await photograph(page, "desktop-menu");
    await page.mouse.click(430, 338);
    await shows(page, /wartet auf den Abschuss/);
  }));
