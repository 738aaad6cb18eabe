// @ts-check
// The tokens that this browser has been given. The server keeps only their hashes.

import { ask, pathOf } from "./client.js";
import { Drawer } from "./drawer.js";
import { unshelve } from "./shelf.js";

/** @import { SentView } from "./types.d.ts" */
/** @typedef {{role: string, seat?: string | null}} Holder */
/** @typedef {Holder & {fight: string, token: string, time: number}} Visit */

const keyOf = (/** @type {Holder} */ { role, seat }) => `${role} ${seat ?? ""}`;
const handedOut = (/** @type {string} */ fight) => new Drawer(fight, "tokens");
const visits = new Drawer("visits");

/**
 * The view without its events. Without `prompt`, it would begin a fight that waits for its seats.
 * @type {(fight: string, token: string) => Promise<SentView>}
 */
export const glance = (fight, token) =>
  ask(`${pathOf(fight)}?after=${Number.MAX_SAFE_INTEGER}&prompt=true`, { token });

/** A token that the GM hands out. @type {(fight: string, holder: Holder, token: string) => void} */
export function keepToken(fight, holder, token) {
  handedOut(fight).put(keyOf(holder), token);
}

/**
 * The token that was kept, unless the server says that it has been replaced since.
 * @type {(fight: string, holder: Holder) => Promise<string | undefined>}
 */
export async function goodToken(fight, holder) {
  const kept = () => handedOut(fight).all().get(keyOf(holder));
  const token = kept();
  const problem = token && (await glance(fight, token).catch((refusal) => refusal));
  if (token !== kept()) return goodToken(fight, holder); // a new one was made meanwhile
  return problem?.code === "bad_token" ? undefined : token;
}

/** Note a fight for the lobby. @type {(fight: string, holder: Holder, token: string) => void} */
export function keepVisit(fight, { role, seat }, token) {
  visits.put(`${fight} ${keyOf({ role, seat })}`, { fight, role, seat, token, time: Date.now() });
}

/** @returns {Visit[]} */
export const allVisits = () => [...visits.all().values()];

/** Drop all that this browser keeps of a fight. */
export function forget(/** @type {string} */ fight) {
  for (const [key, visit] of visits.all()) if (visit.fight === fight) visits.drop(key);
  for (const drawer of ["tokens", "devices", "targets"].map((name) => new Drawer(fight, name)))
    for (const key of drawer.all().keys()) drawer.drop(key);
  unshelve(fight);
}
