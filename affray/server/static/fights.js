// @ts-check
// The lobby's list: this browser's fights and, with the operator's token, all on the server.

import { ask, linkFor, pathOf } from "./client.js";
import { button, hint, live } from "./controls.js";
import { form, refusalNotice } from "./form.js";
import { allVisits, forget, glance, keepVisit } from "./keys.js";
import { askAsOperator, callAsOperator, operator } from "./operator.js";
import { coded, counted, el, fill, named } from "./parts/dom.js";
import { FINAL } from "./running.js";
import { plainly } from "./words.js";

/** @import { Visit } from "./keys.js" */
/** @import { Model, SentView } from "./types.d.ts" */
/** @typedef {{fight: string, time: number, visits: Visit[], view?: SentView, problem?: string}} Row */

const AT_ONCE = 8;
const PAGE = 1000;
export const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

const sidesOf = (/** @type {SentView} */ { combatants }) =>
  [...new Set(Object.values(combatants).map(({ side }) => side))].join(" against ");

export const titleOfView = (/** @type {SentView} */ view) => view.title || sidesOf(view);

/** Whoever chose to stay with a build that could not be kept is at the link's address already. */
function followAgain(/** @type {{currentTarget: HTMLAnchorElement}} */ { currentTarget }) {
  if (currentTarget.href === location.href) location.reload();
}

/** Scroll until a node is at `top` again. @type {(node: Element, top: number) => void} */
function putBack(node, top) {
  const shift = node.getBoundingClientRect().top - top;
  // A page that is shorter than its window could not scroll.
  document.body.style.minHeight = `calc(100vh + ${scrollY + shift}px)`;
  scrollBy(0, shift);
}

function standingOf(/** @type {SentView} */ { outcome, winner, round, final }) {
  if (outcome === "ongoing") return `round ${round}`;
  return `${outcome === "won" ? `won by ${winner}` : "a draw"} in round ${round}${final ? ", final" : ""}`;
}

async function allListings() {
  /** @type {Model[]} */
  const listings = [];
  for (let more = true; more; ) {
    const query = new URLSearchParams({ limit: `${PAGE}`, after: listings.at(-1)?.fight ?? "" });
    const page = await askAsOperator(`fights?${query}`);
    listings.push(...page);
    more = page.length === PAGE;
  }
  return listings;
}

export class Fights {
  /** The latest first. @type {Row[]} */
  #rows = [];
  #shown = AT_ONCE;
  #isOperator = false;
  #loads = 0;
  #refusal = refusalNotice();
  #list = live(() => this.#render());
  node = el("div", { class: "fields" }, this.#refusal, this.#list.node);

  /** @param {(view: SentView) => unknown} carryOver */
  constructor(carryOver) {
    this.carryOver = carryOver;
  }

  /** @param {Element} [below] Kept where it is if it is in use, as the list above it grows. */
  async load(below) {
    const load = ++this.#loads;
    let refusal = "";
    const listings = await (operator.token ? allListings() : undefined)?.catch(({ message }) => {
      refusal = message;
    });
    /** @type {Map<string, Row>} */
    const rows = new Map();
    for (const { fight, updated } of listings ?? [])
      rows.set(fight, { fight, time: updated ?? 0, visits: [] });
    for (const visit of allVisits().sort((a, b) => b.time - a.time)) {
      const { fight, time } = visit;
      if (!rows.get(fight)?.visits.push(visit)) rows.set(fight, { fight, time, visits: [visit] });
    }
    const sorted = [...rows.values()].sort((a, b) => b.time - a.time);
    await Promise.all(
      sorted.slice(0, this.#shown).map((row) => this.#look(row, Boolean(listings))),
    );
    if (load !== this.#loads) return;
    [this.#rows, this.#isOperator] = [sorted, Boolean(listings)];
    const top = below?.matches(":hover, :focus-within") && below.getBoundingClientRect().top;
    fill(this.#refusal, coded(plainly(refusal)));
    this.#list.draw();
    if (below && typeof top === "number") putBack(below, top);
  }

  /** A link that has been replaced is not offered. @type {(row: Row, isOperator: boolean) => Promise<void>} */
  async #look(row, isOperator) {
    const asked = row.visits.map(({ token }) => glance(row.fight, token));
    if (isOperator) asked.push(askAsOperator(`${pathOf(row.fight)}/overview`));
    /** @type {any[]} */
    const answers = await Promise.all(asked.map((answer) => answer.catch((problem) => problem)));
    row.view = answers.findLast((answer) => !(answer instanceof Error));
    row.visits = row.visits.filter((_, place) => !answers[place].code || answers[place].passing);
    row.problem =
      { bad_token: "Your link has been replaced.", unknown_fight: "It has been deleted." }[
        /** @type {string} */ (answers.at(-1).code)
      ] ?? answers.at(-1).message;
  }

  #render() {
    const more = this.#rows.length - this.#shown;
    const showMore = () => {
      this.#shown += AT_ONCE;
      this.load();
    };
    if (!this.#rows.length)
      return hint(
        this.#isOperator ? "This server has no fights yet." : "This browser has opened none yet.",
      );
    return [
      el(
        "ul",
        { class: "fights" },
        this.#rows.slice(0, this.#shown).map((row) => this.#row(row)),
      ),
      more > 0 && button(`Show more, of ${counted(more, "older fight")}`, showMore),
    ];
  }

  #row(/** @type {Row} */ row) {
    const { fight, time, visits, view, problem } = row;
    const facts = view ? [view.title && sidesOf(view), standingOf(view)] : [problem];
    const links = visits.map(({ role, seat, token }) =>
      el(
        "a",
        { href: linkFor(fight, token), onclick: followAgain },
        role === "spectator" ? "Watch" : ["Open as ", named(seat ?? "GM")],
      ),
    );
    const about = [
      el("b", {}, named(view ? titleOfView(view) : fight)),
      el("small", {}, [...facts, time && WHEN.format(time)].filter(Boolean).join(" · ")),
    ];
    const made = form(el("div", { class: "about" }, about), this.#actions(row), "quiet");
    made.querySelector(".row")?.prepend(...links);
    return el("li", { "data-fight": fight }, made);
  }

  /** @returns {Parameters<typeof form>[1]} */
  #actions(/** @type {Row} */ { fight, visits, view }) {
    const [path, gm] = [pathOf(fight), visits.find(({ role }) => role === "gm")];
    const name = view ? titleOfView(view) : fight;
    const manages = view && this.#isOperator;
    /** @type {(question: string, act: () => unknown) => () => Promise<void>} */
    const asking = (question, act) => async () => {
      if (!confirm(question)) return;
      await act();
      await this.load();
    };
    const takeOver = async () => {
      const { token } = await askAsOperator(`${path}/tokens`, { body: { role: "gm" } });
      keepVisit(fight, { role: "gm" }, token);
      location.assign(linkFor(fight, token));
    };
    const finalize = () =>
      ask(`${path}/finalize`, { token: gm?.token ?? operator.token, body: {} });
    const erase = () => callAsOperator(path, { method: "DELETE" }).then(() => forget(fight));
    return [
      !!manages &&
        !gm && [
          "Open as GM",
          asking(
            "This makes a new link for the GM, and the old one stops working. Go on?",
            takeOver,
          ),
        ],
      !!view &&
        view.outcome !== "ongoing" &&
        !view.final &&
        !!(gm || manages) && ["Make it final", asking(FINAL, finalize)],
      !!view?.final && !!(gm || manages) && ["Carry over", () => this.carryOver(view)],
      manages
        ? [
            "Delete",
            asking(`Delete "${name}" for everyone? Its log cannot be brought back.`, erase),
          ]
        : [
            "Forget",
            asking(`Drop this browser's links to "${name}"? The fight stays on the server.`, () =>
              forget(fight),
            ),
          ],
    ];
  }
}
