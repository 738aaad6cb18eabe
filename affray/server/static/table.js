// @ts-check
// One fight as one token sees it: the shared stage, kept live, beside the player's desk.

import { serverTime, sleep } from "./client.js";
import { announce } from "./controls.js";
import { Desk, isWanted } from "./desk.js";
import { attempt, tooLate } from "./form.js";
import { keepVisit } from "./keys.js";
import { Chronicle } from "./parts/chronicle.js";
import { byId, el, fill, icon, named } from "./parts/dom.js";
import { outcomeOf, titleOf } from "./parts/headline.js";
import { listed } from "./parts/lists.js";
import { Stage } from "./parts/stage.js";
import { isSealing, Protector } from "./protector.js";
import { follow } from "./stream.js";

/** @import { Client } from "./client.js" */
/** @import { Model, SentLine, SentView, Square, View } from "./types.d.ts" */

const CATCHING_UP = 3000; // the most milliseconds that it takes to show what has just happened
const SLOWEST_STEP = 550;
const BY_DEVICES = new Set(["attend", "salt", "salts_asked"]);
const PHONE = "(max-width: 759px), (max-height: 500px)";
const AS_READ = new Intl.Collator("en", { numeric: true });
const OFFLINE =
  "You are offline, so this may be out of date. What you send waits, and lands once if it is in time.";
/** @type {Record<string, string>} */
const ADVICE = {
  bad_token: "This link is wrong, or has been replaced. Ask the GM for a new link.",
  unknown_fight: "There is no such fight. It may have been deleted.",
};

/** @type {(view: SentView) => View} */
function mapped(view) {
  const combatants = new Map(Object.entries(view.combatants));
  const bearers = new Map();
  for (const { name } of combatants.values()) bearers.set(name, (bearers.get(name) ?? 0) + 1);
  const nameOf = (/** @type {string} */ id) => {
    const name = combatants.get(id)?.name ?? id;
    return bearers.get(name) > 1 ? `${name} (${id})` : name;
  };
  // The engine sorts ids as text, and so has "orc-10" before "orc-2".
  const compare = (/** @type {string} */ a, /** @type {string} */ b) =>
    AS_READ.compare(nameOf(a), nameOf(b));
  const [first] = view.pending;
  return {
    ...{ ...view, combatants, nameOf },
    turn: first?.kind === "declare" && view.phase !== "declare" ? first : undefined,
    isDeclaring: ["declare", "seal"].includes(first?.kind),
    sealing: isSealing(view),
    declarations: new Map(Object.entries(view.declarations)),
    seals: new Map(Object.entries(view.seals)),
    everyone: [...combatants.values()].sort((a, b) => compare(a.id, b.id)),
    sides: [...new Set([...combatants.values()].map(({ side }) => side))],
    inOrder: (ids) => ids.toSorted(compare),
  };
}

const lineOf = (/** @type {SentLine} */ { line, event, sentence }) => ({
  number: line,
  event,
  text: sentence,
});

function timeLeft(/** @type {number} */ deadline) {
  const seconds = Math.max(0, Math.ceil((deadline - serverTime()) / 1000));
  if (seconds < 120) return `${seconds} s left`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 120 ? `${minutes} min left` : `${Math.floor(minutes / 60)} h left`;
}

/** Show a fight until its token is refused. */
export async function watch(/** @type {Client} */ client) {
  /** @type {Table | undefined} */
  let table;
  /** @type {Protector | undefined} */
  let protector;
  /** @type {Model[]} */
  const lines = [];
  const connection = el("span", { id: "connection", class: "pill", role: "status" });
  /** @type {(tone: string, text: string) => void} */
  const connected = (tone, text) => {
    if (connection.textContent === text) return;
    fill(connection, icon(tone), text).className = `pill ${tone}`;
    if (table) fill(table.offline, tone === "doubt" && OFFLINE);
  };
  fill(byId("badges"), connection, el("a", { class: "pill", href: "." }, "Lobby"));
  try {
    await follow(client, (sent) => {
      if (!sent) return connected("doubt", "Reconnecting");
      connected("good", "Live");
      lines.length = sent.position - sent.events.length;
      for (const line of sent.events) lines.push(lineOf(line));
      protector ??= new Protector(client, sent, (problem) => table?.desk.trust?.hear(problem));
      protector.see(sent);
      if (sent.position < sent.length) return;
      table ??= new Table(client, protector, mapped(sent), lines);
      table.see(mapped(sent));
    });
  } catch (problem) {
    const { code, message } = /** @type {Error & {code: string}} */ (problem);
    connected("bad", "Not connected");
    table?.desk.node.remove();
    fill(byId("alarm"), `This fight cannot be shown. ${ADVICE[code] ?? message}`);
  }
}

export class Table {
  chronicle = new Chronicle();
  offline = el("p", { class: "notice doubt", role: "status" });
  #lines;
  #keepsUp = true;
  #timer = 0;
  #clock = el("span", { class: "pill doubt", role: "timer", hidden: true });
  #resume = el(
    "button",
    {
      type: "button",
      hidden: true,
      onclick: () => attempt(tooLate, () => this.client.send({ type: "clock", paused: false })),
    },
    "Resume",
  );
  #past = el(
    "p",
    { class: "notice doubt", hidden: true },
    "The ground and the story show the past. ",
    el("button", { type: "button", class: "plain", onclick: () => this.#keepUp(0) }, "Back to now"),
  );

  /**
   * @param {Client} client
   * @param {Protector} protector
   * @param {View} view
   * @param {Model[]} lines The log so far, which grows.
   */
  constructor(client, protector, view, lines) {
    this.protector = protector;
    this.client = client;
    this.view = view;
    this.#lines = lines;
    this.desk = new Desk(this, [this.offline, tooLate, this.#past]);
    /** @type {any} */
    const hooks = {
      explain: (/** @type {Model} */ line) => this.#explain(line),
      moved: (/** @type {Model} */ { index }) => this.#follow(index >= this.#now),
      aim: (/** @type {string} */ id, /** @type {Square} */ at) =>
        this.#keepsUp && this.desk.offer(at, id),
      point: (/** @type {Square} */ at) => this.#keepsUp && this.desk.offer(at),
    };
    this.stage = new Stage(hooks);
    this.stage.node.classList.add("playing");
    this.stage.node.prepend(this.desk.node);
    // On a phone the controls go below the desk, to leave the screen to it and the ground.
    const [phone, { controls }] = [matchMedia(PHONE), this.stage.timeline];
    const field = controls.parentNode;
    phone.onchange = () => (phone.matches ? this.stage.node : field).append(controls);
    if (phone.matches) this.stage.node.append(controls);
    byId("main").append(this.stage.node);
    byId("badges").prepend(this.#clock, this.#resume);
    setInterval(() => this.#tick(), 500);
    keepVisit(view.fight, view, client.token);
  }

  /** The last line, but for what devices have done by themselves since. */
  get #now() {
    return this.chronicle.lines.findLastIndex(({ event }) => !BY_DEVICES.has(event.type));
  }

  get isShowingNow() {
    return this.#keepsUp && this.stage.index >= this.#now;
  }

  see(/** @type {View} */ view) {
    // The lines begin again after the reveal, or when another server has taken over.
    const isFirst = this.chronicle.lines[0]?.event !== this.#lines[0].event;
    this.view = view;
    // Lines with no number yet come again in their place, so a chronicle with any is made anew.
    if (isFirst || this.chronicle.lines.at(-1)?.number === null)
      this.chronicle = new Chronicle(this.chronicle.sides);
    const { chronicle, stage } = this;
    for (const line of [
      ...this.#lines.slice(chronicle.lines.length),
      ...view.meanwhile.map(lineOf),
    ])
      chronicle.add(line);
    stage.load(chronicle, isFirst ? this.#now : Math.min(stage.index, chronicle.last));
    const atOnce = matchMedia("(prefers-reduced-motion)").matches || document.hidden;
    if (this.#keepsUp || isFirst) this.#keepUp(atOnce ? 0 : CATCHING_UP);
    this.desk.show();
    this.#headline();
    this.#tick();
  }

  #follow(/** @type {boolean} */ keepsUp) {
    clearInterval(this.#timer);
    this.#keepsUp = this.#past.hidden = keepsUp;
    this.stage.node.classList.toggle("in-the-past", !keepsUp);
    this.desk.mark();
  }

  /** Step through the lines not yet shown, in about `time` milliseconds. */
  #keepUp(/** @type {number} */ time) {
    const { stage, chronicle } = this;
    const behind = chronicle.lines.slice(stage.index + 1).filter(({ quiet }) => !quiet).length;
    const pace = Math.min(SLOWEST_STEP, time / behind);
    if (!(pace > 20) || behind < 2) stage.seek(this.#now);
    this.#follow(true);
    if (this.isShowingNow) return;
    const end = performance.now() + time; // a slow device skips what it has had no time to show
    this.#timer = setInterval(() => {
      stage.seek((performance.now() < end ? stage.neighbour(1) : null) ?? this.#now);
      if (this.isShowingNow) this.#follow(true);
    }, pace);
  }

  /** The server reads the whole log for this, so it is not asked about lines that only pass by. */
  async #explain(/** @type {Model} */ line) {
    if ((line.quiet && this.#keepsUp) || line.number === null) return {};
    await sleep(this.#keepsUp ? 2 * SLOWEST_STEP : 150);
    if (this.chronicle.lines[this.stage.index] !== line) return {};
    return this.client
      .get("explanation", { line: line.number })
      .catch(({ message }) => ({ withheld: message }));
  }

  #headline() {
    const { title, role, seat, round, ruleset, sealed, outcome, final, hidden, revealed } =
      this.view;
    const secrecy = revealed
      ? ", revealed"
      : hidden.length
        ? `, figures of ${listed(hidden)} hidden`
        : "";
    const { everyone, nameOf, sides } = this.view;
    const own = everyone.filter(({ yours }) => yours).map(({ id }) => nameOf(id));
    // A seat is named after its player, unless it is a side's.
    const isSide = own.length > 2 && sides.some((side) => side === seat);
    const played = isSide || !own.length ? seat : listed(own, own.length > 3 ? 1 : 3);
    const you = {
      gm: "You are the GM",
      seat: ["You play ", el("b", {}, named(played))],
      spectator: "You are watching",
    }[role];
    fill(byId("title"), title ? named(title) : titleOf(this.chronicle));
    fill(
      byId("outcome"),
      outcome === "ongoing" ? `Round ${round}` : outcomeOf(this.chronicle),
      `${final ? ", final" : ""} · ${ruleset}${sealed ? ", sealed" : ""}${secrecy} · `,
      you,
    );
    document.title = `${isWanted(this.view) ? "Your move · " : ""}${byId("title").textContent} · Affray`;
  }

  #tick() {
    const { deadline, paused, outcome, role } = this.view;
    const isPaused = paused && outcome === "ongoing";
    // The moment that salts are given is no deadline of a player's.
    const isTimed = deadline && this.view.pending[0]?.kind !== "salt";
    this.#clock.hidden = !isTimed && !isPaused;
    this.#resume.hidden = !isPaused || role !== "gm";
    announce(this.#clock, isTimed ? timeLeft(deadline) : "Clock paused");
  }
}
