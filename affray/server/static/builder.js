// @ts-check
// Building a fight in forms: its rules, its combatants and its ground.

import {
  button,
  choices,
  columns,
  dropdown,
  folded,
  hint,
  isTyped,
  live,
  number,
  square,
  text,
  tick,
} from "./controls.js";
import { Drawer } from "./drawer.js";
import { Mapping } from "./mapping.js";
import { el, named } from "./parts/dom.js";
import { idsOf } from "./plan.js";
import { entryOf, sheetFields } from "./sheet.js";
import { statBlocksPanel } from "./statblocks.js";
import { plainly, worded } from "./words.js";

/** @import { Plan } from "./plan.js" */
/** @import { Content, Known, Model, Offer, Pack, Ruleset } from "./types.d.ts" */

/** Each is a scenario with only one side's combatants, by the name that it was given. */
export const parties = new Drawer("parties");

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

export class Builder {
  #rules = live(() => this.#renderRules());
  #roster = live(() => this.#renderRoster());
  #mapping;

  /**
   * @param {() => Plan} plan
   * @param {Ruleset[]} rulesets
   * @param {Pack[]} packs
   * @param {() => unknown} edited
   */
  constructor(plan, rulesets, packs, edited) {
    this.plan = plan;
    this.rulesets = rulesets;
    this.packs = packs;
    this.#mapping = new Mapping(plan);
    const blocks = statBlocksPanel((fields) => this.#addMonster(fields));
    const left = [
      this.#rules.node,
      this.#roster.node,
      folded("Add from stat blocks", blocks, blocks),
    ];
    this.node = el(
      "div",
      { class: "builder" },
      el("div", { class: "fields" }, left),
      this.#mapping.node,
    );
    for (const name of ["input", "change"])
      this.node.addEventListener(name, (/** @type {Event} */ event) => {
        plan().isEdited = true;
        if (isTyped(event)) this.#mapping.draw();
        else if (name === "change") this.show();
        if (isTyped(event) === (name === "input")) edited();
      });
  }

  show() {
    this.#rules.draw();
    this.#roster.draw();
    this.#mapping.show();
  }

  get #ruleset() {
    return (
      this.rulesets.find(({ name }) => name === this.plan().scenario.ruleset) ?? this.rulesets[0]
    );
  }

  get #packs() {
    return this.packs.filter(({ name }) => this.plan().scenario.packs?.includes(name));
  }

  /** @returns {Known} */
  get #known() {
    const { scenario, sides } = this.plan();
    const abilities = new Map(this.#packs.flatMap((pack) => Object.entries(pack.abilities)));
    for (const [name, { about }] of Object.entries(scenario.rules.abilities ?? {}))
      abilities.set(name, about);
    return { ruleset: this.#ruleset, abilities, sides };
  }

  #renderRules() {
    const { scenario } = this.plan();
    const described = (/** @type {Ruleset | Pack} */ { name, about }) =>
      /** @type {Offer} */ ([name, name, about]);
    const choice = choices("Ruleset", scenario, "ruleset", this.rulesets.map(described), {
      look: "rows",
    });
    choice.addEventListener("change", () => {
      delete scenario.revision;
      for (const option of Object.keys(scenario.rules))
        if (!(option in this.#ruleset.rules)) delete scenario.rules[option];
    });
    const options = Object.entries(this.#ruleset.rules).map(([name, { about, default: own }]) => {
      const usual = this.#packs.findLast(({ rules }) => name in rules)?.rules[name] ?? own;
      if (usual === null) return null;
      const flag = {
        get on() {
          return scenario.rules[name] ?? usual;
        },
        set on(on) {
          scenario.rules[name] = on;
        },
      };
      if (typeof usual === "boolean") return tick(worded(name), flag, "on", plainly(about));
      const input = typeof usual === "number" ? number : text;
      return el(
        "div",
        {},
        input(worded(name), scenario.rules, name, { placeholder: usual }),
        hint(plainly(about)),
      );
    });
    return [
      text("Title", scenario.meta, "title"),
      choice,
      choices("Packs of abilities", scenario, "packs", this.packs.map(described), {
        most: this.packs.length,
        look: "rows",
      }),
      folded("Rule options", scenario.rules, options),
    ];
  }

  #renderRoster() {
    const plan = this.plan();
    const add = () => {
      plan.chosen = plan.add({ side: plan.sides.at(-1) ?? "party", weapons: [{}] });
    };
    const saved = [...parties.all()].map(([name, party]) => /** @type {Offer} */ ([party, name]));
    /** @type {Model} */
    const wanted = {};
    const partyChoice = dropdown("Add a saved party", wanted, "party", [
      [undefined, "Choose…"],
      ...saved,
    ]);
    partyChoice.addEventListener("change", () => wanted.party && this.#addParty(wanted.party));
    return [
      el("h3", {}, "Combatants"),
      el(
        "ul",
        { class: "orders cast" },
        [...plan.carried, ...plan.scenario.combatants].map((entry) => this.#row(entry)),
      ),
      el(
        "div",
        { class: "row" },
        button("Add a combatant", add, { class: "" }),
        plan.sides.map((side) => button(["Save the side ", named(side)], () => this.#save(side))),
      ),
      saved.length > 0 && columns(partyChoice),
    ];
  }

  #row(/** @type {Model} */ entry) {
    const plan = this.plan();
    const [isCarried, isOpen] = [plan.carried.includes(entry), plan.chosen === entry];
    const name = entry.name ?? entry.id ?? "A new combatant";
    const facts = [
      entry.count && `×${entry.count}`,
      entry.side,
      entry.hp !== undefined && `${entry.hp} hp`,
      entry.at ? `at ${entry.at.join(", ")}` : "not placed",
      entry.reserve && "in reserve",
    ];
    const about = facts.filter(Boolean).join(" · ");
    const verb = isOpen ? "Done" : isCarried ? "Place" : "Edit";
    const toggle = () => {
      plan.chosen = isOpen ? undefined : entry;
    };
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
    const fields = () =>
      isCarried
        ? square("Square", entry, "at", false)
        : [
            sheetFields(this.#known, entry),
            reserveFields(entry),
            el(
              "div",
              { class: "row" },
              button("Remove this combatant", () => plan.replace(entry, [])),
              entry.count > 1 && button("Split up, to place each", split),
            ),
          ];
    return el(
      "li",
      { class: `side-${plan.sides.indexOf(entry.side) % 8}` },
      isCarried
        ? tick(name, entry, "isTaken", `carried over · ${about}`)
        : el("span", {}, el("b", {}, named(name)), " ", el("small", {}, about)),
      button(verb, toggle, { "aria-label": `${verb}: ${name}`, "aria-expanded": String(isOpen) }),
      isOpen && el("div", { class: "fields" }, fields()),
    );
  }

  #addMonster(/** @type {Model} */ fields) {
    const plan = this.plan();
    // Its morale and its powers are abilities of a pack.
    const needs = [...(fields.abilities ?? []), ...(fields.morale ? ["morale"] : [])];
    const packs = this.packs.filter(({ abilities }) => needs.some((name) => name in abilities));
    plan.scenario.packs = [
      ...new Set([...(plan.scenario.packs ?? []), ...packs.map(({ name }) => name)]),
    ];
    plan.chosen = plan.add({ ...fields, side: plan.sides[1] ?? "monsters" });
  }

  #addParty(/** @type {Model} */ { combatants, packs = [], rules }) {
    const plan = this.plan();
    const { scenario } = plan;
    scenario.packs = [...new Set([...(scenario.packs ?? []), ...packs])];
    for (const table of ["abilities", "effects"].filter((table) => rules[table]))
      scenario.rules[table] = { ...rules[table], ...scenario.rules[table] };
    for (const entry of combatants) plan.add(entry);
  }

  #save(/** @type {string} */ side) {
    const { ruleset, packs, rules, combatants } = this.plan().scenario;
    const members = combatants.filter((/** @type {Model} */ entry) => entry.side === side);
    if (!members.length)
      return alert("Those who are carried over stay on the server, in their fight.");
    const name = prompt("This browser keeps the party under the name:", side);
    const unplaced = members.map((/** @type {Model} */ entry) =>
      entryOf({ ...entry, at: undefined }),
    );
    if (name && !parties.put(name, { ruleset, packs, rules, combatants: unplaced }))
      alert("This browser stores nothing, so the party lasts only until you leave this page.");
  }
}
