// Why the present line came out as it did: its explanation, and the event as the log has it.

import { card, coded, el, fill, icon } from "./dom.js";

const isHouse = (citation) => citation.includes("house ruling");

/** A rule's id, with its title and standing from `rules`. */
function citation(id, rules) {
  const title = rules.find((rule) => rule.startsWith(`${id} `)) ?? id;
  return el("abbr", { class: isHouse(title) ? "cite house" : "cite", title }, id);
}

export class Why {
  #line = null;
  #title = el("h3");
  #fault = el("p", { class: "notice bad" });
  #undone = el("p", { class: "notice doubt" });
  #reasons = el("ol", { onkeydown: (press) => this.#rove(press) });
  #rules = el("ul", { class: "rules" });
  #raw = el("pre");
  #link = el("a", { class: "check" });
  #box = el(
    "div",
    { class: "scroll", tabindex: 0, role: "group", "aria-label": "Explanation" },
    [this.#title, this.#fault, this.#undone, this.#reasons, this.#rules],
    el("details", {}, el("summary", {}, "The event in the log"), this.#raw),
  );

  constructor(stage, explain) {
    Object.assign(this, { stage, explain });
    this.node = card("why", "Why", this.#link, this.#box);
  }

  async show(chronicle, index) {
    const line = chronicle.lines[index];
    if (line === this.#line) return;
    this.#line = line;
    fill(this.#title, line.text);
    fill(this.#fault, coded(line.fault ?? line.warning));
    fill(this.#raw, line.raw ?? JSON.stringify(line.event, null, 1).replace(/\n\s*/g, " "));
    if (this.stage.linkTo)
      fill(this.#link, icon("link"), `Line ${line.number}`).href = this.stage.linkTo(line.number);
    if (this.#reasons.contains(document.activeElement)) this.focus();
    this.#box.scrollTop = 0;
    this.#tell({}, line);
    const explanation = await this.explain(line);
    if (line === this.#line) this.#tell(explanation, line);
  }

  focus() {
    this.#box.focus();
  }

  /** The links are one stop for Tab, however many they are, and the arrows move among them. */
  #rove(press) {
    const links = [...this.#reasons.querySelectorAll("a")];
    const next = links[links.indexOf(press.target) + { ArrowUp: -1, ArrowDown: 1 }[press.key]];
    if (!next) return;
    press.preventDefault();
    [press.target.tabIndex, next.tabIndex] = [-1, 0];
    next.focus();
  }

  #tell({ reasons = [], rules = [], undone_by: undoneBy, withheld }, line) {
    const link = (number) => this.stage.link(number, { "aria-label": `Line ${number}` }, number);
    const row = ({ text, rule }) =>
      el(
        "p",
        { class: /^[+−=]/.test(text) && "term" },
        el("span", {}, text),
        rule && [" ", citation(rule, rules)],
      );
    const steps = [...new Set(reasons.map((reason) => reason.line))].map((number) => {
      const rows = reasons.filter((reason) => reason.line === number).map(row);
      return el(
        "li",
        { class: number === line.number && "present" },
        link(number),
        el("div", {}, rows),
      );
    });
    fill(this.#reasons, steps);
    for (const other of this.#reasons.querySelectorAll("li + li a")) other.tabIndex = -1;
    fill(
      this.#rules,
      rules.map((rule) => el("li", { class: isHouse(rule) ? "cite house" : "cite" }, rule)),
    );
    fill(
      this.#undone,
      undoneBy && ["The GM's rewind at line ", link(undoneBy), " undid this."],
      withheld && `No explanation yet: ${withheld}.`,
    );
  }
}
