// @ts-check
// The plan that is being built, with its earlier states for undo. Once edited, it is kept.

import { randomHex } from "./client.js";
import { Drawer } from "./drawer.js";
import { Plan } from "./plan.js";

const MOST_STEPS = 200;

/** Each has its plan's `text`, a `title` and a `time`, by an id. */
export const builds = new Drawer("builds");

/** The id of the build that this tab had open before a reload. @returns {string | undefined} */
export const lastBuild = () => (builds.all().has(history.state) ? history.state : undefined);

export class History {
  plan = new Plan();
  /** Whether a reload would lose an edit, since this browser stores nothing. */
  isUnsaved = false;
  #id = "";
  #now = this.plan.text;
  /** @type {string[]} */
  #past = [];
  /** @type {string[]} */
  #future = [];
  /** @type {unknown} */
  #stroke;

  get canUndo() {
    return this.#past.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  /** Go on with a new plan, or with the build `id`. @type {(plan: Plan, id?: string) => void} */
  open(plan, id = randomHex(8)) {
    [this.plan, this.#now, this.#id] = [plan, plan.text, id];
    [this.#past, this.#future, this.#stroke] = [[], [], undefined];
    history.replaceState(id, "");
  }

  /** It has been started. One that the builder has changed stays, to be used again. */
  close() {
    if (this.plan.earlier || !this.plan.isBuilt) builds.drop(this.#id);
    this.isUnsaved = false;
  }

  /**
   * Note an edit, and say whether there was one. Those of one `stroke`, such as the letters of a
   * word, are undone together.
   * @type {(stroke: unknown, isBuilding: boolean) => boolean}
   */
  record(stroke, isBuilding) {
    if (this.plan.text === this.#now) return false;
    if (!stroke || stroke !== this.#stroke)
      this.#past = [...this.#past.slice(1 - MOST_STEPS), this.#now];
    this.plan.isBuilt ||= isBuilding;
    [this.#now, this.#future, this.#stroke] = [this.plan.text, [], stroke];
    this.#keep();
    return true;
  }

  endStroke() {
    this.#stroke = undefined;
  }

  undo() {
    this.#move(this.#past, this.#future);
  }

  redo() {
    this.#move(this.#future, this.#past);
  }

  /** @type {(from: string[], to: string[]) => void} */
  #move(from, to) {
    const text = from.pop();
    if (!text) return;
    const open = this.plan.entries.indexOf(this.plan.chosen ?? {});
    to.push(this.#now);
    [this.plan, this.#now, this.#stroke] = [Plan.restored(text), text, undefined];
    this.plan.chosen = this.plan.entries[open];
    this.#keep();
  }

  #keep() {
    const { scenario, sides } = this.plan;
    const title = scenario.meta.title ?? (sides.join(" against ") || "untitled");
    this.isUnsaved = !builds.put(this.#id, { text: this.#now, title, time: Date.now() });
  }
}
