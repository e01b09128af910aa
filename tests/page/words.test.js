// The page says what the terminal says.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { inspect, press, project, ROOT, shell, step, table, text, visit } from "./support.js";
import { walk } from "./walk.js";

/** @param {string} answers Patterns of a shell's `case` for what follows `call`. */
const port = (answers) => `while read -r word rest; do case $word in
  parity16) echo parity16 1 ;;
  begin) echo ready ;;
  call) case $rest in ${answers} esac ;;
esac; done`;

/** @param {number[]} parts Gives a trace that calls `share` with each. */
function shares(...parts) {
  const rows = parts.map((it, index) => `${index + 1},share ${it},${100 / it}\n`);
  return `step,entry,result\n0,,\n${rows.join("")}`;
}

test("a comparison that is not exact says so, and what agrees is not marked as differing", () => {
  const rows = "step,entry,x,speed,mood\n0,,1,0.333333333333,\n1,tick,2,0.333,\n2,tick,9,0.33,\n";
  const folder = project("", { "t.csv": rows });
  const flags = ["--printed-precision", "--column", "mood="];
  return visit(inspect(folder, "t.csv", ...flags), async (page) => {
    assert.match(await text(page, "#caveats"), /ignored columns: mood.*not an exact comparison/);
    assert.equal(await text(page, "#standing"), "Divergence 1 of 1, in 1 value");
    assert.deepEqual((await table(page)).slice(0, 2), [
      ["differs", "x", "9", "3"],
      ["rounded", "speed", "0.33", "0.333333333333"],
    ]);
    await press(page, "ArrowLeft");
    assert.equal(await text(page, "#standing"), "Equal only at the printed precision");
    assert.equal(await page.locator(".differs").count(), 0);
    await page.click("#status");
    const replayed = shell(folder, `parity16 replay t.csv ${flags.join(" ")}`);
    assert.equal(await page.innerText("#whole"), replayed.stdout);
  });
});

test("a known divergence has its reason, and excuses no other", () => {
  const mark = `[[known_divergence]]
trace = "t.csv"
engine = "emulator"
case = "walk"
step = 20
reason = "It leaps on purpose."`;
  return visit(inspect(project(mark, { "t.csv": walk([20, 60]) }), "t.csv"), async (page) => {
    assert.match(await text(page, "#totals"), /1 step diverged; 1 step diverged as known/);
    assert.match(await text(page, "#caveats"), /known divergence.*It leaps on purpose/);
    assert.match(await text(page, "#explanation"), /known divergence: It leaps on purpose/);
    assert.match(await text(page, "#standing"), /known/);
    await press(page, "n");
    assert.doesNotMatch(await text(page, "#standing"), /known/);
    assert.doesNotMatch(await text(page, "#explanation"), /on purpose/);
  });
});

test("a port that lacks an entry or fails has its steps explained and counted", () => {
  const rows = "step,entry,result\n0,,\n1,share 4,25\n2,tick,1\n3,share 5,20\n4,share 4,25\n";
  const answers = "tick*) echo unported ;; *5*) echo fail out of cards ;; *) echo done 25 ;;";
  const folder = project("", { "t.csv": rows, "port.sh": port(answers) });
  return visit(inspect(folder, "t.csv", "--port", "sh port.sh"), async (page) => {
    assert.equal(await text(page, "#status"), "could not judge");
    assert.match(
      await text(page, "#caveats"),
      /not run: 2 of 4 steps.*out of cards.*not ported: `tick`/,
    );
    assert.equal(await text(page, "#standing"), "Not run: the port failed");
    await press(page, "ArrowLeft");
    assert.equal(await text(page, "#standing"), "Not ported");
    assert.match(await text(page, "#explanation"), /^not ported.*\nfields read: x = 0/s);
  });
});

test("a port's answer that a state is not legal is shown with the step's inputs", () => {
  const files = { "t.csv": shares(4, 5), "port.sh": port("*) echo illegal four hands ;;") };
  return visit(inspect(project("", files), "t.csv", "--port", "sh port.sh"), async (page) => {
    assert.deepEqual((await table(page))[0], ["differs", "result", "25", "not legal (four hands)"]);
    assert.match(await text(page, "#explanation"), /parts = 4.*but the original had it/s);
    assert.match(await text(page, "#caveats"), /not run: 1 of 2 steps/);
  });
});

test("a row that only the emulator gets wrong is a divergence too", () => {
  const files = { "t.csv": shares(4).replace("25", "26"), "port.sh": port("*) echo done 26 ;;") };
  return visit(inspect(project("", files), "t.csv", "--port", "sh port.sh"), async (page) => {
    assert.match(await text(page, "#totals"), /^emulator: diverged/);
    assert.equal(await text(page, "#standing"), "Divergence 1 of 1, of the emulator");
  });
});

test("after an edited step 0 the table has the explanation's values", () => {
  const trace = fs.readFileSync(path.join(ROOT, "examples/tiny/traces/walk.csv"), "utf8");
  const folder = project("", { "t.csv": trace.replace("-2,1.5,7", "-2,2.5,7") });
  return visit(inspect(folder, "t.csv"), async (page) => {
    for (const at of [0, 1]) {
      assert.equal(await step(page), at);
      assert.match(await text(page, "#explanation"), /speed: .*expected 1.5, got 2.5/);
      const differing = (await table(page)).filter(([rank]) => rank === "differs");
      assert.deepEqual(differing, [["differs", "speed", "1.5", "2.5"]]);
      await press(page, "n");
    }
  });
});

test("a step that the page does not explain has a whole command that does", () => {
  const leaps = Array.from({ length: 50 }, (_, index) => 2 * index + 2);
  const trace = walk(leaps).replaceAll("walk", "-it's long").replace(",x,", ",pos,");
  const folder = project("", { "my walk.csv": trace });
  return visit(inspect(folder, "my walk.csv", "--column", "pos=x"), async (page) => {
    await press(page, "End");
    const command = (await text(page, "#explanation")).split("\n").at(-1) ?? "";
    assert.match(shell(folder, command).stdout, /^diverged .* case `-it's long`, step 100 /);
  });
});
