// @ts-check
// The engine's words, as people are shown them.

import { counted } from "./parts/dom.js";
import { listed } from "./parts/lists.js";
import { spaced } from "./parts/token.js";

/** @import { Square, View } from "./types.d.ts" */

/** Clockwise, each with its step. @type {Map<unknown, [string, Square]>} */
export const COMPASS = new Map([
  ["n", ["north", [0, 1]]],
  ["ne", ["north-east", [1, 1]]],
  ["e", ["east", [1, 0]]],
  ["se", ["south-east", [1, -1]]],
  ["s", ["south", [0, -1]]],
  ["sw", ["south-west", [-1, -1]]],
  ["w", ["west", [-1, 0]]],
  ["nw", ["north-west", [-1, 1]]],
]);

/** The nearest of the eight. @type {(from: Square, to: Square) => unknown} */
export function directionOf(from, to) {
  const eighths = Math.round(Math.atan2(to[0] - from[0], to[1] - from[1]) / (Math.PI / 4));
  return [...COMPASS.keys()].at(eighths);
}

const capital = (/** @type {string} */ text) => text.charAt(0).toUpperCase() + text.slice(1);

/** "Magic missile" for "magic_missile", and "North-east" for "ne". */
export const worded = (/** @type {unknown} */ word) =>
  capital(COMPASS.get(word)?.[0] ?? spaced(String(word)));

/** Their names, or how many they are. @type {(view: View, ids: string[]) => string} */
export const some = (view, ids) =>
  ids.length > 5 ? counted(ids.length, "combatant") : listed(ids.map(view.nameOf));

/** A refusal or a line of help without its rule ids, and with a place such as `add.weapons.1` in words. */
export function plainly(message = "") {
  const place = (/** @type {string} */ path) =>
    path
      .replace(/^(add|declaration|combatants)(\.|: )/, "")
      .replace(/s\.(\d+)/g, " $1")
      .replaceAll(".", ", ");
  return capital(
    message
      .replace(/ \([A-Z]\d+h?((, | to )[A-Z]\d+h?)*\)/g, "")
      .replace(" square `to`", " square")
      .replace(/^[^\s:]+: /, place)
      .replace(/(?<!['\w])[a-z]+(_[a-z]+)+\b/g, spaced),
  );
}
