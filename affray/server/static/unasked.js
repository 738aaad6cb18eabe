// @ts-check
// Why some of a seat's combatants are not asked to declare.

import { announce } from "./controls.js";
import { el } from "./parts/dom.js";
import { plainly } from "./words.js";

/** @import { Table } from "./table.js" */
/** @import { View } from "./types.d.ts" */

/** Those of a seat who stand, and yet are not asked to declare. */
function unaskedIn(/** @type {View} */ view) {
  if (!view.isDeclaring || view.turn) return [];
  const asked = new Set([
    ...view.pending.map(({ actor }) => actor),
    ...view.declarations.keys(),
    ...view.seals.keys(),
  ]);
  return view.everyone
    .filter((who) => who.yours && who.status === "standing" && !asked.has(who.id))
    .map(({ id }) => id);
}

export class Unasked {
  node = el("p", { class: "notice doubt", role: "status" });
  #asked = "";
  /** @type {string[]} */
  #reasons = [];

  constructor(/** @type {Table} */ table) {
    this.table = table;
  }

  async show() {
    const { view, client } = this.table;
    if (view.role !== "seat") return;
    const asked = JSON.stringify([view.request, unaskedIn(view)]);
    if (asked !== this.#asked) {
      [this.#asked, this.#reasons] = [asked, []];
      // The refusal of a menu has the rules' own reason.
      const reasons = unaskedIn(view).map((actor) =>
        client.get("menu", { actor }).then(
          () => "",
          ({ message }) => `${plainly(message)}. `,
        ),
      );
      const found = await Promise.all(reasons);
      if (asked === this.#asked) this.#reasons = found;
    }
    announce(this.node, this.#reasons.join(""));
  }
}
