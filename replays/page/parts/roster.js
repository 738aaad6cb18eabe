// The combatants by side: what the ground shows, in words. Pressing one follows it.

import { card, el, fill, named, setVars, svg } from "./dom.js";
import { belongings, figuresOf, listedFigures, wholeSheet } from "./figures.js";
import { lifeOf, makeToken, spaced, updateToken } from "./token.js";

const ROOMY = 6; // with more combatants, a row shows no stats until it is selected

/** A number that tells one from its like, and so is never cut off, after the rest of its name. */
function nameParts({ id, name }, isShared) {
  const [, stem, number] = name.match(/^(.+?)([\s#-]*\d+)$/s) ?? [];
  if (stem && !isShared) return [named(stem), el("span", {}, number)];
  return [named(name), isShared && el("span", {}, ` ${id.match(/\d+$/)?.[0] ?? id}`)];
}

function plightOf({ conditions, helpless, rises }) {
  const when = rises === -1 ? "dying" : `rises after round ${rises}`;
  const rising = rises === null ? "may rise" : rises && when;
  return [...conditions.map(spaced), helpless && "helpless", rising].filter(Boolean);
}

function particulars(who, inFull, rules) {
  const held = who.status === "standing" ? who.weapon : who.fate || who.status;
  const stats = Object.entries({ ...who.stats, speed: who.speed }).filter(([, value]) => value);
  const figures = inFull && who.status === "standing" && figuresOf(who, who.weapon);
  const plight = plightOf(who);
  const rest = [
    `at ${who.at.join(", ")}`,
    ...listedFigures(Object.fromEntries(stats)),
    ...belongings(who, rules).flat().map(([, words]) => words),
  ];
  return [
    el(
      "span",
      { class: "held" },
      named(held),
      figures && ` (${figures})`,
      plight.length > 0 && " · ",
    ),
    plight.map((condition, place) => [place > 0 && " · ", named(condition)]),
    el(
      "span",
      { class: inFull ? "rest" : "unseen" },
      ` ${(inFull ? rest : rest.slice(0, 1)).join(" · ")}`,
    ),
  ];
}

export class Roster {
  #rows = new Map();
  #tallies = new Map();
  #cast = "";
  #rules = {};
  #list = el("div", { class: "scroll" });

  constructor({ pick }) {
    this.pick = pick;
    this.node = card("roster", "Combatants", null, this.#list);
  }

  show(chronicle, index, selected) {
    const combatants = chronicle.combatants(index);
    const cast = JSON.stringify(combatants.map(({ id, side }) => [id, side]));
    if (cast !== this.#cast) this.#build(chronicle, combatants);
    [this.#cast, this.#rules] = [cast, chronicle.rules];
    for (const who of combatants)
      this.#update(this.#rows.get(who.id), who, who.id === selected, combatants.length <= ROOMY);
    for (const [side, tally] of this.#tallies) {
      const members = combatants.filter((who) => who.side === side);
      fill(
        tally,
        `${members.filter(({ status }) => status === "standing").length} of ${members.length} standing`,
      );
    }
  }

  #build(chronicle, combatants) {
    this.#rows.clear();
    this.#tallies.clear();
    this.node.classList.toggle("thronged", combatants.length > 18);
    this.node.classList.toggle("crowded", combatants.length > ROOMY);
    const bearers = new Map();
    for (const { name } of combatants) bearers.set(name, (bearers.get(name) ?? 0) + 1);
    const groups = [...new Set(combatants.map(({ side }) => side))].map((side) => {
      this.#tallies.set(side, el("small"));
      const rows = combatants
        .filter((who) => who.side === side)
        .map((who) => this.#row(who, chronicle, bearers.get(who.name) > 1));
      const title = el("h3", {}, named(side), " ", this.#tallies.get(side));
      return el("div", { class: chronicle.hueOf(side) }, title, el("ul", {}, rows));
    });
    fill(this.#list, groups);
  }

  #row(who, chronicle, isShared) {
    const row = {
      token: makeToken(who, chronicle),
      hp: el("span", { class: "hp" }),
      notes: el("small"),
      sheet: el("div"),
    };
    row.button = el(
      "button",
      { type: "button", "data-id": who.id, title: who.name, onclick: () => this.pick(who.id) },
      svg("svg", { viewBox: "-21 -21 42 42", "aria-hidden": "true" }, row.token),
      el("b", {}, nameParts(who, isShared)),
      [" ", row.hp, el("span", { class: "bar" }), " ", row.notes],
    );
    this.#rows.set(who.id, row);
    return el("li", {}, row.button, row.sheet);
  }

  #update(row, who, selected, roomy) {
    if (row.who === who && row.selected === selected) return;
    const isNew = selected && !row.selected;
    Object.assign(row, { who, selected });
    row.button.setAttribute("aria-pressed", selected);
    row.button.classList.toggle("brief", !selected && !who.fate && !plightOf(who).length);
    row.button.dataset.status = who.status;
    setVars(row.button, { life: 100 * lifeOf(who) });
    updateToken(row.token, who);
    const points = [who.hp, el("span", {}, `/${who.max_hp}`), el("span", { class: "unseen" }, " hp,")];
    fill(row.hp, who.hp === null ? el("span", {}, who.health) : points);
    fill(row.notes, particulars(who, roomy && !selected, this.#rules));
    fill(row.sheet, selected && wholeSheet(who, this.#rules));
    if (isNew) this.#list.scrollTop = row.button.offsetTop - 24; // with its sheet in view below
  }
}
