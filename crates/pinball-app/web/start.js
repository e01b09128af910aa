// Starts the game, or says why it cannot run. gl.js's own loader tells only the console.

import { prefersGerman, say, speak } from "./words.js";

const canvas = /** @type {HTMLCanvasElement} */ (document.getElementById("glcanvas"));

/** @type {(words: string, cause?: unknown) => void} */
function fail(words, cause = "") {
  document.body.dataset.failed = "";
  const detail = /** @type {HTMLElement} */ (document.getElementById("cause"));
  delete detail.dataset.say;
  detail.textContent = String(cause);
  say("state", words);
}

async function download() {
  const [response] = await Promise.all([fetch("pinball.wasm"), import("./page.js")]);
  if (!response.ok) throw new Error(`pinball.wasm: HTTP ${response.status}`);
  return (await WebAssembly.instantiate(await response.arrayBuffer(), importObject)).instance;
}

/** @param {WebAssembly.Instance} game */
function run({ exports }) {
  // Phones take WebGL away when they are short of memory.
  canvas.addEventListener("webglcontextlost", () => fail("stopped", "WebGL"));
  window.addEventListener("error", ({ error }) => {
    if (error instanceof WebAssembly.RuntimeError) fail("stopped", error);
  });
  Object.assign(window, { wasm_memory: exports.memory, wasm_exports: exports });
  try {
    wasm_exports?.main();
  } catch (error) {
    fail("stopped", error);
  }
}

speak(prefersGerman());
if (!("WebAssembly" in window)) fail("noWebAssembly");
else if (!canvas.getContext("webgl")) fail("noWebGl");
else download().then(run, (error) => fail("noDownload", error));
