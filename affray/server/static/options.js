// @ts-check
// The builder's fields for the rules: the ruleset, its packs and its options.

import { choices, dropdown, folded, hint, number, text, tick } from "./controls.js";
import { el } from "./parts/dom.js";
import { plainly, worded } from "./words.js";

/** @import { Content, Described, Model, Offer, Pack, Ruleset } from "./types.d.ts" */

/** The option that only a scenario of an earlier release needs. */
const REVISION = "common_revision";

const described = (/** @type {Ruleset | Pack} */ { name, about }) =>
  /** @type {Offer} */ ([name, name, about]);

/** It shows the value that is `played`, until another is given. @type {(rules: Model, name: string, option: Described, played: unknown) => Content} */
function optionField(rules, name, { about, values = [] }, played) {
  const [label, help] = [worded(name), plainly(about)];
  const shown = {
    get value() {
      return rules[name] ?? played;
    },
    set value(value) {
      if (value !== shown.value) rules[name] = value;
    },
  };
  if (typeof played === "boolean") return tick(label, shown, "value", help);
  const offers = values.map((value) => /** @type {Offer} */ ([value, worded(value)]));
  const control = offers.length
    ? dropdown(label, shown, "value", offers)
    : (typeof played === "number" ? number : text)(label, rules, name, { placeholder: played });
  return el("div", {}, control, hint(help));
}

/**
 * `played` has the options as the server last worked them out, from packs and any earlier fight.
 * @type {(scenario: Model, offered: {rulesets: Ruleset[], packs: Pack[]}, played: Model) => Content}
 */
export function rulesFields(scenario, { rulesets, packs }, played) {
  const optionsOf = () => rulesets.find(({ name }) => name === scenario.ruleset)?.rules ?? {};
  const choice = choices("Ruleset", scenario, "ruleset", rulesets.map(described), { look: "rows" });
  choice.addEventListener("change", () => {
    delete scenario.revision;
    for (const option of Object.keys(scenario.rules))
      if (!(option in optionsOf())) delete scenario.rules[option];
  });
  const options = Object.entries(optionsOf()).map(([name, option]) => {
    const value = scenario.rules[name] ?? played[name] ?? option.default;
    const isOffered = option.default !== null && (name !== REVISION || value !== option.default);
    return isOffered && optionField(scenario.rules, name, option, played[name] ?? option.default);
  });
  return [
    text("Title", scenario.meta, "title"),
    choice,
    choices("Packs of abilities", scenario, "packs", packs.map(described), {
      most: packs.length,
      look: "rows",
    }),
    folded("Rule options", rulesets, options),
  ];
}
