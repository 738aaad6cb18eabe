// The luck report: damage against what the odds gave, the rolls that mattered, and the dice.

import { card, counted, el, named } from "../parts/dom.js";

function tallyCells([damage, expected, percentile]) {
  return [
    el("td", {}, damage ? [el("b", {}, damage), el("small", {}, ` / ${expected}`)] : "–"),
    el("td", {}, percentile || "–"),
  ];
}

function fortunes(combatants, chronicle) {
  const heads = ["Dealt / expected", "Percentile", "Taken / expected", "Percentile"];
  const cells = ["Combatant", ...heads].map((head) => el("th", { scope: "col" }, head));
  const rows = combatants.map(({ name, side, dealt, taken, verdict }) =>
    el(
      "tr",
      {},
      el("th", { scope: "row", class: chronicle.hueOf(side) }, named(name), " ", el("small", {}, verdict)),
      tallyCells(dealt),
      tallyCells(taken),
    ),
  );
  const table = el("table", {}, el("thead", {}, el("tr", {}, cells)), el("tbody", {}, rows));
  return el(
    "div",
    { class: "fortunes", tabindex: 0, role: "group", "aria-label": "Damage against expectation" },
    table,
  );
}

function histogram({ sides, counts, text }) {
  const most = Math.max(1, ...counts);
  const bars = counts.map((count, face) =>
    el("i", { title: `${face + 1}: ${count}`, vars: { share: count / most } }),
  );
  return el(
    "li",
    {},
    sides <= 30 && el("span", { class: "faces", "aria-hidden": "true" }, bars),
    el("span", {}, text),
  );
}

export function luckCard({ combatants, swings, dice, unweighed, cannot_tell }, chronicle, link) {
  const part = (title, list) =>
    list.children.length > 0 && el("div", {}, el("h3", {}, title), list);
  const body = el(
    "div",
    { class: "body" },
    cannot_tell
      ? el("p", {}, "This ruleset does not say how to weigh an attack, so only faces are counted.")
      : fortunes(combatants, chronicle),
    unweighed > 0 && el("p", {}, `${counted(unweighed, "attack")} had too many dice to work out.`),
    part(
      "The rolls that mattered most",
      el(
        "ul",
        { class: "swings" },
        swings.map(({ text, line }) => el("li", {}, text, " ", link(line))),
      ),
    ),
    part(
      "Saves",
      el(
        "ul",
        { class: "swings" },
        combatants.map(({ name, saves }) => saves && el("li", {}, named(name), ": ", saves)),
      ),
    ),
    part("The dice", el("ul", { class: "dice" }, dice.map(histogram))),
  );
  return card("luck", "Luck", null, body);
}
