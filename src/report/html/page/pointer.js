// What the pointer and the wheel do on a plot.
import { clamp, onSpareWheel } from "./dom.js";
import { view } from "./view.js";

/** @param {uPlot} chart */
export function zoomToSelection(chart) {
  const { left, width } = chart.select;
  if (width === 0) return;
  const [from, to] = [chart.posToVal(left, "x"), chart.posToVal(left + width, "x")];
  chart.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
  view.show(view.case.first + from, to - from);
}

/** @param {uPlot} chart */
export function listenToPointer(chart) {
  const { over } = chart;
  /** @param {MouseEvent} event */
  const rowAt = ({ clientX }) => {
    const step = Math.round(chart.posToVal(clientX - over.getBoundingClientRect().left, "x"));
    return clamp(view.case.first + step, view.span.first, view.span.last);
  };
  over.onpointermove = (event) => view.point(rowAt(event));
  over.onpointerleave = () => view.point(null);
  over.onclick = (event) => view.pin(rowAt(event));
  over.ondblclick = () => view.showAll();
  onSpareWheel(over, (event, isSideways) => {
    if (!isSideways) return view.zoom(2 ** clamp(event.deltaY / 250, -1, 1), rowAt(event));
    const { first, last } = view.span;
    const by = Math.sign(event.deltaX || event.deltaY) * Math.ceil((last - first) / 10);
    view.show(first + by, last - first);
  });
}
