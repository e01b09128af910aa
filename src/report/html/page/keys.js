// Keys are shortcuts only where the control that has the focus has no use for them.
import { byId, canScroll } from "./dom.js";

/** @typedef {{keys: string[], act: (stride: number) => void}} Shortcut */

const TYPED_IN = "select, input:not([type=range])";
const SCROLLING_KEYS = ["Home", "End", " "];

/** @param {Element} focused @param {string} key */
function usesKey(focused, key) {
  if (focused.matches(TYPED_IN)) return true;
  if (focused.matches("button")) return key === " ";
  const isText = focused.matches("pre") || (focused !== document.body && canScroll(focused));
  return isText && SCROLLING_KEYS.includes(key);
}

/** @param {Shortcut[]} shortcuts */
export function listenToKeys(shortcuts) {
  document.onkeydown = (event) => {
    const [focused, { key }] = [/** @type {HTMLElement} */ (event.target), event];
    if (key === "Escape") return focused.blur();
    // Ctrl with Alt is how some keyboards type brackets.
    const isBrowsers = event.metaKey || event.ctrlKey !== event.altKey;
    const shortcut = shortcuts.find(({ keys }) => keys.includes(key));
    if (!shortcut || isBrowsers || usesKey(focused, key)) return;
    if (byId("report").matches(":popover-open")) return;
    event.preventDefault();
    shortcut.act(event.shiftKey ? 10 : 1);
  };
}
