// @ts-check
// The fields of a combatant as a scenario writes it, and of its standing orders.

import {
  amount,
  button,
  columns,
  dropdown,
  entries,
  field,
  folded,
  given,
  hint,
  mustChoose,
  number,
  numberOrText,
  parted,
  square,
  text,
  tick,
  words,
} from "./controls.js";
import { offersOf } from "./deeds.js";
import { coded, el } from "./parts/dom.js";
import { statName } from "./parts/figures.js";
import { spaced } from "./parts/token.js";
import { picker } from "./picker.js";
import { plainly, worded } from "./words.js";

/** @import { Content, Known, Model, Offer } from "./types.d.ts" */

const MOST_ITEMS = 1000;

/** One amount, or several for a routine. */
const damage = field(
  (value) => [value].flat().join(", "),
  (typed) => (parted(typed).length > 1 ? parted(typed).map(numberOrText) : numberOrText(typed)),
);

/** "spells 12, death 10". A number alone is for `any`. */
const figures = field(
  (table) =>
    Object.entries(table)
      .map(([name, figure]) => `${spaced(name)} ${figure}`)
      .join(", "),
  (typed) =>
    Object.fromEntries(
      parted(typed).map((part) => {
        const [, name, figure] = part.match(/^(.*?)[\s:=]*(-?\d+)$/) ?? ["", part, ""];
        return [name.replaceAll(" ", "_") || "any", figure && +figure];
      }),
    ),
);

/** A name as typed, or the ability's that it stands for. @type {(known: Known, name: string) => string} */
export const spelt = (known, name) =>
  [...known.abilities.keys()].find((one) => spaced(one) === spaced(name.toLowerCase())) ?? name;

/** "arrow ×20, rope". */
const itemsField = (/** @type {Known} */ known) =>
  field(
    (/** @type {string[]} */ items) =>
      [...new Set(items)]
        .map((item) =>
          `${known.abilities.has(item) ? spaced(item) : item} ×${items.filter((other) => other === item).length}`.replace(
            / ×1$/,
            "",
          ),
        )
        .join(", "),
    (typed) =>
      parted(typed).flatMap((part) => {
        const [, item = part, count = 1] = part.match(/^(.+?)(?:\s+x|\s*×)\s*(\d+)$/) ?? [];
        return Array(Math.min(+count, MOST_ITEMS + 1)).fill(spelt(known, item));
      }),
  );

const abilitiesField = (/** @type {Known} */ known) =>
  field(
    (names) => [names].flat().map(spaced).join(", "),
    (typed) => parted(typed).map((name) => spelt(known, name)),
  );

/** A row that was left blank is no weapon. @type {(sheet: Model) => Model[]} */
export const filledWeapons = ({ weapons = [] }) =>
  weapons.filter((/** @type {Model} */ weapon) => Object.keys(given(weapon)).length);

/** @type {(known: Known, weapon: Model) => Content} */
const weaponFields = (known, weapon) =>
  columns(
    text("Weapon", weapon, "name"),
    damage("Its damage", weapon, "damage", { placeholder: "1d8, or 1d3, 1d3" }),
    number("Reach in feet", weapon, "reach", { min: 5, placeholder: 5 }),
    number("Range in feet", weapon, "range", { min: 5, placeholder: "Not a missile" }),
    number("Bonus", weapon, "bonus"),
    words("Its kinds", weapon, "tags", { placeholder: "blade, silver" }),
    abilitiesField(known)("Its abilities", weapon, "abilities"),
    text("Ammunition", weapon, "ammo", { placeholder: "An item" }),
  );

/** @type {(known: Known, sheet: Model) => Content} */
function abilityFields({ abilities }, sheet) {
  sheet.uses ??= {};
  /** @type {string[]} */
  const chosen = sheet.abilities ?? [];
  const others = [...abilities].filter(([name]) => !chosen.includes(name));
  const set = (/** @type {string[]} */ names) => Object.assign(sheet, { abilities: names });
  return [
    chosen.map((name) =>
      el(
        "div",
        { class: "entry" },
        number(`Uses of ${spaced(name)}`, sheet.uses, name, { min: 0, placeholder: "As it says" }),
        hint(coded(plainly(abilities.get(name)))),
        button(`Remove ${spaced(name)}`, () => set(chosen.filter((other) => other !== name))),
      ),
    ),
    others.length > 0 && picker("Add an ability", others, (name) => set([...chosen, name])),
  ];
}

/** @type {(known: Known, sheet: Model) => Content} */
export function sheetFields(known, sheet) {
  const sources = known.ruleset.sheet_only ?? [];
  const stats = Object.entries(known.ruleset.stats).map(([stat, { about, default: usual }]) =>
    number(worded(statName(stat)), sheet, stat, {
      placeholder: sources.length ? "" : usual,
      title: plainly(about),
    }),
  );
  return [
    columns(
      text("Name", sheet, "name", { required: !sheet.id }),
      text("Id", sheet, "id", { placeholder: "From the name" }),
      text("Side", sheet, "side", { required: true, list: "sides" }),
      number("How many", sheet, "count", { min: 1, placeholder: 1 }),
      amount("Hit points", sheet, "hp", { required: true, placeholder: "8, or 2d8" }),
      number("Speed in feet", sheet, "speed", { min: 0, placeholder: 30 }),
      stats,
    ),
    el(
      "datalist",
      { id: "sides" },
      known.sides.map((value) => el("option", { value })),
    ),
    sources.length > 0 &&
      folded(
        worded(`${sources.slice(0, 3).map(statName).join(", ")}${sources[3] ? " and more" : ""}`),
        sources,
        hint("A figure that is left empty above is worked out from these."),
        columns(sources.map((stat) => amount(worded(statName(stat)), sheet, stat))),
      ),
    entries("weapon", sheet, "weapons", (weapon) => weaponFields(known, weapon)),
    square("Square", sheet, "at", false),
    folded(
      "Abilities, items, saves and morale",
      sheet,
      abilityFields(known, sheet),
      itemsField(known)("Items", sheet, "items", { placeholder: "arrow ×20, healing potion" }),
      columns(
        figures("Saves", sheet, "saves", { placeholder: "14, spells 12" }),
        number("Morale", sheet, "morale", { min: 2, max: 12 }),
        words("Tags", sheet, "tags", { placeholder: "elf, undead" }),
      ),
    ),
  ];
}

export const idOf = (/** @type {Model} */ { id, name = "" }) =>
  id ??
  (name
    .normalize()
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu)
    ?.join("-") ||
    name);

/** What the fields hold, as the server takes it. @type {(sheet: Model) => Model} */
export function entryOf(sheet) {
  const uses = Object.entries(sheet.uses ?? {}).filter(
    ([name, count]) => count !== undefined && (sheet.abilities?.includes(name) || !sheet.abilities),
  );
  return given({
    ...sheet,
    id: idOf(sheet),
    weapons: filledWeapons(sheet).map(given),
    uses: uses.length > 0 && Object.fromEntries(uses),
  });
}

/** @type {(test: Model) => Content} */
const testFields = (test) =>
  columns(
    dropdown("Of", test, "of", [
      [undefined, "The target"],
      ["self", "Itself"],
    ]),
    words("Id, group or side", test, "who"),
    words("Tag", test, "tag"),
    words("Condition", test, "condition"),
    figures("At most", test, "at_most", { placeholder: "hp percent 50" }),
    figures("At least", test, "at_least", { placeholder: "distance 10" }),
  );

/** @type {(known: Known, orders: Model) => Content} */
export function ordersFields({ ruleset, abilities }, orders) {
  orders.always ??= {};
  const always = Object.entries(ruleset.declares).map(([name, { about, values = [] }]) => {
    const label = `Always ${spaced(name)}`;
    if (values.length === 1 && values[0] === true)
      return tick(label, orders.always, name, plainly(about));
    const offers = values.map((value) => /** @type {Offer} */ ([value, worded(value)]));
    if (offers.length) return dropdown(label, orders.always, name, [[undefined, "–"], ...offers]);
    return damage(label, orders.always, name, { title: plainly(about) });
  });
  return [
    tick("Hold its ground", orders, "hold", "Where it stands, unless you give a square."),
    orders.hold && square("Square to hold", orders, "hold", false),
    columns(
      number("Keep at, in feet", orders, "keep_at", { min: 0 }),
      number("Retreat below, in hit points", orders, "retreat_below", { min: 1 }),
    ),
    always,
    entries("preferred target", orders, "prefer", testFields),
    abilities.size > 0 &&
      entries("cue for an ability", orders, "use", (cue) => [
        mustChoose("Use", cue, "ability", offersOf([...abilities.keys()])),
        entries("test that must hold", cue, "if", testFields),
      ]),
  ];
}
