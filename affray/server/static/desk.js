// Where a player acts: whatever the fight asks of them and, for the GM, acts and seats.

import { actsPanel } from "./acts.js";
import { answerForm } from "./answers.js";
import { Declaring } from "./declaring.js";
import { card, counted, el, fill, icon, saveFile } from "./parts/dom.js";
import { seatingOf, seatsPanel } from "./seats.js";

const AWAITED = {
  declare: "to declare",
  seal: "to seal",
  open: "to open a seal",
  choose: "to choose",
  roll: "to roll",
};
const DOWNLOADS = [
  ["Replay page", "replay", "html"],
  ["Log", "log", "jsonl"],
  ["Receipt", "receipt", "receipt.json"],
];

function waitingFor(view) {
  const [first] = view.pending;
  if (!first) return "The fight is over.";
  if (!(first.kind in AWAITED)) return "Waiting for the GM's ruling.";
  const names = view.pending.map(({ actor }) => view.nameOf(actor));
  const who =
    names.length > 3 ? counted(names.length, "combatant") : new Intl.ListFormat("en").format(names);
  return `Waiting for ${who} ${AWAITED[first.kind]}.`;
}

export class Desk {
  #answers = new Map();
  #drawn = {};
  #hadFocus = false;
  #roundTouched = null;
  #status = el("p", { class: "status", role: "status" });
  #asked = el("div", { class: "fields" });
  #panels = new Map([["Play", el("div", { class: "fields" }, this.#status, this.#asked)]]);

  constructor(table) {
    this.table = table;
    this.declaring = new Declaring(table);
    const { role, round, declarations } = table.view;
    if (role === "gm") {
      this.acts = actsPanel(table);
      this.#panels
        .set("Step in", el("div", { class: "fields" }, this.acts.node))
        .set("Seats", el("div", { class: "fields" }));
    }
    this.tabs = [...this.#panels.keys()].map((name) =>
      el("button", { type: "button", onclick: () => this.#turnTo(name) }, name),
    );
    const tabs =
      role === "gm" &&
      el("div", { class: "tabs", role: "group", "aria-label": "The GM's panels" }, this.tabs);
    const title = { gm: "GM", seat: "Your seat", spectator: "Watching" }[role];
    this.node = card(
      "desk",
      title,
      tabs,
      el("div", { class: "scroll" }, [...this.#panels.values()]),
      this.#downloads(),
    );
    this.#turnTo(role === "gm" && round === 1 && !declarations.size ? "Seats" : "Play");
    for (const name of ["focusin", "pointerdown"]) {
      document.addEventListener(name, ({ target }) => {
        this.#hadFocus = this.#asked.contains(target);
        this.#roundTouched = table.view.round;
      });
    }
  }

  show() {
    const { view } = this.table;
    const waiting = waitingFor(view);
    if (waiting !== this.#status.textContent) fill(this.#status, waiting);
    const wanted = view.yours.some(({ kind }) => view.role !== "gm" || kind === "rule");
    this.node.classList.toggle("wanted", wanted);
    this.tabs[0].classList.toggle("wanted", wanted);
    this.node.dataset.request = view.request;
    if (view.role !== "spectator" && ["declare", "seal"].includes(view.pending[0]?.kind)) {
      if (!this.declaring.node.isConnected) fill(this.#asked, this.declaring.node);
      this.declaring.show();
    } else this.#showAnswers(view.yours);
    if (view.role === "gm") this.#showGM(view);
    this.regainFocus();
  }

  /** Whether the last thing that the player touched was a form that the fight asked for. */
  get inUse() {
    return this.#hadFocus;
  }

  /** A form goes once it is answered. Whoever was in it is put in the next. */
  regainFocus() {
    if (!this.#hadFocus || document.activeElement !== document.body) return;
    const { round, yours } = this.table.view;
    const heading = this.#asked.querySelector("h3");
    // A new round is left to show itself first.
    if (round === this.#roundTouched) heading?.scrollIntoView({ block: "nearest" });
    const next = yours.length
      ? (this.#asked.querySelector("h3 + p + .columns input") ?? heading)
      : (heading ?? this.#asked.querySelector(".orders button"));
    next?.focus({ preventScroll: true });
  }

  /** Offer a click on a token or a square to the open form. Returns whether it was taken. */
  offer(kind, detail) {
    const input = this.node.querySelector(
      `.scroll > :not([hidden]) ${kind === "token" ? ".targets" : ".square"}`,
    );
    return input?.dispatchEvent(new CustomEvent(kind, { detail, cancelable: true })) === false;
  }

  /** Forms that are still asked for are left in place, with whatever is typed in them. */
  #showAnswers(requests) {
    const was = this.#answers;
    this.#answers = new Map(
      requests.map((request) => {
        const key = `${request.id} ${request.actor}`;
        return [key, was.get(key) ?? answerForm(this.table, request)];
      }),
    );
    const forms = new Set(this.#answers.values());
    for (const node of [...this.#asked.children]) if (!forms.delete(node)) node.remove();
    this.#asked.append(...forms);
  }

  async #showGM(view) {
    const cast = JSON.stringify(
      [...view.combatants.values()].map(({ id, conditions }) => [id, Object.keys(conditions)]),
    );
    const seating = seatingOf(view);
    if (cast !== this.#drawn.cast && !this.#panels.get("Step in").querySelector("input:focus")) {
      this.acts.refresh();
      this.#drawn.cast = cast;
    }
    if (seating === this.#drawn.seating) return;
    this.#drawn.seating = seating;
    const [panel, seats] = [this.#panels.get("Seats"), await seatsPanel(this.table)];
    if (seating !== this.#drawn.seating) return;
    const place = [...panel.querySelectorAll("select")].indexOf(document.activeElement);
    fill(panel, seats);
    panel.querySelectorAll("select")[place]?.focus();
  }

  #turnTo(wanted) {
    [...this.#panels].forEach(([name, panel], place) => {
      panel.hidden = name !== wanted;
      this.tabs[place].setAttribute("aria-pressed", name === wanted);
    });
  }

  #downloads() {
    const { client } = this.table;
    const refusal = el("p", { class: "notice bad", role: "alert" });
    const buttons = DOWNLOADS.map(([text, what, suffix]) => {
      const onclick = () => {
        fill(refusal);
        client.download(what).then(
          (blob) => saveFile(`${client.fight}.${suffix}`, blob),
          ({ message }) => fill(refusal, message),
        );
      };
      return el("button", { type: "button", class: "plain", onclick }, icon("download"), text);
    });
    return el("div", { class: "downloads" }, refusal, el("div", { class: "row" }, buttons));
  }
}
