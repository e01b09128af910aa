// Events and state changes in the trace, each kind with its own colour and shape.
import { colour } from "./dom.js";
import { calls, countUpTo, fields, stored } from "./timeline.js";

/** A field with at most this many values is a state. */
const FEW_VALUES = 8;
const KINDS_SHOWN_FIRST = 6;
const MARK_COLOURS = 4;
const MARK_SPACING = 9;

/** Each shape lists x and y of its corners. Five shapes in four colours tell 20 kinds apart. */
const SHAPES = [
  [0, -5, 5, 4, -5, 4],
  [0, -5.5, 5, 0, 0, 5.5, -5, 0],
  [-4, -4, 4, -4, 4, 4, -4, 4],
  [0, 5, 5, -4, -5, -4],
  [-2, -5, 2, -5, 2, -2, 5, -2, 5, 2, 2, 2, 2, 5, -2, 5, -2, 2, -5, 2, -5, -2, -2, -2],
];

/**
 * @typedef {object} MarkKind
 * @property {string} name
 * @property {number[]} rows
 * @property {import("./timeline.js").Column[]} fields Those that it is a change of.
 * @property {number} style
 * @property {boolean} isShown
 */

/** @param {string} name */
const familyOf = (name) => name.replaceAll(/\[\d+\]/g, "[]");

function findKinds() {
  /** @type {Map<string, Set<number>>} */
  const found = new Map();
  /** @param {string} name @param {number} row */
  const add = (name, row) => found.set(name, (found.get(name) ?? new Set()).add(row));
  calls.recorded.eachRun({ first: 0, last: stored.rows - 1 }, (text, first, last) => {
    for (const event of text ? text.split("|") : []) {
      for (let row = first; row <= last; row++) add(`${event.split(" ")[0]}()`, row);
    }
  });
  for (const field of fields.filter(({ recorded }) => hasFewValues(recorded.values))) {
    for (const row of field.recorded.rows) if (field.changesAt(row)) add(familyOf(field.name), row);
  }
  return [...found].map(([name, rows]) => ({ name, rows: [...rows].sort((a, b) => a - b) }));
}

/** @param {unknown[]} values */
export function hasFewValues(values) {
  const seen = new Set();
  return values.every((value) => seen.add(value).size <= FEW_VALUES);
}

/** @type {MarkKind[]} */
export const markKinds = findKinds().map((kind, style) => ({
  ...kind,
  fields: fields.filter(({ name }) => familyOf(name) === kind.name),
  style,
  isShown: style < KINDS_SHOWN_FIRST && kind.rows.length <= Math.max(20, stored.rows / 8),
}));

/**
 * @param {CanvasRenderingContext2D} ctx
 * @param {MarkKind} kind
 * @param {Iterable<number[]>} spots
 */
export function stamp(ctx, { style }, spots) {
  const corners = SHAPES[style % SHAPES.length];
  ctx.fillStyle = colour(`mark-${style % MARK_COLOURS}`);
  ctx.strokeStyle = colour("panel");
  ctx.lineWidth = 1;
  for (const [x, y] of spots) {
    ctx.beginPath();
    for (let at = 0; at < corners.length; at += 2) ctx.lineTo(x + corners[at], y + corners[at + 1]);
    ctx.closePath();
    ctx.fill();
    ctx.stroke();
  }
}

/**
 * Draws the marks of some rows. Those that would cover each other appear on zooming in.
 * @param {CanvasRenderingContext2D} ctx
 * @param {{first: number, last: number}} span
 * @param {(row: number, kind: MarkKind) => number[] | null} spotOf
 */
export function drawMarks(ctx, { first, last }, spotOf, spacing = MARK_SPACING) {
  for (const kind of markKinds.filter(({ isShown }) => isShown)) {
    const spots = new Map();
    for (const row of kind.rows.slice(
      countUpTo(kind.rows, first - 1),
      countUpTo(kind.rows, last),
    )) {
      const spot = spotOf(row, kind);
      if (spot) spots.set(spot.map((place) => Math.floor(place / spacing)).join(), spot);
    }
    stamp(ctx, kind, spots.values());
  }
}
