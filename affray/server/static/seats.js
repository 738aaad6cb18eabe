// @ts-check
// The GM's seating: who plays each side, and each seat with its link and those whom it holds.

import { catalog } from "./catalog.js";
import { linkFor } from "./client.js";
import { dropdown, folded, hint, live, titled } from "./controls.js";
import { form } from "./form.js";
import { goodToken, keepToken, keepVisit } from "./keys.js";
import { el, fill, named } from "./parts/dom.js";
import { listed } from "./parts/lists.js";
import { reseat, seatEach, seatForm, seatsOf, sharers } from "./reseating.js";

/** @import { Client } from "./client.js" */
/** @import { Holder } from "./keys.js" */
/** @import { Table } from "./table.js" */
/** @import { Content, Offer, View } from "./types.d.ts" */

const MOST_NAMED = 12; // in a list of those whom a seat holds

export const ALL_BOTS = "With bots on every side, the whole fight is played at once. Go on?";

/** @type {(bots: string[]) => Offer[]} */
export const playerOffers = (bots) => [
  ["", "A player"],
  ...bots.map((bot) => /** @type {Offer} */ ([bot, `The ${bot} bot`])),
];

/** Each button's name says whose it is. @type {(made: HTMLElement, name: string) => HTMLElement} */
function namedFor(made, name) {
  for (const button of made.querySelectorAll(".submit button"))
    button.setAttribute("aria-label", `${button.textContent} for ${name}`);
  return made;
}

/** @type {(client: Client, holder: Holder) => {node: HTMLElement, check(): Promise<unknown>}} */
function linkRow(client, holder) {
  const name = holder.seat ?? "spectators";
  const input = el("input", { type: "text", readonly: true, "aria-label": `Link for ${name}` });
  const label = `Open the link for ${name}`;
  const open = el(
    "a",
    { target: "_blank", rel: "noopener", "aria-label": label, hidden: true },
    "Open",
  );
  const said = el("small", { role: "status" });
  const check = async () => {
    const token = await goodToken(client.fight, holder);
    input.placeholder = "The link is not in this browser";
    input.value = open.href = token ? linkFor(client.fight, token) : "";
    open.hidden = !token;
    return token;
  };
  const copy = async () => {
    fill(said);
    if (!(await check()))
      throw new Error("The present link was made elsewhere. Copy it there, or make a new one.");
    input.select();
    // A page on plain HTTP has no clipboard, unless it is on this machine.
    const copied = await navigator.clipboard?.writeText(input.value).then(
      () => true,
      () => false,
    );
    fill(said, copied ? "Copied." : "Selected: now copy it.");
  };
  const renew = async () => {
    if (!confirm(`Any link that ${name} has now will stop working. Make a new one?`)) return;
    keepToken(client.fight, holder, (await client.post("tokens", holder)).token);
    await check();
    fill(said, "Replaced.");
  };
  const node = namedFor(
    form(
      input,
      [
        ["Copy link", copy],
        ["New link", renew],
      ],
      "quiet",
    ),
    name,
  );
  node.querySelector(".row")?.append(open, said);
  return { node, check };
}

/** Nothing is sent until the button is pressed. @type {(table: Table, side: string, bots: string[]) => HTMLElement} */
function playerForm(table, side, bots) {
  const playing = new Set(
    table.view.everyone.filter((who) => who.side === side).map(({ bot }) => bot ?? ""),
  );
  const now = playing.size > 1 ? null : [...playing][0];
  const offers = playerOffers([...new Set([...bots, ...playing])].filter(Boolean));
  if (now === null) offers.unshift([null, "Partly a bot"]);
  const chosen = { bot: now };
  const fields = live(() => dropdown(["Who plays ", named(side)], chosen, "bot", offers));
  const handOver = async () => {
    const { bot } = chosen;
    const isLast = table.view.everyone.every(
      (who) => who.side === side || who.bot || who.status !== "standing",
    );
    try {
      if (bot === null || bot === now) return;
      if (bot && isLast && !confirm(ALL_BOTS)) return;
      await table.client.send({ type: "bot", target: side, bot });
    } finally {
      chosen.bot = now; // until a view says otherwise
      fields.draw();
      made.classList.add("settled");
    }
  };
  const made = namedFor(form(fields.node, [["Hand over", handOver]]), side);
  made.addEventListener("change", () => made.classList.toggle("settled", chosen.bot === now));
  made.classList.add("settled");
  fields.draw();
  return made;
}

function ownLink(/** @type {Client} */ client) {
  const renew = async () => {
    if (!confirm("This page's address will stop working, wherever else it is open. Go on?")) return;
    const { token } = await client.post("tokens", { role: "gm" });
    keepVisit(client.fight, { role: "gm" }, token);
    location.replace(linkFor(client.fight, token));
  };
  const warning = hint("This page's address is the GM's link. Keep it to yourself.");
  return namedFor(form(warning, [["New link", renew]], "quiet"), "the GM");
}

/** @type {(view: View, seat: string | null, side?: string) => string} */
function namesIn(view, seat, side) {
  const held = view.everyone.filter((who) => who.seat === seat && (!side || who.side === side));
  const names = held.map(({ id }) => view.nameOf(id));
  return listed(names, MOST_NAMED);
}

/** The first side of which a seat holds anyone, or which it names. @type {(view: View, name: string) => string | undefined} */
const sideOfSeat = (view, name) =>
  view.everyone.find(({ seat }) => seat === name)?.side ?? seatsOf(view).get(name)?.sides?.[0];

export class Seats {
  node = el("div", { class: "fields" });
  #drawn = "";
  /** @type {ReturnType<typeof linkRow>[]} */
  #links = [];

  constructor(/** @type {Table} */ table) {
    this.table = table;
    addEventListener("focus", () => this.node.hidden || this.checkLinks());
  }

  /** Another browser may have replaced one. */
  checkLinks() {
    for (const { check } of this.#links) check();
  }

  async show() {
    const bots = await catalog("bots");
    const { client, view } = this.table;
    const seating = view.everyone.map(({ id, seat, bot }) => [id, seat, bot]);
    const drawn = JSON.stringify([seating, view.seats, view.outcome]);
    if (drawn === this.#drawn) return;
    [this.#drawn, this.#links] = [drawn, []];
    const place = [...this.node.querySelectorAll("form")].findIndex((one) =>
      one.contains(document.activeElement),
    );
    const elsewhere = [...seatsOf(view).keys()].filter(
      (name) => !view.sides.includes(sideOfSeat(view, name) ?? ""),
    );
    fill(
      this.node,
      hint("Whoever has a link has its seat."),
      view.sides.map((side) => this.#side(side, bots)),
      elsewhere.map((name) => el("div", { class: "entry" }, this.#seat(name))),
      this.#editor("Add a seat"),
      titled("Spectators", this.#link({ role: "spectator" })),
      titled("The GM", ownLink(client)),
    );
    const used = this.node.querySelectorAll("form")[place];
    /** @type {HTMLElement | null} */ (used?.querySelector("select, button"))?.focus();
    this.checkLinks();
  }

  #link(/** @type {Holder} */ holder) {
    this.#links.push(linkRow(this.table.client, holder));
    return this.#links.at(-1)?.node;
  }

  /** @type {(side: string, bots: string[]) => HTMLElement} */
  #side(side, bots) {
    const { table } = this;
    const { view, chronicle } = table;
    const seats = [...seatsOf(view).keys()].filter((name) => sideOfSeat(view, name) === side);
    const unheld = namesIn(view, null, side);
    /** @type {(change: () => Promise<unknown>) => () => Promise<void>} */
    const checking = (change) => () => change().then(() => this.checkLinks());
    const seatAll = () => reseat(table, [[side, { sides: [side] }]]);
    /** @type {Parameters<typeof form>[1]} */
    const actions = [
      sharers(view, side).length > 1 && [
        "A link for each character",
        checking(() => seatEach(table, side)),
      ],
      !!unheld && !seatsOf(view).has(side) && ["Make one link", checking(seatAll)],
    ];
    const about = unheld && hint("Only you can act for ", named(unheld), ".");
    return el(
      "div",
      { class: `entry ${chronicle.hueOf(side)}` },
      view.outcome === "ongoing" ? playerForm(table, side, bots) : el("b", {}, named(side)),
      seats.map((name) => this.#seat(name)),
      actions.some(Boolean) ? namedFor(form(about, actions, "equal"), side) : about,
    );
  }

  /** @type {(name: string) => Content} */
  #seat(name) {
    const held = namesIn(this.table.view, name) || "nobody who is here";
    return el(
      "div",
      { class: "seat" },
      el("span", {}, el("b", {}, named(name)), " ", el("small", {}, "plays ", named(held))),
      this.#link({ role: "seat", seat: name }),
      this.#editor("Change the seat", name),
    );
  }

  /** Its form is made as it opens, since it lists everyone. @type {(summary: string, name?: string) => HTMLElement} */
  #editor(summary, name) {
    const body = el("div");
    const node = folded([summary, name && [" ", named(name)]], body, body);
    const done = () => {
      node.toggleAttribute("open", false);
      this.checkLinks();
    };
    node.addEventListener("toggle", () =>
      fill(body, node.hasAttribute("open") && seatForm(this.table, name, done)),
    );
    return node;
  }
}
