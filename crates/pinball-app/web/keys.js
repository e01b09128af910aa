// Keys for the game. gl.js's own handler would keep Tab and F5 from the browser, let Ctrl-0 zoom
// the page while the left flipper is up, and type some signs as on a US keyboard.

const GAME_KEYS =
  /^(Space|(Numpad)?Enter|Arrow\w+|Key[ADPZ]|Digit0|Equal|Slash|BracketRight|NumpadAdd|Backspace|F(1|9|12))$/;

/** @param {HTMLCanvasElement} canvas */
export function listenForKeys(canvas) {
  /** @param {KeyboardEvent} event */
  function keyDown(event) {
    // After a click beside the canvas, the next key brings the game back.
    if (event.target === document.body && event.code !== "Tab") canvas.focus();
    if (document.activeElement !== canvas) return;
    event.stopPropagation();
    const isTyping = !(event.ctrlKey || event.altKey) || event.getModifierState("AltGraph");
    const character = isTyping && [...event.key].length === 1 ? event.key.codePointAt(0) : 0;
    if (event.metaKey) return;
    if (character || GAME_KEYS.test(event.code)) event.preventDefault();
    wasm_exports?.key_down(into_sapp_keycode(event.code), 0, event.repeat);
    if (character) wasm_exports?.key_press(character);
  }
  window.addEventListener("keydown", keyDown, { capture: true });
  // The release of a held key would go to whatever has the focus next.
  canvas.addEventListener("blur", () => wasm_exports?.focus(false));
  canvas.focus();
}
