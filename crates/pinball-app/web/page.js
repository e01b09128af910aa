// The other half of src/web/page.rs.

import { hideField, showField } from "./field.js";
import { listenForKeys } from "./keys.js";
import { play, wake } from "./speaker.js";
import { prefersGerman, say, speak } from "./words.js";

const STORAGE_PREFIX = "moonshot/";
const LARGEST_RECORDING = 64 << 20;
const SCENES = ["idle", "menu", "busy"];

const canvas = /** @type {HTMLCanvasElement} */ (document.getElementById("glcanvas"));
const chooser = /** @type {HTMLInputElement} */ (document.getElementById("recording"));
const transcript = /** @type {HTMLElement} */ (document.getElementById("transcript"));
const watch = /** @type {HTMLElement} */ (document.getElementById("watch"));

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
    transcript.textContent = text(at, length);
  },
  page_follow(isGerman, byTouch, scene) {
    if (Boolean(isGerman) !== (document.documentElement.lang === "de")) speak(Boolean(isGerman));
    const { dataset, classList } = document.body;
    if (dataset.scene !== SCENES[scene]) dataset.scene = SCENES[scene];
    classList.toggle("touch", Boolean(byTouch));
  },
  page_show_field: (x, y, width, height, at, length, isSelected) =>
    showField([x, y, width, height], text(at, length), Boolean(isSelected)),
  page_hide_field: () => hideField(canvas),
  page_has_touch_screen: () => matchMedia("(pointer: coarse)").matches,
  page_has_recording: () => recording !== undefined,
  page_take_recording() {
    [answer, recording] = [recording ?? new Uint8Array(), undefined];
  },
  page_ask_before_leaving(ask) {
    window.onbeforeunload = ask ? (event) => event.preventDefault() : null;
  },
  page_seed: () => crypto.getRandomValues(new Uint32Array(1))[0],
  page_prefers_german: prefersGerman,
};

watch.addEventListener("click", () => {
  // The game pauses, because not every browser's file dialog takes the focus.
  wasm_exports?.focus(false);
  chooser.click();
});
chooser.addEventListener("change", async () => {
  const file = chooser.files?.[0];
  if (file && file.size > LARGEST_RECORDING) {
    say("advice", "tooLarge");
  } else if (file) {
    recording = new Uint8Array(await file.arrayBuffer());
  }
  chooser.value = "";
  canvas.focus();
});
chooser.addEventListener("cancel", () => canvas.focus());

canvas.addEventListener("touchend", wake);
// A mouse button that comes up beside the canvas must not stay down in the game.
canvas.addEventListener("pointerdown", (event) => {
  if (event.pointerType === "mouse") canvas.setPointerCapture(event.pointerId);
});
canvas.addEventListener("contextmenu", (event) => event.preventDefault());

// gl.js follows the window alone, but the footer's lines also change the canvas's height.
new ResizeObserver(() => window.dispatchEvent(new Event("resize"))).observe(canvas);

Object.assign(importObject.env, functions);
listenForKeys(canvas);
