import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { IS_FIREFOX } from "./browser.js";
import {
  inspect,
  pixels,
  pointAt,
  press,
  project,
  ROOT,
  step,
  table,
  text,
  values,
  visit,
} from "./support.js";
import { SCENE, SPEED, walk } from "./walk.js";

const RECORDED = [0x00, 0x72, 0xb2];
const DIVERGED = [0xc2, 0x44, 0x00];

const folder = project(SCENE, { "walk.csv": walk([20, 60]) });
const walked = inspect(folder, "walk.csv");

test("it opens at the first divergence, with the text of inspect", () =>
  visit(walked, async (page) => {
    assert.equal(walked.status, 1);
    assert.equal(await step(page), 20);
    assert.match(
      await text(page, "#totals"),
      /^emulator: diverged;.* 101 steps.*2 steps diverged$/,
    );
    assert.equal(await page.textContent("#explanation"), walked.stdout);
    assert.deepEqual((await table(page))[0], ["differs", "x", "30", "20"]);
    assert.deepEqual(await values(page, "speed"), [SPEED, SPEED]);
    assert.deepEqual(await values(page, "limit"), ["–", "100"]);
  }));

test("keys step, jump between divergences and change the case", () =>
  visit(walked, async (page) => {
    await press(page, "ArrowRight");
    assert.deepEqual(await values(page, "x"), ["31", "31"]);
    assert.equal(await page.textContent("#standing"), "Equal in what the trace has");
    await press(page, "Shift+ArrowRight", "ArrowLeft");
    assert.equal(await step(page), 30);
    await press(page, "n", "n");
    assert.deepEqual(await values(page, "x"), ["80", "70"]);
    assert.equal(
      await page.textContent("#explanation"),
      inspect(folder, "walk.csv", "--case=walk", "--step=60").stdout,
    );
    await page.click("#previous");
    assert.equal(await step(page), 20);
    await press(page, "]", "End");
    assert.deepEqual(await values(page, "calls"), ["beep 8", "beep 8"]);
    await page.selectOption("#case", "walk (2 divergences)");
    await page.fill("#slider", "99");
    assert.deepEqual(await values(page, "x"), ["119", "119"]);
  }));

test("pointing at a plot shows that step, also after zooming", () =>
  visit(walked, async (page) => {
    await pointAt(page, ".u-over", 0.6);
    assert.deepEqual(await values(page, "x"), ["80", "70"]);
    await page.mouse.move(0, 0);
    assert.equal(await step(page), 20);
    await press(page, "+");
    await pointAt(page, ".u-over", 0.6);
    assert.equal(await step(page), 40);
    await page.mouse.down();
    await pointAt(page, ".u-over", 0.8);
    await page.mouse.up();
    await pointAt(page, ".u-over", 0.3);
    assert.equal(await step(page), 43);
  }));

test("pointing at the path shows that step, also after dragging the scene", () =>
  visit(walked, async (page) => {
    await pointAt(page, "#scene", 0.5);
    assert.deepEqual(await values(page, "x"), ["50", "50"]);
    await page.mouse.down();
    await pointAt(page, "#scene", 0.8);
    await page.mouse.up();
    await pointAt(page, "#scene", 0.5);
    assert.equal(await step(page), 20);
    await pointAt(page, "#scene", 0.8);
    assert.equal(await step(page), 40);
  }));

test("playing runs to the end of the case, and the search box adds a plot", () =>
  visit(walked, async (page) => {
    await press(page, ".", ".", "Space");
    await page.locator("#play", { hasText: "Play" }).waitFor();
    assert.equal(await step(page), 100);
    await press(page, "/", "p", "e");
    assert.deepEqual(
      (await table(page)).map((line) => line[1]),
      ["speed"],
    );
    await press(page, "Enter");
    assert.deepEqual(await page.locator("figcaption b").allTextContents(), ["speed", "x"]);
  }));

test("a free run goes on after its one divergence", () =>
  visit(inspect(folder, "walk.csv", "--free-run"), async (page) => {
    assert.match(await text(page, "#totals"), / 101 steps.*; 1 step diverged$/);
    await press(page, "End");
    assert.deepEqual(await values(page, "x"), ["120", "100"]);
    assert.match((await page.textContent("#standing")) ?? "", /after the case has diverged/);
  }));

test("it needs no scene and no divergence, and shows no state after a fault", () =>
  visit(inspect(path.join(ROOT, "examples/tiny"), "traces/walk.csv"), async (page) => {
    assert.match(await text(page, "#totals"), /^emulator: equal;.* 4 steps/);
    assert.equal(await page.locator("#scene").count(), 0);
    assert.equal(await page.getAttribute("#next", "aria-disabled"), "true");
    assert.deepEqual(await page.locator(".chip").allTextContents(), ["beep()", "x"]);
    await press(page, "]", "End");
    assert.deepEqual(await values(page, "result"), ["EDIVIDE", "EDIVIDE"]);
    assert.deepEqual(await values(page, "x"), ["–", "–"]);
  }));

const skip = IS_FIREFOX && "the driver cannot change Firefox's colour scheme";
test("the pinball table is drawn, and redrawn in the dark", { skip }, () =>
  visit(inspect(ROOT, "traces/measured.csv"), async (page) => {
    assert.match(await text(page, "#totals"), /^port: equal/);
    const light = await page.locator("#scene").screenshot();
    await page.emulateMedia({ colorScheme: "dark" });
    assert.notDeepEqual(await page.locator("#scene").screenshot(), light);
    assert.match((await page.textContent("#scene-hint")) ?? "", /^× diverges/);
  }),
);

test("names and values from files stay text", () => {
  const name = `</script><!--<img src=x onerror=alert(1)>'"&amp;`;
  const symbol = "<img/src=x/onerror=alert(2)>";
  const trace = `${name}.csv`;
  const cell = `"${name.replaceAll('"', '""')}"`;
  const scene = `[scene]\nview = [0, 0, 9, 9]\nbackdrop = "b.svg"\npoints.${JSON.stringify(name)} = { x = "x", y = "x" }`;
  const hostile = project(scene, {
    [trace]: `case,step,entry,x,name\n${cell},0,,1,"""</script><img>"""\n${cell},1,tick,5,\n`,
    "b.svg":
      '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><script>console.error(1)</script></svg>',
    "TINY.MAP": `  Address         Publics by Value\n\n 0001:0000       ${symbol}\n`,
  });
  const target = path.join(hostile, "parity.toml");
  fs.writeFileSync(
    target,
    fs.readFileSync(target, "utf8").replace("[program]", '$&\nsymbols = ["TINY.MAP"]'),
  );
  return visit(inspect(hostile, trace), async (page) => {
    assert.equal(await page.textContent("h1"), trace);
    assert.equal(await page.textContent("#case"), `${name} (1 divergence)`);
    assert.deepEqual(await values(page, "name"), ['"</script><img>"', '"</script><img>"']);
    assert.ok((await page.textContent("#explanation"))?.includes(symbol));
    await page.click("#values button:text-is('name')");
    assert.equal(await page.locator("img").count(), 0);
    assert.equal(await page.locator("script").count(), 3);
  });
});

test("a step that changes memory outside the fields is not shown as equal", async () => {
  const blind = project("", { "t.csv": "step,entry,result\n0,,\n1,share 4,25\n2,tick,1\n" });
  const target = path.join(blind, "parity.toml");
  fs.writeFileSync(target, fs.readFileSync(target, "utf8").replace(/^x = .*\n/m, ""));
  const made = inspect(blind, "t.csv");
  assert.equal(made.status, 2);
  await visit(made, async (page) => {
    assert.equal(await step(page), 2);
    assert.equal(await page.textContent("#standing"), "Could not judge");
    assert.equal(await text(page, "#status"), "could not judge");
    assert.match((await page.textContent("#explanation")) ?? "", /"i16@dgroup:0010"/);
  });
});

test("a port is held to the emulator in what the trace does not state", async () => {
  const port = `while read -r word rest; do case $word in
    parity16) echo parity16 1 ;;
    begin) echo ready ;;
    call) echo done 26 ;;
  esac; done`;
  const files = { "t.csv": "step,entry,x\n0,,5\n1,share 4,5\n", "port.sh": port };
  const made = inspect(project("", files), "t.csv", "--port", "sh port.sh");
  assert.equal(made.status, 1);
  await visit(made, async (page) => {
    assert.match(await text(page, "#totals"), /^port: diverged;.* 1 step diverged$/);
    assert.deepEqual(await values(page, "result"), ["25", "26"]);
  });
});

test("a wrong scene is an error with its place, and leaves no page", () => {
  for (const [scene, error] of /** @type {const} */ ([
    ['plot = ["sped"]', /parity.toml:\d+:9: there is no field `sped`.*`speed`/],
    ['points.a = { x = "x", y = "name" }', /a coordinate is a number/],
    ['points.a = { x = "x", y = "x", absent = [0] }', /a position is \[x, y\]/],
    ["scale = 2", /unknown field `scale`/],
    ["view = [0, 0, 0, 9]", /a width and a height/],
    ["view = [0, 0, 9, 9, 9]", /left, top, right, bottom/],
    ['backdrop = "a.png"', /needs a `view`/],
    ['view = [0, 0, 9, 9]\nbackdrop = "a.png"', /backdrop.*a\.png/],
  ])) {
    const { status, stderr, file } = inspect(
      project(`[scene]\n${scene}`, { "walk.csv": walk([]) }),
      "walk.csv",
    );
    assert.match(stderr, error);
    assert.deepEqual([status, fs.readdirSync(path.dirname(file))], [2, []]);
  }
});

test("the vendored uPlot is the pinned package's", () => {
  for (const file of ["dist/uPlot.iife.min.js", "dist/uPlot.min.css", "LICENSE"]) {
    const ours = fs.readFileSync(
      path.join(ROOT, "src/report/html/vendor/uplot", path.basename(file)),
    );
    assert.ok(
      ours.equals(fs.readFileSync(path.join(ROOT, "tests/node_modules/uplot", file))),
      file,
    );
  }
});

test("results are plotted by value, and a lone one as a point", () => {
  const rows = ["case,step,entry,result", "many,0,,", "many,1,share 2,50", "many,2,share 100,1"];
  rows.push("many,3,share 1,100", "many,4,share 10,10", "one,0,,", "one,1,share 4,25", "");
  const made = inspect(project('[scene]\nplot = ["x"]', { "t.csv": rows.join("\n") }), "t.csv");
  return visit(made, async (page) => {
    await page.click("[aria-label='Remove the plot of x']");
    await page.click("#values button:text-is('result')");
    const curve = await pixels(page, "#plots canvas", RECORDED);
    const [left, right] = [Math.min, Math.max].map((end) => end(...curve.map(([x]) => x)));
    /** @param {number} at Gives the middle of the curve at a step. Up is less. */
    const height = (at) => {
      const near = curve.filter(([x]) => Math.abs(x - left - ((at - 1) / 3) * (right - left)) < 9);
      return near.map(([, y]) => y);
    };
    const [fifty, one, hundred] = [height(1)[0], Math.max(...height(2)), Math.min(...height(3))];
    assert.ok(
      Math.abs((one - fifty) / (one - hundred) - 49 / 99) < 0.03,
      `${[fifty, one, hundred]}`,
    );
    await press(page, "]");
    await page.mouse.move(0, 0);
    assert.ok((await pixels(page, "#plots canvas", RECORDED)).length > 20);
  });
});

test("the scene's cross is on the point that differs", () => {
  const scene = `[scene]
view = [0, 0, 100, 100]
points.still = { x = "seed", y = "seed" }
points.walker = { x = "x", y = "x" }`;
  const rows = "step,entry,x,seed,result\n0,,69,10,\n1,tick,80,,70\n2,tick,81,,81\n3,tick,82,,0\n";
  return visit(inspect(project(scene, { "t.csv": rows }), "t.csv"), async (page) => {
    const box = await page.locator("#scene").boundingBox();
    const cross = await pixels(page, "#scene-still", DIVERGED);
    assert.ok(box && cross.length > 0);
    const walker = 10 + 0.8 * (box.width - 20);
    assert.deepEqual(
      cross.filter(([x]) => Math.abs(x - walker) > 8),
      [],
    );
  });
});
