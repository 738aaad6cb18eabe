// @ts-check
// Where a player acts: whatever the fight asks of them and, for the GM, its other panels.

import { Acts } from "./acts.js";
import { isTaken, same } from "./controls.js";
import { attempt, refusalNotice } from "./form.js";
import { card, coded, el, fill, icon, saveFile } from "./parts/dom.js";
import { Playing } from "./playing.js";
import { concede, Running, sidesToConcede } from "./running.js";
import { Seats } from "./seats.js";
import { Sheets } from "./sheets.js";
import { ABOUT_PROOF, Trust } from "./trust.js";

/** @import { Table } from "./table.js" */
/** @import { Panel, Square, View } from "./types.d.ts" */

const DOWNLOADS = [
  ["Download proof", "proof", "proof.jsonl", ABOUT_PROOF],
  ["Log", "log", "jsonl"],
  ["Replay page", "replay", "html"],
];

/** Whether the fight waits for this viewer. The GM may answer for anyone, but owes what nobody else can give. */
export const isWanted = (/** @type {View} */ { role, yours, combatants }) =>
  yours.some(({ kind, actor }) => {
    const { bot, seat } = combatants.get(actor) ?? {};
    if (kind === "salt") return false;
    return role !== "gm" || kind === "rule" || (bot ? kind === "roll" : !seat);
  });

export class Desk {
  /** Whether the last thing that the player touched was a form that the fight asked for. */
  #inUse = false;
  /** @type {Map<string, Panel>} */
  #panels = new Map();
  /** @type {Panel} */
  #panel;
  #marks = {};
  #refusal = refusalNotice();
  #advice = el("p", { class: "notice good", role: "status" });
  #concede = this.#button("Concede", () => concede(this.table, sidesToConcede(this.table.view)[0]));

  /**
   * @param {Table} table
   * @param {HTMLElement[]} notices
   */
  constructor(table, notices) {
    this.table = table;
    const { role, round, everyone, declarations, seals } = table.view;
    this.#panel = this.playing = new Playing(table);
    this.#panels.set("Play", this.playing);
    if (role === "seat") {
      this.trust = new Trust(table);
      this.#panels.set("Sheet", new Sheets(table)).set("Proof", this.trust);
    }
    if (role === "gm") {
      this.seats = new Seats(table);
      this.#panels
        .set("Step in", new Acts(table))
        .set("Seats", this.seats)
        .set("Fight", new Running(table));
      const hasBegun = everyone.some(
        ({ id, bot }) => !bot && (declarations.has(id) || seals.has(id)),
      );
      if (round === 1 && !hasBegun) this.#panel = this.seats;
    }
    this.tabs = [...this.#panels].map(([name, panel]) =>
      el("button", { type: "button", onclick: () => this.#turnTo(panel) }, name),
    );
    const panels = [...this.#panels.values()].map(({ node }) => node);
    const downloads = DOWNLOADS.map(([text, what, suffix, advice]) =>
      this.#button([icon("download"), text], async () => {
        if (!(what === "proof" && this.trust?.saveProof()))
          saveFile(`${table.client.fight}.${suffix}`, await table.client.download(what));
        if (this.#panel === this.trust) return; // which has the advice already
        fill(this.#advice, coded(advice)).scrollIntoView({ block: "nearest" });
      }),
    );
    const footer = el(
      "div",
      { class: "downloads" },
      this.#refusal,
      this.#advice,
      el("div", { class: "row" }, downloads, this.#concede),
    );
    const mark = () => this.mark();
    this.node = card(
      "desk",
      { gm: "GM", seat: "Your seat", spectator: "Watching" }[role],
      role !== "spectator" &&
        el("div", { class: "tabs", role: "group", "aria-label": "Panels" }, this.tabs),
      notices,
      this.trust?.notice,
      el("div", { class: "scroll", onchange: mark, oninput: mark }, panels, footer),
    );
    for (const name of ["focusin", "pointerdown"]) {
      document.addEventListener(name, ({ target }) => {
        this.#inUse = target instanceof Node && this.playing.asked.contains(target);
      });
    }
  }

  /** @type {(text: unknown, act: () => unknown) => HTMLElement} */
  #button(text, act) {
    return el(
      "button",
      { type: "button", class: "plain", onclick: () => attempt(this.#refusal, act) },
      text,
    );
  }

  show() {
    const { view } = this.table;
    this.node.classList.toggle("wanted", isWanted(view));
    this.tabs[0].classList.toggle("wanted", isWanted(view));
    if (this.node.dataset.request !== String(view.request)) fill(this.#advice);
    this.node.dataset.request = view.request;
    this.#concede.hidden = view.role !== "seat" || sidesToConcede(view).length !== 1;
    [...this.#panels.values()].forEach((panel, place) => {
      panel.node.hidden = panel !== this.#panel;
      this.tabs[place].setAttribute("aria-pressed", panel === this.#panel);
    });
    this.playing.show(); // even out of sight, since it opens seals
    this.trust?.show();
    if (this.#panel !== this.playing) this.#panel.show();
    this.mark();
    this.regainFocus();
  }

  /** Show on the ground what the open form is about to do. */
  mark() {
    const { node, marks } = this.#panel;
    const picking = node.querySelector(".takes-square") !== null;
    const shown = this.table.isShowingNow ? { ...marks, picking } : {};
    if (!same(shown, this.#marks)) this.table.stage.ground.mark(shown);
    this.#marks = shown;
  }

  /** A form goes once it is answered. Whoever was in it is put in the next. */
  regainFocus() {
    if (!this.#inUse || document.activeElement !== document.body) return;
    const { asked } = this.playing;
    const first = (/** @type {string} */ selector) =>
      /** @type {HTMLElement | null} */ (asked.querySelector(selector));
    if (first("h3")) this.node.querySelector(".scroll").scrollTop = 0;
    const waiting = !this.table.view.yours.length && first(".orders button");
    (first("h3 + p + .columns input") ?? first("h3") ?? (waiting || null))?.focus({
      preventScroll: true,
    });
  }

  /**
   * Offer a click on the ground to the open form. Returns whether it was taken.
   * @type {(square: Square, id?: string) => boolean}
   */
  offer(square, id) {
    const { node } = this.#panel;
    if (id !== undefined) return isTaken(node, "token", id) || isTaken(node, "square", square);
    return isTaken(node, "square", square) || isTaken(node, "door", square);
  }

  #turnTo(/** @type {Panel} */ panel) {
    this.#panel = panel;
    this.node.querySelector(".scroll").scrollTop = 0;
    if (panel === this.seats) this.seats.checkLinks();
    this.show();
  }
}
