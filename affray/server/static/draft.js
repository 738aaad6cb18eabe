// @ts-check
// A declaration as it is being filled in. It keeps what does not apply just now, in case it will.

import { given } from "./controls.js";
import { worded } from "./words.js";

/** @import { Menu, Model, View } from "./types.d.ts" */

const COMMON = new Set([
  ...["action", "weapon", "targets", "to", "ability", "item", "note", "does", "modifier"],
  ...["stay", "careful"],
]);

/** A draft has all of a ruleset's options in `options`. @type {(declaration: Model) => Model} */
export function draftOf({ options, targets = [], ...rest }) {
  const entries = Object.entries(structuredClone(rest));
  const action = rest.ability ? "use" : targets.length ? "attack" : "hold";
  return {
    action,
    ...Object.fromEntries(entries.filter(([key]) => COMMON.has(key))),
    [(rest.action ?? action) === "attack" ? "targets" : "aimed"]: targets,
    options: { ...Object.fromEntries(entries.filter(([key]) => !COMMON.has(key))), ...options },
  };
}

/**
 * For a new round: the same attack, but never again a retreat or a spell that was not chosen.
 * A weapon that can no longer attack, such as a bow with no arrows, gives way to one that can.
 * @type {(draft: Model, menus: Menu[]) => Model}
 */
export function carriedOver(draft, menus) {
  const armed = [menuOf(draft, menus), ...menus].find(({ actions }) => actions.includes("attack"));
  return { weapon: armed?.weapon ?? draft.weapon, targets: draft.targets, options: draft.options };
}

/** @type {(draft: Model, menus: Menu[]) => Menu} */
export const menuOf = (draft, menus) =>
  menus.find(({ weapon }) => weapon === draft.weapon) ?? menus[0];

/**
 * The ruleset's options that go with a draft: each with the value that counts, or what bars it.
 * @type {(draft: Model, menu: Menu) => {name: string, value: any, barredBy?: string}[]}
 */
export function optionsOf(draft, menu) {
  /** @type {Map<string, unknown>} */
  const chosen = new Map();
  if (draft.action === "attack" && draft.targets.length > 1) chosen.set("targets", true);
  const fits = (/** @type {string} */ name) =>
    menu.goes_with[name].includes(draft.action) || chosen.has(menu.follows[name]);
  const bar = (/** @type {string} */ name) => menu.clashes[name]?.find((one) => chosen.has(one));
  const names = Object.keys(menu.options);
  const leadersFirst = names.toSorted((a, b) => +(a in menu.follows) - +(b in menu.follows));
  for (const name of leadersFirst) {
    const values = [draft.options[name]].flat().filter((one) => menu.options[name].includes(one));
    if (values.length && fits(name) && !bar(name))
      chosen.set(name, menu.lists.includes(name) ? values : values[0]);
  }
  return names.filter(fits).map((name) => ({ name, value: chosen.get(name), barredBy: bar(name) }));
}

/** @type {(draft: Model, menu: Menu) => Model} */
function partsOf(draft, menu) {
  const { action, targets, aimed, to, ability, item, note, does, modifier, stay, careful } = draft;
  // A seal is over the declaration as it is logged, without defaults such as a modifier of 0.
  if (action === "attack") return { targets, item, stay, modifier: modifier || undefined };
  if (action === "other") return { note, does: does?.map(given) };
  if (["hold", "retreat", "recover"].includes(action)) return {};
  if (action === "move") return { to };
  if (["open", "shut"].includes(action)) return { to: draft.door };
  if (action !== "use") return { targets: aimed, to };
  const { range, area } = menu.abilities[ability];
  const aim = area && to ? { to } : { targets: aimed };
  return { ability, careful: area && careful, ...(range ? { ...aim, stay } : {}) };
}

/** @type {(draft: Model, menus: Menu[]) => Model} */
export function declarationOf(draft, menus) {
  const menu = menuOf(draft, menus);
  /** @type {Model[]} */
  const [fields, open] = [{}, {}];
  for (const { name, value } of optionsOf(draft, menu))
    if (value) (menu.fields.includes(name) ? fields : open)[name] = value;
  return given({
    action: draft.action,
    weapon: menu !== menus[0] && menu.weapon,
    ...partsOf(draft, menu),
    ...fields,
    options: Object.keys(open).length > 0 && open,
  });
}

/** A declaration in a few words. @type {(view: View, declaration: Model) => string} */
export function summary(view, declaration) {
  const { action, ability, targets, aimed, to, note, weapon, options } = draftOf(declaration);
  const doing = [
    worded(ability ?? action),
    (targets ?? aimed).map(view.nameOf).join(", "),
    to && `${action === "move" ? "to" : "at"} ${to.join(", ")}`,
    note,
    weapon && `with ${weapon}`,
  ];
  const rest = Object.entries(options).map(([name, value]) =>
    value === true ? worded(name) : `${worded(name)}: ${[value].flat().map(worded).join(", ")}`,
  );
  return [doing.filter(Boolean).join(" "), ...rest].join(" · ");
}
