// @ts-check
// What a declaration would do on the ground. Its path, reach and area are the host's to work out.

import { draftOf } from "./draft.js";
import { el, fill } from "./parts/dom.js";
import { COMPASS, listed, plainly } from "./words.js";

/** @import { Client } from "./client.js" */
/** @import { Marks, Model, Preview, View } from "./types.d.ts" */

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
  #latest = "";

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
  }

  /**
   * Unless it `mayAsk` the host, which a sealed fight must not, it marks only what was picked.
   * @type {(declaration: Model, mayAsk: boolean) => Promise<void>}
   */
  async show(declaration, mayAsk) {
    const [{ actor }, latest] = [this, JSON.stringify([declaration, mayAsk])];
    if (latest === this.#latest) return;
    this.#latest = latest;
    const picked = this.#picked(declaration);
    this.mark(picked);
    const isUnfinished = declaration.action === "move" && !declaration.to;
    if (!mayAsk || isUnfinished || declaration.action === "other") {
      fill(this.node);
      return;
    }
    try {
      /** @type {Preview} */
      const found = await this.client.post("preview", { type: "declare", actor, declaration });
      if (latest !== this.#latest) return;
      this.mark({ ...picked, ...found, targets: [...(picked.targets ?? []), ...found.caught] });
      fill(this.node, this.#told(declaration, found));
    } catch (problem) {
      const { passing, message } = /** @type {Error & {passing?: boolean}} */ (problem);
      if (latest === this.#latest) fill(this.node, passing ? "" : `${plainly(message)}.`);
    }
  }

  /** @type {(declaration: Model) => Marks} */
  #picked(declaration) {
    const { actor, view } = this;
    const [x, y] = view.combatants.get(actor)?.at ?? [0, 0];
    const heading = Object.values(draftOf(declaration).options).find((value) => COMPASS.has(value));
    const step = COMPASS.get(heading)?.[1];
    return {
      actor,
      targets: declaration.targets,
      square: declaration.to ?? (step && [x + step[0], y + step[1]]),
    };
  }

  /** @type {(declaration: Model, found: Preview) => string} */
  #told({ action }, { path, arrives, advice, area, caught }) {
    const { actor, view } = this;
    const side = view.combatants.get(actor)?.side;
    const allies = caught.filter((id) => view.combatants.get(id)?.side === side);
    const move = (action === "retreat" ? flight : walk)(5 * (path.length - 1), arrives);
    const others = caught.length - allies.length;
    const struck = [...allies.map(view.nameOf), ...(others ? [`${others} of the enemy`] : [])];
    return [
      move && `If all others hold, ${view.nameOf(actor)} ${move}.`,
      advice,
      area.length > 0 && `Its area holds ${listed(struck) || "nobody that it is for"}.`,
    ]
      .filter(Boolean)
      .join(" ");
  }
}
