// The page's data, as `explain::timeline` and `report::html` write it, and look-ups in it.
import { byId } from "./dom.js";

/** @typedef {string | null} Value As spelled in a trace; null where it is not known. */
/** @typedef {Value | true | [string]} Answer It is `true` if as recorded, and a list if rounded. */
/**
 * @typedef {"start" | "equal" | "rounded" | "diverged" | "adrift" | "unjudged" | "not_run"
 *   | "not_ported"} Standing
 */
/** @typedef {"recorded" | "replayed"} Side */
/** @template T @typedef {{gaps: number[], values: T[]}} StoredTrack */
/** @typedef {{recorded: StoredTrack<Value>, replayed: StoredTrack<Answer>}} StoredColumn */
/**
 * @typedef {object} Overview
 * @property {string} status Of the whole trace on every engine, as in JSON reports.
 * @property {string} word
 * @property {string[]} totals
 * @property {string[]} caveats
 * @property {string} whole What `replay` prints.
 */
/**
 * @typedef {object} About
 * @property {string} trace
 * @property {string} engine
 * @property {Overview} overview
 * @property {{head: string, tail: string} | null} command What goes around `--case` and `--step`.
 * @property {(string | null)[]} caseOptions
 * @property {boolean} isFreeRun
 * @property {{name: string, isNumber: boolean}[]} fields
 * @property {{name: string, x: number, y: number, absent: number[] | null}[]} points
 * @property {number[] | null} view
 * @property {string | null} backdrop
 * @property {number | null} openingRow
 * @property {number[]} plot
 * @property {Record<number, string | undefined>} explanations
 */
/**
 * @typedef {object} StoredTimeline
 * @property {number} rows
 * @property {{name: string, first: number}[]} cases
 * @property {StoredColumn[]} fields
 * @property {StoredTrack<Value>} entry
 * @property {StoredColumn} result
 * @property {StoredColumn} calls
 * @property {StoredColumn} answers
 * @property {StoredColumn} digest
 * @property {StoredTrack<Standing>} standing
 * @property {number[]} divergences
 * @property {number[]} known
 * @property {StoredTrack<Value>} message
 */
/** @typedef {{name: string, first: number, last: number}} Case */

/** @type {[About, StoredTimeline]} */
export const [about, stored] = JSON.parse(byId("data").textContent ?? "");

/** @type {Side[]} */
export const SIDES = ["recorded", "replayed"];

/**
 * How many of the sorted rows are at or before `row`.
 * @param {ArrayLike<number>} rows
 * @param {number} row
 */
export function countUpTo(rows, row) {
  let [low, high] = [0, rows.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (rows[middle] <= row) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @template T */
class Track {
  /** @param {StoredTrack<T>} track */
  constructor({ gaps, values }) {
    let row = 0;
    this.rows = gaps.map((gap) => (row += gap));
    this.values = values;
  }

  /** @param {number} row */
  at(row) {
    return this.values[countUpTo(this.rows, row) - 1];
  }

  /**
   * Visits each stretch of equal values, with its first and last row.
   * @param {{first: number, last: number}} span
   * @param {(value: T, first: number, last: number) => void} visit
   */
  eachRun({ first, last }, visit) {
    for (let index = countUpTo(this.rows, first) - 1; this.rows[index] <= last; index++) {
      const end = Math.min(last, (this.rows[index + 1] ?? Infinity) - 1);
      visit(this.values[index], Math.max(first, this.rows[index]), end);
    }
  }
}

export class Column {
  /** @param {string} name @param {boolean} isNumber @param {StoredColumn} tracks */
  constructor(name, isNumber, tracks) {
    this.name = name;
    this.isNumber = isNumber;
    this.recorded = new Track(tracks.recorded);
    this.replayed = new Track(tracks.replayed);
  }

  /** @param {Side} side @param {number} row */
  at(side, row) {
    const value = this[side].at(row);
    return value === true ? this.recorded.at(row) : spelled(value);
  }

  /** @param {number} row */
  differsAt(row) {
    return typeof this.replayed.at(row) === "string" && this.recorded.at(row) !== null;
  }

  /** @param {number} row Tells whether the trace's value changes in it. */
  changesAt(row) {
    const [before, now] = [this.recorded.at(row - 1), this.recorded.at(row)];
    return row > caseAt(row).first && before !== null && now !== null && before !== now;
  }

  /** @param {number} row */
  isRoundedAt(row) {
    return Array.isArray(this.replayed.at(row));
  }

  /** @param {Case} span Gives each value that either side has in it. */
  valuesIn(span) {
    /** @type {Set<string>} */
    const found = new Set();
    for (const side of SIDES) {
      this[side].eachRun(span, (value) => {
        if (value !== true && value !== null) found.add(spelled(value) ?? "");
      });
    }
    return [...found];
  }

  /**
   * A number to draw for each step of a case, on each side.
   * @param {Case} span
   */
  curves(span, measure = toNumber) {
    /** @type {(number | null)[]} */
    const recorded = new Array(span.last - span.first + 1).fill(null);
    /** @param {typeof recorded} curve @returns {Parameters<Column["replayed"]["eachRun"]>[1]} */
    const filling = (curve) => (value, first, last) => {
      if (value === true) return;
      const text = spelled(value);
      curve.fill(text === null ? null : measure(text), first - span.first, last - span.first + 1);
    };
    this.recorded.eachRun(span, filling(recorded));
    const replayed = recorded.slice();
    this.replayed.eachRun(span, filling(replayed));
    return { recorded, replayed };
  }
}

/** @param {Value | [string]} value */
function spelled(value) {
  return Array.isArray(value) ? value[0] : value;
}

/**
 * Of several results, this gives the first. A float that is no number is spelled as its bytes.
 * @param {string} text
 */
export function toNumber(text) {
  return /^-?\d+(\.\d*)?(e[-+]?\d+)?( |$)/i.test(text) ? parseFloat(text) : null;
}

export const fields = about.fields.map(
  ({ name, isNumber }, index) => new Column(name, isNumber, stored.fields[index]),
);
export const results = new Column("result", false, stored.result);
export const calls = new Column("calls", false, stored.calls);
/** These have a value only in the steps where they are what differs. */
export const extras = [
  new Column("answers", false, stored.answers),
  new Column("digest", false, stored.digest),
];
export const columns = [results, calls, ...fields, ...extras];
export const messages = new Track(stored.message);
export const entries = new Track(stored.entry);
export const standings = new Track(stored.standing);
export const { divergences } = stored;

/** @param {number} row */
export function isDivergence(row) {
  return divergences[countUpTo(divergences, row) - 1] === row;
}

const caseStarts = stored.cases.map(({ first }) => first);

/** @type {Case[]} */
export const cases = stored.cases.map(({ name, first }, index) => ({
  name,
  first,
  last: (caseStarts[index + 1] ?? stored.rows) - 1,
}));

/** @param {number} row */
export function caseAt(row) {
  return cases[countUpTo(caseStarts, row) - 1];
}
