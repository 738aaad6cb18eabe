// @ts-check
// What the server makes of the plan: the figures that will be played, and the fields at fault.

import { same } from "./controls.js";
import { askAsOperator, operator } from "./operator.js";
import { idsOf, nameOf } from "./plan.js";
import { filledWeapons } from "./sheet.js";
import { plainly, worded } from "./words.js";

/** @import { Plan } from "./plan.js" */
/** @import { Model, SentView, Square } from "./types.d.ts" */
/** @typedef {{message: string, path: string[], who: string | number | null}} SentFault */
/** @typedef {{entry?: Model, model?: Model, key: string, text: string}} Fault */

const PAUSE = 250; // milliseconds without an edit, before the server is asked
const FIELD_NAMES = new Map([
  ["hp", "Hit points"],
  ["max_hp", "Maximum hit points"],
  ["at", "Square"],
  ["count", "How many"],
  ["weapons", "Weapon"],
  ["ground", "The map"],
  ["per_square", "Most on a square"],
  ["rules", "Rule option"],
  ["carry_over", "Carry over"],
]);

/** The table and the key that a fault's path leads to. @type {(plan: Plan, fault: SentFault) => Fault} */
function located(plan, { message, path, who }) {
  const entry =
    typeof who === "number"
      ? plan.scenario.combatants[who]
      : plan.entries.findLast((one) => idsOf(one).includes(who ?? ""));
  const steps = path[0] === "id" && !entry?.id ? ["name"] : path;
  const names = steps
    .filter((step) => step !== "combatants")
    .map((step) => FIELD_NAMES.get(step) ?? worded(step));
  const label = names.join(", ").replace(/, (\d+)/, " $1");
  const [first = "", second, third] = steps;
  const text = label ? `${label}: ${message}` : message;
  const fault = { entry, text: `${plainly(text)}${text.endsWith("?") ? "" : "."}` };
  if (!entry) return { ...fault, model: plan.scenario[first], key: second };
  if (first !== "weapons") return { ...fault, model: entry, key: first };
  return { ...fault, model: filledWeapons(entry)[+second - 1], key: third ?? "name" };
}

/** The sheets of all who can go on from a fight, each on its own side. @returns {Promise<Model[]>} */
export async function carriable(/** @type {SentView} */ { fight, ruleset, combatants }) {
  const scenario = { ruleset, carry_over: { take: Object.keys(combatants) } };
  const tried = await askAsOperator("drafts/trial", { body: { scenario, carry_over: fight } });
  return tried.carried;
}

export class Trial {
  /** @type {Fault[]} */
  faults = [];
  /** Each rule option, as it will be played. @type {Model} */
  rules = {};
  /** Each with its line of help. @type {Map<string, string>} */
  conditions = new Map();
  /** @type {string[]} */
  hidden = [];
  /** @type {WeakMap<Model, {sheet?: Model, at?: Square, squares: Square[]}>} */
  #played = new WeakMap();
  #asked = 0;
  #timer = 0;

  /**
   * @param {() => Plan} plan
   * @param {() => unknown} answered
   */
  constructor(plan, answered) {
    this.plan = plan;
    this.answered = answered;
  }

  /** The first of an entry's combatants, as the rules complete it. */
  sheetOf(/** @type {Model} */ entry) {
    return this.#played.get(entry)?.sheet;
  }

  /** Where each of a group starts, unless it has been moved since. */
  squaresOf(/** @type {Model} */ entry) {
    const played = this.#played.get(entry);
    return played && same(played.at, entry.at) ? played.squares : [];
  }

  /** If the server cannot be asked, that is told when the fight is started. */
  askSoon() {
    this.#asked++;
    clearTimeout(this.#timer);
    if (operator.token) this.#timer = setTimeout(() => this.#ask().catch(() => {}), PAUSE);
  }

  /** Throws the first fault. */
  async require() {
    do clearTimeout(this.#timer);
    while (!(await this.#ask()));
    const [fault] = this.faults;
    if (fault) throw new Error(`${fault.entry ? `${nameOf(fault.entry)}. ` : ""}${fault.text}`);
  }

  /** Says whether the answer came before any further edit. */
  async #ask() {
    const [plan, asked] = [this.plan(), ++this.#asked];
    const tried = await askAsOperator("drafts/trial", { body: plan.finished });
    if (asked !== this.#asked) return false;
    const squares = new Map(Object.entries(tried.squares));
    const carried = new Map(tried.carried.map((/** @type {Model} */ one) => [one.id, one]));
    const sheets = [...plan.taken.map(({ id }) => carried.get(id)), ...tried.combatants];
    this.#played = new WeakMap(
      plan.entries.map((entry, place) => [
        entry,
        { sheet: sheets[place], at: entry.at, squares: idsOf(entry).map((id) => squares.get(id)) },
      ]),
    );
    this.faults = tried.faults.map((/** @type {SentFault} */ fault) => located(plan, fault));
    this.rules = tried.rules;
    this.conditions = new Map(Object.entries(tried.conditions));
    if (!this.faults.length) this.hidden = tried.hidden;
    this.answered();
    return true;
  }
}
