// Fields against time, one above the other.
import { chartFrame, shownSteps, WHOLE_TICKS } from "./axis.js";
import { byId, clamp, colour, element, setText } from "./dom.js";
import { drawMarks, hasFewValues } from "./marks.js";
import { listenToPointer, zoomToSelection } from "./pointer.js";
import { results, standings, toNumber } from "./timeline.js";
import { view } from "./view.js";

/** @typedef {import("./timeline.js").Column} Column */

const PLOT_HEIGHTS = { least: 72, most: 265, heading: 22 };
const FEW_STEPS = 12;
const LONGEST_LABEL = 9;

class Plot {
  #playhead = element("div", "playhead");
  #recorded = element("span", "recorded");
  #replayed = element("span", "replayed");

  /** @param {Column} column @param {number[]} steps */
  constructor(column, steps) {
    this.column = column;
    const close = element("button", "plain", "×");
    close.ariaLabel = close.title = `Remove the plot of ${column.name}`;
    close.onclick = () => view.togglePlot(column);
    const name = element("b", "", column.name);
    const heading = element("figcaption", "", name, this.#recorded, this.#replayed, close);
    const figure = byId("plots").appendChild(element("figure", "", heading));
    const labels = levelsOf(column);
    const levels = new Map(labels?.map((text, level) => [text, level]));
    const curves = column.curves(view.case, labels ? (text) => levels.get(text) ?? null : toNumber);
    const options = this.#options(labels);
    this.chart = new uPlot(options, [steps, curves.recorded, whereApart(curves)], figure);
    this.chart.over.append(this.#playhead);
    listenToPointer(this.chart);
  }

  /** @param {string[] | null} labels @returns {uPlot.Options} */
  #options(labels) {
    const isState = labels !== null || hasFewValues(this.column.recorded.values);
    const line = isState ? { paths: uPlot.paths.stepped?.({ align: 1 }) } : {};
    const points = { show: false, filter: dottedSteps };
    /** @type {uPlot.Axis.Values} */
    const values = (_, ticks) =>
      ticks.map((tick) => (labels ? shortened(labels[tick] ?? "") : tickText(tick)));
    return {
      ...this.#size(),
      ...chartFrame(
        { size: 0, values: () => [] },
        { values, ...(labels && { incrs: WHOLE_TICKS }) },
        6,
      ),
      cursor: {
        x: false,
        y: false,
        points: { show: false },
        drag: { setScale: false, dist: 4 },
        bind: { dblclick: () => null },
      },
      series: [
        {},
        {
          ...line,
          stroke: () => colour("recorded"),
          width: 2,
          points: { ...points, size: 7, fill: () => colour("recorded") },
        },
        {
          ...line,
          stroke: () => colour("replayed"),
          width: 1.5,
          dash: [5, 2],
          points: { ...points, size: 10, width: 2, fill: "transparent" },
        },
      ],
      hooks: {
        drawClear: [shadeDivergences],
        draw: [markCurve, () => this.showRow()],
        setSelect: [zoomToSelection],
      },
    };
  }

  #size() {
    const { clientWidth, clientHeight } = byId("plots");
    const { least, most, heading } = PLOT_HEIGHTS;
    const share = Math.floor(clientHeight / view.plotted.size);
    return { width: clientWidth, height: clamp(share, least, most) - heading };
  }

  resize() {
    this.chart.setSize(this.#size());
  }

  showSpan() {
    const [min, max] = shownSteps();
    this.chart.setScale("x", { min, max });
  }

  showRow() {
    const [min, max] = shownSteps();
    const share = (view.row - view.case.first - min) / (max - min);
    this.#playhead.hidden = share < 0 || share > 1;
    this.#playhead.style.left = `${share * 100}%`;
    const [recorded, replayed] = [
      this.column.at("recorded", view.row),
      this.column.at("replayed", view.row),
    ];
    setText(this.#recorded, recorded ?? "");
    setText(this.#replayed, replayed === recorded ? "" : (replayed ?? ""));
  }
}

/**
 * The engine's curve, left out where it would only blur the trace's.
 * @param {ReturnType<Column["curves"]>} curves
 */
function whereApart({ recorded, replayed }) {
  /** @param {number} step */
  const differs = (step) => recorded[step] !== replayed[step];
  return replayed.map((value, step) =>
    differs(step - 1) || differs(step) || differs(step + 1) ? value : null,
  );
}

/**
 * Gives the values in order if each needs a level of its own, and `null` if they are numbers.
 * @param {Column} column
 */
function levelsOf(column) {
  if (column.isNumber) return null;
  const texts = column.valuesIn(view.case);
  if (column === results && texts.some((text) => toNumber(text) !== null)) return null;
  return texts.sort(new Intl.Collator("en", { numeric: true }).compare);
}

/**
 * Each of a few steps gets a dot, and so does a value between two gaps, which has no line.
 * @param {uPlot} chart
 * @param {number} series
 */
function dottedSteps(chart, series) {
  const [curve, [first, last]] = [chart.data[series], shownSteps()];
  /** @param {number} step */
  const has = (step) => typeof curve[step] === "number";
  const dotted = [];
  for (let step = first; step <= last; step++) {
    const isLone = !has(step - 1) && !has(step + 1);
    if (has(step) && (isLone || last - first <= FEW_STEPS)) dotted.push(step);
  }
  return dotted;
}

/** @param {string} text */
function shortened(text) {
  return text.length > LONGEST_LABEL ? `${text.slice(0, LONGEST_LABEL - 1)}…` : text;
}

/** @param {number} tick */
function tickText(tick) {
  const text = String(Number(tick.toPrecision(12)));
  return text.length > LONGEST_LABEL ? tick.toExponential(2) : text;
}

/** @param {uPlot} chart */
function shadeDivergences(chart) {
  const { ctx, bbox } = chart;
  /** @param {number} row */
  const x = (row) =>
    clamp(chart.valToPos(row - view.case.first, "x", true), bbox.left, bbox.left + bbox.width);
  const fills = new Map([
    ["diverged", colour("diverged-band")],
    ["adrift", colour("diverged-wash")],
  ]);
  ctx.save();
  standings.eachRun(view.span, (standing, first, last) => {
    const fill = fills.get(standing);
    if (!fill) return;
    ctx.fillStyle = fill;
    ctx.fillRect(
      x(first - 0.5),
      bbox.top,
      Math.max(1, x(last + 0.5) - x(first - 0.5)),
      bbox.height,
    );
  });
  ctx.restore();
}

/** @param {uPlot} chart */
function markCurve(chart) {
  const { ctx } = chart;
  ctx.save();
  ctx.scale(uPlot.pxRatio, uPlot.pxRatio);
  drawMarks(
    ctx,
    view.span,
    (row) => {
      const step = row - view.case.first;
      const value = chart.data[1][step] ?? null;
      if (value === null) return null;
      return [chart.valToPos(step, "x", true), chart.valToPos(value, "y", true)].map(
        (it) => it / uPlot.pxRatio,
      );
    },
    30,
  );
  ctx.restore();
}

export function startPlots() {
  /** @type {Plot[]} */
  let plots = [];
  view.on(["case", "plots"], () => {
    plots.forEach(({ chart }) => chart.destroy());
    byId("plots").replaceChildren();
    byId("plots").scrollTo(0, 0);
    const steps = [...Array(view.case.last - view.case.first + 1).keys()];
    plots = [...view.plotted].map((column) => new Plot(column, steps));
  });
  view.on(["span"], () => plots.forEach((plot) => plot.showSpan()));
  view.on(["row"], () => plots.forEach((plot) => plot.showRow()));
  view.on(["look"], () => plots.forEach(({ chart }) => chart.redraw(false)));
  new ResizeObserver(() => plots.forEach((plot) => plot.resize())).observe(byId("plots"));
}
