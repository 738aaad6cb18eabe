// @ts-check
// What each event sets. Events carry their resulting values, so this assigns, and knows no rule.

/** @import { Combatant, LogEvent, Rules } from "./types.d.ts" */

/** @type {(list: string[], entry: string) => string[]} */
const without = (list, entry) => list.filter((_, index) => index !== list.indexOf(entry));

/** @type {(conditions: string[], rules: Rules) => Pick<Combatant, "conditions" | "helpless">} */
const suffering = (conditions, rules) => ({
  conditions,
  helpless: conditions.some((name) => rules.effects?.[name]?.helpless),
});

/** @type {Record<string, (event: LogEvent, was: Combatant, rules: Rules) => Partial<Combatant>>} */
const SETS = {
  damaged: ({ hp }) => ({ hp }),
  healed: ({ hp }) => ({ hp }),
  moved: ({ to }) => ({ at: to }),
  status_changed: ({ status, rises = 0, fate = "" }) => ({ status, rises, fate }),
  side_changed: ({ side }) => ({ side }),
  wielded: ({ weapon }) => ({ weapon }),
  robbed: ({ item }, was) => ({ items: without(was.items, item) }),
  items_changed: ({ item, count }, was) => ({
    items: [...was.items.filter((other) => other !== item), ...Array(count).fill(item)],
  }),
  used: ({ ability, left }, was) => ({
    uses: left === undefined ? was.uses : { ...was.uses, [ability]: left },
  }),
  orders_changed: ({ orders }) => ({ orders }),
  condition_gained: ({ effect }, was, rules) =>
    suffering([...without(was.conditions, effect), effect], rules),
  condition_lost: ({ effect }, was, rules) => suffering(without(was.conditions, effect), rules),
  stat_set: ({ stat, value }, was, rules) => {
    if (["hp", "max_hp", "speed"].includes(stat)) return { [stat]: value };
    const isAbility = Object.hasOwn(rules.abilities ?? {}, stat);
    const table = Object.hasOwn(was.stats, stat) ? "stats" : isAbility ? "uses" : "figures";
    return { [table]: { ...was[table], [stat]: value } };
  },
  restored: (event, was, rules) => {
    const { hp, max_hp, speed, at, stats, status, items, orders, uses = {}, rises = 0 } = event;
    return {
      ...{ hp, max_hp, speed, at, stats, status, items, orders, uses, rises },
      fate: event.fate ?? "",
      figures: event.figures ?? {},
      ...suffering(Object.keys(event.conditions), rules),
      weapon: was.weapons[event.slot]?.name ?? "unarmed",
    };
  },
};

/** What each event sets on the combatant that it calls `who`. */
export const ASSIGNMENTS = new Map(Object.entries(SETS));

/** @type {(sheet: Record<string, any>, rules: Rules) => Combatant} */
export function entrant(sheet, rules) {
  const { id, side, hp, orders, speed = 30, stats = {}, weapons = [], items = [] } = sheet;
  return {
    ...{ id, side, hp, orders, speed, stats, weapons, items },
    ...suffering(Object.keys(sheet.conditions ?? {}), rules),
    name: sheet.name || id,
    max_hp: sheet.max_hp ?? hp,
    at: sheet.at ?? [0, 0],
    weapon: weapons[0]?.name ?? "unarmed",
    status: sheet.down ? "down" : "standing",
    rises: 0,
    abilities: sheet.abilities ?? [],
    uses: sheet.uses ?? {},
    saves: sheet.saves ?? {},
    morale: sheet.morale ?? null,
    tags: sheet.tags ?? [],
    figures: sheet.figures ?? {},
    fate: sheet.fate ?? "",
  };
}

/**
 * One whose figures are hidden, as a player's copy of the log has it.
 * @type {(outline: Record<string, any>, rules: Rules) => Combatant}
 */
export const outlined = ({ health, weapon, status, rising, ...outline }, rules) => ({
  ...entrant({ ...outline, weapons: [weapon] }, rules),
  ...{ health, status, hp: null, max_hp: null, speed: null, rises: rising ? null : 0 },
});

/** What is known of an event, of which a copy may show only a part. @type {(event: LogEvent) => LogEvent} */
export const asShown = (event) =>
  event.type === "partial" ? { ...event.shown, type: event.of } : event;

/**
 * A map's rows, north first, with one square changed.
 * @type {(rows: string[], square: number[], mark: string) => string[]}
 */
export function remarked(rows, [x, y], mark) {
  return rows.map((row, index) =>
    index === rows.length - 1 - y && x >= 0 && x < row.length
      ? row.slice(0, x) + mark + row.slice(x + 1)
      : row,
  );
}
