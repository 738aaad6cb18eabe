// @ts-check
// Which lines the story keeps while it follows one combatant.

/** @import { Combatant, LogEvent } from "./types.d.ts" */

// The fields that name combatants, at any depth: a ruling's `does` has a `target` in each deed.
const NAMING = new Set([
  ...["who", "actor", "id", "source", "against", "other"],
  ...["target", "targets", "group", "order", "enter"],
]);
const NESTING = new Set(["declaration", "does", "sheet", "add", "outline", "shown"]);

/** @type {(fields: Record<string, any>) => string[]} */
function namedIn(fields) {
  return Object.entries(fields).flatMap(([field, value]) => {
    if (field === "source" && "faces" in fields) return []; // of the dice
    if (NESTING.has(field)) return [value ?? []].flat().flatMap(namedIn);
    return NAMING.has(field) ? value : [];
  });
}

/** @type {(event: LogEvent) => boolean} */
const befallsAll = ({ type, rewind, end }) =>
  type === "rewound" || type === "ended" || (type === "gm" && Boolean(rewind || end));

/**
 * `isId` tells a combatant's id from a word for a counted group or a side, as the GM may give.
 * @type {(event: LogEvent, who: Combatant, isId: (word: string) => boolean) => boolean}
 */
export function involves(event, { id, side }, isId) {
  if (befallsAll(event)) return true;
  if (event.type === "concede" || event.type === "shaken") return event.side === side;
  const groups = [side, id.replace(/-\d+$/, "")];
  return namedIn(event).some((word) => (isId(word) ? word === id : groups.includes(word)));
}
