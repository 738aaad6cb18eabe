// @ts-check
// The GM makes, names, changes and removes seats in a fight that has begun.

import { ask } from "./client.js";
import { choices, live, text } from "./controls.js";
import { form } from "./form.js";
import { keepToken } from "./keys.js";
import { named } from "./parts/dom.js";
import { listed } from "./parts/lists.js";

/** @import { Table } from "./table.js" */
/** @import { Model, Offer, View } from "./types.d.ts" */
/** @typedef {[name: string, holds: View["seats"][string] | null]} Change */

/** @type {(table: Table, changes: Change[]) => Promise<void>} */
export async function reseat(table, changes) {
  const { fight, path, token } = table.client;
  const body = Object.fromEntries(changes);
  const made = await ask(`${path}/seats`, { token, body, method: "PATCH" });
  for (const [seat, its] of Object.entries(made)) keepToken(fight, { role: "seat", seat }, its);
}

/** @type {(view: View) => Map<string, View["seats"][string]>} */
export const seatsOf = (view) => new Map(Object.entries(view.seats));

/** Those of a side who share a seat, or have none, and are not a bot's. @type {(view: View, side: string) => View["everyone"]} */
export function sharers({ everyone }, side) {
  const players = everyone.filter((who) => who.side === side && !who.bot);
  const isAlone = (/** @type {string | null} */ seat) =>
    seat && players.filter((who) => who.seat === seat).length === 1;
  return players.filter(({ seat }) => !isAlone(seat));
}

/** The side's shared seat goes, so that its link no longer shows their plans. @type {(table: Table, side: string) => Promise<void>} */
export async function seatEach(table, side) {
  const { view } = table;
  const [seats, some] = [seatsOf(view), sharers(view, side)];
  const others = view.everyone.filter((who) => !some.includes(who) && !who.bot);
  const emptied = new Set(some.flatMap(({ seat }) => seat ?? []));
  for (const { seat } of others) emptied.delete(seat ?? "");
  if (emptied.size && !confirm("The link that they share will stop working. Go on?")) return;
  /** @type {(name: string) => string} */
  const free = (name) => (seats.has(name) ? free(`${name}+`) : name);
  await reseat(table, [
    ...[...emptied].map((seat) => /** @type {Change} */ ([seat, null])),
    ...some.map(({ id }) => /** @type {Change} */ ([free(view.nameOf(id)), { combatants: [id] }])),
  ]);
}

/** For the seat `was`, or else for a new one. @type {(table: Table, was: string | undefined, done: () => unknown) => HTMLElement} */
export function seatForm(table, was, done) {
  const { view } = table;
  /** @type {Model} */
  const seat = { name: was, ...seatsOf(view).get(was ?? "") };
  const present = view.sides.flatMap((side) => view.everyone.filter((who) => who.side === side));
  const everyone = [
    ...present.map(({ id, side, seat: holder }) => [
      id,
      view.nameOf(id),
      holder && ![was, side, view.nameOf(id)].includes(holder) && ["with ", named(holder)],
    ]),
    ...view.reserve.map(({ id, name }) => [id, name ?? id, "in reserve"]),
  ];
  const sides = [...new Set([...view.sides, ...view.reserve.map(({ side }) => side)])];
  /** @type {(label: string, key: string, offers: unknown[][]) => HTMLElement} */
  const several = (label, key, offers) =>
    choices(label, seat, key, /** @type {Offer[]} */ (offers), { most: offers.length });
  const fields = live(() => [
    text("The player's name", seat, "name", { required: true }),
    several("Plays", "combatants", everyone),
    several(
      "And whoever no seat names, of",
      "sides",
      sides.map((side) => [side, side]),
    ),
  ]);
  /** @type {(changes: Change[]) => Promise<void>} */
  const send = async (changes) => {
    await reseat(table, changes);
    done();
  };
  const save = async () => {
    const { name, ...holds } = seat;
    if (!holds.sides?.length && !holds.combatants?.length)
      throw new Error("Choose whom this seat plays.");
    if (name !== was && seatsOf(table.view).has(name))
      throw new Error("There is a seat of that name. Change that one, or choose another name.");
    const isRenamed = was !== undefined && name !== was;
    const ending = [...seatsOf(table.view)].flatMap(([other, { sides = [], combatants = [] }]) => {
      const isEmptied =
        sides.length + combatants.length > 0 &&
        sides.every((side) => holds.sides?.includes(side)) &&
        combatants.every((id) => holds.combatants?.includes(id));
      return (other === was ? isRenamed : isEmptied) ? other : [];
    });
    if (ending.length && !confirm(`Any link of ${listed(ending)} will stop working. Go on?`))
      return;
    await send([[name, holds], ...(isRenamed ? [/** @type {Change} */ ([was, null])] : [])]);
  };
  const remove = () =>
    confirm(`The link of ${was} will stop working. Remove the seat?`) && send([[was ?? "", null]]);
  fields.draw();
  return form(fields.node, [["Save the seat", save], was !== undefined && ["Remove it", remove]]);
}
