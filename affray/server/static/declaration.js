// @ts-check
// The fields of one declaration. All that they offer and say comes from the engine's menus.

import {
  choices,
  columns,
  dropdown,
  hint,
  number,
  same,
  square,
  taking,
  text,
  tick,
} from "./controls.js";
import { deedsFields } from "./deeds.js";
import { aimOf, menuOf, optionsOf } from "./draft.js";
import { coded, el, reveal } from "./parts/dom.js";
import { figuresOf } from "./parts/figures.js";
import { spaced } from "./parts/token.js";
import { COMPASS, directionOf, plainly, worded } from "./words.js";

/** @import { Content, Fighter, Menu, Model, Offer, Square, Usable, View } from "./types.d.ts" */
/** @typedef {{view: View, menu: Menu, draft: Model, aim: Model, who: Fighter}} Filling */

const LONGEST_LIST = 6; // an option with more values is a dropdown

/**
 * The nearest come first, of those who are friends or enemies as the first of `ids` is.
 * @type {(view: View, who: Fighter, ids: string[]) => string[]}
 */
function nearestLike(view, who, ids) {
  const all = ids.flatMap((id) => view.combatants.get(id) ?? []);
  const apart = (/** @type {Fighter} */ { at }) => Math.hypot(at[0] - who.at[0], at[1] - who.at[1]);
  return all
    .filter(({ side }) => (side === who.side) === (all[0].side === who.side))
    .sort((a, b) => apart(a) - apart(b))
    .map(({ id }) => id);
}

/**
 * Up to `most` of `ids`, which a click on a token picks too. With `least`, never none.
 * @type {(filling: Filling, ids: string[], most: number, least: number) => HTMLElement}
 */
function targetsField({ view, menu, draft, aim, who }, ids, most, least) {
  const kept = (aim.targets ?? []).filter((/** @type {string} */ id) => ids.includes(id));
  aim.targets = (kept.length ? kept : nearestLike(view, who, ids).slice(0, least)).slice(0, most);
  /** @type {Offer[]} */
  const offers = ids.map((id) => {
    const far = draft.action === "attack" && !menu.in_reach.includes(id);
    const { hp, health, conditions = {} } = view.combatants.get(id) ?? {};
    const facts = [hp === null ? health : `${hp} hp`, ...Object.keys(conditions).map(spaced)];
    return [id, view.nameOf(id), [...facts, ...(far ? ["out of reach"] : [])].join(", ")];
  });
  const picking = {
    get all() {
      return aim.targets;
    },
    set all(targets) {
      const takesBoth = draft.action === "use" && menu.abilities[draft.ability].teleports;
      Object.assign(aim, { targets, picked: targets, to: takesBoth ? aim.to : undefined });
    },
    get one() {
      return aim.targets[0];
    },
    set one(id) {
      picking.all = id === undefined ? [] : [id];
    },
  };
  const node =
    most > 1
      ? choices(`Targets, up to ${most}`, picking, "all", offers, { most })
      : choices("Target", picking, "one", offers, { optional: !least });
  node.classList.add("targets");
  return taking(node, "token", (id) => {
    if (!ids.includes(id)) return false;
    const others = aim.targets.filter((/** @type {string} */ other) => other !== id);
    const isDropped = most > 1 && others.length < aim.targets.length;
    picking.all = isDropped ? others : [...others, id].slice(-most);
    return true;
  });
}

/** A long list of targets scrolls by itself, to leave room for the options. */
export function revealTarget(/** @type {HTMLElement} */ fields) {
  const chosen =
    fields.querySelector(".targets :focus") ?? fields.querySelector(".targets :checked");
  if (chosen) reveal(fields.querySelector(".targets > div"), chosen);
}

const stayField = (/** @type {Model} */ aim) =>
  tick("Stay", aim, "stay", "Do not walk, even if that leaves it out of reach.");

/** @type {(filling: Filling) => Content} */
function attackFields(filling) {
  const { view, menu, draft, aim } = filling;
  const enemies = view.inOrder(menu.targets);
  const near = enemies.filter((id) => menu.in_reach.includes(id));
  const nearFirst = [...new Set([...near, ...enemies])];
  aim.several ??= aim.targets?.length > 1;
  const isLost = !aim.targets?.some((/** @type {string} */ id) => enemies.includes(id));
  if (isLost) aim.targets = nearestLike(view, filling.who, near).slice(0, 1);
  const bar = optionsOf(draft, menu).find(
    ({ name, value }) => value && menu.clashes.targets?.includes(name),
  );
  const maySweep = menu.max_targets > 1 && enemies.length > 1;
  const most = maySweep && aim.several && !bar ? menu.max_targets : 1;
  const help = bar ? `Not with ${worded(bar.name)}.` : plainly(menu.help.targets);
  return [
    targetsField(filling, nearFirst, most, 1),
    maySweep && tick("Several targets", aim, "several", help, Boolean(bar)),
  ];
}

/** @type {(filling: Filling) => Content} */
function attackExtras({ view, menu, aim }) {
  const ids = /** @type {string[]} */ (aim.targets);
  const items = [...new Set(ids.flatMap((id) => view.combatants.get(id)?.items ?? []))];
  const snatches = Object.values(menu.options).flat().includes("snatch") && items.length > 0;
  const walks = ids.some((id) => !menu.in_reach.includes(id));
  if (!snatches) aim.item = undefined;
  if (!walks) aim.stay = false;
  /** @type {Offer[]} */
  const offers = items.map((item) => [item, worded(item)]);
  return [
    walks && stayField(aim),
    columns(
      snatches && dropdown("Item to snatch", aim, "item", [[undefined, "Any"], ...offers]),
      view.role === "gm" && number("Modifier", aim, "modifier"),
    ),
  ];
}

const termsOf = (/** @type {Usable} */ { uses, range, area }) =>
  [uses !== null && `${uses} left`, range > 5 && !area?.cone && !area?.line && `range ${range} ft`]
    .filter(Boolean)
    .join(", ");

/** @type {(filling: Filling) => Content} */
function useFields(filling) {
  const { menu, draft, aim } = filling;
  const { range, area, targets, max_targets, teleports } = menu.abilities[draft.ability];
  /** @type {Offer[]} */
  const offers = Object.entries(menu.abilities).map(([name, one]) => [
    name,
    worded(name),
    [coded(one.about), termsOf(one) && ` (${termsOf(one)})`],
  ]);
  const atSquare = Boolean(aim.to && !teleports);
  if (atSquare) aim.targets = [];
  return [
    choices("Ability or item", draft, "ability", offers, { look: "rows" }),
    teleports > 0 && square(`To, within ${teleports} ft`, aim, "to"),
    range > 0 && [
      targetsField(filling, targets, area ? 1 : max_targets, atSquare || teleports ? 0 : 1),
      area && !teleports && square("Or a square", aim, "to", false),
      stayField(aim),
    ],
    area && tick("Careful", aim, "careful", "Hold it back if it would catch an ally."),
  ];
}

/** @type {(filling: Filling) => Content} */
function doorFields({ menu, draft, aim }) {
  const doors = menu.doors[draft.action];
  if (!doors.some((door) => same(door, aim.to))) [aim.to] = doors;
  const offers = doors.map((at) => /** @type {Offer} */ ([at, `At ${at.join(", ")}`]));
  return choices("Door", aim, "to", offers);
}

/** A click on a door chooses to open or shut it. @type {(filling: Filling, at: Square) => boolean} */
function takeDoor({ menu, draft }, at) {
  const action = menu.actions.find((one) => menu.doors[one]?.some((door) => same(door, at)));
  if (!action) return false;
  draft.action = action;
  aimOf(draft).to = at;
  return true;
}

/** An action of the ruleset's own. @type {(filling: Filling) => Content} */
function ownFields(filling) {
  const { view, menu, draft, aim } = filling;
  const needs = menu.needs[draft.action];
  const standing = view.everyone.filter(({ status }) => status === "standing");
  const ids = [...new Set([...view.inOrder(menu.targets), ...standing.map(({ id }) => id)])];
  if (aim.to) aim.targets = [];
  return [
    needs !== "to" && targetsField(filling, ids, 1, needs ? 1 : 0),
    needs !== "targets" && square(needs ? "Square" : "Or a square", aim, "to", Boolean(needs)),
  ];
}

/** @type {Record<string, (filling: Filling) => Content>} */
const FIELDS = {
  attack: attackFields,
  use: useFields,
  open: doorFields,
  shut: doorFields,
  move: ({ menu, aim }) => square(`To, at ${menu.max_steps} squares a round`, aim, "to"),
  other: ({ view, aim }) => [
    text("What it does, for the GM to rule on", aim, "note", { maxlength: 4000, required: true }),
    view.role === "gm" && deedsFields(view, aim),
  ],
  hold: () => null,
  retreat: () => null,
  recover: () => null,
};

/** @type {(filling: Filling, option: {name: string, barredBy?: string}) => Content} */
function optionField({ menu, draft, who }, { name, barredBy }) {
  const [values, disabled] = [menu.options[name], Boolean(barredBy)];
  const bar = barredBy === "targets" ? "several targets" : worded(barredBy);
  const about = [plainly(menu.help[name]), disabled && el("i", {}, ` Not with ${bar}.`)];
  if (values.length === 1 && values[0] === true)
    return tick(worded(name), draft.options, name, about, disabled);
  const helpOn = (/** @type {unknown} */ value) => plainly(menu.help[`${name}.${value}`]);
  /** @type {Offer[]} */
  const offers = values.map((one) => [one, one === true ? "In full" : worded(one), helpOn(one)]);
  const title = [el("b", {}, worded(name)), " ", about];
  const most = menu.lists.includes(name) ? values.length : 0;
  if (most || values.length <= LONGEST_LIST) {
    const look = offers.some(([, , help]) => help) ? "rows" : "chips";
    return choices(title, draft.options, name, offers, { most, optional: true, disabled, look });
  }
  const node = dropdown(title, draft.options, name, [[undefined, "–"], ...offers], { disabled });
  if (!disabled && values.every((value) => COMPASS.has(value))) {
    node.firstChild?.appendChild(new Text(" Or click the ground."));
    taking(node, "square", (at) => {
      draft.options[name] = directionOf(who.at, at);
    });
  }
  return [node, hint(helpOn(draft.options[name]))];
}

/**
 * Whatever in `draft` the menus no longer offer is mended on the way.
 * @type {(view: View, menus: Menu[], draft: Model) => Content}
 */
export function declarationFields(view, menus, draft) {
  const menu = menuOf(draft, menus);
  const who = /** @type {Fighter} */ (view.combatants.get(menu.actor));
  const actions = menu.actions.filter((action) => action !== "recover" || who.dropped.length);
  draft.weapon = menu.weapon;
  if (!actions.includes(draft.action)) [draft.action] = actions;
  if (!Object.hasOwn(menu.abilities, draft.ability)) [draft.ability] = Object.keys(menu.abilities);
  const filling = { view, menu, draft, aim: aimOf(draft), who };
  /** @type {Offer[]} */
  const weapons = menus.map(({ weapon }) => [weapon, weapon, figuresOf(who, weapon)]);
  const offers = actions.map((action) => /** @type {Offer} */ ([action, worded(action)]));
  return [
    menus.length > 1 && choices("Weapon", draft, "weapon", weapons),
    el(
      "div",
      {},
      taking(choices("Action", draft, "action", offers), "door", (at) => takeDoor(filling, at)),
      hint(plainly(menu.help[draft.action])),
    ),
    (FIELDS[draft.action] ?? ownFields)(filling),
    optionsOf(draft, menu).map((option) => optionField(filling, option)),
    draft.action === "attack" && attackExtras(filling),
  ];
}
