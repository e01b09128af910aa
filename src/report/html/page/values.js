// Every field at the current step, on both sides. It is also where fields are found and plotted.
import { byId, counted, element, setText } from "./dom.js";
import { calls, columns, extras, results, SIDES } from "./timeline.js";
import { view } from "./view.js";

/** @typedef {import("./timeline.js").Column} Column */

const MOST_LINES = 1000;
const RANKS = ["differs", "rounded", "changed", "steady"];

const search = /** @type {HTMLInputElement} */ (byId("search"));

/** @param {Column} column Gives an index into `RANKS`. */
function rank(column) {
  if (column.differsAt(view.row)) return 0;
  if (column.isRoundedAt(view.row)) return 1;
  const isOfStep = column === results || column === calls;
  return (isOfStep ? column.at("recorded", view.row) : column.changesAt(view.row)) ? 2 : 3;
}

function matches() {
  const words = search.value.toLowerCase().split(/\s+/);
  const present = columns.filter((it) => !extras.includes(it) || it.differsAt(view.row));
  const found = present.filter(({ name }) =>
    words.every((word) => name.toLowerCase().includes(word)),
  );
  return found.map((column) => ({ column, rank: rank(column) })).sort((a, b) => a.rank - b.rank);
}

/** @param {Column} column */
function makeLine(column) {
  const parts = column.name.split(/(?=\.)|(?<=_)/);
  const name = element("button", "plain", ...parts.flatMap((part) => [part, element("wbr", "")]));
  name.title = "Plot this field, or remove its plot";
  name.onclick = () => view.togglePlot(column);
  const cells = SIDES.map((side) => element("td", side));
  return { name, cells, line: element("tr", "", element("th", "", name), ...cells) };
}

/** @type {Map<Column, ReturnType<typeof makeLine>>} */
const lines = new Map();

/** @param {{column: Column, rank: number}} match */
function filledLine({ column, rank }) {
  const parts = lines.get(column) ?? makeLine(column);
  lines.set(column, parts);
  if (parts.line.className !== RANKS[rank]) parts.line.className = RANKS[rank];
  parts.name.ariaPressed = String(view.plotted.has(column));
  SIDES.forEach((side, index) => setText(parts.cells[index], column.at(side, view.row) ?? "–"));
  return parts.line;
}

function showValues() {
  const [body, found] = [byId("values"), matches()];
  const wanted = found.slice(0, MOST_LINES).map(filledLine);
  // Few lines move from step to step, and the rest need no new layout.
  const kept = new Set(/** @type {Element[]} */ (wanted));
  for (const line of [...body.children]) if (!kept.has(line)) line.remove();
  let after = null;
  for (const line of wanted.toReversed()) {
    if (!line.parentNode || line.nextSibling !== after) body.insertBefore(line, after);
    after = line;
  }
  const differing = columns.filter((it) => it.differsAt(view.row)).length;
  const missed = differing - found.filter(({ rank }) => rank === 0).length;
  setText(
    byId("missed"),
    missed > 0 ? `The search hides ${counted(missed, "differing value")}.` : "",
  );
  const hidden = found.length - wanted.length;
  const more = hidden > 0 ? `${counted(hidden, "more field")}: search to see them.` : "";
  setText(byId("values-note"), found.length === 0 ? "No field has such a name." : more);
}

export function startValues() {
  view.on(["row", "plots"], showValues);
  const scrollToTop = () => byId("scroller").scrollTo(0, 0);
  view.on(["arrival"], scrollToTop);
  byId("rounded-key").hidden = !columns.some((it) => it.replayed.values.some(Array.isArray));
  search.oninput = () => {
    showValues();
    scrollToTop();
  };
  search.onkeydown = ({ key }) => {
    if (key !== "Enter" && key !== "Escape") return;
    const found = matches().map(({ column }) => column);
    const best =
      found.find(({ name }) => name.toLowerCase() === search.value.trim().toLowerCase()) ??
      found[0];
    if (key === "Enter" && best && !view.plotted.has(best)) view.togglePlot(best);
    search.value = "";
    search.blur();
    showValues();
  };
}
