// One fight as one token sees it: the shared stage, kept live, beside the player's desk.

import { sleep } from "./client.js";
import { Declarer } from "./declarer.js";
import { Desk } from "./desk.js";
import { Chronicle } from "./parts/chronicle.js";
import { el, fill, icon, named } from "./parts/dom.js";
import { outcomeOf, titleOf } from "./parts/headline.js";
import { Stage } from "./parts/stage.js";

const CATCHING_UP = 3000; // the most milliseconds that it takes to show what has just happened
const SLOWEST_STEP = 550;
const AS_READ = new Intl.Collator("en", { numeric: true });

const byId = (id) => document.getElementById(id);

/** A view with its tables as maps, since an id may be any text, even "__proto__". */
function mapped(view) {
  const [combatants, declarations, seals] = [view.combatants, view.declarations, view.seals].map(
    (table) => new Map(Object.entries(table)),
  );
  const bearers = new Map();
  for (const { name } of combatants.values()) bearers.set(name, (bearers.get(name) ?? 0) + 1);
  const nameOf = (id) => {
    const name = combatants.get(id)?.name ?? id;
    return bearers.get(name) > 1 ? `${name} (${id})` : name;
  };
  // The engine sorts ids as text, and so has "orc-10" before "orc-2".
  const inOrder = (ids) => ids.toSorted((a, b) => AS_READ.compare(nameOf(a), nameOf(b)));
  return { ...view, combatants, declarations, seals, nameOf, inOrder };
}

const lineOf = ({ line, event, sentence }) => ({ number: line, event, text: sentence });

function timeLeft(deadline) {
  const seconds = Math.max(0, Math.ceil((deadline - Date.now()) / 1000));
  if (seconds < 120) return `${seconds} s left`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 120 ? `${minutes} min left` : `${Math.floor(minutes / 60)} h left`;
}

export class Table {
  chronicle = new Chronicle();
  #lines = [];
  #live = true; // whether the stage keeps up with the fight
  #timer = null;
  #connection = el("span", { id: "connection", class: "pill", role: "status" });
  #clock = el("span", { class: "pill doubt", role: "timer", hidden: true });
  #backToLive = el(
    "button",
    { type: "button", hidden: true, onclick: () => this.#keepUp(0) },
    "Back to now",
  );

  constructor(client) {
    this.client = client;
    fill(byId("badges"), this.#backToLive, this.#clock, this.#connection);
    setInterval(() => this.#tick(), 500);
  }

  async watch() {
    try {
      await this.client.follow((view) =>
        view ? this.#see(mapped(view)) : this.#connected("doubt", "Reconnecting"),
      );
    } catch (problem) {
      this.#connected("bad", "Not connected");
      this.desk?.node.remove();
      const advice = problem.code === "bad_token" ? " Ask the GM for a new link." : "";
      fill(
        byId("alarm"),
        `This fight cannot be shown: ${problem.message}.${advice} `,
        el("a", { href: "." }, "Start another"),
      );
    }
  }

  #connected(tone, text) {
    if (this.#connection.textContent !== text)
      fill(this.#connection, icon(tone), text).className = `pill ${tone}`;
  }

  #see(view) {
    this.#connected("good", "Live");
    this.#lines.push(...view.events.map(lineOf));
    if (view.position < view.length) return;
    const arriving = !this.view;
    const fought =
      !arriving && (view.round > this.view.round || view.outcome !== this.view.outcome);
    this.view = view;
    this.#extendChronicle(view.meanwhile.map(lineOf));
    if (arriving) this.#build();
    this.stage.load(
      this.chronicle,
      arriving ? this.chronicle.last : Math.min(this.stage.index, this.chronicle.last),
    );
    if (this.#live)
      this.#keepUp(
        matchMedia("(prefers-reduced-motion)").matches || document.hidden ? 0 : CATCHING_UP,
      );
    // On a phone the ground is above the desk, and one who has just declared would miss the round.
    if (fought && this.#live && this.desk.inUse)
      this.stage.ground.node.scrollIntoView({ block: "nearest" });
    this.declarer.verify();
    this.desk.show();
    this.#headline();
    this.#tick();
  }

  /** Lines with no number yet come again in their place, so a chronicle with any is made anew. */
  #extendChronicle(meanwhile) {
    if (this.chronicle.lines.at(-1)?.number === null) this.chronicle = new Chronicle();
    for (const line of [...this.#lines.slice(this.chronicle.lines.length), ...meanwhile])
      this.chronicle.add(line);
  }

  #build() {
    this.declarer = new Declarer(this.client, this.view, this.#lines, (text) =>
      fill(byId("alarm"), text),
    );
    this.desk = new Desk(this);
    this.stage = new Stage({
      explain: (line) => this.#explain(line),
      moved: ({ index }) => {
        clearInterval(this.#timer);
        this.#live = index === this.chronicle.last;
        this.#backToLive.hidden = this.#live;
      },
      aim: (id) => this.desk.offer("token", id),
      point: (square) => this.desk.offer("square", square),
    });
    this.stage.node.classList.add("playing");
    this.stage.node.prepend(this.desk.node);
    byId("main").append(this.stage.node);
  }

  /** Step through the lines not yet shown, in about `time` milliseconds. */
  #keepUp(time) {
    const { stage } = this;
    clearInterval(this.#timer);
    [this.#live, this.#backToLive.hidden] = [true, true];
    const behind = this.chronicle.lines.slice(stage.index + 1).filter(({ quiet }) => !quiet).length;
    const pace = Math.min(SLOWEST_STEP, time / behind);
    if (!(pace > 20) || behind < 2) return stage.seek(this.chronicle.last);
    this.#timer = setInterval(() => {
      stage.seek(stage.neighbour(1) ?? this.chronicle.last);
      if (stage.index === this.chronicle.last) clearInterval(this.#timer);
    }, pace);
  }

  /** The server reads the whole log for this, so it is asked only about a line that stays. */
  async #explain(line) {
    if (line.quiet || line.number === null) return {};
    await sleep(this.#live ? 2 * SLOWEST_STEP : 150);
    if (this.stage.chronicle.lines[this.stage.index] !== line) return {};
    return this.client
      .get("explanation", { line: line.number })
      .catch(({ message }) => ({ withheld: message }));
  }

  #headline() {
    const { role, seat, round, ruleset, sealed, outcome, yours } = this.view;
    const you = {
      gm: "You are the GM",
      seat: ["You play ", el("b", {}, named(seat))],
      spectator: "You are watching",
    }[role];
    fill(byId("title"), titleOf(this.chronicle));
    fill(
      byId("outcome"),
      outcome === "ongoing" ? `Round ${round}` : outcomeOf(this.chronicle),
      ` · ${ruleset}${sealed ? ", sealed" : ""} · `,
      you,
    );
    document.title = `${role === "seat" && yours.length ? "Your move · " : ""}${byId("title").textContent} · Affray`;
  }

  #tick() {
    const deadline = this.view?.deadline;
    this.#clock.hidden = !deadline;
    if (deadline) fill(this.#clock, timeLeft(deadline));
  }
}
