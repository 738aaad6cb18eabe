// @ts-check
// Checking a revealed log against the copy that a seat was shown. Each command in the copy binds
// the host to the whole log up to there, secrets and all.

import { asShown } from "./parts/fold.js";
import { bytesOf, compact, hashOf, hmac } from "./signing.js";
import { eventIn, follows, hashIn } from "./witness.js";

/** @import { LogEvent } from "./parts/types.d.ts" */

/** What a copy tells of these events, it tells as the whole log does. */
const TOLD = new Set(["rolled", "damaged", "healed", "moved"]);
const FIGURES = ["type", "who", "faces", "total", "amount", "hp", "to"];

/**
 * The first line of the `copy` that the `whole` log does not bear out, from 1, or else 0. `secret`
 * has the line of each of the GM's acts that the copy left out, or showed only in part.
 * @type {(copy: string[], whole: string[]) => {differs: number, secret: number[]}}
 */
export function compared(copy, whole) {
  if (!whole.every((line, at) => follows(line, hashIn(whole[at - 1]))))
    return { differs: 1, secret: [] };
  const events = whole.map(eventIn);
  const keyOf = (/** @type {string} */ blind) => bytesOf(hashOf(compact(["affray blind", blind])));
  const [start] = events;
  // The log's first blind is the key, and its seed until it has one.
  const blinded = events.findIndex(({ blind }) => blind);
  const keys = [keyOf(`seed ${start.seed ?? "None"}`), keyOf(events[blinded]?.blind ?? "")];
  /** @type {(shown: LogEvent, at: number) => boolean} */
  const isAt = (shown, at) => {
    const event = events[at];
    if (shown.binds)
      return shown.binds === hmac(keys[+(blinded >= 0 && at >= blinded)], hashIn(whole[at]));
    return FIGURES.every((key) => !(key in shown) || compact(shown[key]) === compact(event[key]));
  };
  const seen = new Set();
  let next = 0;
  for (const [index, line] of copy.entries()) {
    const [event, shown] = [eventIn(line), asShown(eventIn(line))];
    if (line === whole[index]) next = index;
    else if (!shown.binds && !TOLD.has(shown.type)) continue;
    else while (next < whole.length && !isAt(shown, next)) next++;
    if (next === whole.length) return { differs: index + 1, secret: [] };
    if (event.type !== "partial") seen.add(next);
    next++;
  }
  const secret = events.flatMap(({ type }, at) =>
    type === "gm" && at < next && !seen.has(at) ? [at + 1] : [],
  );
  return { differs: 0, secret };
}
