// @ts-check
// Building a fight in forms: its rules, its combatants and its ground.

import { Cast } from "./cast.js";
import { controlOf, folded, hint, isTyped, live, same } from "./controls.js";
import { Mapping } from "./mapping.js";
import { operator } from "./operator.js";
import { rulesFields } from "./options.js";
import { el } from "./parts/dom.js";
import { statBlocksPanel } from "./statblocks.js";

/** @import { Plan } from "./plan.js" */
/** @import { Fault, Trial } from "./trial.js" */
/** @import { Known, Model, Pack, Ruleset } from "./types.d.ts" */

export class Builder {
  /** Until the GM tries to start, the entry that is being filled in is not found fault with. */
  isStrict = false;
  /** The rule options as they were drawn. @type {Model} */
  #played = {};
  #rules = live(() => {
    this.#played = this.trial.rules;
    return rulesFields(this.plan().scenario, this.offered, this.#played);
  });
  #untried = hint("Give the operator's token, and this shows each figure as it will be played.");
  #cast;
  #mapping;

  /**
   * @param {() => Plan} plan
   * @param {Trial} trial
   * @param {{rulesets: Ruleset[], packs: Pack[]}} offered
   */
  constructor(plan, trial, offered) {
    this.plan = plan;
    this.trial = trial;
    this.offered = offered;
    this.#cast = new Cast(plan, trial, () => this.#known);
    this.#mapping = new Mapping(plan, trial);
    const blocks = statBlocksPanel((fields) => this.#addMonster(fields));
    const left = [
      this.#rules.node,
      this.#cast.node,
      this.#untried,
      folded("Add from stat blocks", blocks, blocks),
    ];
    this.node = el(
      "div",
      { class: "builder" },
      el("div", { class: "fields" }, left),
      this.#mapping.node,
    );
    for (const name of ["input", "change"])
      this.node.addEventListener(name, (/** @type {Event} */ event) => {
        if (isTyped(event)) this.#mapping.draw();
        else if (name === "change") this.show();
      });
  }

  show() {
    this.#rules.draw();
    this.#cast.draw();
    this.#mapping.show();
    this.showTrial();
  }

  /** It takes no control from under anyone's hands. */
  showTrial() {
    this.#untried.hidden = Boolean(operator.token);
    if (!same(this.#played, this.trial.rules)) this.#rules.refresh();
    this.#cast.showTrial();
    this.#mapping.draw();
    for (const note of this.node.querySelectorAll(".fault")) note.remove();
    for (const control of this.node.querySelectorAll("[aria-invalid]"))
      control.removeAttribute("aria-invalid");
    for (const fault of this.trial.faults)
      if (this.isStrict || !fault.entry || fault.entry !== this.plan().chosen) this.#mark(fault);
  }

  /** Open the first field that is at fault, and go to it. */
  goToFault() {
    const [fault] = this.trial.faults;
    if (!fault) return;
    this.isStrict = true;
    this.plan().chosen = fault.entry ?? this.plan().chosen;
    this.show();
    const control = this.#controlAt(fault);
    for (let part = control ?? this.node; part.parentElement; part = part.parentElement)
      if (part.matches("details")) part.toggleAttribute("open", true);
    (control?.querySelector("input") ?? control)?.focus();
  }

  /** @type {(fault: Fault) => HTMLElement | undefined} */
  #controlAt({ model, key }) {
    return model && controlOf(this.node, model, key);
  }

  #mark(/** @type {Fault} */ fault) {
    const control = this.#controlAt(fault);
    const note = el("small", { class: "fault" }, fault.text);
    for (const input of control?.matches("fieldset")
      ? control.querySelectorAll("input")
      : [control])
      input?.setAttribute("aria-invalid", "true");
    if (control) (control.closest(".columns") ?? control.closest("label, fieldset"))?.after(note);
    else if (fault.entry) this.#cast.rowOf(fault.entry)?.append(note);
  }

  /** @returns {Known} */
  get #known() {
    const { scenario, sides } = this.plan();
    const { rulesets, packs } = this.offered;
    const taken = packs.filter(({ name }) => scenario.packs?.includes(name));
    const abilities = new Map(taken.flatMap((pack) => Object.entries(pack.abilities)));
    for (const [name, { about }] of Object.entries(scenario.rules.abilities ?? {}))
      abilities.set(name, about ?? abilities.get(name));
    const ruleset = rulesets.find(({ name }) => name === scenario.ruleset) ?? rulesets[0];
    return { ruleset, abilities, sides };
  }

  #addMonster(/** @type {Model} */ fields) {
    const plan = this.plan();
    // Its morale and its powers are abilities of a pack.
    const armed = (fields.weapons ?? []).flatMap((/** @type {Model} */ one) => one.abilities ?? []);
    const needs = [...(fields.abilities ?? []), ...armed, ...(fields.morale ? ["morale"] : [])];
    const packs = this.offered.packs.filter((pack) => needs.some((name) => name in pack.abilities));
    plan.addPacks(packs.map(({ name }) => name));
    plan.chosen = plan.add({ ...fields, side: plan.foesSide });
  }
}
