// @ts-check
// The lobby: finding a fight again, and starting one.

import { Builder } from "./builder.js";
import { catalog } from "./catalog.js";
import { ask, linkFor } from "./client.js";
import {
  button,
  choices,
  dropdown,
  folded,
  given,
  hint,
  isTyped,
  labelled,
  live,
  number,
  text,
  tick,
} from "./controls.js";
import { Fights, titleOfView, WHEN } from "./fights.js";
import { attempt, form, refusalNotice } from "./form.js";
import { builds, History, lastBuild } from "./history.js";
import { keepToken, keepVisit } from "./keys.js";
import { askAsOperator, callAsOperator, filesInput, operator, upload } from "./operator.js";
import { parties, planOfParty } from "./parties.js";
import { byId, card, coded, el, fill, named, saveFile } from "./parts/dom.js";
import { Plan } from "./plan.js";
import { playerFields } from "./players.js";
import { ALL_BOTS } from "./seats.js";
import { carriable, Trial } from "./trial.js";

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
  /** What was last chosen to start from, as [kind, name]. */
  #source = { chosen: ["", ""] };
  #history = new History();
  #trial = new Trial(
    () => this.#plan,
    () => this.#showTrial(),
  );
  /** Until the plan is what was chosen, this says why not. @type {Promise<unknown>} */
  #loading = Promise.resolve();
  /** @type {Map<string, string>} */
  #files = new Map();
  /** @type {SentView | undefined} */
  #earlier;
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
  #caveats = el("ul", { class: "notice doubt caveats" });
  #undo = this.#stepping("Undo", () => this.#history.undo());
  #redo = this.#stepping("Redo", () => this.#history.redo());

  constructor(/** @type {Offered} */ offered) {
    this.offered = offered;
    this.builder = new Builder(() => this.#plan, this.#trial, offered);
    const steps = el("div", { class: "row steps" }, this.#undo, this.#redo);
    this.building = folded("Change it: combatants, rules and map", this, steps, this.builder.node);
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
      this.#caveats,
      this.start,
    );
    this.#listen();
    const last = lastBuild();
    this.#choose(last ? ["build", last] : ["sample", offered.samples[0].name]);
  }

  get #plan() {
    return this.#history.plan;
  }

  #listen() {
    for (const part of [this.builder.node, this.start]) {
      for (const name of ["input", "change"])
        part.addEventListener(name, (/** @type {Event} */ event) => this.#edited(event, part));
    }
    for (const name of ["pointerdown", "focusin"])
      this.node.addEventListener(name, () => this.#history.endStroke(), true);
    // Only its button starts the fight.
    this.start.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && event.target instanceof HTMLInputElement) event.preventDefault();
    });
    addEventListener("keydown", (event) => {
      if (event.key.toLowerCase() !== "z" || !(event.ctrlKey || event.metaKey) || isTyped(event))
        return;
      event.preventDefault();
      (event.shiftKey ? this.#redo : this.#undo).click();
    });
    addEventListener("beforeunload", (event) => this.#history.isUnsaved && event.preventDefault());
  }

  /** @type {(event: Event, part: HTMLElement) => void} */
  #edited(event, part) {
    const isBuilding = part !== this.start;
    if (!this.#history.record(event.type === "input" && event.target, isBuilding)) return;
    if (isBuilding) this.#fields.draw();
    this.start.dispatchEvent(new Event("input")); // which clears a refusal of the plan as it was
    this.#showChange();
  }

  /** @type {(text: string, step: () => unknown) => HTMLButtonElement} */
  #stepping(text, step) {
    const onclick = () => {
      step();
      this.#show();
    };
    return el("button", { type: "button", onclick }, text);
  }

  #show() {
    this.#sources.draw();
    this.builder.show();
    this.#fields.draw();
    this.#showChange();
  }

  #showChange() {
    this.#undo.disabled = !this.#history.canUndo;
    this.#redo.disabled = !this.#history.canRedo;
    fill(
      this.#caveats,
      this.#plan.caveats.map((caveat) => el("li", {}, coded(caveat))),
    );
    this.#trial.askSoon();
  }

  #showTrial() {
    this.builder.showTrial();
    if (this.#plan.earlier) this.#fields.refresh(); // for the sides that stay hidden
  }

  carryOver(/** @type {SentView} */ view) {
    this.#earlier = view;
    this.#choose(["earlier", view.fight]);
    this.building.scrollIntoView();
  }

  /** What was chosen or built before the token was given can now be read. */
  retry() {
    if (this.#refusal.textContent) this.#choose(this.#source.chosen);
    else this.#trial.askSoon();
  }

  #choose(/** @type {string[]} */ source) {
    this.#source.chosen = source;
    this.#sources.draw();
    this.start.dispatchEvent(new Event("input")); // which clears a refusal of the last plan
    const loading = this.#planOf(source).then((plan) => {
      if (loading !== this.#loading) return;
      this.#history.open(plan, source[0] === "build" ? source[1] : undefined);
      this.builder.isStrict = false;
      if (!["sample", "files"].includes(source[0])) this.building.toggleAttribute("open", true);
      this.#show();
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
    if (kind === "build") return Plan.restored(builds.all().get(name).text);
    if (kind === "party") return planOfParty(name);
    if (kind === "earlier" && this.#earlier)
      return Plan.after(this.#earlier, await carriable(this.#earlier), packs);
    if (kind === "nothing") return Plan.of({ ruleset: this.offered.rulesets[0].name, packs });
    if (kind === "files" && !this.#files.size) throw new Error("Choose a scenario's file.");
    const { scenario, notes } = await (kind === "files"
      ? upload("drafts", this.#files)
      : ask(`samples/${name}/draft`));
    return Plan.of(scenario, notes);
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
      ...[...builds.all()]
        .sort(([, one], [, other]) => other.time - one.time)
        .map(([id, { title, time }]) => [
          ["build", id],
          title,
          `Your build of ${WHEN.format(time)}.`,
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
    const dropBuild = () => {
      if (!confirm("Forget this build?")) return;
      builds.drop(name);
      this.#choose(["nothing", ""]);
    };
    return [
      choice,
      kind === "build" && button("Forget this build", dropBuild),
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
    ];
  }

  #renderTerms() {
    const plan = this.#plan;
    const { scenario, sides, terms } = plan;
    const hiding = { sides: this.#hidden };
    const offers = sides.map((side) => /** @type {Offer} */ ([side, side]));
    const hidden = choices("Hide the figures of", hiding, "sides", offers, { most: sides.length });
    hidden.addEventListener("change", () => Object.assign(scenario, { hidden: hiding.sides }));
    return [
      el(
        "div",
        { class: "columns broad players" },
        sides.map((side) => playerFields(plan, side, this.offered.bots)),
      ),
      sides.length > 0 && hidden,
      hiding.sides.length > 0 &&
        tick("Reveal them as the fight ends", terms, "auto_reveal", "That makes it final."),
      el(
        "div",
        { class: "columns broad" },
        dropdown("Dice", terms, "dice", DICE),
        terms.dice !== "committed" && text(SEEDS[terms.dice], scenario, "seed"),
        number("Seconds for each answer", terms, "time_limit", { min: 1, placeholder: "No limit" }),
      ),
      hint("With a limit, the clock starts paused. Hand out the links, and then press Resume."),
      tick("Seal every declaration", scenario, "sealed", "Not even the host can read one early."),
    ];
  }

  /** As the GM chose, or else as in an earlier fight. @returns {string[]} */
  get #hidden() {
    return this.#plan.scenario.hidden ?? (this.#plan.earlier ? this.#trial.hidden : []);
  }

  /** The plan, once it is known to be sound. */
  async #sound() {
    await this.#loading;
    await this.#trial.require().catch((problem) => {
      this.builder.goToFault();
      throw problem;
    });
    return this.#plan;
  }

  async #start() {
    const plan = await this.#sound();
    const { finished, bots, scenario, terms } = plan;
    if (plan.entries.every((entry) => plan.botOf(entry)) && !confirm(ALL_BOTS)) return;
    const body = given({
      ...finished,
      ...terms,
      bots,
      sealed: scenario.sealed,
      auto_reveal: this.#hidden.length > 0 && terms.auto_reveal,
      paused: Boolean(terms.time_limit),
    });
    const { fight, gm, spectator, seats } = await askAsOperator("fights", { body });
    keepVisit(fight, { role: "gm" }, gm);
    keepToken(fight, { role: "spectator" }, spectator);
    for (const [seat, token] of Object.entries(seats))
      keepToken(fight, { role: "seat", seat }, token);
    this.#history.close();
    location.assign(linkFor(fight, gm));
  }

  async #download() {
    const { finished, scenario } = await this.#sound();
    const written = await callAsOperator("drafts/toml", { body: finished });
    saveFile(`${scenario.meta.title ?? "fight"}.toml`, await written.blob());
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
