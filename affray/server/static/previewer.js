// @ts-check
// What a declaration would do on the ground. Its path, reach and area are the host's to work out.

import { same } from "./controls.js";
import { optionsIn } from "./draft.js";
import { el, fill } from "./parts/dom.js";
import { listed } from "./parts/lists.js";
import { lookUp } from "./sealed.js";
import { COMPASS, plainly } from "./words.js";

/** @import { Client } from "./client.js" */
/** @import { Marks, Model, Preview, Previews, View } from "./types.d.ts" */

/** @type {(feet: number, arrives: boolean) => string} */
function walk(feet, arrives) {
  if (!feet) return arrives ? "" : "does not move, and is not near enough";
  return `walks ${feet} ft${arrives ? "" : ", and stops short"}`;
}

/** @type {(feet: number, isGone: boolean) => string} */
function flight(feet, isGone) {
  if (!feet) return isGone ? "leaves the fight" : "cannot get away";
  const then = isGone ? "leaves the fight" : "is still in the fight. Retreat again next round";
  return `runs ${feet} ft, and ${then}`;
}

export class Previewer {
  /** @type {HTMLElement} */
  node = el("p", { class: "preview", role: "status" });
  /** What the latest declaration would do, once that is known. */
  words = "";
  #latest = "";
  /** @type {Promise<Previews> | undefined} */
  #all;

  /**
   * @param {Client} client
   * @param {View} view
   * @param {string} actor
   * @param {(marks: Marks) => void} mark
   */
  constructor(client, view, actor, mark) {
    this.client = client;
    this.view = view;
    this.actor = actor;
    this.mark = mark;
    // Asked for at once, so that the moment of asking tells nothing either.
    if (view.sealing) this.#all = client.get("previews", { actor });
  }

  /** @type {(declaration: Model, isFilledIn: boolean) => Promise<void>} */
  async show(declaration, isFilledIn) {
    const latest = JSON.stringify([declaration, isFilledIn]);
    if (latest === this.#latest) return;
    [this.#latest, this.words] = [latest, ""];
    const picked = this.#picked(declaration);
    this.mark(picked);
    try {
      const found = isFilledIn && declaration.action !== "other" && (await this.#ask(declaration));
      if (latest !== this.#latest) return;
      if (found) this.words = this.#told(declaration, found);
      fill(this.node, this.words);
      if (found)
        this.mark({ ...picked, ...found, targets: [...(picked.targets ?? []), ...found.caught] });
    } catch (problem) {
      const { passing, message } = /** @type {Error & {passing?: boolean}} */ (problem);
      if (latest === this.#latest) fill(this.node, passing ? "" : `${plainly(message)}.`);
    }
  }

  /**
   * Throws if the rules would refuse it, for this combatant or another.
   * @type {(actor: string, declaration: Model) => Promise<unknown>}
   */
  async check(actor, declaration) {
    const [{ client }, { request }] = [this, this.view];
    if (!this.#all)
      return client.consult("check", { type: "declare", actor, declaration, request });
    const all = actor === this.actor ? this.#all : client.get("previews", { actor, draw: false });
    return lookUp(await all, declaration);
  }

  /** @type {(declaration: Model) => Promise<Preview | undefined>} */
  async #ask(declaration) {
    if (this.#all) return lookUp(await this.#all, declaration);
    return this.client.post("preview", { type: "declare", actor: this.actor, declaration });
  }

  /** @type {(declaration: Model) => Marks} */
  #picked(declaration) {
    const { actor, view } = this;
    const [x, y] = view.combatants.get(actor)?.at ?? [0, 0];
    const heading = Object.values(optionsIn(declaration)).find((value) => COMPASS.has(value));
    const step = COMPASS.get(heading)?.[1];
    return {
      actor,
      targets: declaration.targets,
      square: declaration.to ?? (step && [x + step[0], y + step[1]]),
    };
  }

  /** @type {(declaration: Model, found: Preview) => string} */
  #told({ action, ability, to }, { path, arrives, advice, area, caught }) {
    const { actor, view } = this;
    const sideOf = (/** @type {string} */ id) => view.combatants.get(id)?.side;
    const [allies, enemies] = [true, false].map((isAlly) =>
      listed(
        view
          .inOrder(caught.filter((id) => (sideOf(id) === sideOf(actor)) === isAlly))
          .map(view.nameOf),
      ),
    );
    const teleports = ability && to && !area.length && same(path.at(-1), to);
    const move =
      !teleports && (action === "retreat" ? flight : walk)(5 * (path.length - 1), arrives);
    return [
      move && `If all others hold, ${view.nameOf(actor)} ${move}.`,
      advice,
      area.length > 0 && `Its area holds ${enemies || "no enemy"}.`,
      allies && `Of your side, it holds ${allies}.`,
    ]
      .filter(Boolean)
      .join(" ");
  }
}
