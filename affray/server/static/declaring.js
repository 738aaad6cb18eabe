// The declare phase: one combatant's form at a time, and what the others have declared.

import { declarationInput, menusFor, summary } from "./declaration.js";
import { form, tick } from "./forms.js";
import { el, fill, named } from "./parts/dom.js";

export class Declaring {
  #drafts = new Map();
  #actor = null; // whose form is open
  #drawn = "";
  #chosen = false;
  #place = el("div");
  #list = el("ul", { class: "orders" });
  node = el("div", { class: "fields" }, this.#place, this.#list);

  constructor(table) {
    this.table = table;
  }

  show() {
    const { view, declarer } = this.table;
    const owed = view.inOrder(view.yours.map(({ actor }) => actor));
    const made = view.sealed ? view.seals : view.declarations;
    const everyone = view.inOrder([...view.combatants.keys()]).map((id) => view.combatants.get(id));
    const mine = everyone.filter(
      ({ id, yours, bot, status }) =>
        owed.includes(id) || (yours && !bot && status === "standing" && made.has(id)),
    );
    const open = this.#chosen ? mine.map(({ id }) => id) : owed;
    if (!open.includes(this.#actor)) [this.#actor, this.#chosen] = [owed[0] ?? null, false];
    const rows = mine
      .filter(({ id }) => id !== this.#actor)
      .map(({ id }) => {
        const declaration = view.sealed ? declarer.behind(view, id)?.declaration : made.get(id);
        return this.#row(
          id,
          owed.includes(id) ? null : declaration ? summary(view, declaration) : "sealed",
        );
      });
    const focused =
      this.#list.contains(document.activeElement) && document.activeElement.dataset.id;
    fill(this.#list, rows);
    [...this.#list.querySelectorAll("button")]
      .find(({ dataset }) => dataset.id === focused)
      ?.focus();
    const drawn = JSON.stringify([view.request, this.#actor]);
    if (drawn !== this.#drawn) this.#draw((this.#drawn = drawn));
  }

  #row(id, declared) {
    const onclick = () => {
      [this.#actor, this.#chosen] = [id, true];
      this.show();
    };
    const [name, verb] = [this.table.view.nameOf(id), declared ? "Change" : "Choose"];
    const button = el(
      "button",
      {
        type: "button",
        class: "plain",
        "data-id": id,
        "aria-label": `${verb} for ${name}`,
        onclick,
      },
      verb,
    );
    return el(
      "li",
      {},
      el(
        "span",
        {},
        el("b", {}, named(name)),
        " ",
        el("small", {}, declared ?? "has yet to declare"),
      ),
      button,
    );
  }

  async #draw(drawn) {
    const { view, client } = this.table;
    const actor = this.#actor;
    fill(this.#place);
    if (actor === null) return;
    const made = await menusFor(client, actor).then(
      (menus) => this.#form(view, actor, menus),
      (problem) => el("p", { class: "notice bad" }, problem.message),
    );
    if (drawn !== this.#drawn) return;
    fill(this.#place, made);
    this.table.desk.regainFocus();
  }

  #form(view, actor, menus) {
    const { client, declarer } = this.table;
    const input = declarationInput(view, menus, this.#drafts.get(actor));
    const hostChecks = view.sealed && tick("Have the host check it first, and so read it");
    const declare = async (who = actor) => {
      const declaration = input.read();
      if (hostChecks && hostChecks.read())
        await client.post("check", {
          type: "declare",
          actor: who,
          declaration,
          salt: "only to be checked",
        });
      this.#drafts.set(who, declaration);
      await declarer.declare(view, who, declaration);
      if (this.#actor === who && this.#chosen) {
        this.#chosen = false;
        this.table.desk.show();
      }
    };
    const { side } = view.combatants.get(actor);
    const fellows = () =>
      this.table.view.yours
        .map((request) => request.actor)
        .filter((id) => id !== actor && view.combatants.get(id)?.side === side);
    // The actor goes last, so that its form is still there to show why another was refused.
    const declareAll = async () => {
      for (const who of [...fellows(), actor]) await declare(who);
    };
    const made = form(
      [
        el("h3", { tabindex: -1 }, named(view.nameOf(actor))),
        input.node,
        hostChecks && [
          hostChecks.node,
          el("small", {}, "If the rules refuse it when its seal opens, it holds."),
        ],
      ],
      [
        [view.sealed ? "Seal" : "Declare", declare],
        !view.sealed && fellows().length > 0 && ["Same for the rest", declareAll],
      ],
    );
    made.addEventListener("change", () => this.#drafts.set(actor, input.read()));
    return made;
  }
}
