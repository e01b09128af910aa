// Its paths are from the root of the repository, where `npm run lint` runs it.
import js from "@eslint/js";
import globals from "globals";

const MARKUP = ["innerHTML", "outerHTML", "insertAdjacentHTML"];
const LOADER = ["wasm_memory", "wasm_exports", "importObject", "into_sapp_keycode"];

export default [
  { ignores: ["target/", "src/report/html/vendor/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error" } },
  {
    files: ["src/report/html/page/*.js", "crates/pinball-app/web/*.js"],
    languageOptions: { globals: { ...globals.browser, uPlot: "readonly" } },
    rules: {
      "no-restricted-properties": [
        "error",
        ...MARKUP.map((property) => ({ property, message: "Users' text stays text." })),
      ],
    },
  },
  {
    files: ["crates/pinball-app/web/*.js"],
    languageOptions: { globals: Object.fromEntries(LOADER.map((name) => [name, "readonly"])) },
  },
  { files: ["tests/page/*.js"], languageOptions: { globals: globals.node } },
  // Some of their functions run in the page.
  {
    files: ["tests/web/*.js"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
