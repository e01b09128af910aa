// The other half of src/web/page.rs.

import { listenForKeys } from "./keys.js";
import { play } from "./speaker.js";

const STORAGE_PREFIX = "moonshot/";
const LARGEST_RECORDING = 64 << 20;

const canvas = /** @type {HTMLCanvasElement} */ (document.getElementById("glcanvas"));
const chooser = /** @type {HTMLInputElement} */ (document.getElementById("recording"));
const transcript = /** @type {HTMLElement} */ (document.getElementById("transcript"));
const advice = /** @type {HTMLElement} */ (document.getElementById("advice"));

/** What `page_take` hands over next. */
let answer = new Uint8Array();
/** @typedef {{ status: number, body: Uint8Array<ArrayBuffer> }} Reply */
/** @type {Reply | undefined} */
let reply;
let request = new AbortController();
/** @type {Uint8Array<ArrayBuffer> | undefined} */
let recording;

/** @type {(at: number, length: number) => string} */
const text = (at, length) =>
  new TextDecoder().decode(new Uint8Array(wasm_memory.buffer, at, length));

/** @param {() => string | null | void} access It gives null if there is no such name. */
function inStorage(access) {
  try {
    const found = access();
    answer = new TextEncoder().encode(found ?? "");
    return found === null ? 0 : 1;
  } catch (error) {
    answer = new TextEncoder().encode(String(error));
    return -1;
  }
}

/** @type {(path: string, body: string, signal: AbortSignal) => Promise<Reply>} */
async function send(path, body, signal) {
  const post = { method: "POST", body, headers: { "Content-Type": "application/json" } };
  try {
    const response = await fetch(path, {
      ...(body && post),
      signal,
    });
    return { status: response.status, body: new Uint8Array(await response.arrayBuffer()) };
  } catch {
    return { status: 0, body: new Uint8Array() };
  }
}

/** @type {Record<string, (...numbers: number[]) => number | boolean | void>} */
const functions = {
  page_answer_length: () => answer.length,
  page_take: (at) => new Uint8Array(wasm_memory.buffer).set(answer, at),
  page_read: (at, length) =>
    inStorage(() => localStorage.getItem(STORAGE_PREFIX + text(at, length))),
  page_write: (at, length, textAt, textLength) =>
    inStorage(() =>
      localStorage.setItem(STORAGE_PREFIX + text(at, length), text(textAt, textLength)),
    ),
  page_remove: (at, length) =>
    inStorage(() => localStorage.removeItem(STORAGE_PREFIX + text(at, length))),
  page_send(at, length, bodyAt, bodyLength) {
    // One request at a time: an answer to an abandoned one must not pass for this one's.
    const [path, body] = [text(at, length), text(bodyAt, bodyLength)];
    request.abort();
    const { signal } = (request = new AbortController());
    reply = undefined;
    void send(path, body, signal).then((result) => {
      if (!signal.aborted) reply = result;
    });
  },
  page_poll() {
    if (!reply) return -1;
    const { status, body } = reply;
    [answer, reply] = [body, undefined];
    return status;
  },
  page_play: (at, count, rate) =>
    play(new Float32Array(wasm_memory.buffer, at, count).slice(), rate),
  page_announce(at, length) {
    if (!transcript.textContent) advice.textContent = "F1 shows the keys, and F9 the scores.";
    transcript.textContent = text(at, length);
  },
  page_has_recording: () => recording !== undefined,
  page_take_recording() {
    [answer, recording] = [recording ?? new Uint8Array(), undefined];
  },
  page_ask_before_leaving(ask) {
    window.onbeforeunload = ask ? (event) => event.preventDefault() : null;
  },
  page_seed: () => crypto.getRandomValues(new Uint32Array(1))[0],
  page_prefers_german: () => /^de\b/i.test(navigator.language),
};

chooser.addEventListener("change", async () => {
  const file = chooser.files?.[0];
  if (file && file.size > LARGEST_RECORDING) {
    advice.textContent = `${file.name} passes the limit of ${LARGEST_RECORDING >> 20} MB.`;
  } else if (file) {
    recording = new Uint8Array(await file.arrayBuffer());
  }
  chooser.value = "";
  canvas.focus();
});
chooser.addEventListener("cancel", () => canvas.focus());

// gl.js follows the window alone, but the footer's lines also change the canvas's height.
new ResizeObserver(() => window.dispatchEvent(new Event("resize"))).observe(canvas);

Object.assign(importObject.env, functions);
listenForKeys(canvas);
load("pinball.wasm");
