// A fight's title and outcome, in words.

import { counted, el, named } from "./dom.js";

export function titleOf(chronicle) {
  const title = chronicle.lines[0].event.meta?.title;
  if (title) return named(title);
  if (chronicle.sides.length > 4) return `A fight of ${chronicle.sides.length} sides`;
  return chronicle.sides.map((side, place) => [
    place > 0 && " against ",
    el("bdi", { class: chronicle.hueOf(side) }, side),
  ]);
}

export function outcomeOf({ ending, rounds }) {
  if (!ending) return `Round ${rounds.at(-1)?.number ?? 1}, unfinished`;
  const length = ` after ${counted(ending.rounds, "round")}`;
  return ending.winner === null
    ? `A draw${length}`
    : ["Won by ", el("b", {}, named(ending.winner)), length];
}
