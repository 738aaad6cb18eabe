// A fight's lines, and every combatant as it stood after each.
// Events carry their resulting values, so this only assigns them, and knows no rule.

const HUES = 8;

// The story leaves these out, unless the reader asks for every line.
const BOOKKEEPING = new Set([
  ...["phase_changed", "turn_began", "declarations_asked", "roll_asked", "roll", "proceed"],
  ...["seal", "committed", "mixed", "revealed", "restored"],
]);

const without = (list, entry) => list.filter((_, index) => index !== list.indexOf(entry));

// What each event sets on the combatant that it calls `who`.
const ASSIGNMENTS = new Map(
  Object.entries({
    damaged: ({ hp }) => ({ hp }),
    healed: ({ hp }) => ({ hp }),
    moved: ({ to }) => ({ at: to }),
    status_changed: ({ status }) => ({ status }),
    wielded: ({ weapon }) => ({ weapon }),
    robbed: ({ item }, was) => ({ items: without(was.items, item) }),
    condition_gained: ({ effect }, was) => ({
      conditions: [...without(was.conditions, effect), effect],
    }),
    condition_lost: ({ effect }, was) => ({ conditions: without(was.conditions, effect) }),
    stat_set: ({ stat, value }, was) =>
      ["hp", "max_hp", "speed"].includes(stat)
        ? { [stat]: value }
        : { stats: { ...was.stats, [stat]: value } },
    restored: ({ hp, max_hp, speed, at, stats, status, items, slot, conditions }, was) => ({
      ...{ hp, max_hp, speed, at, stats, status, items },
      weapon: was.weapons[slot]?.name ?? "unarmed",
      conditions: Object.keys(conditions),
    }),
  }),
);

function entrant(sheet) {
  const { id, side, hp, speed = 30, stats = {}, weapons = [], items = [] } = sheet;
  return {
    ...{ id, side, hp, speed, stats, weapons, items },
    name: sheet.name || id,
    max_hp: sheet.max_hp ?? hp,
    at: sheet.at ?? [0, 0],
    weapon: weapons[0]?.name ?? "unarmed",
    status: "standing",
    conditions: [],
  };
}

/** Who acts in an event, and on whom. */
export function parties(event) {
  const subject = event.who ?? event.actor ?? event.sheet?.id;
  if ("cause" in event) {
    return { actor: event.source, targets: [subject] };
  }
  const targets = event.declaration?.targets ?? [event.against, event.target, event.other];
  return { actor: subject, targets: targets.filter(Boolean) };
}

export function involves(event, id) {
  const { actor, targets } = parties(event);
  return actor === id || targets.includes(id);
}

export class Chronicle {
  /** Each is {number, event, text}, and gains its `index`, its `round` and `quiet` here. */
  lines = [];
  /** Each playing of a round, as {number, index}. After a rewind, numbers repeat. */
  rounds = [];
  /** For each id, every [index, combatant] at which it changed. Null means that it is gone. */
  tracks = new Map();
  sides = [];
  /** The south-west and north-east corners of all the ground that anyone has stood on. */
  corners = null;
  #walks = new Map();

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
      quiet: BOOKKEEPING.has(event.type),
    });
    if (event.gait === "walk") this.#joinSteps(this.lines[index]);
    if (event.type === "start") for (const sheet of event.roster) this.#enter(sheet);
    if (event.type === "joined") this.#enter(event.sheet);
    if (event.type === "rewound") for (const id of event.gone ?? []) this.#set(id, null);
    if (ASSIGNMENTS.has(event.type))
      this.#change(event.who, (was) => ASSIGNMENTS.get(event.type)(event, was));
    if (event.type === "robbed")
      this.#change(event.source, (was) => ({ items: [...was.items, event.item] }));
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

  #enter(sheet) {
    if (!this.sides.includes(sheet.side)) this.sides.push(sheet.side);
    if (!this.tracks.has(sheet.id)) this.tracks.set(sheet.id, []);
    this.#set(sheet.id, entrant(sheet));
  }

  #change(id, changes) {
    const was = this.combatant(id);
    this.#set(id, { ...was, ...changes(was) });
  }

  #set(id, combatant) {
    this.tracks.get(id).push([this.last, combatant]);
    if (!combatant) return;
    const { at } = combatant;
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
