// What is being looked at. The parts of the page change it here, and listen for changes.
import { clamp } from "./dom.js";
import {
  about,
  caseAt,
  cases,
  columns,
  divergences,
  fields,
  isDivergence,
  results,
  stored,
} from "./timeline.js";

/**
 * An `arrival` is at a divergence or in another case, which should then be read from the top.
 * @typedef {"case" | "span" | "row" | "arrival" | "plots" | "look"} Change
 */

const NARROWEST_SPAN = 4;
/** A longer case opens on this many steps, so that its curves can be read. */
const FIRST_SPAN = 400;
const PLOTS_AT_FIRST = 3;

function firstPlots() {
  const differing = columns.filter((it) => divergences.length > 0 && it.differsAt(divergences[0]));
  const stated = [...fields, results].filter((it) => it.recorded.values.some(Boolean));
  const busiest = stated.toSorted((a, b) => b.recorded.rows.length - a.recorded.rows.length);
  const named = about.plot.map((index) => fields[index]);
  const usual = named.length > 0 ? named : busiest.slice(0, PLOTS_AT_FIRST);
  return new Set([...differing.slice(0, 1), ...usual]);
}

class View {
  case = cases[0];
  /** The rows that the plots and the path cover. */
  span = { first: 0, last: cases[0].last };
  /** Where the keys and the slider are. */
  pinned = 0;
  /** @type {number | null} */
  pointed = null;
  plotted = firstPlots();
  #changes = new EventTarget();

  get row() {
    return this.pointed ?? this.pinned;
  }

  /** @param {Change[]} changes @param {() => void} listener */
  on(changes, listener) {
    for (const change of changes) this.#changes.addEventListener(change, listener);
  }

  /** @param {Change[]} changes */
  notify(...changes) {
    for (const change of changes) this.#changes.dispatchEvent(new Event(change));
  }

  /** @param {number} row Goes to its case. */
  open(row) {
    this.pinned = row;
    this.case = caseAt(row);
    this.span = this.#within(row - FIRST_SPAN / 2, FIRST_SPAN);
    this.notify("case", "row", "arrival");
  }

  /** @param {number} row */
  pin(row) {
    this.pinned = clamp(row, 0, stored.rows - 1);
    this.pointed = null;
    const { first, last } = this.span;
    if (caseAt(this.pinned) !== this.case) return this.open(this.pinned);
    if (this.pinned < first || this.pinned > last) {
      this.show(this.pinned - (last - first) / 2, last - first);
    }
    this.notify("row");
    if (isDivergence(this.pinned)) this.notify("arrival");
  }

  /** @param {number | null} row */
  point(row) {
    if (row === this.pointed) return;
    this.pointed = row;
    this.notify("row");
  }

  /** @param {number} from @param {number} length */
  show(from, length) {
    this.span = this.#within(from, length);
    this.notify("span");
  }

  /** @param {number} from @param {number} length */
  #within(from, length) {
    const { first, last } = this.case;
    const width = Math.min(last - first, Math.max(NARROWEST_SPAN, Math.round(length)));
    const start = clamp(Math.round(from), first, last - width);
    return { first: start, last: start + width };
  }

  /** @param {number} factor Above 1 shows more. */
  zoom(factor, around = this.row) {
    const { first, last } = this.span;
    const length = (factor > 1 ? Math.ceil : Math.floor)((last - first) * factor);
    const actual = Math.max(NARROWEST_SPAN, length) / Math.max(1, last - first);
    this.show(around - (around - first) * actual, length);
  }

  showAll() {
    this.show(this.case.first, Infinity);
  }

  /** @param {import("./timeline.js").Column} column */
  togglePlot(column) {
    if (!this.plotted.delete(column)) this.plotted = new Set([column, ...this.plotted]);
    this.notify("plots");
  }
}

export const view = new View();
