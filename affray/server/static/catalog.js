// @ts-check
// What this server has to offer: its rulesets, packs, samples and bots.

import { ask, persistently } from "./client.js";

/** @import { Ruleset } from "./types.d.ts" */

/** @type {Map<string, Promise<any[]>>} */
const asked = new Map();

/** @type {(what: "rulesets" | "packs" | "samples" | "bots") => Promise<any[]>} */
export function catalog(what) {
  const answer = asked.get(what) ?? persistently(() => ask(what));
  asked.set(what, answer);
  return answer;
}

/**
 * One that is not installed is known only by the names of its `stats`.
 * @type {(name: string, stats: string[]) => Promise<Ruleset>}
 */
export async function rulesetNamed(name, stats) {
  const bare = Object.fromEntries(stats.map((stat) => [stat, { about: "" }]));
  const found = (await catalog("rulesets")).find((ruleset) => ruleset.name === name);
  return found ?? { name, about: "", stats: bare, rules: {}, declares: {} };
}
