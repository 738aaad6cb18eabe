// @ts-check
// Why a seat was not asked for something, or was not waited for.

import { counted, el, fill } from "./parts/dom.js";
import { listed, plainly } from "./words.js";

/** @import { Table } from "./table.js" */
/** @import { View } from "./types.d.ts" */

/** @type {(view: View, ids: string[]) => string} */
export const some = (view, ids) =>
  ids.length > 3 ? counted(ids.length, "combatant") : listed(ids.map(view.nameOf));

/** Those of a seat who stand, and yet are not asked to declare. */
function unasked(/** @type {View} */ view) {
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

/** Those of a seat for whom the clock has answered since the last round opened. */
function timedOut(/** @type {Table} */ { view, chronicle }) {
  const late = chronicle.lines
    .slice(chronicle.rounds.at(-2)?.index ?? 0)
    .filter(({ event }) => event.by === "default" && view.combatants.get(event.actor)?.yours);
  const last = late.at(-1);
  if (!last) return "";
  const ids = [...new Set(late.map(({ event }) => event.actor))];
  const held = ["declare", "forfeit"].includes(last.event.type);
  return `Time ran out for ${some(view, ids)} in round ${last.round.number}, and the default was taken${held ? ": to hold" : ""}. `;
}

export class News {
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
    const asked = JSON.stringify([view.request, unasked(view)]);
    if (asked !== this.#asked) {
      [this.#asked, this.#reasons] = [asked, []];
      // The refusal of a menu has the rules' own reason.
      const reasons = unasked(view).map((actor) =>
        client.get("menu", { actor }).then(
          () => "",
          ({ message }) => `${plainly(message.replace(actor, () => view.nameOf(actor)))}. `,
        ),
      );
      const found = await Promise.all(reasons);
      if (asked === this.#asked) this.#reasons = found;
    }
    const news = [timedOut(this.table), ...this.#reasons].join("");
    // A screen reader would say it again.
    if (news !== this.node.textContent) fill(this.node, news);
  }
}
