// @ts-check
// The GM steps in. Each act is a few fields, and the engine says whether they will do.

import { facesFields, typedFaces } from "./answers.js";
import { rulesetNamed } from "./catalog.js";
import {
  columns,
  dropdown,
  given,
  hint,
  live,
  mustChoose,
  number,
  square,
  taking,
  text,
  tick,
} from "./controls.js";
import { effectFields, kindField, offersOf, pointsField } from "./deeds.js";
import { form } from "./form.js";
import { counted, el, fill } from "./parts/dom.js";
import { statName } from "./parts/figures.js";
import { TERRAIN } from "./parts/terrain.js";
import { isInTheFight } from "./running.js";
import { entryOf, ordersFields, sheetFields, spelt } from "./sheet.js";
import { worded } from "./words.js";

/** @import { Table } from "./table.js" */
/** @import { Content, Fighter, Known, Model, Offer, View } from "./types.d.ts" */
/** @typedef {{view: View, act: Model, known: Known, table: Table}} Acting */
/**
 * @typedef {object} Act
 * @property {(acting: Acting) => Content} fields
 * @property {(acting: Acting) => Model} [command] What is sent, if not just what the fields hold.
 * @property {(view: View) => unknown} [when] Whether a fight that goes on has it.
 * @property {boolean} [afterTheEnd]
 * @property {(acting: Acting) => string} [asks] What the GM must confirm, if anything.
 */

const LATEST_ROLLS = 100; // that are offered for correction

const groupOf = (/** @type {Model} */ { id }) => id.match(/^(.+)-\d+$/s)?.[1];

/** By its members' name, if they share one. @type {(everyone: Model[], group: string) => string} */
function wholeGroup(everyone, group) {
  const members = everyone.filter((who) => groupOf(who) === group);
  const names = new Set(members.map(({ id, name }) => (name || id).replace(/[\s#-]*\d+$/, "")));
  return `Every ${names.size === 1 ? [...names][0] : group}`;
}

/** Whom a target's word stands for. @type {(view: View, word: string) => Fighter[]} */
function membersOf({ everyone }, word) {
  /** @type {((who: Fighter) => unknown)[]} */
  const ranks = [({ id }) => id, groupOf, ({ side }) => side];
  const found = ranks.map((wordOf) => everyone.filter((who) => wordOf(who) === word));
  return (word && found.find(({ length }) => length)) || [];
}

const isPresent = (/** @type {Fighter} */ { status }) => status !== "fled";

/** @type {(acting: Acting, fits?: (who: Fighter) => unknown) => Content} */
function target({ view, act }, fits = isPresent) {
  const some = view.everyone.filter(fits);
  /** @type {Map<string, string>} */
  const names = new Map(some.map(({ id }) => [id, view.nameOf(id)]));
  const groups = new Set(view.everyone.map(groupOf));
  for (const word of [...some.map(groupOf), ...some.map(({ side }) => side)]) {
    if (word && !view.combatants.has(word))
      names.set(word, groups.has(word) ? wholeGroup(view.everyone, word) : `The side ${word}`);
  }
  return taking(mustChoose("Target", act, "target", [...names]), "token", (id) => {
    if (act.target === id || !names.has(id)) return false;
    act.target = id;
    return true;
  });
}

/** @type {(acting: Acting, pick: (who: Fighter) => string[]) => Offer[]} */
const heldBy = ({ view, act }, pick) => offersOf(membersOf(view, act.target).flatMap(pick));

const facesField = (/** @type {Acting} */ { view, act }) =>
  view.dice.includes("entered") &&
  typedFaces("The faces, if you rolled dice", act, "faces", { placeholder: "3 5" });

/** @type {(acting: Acting) => Content} */
function correctionFields({ act, table }) {
  const rolls = table.chronicle.lines
    .filter(({ event, undone }) => event.type === "rolled" && event.source === "entered" && !undone)
    .slice(-LATEST_ROLLS)
    .reverse();
  /** @type {Offer[]} */
  const offers = rolls.map(({ number, round, text }) => [number, `Round ${round.number}: ${text}`]);
  const choice = mustChoose("Roll", act, "line", offers);
  const { event } = rolls.find(({ number }) => number === act.line) ?? {};
  if (event && act.of !== event) Object.assign(act, { of: event, faces: [...event.faces] });
  return [
    choice,
    event && facesFields(event.dice, act, true),
    hint(
      "Its round is played again with the same commands and the other faces. Any new roll is asked for.",
    ),
  ];
}

/** @type {(view: View, leaving: Fighter[]) => string} */
function endWarning(view, leaving) {
  const gone = new Set(leaving);
  const left = view.everyone.filter((who) => !gone.has(who) && isInTheFight(who));
  const ends = new Set(left.map(({ side }) => side)).size < 2;
  return ends ? " No enemy would be left, so this ends the fight." : "";
}

/** @type {(acting: Acting) => string} */
const removalWarning = ({ view, act }) =>
  `Remove ${view.nameOf(act.target)}?${endWarning(view, membersOf(view, act.target))}`;

/** Of dice, nothing can be told beforehand. @type {(acting: Acting) => string} */
function damageWarning({ view, act }) {
  const falling = membersOf(view, act.target).filter(({ hp }) => Number(hp) <= act.damage);
  const warning = endWarning(view, falling);
  return warning && `Deal ${act.damage} damage to ${view.nameOf(act.target)}?${warning}`;
}

const privateField = (/** @type {Acting} */ { act }) =>
  tick("Private", act, "private", "Only you see it, until you reveal the fight.");

/** @type {(acting: Acting) => Content} */
function reserveField({ view, act }) {
  const waiting = view.reserve.map(({ id, name, reserve }) => {
    const due = reserve === true ? "" : ` (due in round ${reserve})`;
    return /** @type {Offer} */ ([id, `${name ?? id}${due}`]);
  });
  const groups = new Set(view.reserve.map(groupOf));
  const words = new Set([...groups, ...view.reserve.map(({ side }) => side)]);
  const several = [...words]
    .filter(Boolean)
    .map(
      (word) =>
        /** @type {Offer} */ ([
          word,
          groups.has(word) ? wholeGroup(view.reserve, word) : `All of the side ${word}`,
        ]),
    );
  return mustChoose("Who enters", act, "enter", [...waiting, ...several]);
}

/** Its abilities whose uses are counted, each with those left. @type {(who: Fighter) => [string, number][]} */
const usesOf = ({ abilities }) =>
  Object.entries(abilities).flatMap(([name, left]) => (left === null ? [] : [[name, left]]));

/** @type {(acting: Acting) => Content} */
function usesFields(acting) {
  const { view, act } = acting;
  const choice = target(acting, (who) => isPresent(who) && usesOf(who).length);
  const members = membersOf(view, act.target);
  const uses = new Map(members.flatMap(usesOf));
  const isOne = members.length === 1;
  /** @type {Offer[]} */
  const offers = [...uses].map(([name, left]) => [
    name,
    `${worded(name)}${isOne ? ` (${left} left)` : ""}`,
  ]);
  const ability = mustChoose("Spell or ability", act, "ability", offers);
  const of = JSON.stringify([act.target, act.ability]);
  if (act.of !== of)
    Object.assign(act, {
      of,
      left: isOne && act.ability ? (uses.get(act.ability) ?? 0) + 1 : undefined,
    });
  return [choice, ability, number("Uses left afterwards", act, "left", { min: 0, required: true })];
}

const hasMap = (/** @type {View} */ { rules }) => rules.ground;

/** @type {Record<string, Act>} */
const ACTS = {
  Damage: {
    fields: (it) => [target(it), pointsField(it.act, "damage"), kindField(it.act), facesField(it)],
    asks: damageWarning,
  },
  Heal: { fields: (it) => [target(it), pointsField(it.act, "heal"), facesField(it)] },
  "Roll dice": {
    fields: (it) => [
      columns(
        text("Dice", it.act, "roll", { required: true, placeholder: "2d6+1" }),
        number("Succeeds at", it.act, "needs", { placeholder: "No target" }),
      ),
      facesField(it),
      privateField(it),
    ],
  },
  "Correct a face": {
    fields: correctionFields,
    command: ({ act: { line, faces } }) => ({ type: "correct", line, faces }),
    when: ({ dice }) => dice.includes("entered"),
    afterTheEnd: true,
  },
  "Set a stat": {
    fields: (it) => [
      target(it),
      mustChoose("Stat", it.act, "stat", [
        ["hp", "Hit points"],
        ["max_hp", "Maximum hit points"],
        ...["speed", ...it.view.stats].map(
          (stat) => /** @type {Offer} */ ([stat, worded(statName(stat))]),
        ),
      ]),
      hint(it.known.ruleset.stats[it.act.stat]?.about),
      number("Value", it.act, "value", { required: true }),
    ],
    command: ({ act: { target, stat, value } }) => ({ target, set: { [stat]: value } }),
  },
  "Place someone": { fields: (it) => [target(it), square("Square", it.act, "place")] },
  "Add an effect": { fields: (it) => [target(it), effectFields(it.view, it.act)] },
  "Lift a condition": {
    fields: (it) => [
      target(it, ({ conditions }) => Object.keys(conditions).length),
      mustChoose(
        "Condition",
        it.act,
        "lift",
        heldBy(it, (who) => Object.keys(who.conditions)),
      ),
    ],
  },
  "Give back a spell": {
    fields: usesFields,
    command: ({ act: { target, ability, left } }) => ({ target, set: { [ability]: left } }),
    when: ({ everyone }) => everyone.some((who) => usesOf(who).length),
  },
  "Give an item": {
    fields: (it) => [
      target(it),
      text("Item", it.act, "give", { required: true }),
      number("How many", it.act, "count", { min: 1, placeholder: 1 }),
    ],
    command: ({ act, known }) => ({ ...act, give: spelt(known, act.give) }),
  },
  "Take an item": {
    fields: (it) => [
      target(it, ({ items }) => items.length),
      mustChoose(
        "Item",
        it.act,
        "take",
        heldBy(it, ({ items }) => items),
      ),
      number("How many", it.act, "count", { min: 1, placeholder: 1 }),
    ],
  },
  "Give orders": {
    fields(it) {
      const { view, act, known } = it;
      const choice = target(it);
      if (!act.orders || act.of !== act.target)
        Object.assign(act, {
          of: act.target,
          orders: structuredClone(membersOf(view, act.target)[0]?.orders ?? {}),
        });
      return [
        choice,
        hint("The sensible and tactician bots follow them. They replace any that it had."),
        act.target && ordersFields(known, act.orders),
      ];
    },
    command: ({ act: { target, orders } }) => ({
      target,
      orders: { ...given(orders), always: given(orders.always) },
    }),
  },
  "Add combatants": {
    fields: ({ act, known }) => sheetFields(known, act),
    command: ({ act }) => ({ add: entryOf(act) }),
  },
  "Bring in a reserve": { fields: reserveField, when: ({ reserve }) => reserve.length },
  "Remove from the fight": {
    fields: target,
    command: ({ act }) => ({ ...act, remove: true }),
    asks: removalWarning,
  },
  "Bring back": {
    fields: (it) => target(it, (who) => !isPresent(who)),
    command: ({ act }) => ({ ...act, bring_back: true }),
  },
  "Open a door": { fields: ({ act }) => square("Door", act, "open"), when: hasMap },
  "Shut a door": { fields: ({ act }) => square("Door", act, "shut"), when: hasMap },
  "Change a square": {
    fields: ({ act }) => [
      square("Square", act, "square"),
      mustChoose(
        "To",
        act,
        "mark",
        [...TERRAIN].map(([mark, [name]]) => [mark, worded(name)]),
      ),
    ],
    when: hasMap,
  },
  "Make a note": {
    fields: (it) => [
      text("Note", it.act, "note", { maxlength: 4000, required: true }),
      privateField(it),
    ],
    afterTheEnd: true,
  },
  "End the fight": {
    fields: ({ view, act }) =>
      mustChoose("Winner", act, "winner", [
        [null, "Nobody: a draw"],
        ...view.sides.map((side) => /** @type {Offer} */ ([side, side])),
      ]),
    command: ({ act }) => ({ ...act, end: true }),
    asks: ({ act }) =>
      `End the fight, ${act.winner === null ? "as a draw" : `won by ${act.winner}`}?`,
  },
  Rewind: {
    fields: ({ view, act }) =>
      number(`To the start of round (this is ${view.round})`, act, "rewind", {
        min: 1,
        max: view.round,
        required: true,
      }),
    asks: ({ view, act }) =>
      `Go back to the start of round ${act.rewind}? That undoes ${
        act.rewind < view.round ? `${counted(view.round - act.rewind, "whole round")}, and ` : ""
      }all that has happened in round ${view.round}.`,
    afterTheEnd: true,
  },
};

export class Acts {
  /** Each act's fields start empty, and keep what is typed until it is logged. @type {Model} */
  #act = {};
  #chosen = { name: "", drawn: "", author: "GM", reason: undefined };
  #fields = live(() => this.#render());
  #done = el("p", { class: "notice good", role: "status" });
  /** @type {Known["ruleset"] | undefined} */
  #ruleset;

  constructor(/** @type {Table} */ table) {
    this.table = table;
    const made = form(this.#fields.node, [["Step in", () => this.#stepIn()]]);
    made.querySelector(".submit")?.prepend(this.#done);
    made.addEventListener("input", () => fill(this.#done));
    this.node = el("div", {}, made);
    rulesetNamed(table.view.ruleset, table.view.stats).then((ruleset) => {
      this.#ruleset = ruleset;
      this.#fields.draw();
    });
  }

  get marks() {
    const { target, place, open, shut, square, at, orders } = this.#act;
    const held = Array.isArray(orders?.hold) ? orders.hold : undefined;
    const targets = membersOf(this.table.view, target).map(({ id }) => id);
    return { targets, square: place ?? open ?? shut ?? square ?? at ?? held };
  }

  show() {
    this.#fields.refresh();
  }

  /** @returns {Acting} */
  get #acting() {
    const { table } = this;
    const { rules, sides } = table.view;
    const given = Object.values(rules.effects ?? {}).flatMap(
      ({ abilities = [], remedies = [] }) => [...abilities, ...remedies],
    );
    const described = Object.entries(rules.abilities ?? {}).filter(
      ([name]) => !given.includes(name),
    );
    const abilities = new Map(described.map(([name, { about = "" }]) => [name, about]));
    const ruleset = /** @type {Known["ruleset"]} */ (this.#ruleset);
    return { table, view: table.view, act: this.#act, known: { ruleset, abilities, sides } };
  }

  #render() {
    if (!this.#ruleset) return null;
    const [{ view }, chosen] = [this.table, this.#chosen];
    const offered = Object.entries(ACTS).filter(
      ([, { when = () => true, afterTheEnd }]) =>
        when(view) && (afterTheEnd || view.outcome === "ongoing"),
    );
    const choice = dropdown("Act", chosen, "name", offersOf(offered.map(([name]) => name)));
    if (chosen.name !== chosen.drawn) [this.#act, chosen.drawn] = [{}, chosen.name];
    return [
      choice,
      ACTS[chosen.name].fields(this.#acting),
      columns(
        text("Reason", chosen, "reason", { maxlength: 4000 }),
        text("Author", chosen, "author"),
      ),
    ];
  }

  async #stepIn() {
    const { name, reason, author } = this.#chosen;
    const [{ command, asks }, acting] = [ACTS[name], this.#acting];
    fill(this.#done);
    const question = asks?.(acting);
    if (question && !confirm(question)) return;
    await this.table.client.send(
      given({ type: "gm", ...(command?.(acting) ?? acting.act), reason, author }),
    );
    [this.#act, this.#chosen.reason] = [{}, undefined];
    this.#fields.draw();
    this.table.desk.mark();
    fill(this.#done, `Logged: ${name.toLowerCase()}.`);
  }
}
