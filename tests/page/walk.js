// A trace of the tiny example that diverges where a test wants it to, and a scene for it.

export const SCENE = `
[scene]
view = [0, 0, 100, 100]
plot = ["x"]
points.walker = { x = "x", y = "x" }
`;
export const SPEED = "0.333333333333";

/** @param {number[]} leaps The steps at which the trace has x grow by 11. The program adds 1. */
export function walk(leaps) {
  const rows = ["case,step,entry,x,speed,calls", `walk,0,,0,${SPEED},`];
  for (let at = 1, x = 0; at <= 100; at++) {
    const beep = x + 1;
    x += leaps.includes(at) ? 11 : 1;
    rows.push(`walk,${at},tick,${x},,beep ${beep}`);
  }
  return [...rows, "short,0,,7,1.5,", "short,1,tick,8,,beep 8", ""].join("\n");
}
