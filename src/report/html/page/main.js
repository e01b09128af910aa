// Starts the parts of the page, at the step that `inspect` explained.
import { startControls } from "./controls.js";
import { startPlots } from "./plots.js";
import { startScene } from "./scene.js";
import { about, divergences } from "./timeline.js";
import { startValues } from "./values.js";
import { startVerdict } from "./verdict.js";
import { view } from "./view.js";

startVerdict();
startControls();
startScene();
startPlots();
startValues();
view.open(about.openingRow ?? divergences[0] ?? 0);
