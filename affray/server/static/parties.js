// @ts-check
// Parties that this browser keeps. Each is a scenario with only one side's combatants.

import { button, columns, dropdown } from "./controls.js";
import { Drawer } from "./drawer.js";
import { el, named } from "./parts/dom.js";
import { Plan } from "./plan.js";

/** @import { Content, Model, Offer } from "./types.d.ts" */

/** By the name that each was given. */
export const parties = new Drawer("parties");

/** @type {(name: string) => Plan} */
export const planOfParty = (name) => Plan.of(structuredClone(parties.all().get(name)));

/** @type {(plan: Plan, name: string) => void} */
function addParty(plan, name) {
  const { packs = [], rules, combatants } = planOfParty(name).scenario;
  plan.addPacks(packs);
  for (const table of ["abilities", "effects"].filter((table) => rules[table]))
    plan.scenario.rules[table] = { ...rules[table], ...plan.scenario.rules[table] };
  for (const entry of combatants) plan.add(entry);
}

/** Says what came of it. @type {(plan: Plan, side: string) => string} */
function saveParty(plan, side) {
  const { ruleset, packs, rules } = plan.scenario;
  const members = plan.membersOf(side).filter((entry) => !plan.carried.includes(entry));
  if (!members.length) return "Those who are carried over stay on the server, in their fight.";
  const name = prompt("This browser keeps the party under the name:", side)?.trim();
  if (!name) return "";
  if (parties.all().has(name) && !confirm(`Replace the party that is saved as "${name}"?`))
    return "Nothing was saved.";
  const combatants = members.map((entry) => plan.written({ ...entry, at: undefined }));
  const seats = plan.seatsOf(members) || undefined;
  return parties.put(name, { ruleset, packs, rules, combatants, seats })
    ? `Saved as "${name}"${members.length < plan.membersOf(side).length ? ", without those who are carried over" : ""}.`
    : "This browser stores nothing, so the party lasts only until you leave this page.";
}

/** `say` is told how a saving went. @type {(plan: Plan, say: (words: string) => unknown) => Content} */
export function partyFields(plan, say) {
  const saved = [...parties.all().keys()].map((name) => /** @type {Offer} */ ([name, name]));
  /** @type {Model} */
  const wanted = {};
  const choice = dropdown("Add a saved party", wanted, "name", [[undefined, "Choose…"], ...saved]);
  choice.addEventListener("change", () => wanted.name && addParty(plan, wanted.name));
  const saving = plan.sides.map((side) =>
    button(["Save the side ", named(side)], () => say(saveParty(plan, side))),
  );
  return [el("div", { class: "row" }, saving), saved.length > 0 && columns(choice)];
}
