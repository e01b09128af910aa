// What the page says in words: about the whole trace, and about the current step.
import { byId, counted, element, setText } from "./dom.js";
import {
  about,
  cases,
  columns,
  countUpTo,
  divergences,
  entries,
  fields,
  isDivergence,
  messages,
  standings,
  stored,
} from "./timeline.js";
import { view } from "./view.js";

const knownRows = new Set(stored.known);

function showOverview() {
  const { status, word, totals, caveats, whole } = about.overview;
  document.title = `${about.trace} · parity16`;
  setText(byId("trace"), about.trace);
  setText(byId("status"), word);
  byId("status").className = status;
  setText(byId("totals"), totals.join("\n"));
  if (caveats.length > 0) byId("caveats").append(element("span", "", caveats.join(" · ")));
  setText(byId("whole"), whole);
  setText(byId("mode"), about.isFreeRun ? "free run" : "injected after each divergence");
  byId("mode").classList.toggle("usual", !about.isFreeRun);
  for (const name of document.querySelectorAll(".engine")) setText(name, about.engine);
}

/** @param {number} row */
function headline(row) {
  const what = counted(columns.filter((column) => column.differsAt(row)).length, "value");
  const standing = standings.at(row);
  if (isDivergence(row)) {
    const place = `${countUpTo(divergences, row)} of ${divergences.length}`;
    if (standing !== "diverged") return `Divergence ${place}, of the emulator`;
    return `Divergence ${place}, in ${what}${knownRows.has(row) ? ", known" : ""}`;
  }
  const isPartial = () => fields.some((field) => field.at("recorded", row) === null);
  switch (standing) {
    case "start":
      return "The case starts from this state";
    case "equal":
      return isPartial() ? "Equal in what the trace has" : "Equal";
    case "rounded":
      return "Equal only at the printed precision";
    case "adrift":
      return `Differs in ${what}, after the case has diverged`;
    case "not_ported":
      return "Not ported";
    case "not_run":
      return `Not run: the ${about.engine} ${messages.at(row) ? "failed" : "has stopped"}`;
    default:
      return "Could not judge";
  }
}

/** @param {number} row */
function commandHint(row) {
  const option = about.caseOptions[cases.indexOf(view.case)];
  if (!about.command || !option) return null;
  const { head, tail } = about.command;
  return `To have this step explained, run:\n${head} ${option} --step ${row - view.case.first}${tail}`;
}

/** @param {number} row Gives what is said in place of an explanation that the page lacks. */
function substitute(row) {
  const latest = divergences[countUpTo(divergences, row) - 1] ?? -1;
  const hasRun = !["start", "not_run"].includes(standings.at(row));
  const parts = [messages.at(row), hasRun ? commandHint(row) : null];
  if (latest === row) {
    parts.unshift("This page explains only the first divergences.");
  } else if (latest >= view.case.first) {
    const step = latest - view.case.first;
    parts.push(`The latest divergence was at step ${step}.`, about.explanations[latest] ?? null);
  } else parts.push(about.overview.whole);
  return parts.filter(Boolean).join("\n\n");
}

export function startVerdict() {
  showOverview();
  const box = byId("explanation");
  view.on(["row"], () => {
    const { row } = view;
    setText(byId("entry"), entries.at(row) ?? "");
    setText(byId("standing"), headline(row));
    byId("standing").className = isDivergence(row) ? "diverged" : standings.at(row);
    box.classList.toggle("past", !isDivergence(row) && !(row in about.explanations));
    setText(box, about.explanations[row] ?? substitute(row));
  });
  view.on(["arrival"], () => box.scrollTo(0, 0));
}
