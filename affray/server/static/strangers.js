// @ts-check
// The commands for a seat that are in the log but not from this device, and the other way round.

import { digestOf } from "./protector.js";

/** @import { LogEvent } from "./parts/types.d.ts" */
/** @import { Table } from "./table.js" */
/** @typedef {{event: LogEvent, round: number, text?: string, index?: number}} Given */

/** @type {WeakMap<LogEvent, string>} */
const digests = new WeakMap();

function digestOnce(/** @type {LogEvent} */ event) {
  if (!digests.has(event)) digests.set(event, digestOf(event));
  return digests.get(event);
}

/** The keys that `first` has vouched for, at any remove. @type {(first: string | undefined, commands: Given[]) => Set<string | undefined>} */
function endorsedBy(first, commands) {
  const keys = new Set(first ? [first] : []);
  for (const { event } of commands)
    if (event.endorses && keys.has(event.signed?.key)) keys.add(event.endorses);
  return keys;
}

/**
 * `others` are the commands that were given for the seat by anyone but its player, and `keys` those
 * of devices that the player has not endorsed. `faults` could come only from a dishonest host.
 * This device `counts` as the player's if it was the first, or the first has endorsed it.
 */
export function strangersAt(/** @type {Table} */ { view, chronicle, protector }) {
  const { key, sent } = protector.device;
  /** @type {Given[]} */
  const commands = [
    ...chronicle.lines.map(({ event, round, text, index }) => ({
      event,
      round: round?.number,
      text,
      index,
    })),
    ...view.prompt.commands.map((event) => ({ event, round: view.round })),
  ].filter(({ event }) => event.by && event.type !== "rule");
  const seated = commands.filter(({ event }) => event.by === "seat" && event.seat === view.seat);
  const own = endorsedBy(key?.public, seated);
  const allKeys = [...new Set(seated.map(({ event }) => event.signed?.key))].filter(Boolean);
  const sides = new Set(view.everyone.filter(({ yours }) => yours).map(({ side }) => side));
  const others = commands.filter(({ event, index }) => {
    if (event.by === "seat" && event.seat === view.seat)
      return !Object.hasOwn(sent, event.id) && !own.has(event.signed?.key) && event.type !== "salt";
    if (event.type === "concede") return sides.has(event.side);
    // One who has changed sides was another's to play.
    const who = view.combatants.get(event.actor);
    return who?.yours && (chronicle.combatant(who.id, index) ?? who).side === who.side;
  });

  const faults = seated
    .filter(({ event }) =>
      Object.hasOwn(sent, event.id)
        ? !event.signed?.withheld && sent[event.id].digest !== digestOnce(event)
        : key && event.signed?.key === key.public,
    )
    .map(
      ({ round }) => `The log has a command of yours in round ${round}, but not as you gave it.`,
    );
  // Once a round is played, no line before that is withheld.
  const played = chronicle.lines.findLast(
    ({ number, event }) =>
      number &&
      (event.type === "ended" || (event.type === "phase_changed" && event.phase !== "declare")),
  );
  const logged = new Set(seated.map(({ event }) => event.id));
  for (const [id, { after = Infinity, losses }] of Object.entries(sent)) {
    const isDue = !view.revealed && played?.number > after;
    if (isDue && losses === protector.witness.losses.length && !logged.has(id))
      faults.push(
        `The host accepted a command of yours after line ${after}, and its log lacks it.`,
      );
  }
  return {
    others,
    faults,
    keys: allKeys.filter((one) => !own.has(one)),
    counts: !allKeys.length || endorsedBy(allKeys[0], seated).has(key?.public),
  };
}
