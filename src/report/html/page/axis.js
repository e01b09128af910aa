// The axes that all plots share. The steps are labelled once, below the plots that scroll.
import { byId, colour } from "./dom.js";
import { view } from "./view.js";

const AXIS_HEIGHT = 22;
const VALUE_AXIS_WIDTH = 68;

export const WHOLE_TICKS = [...Array(10).keys()].flatMap((power) =>
  [1, 2, 5].map((it) => it * 10 ** power),
);

/** @returns {[number, number]} */
export function shownSteps() {
  const first = view.span.first - view.case.first;
  return [first, Math.max(first + 1, view.span.last - view.case.first)];
}

/**
 * The options that line a chart up with the others.
 * @param {uPlot.Axis} steps
 * @param {uPlot.Axis} values
 * @param {number} margin Above and below.
 * @returns {Pick<uPlot.Options, "padding" | "legend" | "scales" | "axes">}
 */
export function chartFrame(steps, values, margin) {
  const axis = {
    stroke: () => colour("faint"),
    grid: { stroke: () => colour("line"), width: 1 },
    ticks: { show: false },
    font: "11px system-ui",
  };
  return {
    padding: [margin, 28, margin, 0],
    legend: { show: false },
    scales: { x: { time: false, range: shownSteps } },
    axes: [
      { ...axis, incrs: WHOLE_TICKS, space: 70, ...steps },
      { ...axis, space: 16, size: VALUE_AXIS_WIDTH, ...values },
    ],
  };
}

export function startAxis() {
  const size = () => ({ width: byId("plots").clientWidth, height: AXIS_HEIGHT });
  const options = {
    ...size(),
    ...chartFrame({ size: AXIS_HEIGHT - 1 }, { values: () => [], grid: { show: false } }, 0),
    cursor: { show: false },
    series: [{}, {}],
  };
  // Without data, uPlot would leave out the axes.
  const ends = [0, 1];
  const chart = new uPlot(options, [ends, ends], byId("axis"));
  view.on(["case", "span"], () => {
    chart.setData([shownSteps(), ends]);
  });
  view.on(["look"], () => chart.redraw(false));
  new ResizeObserver(() => chart.setSize(size())).observe(byId("plots"));
}
