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
} from "./controls.js";
import { Chronicle } from "./parts/chronicle.js";
import { el } from "./parts/dom.js";
import { remarked } from "./parts/fold.js";
import { Ground } from "./parts/ground.js";
import { keyTo, TERRAIN } from "./parts/terrain.js";

/** @import { Plan } from "./plan.js" */
/** @import { Model, Offer, Square } from "./types.d.ts" */

const LARGEST = 500;
const MOST_DRAWN = 25; // of one counted group, which stands on one square here

const rowsField = field(
  (rows) => rows.join("\n"),
  (typed) => typed.split(/\s+/),
  { class: "rows", wrap: "off", spellcheck: "false" },
);

/** It keeps its south-west corner, which squares are counted from. @type {(rows: string[], width: number, height: number) => string[]} */
const resized = (rows, width, height) =>
  Array.from({ length: height }, (_, row) =>
    (rows[rows.length - height + row] ?? "").slice(0, width).padEnd(width, "."),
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

  /** @param {() => Plan} plan */
  constructor(plan) {
    this.plan = plan;
  }

  show() {
    this.#tools.refresh();
    this.draw();
  }

  draw() {
    const { entries, sides, scenario, chosen } = this.plan();
    const rows = scenario.ground?.rows?.length ? scenario.ground.rows : undefined;
    this.#entries.clear();
    const roster = entries
      .filter(({ at }) => at)
      .flatMap((entry, place) =>
        Array.from({ length: Math.min(entry.count ?? 1, MOST_DRAWN) }, (_, n) => {
          const name = `${entry.name ?? entry.id ?? "?"}${entry.count ? ` ${n + 1}` : ""}`;
          const id = `${place} ${sides.indexOf(entry.side)} ${name}`; // a token is made once for an id
          this.#entries.set(id, entry);
          return {
            id,
            name,
            side: entry.side,
            at: entry.at,
            hp: entry.hp ?? 1,
            max_hp: entry.max_hp,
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
    this.plan().isEdited = true;
    this.draw();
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
    scenario.ground = { rows: resized([], width, height), per_square: 1 };
    this.#tool.mark = "#";
  }

  #render() {
    const { scenario } = this.plan();
    const { ground } = scenario;
    const placing = "To place someone, choose them in the list or here, and click a square.";
    if (!ground)
      return [
        hint(placing, " With no map, the ground is an open plain."),
        button("Draw a map", () => this.#begin()),
      ];
    const rows = ground.rows ?? [];
    const size = { width: rows[0]?.length, height: rows.length };
    const onchange = () => {
      const [width, height] = [size.width, size.height].map((n) =>
        Math.min(LARGEST, Math.max(1, n ?? 1)),
      );
      ground.rows = resized(ground.rows ?? [], width, height);
    };
    const marks = [...TERRAIN.keys()].map((mark) => /** @type {Offer} */ ([mark, keyTo(mark)]));
    const drop = () => confirm("Throw this map away?") && delete scenario.ground;
    return [
      choices("A click or a drag", this.#tool, "mark", [["", "Places tokens"], ...marks]),
      hint(
        placing,
        " On a map, everyone needs a square, and a group spreads out from it as the fight starts.",
      ),
      columns(
        number("Squares across", size, "width", { min: 1, max: LARGEST, onchange }),
        number("Squares up", size, "height", { min: 1, max: LARGEST, onchange }),
        number("Most on a square", ground, "per_square", { min: 1, placeholder: "No limit" }),
      ),
      folded(
        "The map as text",
        ground,
        rowsField("Rows, with north at the top", ground, "rows", { rows: 8 }),
      ),
      button("Remove the map", drop),
    ];
  }
}
