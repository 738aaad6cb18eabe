// The fight in sentences, each a link to its line. A long one is drawn a stretch at a time.

import { parties } from "./chronicle.js";
import { card, checkbox, counted, el, fill, named, reveal, setFlag } from "./dom.js";
import { asShown } from "./fold.js";

const STRETCH = 200; // lines each side of the present one
const WEIGHTY = new Set(["damaged", "healed", "status_changed", "ended", "gm", "rewound"]);

function headingOf({ number, index, undone }, rounds) {
  const again = rounds.find((round) => round.number === number).index < index;
  return `Round ${number}${again ? ", again" : ""}${undone ? " (undone)" : ""}`;
}

export class Story {
  #links = new Map();
  #listed = null;
  #current = null;
  /** The index of a line that is drawn only for as long as it is the present one. */
  #unlisted = null;
  #list = el("ol");
  #box = el("div", { class: "scroll" }, this.#list);
  #filter = el("p", { class: "filter", hidden: true });

  constructor(stage) {
    this.stage = stage;
    const all = checkbox("Every line", {
      onchange: ({ target }) => stage.showEveryLine(target.checked),
    });
    this.node = card("story", "Story", all, this.#filter, this.#box);
    new ResizeObserver(() => this.#current && reveal(this.#box, this.#current)).observe(this.#box);
  }

  /** `listed` holds the lines to tell, and is a new array whenever they change. */
  show(chronicle, index, selected, listed) {
    const focused = this.#list.contains(document.activeElement);
    const isStale = this.#unlisted !== null && this.#unlisted !== index;
    if (listed !== this.#listed || isStale || !this.#links.has(index))
      this.#draw(chronicle, index, selected, listed);
    for (const [at, link] of this.#links) {
      setFlag(link, "aria-current", at === index && "step");
      link.tabIndex = at === index ? 0 : -1;
      link.classList.toggle("ahead", at > index);
    }
    this.#current = this.#links.get(index);
    reveal(this.#box, this.#current);
    if (focused) this.#current.focus({ preventScroll: true });
  }

  #draw(chronicle, index, selected, listed) {
    this.#listed = listed;
    this.#links.clear();
    const before = listed.filter((line) => line.index < index);
    const after = listed.filter((line) => line.index > index);
    this.#unlisted = before.length + after.length === listed.length ? index : null;
    const present = listed.find((line) => line.index === index) ?? chronicle.lines[index];
    const lines = [...before.slice(-STRETCH), present, ...after.slice(0, STRETCH)];
    const more = (count, word, line) => {
      const onclick = () => this.stage.go(line.index);
      return (
        count > 0 &&
        el(
          "li",
          {},
          el("button", { type: "button", class: "more", onclick }, counted(count, `${word} line`)),
        )
      );
    };
    fill(
      this.#list,
      more(before.length - STRETCH, "earlier", before.at(-STRETCH - 1)),
      lines.map((line, place) => [
        line.round &&
          line.round !== lines[place - 1]?.round &&
          el("li", { class: "heading" }, el("h3", {}, headingOf(line.round, chronicle.rounds))),
        el("li", {}, this.#link(chronicle, line), line.gist && this.#unfolder(line)),
      ]),
      more(after.length - STRETCH, "later", after[STRETCH]),
    );
    this.#filter.hidden = selected === null;
    const clear = el(
      "button",
      { type: "button", class: "plain", onclick: () => this.stage.select(null) },
      "Show everyone",
    );
    fill(
      this.#filter,
      selected !== null && [el("span", {}, "Following ", named(chronicle.nameOf(selected))), clear],
    );
  }

  #unfolder({ index, round, parts }) {
    const onclick = () => {
      this.stage.unfold(round);
      this.stage.go(index);
      this.#current.focus({ preventScroll: true });
    };
    const attributes = { type: "button", class: "unfold plain", onclick };
    return el("button", attributes, `Show these ${parts} lines`);
  }

  #link(chronicle, line) {
    const { index, number, event: logged, quiet, fault, undone, mark } = line;
    const text = line.gist ?? line.text;
    const event = asShown(logged);
    const { actor, targets } = parties(event);
    const subject = !line.gist && chronicle.combatant("cause" in event ? targets[0] : actor, index);
    const names = [
      subject && chronicle.hueOf(subject.side),
      undone ? "undone" : WEIGHTY.has(event.type) && "weighty",
      quiet && "quiet",
      event.type === "turn_asked" && "turn",
      fault && "faulty",
    ];
    const link = this.stage.linkAt(
      index,
      { class: names.filter(Boolean).join(" "), "data-line": number },
      el("span", { class: "number" }, number),
      " ",
      el(
        "span",
        {},
        fault && el("b", {}, "Unsound: "),
        undone ? [el("span", { class: "unseen" }, "Undone: "), el("s", {}, text)] : text,
        mark && [" ", el("span", { class: "cite house" }, mark)],
      ),
    );
    this.#links.set(index, link);
    return link;
  }
}
