// @ts-check
// Whatever the fight asks of this viewer, and why it asks nothing of some.

import { answerForm } from "./answers.js";
import { announce } from "./controls.js";
import { Declaring } from "./declaring.js";
import { form } from "./form.js";
import { el, fill } from "./parts/dom.js";
import { listed } from "./parts/lists.js";
import { spaced } from "./parts/token.js";
import { Unasked } from "./unasked.js";
import { some } from "./words.js";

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

function waitingFor(/** @type {View} */ view) {
  const [first] = view.pending;
  if (!first) return view.final ? "The fight is over, and final." : "The fight is over.";
  const absent = view.prompt.waiting_for;
  if (absent.length) return `The first dice wait until ${listed(absent)} can take part in them.`;
  if (first.kind === "salt") return "The dice are being cast.";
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

export class Playing {
  /** @type {Map<string, HTMLElement>} */
  #answers = new Map();
  #begin;
  #status = el("p", { class: "status", role: "status" });
  /** @type {HTMLElement} */
  asked = el("div", { class: "fields" });

  constructor(/** @type {Table} */ table) {
    this.table = table;
    this.declaring = new Declaring(table);
    this.unasked = new Unasked(table);
    // To look without a prompt is to wait no longer.
    const begin = () => table.client.get("", { after: table.view.length });
    this.#begin = form(null, [["Begin without them", begin]], "equal");
    this.node = el("div", { class: "fields" }, this.unasked.node, this.#status, this.asked);
  }

  /** @returns {Marks} */
  get marks() {
    const { view } = this.table;
    const [{ actor, against } = { actor: "", against: "" }] = view.yours;
    return view.isDeclaring ? this.declaring.marks : { actor, targets: against ? [against] : [] };
  }

  show() {
    const { view } = this.table;
    this.unasked.show();
    if (view.role === "spectator" || !view.prompt.waiting_for.length) this.#begin.remove();
    else if (!this.#begin.isConnected) this.node.append(this.#begin);
    announce(this.#status, waitingFor(view));
    if (view.role === "spectator" || !view.isDeclaring) this.#showAnswers();
    else if (!this.declaring.node.isConnected) fill(this.asked, this.declaring.node);
    this.declaring.show();
  }

  /** Forms that are still asked for are left in place, with whatever is typed in them. */
  #showAnswers() {
    const [was, { pending, yours, combatants }] = [this.#answers, this.table.view];
    // A player's seal is not asked of the GM, who can still give it up.
    const seals = pending.filter(
      ({ kind, actor }) => kind === "open" && combatants.get(actor)?.yours,
    );
    this.#answers = new Map(
      (seals.length ? seals : yours).map((request) => {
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
