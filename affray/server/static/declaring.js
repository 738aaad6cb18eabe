// @ts-check
// Declaring, as a round opens or on an own turn: one form at a time, and what the others declared.

import { button, live } from "./controls.js";
import { declarationFields, revealTarget } from "./declaration.js";
import { aimOf, carriedOver, declarationOf, draftOf, isOnMenus, menuOf, summary } from "./draft.js";
import { Drawer } from "./drawer.js";
import { form, tooLate } from "./form.js";
import { el, fill, named } from "./parts/dom.js";
import { listed } from "./parts/lists.js";
import { spaced } from "./parts/token.js";
import { Previewer } from "./previewer.js";
import { plainly } from "./words.js";

/** @import { Client } from "./client.js" */
/** @import { Table } from "./table.js" */
/** @import { Content, Marks, Menu, Model, View } from "./types.d.ts" */

/**
 * A menu for each weapon, as asking for the one picked would give a sealed choice away.
 * @type {(client: Client, actor: string) => Promise<Menu[]>}
 */
async function menusFor(client, actor) {
  /** @type {Menu} */
  const inHand = await client.get("menu", { actor });
  const others = inHand.weapons.filter((weapon) => weapon !== inHand.weapon);
  const asked = others.map((weapon) => client.get("menu", { actor, weapon }));
  return [inHand, ...(await Promise.all(asked))];
}

/** As in "Ayla's turn: move". @type {(view: View) => Content} */
const turnOf = ({ turn, nameOf }) =>
  turn && [named(nameOf(turn.actor)), "'s turn", turn.purpose && `: ${spaced(turn.purpose)}`];

/** Those on a seat's sides who declare this round. */
function friendsIn(/** @type {View} */ { role, everyone, pending, declarations, seals }) {
  const sides = new Set(everyone.filter(({ yours }) => yours).map(({ side }) => side));
  const awaited = pending.map(({ actor }) => actor);
  const declaring = new Set([...awaited, ...declarations.keys(), ...seals.keys()]);
  return everyone
    .filter(({ id, side }) => role === "seat" && sides.has(side) && declaring.has(id))
    .map(({ id }) => id);
}

export class Declaring {
  /** @type {Marks} */
  marks = {};
  /** @type {Map<string, {occasion: string, draft: Model}>} */
  #drafts = new Map();
  /** The targets that the player last picked for each, as against those that were only offered. */
  #picked;
  /**
   * Whose form is open, whether the player asked for that one, and what it would change.
   * @type {{actor: string, occasion: string, isChosen?: boolean, standing?: string}}
   */
  #open = { actor: "", occasion: "" };
  #drawn = "";
  #misfits = el("p", { class: "notice doubt", role: "status" });
  #place = el("div");
  #list = live(() => el("ul", { class: "orders" }, this.#rows()));
  node = el("div", { class: "fields" }, this.#misfits, this.#place, this.#list.node);

  constructor(/** @type {Table} */ table) {
    this.table = table;
    this.#picked = new Drawer(table.view.fight, "targets");
  }

  /** It lasts until the round is played or rewound or, on a turn, until something is declared. */
  get #occasion() {
    const { view, chronicle } = this.table;
    const last =
      view.turn && chronicle.lines.findLastIndex(({ event }) => event.type === "declare");
    return [chronicle.rounds.length, last].join();
  }

  get #owed() {
    const { view } = this.table;
    return view.inOrder(view.yours.map(({ actor }) => actor));
  }

  /** Those for whom this viewer declares, or can change what was declared. */
  get #mine() {
    const { view } = this.table;
    if (view.turn) return this.#owed;
    const owed = new Set(this.#owed);
    const made = new Set([...view.seals.keys(), ...view.declarations.keys()]);
    return view.everyone
      .filter(
        (who) =>
          owed.has(who.id) ||
          (who.yours && !who.bot && made.has(who.id) && who.status === "standing"),
      )
      .map(({ id }) => id);
  }

  #declared(/** @type {string} */ id) {
    const { view, protector } = this.table;
    return view.declarations.get(id) ?? protector.behind(view.seals.get(id))?.declaration;
  }

  /** Called with every view, even while nobody declares. */
  show() {
    const { view } = this.table;
    const { actor, isChosen, occasion, standing } = this.#open;
    const isOver = !view.isDeclaring || occasion !== this.#occasion;
    if (isOver && standing) {
      const name = view.nameOf(actor);
      fill(tooLate, `The round began before your change for ${name}. This stood: ${standing}.`);
    }
    if (isOver || !(isChosen ? this.#mine : this.#owed).includes(actor))
      this.#open = { actor: (view.isDeclaring && this.#owed[0]) || "", occasion: this.#occasion };
    if (!this.#owed.length) fill(this.#misfits);
    this.#list.draw();
    const drawn = JSON.stringify([view.request, view.sealing, this.#open.actor]);
    if (drawn !== this.#drawn) this.#draw(drawn);
  }

  /** What it has declared, as far as this viewer knows. */
  #stateOf(/** @type {string} */ id) {
    const { view } = this.table;
    const declared = this.#declared(id);
    if (declared) return summary(view, declared) + (view.seals.has(id) ? " (sealed)" : "");
    return view.seals.has(id) ? "has sealed a declaration" : "has yet to declare";
  }

  #rows() {
    const { view, desk } = this.table;
    const [owed, mine] = [new Set(this.#owed), this.#mine];
    /** @type {(id: string, ...more: Content[]) => HTMLElement} */
    const row = (id, ...more) => {
      const name = el("b", {}, named(view.nameOf(id)));
      return el("li", {}, el("span", {}, name, " ", el("small", {}, this.#stateOf(id))), more);
    };
    const own = mine
      .filter((id) => id !== this.#open.actor)
      .map((id) => {
        const verb = owed.has(id) ? "Choose" : "Change";
        const open = () => {
          const standing = owed.has(id) ? "" : this.#stateOf(id);
          this.#open = { actor: id, occasion: this.#occasion, isChosen: true, standing };
          desk.show();
        };
        return row(id, button(verb, open, { "aria-label": `${verb} for ${view.nameOf(id)}` }));
      });
    const friends = view.turn ? [] : friendsIn(view).filter((id) => !mine.includes(id));
    return [own, friends.map((id) => row(id))];
  }

  async #draw(/** @type {string} */ drawn) {
    const { client, desk } = this.table;
    const { actor } = this.#open;
    [this.#drawn, this.marks] = [drawn, {}];
    fill(this.#place);
    if (!actor) return;
    const menus = await menusFor(client, actor).catch((/** @type {Error} */ problem) => problem);
    if (drawn !== this.#drawn) return;
    if (menus instanceof Error)
      fill(this.#place, el("p", { class: "notice bad" }, plainly(menus.message)));
    else fill(this.#place, this.#form(actor, menus));
    revealTarget(this.#place);
    desk.regainFocus();
  }

  /** @type {(actor: string, menus: Menu[]) => Model} */
  #draftFor(actor, menus) {
    const { view, chronicle } = this.table;
    const [kept, declared] = [this.#drafts.get(actor), !view.turn && this.#declared(actor)];
    if (kept?.occasion === this.#occasion) return kept.draft;
    const earlier = chronicle.lines
      .filter(({ event, undone }) => event.type === "declare" && event.actor === actor && !undone)
      .filter(({ event }) => !["default", "bot"].includes(event.by))
      .map(({ event }) => event.declaration ?? {});
    const picked = this.#picked.all().get(actor) ?? [];
    const draft = declared ? draftOf(declared) : carriedOver(earlier, menus, picked);
    if (view.turn?.options?.length === 1) [draft.action] = view.turn.options;
    this.#drafts.set(actor, { occasion: this.#occasion, draft });
    return draft;
  }

  /** @type {(actor: string, menus: Menu[]) => HTMLElement} */
  #form(actor, menus) {
    const { view, client, desk } = this.table;
    const [draft, drawn] = [this.#draftFor(actor, menus), this.#drawn];
    const fields = live(() => declarationFields(view, menus, draft));
    const line = el("p", { class: "declaration" });
    const previewer = new Previewer(client, view, actor, (marks) => {
      if (drawn !== this.#drawn) return;
      this.marks = marks;
      desk.mark();
    });
    const describe = () => {
      const declaration = declarationOf(draft, menus);
      const isArmed = draft.action === "attack" && menus.length > 1;
      fill(line, summary(view, { ...declaration, ...(isArmed && { weapon: draft.weapon }) }));
      previewer.show(declaration, !fields.node.querySelector("input:invalid"));
      revealTarget(fields.node);
    };
    const declare = async (/** @type {string[]} */ others) => {
      const names = listed([actor, ...others].map(view.nameOf));
      const { retreat } = menuOf(draft, menus).help;
      const question = `Have ${names} retreat?\n\n${plainly(retreat)} ${previewer.words}`;
      if (draft.action === "retreat" && !confirm(question)) return;
      const [declaration, { picked = [] }] = [declarationOf(draft, menus), aimOf(draft)];
      if (draft.action === "attack")
        for (const id of [actor, ...others]) this.#picked.put(id, picked);
      await this.#declareFor(previewer, others, declaration);
    };
    const side = view.combatants.get(actor)?.side;
    const fellows = () =>
      this.#owed.filter((id) => id !== actor && view.combatants.get(id)?.side === side);
    const made = form(
      [
        el("h3", { tabindex: -1 }, view.turn ? turnOf(view) : named(view.nameOf(actor))),
        fields.node,
      ],
      [
        [view.pending[0].kind === "seal" ? "Seal" : "Declare", () => declare([])],
        fellows().length > 0 && ["Same for the rest", () => declare(fellows())],
      ],
    );
    made.querySelector(".submit")?.prepend(previewer.node, line);
    for (const name of ["input", "change"]) made.addEventListener(name, describe);
    fields.draw();
    describe();
    return made;
  }

  /**
   * Those of `others` whom it does not fit are named, and are left to declare for themselves.
   * Each is checked first, since a refusal would cost a sealed turn, or a round its proof.
   * @type {(previewer: Previewer, others: string[], declaration: Model) => Promise<void>}
   */
  async #declareFor(previewer, others, declaration) {
    const { client, protector, desk } = this.table;
    // The view is the one that the player saw, however long the sending takes.
    const [{ view, actor }, open] = [previewer, this.#open];
    await previewer.check(actor, declaration);
    const misfits = [];
    let why = "";
    for (const who of others) {
      try {
        // What is not on its menus is not among the host's answers for it either.
        if (view.sealing && !isOnMenus(await menusFor(client, who), declaration))
          throw new Error("It lacks that action, weapon or option");
        await previewer.check(who, declaration);
        await protector.declare(view.request, who, declaration);
        this.#drafts.delete(who);
      } catch (problem) {
        const { code, message } = /** @type {Error & {code?: string}} */ (problem);
        if (code === "stale") throw problem;
        why ||= plainly(message);
        misfits.push(view.nameOf(who));
      }
    }
    const [first, ...rest] = misfits;
    fill(
      this.#misfits,
      first && `It does not fit ${first}. ${why}.`,
      rest.length > 0 && ` Nor does it fit ${listed(rest)}.`,
    );
    // From here on, the answer says whether a change came in time.
    const { standing } = open;
    open.standing = "";
    try {
      await protector.declare(view.request, actor, declaration);
    } catch (problem) {
      open.standing = standing;
      throw problem;
    }
    if (!open.isChosen) return;
    open.isChosen = false;
    desk.show();
  }
}
