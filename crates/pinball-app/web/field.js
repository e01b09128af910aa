// A real text field over the card's, which brings a phone's keyboard, input methods and pasting.
// The game keeps the name: each change is typed into it as keys, in order with the other keys.

export const field = /** @type {HTMLInputElement} */ (document.getElementById("name"));

/** More than any name has. */
const ERASURES = 32;

let isComposing = false;

/**
 * @param {number[]} box Left, top, width and height.
 * @param {string} name
 * @param {boolean} isSelected
 */
export function showField(box, name, isSelected) {
  const [left, top, width, height] = box.map((it) => `${it}px`);
  // An iPhone zooms in on smaller letters.
  const fontSize = `max(16px, ${height} / 2)`;
  Object.assign(field.style, { left, top, width, height, fontSize });
  const isNew = field.hidden || (!isComposing && field.value !== name);
  if (!isNew) return;
  [field.hidden, field.value] = [false, name];
  field.focus();
  if (isSelected) field.select();
}

/** @param {HTMLElement} successor It takes the focus. */
export function hideField(successor) {
  if (field.hidden) return;
  if (document.activeElement === field) successor.focus();
  [field.hidden, isComposing] = [true, false];
}

field.addEventListener("compositionstart", () => (isComposing = true));
field.addEventListener("compositionend", () => (isComposing = false));
// The Space that closed the card before must not replace the name that is offered.
field.addEventListener("beforeinput", (event) => {
  if (event.data === " " && field.selectionStart === 0) event.preventDefault();
});
field.addEventListener("input", () => {
  const backspace = into_sapp_keycode("Backspace");
  for (let count = 0; count < ERASURES; count++) {
    wasm_exports?.key_down(backspace, 0, false);
    wasm_exports?.key_up(backspace, 0);
  }
  for (const character of field.value.normalize()) {
    wasm_exports?.key_press(character.codePointAt(0) ?? 0);
  }
});
// gl.js would keep it from the field.
field.addEventListener("paste", (event) => event.stopPropagation());
