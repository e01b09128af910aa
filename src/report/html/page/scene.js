// Both paths over the backdrop. What stays put while time runs is on a canvas of its own.
import { byId, clamp, colour, clearedContext, onSpareWheel } from "./dom.js";
import { drawMarks } from "./marks.js";
import { about, countUpTo, divergences, fields, isDivergence, SIDES } from "./timeline.js";
import { view } from "./view.js";

/** @typedef {import("./timeline.js").Side} Side */
/** @typedef {ReturnType<typeof pathsOfCase>[number]} Path */

const TRAIL_STEPS = 40;
const POINTER_REACH = 14;
const SCENE_MARGIN = 10;
const LINE_WIDTHS = { recorded: 2.5, replayed: 2 };
/** A move across more of the scene than this is drawn as a jump, not as a way. */
const LEAP_SHARE = 1 / 3;

/**
 * A point's coordinates, and the other fields of a struct that holds only this point.
 * @param {number} x
 * @param {number} y
 */
function fieldsOf(x, y) {
  const struct = fields[x].name.replace(/[^.]*$/, "");
  const inside = about.points.filter((it) => fields[it.x].name.startsWith(struct));
  const isOwn = struct !== "" && inside.length === 1;
  return isOwn
    ? [...fields.filter(({ name }) => name.startsWith(struct)), fields[y]]
    : [fields[x], fields[y]];
}

function pathsOfCase() {
  return about.points.map(({ name, x, y, absent }) => ({
    name,
    absent,
    fields: fieldsOf(x, y),
    x: fields[x].curves(view.case),
    y: fields[y].curves(view.case),
  }));
}

/** @param {(number | null)[][]} curves Gives their least and greatest value, with some room. */
function extent(curves) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of curves.flat()) {
    if (value !== null) [low, high] = [Math.min(low, value), Math.max(high, value)];
  }
  const room = (high - low) / 20 || 1;
  return low <= high ? [low - room, high + room] : [0, 1];
}

class Scene {
  #box = byId("scene");
  #still = /** @type {HTMLCanvasElement} */ (byId("scene-still"));
  #moving = /** @type {HTMLCanvasElement} */ (byId("scene-moving"));
  #backdrop = new Image();
  /** @type {Path[]} */
  #paths = [];
  #edges = [0, 0, 1, 1];
  /** A position is drawn at `position * scale + shift`. */
  #scale = [1, 1];
  #shift = [0, 0];

  constructor() {
    this.#backdrop.onload = () => this.draw();
    this.#backdrop.onerror = () =>
      (byId("scene-hint").textContent = "The backdrop is not a readable picture.");
    if (about.backdrop) this.#backdrop.src = about.backdrop;
    this.#listenToPointer();
    new ResizeObserver(() => this.fit()).observe(this.#box);
  }

  loadCase() {
    this.#paths = pathsOfCase();
    /** @param {"x" | "y"} axis */
    const along = (axis) => extent(this.#paths.flatMap((path) => Object.values(path[axis])));
    if (about.view) this.#edges = about.view;
    else {
      const [[left, right], [top, bottom]] = [along("x"), along("y")];
      this.#edges = [left, top, right, bottom];
    }
    this.fit();
  }

  fit() {
    const room = [this.#box.clientWidth, this.#box.clientHeight];
    const lengths = [0, 1].map((axis) => this.#edges[axis + 2] - this.#edges[axis]);
    const size = Math.min(
      ...lengths.map((it, axis) => (room[axis] - 2 * SCENE_MARGIN) / Math.abs(it)),
    );
    this.#scale = lengths.map((length) => Math.sign(length) * size);
    this.#shift = room.map(
      (it, axis) => it / 2 - (this.#edges[axis] + lengths[axis] / 2) * this.#scale[axis],
    );
    this.draw();
  }

  /** @param {number} x @param {number} y */
  #project(x, y) {
    return [x * this.#scale[0] + this.#shift[0], y * this.#scale[1] + this.#shift[1]];
  }

  /** @param {Path} path @param {Side} side @param {number} row */
  #spot(path, side, row) {
    const [x, y] = [
      path.x[side][row - view.case.first] ?? null,
      path.y[side][row - view.case.first] ?? null,
    ];
    const isAbsent = x === path.absent?.[0] && y === path.absent[1];
    return x === null || y === null || isAbsent ? null : this.#project(x, y);
  }

  /** @param {CanvasRenderingContext2D} ctx @param {number} first @param {number} last */
  #drawPaths(ctx, first, last, boldness = 1) {
    const leap = (Math.abs((this.#edges[2] - this.#edges[0]) * this.#scale[0]) * LEAP_SHARE) ** 2;
    ctx.lineCap = "round";
    for (const side of SIDES) {
      ctx.strokeStyle = colour(side);
      const drawn = new Set();
      for (const path of this.#paths) {
        for (let row = first + 1; row <= last; row++) {
          const [from, to] = this.#move(path, side, row);
          if (!from || !to || drawn.size === drawn.add(pixelsOf(from, to)).size) continue;
          const isLeap = (to[0] - from[0]) ** 2 + (to[1] - from[1]) ** 2 > leap;
          ctx.lineWidth = isLeap ? 0.5 : LINE_WIDTHS[side] * boldness;
          ctx.setLineDash(isLeap ? [2, 5] : []);
          ctx.beginPath();
          ctx.moveTo(from[0], from[1]);
          ctx.lineTo(to[0], to[1]);
          ctx.stroke();
        }
      }
    }
    ctx.setLineDash([]);
  }

  /**
   * The ends of one step's line. The engine has none where it would only blur the trace's.
   * @param {Path} path @param {Side} side @param {number} row
   */
  #move(path, side, row) {
    /** @param {number} step */
    const agrees = (step) =>
      [path.x, path.y].every((it) => it.recorded[step] === it.replayed[step]);
    const step = row - view.case.first;
    if (side === "replayed" && agrees(step) && (!about.isFreeRun || agrees(step - 1))) return [];
    // An injected step starts from the trace's position, not from the engine's last one.
    const injected = about.isFreeRun ? null : this.#spot(path, "recorded", row - 1);
    return [injected ?? this.#spot(path, side, row - 1), this.#spot(path, side, row)];
  }

  /**
   * A change of a point's own field is marked on that point, and any other on the first one there.
   * @param {number} row @param {import("./marks.js").MarkKind} kind
   */
  #markSpot(row, kind) {
    const changed = kind.fields.filter((field) => field.changesAt(row));
    const owners = this.#paths.filter((path) => changed.some((it) => path.fields.includes(it)));
    const paths = owners.length > 0 ? owners : this.#paths;
    return paths.map((path) => this.#spot(path, "recorded", row)).find(Boolean) ?? null;
  }

  /** @param {number} row Gives the places of the points that differ in it. */
  #differingSpots(row) {
    return this.#paths
      .filter((path) => path.fields.some((field) => field.differsAt(row)))
      .map((path) => this.#spot(path, "recorded", row) ?? this.#spot(path, "replayed", row));
  }

  draw() {
    const ctx = clearedContext(this.#still);
    if (this.#backdrop.complete && this.#backdrop.naturalWidth > 0) {
      const [left, top] = this.#project(this.#edges[0], this.#edges[1]);
      const [right, bottom] = this.#project(this.#edges[2], this.#edges[3]);
      ctx.drawImage(this.#backdrop, left, top, right - left, bottom - top);
    }
    const { first, last } = view.span;
    ctx.globalAlpha = clamp(15 / Math.sqrt(last - first), 0.12, 0.7);
    this.#drawPaths(ctx, first, last, 0.6);
    ctx.globalAlpha = 1;
    drawMarks(ctx, view.span, (row, kind) => this.#markSpot(row, kind), 24);
    ctx.strokeStyle = colour("diverged");
    ctx.lineWidth = 1.5;
    const crosses = new Path2D();
    const crossed = new Set();
    const rows = divergences.slice(countUpTo(divergences, first - 1), countUpTo(divergences, last));
    for (const spot of rows.flatMap((row) => this.#differingSpots(row))) {
      if (!spot || crossed.size === crossed.add(spot.map((it) => it >> 3).join()).size) continue;
      crosses.addPath(cross(spot, 4));
    }
    ctx.stroke(crosses);
    this.drawRow();
  }

  drawRow() {
    const ctx = clearedContext(this.#moving);
    this.#drawPaths(ctx, Math.max(view.case.first, view.row - TRAIL_STEPS), view.row, 1.2);
    // This step's cross is large enough to show around the point's own dot.
    ctx.strokeStyle = colour("diverged");
    ctx.lineWidth = 2.5;
    for (const spot of isDivergence(view.row) ? this.#differingSpots(view.row) : []) {
      if (spot) ctx.stroke(cross(spot, 11));
    }
    ctx.font = "600 12px system-ui";
    for (const path of this.#paths) {
      for (const side of SIDES) {
        const spot = this.#spot(path, side, view.row);
        if (!spot) continue;
        ctx.fillStyle = ctx.strokeStyle = colour(side);
        ctx.lineWidth = 2.5;
        ctx.beginPath();
        ctx.arc(spot[0], spot[1], side === "recorded" ? 5 : 9, 0, 2 * Math.PI);
        if (side === "replayed") ctx.stroke();
        else {
          ctx.fill();
          ctx.fillStyle = colour("text");
          ctx.strokeStyle = colour("panel");
          ctx.textAlign = spot[0] > this.#box.clientWidth / 2 ? "right" : "left";
          const x = spot[0] + (ctx.textAlign === "left" ? 14 : -14);
          ctx.strokeText(path.name, x, spot[1] + 4);
          ctx.fillText(path.name, x, spot[1] + 4);
        }
      }
    }
  }

  /** @param {MouseEvent} event Of several steps on one spot, gives the nearest in time. */
  #rowNear({ offsetX, offsetY }) {
    let [best, least] = [/** @type {number | null} */ (null), POINTER_REACH ** 2];
    for (const path of this.#paths) {
      for (const side of SIDES) {
        for (let row = view.span.first; row <= view.span.last; row++) {
          const spot = this.#spot(path, side, row);
          const distance = spot ? (spot[0] - offsetX) ** 2 + (spot[1] - offsetY) ** 2 : Infinity;
          const isSooner =
            best !== null && Math.abs(row - view.pinned) < Math.abs(best - view.pinned);
          if (distance < least || (distance === least && isSooner)) [best, least] = [row, distance];
        }
      }
    }
    return best;
  }

  #listenToPointer() {
    const canvas = this.#moving;
    let dragged = 0;
    canvas.onpointerdown = ({ pointerId }) => {
      dragged = 0;
      canvas.setPointerCapture(pointerId);
    };
    canvas.onpointermove = (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return view.point(this.#rowNear(event));
      dragged += Math.hypot(event.movementX, event.movementY);
      this.#shift = [this.#shift[0] + event.movementX, this.#shift[1] + event.movementY];
      this.draw();
    };
    canvas.onpointerleave = () => view.point(null);
    canvas.onclick = (event) => dragged < 4 && view.pin(this.#rowNear(event) ?? view.pinned);
    canvas.ondblclick = () => this.fit();
    onSpareWheel(canvas, (event) => {
      const factor = 2 ** clamp(-event.deltaY / 250, -1, 1);
      this.#scale = this.#scale.map((scale) => scale * factor);
      this.#shift = [event.offsetX, event.offsetY].map(
        (at, axis) => at + (this.#shift[axis] - at) * factor,
      );
      this.draw();
    });
  }
}

/** @param {number[]} spot @param {number} reach */
function cross([x, y], reach) {
  const size = 2 * reach;
  return new Path2D(`M${x - reach} ${y - reach}l${size} ${size}m0 ${-size}l${-size} ${size}`);
}

/** @param {number[]} from @param {number[]} to Gives one key for lines that look alike. */
function pixelsOf(from, to) {
  return `${from[0] | 0} ${from[1] | 0} ${to[0] | 0} ${to[1] | 0}`;
}

export function startScene() {
  if (about.points.length === 0) return byId("scene-panel").remove();
  const scene = new Scene();
  view.on(["case"], () => scene.loadCase());
  view.on(["span", "look"], () => scene.draw());
  view.on(["row"], () => scene.drawRow());
}
