// Buttons, keys, the slider and playback.
import { byId, clamp, colour, counted, element, clearedContext, setText } from "./dom.js";
import { listenToKeys } from "./keys.js";
import { markKinds, stamp } from "./marks.js";
import { cases, countUpTo, divergences, standings } from "./timeline.js";
import { view } from "./view.js";

const slider = /** @type {HTMLInputElement} */ (byId("slider"));
const stepBox = /** @type {HTMLInputElement} */ (byId("step"));
const caseList = /** @type {HTMLSelectElement} */ (byId("case"));
const speedList = /** @type {HTMLSelectElement} */ (byId("speed"));

/** @type {number | null} The animation frame that is asked for, while playing. */
let playing = null;

function pause() {
  if (playing !== null) cancelAnimationFrame(playing);
  playing = null;
  setText(byId("play"), "Play");
}

function play() {
  if (view.pinned === view.case.last) view.pin(view.case.first);
  let [then, due] = [performance.now(), 0];
  /** @param {number} now */
  const frame = (now) => {
    due += (clamp(now - then, 0, 250) / 1000) * Number(speedList.value);
    if (due >= 1) view.pin(Math.min(view.case.last, view.pinned + Math.floor(due)));
    [then, due] = [now, due % 1];
    playing = requestAnimationFrame(frame);
    if (view.pinned === view.case.last) pause();
  };
  playing = requestAnimationFrame(frame);
  setText(byId("play"), "Pause");
}

/** @param {number | undefined} row */
function go(row) {
  pause();
  if (row !== undefined) view.pin(row);
}

const nextDivergence = () => divergences[countUpTo(divergences, view.pinned)];
const previousDivergence = () => divergences[countUpTo(divergences, view.pinned - 1) - 1];

/** @param {number} by */
function changeSpeed(by) {
  speedList.selectedIndex = clamp(speedList.selectedIndex + by, 0, speedList.length - 1);
}

/** @type {(import("./keys.js").Shortcut & {button?: string})[]} */
const ACTIONS = [
  { keys: ["ArrowLeft"], button: "back", act: (stride) => go(view.row - stride) },
  { keys: ["ArrowRight"], button: "forward", act: (stride) => go(view.row + stride) },
  { keys: [" "], button: "play", act: () => (playing === null ? play() : pause()) },
  { keys: ["n", "N"], button: "next", act: () => go(nextDivergence()) },
  { keys: ["p", "P"], button: "previous", act: () => go(previousDivergence()) },
  { keys: ["+", "="], button: "zoom-in", act: () => view.zoom(0.5) },
  { keys: ["-"], button: "zoom-out", act: () => view.zoom(2) },
  { keys: ["0"], button: "zoom-all", act: () => view.showAll() },
  { keys: ["Home"], act: () => go(view.case.first) },
  { keys: ["End"], act: () => go(view.case.last) },
  { keys: ["["], act: () => go(cases[cases.indexOf(view.case) - 1]?.first) },
  { keys: ["]"], act: () => go(cases[cases.indexOf(view.case) + 1]?.first) },
  { keys: [","], act: () => changeSpeed(-1) },
  { keys: ["."], act: () => changeSpeed(1) },
  { keys: ["/"], act: () => byId("search").focus() },
  { keys: ["?"], act: () => byId("help").togglePopover() },
];

function showStep() {
  stepBox.valueAsNumber = view.row - view.case.first;
}

function goToTypedStep() {
  const [step, { first, last }] = [Math.round(stepBox.valueAsNumber), view.case];
  if (Number.isNaN(step)) showStep();
  else go(clamp(first + step, first, last));
}

/** Shows where the case diverges, and which part of it the plots cover. */
function drawOverview() {
  const canvas = /** @type {HTMLCanvasElement} */ (byId("overview"));
  const [ctx, { first, last }] = [clearedContext(canvas), view.case];
  /** @param {number} row */
  const x = (row) => ((row - first) / Math.max(1, last - first)) * (canvas.clientWidth - 2);
  /** @param {string} fill @param {number} from @param {number} to */
  const bar = (fill, from, to) => {
    ctx.fillStyle = fill;
    ctx.fillRect(x(from), 0, x(to) - x(from) + 2, canvas.clientHeight);
  };
  bar(colour("span"), view.span.first, view.span.last);
  const fills = new Map([
    ["diverged", colour("diverged")],
    ["adrift", colour("diverged-band")],
  ]);
  standings.eachRun(view.case, (standing, from, to) =>
    bar(fills.get(standing) ?? "transparent", from, to),
  );
}

function drawLegend() {
  const chips = markKinds.map((kind) => {
    const icon = element("canvas", "");
    stamp(clearedContext(icon, 14, 14), kind, [[7, 7]]);
    const chip = element("button", "chip", icon, kind.name);
    chip.title = `At ${counted(kind.rows.length, "step")}. Click to show or hide.`;
    chip.ariaPressed = String(kind.isShown);
    chip.onclick = () => {
      kind.isShown = !kind.isShown;
      chip.ariaPressed = String(kind.isShown);
      view.notify("look");
    };
    return chip;
  });
  byId("marks").replaceChildren(...chips);
}

export function startControls() {
  for (const { button, act } of ACTIONS) if (button) byId(button).onclick = () => act(1);
  listenToKeys(ACTIONS);
  for (const { name, first, last } of cases) {
    const count = countUpTo(divergences, last) - countUpTo(divergences, first - 1);
    caseList.add(new Option(count > 0 ? `${name} (${counted(count, "divergence")})` : name));
  }
  caseList.onchange = () => go(cases[caseList.selectedIndex].first);
  slider.oninput = () => go(view.case.first + slider.valueAsNumber);
  stepBox.onfocus = () => {
    pause();
    stepBox.select();
  };
  stepBox.onchange = goToTypedStep;
  stepBox.onkeydown = ({ key }) => {
    if (key === "Escape") showStep();
    if (key === "Enter") stepBox.blur();
  };
  view.on(["case"], () => {
    caseList.selectedIndex = cases.indexOf(view.case);
    slider.max = stepBox.max = String(view.case.last - view.case.first);
    setText(byId("steps"), slider.max);
  });
  view.on(["row"], () => {
    slider.valueAsNumber = view.pinned - view.case.first;
    showStep();
    // A button that is really disabled would swallow the keys while it has the focus.
    byId("next").ariaDisabled = String(nextDivergence() === undefined);
    byId("previous").ariaDisabled = String(previousDivergence() === undefined);
  });
  view.on(["case", "span", "look"], drawOverview);
  new ResizeObserver(drawOverview).observe(slider);
  drawLegend();
  matchMedia("(prefers-color-scheme: dark)").onchange = () => {
    drawLegend();
    view.notify("look");
  };
}
