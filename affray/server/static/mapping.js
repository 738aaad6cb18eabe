// @ts-check
// The builder's ground, on which the GM draws a map and places tokens.

import {
  button,
  changed,
  choices,
  columns,
  field,
  folded,
  hint,
  live,
  number,
  reload,
} from "./controls.js";
import { Chronicle } from "./parts/chronicle.js";
import { clamp, el } from "./parts/dom.js";
import { remarked } from "./parts/fold.js";
import { Ground } from "./parts/ground.js";
import { keyTo, TERRAIN } from "./parts/terrain.js";
import { nameOf } from "./plan.js";

/** @import { Plan } from "./plan.js" */
/** @import { Trial } from "./trial.js" */
/** @import { Model, Offer, Square } from "./types.d.ts" */

const LARGEST = 500;
const MOST_DRAWN = 25; // of one counted group

const rowsField = field(
  (rows) => rows.join("\n"),
  (typed) => typed.split(/\s+/),
  { class: "rows", wrap: "off", spellcheck: "false" },
);

/** @type {(rows: string[]) => number[]} */
const sizeOf = (rows) => [Math.max(0, ...rows.map(({ length }) => length)), rows.length];

/**
 * Each square is from the first of `maps` that has it. They share their south-west corner.
 * @type {(width: number, height: number, ...maps: string[][]) => string[]}
 */
const resized = (width, height, ...maps) =>
  Array.from({ length: height }, (_, row) =>
    maps
      .map((rows) => rows[rows.length - height + row] ?? "")
      .reduce((upper, lower) => upper + lower.slice(upper.length), "")
      .slice(0, width)
      .padEnd(width, "."),
  );

export class Mapping {
  #tool = { mark: "" };
  /** Each token's entry. @type {Map<string, Model>} */
  #entries = new Map();
  #ground = new Ground({
    pick: (/** @type {string} */ id, /** @type {Square} */ at) => this.#click(at, id),
    point: (/** @type {Square} */ at) => this.#click(at),
  });
  #tools = live(() => this.#render());
  node = el("div", { class: "fields mapping" }, this.#ground.node, this.#tools.node);

  /**
   * @param {() => Plan} plan
   * @param {Trial} trial
   */
  constructor(plan, trial) {
    this.plan = plan;
    this.trial = trial;
  }

  show() {
    if (this.plan().chosen) this.#tool.mark = "";
    this.#tools.draw();
    this.draw();
  }

  draw() {
    const { entries, sides, scenario, chosen } = this.plan();
    const rows = scenario.ground?.rows?.length ? scenario.ground.rows : undefined;
    reload(this.#tools.node);
    this.#entries.clear();
    const roster = entries
      .filter(({ at }) => at)
      .flatMap((entry, place) =>
        Array.from({ length: Math.min(entry.count ?? 1, MOST_DRAWN) }, (_, n) => {
          const name = `${nameOf(entry)}${entry.count ? ` ${n + 1}` : ""}`;
          const id = `${place} ${sides.indexOf(entry.side)} ${name}`; // a token is made once for an id
          this.#entries.set(id, entry);
          const { hp = 1, max_hp } = this.trial.sheetOf(entry) ?? {};
          return {
            id,
            name,
            side: entry.side,
            at: this.trial.squaresOf(entry)[n] ?? entry.at,
            hp,
            max_hp,
          };
        }),
      );
    const chronicle = new Chronicle(sides);
    chronicle.add({ event: { type: "start", roster, rules: { ground: rows && { rows } } } });
    const paints = rows && this.#tool.mark;
    this.#ground.zoom.brush = paints ? (at) => this.#paint(at) : null;
    this.#ground.mark({ picking: Boolean(paints || chosen) });
    this.#ground.show(chronicle, 0, [...this.#entries].find(([, entry]) => entry === chosen)?.[0]);
  }

  #paint(/** @type {Square} */ at) {
    const { ground } = this.plan().scenario;
    ground.rows = remarked(ground.rows, at, this.#tool.mark);
    this.draw();
    this.node.dispatchEvent(new Event("input", { bubbles: true }));
  }

  /** @type {(at: Square, id?: string) => void} */
  #click(at, id) {
    const plan = this.plan();
    if (!this.#ground.zoom.brush) {
      if (id) plan.chosen = this.#entries.get(id);
      else if (plan.chosen) plan.chosen.at = at;
    }
    changed(this.#tools.node);
  }

  #begin() {
    const { scenario, entries } = this.plan();
    const [width, height] = [16, 10].map((least, axis) =>
      Math.min(LARGEST, Math.max(least, ...entries.map(({ at }) => (at?.[axis] ?? 0) + 2))),
    );
    scenario.ground = { rows: resized(width, height), per_square: 1 };
    Object.assign(this.plan(), { uncropped: [], chosen: undefined });
    this.#tool.mark = "#";
  }

  /** The map's size, to edit. What a smaller size cuts off comes back with a larger one. */
  #size() {
    const plan = this.plan();
    const rows = () => plan.scenario.ground?.rows ?? [];
    /** @type {(axis: number, length?: number) => void} */
    const resize = (axis, length) => {
      if (!length) return;
      const [size, was] = [sizeOf(rows()), sizeOf(plan.uncropped)];
      const [width, height] = size.map((n, each) => Math.max(n, was[each]));
      plan.uncropped = resized(width, height, rows(), plan.uncropped);
      size[axis] = clamp(Math.floor(length), 1, LARGEST);
      plan.scenario.ground.rows = resized(size[0] || 1, size[1] || 1, plan.uncropped);
    };
    return {
      get width() {
        return sizeOf(rows())[0];
      },
      set width(width) {
        resize(0, width);
      },
      get height() {
        return sizeOf(rows())[1];
      },
      set height(height) {
        resize(1, height);
      },
    };
  }

  #render() {
    const plan = this.plan();
    const { ground } = plan.scenario;
    const placing = "To place someone, choose them in the list or here, and click a square.";
    if (!ground)
      return [
        hint(placing, " With no map, the ground is an open plain."),
        button("Draw a map", () => this.#begin()),
      ];
    const size = this.#size();
    const marks = [...TERRAIN.keys()].map((mark) => /** @type {Offer} */ ([mark, keyTo(mark)]));
    const tools = choices("A click or a drag", this.#tool, "mark", [
      ["", "Places tokens"],
      ...marks,
    ]);
    // A click either places the one who is chosen or paints, so choosing either ends the other.
    tools.addEventListener("change", () => {
      if (this.#tool.mark) plan.chosen = undefined;
    });
    const typed = rowsField("Rows, with north at the top", ground, "rows", { rows: 8 });
    typed.addEventListener("input", () => Object.assign(plan, { uncropped: [] }));
    return [
      tools,
      hint(
        placing,
        " On a map, everyone needs a square, and a group spreads out from it if a square has a limit.",
      ),
      columns(
        number("Squares across", size, "width", { min: 1, max: LARGEST }),
        number("Squares up", size, "height", { min: 1, max: LARGEST }),
        number("Most on a square", ground, "per_square", { min: 1, placeholder: "No limit" }),
      ),
      folded("The map as text", this, typed),
      button("Remove the map", () => delete plan.scenario.ground),
    ];
  }
}
