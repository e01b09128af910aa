import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { IS_FIREFOX } from "../page/browser.js";
import { ROOT } from "../page/support.js";
import {
  API,
  canSound,
  photograph,
  playToTheEnd,
  publish,
  shows,
  sounds,
  visit,
  WEB,
} from "./support.js";

const NAME = "<b>Ada's</b>";

test("a crazy game's score is online after a reload and a restart, and forgeries are not", (context) =>
  visit(async (page, server) => {
    await page.keyboard.press("Space");
    await page.keyboard.press("Digit0");
    await page.keyboard.press("Space", { delay: 700 });
    assert.ok(Number(/\d+/.exec(await shows(page, /Balls in play/))) > 2);
    await photograph(page, "crazy");
    const score = await playToTheEnd(page);
    const heard = await sounds(page);
    assert.ok(heard.length > 10 && heard.every((it) => it.peak > 0.05 && it.peak <= 1));
    if (IS_FIREFOX && !(await canSound(page))) {
      context.diagnostic("whether the sound runs was skipped: Firefox has no sound device here");
    } else {
      assert.equal(heard.at(-1)?.state, "running");
    }

    // The server is down when the name is entered, so the same game can be forged before it counts.
    await server.kill();
    // Playwright does not see a request's body in Firefox.
    await page.evaluate(() => {
      const { fetch } = window;
      window.fetch = (address, request) => {
        if (request?.method === "POST") Object.assign(window, { posted: request.body });
        return fetch(address, request);
      };
    });
    await publish(page, NAME);
    await shows(page, /is kept and will be sent later/);
    const genuine = await page.evaluate(() => new Response(Reflect.get(window, "posted")).json());
    await page.goto("about:blank");
    await server.start();

    await page.goto(server.url + API);
    /** @param {object} body */
    const post = (body) =>
      page.evaluate(async (body) => {
        const headers = { "Content-Type": "application/json" };
        const response = await fetch("", { method: "POST", headers, body: JSON.stringify(body) });
        return `${response.status} ${(await response.json()).error}`;
      }, body);
    const raised = { ...genuine, score: score + 1 };
    assert.equal(await post(raised), `422 the game gives a score of ${score}, not ${score + 1}`);
    assert.equal(await post({ ...genuine, crazy: false }), "422 the game's crazy flag is true");

    const row = `1. ${NAME} ${score} CRAZY`;
    for (const isFirstVisit of [true, false]) {
      await page.goto(server.url);
      await shows(page, isFirstVisit ? /has rank 1/ : /Press Space/);
      if (isFirstVisit) await page.keyboard.press("Enter");
      await page.keyboard.press("F9");
      const table = await shows(page, /has replayed each/);
      assert.deepEqual(table.split("\n").slice(0, -2), ["Online scores", row]);
      await server.kill();
      await server.start();
    }
    await photograph(page, "online");
    assert.equal(await page.locator("b").count(), 0);
    await page.keyboard.press("ArrowRight");
    assert.equal((await shows(page, /^High scores/)).split("\n")[1], row);

    await page.goto(server.url + API);
    assert.match(await post({ ...genuine, name: "Copycat" }), /^409/);
  }));

test("settings persist, F12 is silent, and a damaged save is set aside", () =>
  visit(async (page) => {
    for (const key of ["F12", "Space"]) await page.keyboard.press(key);
    await shows(page, /launcher/);
    assert.deepEqual(await sounds(page), []);
    for (const key of ["Escape", "ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
    await shows(page, /Sprache: Deutsch/);
    await page.evaluate(() => localStorage.setItem("moonshot/scores.json", "{oops"));
    await page.reload();
    await shows(page, /scores.json ist beschädigt/);
    const kept = await page.evaluate(() => localStorage.getItem("moonshot/scores.json.damaged-1"));
    assert.equal(kept, "{oops");
  }));

test("the browser's language counts until one is chosen", () =>
  visit(async (page) => assert.match(await shows(page, /./), /^Leertaste/), { locale: "de-AT" }));

test("the game's keys do not scroll or zoom the page, and the browser keeps its own", () =>
  visit(async (page) => {
    await page.evaluate(() => {
      Object.assign(document.body.style, { padding: "0 3000px 3000px 0", width: "100vw" });
      /** @type {KeyboardEvent[]} */
      const events = [];
      window.addEventListener("keydown", (event) => events.push(event), { capture: true });
      Object.assign(window, { events });
    });
    const keys = ["Space", "ArrowDown", "ArrowRight", "Control+Digit0", "Control+KeyD", "Slash"];
    for (const key of [...keys, "F1"]) await page.keyboard.press(key);
    await shows(page, /^Help/);
    assert.deepEqual(await page.evaluate(() => [scrollX, scrollY]), [0, 0]);
    await page.keyboard.press("PageDown");
    await page.waitForFunction(() => scrollY > 0);
    // On a card, Tab is the game's too.
    await page.keyboard.press("Tab");
    /** @type {string[]} */
    const free = await page.evaluate(() =>
      /** @type {KeyboardEvent[]} */ (Reflect.get(window, "events"))
        .filter((it) => !it.defaultPrevented)
        .map((it) => it.code),
    );
    assert.deepEqual(free, ["ControlLeft", "ControlLeft", "PageDown"]);
  }));

test("a click beside the table, a narrow window and a wrong file do not spoil a game", () =>
  visit(
    async (page) => {
      await page.click("#advice");
      await page.keyboard.press("Space");
      await shows(page, /launcher/);
      const file = { name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from("milk") };
      await page.setInputFiles("#recording", file);
      await shows(page, /not a recording/);
      await page.keyboard.press("Enter");
      assert.match(await shows(page, /^(?!Notice)/), /launcher/);
      const [drawn, shown] = await page.$eval("canvas", (it) => [it.height, 2 * it.clientHeight]);
      assert.equal(drawn, shown);
    },
    { viewport: { width: 480, height: 400 }, deviceScaleFactor: 2 },
  ));

// Loading plays the whole game, and compares a checksum of every bit of its last state.
test("games that were recorded natively end in the same state", () =>
  visit(async (page) => {
    for (const name of ["modern.csv", "original.csv"]) {
      const text = fs.readFileSync(path.join(ROOT, "golden/recordings", name), "utf8");
      /** @param {string} text */
      const choose = (text) =>
        page.setInputFiles("#recording", { name, mimeType: "text/csv", buffer: Buffer.from(text) });
      await choose(text.replace(/seed \d+/, "seed 77"));
      await shows(page, /does not end in the state that it was recorded with/);
      await choose(text);
      assert.equal(await shows(page, /^(?!Notice)/), "A recorded game");
    }
  }));

test("the download is under 3 MB", (context) => {
  const sizes = fs.readdirSync(WEB).map((name) => fs.statSync(path.join(WEB, name)).size);
  const total = sizes.reduce((sum, size) => sum + size);
  context.diagnostic(`${total} bytes`);
  assert.ok(total > 100_000 && total < 3_000_000);
});
