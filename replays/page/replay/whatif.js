// @ts-check
// A what-if beside the fight that it branched from.

import { el, named, tableOf } from "../parts/dom.js";

/** @import { Chronicle } from "../parts/chronicle.js" */
/** @import { LogEvent } from "../parts/types.d.ts" */
/** @import { WhatIf } from "./types.d.ts" */

const FEW_FATES = 4; // more are folded, to leave the screen to the fight

/** @type {(fates: WhatIf["fates"]) => Element} */
function fatesTable(fates) {
  return el(
    "details",
    { open: fates.length <= FEW_FATES },
    el("summary", {}, `Who ends otherwise (${fates.length})`),
    tableOf(
      ["Who", "Was", "Now"],
      fates.map((row) => row.map((text) => named(text))),
    ),
  );
}

/**
 * Of a damaged what-if, only the change that its first line names is known.
 * @type {(whatif: WhatIf | null, chronicle: Chronicle, link: Function) => Element}
 */
export function whatIfCard(whatif, chronicle, link) {
  const { change } = chronicle.lines[0].event.parent;
  const rolls = (whatif?.new_rolls ?? []).map((number) => {
    const { round, text } = chronicle.lines[chronicle.indexOf(number)];
    return el("p", {}, `Round ${round?.number}: `, named(text), " ", link(number));
  });
  const misfits = (whatif?.misfits ?? []).map((text) => el("p", {}, named(text)));
  const sentences = whatif?.sentences ?? [`What was changed: ${change}.`];
  return el(
    "div",
    { id: "what-if", class: "notice doubt" },
    el(
      "p",
      {},
      el("b", {}, "This is a what-if, and not the fight that was played. "),
      whatif?.parting && link(whatif.parting, "Go to where they part"),
    ),
    el(
      "ul",
      {},
      sentences.map((text) => el("li", {}, named(text))),
    ),
    whatif?.fates.length ? fatesTable(whatif.fates) : null,
    Object.entries({ "The new rolls": rolls, "Recorded commands that did not fit": misfits }).map(
      ([title, all]) =>
        all.length > 0 && el("details", {}, el("summary", {}, `${title} (${all.length})`), all),
    ),
  );
}

/**
 * Gives the label, if any, for a line that is about to be added to the chronicle.
 * @type {(whatif: WhatIf | null) => (line: number, event: LogEvent, to: Chronicle) => string}
 */
export function markOf(whatif) {
  const fresh = new Set(whatif?.new_rolls);
  const improvisedFrom = whatif?.improvised_from ?? Number.POSITIVE_INFINITY;
  return (line, event, { rounds }) =>
    [
      line === whatif?.parting && "they part here",
      fresh.has(line) && "new roll",
      event.by === "bot" && rounds.at(-1)?.number >= improvisedFrom && "by a bot",
    ]
      .filter(Boolean)
      .join(", ");
}
