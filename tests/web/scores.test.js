// What becomes of a score in a real browser. crates/pinball-app/tests/app/ has the finer cases.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { ROOT } from "../page/support.js";
import { API, playToTheEnd, press, publish, shows, visit } from "./support.js";

/** @typedef {import("playwright-core").Page} Page */

/**
 * Stores scores as a game that ended before a reload would have.
 * @param {Page} page
 * @param {(typeof GENUINE)[]} games
 */
async function leaveWaiting(page, games) {
  const waiting = games.map(({ player, score, seed, speed, inputs, crazy }) => ({
    player,
    row: { name: "", score, crazy },
    game: { seed, speed, inputs },
  }));
  await page.evaluate((waiting) => {
    const key = "moonshot/players.json";
    const stored = JSON.parse(localStorage.getItem(key) ?? '{ "version": 1 }');
    localStorage.setItem(key, JSON.stringify({ ...stored, waiting }));
  }, waiting);
  await page.reload();
}

const GENUINE = JSON.parse(
  fs.readFileSync(path.join(ROOT, "golden/recordings/submission.json"), "utf8"),
);
/** @type {(score: number) => string} */
const figure = (score) => score.toLocaleString("en");

/** @type {(page: Page) => Promise<boolean>} */
const asksBeforeLeaving = (page) =>
  page.evaluate(() => !window.dispatchEvent(new Event("beforeunload", { cancelable: true })));

/** @param {Page} page Chooses a recording, and leaves it through the menu. */
async function watchARecording(page) {
  await page.setInputFiles("#recording", path.join(ROOT, "golden/recordings/original.csv"));
  await shows(page, /^A recorded game/);
  await press(page, "Escape", "ArrowUp", "Enter");
}

test("a game and its score outlast recordings, Escapes, Enters and a reload, unpublished", () =>
  visit(async (page, server) => {
    assert.equal(await asksBeforeLeaving(page), false);
    await press(page, "Space");
    await shows(page, /launcher/);
    assert.equal(await asksBeforeLeaving(page), true);
    await watchARecording(page);
    await shows(page, /^Paused/);
    await press(page, "Enter");
    const score = figure(await playToTheEnd(page));
    const asked = new RegExp(`Player 1: ${score}. Your name`);
    assert.equal(await asksBeforeLeaving(page), false);

    await watchARecording(page);
    await shows(page, asked);
    await press(page, "Enter", "Enter", "Enter", "Enter", "Enter");
    await shows(page, /Change the name/);
    await press(page, "Escape");
    await shows(page, /^Press Space/);
    await page.reload();
    assert.match(await shows(page, asked), /^From an earlier game/);
    const table = async () => (await (await fetch(server.url + API)).json()).scores;
    assert.deepEqual(await table(), []);

    await publish(page, "Ada");
    await shows(page, new RegExp(`Ada \\(Player 1\\): ${score} has rank 1`));
    assert.equal((await table()).length, 1);
  }));

test("leaving the page in a game asks first, and the game goes on after a no", () =>
  visit(async (page) => {
    await page.click("canvas");
    await press(page, "Space");
    await shows(page, /launcher|Balls in play/);
    const question = page.waitForEvent("dialog");
    await page.evaluate(() => void setTimeout(() => location.reload()));
    assert.equal((await question).type(), "beforeunload");
    await (await question).dismiss();
    assert.doesNotMatch(await shows(page, /./), /^Press Space/);
  }));

test("each player is told of their own score, and offered their own name again", () =>
  visit(async (page) => {
    const other = { ...GENUINE, player: GENUINE.player === 1 ? 2 : 1, score: 7 };
    await leaveWaiting(page, [other, GENUINE]);
    for (const name of ["Bo", "Ada"]) await publish(page, name);
    const [, ada, bo] = (await shows(page, /has rank/)).split("\n");
    assert.equal(ada, `Ada (Player ${GENUINE.player}): ${figure(GENUINE.score)} has rank 1.`);
    assert.match(bo, /^Bo \(Player \d\): 7 was refused: /);

    await leaveWaiting(page, [other, GENUINE]);
    await shows(page, /Your name\?\nBo\n/);
    await press(page, "Escape");
    await shows(page, /Your name\?\nAda\n/);
  }));

test("a hanging server is given up, and the score is sent later", () =>
  visit(async (page, server) => {
    await leaveWaiting(page, [GENUINE]);
    await shows(page, /Your name/);
    server.signal("SIGSTOP");
    await publish(page, "Ada");
    await shows(page, /Ada \(Player \d\): [\d,]+ is kept and will be sent later/);
    server.signal("SIGCONT");
    await shows(page, /Ada \(Player \d\): [\d,]+ has (rank 1|been counted)/);
  }));
