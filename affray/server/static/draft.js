// @ts-check
// A declaration as it is being filled in. It keeps what does not apply just now, in case it will.

import { given, same } from "./controls.js";
import { listed } from "./parts/lists.js";
import { worded } from "./words.js";

/** @import { Menu, Model, View } from "./types.d.ts" */

/** The parts that belong to one action or ability, and never pass to another. */
const AIM = ["targets", "to", "item", "note", "does", "modifier", "stay", "careful"];

/** @type {(declaration: Model) => string} */
const actionOf = ({ action, ability, targets }) =>
  action || (ability ? "use" : targets?.length ? "attack" : "hold");

/** All of its ruleset's options, wherever it has them. @type {(declaration: Model) => Model} */
export function optionsIn({ action, ability, weapon, options, ...rest }) {
  return {
    ...Object.fromEntries(Object.entries(rest).filter(([key]) => !AIM.includes(key))),
    ...options,
  };
}

/** The parts of a draft that belong to the action or ability that is chosen. */
export function aimOf(/** @type {Model} */ draft) {
  const key = JSON.stringify([draft.action, draft.action === "use" && draft.ability]);
  draft.aims[key] ??= {};
  return /** @type {Model} */ (draft.aims[key]);
}

/** @type {(declaration: Model) => Model} */
export function draftOf(declaration) {
  const copy = structuredClone(declaration);
  const { weapon, ability } = copy;
  const draft = { action: actionOf(copy), weapon, ability, options: optionsIn(copy), aims: {} };
  for (const key of AIM) aimOf(draft)[key] = copy[key];
  return draft;
}

/**
 * A new draft, after the `earlier` declarations. It attacks with the weapon in hand, or else with
 * one that can, and keeps the options. One that another follows, as a direction does Disengage, is
 * as good as an action, and is not kept. It keeps a target that is out of reach, while another is
 * in reach, only if that was `picked` by the player.
 * @type {(earlier: Model[], menus: Menu[], picked: string[]) => Model}
 */
export function carriedOver(earlier, menus, picked) {
  const menu = menus.find(({ actions }) => actions.includes("attack")) ?? menus[0];
  const [last = {}, attack = {}] = [earlier.at(-1), earlier.findLast(isAttack)];
  const unasked = Object.entries(optionsIn(attack)).filter(
    ([name]) => !menu.goes_with[name]?.includes(actionOf(last)),
  );
  const targets = attack.targets?.filter(
    (/** @type {string} */ id) =>
      picked.includes(id) || menu.in_reach.includes(id) || !menu.in_reach.length,
  );
  const options = { ...Object.fromEntries(unasked), ...optionsIn(last) };
  for (const leader of menus.flatMap(({ follows }) => Object.values(follows)))
    delete options[leader];
  const draft = draftOf({ action: "attack", weapon: menu.weapon, targets, options });
  aimOf(draft).picked = picked;
  return draft;
}

const isAttack = (/** @type {Model} */ declaration) => actionOf(declaration) === "attack";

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
  if (draft.action === "attack" && aimOf(draft).targets?.length > 1) chosen.set("targets", true);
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

/** Whether these menus have all that is in it, but for its aim. @type {(menus: Menu[], declaration: Model) => boolean} */
export function isOnMenus(menus, declaration) {
  const draft = draftOf(declaration);
  const menu = menuOf(draft, menus);
  const allowed = new Map(optionsOf(draft, menu).map(({ name, value }) => [name, value]));
  return (
    menu.weapon === (draft.weapon ?? menu.weapon) &&
    menu.actions.includes(draft.action) &&
    (!draft.ability || Object.hasOwn(menu.abilities, draft.ability)) &&
    Object.entries(draft.options).every(([name, value]) => same(value, allowed.get(name)))
  );
}

/** As a log has it, without defaults, for a seal. @type {(draft: Model, menus: Menu[]) => Model} */
export function declarationOf(draft, menus) {
  const [menu, aim] = [menuOf(draft, menus), aimOf(draft)];
  /** @type {Model[]} */
  const [fields, open] = [{}, {}];
  for (const { name, value } of optionsOf(draft, menu))
    if (value) (menu.fields.includes(name) ? fields : open)[name] = value;
  return given({
    action: draft.action,
    weapon: menu !== menus[0] && menu.weapon,
    ability: draft.action === "use" && draft.ability,
    ...Object.fromEntries(AIM.map((key) => [key, aim[key] || undefined])),
    does: aim.does?.map(given),
    ...fields,
    options: Object.keys(open).length > 0 && open,
  });
}

/** The whole of a declaration, in one line. @type {(view: View, declaration: Model) => string} */
export function summary(view, declaration) {
  const { ability, targets = [], to, note, weapon, item, stay, careful, modifier } = declaration;
  const action = actionOf(declaration);
  const doing = [
    worded(ability ?? action),
    ["open", "shut"].includes(action) && "the door",
    targets.length > 0 && `${ability ? "on " : ""}${listed(targets.map(view.nameOf))}`,
    to && `${action === "move" ? "to" : "at"} ${to.join(", ")}`,
    note && `“${note}”`,
    weapon && `with ${weapon}`,
  ];
  const extras = given({ ...optionsIn(declaration), item, stay, careful, modifier });
  const rest = Object.entries(extras).map(([name, value]) =>
    value === true ? worded(name) : `${worded(name)}: ${[value].flat().map(worded).join(", ")}`,
  );
  return [doing.filter(Boolean).join(" "), ...rest].join(" · ");
}
