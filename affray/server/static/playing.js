// @ts-check
// Whatever the fight asks of this viewer, and why it asks nothing of some.

import { answerForm } from "./answers.js";
import { Declaring } from "./declaring.js";
import { counted, el, fill } from "./parts/dom.js";
import { spaced } from "./parts/token.js";
import { listed } from "./words.js";

/** @import { Table } from "./table.js" */
/** @import { Marks, View } from "./types.d.ts" */

/** @type {Record<string, string>} */
const AWAITED = {
  declare: "to declare",
  seal: "to seal",
  open: "to open a seal",
  choose: "to choose",
  roll: "to roll",
};

/** @type {(view: View, ids: string[]) => string} */
const some = (view, ids) =>
  ids.length > 3 ? counted(ids.length, "combatant") : listed(ids.map(view.nameOf));

const isDeclaring = (/** @type {View} */ { pending }) =>
  ["declare", "seal"].includes(pending[0]?.kind);

function waitingFor(/** @type {View} */ view) {
  const [first] = view.pending;
  if (!first) return view.final ? "The fight is over, and final." : "The fight is over.";
  if (view.turn) {
    const what = first.purpose ? `, for its ${spaced(first.purpose)}` : "";
    return view.yours.length ? "" : `It is ${view.nameOf(first.actor)}'s turn${what}.`;
  }
  if (!(first.kind in AWAITED)) return "Waiting for the GM's ruling.";
  return `Waiting for ${some(
    view,
    view.pending.map(({ actor }) => actor),
  )} ${AWAITED[first.kind]}.`;
}

/** Those of a seat who stand, and yet are not asked to declare. */
function unable(/** @type {View} */ view) {
  if (!isDeclaring(view) || view.turn) return [];
  const asked = new Set([
    ...view.pending.map(({ actor }) => actor),
    ...view.declarations.keys(),
    ...view.seals.keys(),
  ]);
  return view.everyone
    .filter((who) => who.yours && who.status === "standing" && !asked.has(who.id))
    .map(({ id, conditions }) => [view.nameOf(id), Object.keys(conditions).map(spaced)])
    .filter(([, conditions]) => conditions.length)
    .map(([name, conditions]) => `${name} cannot declare this round: ${listed([...conditions])}. `);
}

/** Those of a seat for whom the clock has answered since the last round opened. */
function timedOut(/** @type {Table} */ { view, chronicle }) {
  const late = chronicle.lines
    .slice(chronicle.rounds.at(-2)?.index ?? 0)
    .filter(({ event }) => event.by === "default" && view.combatants.get(event.actor)?.yours);
  const last = late.at(-1);
  if (!last) return null;
  const ids = [...new Set(late.map(({ event }) => event.actor))];
  const held = ["declare", "forfeit"].includes(last.event.type);
  return `Time ran out for ${some(view, ids)} in round ${last.round.number}, and the default was taken${held ? ": to hold" : ""}. `;
}

export class Playing {
  /** @type {Map<string, HTMLElement>} */
  #answers = new Map();
  #status = el("p", { class: "status", role: "status" });
  #news = el("p", { class: "notice doubt", role: "status" });
  /** @type {HTMLElement} */
  asked = el("div", { class: "fields" });
  node = el("div", { class: "fields" }, this.#news, this.#status, this.asked);

  constructor(/** @type {Table} */ table) {
    this.table = table;
    this.declaring = new Declaring(table);
  }

  /** @returns {Marks} */
  get marks() {
    const { view } = this.table;
    const [{ actor, against } = { actor: "", against: "" }] = view.yours;
    return isDeclaring(view) ? this.declaring.marks : { actor, targets: against ? [against] : [] };
  }

  show() {
    const { view } = this.table;
    const news = view.role === "seat" ? [timedOut(this.table), ...unable(view)].join("") : "";
    // A screen reader would say it again.
    if (news !== this.#news.textContent) fill(this.#news, news);
    if (waitingFor(view) !== this.#status.textContent) fill(this.#status, waitingFor(view));
    if (view.role !== "spectator" && isDeclaring(view)) {
      if (!this.declaring.node.isConnected) fill(this.asked, this.declaring.node);
      this.declaring.show();
    } else this.#showAnswers();
  }

  /** Forms that are still asked for are left in place, with whatever is typed in them. */
  #showAnswers() {
    const was = this.#answers;
    this.#answers = new Map(
      this.table.view.yours.map((request) => {
        const key = `${request.id} ${request.actor}`;
        return [key, was.get(key) ?? answerForm(this.table, request)];
      }),
    );
    /** @type {Set<Element>} */
    const forms = new Set(this.#answers.values());
    for (const node of [...this.asked.children]) if (!forms.delete(node)) node.remove();
    this.asked.append(...forms);
  }
}
