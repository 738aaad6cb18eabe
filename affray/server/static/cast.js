// @ts-check
// The builder's list of combatants, each with the figures that it will be played with.

import { button, columns, controlOf, hint, live, number, square, tick } from "./controls.js";
import { partyFields } from "./parties.js";
import { coded, el, fill, named } from "./parts/dom.js";
import { belongings, figuresOf, listedFigures } from "./parts/figures.js";
import { listed } from "./parts/lists.js";
import { spaced } from "./parts/token.js";
import { picker } from "./picker.js";
import { idsOf, nameOf } from "./plan.js";
import { sheetFields } from "./sheet.js";

/** @import { Plan } from "./plan.js" */
/** @import { Trial } from "./trial.js" */
/** @import { Content, Known, Model } from "./types.d.ts" */

/** @type {(entry: Model) => Content} */
function reserveFields(entry) {
  const arrival = {
    get round() {
      return entry.reserve === true ? undefined : entry.reserve;
    },
    set round(round) {
      entry.reserve = round ?? true;
    },
  };
  return [
    tick("Waits in reserve", entry, "reserve", "No player knows of it until it enters."),
    entry.reserve &&
      number("Enters in round", arrival, "round", { min: 2, placeholder: "When the GM says" }),
  ];
}

/** Those that it starts with. @type {(entry: Model, known: Map<string, string>) => Content} */
function conditionFields(entry, known) {
  const had = Object.keys(entry.conditions ?? {});
  const others = [...known].filter(([name]) => !had.includes(name));
  const add = (/** @type {string} */ name) =>
    Object.assign(entry, { conditions: { ...entry.conditions, [name]: 1 } });
  return [
    had.map((name) =>
      el(
        "div",
        { class: "entry" },
        number(`Starts ${spaced(name)}, for rounds`, entry.conditions, name, { min: 1 }),
        hint(coded(known.get(name))),
        button(`Remove ${spaced(name)}`, () => delete entry.conditions[name]),
      ),
    ),
    others.length > 0 && picker("Start with a condition, such as surprised", others, add),
  ];
}

function restFields(/** @type {Plan} */ { rest, taken }) {
  const fallen = taken.filter(({ hp }) => hp === 0).map(nameOf);
  const inFull = () => {
    Object.assign(rest, { heal: true, uses: true, conditions: true });
    // The fallen may be dead, which is for the GM to say. But if all fell, nobody else could rest.
    if (fallen.length === taken.length) rest.fallen = true;
  };
  const healing = {
    get fully() {
      return rest.heal === true;
    },
    set fully(fully) {
      rest.heal = fully || undefined;
    },
  };
  return el(
    "fieldset",
    { class: "fields rest" },
    el("legend", {}, "A rest before this fight"),
    button("Take a full rest", inFull),
    tick("Heal them fully", healing, "fully"),
    !healing.fully && columns(number("Or heal each by", rest, "heal", { min: 0, placeholder: 0 })),
    tick(
      "Heal the fallen too",
      rest,
      "fallen",
      fallen.length > 0 && `Or else ${listed(fallen)} cannot fight.`,
    ),
    tick("Give back spells and other uses", rest, "uses"),
    tick("End their conditions", rest, "conditions"),
  );
}

/** One line on an entry. `sheet` is as it will be played. @type {(entry: Model, sheet?: Model) => string} */
function factsOf(entry, sheet) {
  const { hp, max_hp, hp_dice } = sheet ?? entry;
  const health = max_hp > hp ? `${hp} of ${max_hp}` : hp_dice || hp;
  const whole = /** @type {any} */ ({ weapons: [], items: [], abilities: [], uses: {}, ...sheet });
  const stats = Object.entries(sheet?.stats ?? {}).filter(([, value]) => value !== 0);
  const facts = [
    entry.count && `×${entry.count}`,
    entry.side,
    hp === 0 ? "fallen" : hp !== undefined && `${health} hp`,
    ...listedFigures(Object.fromEntries(stats)),
    ...whole.weapons.map((/** @type {Model} */ { name }) => `${name} ${figuresOf(whole, name)}`),
    ...belongings(whole, {})
      .flat()
      .filter(([key]) => !whole.weapons.some((/** @type {Model} */ { ammo }) => ammo === key))
      .map(([, words]) => words),
    ...Object.keys(sheet?.conditions ?? {}).map(spaced),
    entry.at ? `at ${entry.at.join(", ")}` : "not placed",
    entry.reserve && "in reserve",
  ];
  return facts.filter(Boolean).join(" · ");
}

export class Cast {
  /** @type {Map<Model, HTMLElement>} */
  #rows = new Map();
  /** How many were on offer when the list was drawn. */
  #conditions = 0;
  #said = el("p", { class: "notice good", role: "status" });
  #list = live(() => this.#render());
  node = el("div", { class: "fields" }, this.#list.node, this.#said);

  /**
   * @param {() => Plan} plan
   * @param {Trial} trial
   * @param {() => Known} known
   */
  constructor(plan, trial, known) {
    this.plan = plan;
    this.trial = trial;
    this.known = known;
    this.node.addEventListener("click", () => fill(this.#said), true);
  }

  draw() {
    this.#list.draw();
  }

  rowOf(/** @type {Model} */ entry) {
    return this.#rows.get(entry);
  }

  /** In place, since someone may be typing. An empty field shows the figure that is worked out. */
  showTrial() {
    if (this.#conditions !== this.trial.conditions.size) this.#list.refresh();
    for (const [entry, row] of this.#rows) {
      const sheet = this.trial.sheetOf(entry);
      fill(row.querySelector(".facts"), factsOf(entry, sheet));
      for (const stat of entry === this.plan().chosen
        ? Object.keys(this.known().ruleset.stats)
        : [])
        controlOf(row, entry, stat)?.setAttribute("placeholder", sheet?.stats?.[stat] ?? "");
    }
  }

  #render() {
    const plan = this.plan();
    /** @type {(label: string, side: string) => Content} */
    const adding = (label, side) =>
      button(label, () => Object.assign(plan, { chosen: plan.add({ side, weapons: [{}] }) }), {
        class: "",
      });
    const list = (/** @type {Model[]} */ entries) =>
      el(
        "ul",
        { class: "orders cast" },
        entries.map((entry) => this.#row(entry)),
      );
    this.#rows.clear();
    this.#conditions = this.trial.conditions.size;
    return [
      plan.earlier && [el("h3", {}, "Carried over"), list(plan.carried), restFields(plan)],
      el("h3", {}, plan.earlier ? "Others" : "Combatants"),
      list(plan.scenario.combatants),
      el(
        "div",
        { class: "row" },
        adding("Add a character", plan.playersSide),
        adding("Add a monster", plan.foesSide),
      ),
      partyFields(plan, (words) => fill(this.#said, words)),
    ];
  }

  #row(/** @type {Model} */ entry) {
    const plan = this.plan();
    const [isCarried, isOpen] = [plan.carried.includes(entry), plan.chosen === entry];
    const [name, facts] = [nameOf(entry), el("span", { class: "facts" })];
    const verb = isOpen ? "Done" : isCarried ? "Place" : "Edit";
    const toggle = () => {
      plan.chosen = isOpen ? undefined : entry;
    };
    const row = el(
      "li",
      { class: `side-${plan.sides.indexOf(entry.side) % 8}` },
      isCarried
        ? tick(name, entry, "isTaken", facts)
        : el("span", {}, el("b", {}, named(name)), " ", el("small", {}, facts)),
      (!isCarried || entry.isTaken) &&
        button(verb, toggle, { "aria-label": `${verb}: ${name}`, "aria-expanded": String(isOpen) }),
      isOpen &&
        el(
          "div",
          { class: "fields" },
          isCarried ? square("Square", entry, "at", false) : this.#fields(entry),
        ),
    );
    this.#rows.set(entry, row);
    return row;
  }

  #fields(/** @type {Model} */ entry) {
    const plan = this.plan();
    const split = () =>
      plan.replace(
        entry,
        idsOf(entry).map((id, n) => ({
          ...structuredClone(entry),
          id,
          count: undefined,
          name: entry.name && `${entry.name} ${n + 1}`,
        })),
      );
    return [
      sheetFields(this.known(), entry),
      conditionFields(entry, this.trial.conditions),
      reserveFields(entry),
      el(
        "div",
        { class: "row" },
        button("Remove this combatant", () => plan.replace(entry, [])),
        entry.count > 1 && button("Split up, to place each", split),
      ),
    ];
  }
}
