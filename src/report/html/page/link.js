// The page's address names the current step, so that a reload or a link comes back to it.
import { cases } from "./timeline.js";
import { view } from "./view.js";

/** Browsers refuse to change the address much more often than this. */
const LINK_PAUSE_MS = 300;

/** Gives `undefined` if the address names no step of this trace. */
export function linkedRow() {
  const given = new URLSearchParams(location.hash.slice(1));
  const found = cases.find(({ name }) => name === (given.get("case") ?? cases[0].name));
  const step = given.get("step") ?? "";
  if (!found || !/^\d+$/.test(step)) return undefined;
  return found.first + Number(step) <= found.last ? found.first + Number(step) : undefined;
}

export function startLink() {
  let [written, isPaused] = [view.pinned, false];
  const write = () => {
    if (isPaused || written === view.pinned) return;
    [written, isPaused] = [view.pinned, true];
    const step = String(view.pinned - view.case.first);
    history.replaceState(null, "", `#${new URLSearchParams({ case: view.case.name, step })}`);
    setTimeout(() => {
      isPaused = false;
      write();
    }, LINK_PAUSE_MS);
  };
  view.on(["row"], write);
  onhashchange = () => view.pin(linkedRow() ?? view.pinned);
}
