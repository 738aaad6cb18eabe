// @ts-check
// Declaring, as a round opens or on an own turn: one form at a time, and what the others declared.

import { button, hint, live, tick } from "./controls.js";
import { declarationFields } from "./declaration.js";
import { carriedOver, declarationOf, draftOf, menuOf, summary } from "./draft.js";
import { form } from "./form.js";
import { el, fill, named } from "./parts/dom.js";
import { spaced } from "./parts/token.js";
import { Previewer } from "./previewer.js";
import { listed, plainly } from "./words.js";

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

export class Declaring {
  /** @type {Marks} */
  marks = {};
  /** @type {Map<string, {occasion: string, draft: Model}>} */
  #drafts = new Map();
  /** Whose form is open, and whether the player asked for that one. */
  #open = { actor: "", isChosen: false };
  #drawn = "";
  #misfits = el("p", { class: "notice doubt", role: "status" });
  #place = el("div");
  #list = live(() => el("ul", { class: "orders" }, this.#rows()));
  node = el("div", { class: "fields" }, this.#misfits, this.#place, this.#list.node);

  constructor(/** @type {Table} */ table) {
    this.table = table;
  }

  get #owed() {
    const { view } = this.table;
    return view.inOrder(view.yours.map(({ actor }) => actor));
  }

  /** Those for whom this viewer declares, or can change what was declared. */
  get #mine() {
    const { view } = this.table;
    if (view.turn) return this.#owed;
    const [owed, made] = [new Set(this.#owed), view.sealing ? view.seals : view.declarations];
    return view.everyone
      .filter(
        (who) =>
          owed.has(who.id) ||
          (who.yours && !who.bot && made.has(who.id) && who.status === "standing"),
      )
      .map(({ id }) => id);
  }

  #declared(/** @type {string} */ id) {
    const { view, declarer } = this.table;
    return view.sealing ? declarer.behind(view, id)?.declaration : view.declarations.get(id);
  }

  show() {
    const { actor, isChosen } = this.#open;
    if (!(isChosen ? this.#mine : this.#owed).includes(actor))
      this.#open = { actor: this.#owed[0] ?? "", isChosen: false };
    if (!this.#owed.length) fill(this.#misfits);
    this.#list.draw();
    const drawn = JSON.stringify([this.table.view.request, this.#open.actor]);
    if (drawn !== this.#drawn) this.#draw(drawn);
  }

  #rows() {
    const { view, desk } = this.table;
    const owed = new Set(this.#owed);
    return this.#mine
      .filter((id) => id !== this.#open.actor)
      .map((id) => {
        const [declared, verb] = [this.#declared(id), owed.has(id) ? "Choose" : "Change"];
        const state = owed.has(id)
          ? "has yet to declare"
          : declared
            ? summary(view, declared)
            : "sealed";
        const open = () => {
          this.#open = { actor: id, isChosen: true };
          desk.show();
        };
        return el(
          "li",
          {},
          el("span", {}, el("b", {}, named(view.nameOf(id))), " ", el("small", {}, state)),
          button(verb, open, { "aria-label": `${verb} for ${view.nameOf(id)}` }),
        );
      });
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
    desk.regainFocus();
  }

  /** @type {(actor: string, menus: Menu[]) => Model} */
  #draftFor(actor, menus) {
    const { view, chronicle } = this.table;
    const [purpose, actions = []] = [view.turn?.purpose, view.turn?.options];
    // A draft lasts until its round is played or rewound or, on a turn, until it is declared.
    const occasion = [
      chronicle.rounds.length,
      view.turn && chronicle.lines.findLastIndex(({ event }) => event.type === "declare"),
    ].join();
    const key = JSON.stringify([actor, purpose]);
    const [kept, declared] = [this.#drafts.get(key), this.#declared(actor)];
    const fresh = declared ? draftOf(declared) : carriedOver(kept?.draft ?? { options: {} }, menus);
    if (actions.length === 1) [fresh.action] = actions;
    const draft = kept?.occasion === occasion && !declared ? kept.draft : fresh;
    this.#drafts.set(key, { occasion, draft });
    return draft;
  }

  /** @type {(actor: string, menus: Menu[]) => HTMLElement} */
  #form(actor, menus) {
    const { view, client, desk } = this.table;
    const [draft, trust, drawn] = [this.#draftFor(actor, menus), { checks: false }, this.#drawn];
    const fields = live(() => [
      declarationFields(view, menus, draft),
      view.sealing && [
        tick(
          "Have the host check it first",
          trust,
          "checks",
          "It then reads it, and draws its path and area.",
        ),
        hint("If the rules refuse it when its seal opens, it holds."),
      ],
    ]);
    const previewer = new Previewer(client, view, actor, (marks) => {
      if (drawn !== this.#drawn) return;
      this.marks = marks;
      desk.mark();
    });
    const preview = () =>
      previewer.show(declarationOf(draft, menus), !view.sealing || trust.checks);
    const declare = async (/** @type {string[]} */ others) => {
      const declaration = declarationOf(draft, menus);
      const names = listed([actor, ...others].map(view.nameOf));
      const { retreat } = menuOf(draft, menus).help;
      if (draft.action === "retreat" && !confirm(`Have ${names} retreat?\n\n${plainly(retreat)}`))
        return;
      if (trust.checks || others.length)
        await client.post("check", {
          type: "declare",
          actor,
          declaration,
          salt: "only to be checked",
        });
      await this.#declareFor(actor, others, declaration);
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
        [view.sealing ? "Seal" : "Declare", () => declare([])],
        !view.sealing && fellows().length > 0 && ["Same for the rest", () => declare(fellows())],
      ],
    );
    made.querySelector(".submit")?.prepend(previewer.node);
    for (const name of ["input", "change"]) made.addEventListener(name, preview);
    fields.draw();
    preview();
    return made;
  }

  /**
   * Those of `others` whom it does not fit are named, and are left to declare for themselves.
   * @type {(actor: string, others: string[], declaration: Model) => Promise<void>}
   */
  async #declareFor(actor, others, declaration) {
    const { view, declarer, desk } = this.table;
    const misfits = [];
    let why = "";
    for (const who of others) {
      try {
        await declarer.declare(view, who, declaration);
      } catch (problem) {
        why ||= plainly(/** @type {Error} */ (problem).message);
        misfits.push(view.nameOf(who));
      }
    }
    const [first, ...rest] = misfits;
    fill(
      this.#misfits,
      first && `It does not fit ${first}. ${why}.`,
      rest.length > 0 && ` Nor does it fit ${listed(rest)}.`,
    );
    await declarer.declare(view, actor, declaration);
    if (this.#open.actor !== actor || !this.#open.isChosen) return;
    this.#open.isChosen = false;
    desk.show();
  }
}
