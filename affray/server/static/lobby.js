// @ts-check
// The lobby: finding a fight again, and starting one.

import { Builder, parties } from "./builder.js";
import { catalog } from "./catalog.js";
import { ask, linkFor } from "./client.js";
import {
  button,
  choices,
  dropdown,
  folded,
  given,
  hint,
  labelled,
  live,
  number,
  text,
  tick,
} from "./controls.js";
import { Fights, titleOfView } from "./fights.js";
import { attempt, form, refusalNotice } from "./form.js";
import { keepToken, keepVisit } from "./keys.js";
import { askAsOperator, callAsOperator, filesInput, operator, upload } from "./operator.js";
import { byId, card, el, fill, named, saveFile } from "./parts/dom.js";
import { Plan } from "./plan.js";
import { ALL_BOTS, playerOffers } from "./seats.js";

/** @import { Model, Offer, Pack, Ruleset, SentView } from "./types.d.ts" */
/** @typedef {{samples: Model[], rulesets: Ruleset[], packs: Pack[], bots: string[]}} Offered */

/** @type {Offer[]} */
const DICE = [
  ["committed", "Committed: any roll can be checked"],
  ["entered", "Entered: real dice, typed in"],
  ["seed", "From a seed: it can be played again"],
];
/** @type {Record<string, string>} */
const SEEDS = {
  seed: "Seed (a fresh one, if empty)",
  entered: "Seed, to let bots and latecomers roll",
};

class NewFight {
  /** What the plan was made from, as [kind, name]. */
  #source = { chosen: ["", ""], loaded: ["", ""] };
  #plan = new Plan({});
  /** Until the plan is what was chosen, this says why not. @type {Promise<unknown>} */
  #loading = Promise.resolve();
  /** @type {Map<string, string>} */
  #files = new Map();
  /** @type {SentView | undefined} */
  #earlier;
  /** @type {Model} */
  #terms = {};
  #refusal = refusalNotice();
  #chooser = labelled(
    "Scenario file, with any bestiaries and packs that it names",
    filesInput(async (files) => {
      await attempt(this.#refusal, async () => {
        for (const [name, content] of await files) this.#files.set(name, content);
        this.#choose(["files", ""]);
      });
    }),
  );
  #sources = live(() => this.#renderSources());
  #fields = live(() => this.#renderTerms());

  constructor(/** @type {Offered} */ offered) {
    this.offered = offered;
    this.builder = new Builder(
      () => this.#plan,
      offered.rulesets,
      offered.packs,
      this.#fields.draw,
    );
    this.building = folded("Change it: combatants, rules and map", this, this.builder.node);
    this.start = form(this.#fields.node, [
      ["Start the fight", () => this.#start()],
      ["Download as a scenario", () => this.#download()],
    ]);
    this.node = el(
      "div",
      { class: "body" },
      this.#sources.node,
      this.#chooser,
      this.#refusal,
      this.building,
      this.start,
    );
    this.#choose(["sample", offered.samples[0].name]);
    addEventListener("beforeunload", (leaving) => this.#plan.isEdited && leaving.preventDefault());
  }

  carryOver(/** @type {SentView} */ view) {
    this.#earlier = view;
    this.#choose(["earlier", view.fight]);
    this.building.scrollIntoView();
  }

  /** Files that were chosen before the token was given can now be read. */
  retry() {
    if (this.#refusal.textContent) this.#choose(this.#source.chosen);
  }

  #choose(/** @type {string[]} */ source) {
    const isKept = this.#plan.isEdited && !confirm("Throw away the changes that you have made?");
    this.#source.chosen = isKept ? this.#source.loaded : source;
    this.#sources.draw();
    if (isKept) return;
    this.#plan.isEdited = false;
    this.start.dispatchEvent(new Event("input")); // which clears a refusal of the last plan
    const loading = this.#planOf(source).then((plan) => {
      if (loading !== this.#loading) return;
      [this.#plan, this.#source.loaded] = [plan, source];
      if (!["sample", "files"].includes(source[0])) this.building.toggleAttribute("open", true);
      this.builder.show();
      this.#sources.draw();
      this.#fields.draw();
    });
    this.#loading = loading;
    attempt(this.#refusal, () =>
      loading.catch((problem) => {
        if (loading === this.#loading) throw problem;
      }),
    );
  }

  /** @type {(source: string[]) => Promise<Plan>} */
  async #planOf([kind, name]) {
    const packs = this.offered.packs.map((pack) => pack.name);
    if (kind === "party") return new Plan(structuredClone(parties.all().get(name)));
    if (kind === "earlier" && this.#earlier) return Plan.after(this.#earlier, packs);
    if (kind === "nothing") return new Plan({ ruleset: this.offered.rulesets[0].name, packs });
    if (kind === "files" && !this.#files.size) throw new Error("Choose a scenario's file.");
    const { scenario, notes } = await (kind === "files"
      ? upload("drafts", this.#files)
      : ask(`samples/${name}/draft`));
    return new Plan(scenario, notes);
  }

  #renderSources() {
    const earlier = this.#earlier;
    const offers = /** @type {Offer[]} */ ([
      ...this.offered.samples.map(({ name, description }) => [["sample", name], name, description]),
      ...[...parties.all().keys()].map((name) => [
        ["party", name],
        name,
        "A party that you saved.",
      ]),
      ...(earlier
        ? [[["earlier", earlier.fight], titleOfView(earlier), "From where that fight ended."]]
        : []),
      [["nothing", ""], "nothing yet", "Build a fight of your own."],
      [["files", ""], "your own files", "A scenario in TOML, JSON or YAML."],
    ]);
    const choice = choices("Start from", this.#source, "chosen", offers, { look: "chips samples" });
    choice.addEventListener("change", () => this.#choose(this.#source.chosen));
    const [kind, name] = this.#source.chosen;
    const drop = (/** @type {string} */ file) => () =>
      this.#files.delete(file) && this.#choose(["files", ""]);
    const dropParty = () => {
      if (confirm(`Forget the party "${name}"?`)) parties.drop(name);
    };
    return [
      choice,
      kind === "party" && parties.all().has(name) && button("Forget this party", dropParty),
      kind === "files" &&
        this.#files.size > 0 && [
          el(
            "div",
            { class: "row" },
            [...this.#files.keys()].map((file) => button(["Leave out ", named(file)], drop(file))),
          ),
          hint("Each is read as it was when you chose it. After you mend one, choose it again."),
        ],
      this.#plan.notes.length > 0 && el("p", { class: "notice doubt" }, this.#plan.notes.join(" ")),
    ];
  }

  #playerField(/** @type {string} */ side) {
    const members = this.#plan.entries.filter((entry) => entry.side === side);
    const playing = new Set(members.map(({ bot }) => bot || ""));
    const offers = playerOffers(this.offered.bots);
    if (playing.size > 1) offers.unshift([null, "Partly a bot, as the scenario says"]);
    const chosen = { bot: playing.size > 1 ? null : [...playing][0] };
    const node = dropdown(["Who plays ", named(side)], chosen, "bot", offers);
    node.addEventListener("change", () => {
      for (const entry of chosen.bot === null ? [] : members) entry.bot = chosen.bot;
    });
    return node;
  }

  #renderTerms() {
    const [{ scenario, sides }, terms] = [this.#plan, this.#terms];
    const hidden = sides.map((side) => /** @type {Offer} */ ([side, side]));
    const dice = dropdown("Dice", terms, "dice", DICE);
    return [
      el(
        "div",
        { class: "columns broad" },
        sides.map((side) => this.#playerField(side)),
      ),
      sides.length > 0 &&
        choices("Hide the figures of", scenario, "hidden", hidden, { most: sides.length }),
      scenario.hidden?.length > 0 &&
        tick("Reveal them as the fight ends", terms, "auto_reveal", "That makes it final."),
      el(
        "div",
        { class: "columns broad" },
        dice,
        terms.dice !== "committed" && text(SEEDS[terms.dice], scenario, "seed"),
        number("Seconds for each answer", terms, "time_limit", { min: 1, placeholder: "No limit" }),
      ),
      tick("Seal declarations", scenario, "sealed", "Not even the host can read them early."),
    ];
  }

  async #start() {
    await this.#loading;
    const { finished, bots, scenario, entries } = this.#plan;
    const { sealed, hidden } = scenario;
    const terms = { ...this.#terms, auto_reveal: hidden?.length > 0 && this.#terms.auto_reveal };
    const isUnattended = entries.length > 0 && entries.every(({ bot }) => bot);
    if (isUnattended && !confirm(ALL_BOTS)) return;
    // The clock waits until the GM has handed out the seats.
    const body = given({
      ...finished,
      ...terms,
      bots,
      sealed,
      paused: Boolean(this.#terms.time_limit),
    });
    const { fight, gm, spectator, seats } = await askAsOperator("fights", { body });
    keepVisit(fight, { role: "gm" }, gm);
    keepToken(fight, { role: "spectator" }, spectator);
    for (const [seat, token] of Object.entries(seats))
      keepToken(fight, { role: "seat", seat }, token);
    this.#plan.isEdited = false;
    location.assign(linkFor(fight, gm));
  }

  async #download() {
    await this.#loading;
    const written = await callAsOperator("drafts/toml", { body: this.#plan.finished });
    saveFile(`${this.#plan.scenario.meta.title ?? "fight"}.toml`, await written.blob());
  }
}

export async function showLobby() {
  document.body.classList.add("narrow");
  fill(
    byId("outcome"),
    "Start a fight as its GM, and hand out its seats. To join one, open the link that you were sent.",
  );
  await attempt(byId("alarm"), async () => {
    const [samples, rulesets, packs, bots] = await Promise.all(
      /** @type {const} */ (["samples", "rulesets", "packs", "bots"]).map(catalog),
    );
    const fresh = new NewFight({ samples, rulesets, packs, bots });
    const fights = new Fights((view) => fresh.carryOver(view));
    const token = text("The operator's token, which affray serve printed", operator, "token", {
      type: "password",
    });
    let timer = 0;
    token.addEventListener("input", () => {
      clearTimeout(timer);
      timer = setTimeout(() => fights.load(fresh.node).then(() => fresh.retry()), 400);
    });
    const about = hint("It lets you start fights, and lists all that this server has.");
    byId("main").append(
      card(
        "found",
        "Fights",
        null,
        el("div", { class: "body" }, el("div", {}, token, about), fights.node),
      ),
      card("lobby", "A new fight", null, fresh.node),
    );
    await fights.load();
  });
}
