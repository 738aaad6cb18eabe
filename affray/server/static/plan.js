// @ts-check
// A fight that is being built: a scenario, and any who are carried over into it.

import { given } from "./controls.js";
import { entryOf, idOf } from "./sheet.js";

/** @import { Model, SentView } from "./types.d.ts" */

/** The ids that an entry stands for. @type {(entry: Model) => string[]} */
export const idsOf = (entry) =>
  entry.count
    ? Array.from({ length: Math.min(entry.count, 10_000) }, (_, n) => `${idOf(entry)}-${n + 1}`)
    : [idOf(entry)];

export class Plan {
  /** Those of an earlier fight. The server has their sheets. @type {Model[]} */
  carried = [];
  /** That fight's id. */
  earlier = "";
  isEdited = false;
  /** The entry whose fields are open. @type {Model | undefined} */
  chosen;

  /**
   * @param {Model} scenario
   * @param {string[]} notes
   */
  constructor({ bot, ...scenario }, notes = []) {
    /** @type {Model} */
    this.scenario = { meta: {}, rules: {}, combatants: [], ...scenario };
    this.notes = notes;
    for (const entry of this.scenario.combatants) entry.bot ??= bot;
  }

  /** From a final fight's end, with its winners. @type {(view: SentView, packs: string[]) => Plan} */
  static after({ fight, ruleset, winner, combatants }, packs) {
    const plan = new Plan({ ruleset, packs });
    plan.earlier = fight;
    plan.carried = Object.values(combatants).map(({ id, name, side, hp, max_hp }) => ({
      ...{ id, name, side, hp, max_hp },
      isTaken: side === winner,
    }));
    return plan;
  }

  /** @returns {Model[]} */
  get entries() {
    return [...this.carried.filter(({ isTaken }) => isTaken), ...this.scenario.combatants];
  }

  /** @returns {string[]} */
  get sides() {
    return [...new Set(this.entries.map(({ side }) => side))].filter(Boolean);
  }

  /** A name that is taken gains a number. */
  add(/** @type {Model} */ entry) {
    const taken = new Set(this.entries.map(idOf));
    const { name, id } = entry;
    for (let n = 2; idOf(entry) && taken.has(idOf(entry)); n++)
      Object.assign(entry, { name: name && `${name} (${n})`, id: id && `${id}${n}` });
    this.scenario.combatants.push(entry);
    this.isEdited = true;
    return entry;
  }

  /** Put others, or nobody, in an entry's place. @type {(entry: Model, others: Model[]) => void} */
  replace(entry, others) {
    const { combatants } = this.scenario;
    combatants.splice(combatants.indexOf(entry), 1, ...others);
    this.chosen = undefined;
  }

  /** The bots, as a host takes them. A whole side's bot plays its newcomers too. */
  get bots() {
    const cast = this.sides.flatMap((side) => {
      const members = this.entries.filter((entry) => entry.side === side);
      if (members.every(({ bot }) => bot === members[0].bot)) return [[side, members[0].bot]];
      return members.flatMap((entry) => idsOf(entry).map((id) => [id, entry.bot]));
    });
    return Object.fromEntries(cast.filter(([, bot]) => bot));
  }

  /** The fields of a new fight that say what it is. */
  get finished() {
    const { meta, rules, ground, hidden, combatants } = this.scenario;
    const taken = this.carried.filter(({ isTaken }) => isTaken);
    const squares = taken.filter(({ at }) => at).map(({ id, at }) => [id, at]);
    const tidied = (/** @type {Model} */ table) => {
      const entries = Object.entries(table).filter(([, value]) => value !== undefined);
      return entries.length > 0 && Object.fromEntries(entries);
    };
    const scenario = given({
      ...this.scenario,
      meta: tidied(meta),
      rules: tidied(rules),
      ground: ground && given(ground),
      hidden: hidden?.filter((/** @type {string} */ side) => this.sides.includes(side)),
      carry_over: taken.length > 0 && {
        from: `${this.earlier}.jsonl`,
        take: taken.map(({ id }) => id),
        at: Object.fromEntries(squares),
      },
    });
    return {
      scenario: { ...scenario, combatants: combatants.map(entryOf) },
      carry_over: taken.length ? this.earlier : "",
    };
  }
}
