// Starts the parts of the page, at the step that its address names or `inspect` explained.
import { startAxis } from "./axis.js";
import { startControls } from "./controls.js";
import { linkedRow, startLink } from "./link.js";
import { startPlots } from "./plots.js";
import { startScene } from "./scene.js";
import { startTabs } from "./tabs.js";
import { about, divergences } from "./timeline.js";
import { startValues } from "./values.js";
import { startVerdict } from "./verdict.js";
import { view } from "./view.js";

startVerdict();
startControls();
startScene();
startTabs();
startAxis();
startPlots();
startValues();
view.open(linkedRow() ?? about.openingRow ?? divergences[0] ?? 0);
startLink();
