// The combatants by side: what the ground shows, in words. Pressing one follows it.

import { card, el, fill, named, reveal, setVars, svg } from "./dom.js";
import { makeToken, updateToken } from "./token.js";

const ROOMY = 6; // with more combatants, only the one selected shows its stats
const ACRONYMS = new Set(["ac", "cr"]);

export const signed = (amount) => (amount < 0 ? `−${-amount}` : `+${amount}`);

/** What a combatant's sheet says of one of its weapons, as in "1d8, reach 10 ft". */
export function figuresOf({ weapons }, name) {
  const { damage, bonus, reach, range } = weapons.find((weapon) => weapon.name === name) ?? {};
  const far = range ? `range\u00a0${range}\u00a0ft` : reach > 5 && `reach\u00a0${reach}\u00a0ft`;
  return [damage, bonus && `bonus\u00a0${signed(bonus)}`, far].filter(Boolean).join(", ");
}

function particulars(who, inFull) {
  const held = who.status === "standing" ? who.weapon : who.status;
  const stats = Object.entries({ ...who.stats, speed: who.speed }).filter(([, value]) => value);
  const figures = inFull && who.status === "standing" && figuresOf(who, who.weapon);
  const rest = [
    `at ${who.at.join(", ")}`,
    ...stats.map(
      ([stat, value]) => `${ACRONYMS.has(stat) ? stat.toUpperCase() : stat}\u00a0${value}`,
    ),
    ...who.items,
  ];
  return [
    el(
      "span",
      { class: "held" },
      named(held),
      figures && ` (${figures})`,
      who.conditions.length > 0 && " · ",
    ),
    who.conditions.map((condition, place) => [place > 0 && " · ", named(condition)]),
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
  #list = el("div", { class: "scroll" });

  constructor({ pick }) {
    this.pick = pick;
    this.node = card("roster", "Combatants", null, this.#list);
  }

  show(chronicle, index, selected) {
    const combatants = chronicle.combatants(index);
    const cast = JSON.stringify(combatants.map(({ id }) => id));
    if (cast !== this.#cast) this.#build(chronicle, combatants);
    this.#cast = cast;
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
    const groups = [...new Set(combatants.map(({ side }) => side))].map((side) => {
      this.#tallies.set(side, el("small"));
      const rows = combatants
        .filter((who) => who.side === side)
        .map((who) => this.#row(who, chronicle));
      const title = el("h3", {}, named(side), " ", this.#tallies.get(side));
      return el("div", { class: chronicle.hueOf(side) }, title, el("ul", {}, rows));
    });
    fill(this.#list, groups);
  }

  #row(who, chronicle) {
    const row = {
      token: makeToken(who, chronicle),
      hp: el("span", { class: "hp" }),
      notes: el("small"),
    };
    row.button = el(
      "button",
      { type: "button", "data-id": who.id, title: who.id, onclick: () => this.pick(who.id) },
      svg("svg", { viewBox: "-21 -21 42 42", "aria-hidden": "true" }, row.token),
      [el("b", {}, named(who.name)), " ", row.hp, el("span", { class: "bar" }), " ", row.notes],
    );
    this.#rows.set(who.id, row);
    return el("li", {}, row.button);
  }

  #update(row, who, selected, roomy) {
    if (row.who === who && row.selected === selected) return;
    if (selected && !row.selected) reveal(this.#list, row.button);
    Object.assign(row, { who, selected });
    row.button.setAttribute("aria-pressed", selected);
    row.button.classList.toggle("brief", !selected && !who.conditions.length);
    row.button.dataset.status = who.status;
    setVars(row.button, { life: (100 * who.hp) / who.max_hp });
    updateToken(row.token, who);
    fill(row.hp, who.hp, el("span", {}, `/${who.max_hp}`), el("span", { class: "unseen" }, " hp,"));
    fill(row.notes, particulars(who, selected || roomy));
  }
}
