// @ts-check
// What a ruled action does: any number of deeds, each damage, healing or an effect.

import { amount, dropdown, entries, mustChoose, number, words } from "./controls.js";
import { worded } from "./words.js";

/** @import { Content, Model, Offer, View } from "./types.d.ts" */

/** @type {(names: string[]) => Offer[]} */
export const offersOf = (names) => [...new Set(names)].map((name) => [name, worded(name)]);

/** @type {(model: Model, key: string) => Content} */
export const pointsField = (model, key) =>
  amount("Hit points, or dice", model, key, { required: true, placeholder: "5, or 2d6+1" });

export const kindField = (/** @type {Model} */ model) =>
  words("Kind of damage", model, "kind", { placeholder: "Such as fire" });

/** @type {(view: View, model: Model) => Content} */
export const effectFields = (view, model) => [
  mustChoose("Effect", model, "effect", offersOf(view.effects)),
  number("Rounds", model, "rounds", { min: 1, placeholder: "As the rules say" }),
];

/** @type {(view: View, deed: Model) => Content} */
function deedFields(view, deed) {
  const does = {
    get key() {
      return ["heal", "effect"].find((key) => key in deed) ?? "damage";
    },
    set key(key) {
      if (key === does.key) return;
      for (const other of Object.keys(deed)) if (other !== "target") delete deed[other];
      deed[key] = undefined;
    },
  };
  const everyone = view.everyone.map(({ id }) => /** @type {Offer} */ ([id, view.nameOf(id)]));
  return [
    mustChoose("Target", deed, "target", everyone),
    dropdown("Does", does, "key", [
      ["damage", "Damage"],
      ["heal", "Healing"],
      ["effect", "An effect"],
    ]),
    does.key === "effect" ? effectFields(view, deed) : pointsField(deed, does.key),
    does.key === "damage" && kindField(deed),
  ];
}

/** @type {(view: View, model: Model) => Content} */
export const deedsFields = (view, model) =>
  entries("outcome", model, "does", (deed) => deedFields(view, deed));
