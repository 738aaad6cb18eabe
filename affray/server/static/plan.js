// @ts-check
// A fight that is being built: a scenario, any who are carried over into it, and who plays whom.

import { given } from "./controls.js";
import { entryOf, idOf } from "./sheet.js";

/** @import { Model, SentView } from "./types.d.ts" */
/** @typedef {{side: string, bot?: string, seat?: string}} Casting */

const [PLAYERS, FOES] = ["party", "monsters"];

/** The ids that an entry stands for. @type {(entry: Model) => string[]} */
export const idsOf = (entry) =>
  entry.count
    ? Array.from({ length: Math.min(entry.count, 10_000) }, (_, n) => `${idOf(entry)}-${n + 1}`)
    : [idOf(entry)];

export const nameOf = (/** @type {Model} */ { name, id }) => name ?? id ?? "A new combatant";

/** A table without its empty fields, or false. */
function tidied(/** @type {Model} */ table) {
  const entries = Object.entries(table).filter(([, value]) => value !== undefined);
  return entries.length > 0 && Object.fromEntries(entries);
}

/**
 * Its fields are plain JSON, so that it can be kept and restored. Beside a scenario's keys, an entry
 * may have the `seat` that holds it and, if it is from a stat block, that block's `caveats`.
 */
export class Plan {
  /** Whether the builder has changed it. */
  isBuilt = false;
  /** @type {Model} */
  scenario = { meta: {}, rules: {}, combatants: [] };
  /** @type {string[]} */
  notes = [];
  /** The options of the host. @type {Model} */
  terms = { dice: "committed" };
  /** Who plays a side's members, unless their entries say. @type {Casting[]} */
  casting = [];
  /** The id of an earlier fight. */
  earlier = "";
  /** Its combatants, whose sheets the server has. @type {Model[]} */
  carried = [];
  /** @type {Model} */
  rest = {};
  /** The map as it was before it was made smaller. @type {string[]} */
  uncropped = [];
  /** The entry whose fields are open. @type {Model | undefined} */
  chosen;

  /** @type {(scenario: Model, notes?: string[]) => Plan} */
  static of({ bot, seats = {}, ...scenario }, notes = []) {
    const plan = new Plan();
    Object.assign(plan.scenario, scenario);
    plan.notes = notes;
    plan.#cast(plan.scenario.combatants, seats, bot);
    return plan;
  }

  /** From a final fight's end, with its players' side. @type {(view: SentView, sheets: Model[], packs: string[]) => Plan} */
  static after({ fight, ruleset, combatants, seats }, sheets, packs) {
    const plan = Plan.of({ ruleset, packs });
    plan.earlier = fight;
    plan.carried = sheets.map(({ id, side, hp, max_hp }) => {
      const { name, bot, side: last } = combatants[id];
      // One who ended the fight charmed was played by its charmer's bot.
      return { id, name, side, hp, max_hp, bot: (side === last && bot) || undefined };
    });
    plan.#cast(plan.carried, seats);
    const players = plan.#playersAmong(plan.carried);
    for (const entry of plan.carried) entry.isTaken = entry.side === players;
    return plan;
  }

  /** @type {(text: string) => Plan} */
  static restored(text) {
    return Object.assign(new Plan(), JSON.parse(text));
  }

  /** Without which entry is open, and the empty tables that drawing a form adds: those are no edit. */
  get text() {
    const casting = this.casting.filter(({ bot, seat }) => bot || seat);
    return JSON.stringify({ ...this, casting, chosen: undefined }, (key, value) =>
      key === "uses" && value instanceof Object && !tidied(value) ? undefined : value,
    );
  }

  /** A bot that plays all of a side becomes the side's, and so plays its newcomers too.
   * @type {(entries: Model[], seats: SentView["seats"], usualBot?: string) => void} */
  #cast(entries, seats, usualBot) {
    for (const [seat, { sides = [], combatants = [] }] of Object.entries(seats)) {
      for (const side of sides) if (side !== seat) this.castingOf(side).seat = seat;
      for (const entry of entries) if (combatants.includes(idsOf(entry)[0])) entry.seat = seat;
    }
    for (const side of new Set(entries.map(({ side }) => side))) {
      const members = entries.filter((entry) => entry.side === side && !entry.seat);
      const [bot, ...others] = new Set(members.map((entry) => entry.bot ?? usualBot));
      if (others.length) this.castingOf(side).bot = usualBot;
      else this.handOver(side, bot, members);
    }
  }

  /** @type {(side: string) => Casting} */
  castingOf(side) {
    const casting = this.casting.find((one) => one.side === side) ?? { side };
    if (!this.casting.includes(casting)) this.casting.push(casting);
    return casting;
  }

  /** @type {(side: string, bot: string | undefined, members?: Model[]) => void} */
  handOver(side, bot, members = this.membersOf(side)) {
    this.castingOf(side).bot = bot;
    for (const entry of members) entry.bot = undefined;
  }

  /** One that has a seat of its own is its player's. @type {(entry: Model) => string | undefined} */
  botOf({ bot, seat, side }) {
    return bot ?? (seat ? undefined : this.casting.find((one) => one.side === side)?.bot);
  }

  get taken() {
    return this.carried.filter(({ isTaken }) => isTaken);
  }

  /** @returns {Model[]} */
  get entries() {
    return [...this.taken, ...this.scenario.combatants];
  }

  /** @returns {string[]} */
  get sides() {
    return [...new Set(this.entries.map(({ side }) => side))].filter(Boolean);
  }

  membersOf(/** @type {string} */ side) {
    return this.entries.filter((entry) => entry.side === side);
  }

  /** @type {(entries: Model[]) => string} */
  #playersAmong(entries) {
    const likely = [
      entries.find((entry) => entry.side === PLAYERS && !this.botOf(entry)),
      entries.find(({ seat }) => seat),
      entries.find((entry) => !(this.botOf(entry) || entry.caveats || entry.side === FOES)),
    ];
    return likely.find(Boolean)?.side ?? PLAYERS;
  }

  /** The side that a new character joins. */
  get playersSide() {
    return this.#playersAmong(this.entries);
  }

  /** The side that a new monster joins. */
  get foesSide() {
    return this.entries.findLast(({ side }) => side && side !== this.playersSide)?.side ?? FOES;
  }

  /** A name that is taken gains a number. */
  add(/** @type {Model} */ entry) {
    const taken = new Set(this.entries.map(idOf));
    const { name, id } = entry;
    for (let n = 2; idOf(entry) && taken.has(idOf(entry)); n++)
      Object.assign(entry, { name: name && `${name} (${n})`, id: id && `${id}${n}` });
    this.scenario.combatants.push(entry);
    return entry;
  }

  addPacks(/** @type {string[]} */ packs) {
    this.scenario.packs = [...new Set([...(this.scenario.packs ?? []), ...packs])];
  }

  /** Put others, or nobody, in an entry's place. @type {(entry: Model, others: Model[]) => void} */
  replace(entry, others) {
    const { combatants } = this.scenario;
    combatants.splice(combatants.indexOf(entry), 1, ...others);
    this.chosen = undefined;
  }

  /** What of it is assumed, or is not used. @returns {string[]} */
  get caveats() {
    return [...new Set([...this.notes, ...this.entries.flatMap(({ caveats = [] }) => caveats)])];
  }

  /** The bots, as a host takes them. */
  get bots() {
    const cast = this.sides.flatMap((side) => {
      const members = this.membersOf(side);
      const [bot, ...others] = new Set(members.map((entry) => this.botOf(entry)));
      if (!others.length) return [[side, bot]];
      return members.flatMap((entry) => idsOf(entry).map((id) => [id, this.botOf(entry)]));
    });
    return Object.fromEntries(cast.filter(([, bot]) => bot));
  }

  /** The seats of these entries, as a scenario writes them. @type {(entries: Model[]) => Model | false} */
  seatsOf(entries) {
    /** @type {Map<string, {sides: Set<string>, combatants: string[]}>} */
    const seats = new Map();
    for (const entry of entries.filter(({ side }) => side)) {
      const shared = this.casting.find(({ side }) => side === entry.side)?.seat;
      // A carried one whom no seat names would keep its seat of the earlier fight.
      const name = entry.seat ?? shared ?? (entry.isTaken && entry.side);
      if (!name) continue;
      const seat = seats.get(name) ?? { sides: new Set(), combatants: [] };
      if (entry.seat) seat.combatants.push(...idsOf(entry));
      else seat.sides.add(entry.side);
      seats.set(name, seat);
    }
    const written = [...seats].map(([name, seat]) => [
      name,
      given({ ...seat, sides: [...seat.sides] }),
    ]);
    return seats.size > 0 && Object.fromEntries(written);
  }

  /** An entry as a scenario writes it. @type {(entry: Model) => Model} */
  written(entry) {
    return entryOf({ ...entry, bot: this.botOf(entry), seat: undefined, caveats: undefined });
  }

  /** The fields of a new fight that say what it is. */
  get finished() {
    const { taken, sides } = this;
    const { meta, rules, ground, hidden, combatants } = this.scenario;
    const squares = taken.filter(({ at }) => at).map(({ id, at }) => [id, at]);
    const scenario = given({
      ...this.scenario,
      meta: tidied(meta),
      rules: tidied(rules),
      ground: ground && given(ground),
      seats: this.seatsOf(this.entries),
      carry_over:
        taken.length > 0 &&
        given({
          from: `${this.earlier}.jsonl`,
          take: taken.map(({ id }) => id),
          at: tidied(Object.fromEntries(squares)),
          rest: tidied(given(this.rest)),
        }),
    });
    return {
      scenario: {
        ...scenario,
        // An empty list is sent too, or the earlier fight's hidden sides would stay hidden.
        hidden: hidden?.filter((/** @type {string} */ side) => sides.includes(side)),
        combatants: combatants.map((/** @type {Model} */ entry) => this.written(entry)),
      },
      carry_over: taken.length ? this.earlier : "",
    };
  }
}
