// @ts-check
// A combatant's figures, in words: those of one weapon, or its whole sheet.

import { coded, el, named } from "./dom.js";
import { spaced } from "./token.js";

/** @import { Combatant, Rules, Weapon } from "./types.d.ts" */

const ACRONYMS = new Set(["ac", "cr"]);

const signed = (/** @type {number} */ amount) => (amount < 0 ? `−${-amount}` : `+${amount}`);

export const statName = (/** @type {string} */ stat) =>
  ACRONYMS.has(stat) ? stat.toUpperCase() : spaced(stat);

/**
 * What a combatant's sheet says of one of its weapons, as in "1d8, reach 10 ft".
 * @type {(who: {weapons: Weapon[], items: string[]}, name: string) => string}
 */
export function figuresOf({ weapons, items }, name) {
  const weapon = weapons.find((one) => one.name === name);
  const { damage, harmless, bonus, reach = 0, range, ammo } = weapon ?? {};
  const blows = [damage].flat().map((dice, place) => (harmless?.includes(place + 1) ? 0 : dice));
  const far = range ? `range\u00a0${range}\u00a0ft` : reach > 5 && `reach\u00a0${reach}\u00a0ft`;
  const left = ammo && `${items.filter((item) => item === ammo).length}\u00a0left`;
  return [blows.join(" / "), bonus && `bonus\u00a0${signed(bonus)}`, far, left]
    .filter(Boolean)
    .join(", ");
}

/** Hit Dice are written as "4+1". @type {(figures: Record<string, number | null>) => string[]} */
export const listedFigures = ({ hit_dice_plus: plus, ...figures }) =>
  Object.entries(figures).map(
    ([stat, value]) =>
      `${statName(stat)}\u00a0${value}${stat === "hit_dice" && plus ? signed(plus) : ""}`,
  );

/** Its abilities and items, each as its key and its words. @type {(who: Combatant, rules: Rules) => string[][][]} */
export function belongings({ items, abilities, uses }, rules) {
  const counts = new Map();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  const left = new Map(Object.entries(uses));
  return [
    abilities.map((name) => {
      const count = left.get(name) ?? rules.abilities?.[name]?.uses;
      return [name, spaced(name) + (count === undefined ? "" : `\u00a0(${count}\u00a0left)`)];
    }),
    [...counts].map(([item, count]) => [item, spaced(item) + (count > 1 ? `\u00a0×${count}` : "")]),
  ];
}

/** All that is known of it, with each ability's line of help. @type {(who: Combatant, rules: Rules) => HTMLElement} */
export function wholeSheet(who, rules) {
  const { hp, max_hp, health, speed, stats, saves, morale, tags } = who;
  /** @type {(name: string, about?: string) => unknown} */
  const line = (name, about) =>
    el("div", {}, named(name), about && [" ", el("small", {}, coded(about))]);
  const [abilities, items] = belongings(who, rules).map((some) =>
    some.map(([key, words]) => line(words, rules.abilities?.[key]?.about)),
  );
  const weapons = who.weapons.map(({ name, tags = [], abilities = [] }) => {
    const facts = [figuresOf(who, name), ...[...tags, ...abilities].map(spaced)];
    return line(name, [...facts, name === who.weapon && "in hand"].filter(Boolean).join(", "));
  });
  const parts = {
    "Hit points": hp === null ? health : `${hp} of ${max_hp}`,
    Fate: who.fate,
    Square: who.at.join(", "),
    Speed: speed === null ? "" : `${speed} ft`,
    Figures: listedFigures({ ...stats, ...who.figures }).join(" · "),
    Saves: listedFigures(saves).join(" · "),
    Morale: String(morale ?? ""),
    Tags: tags.map(spaced).join(", "),
    Conditions: who.conditions.map((name) => line(spaced(name), rules.effects?.[name]?.about)),
    Weapons: weapons,
    Abilities: abilities,
    Items: items,
  };
  const rows = Object.entries(parts).filter(([, content]) => content?.length);
  return el(
    "dl",
    { class: "whole-sheet" },
    rows.map(([title, content]) => [el("dt", {}, title), el("dd", {}, content)]),
  );
}
