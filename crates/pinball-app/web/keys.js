// Keys for the game, wherever in the page the focus is. gl.js's own handler would keep F5 from the
// browser, let Ctrl-0 zoom the page while the left flipper is up, and type some signs as on a US
// keyboard.

import { field } from "./field.js";

const GAME_KEYS =
  /^(Space|(Numpad)?Enter|Arrow\w+|Key[ADPZ]|Digit0|Equal|Slash|BracketRight|NumpadAdd|Backspace|F(1|9|12))$/;
/** The key code of a key that an input method has taken. */
const COMPOSING = 229;

/** @param {KeyboardEvent} event A phone's keyboard gives its keys no place. */
const keyOf = (event) => into_sapp_keycode(event.code || event.key);

/** @param {HTMLCanvasElement} canvas */
export function listenForKeys(canvas) {
  /** @param {KeyboardEvent} event */
  function keyDown(event) {
    if ("failed" in document.body.dataset) return;
    event.stopPropagation();
    // Only between games may the focus leave: no key that is named then works a button.
    const isIdle = document.body.dataset.scene === "idle";
    if (event.key === "Tab") return isIdle || event.preventDefault();
    if (isIdle && event.key === "Enter" && event.target instanceof HTMLButtonElement) return;
    (field.hidden ? canvas : field).focus();
    if (event.metaKey) return;
    if (field.hidden) keyOnCanvas(event);
    else keyInField(event);
  }
  window.addEventListener("keydown", keyDown, { capture: true });
  /** @param {KeyboardEvent} event */
  function keyUp(event) {
    event.stopPropagation();
    wasm_exports?.key_up(keyOf(event), 0);
  }
  window.addEventListener("keyup", keyUp, { capture: true });
  canvas.focus();
}

/** @param {KeyboardEvent} event */
function keyOnCanvas(event) {
  const isTyping = !(event.ctrlKey || event.altKey) || event.getModifierState("AltGraph");
  const character = isTyping && [...event.key].length === 1 ? event.key.codePointAt(0) : 0;
  if (character || GAME_KEYS.test(event.code)) event.preventDefault();
  wasm_exports?.key_down(keyOf(event), 0, event.repeat);
  // The field opens a frame after its card.
  if (character) wasm_exports?.key_press(character);
}

/** @param {KeyboardEvent} event The field does the typing and deleting. */
function keyInField(event) {
  if (event.isComposing || event.keyCode === COMPOSING) return;
  if (/^F(1|9|12)$/.test(event.key)) event.preventDefault();
  if (event.key !== "Backspace") wasm_exports?.key_down(keyOf(event), 0, event.repeat);
}
