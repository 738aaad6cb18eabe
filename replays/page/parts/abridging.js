// @ts-check
// What a busy round tells in one line: all that came to nothing, and those who do as they did
// before. The terminal does the same, in `replays/story/abridging.py`.

import { asShown } from "./fold.js";
import { grouped, listed } from "./lists.js";

/** @import { Chronicle } from "./chronicle.js" */
/** @import { LogEvent } from "./types.d.ts" */
/** @typedef {{index: number, event: LogEvent, text: string, round?: any, fault?: string, mark?: string}} Line */
/** @typedef {{who: string, total?: number, isMiss: boolean, lines: Line[]}} Attack */
/** @typedef {(id: string) => string} Names */

const CROWD = 3; // fewer misses or repeats than this are told one by one
const MOST_LISTED = 20;

/**
 * An attempt that came to nothing, as against news of what an ability did.
 * @type {(line: Line) => boolean}
 */
const isFruitless = ({ event: { type, why } }) =>
  type === "lapsed" && !["halted", "trigger_limit", "unaffected"].includes(why);

/**
 * Whether it is a miss. Null, unless the event decides an attack: as a roll, or as a ruleset's verdict on one.
 * @type {(event: LogEvent) => boolean | null}
 */
function missOf(event) {
  if (event.purpose === "attack" && "success" in event) return !event.success;
  if ("against" in event && "damage" in event)
    return !(event.damage || event.critical || event.barred || event.free);
  return null;
}

/**
 * Each with the lines that tell of it, of which the last decides it. A miss to which its target
 * may react counts as none.
 * @type {(lines: Line[], chronicle: Chronicle) => Attack[]}
 */
function attacksIn(lines, chronicle) {
  /** @type {Map<string, Line[]>} */
  const begun = new Map();
  const attacks = [];
  let turn = null;
  for (const [place, line] of lines.entries()) {
    const event = asShown(line.event);
    const { type, who, against, purpose = "", actor, declaration } = event;
    const pair = JSON.stringify(purpose === "defense" ? [against, who] : [who, against]);
    const before = begun.get(pair) ?? [];
    if (type === "turn_asked") {
      turn = line;
    } else if (type === "declare" && turn && actor === turn.event.actor) {
      const opening = lines[place - 1] === turn ? [turn, line] : [line];
      begun.clear();
      begun.set(JSON.stringify([actor, declaration.targets?.[0]]), opening);
    } else if (missOf(event) !== null) {
      begun.delete(pair);
      const next = asShown(chronicle.lines[line.index + 1]?.event ?? {}).type;
      const isMiss = Boolean(missOf(event)) && next !== "choice_asked";
      attacks.push({ who, total: event.total, isMiss, lines: [...before, line] });
    } else if (type === "rolled" && ["attack", "combat", "defense"].includes(purpose)) {
      begun.set(pair, [...before, line]);
    }
  }
  return attacks;
}

/**
 * The line of each combatant's last plan. A declaration on an own turn is none.
 * @type {(lines: Line[]) => Map<string, Line>}
 */
function plansIn(lines) {
  const plans = new Map();
  let hasTurns = false;
  for (const line of lines) {
    const { type, actor, who } = line.event;
    hasTurns ||= type === "turn_asked";
    if (type === "skipped" || (type === "declare" && !hasTurns)) plans.set(actor ?? who, line);
  }
  return plans;
}

/**
 * The rolls whose totals a verdict gives, and the questions that their answers tell.
 * @type {(attacks: Attack[], lines: Line[]) => Line[]}
 */
const restated = (attacks, lines) => [
  ...attacks
    .flatMap((attack) => attack.lines.slice(0, -1))
    .filter(({ event }) => asShown(event).type === "rolled"),
  ...lines.filter(
    ({ event }, place) =>
      event.type === "choice_asked" && !event.ability && lines[place + 1]?.event.type === "choose",
  ),
];

/** @type {(misses: Attack[], name: Names) => string} */
function missed(misses, name) {
  const each = [...grouped(misses, ({ who }) => who)].map(([who, own]) => {
    const totals = own.flatMap(({ total }) => total ?? []).join(", ");
    return totals ? `${name(who)} (${totals.replaceAll("-", "−")})` : name(who);
  });
  return `Missed: ${listed(each, MOST_LISTED)}.`;
}

/**
 * Each reason once, with all whom it befell.
 * @type {(lapses: Line[], name: Names) => string[]}
 */
function lapsed(lapses, name) {
  const alike = grouped(lapses, ({ event: { what, ability, why, target } }) =>
    JSON.stringify([what, ability, why, target]),
  );
  return [...alike.values()].map((lines) => {
    const [, ...others] = new Set(lines.map(({ event }) => event.who));
    const names = listed(others.map(name), MOST_LISTED);
    return lines[0].text + (names && ` Likewise for ${names}.`);
  });
}

/**
 * `lines`, with each fold told by its last line, which gains a `gist` and a count of its `parts`.
 * A round that is `unfolded` stays whole, as does one with a line that has a fault or a mark.
 * @type {(lines: Line[], chronicle: Chronicle, unfolded: Set<unknown>) => Line[]}
 */
export function abridged(lines, chronicle, unfolded) {
  const name = (/** @type {string} */ id) => chronicle.nameOf(id);
  /** @type {Map<Line, Line[]>} */
  const replaced = new Map();
  /** @type {(parts: Line[], gist: string) => void} */
  const fold = (parts, gist) => {
    const last = parts.reduce((one, other) => (other.index > one.index ? other : one));
    for (const line of parts) replaced.set(line, []);
    replaced.set(last, [Object.assign({ gist, parts: parts.length }, last)]);
  };
  let lastPlans = new Map();
  for (const [round, all] of grouped(lines, (line) => line.round)) {
    const plans = plansIn(all);
    const repeats = [...plans].filter(([who, { text }]) => lastPlans.get(who)?.text === text);
    lastPlans = all.some(({ event }) => event.type === "rewound") ? new Map() : plans;
    if (unfolded.has(round) || all.some((line) => line.fault || line.mark)) continue;
    if (repeats.length >= CROWD) {
      const names = repeats.map(([who]) => name(who));
      const gist = `As in the last round: ${listed(names, MOST_LISTED)}.`;
      fold([...new Map(repeats).values()], gist);
    }
    const lapses = all.filter(isFruitless);
    const attacks = attacksIn(all, chronicle);
    if (attacks.length > CROWD) for (const line of restated(attacks, all)) replaced.set(line, []);
    const misses = attacks.filter(({ isMiss }) => isMiss);
    if (misses.length >= CROWD) {
      const gist = [missed(misses, name), ...lapsed(lapses, name)].join(" ");
      fold([...misses.flatMap((miss) => miss.lines), ...lapses], gist);
    } else if (lapses.length > 1) fold(lapses, lapsed(lapses, name).join(" "));
  }
  return lines.flatMap((line) => replaced.get(line) ?? line);
}
