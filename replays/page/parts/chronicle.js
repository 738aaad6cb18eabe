// A fight's lines, and every combatant as it stood after each.

import { ASSIGNMENTS, asShown, entrant, outlined, remarked } from "./fold.js";
import { laidZones } from "./zones.js";

const HUES = 8;

// The story leaves these out, unless the reader asks for every line.
const BOOKKEEPING = new Set([
  ...["phase_changed", "turn_began", "declarations_asked", "roll_asked", "roll", "proceed"],
  ...["seal", "committed", "mixed", "revealed", "restored", "learned", "remembered"],
  ...["attend", "salt", "salts_asked", "salted"],
]);

/** Those that only say again what another line does, as the terminal's story has it. */
const REDUNDANT = {
  turn_asked: ({ number }) => number > 1,
  condition_lost: ({ why }) => why === "not_standing",
  lapsed: ({ what }) => what === "turn",
  items_changed: ({ rule, count }) => rule === "C2" && count > 0, // only the last arrow is news
  used: ({ when = "used", left }) => when !== "used" && left === undefined,
};

const isQuiet = (event) =>
  BOOKKEEPING.has(event.type) || event.why === "restored" || Boolean(REDUNDANT[event.type]?.(event));

/** Who acts in an event, and on whom. */
export function parties(logged) {
  const event = asShown(logged);
  const subject = event.who ?? event.actor ?? (event.sheet ?? event.outline)?.id;
  if ("cause" in event) {
    return { actor: event.source, targets: [subject] };
  }
  const targets = event.declaration?.targets ??
    event.targets ?? [event.against, event.target, event.other];
  return { actor: subject, targets: targets.filter(Boolean) };
}

export class Chronicle {
  /** Each is {number, event, text}, and gains its `index`, `round`, `quiet` and `undone` here. */
  lines = [];
  /** Each playing of a round, as {number, index, undone}. After a rewind, numbers repeat. */
  rounds = [];
  /** For each id, every [index, combatant] at which it changed. Null means that it is gone. */
  tracks = new Map();
  /** The south-west and north-east corners of all the ground that anyone has stood on. */
  corners = null;
  /** The fight's options. */
  rules = {};
  #maps = []; // every [index, rows] at which the map changed
  #zones = []; // and every [index, zones] at which those did
  #walks = new Map();

  /** Any `sides` that are given keep their order, and so their colours. */
  constructor(sides = []) {
    this.sides = [...sides];
  }

  add(line) {
    const { event } = line;
    const index = this.lines.length;
    if (event.type === "phase_changed" && event.phase === "declare") {
      this.rounds.push({ number: event.round, index });
      this.#walks.clear();
    }
    this.lines.push({
      ...line,
      index,
      round: this.rounds.at(-1),
      quiet: isQuiet(event),
    });
    if (event.gait === "walk") this.#joinSteps(this.lines[index]);
    if (event.type === "start") this.#start(event);
    if (event.type === "ground_changed")
      this.#maps.push([index, remarked(this.map() ?? [], event.at, event.mark)]);
    if (event.type === "zone_changed") this.#changeZone(event);
    if (event.type === "joined") this.#enter(entrant(event.sheet, this.rules));
    if (event.type === "outlined") this.#enter(outlined(event.outline, this.rules));
    if (event.type === "learned") this.#learn(event);
    if (event.type === "rewound") this.#rewind(event);
    if (ASSIGNMENTS.has(event.type))
      this.#change(event.who, (was) => ASSIGNMENTS.get(event.type)(event, was, this.rules));
    if (event.type === "robbed")
      this.#change(event.source, (was) => ({ items: [...was.items, event.item] }));
  }

  #start({ rules = {}, roster, copy }) {
    this.rules = rules;
    this.#zones.push([0, laidZones(rules)]);
    if (rules.ground) this.#maps.push([0, rules.ground.rows]);
    for (const sheet of roster) if (!sheet.reserve) this.#enter(entrant(sheet, rules));
    for (const outline of copy?.outlines ?? []) this.#enter(outlined(outline, rules));
  }

  #changeZone(changed) {
    const others = this.zones().filter(({ zone }) => zone !== changed.zone);
    this.#zones.push([this.last, changed.squares.length ? [...others, changed] : others]);
  }

  #learn({ abilities, effects }) {
    const { rules } = this;
    this.rules = {
      ...rules,
      abilities: { ...rules.abilities, ...abilities },
      effects: { ...rules.effects, ...effects },
    };
  }

  #rewind({ round, gone = [] }) {
    for (const id of gone) this.#set(id, null);
    const since = this.rounds.findLastIndex(({ number }) => number === round);
    const act = this.lines.findLastIndex(({ event }) => event.type === "gm");
    if (since < 0) return;
    for (const undone of this.rounds.slice(since)) undone.undone = true;
    for (const line of this.lines.slice(this.rounds[since].index + 1, act)) line.undone = true;
  }

  /** A walk is logged a step at a time, and told by its last. */
  #joinSteps(line) {
    const { who, steps } = line.event;
    const before = this.#walks.get(who);
    this.#walks.set(who, { line, steps: steps + (before?.steps ?? 0) });
    if (!before) return;
    before.line.quiet = true;
    line.text += ` That is ${5 * (steps + before.steps)} ft in all.`;
  }

  #enter(who) {
    if (!this.tracks.has(who.id)) this.tracks.set(who.id, []);
    this.#set(who.id, who);
  }

  #change(id, changes) {
    const was = this.combatant(id);
    this.#set(id, { ...was, ...changes(was) });
  }

  #set(id, combatant) {
    this.tracks.get(id).push([this.last, combatant]);
    if (!combatant) return;
    const { at, side } = combatant;
    if (!this.sides.includes(side)) this.sides.push(side);
    const [low, high] = this.corners ?? [at, at];
    this.corners = [
      at.map((n, axis) => Math.min(n, low[axis])),
      at.map((n, axis) => Math.max(n, high[axis])),
    ];
  }

  get last() {
    return this.lines.length - 1;
  }

  /** The index of a line by its number, or of the nearest before it. */
  indexOf(number) {
    return Math.max(
      0,
      this.lines.findLastIndex((line) => line.number !== null && line.number <= number),
    );
  }

  combatant(id, index = this.last) {
    return this.tracks.get(id)?.findLast(([since]) => since <= index)?.[1] ?? null;
  }

  combatants(index = this.last) {
    return [...this.tracks.keys()].map((id) => this.combatant(id, index)).filter(Boolean);
  }

  /** The map's rows, if the fight has one. */
  map(index = this.last) {
    return this.#maps.findLast(([since]) => since <= index)?.[1];
  }

  zones(index = this.last) {
    return this.#zones.findLast(([since]) => since <= index)?.[1] ?? [];
  }

  nameOf(id) {
    return this.tracks.get(id)?.[0][1].name ?? id;
  }

  /** The class that gives a side its colour. */
  hueOf(side) {
    return `side-${this.sides.indexOf(side) % HUES}`;
  }

  /** The event that ended the fight, unless a rewind has opened it again. */
  get ending() {
    const last = this.lines.findLast(
      ({ event }) => event.type === "ended" || event.type === "rewound",
    );
    return last?.event.type === "ended" ? last.event : null;
  }
}
