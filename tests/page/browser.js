// Starts the browser that PARITY16_BROWSER names, from PATH.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { chromium, firefox } from "playwright-core";

const NAME = process.env.PARITY16_BROWSER ?? "chromium";
assert.ok(["chromium", "firefox"].includes(NAME), `PARITY16_BROWSER names no browser: ${NAME}`);

export const IS_FIREFOX = NAME === "firefox";

/** The tests need no name resolved, so Firefox's own services cannot reach any host. */
const FIREFOX_PREFERENCES = {
  "network.dns.disabled": true,
  "network.captive-portal-service.enabled": false,
  "webgl.force-enabled": true,
};

/** @param {string[]} names */
function find(...names) {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  return names.flatMap((name) => folders.map((it) => path.join(it, name))).find(fs.existsSync);
}

export function launch() {
  if (!IS_FIREFOX) {
    const args = ["--disable-gpu", "--disable-quic"];
    return chromium.launch({ executablePath: find("chromium"), args });
  }
  // This channel drives a stock Firefox, through WebDriver BiDi.
  return firefox.launch({
    channel: "moz-firefox",
    executablePath: find("firefox-esr", "firefox"),
    firefoxUserPrefs: FIREFOX_PREFERENCES,
  });
}
