// Elements. Text gets into the page only as text nodes, never as markup.

/** @param {string} id */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * Leaves text alone that is right already, which keeps a selection in it.
 * @param {Element} node
 * @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** @param {string} name A colour of the style sheet, in the current scheme. */
export function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/**
 * Clears a canvas, and gives a context for it that draws in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
export function clearedContext(canvas, width = canvas.clientWidth, height = canvas.clientHeight) {
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const ctx = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  ctx.scale(devicePixelRatio, devicePixelRatio);
  return ctx;
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.max(low, Math.min(high, value));
}

/** @param {Element} node */
export function canScroll(node) {
  const isBox = node === document.scrollingElement || getComputedStyle(node).overflowY === "auto";
  return isBox && node.scrollHeight > node.clientHeight + 1;
}

/**
 * Takes the wheel only where it is not needed for scrolling. Ctrl or a pinch always takes it.
 * @param {HTMLElement} node
 * @param {(event: WheelEvent, isSideways: boolean) => void} listener
 */
export function onSpareWheel(node, listener) {
  /** @param {Element | null} inner @returns {boolean} */
  const scrolls = (inner) => inner !== null && (canScroll(inner) || scrolls(inner.parentElement));
  /** @param {WheelEvent} event */
  const take = (event) => {
    const isSideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (!event.ctrlKey && !isSideways && scrolls(node)) return;
    event.preventDefault();
    listener(event, isSideways);
  };
  node.addEventListener("wheel", take, { passive: false });
}
