// A narrow screen has room for one panel beside the values. The style sheet hides the others.
import { byId } from "./dom.js";
import { view } from "./view.js";

/** @param {string} id */
function showPanel(id) {
  for (const tab of byId("tabs").querySelectorAll("button")) {
    tab.ariaPressed = String(tab.value === id);
    byId(tab.value).classList.toggle("behind", tab.value !== id);
  }
}

export function startTabs() {
  for (const tab of byId("tabs").querySelectorAll("button")) {
    if (document.getElementById(tab.value)) tab.onclick = () => showPanel(tab.value);
    else tab.remove();
  }
  showPanel("explanation-panel");
  view.on(["plots"], () => showPanel("plot-panel"));
}
