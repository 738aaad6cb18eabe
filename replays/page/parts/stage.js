// The view of a fight that the replay page and the play page share. It owns the present line.

import { abridged } from "./abridging.js";
import { Chart } from "./chart.js";
import { card, el, fill } from "./dom.js";
import { involves } from "./following.js";
import { Ground } from "./ground.js";
import { Roster } from "./roster.js";
import { Story } from "./story.js";
import { Timeline } from "./timeline.js";
import { Why } from "./why.js";

export class Stage {
  index = 0;
  selected = null;
  #everyLine = false;
  #unfolded = new Set(); // the rounds that the reader has asked for in full
  #listed = [];
  #caption = el("p", { class: "caption", "aria-live": "polite" });

  /**
   * `explain(line)` gives its explanation, perhaps in a promise, and `linkTo(number)` a line's URL.
   * `moved(line, jumped)` hears when the reader goes to a line, perhaps by a link outside the story,
   * `followed(id)` whom the reader follows, and `point(square)` of a click on the ground.
   * `aim(id, square)` may take a click on a token, which otherwise selects it.
   */
  constructor({
    explain,
    linkTo = null,
    moved = () => {},
    followed = () => {},
    aim = () => false,
    point = () => {},
  }) {
    Object.assign(this, { linkTo, moved, followed });
    const pick = (id) => this.select(id === this.selected ? null : id);
    this.timeline = new Timeline(this);
    this.ground = new Ground({ pick: (id, square) => aim(id, square) || pick(id), point });
    this.roster = new Roster({ pick });
    this.chart = new Chart({ scrub: (index) => this.scrub(index) });
    this.story = new Story(this);
    this.why = new Why(this, explain);
    this.node = el(
      "div",
      { class: "stage" },
      el(
        "section",
        { class: "card field", "aria-label": "Ground" },
        this.ground.node,
        this.#caption,
        this.timeline.controls,
      ),
      card("course", "Hit points", this.chart.legend, this.chart.node, this.timeline.slider),
      [this.story.node, this.why.node, this.roster.node],
    );
  }

  /** Show a chronicle, or the same one now that it has grown. */
  load(chronicle, index) {
    this.chronicle = chronicle;
    this.node.classList.toggle("few", chronicle.tracks.size <= 3);
    this.node.classList.toggle("many", chronicle.tracks.size > 12);
    this.#list();
    this.seek(index);
  }

  seek(index) {
    const { chronicle, selected } = this;
    this.index = index;
    for (const part of [this.timeline, this.ground, this.roster, this.chart, this.why])
      part.show(chronicle, index, selected);
    this.story.show(chronicle, index, selected, this.#listed);
    const { text, undone } = chronicle.lines[index];
    // The slider and the story speak for themselves.
    const spoken = document.activeElement.matches(".stage [type=range], .story a");
    this.#caption.setAttribute("aria-live", spoken ? "off" : "polite");
    const told = el("span", {}, undone ? [el("b", {}, "Undone: "), el("s", {}, text)] : text);
    if (told.textContent !== this.#caption.textContent) fill(this.#caption, told);
  }

  /** Seek at the reader's wish. */
  go(index, jumped = false) {
    this.timeline.pause();
    this.playTo(index, jumped);
  }

  playTo(index, jumped = false) {
    this.seek(index);
    this.moved(this.chronicle.lines[index], jumped);
  }

  goToLine(number) {
    this.go(this.chronicle.indexOf(number));
  }

  /** A link that goes to a line, and can be copied or opened in a new tab. */
  link(number, attributes, ...children) {
    return this.linkAt(this.chronicle.indexOf(number), attributes, children);
  }

  linkAt(index, attributes, ...children) {
    const onclick = (click) => {
      if (this.linkTo && (click.ctrlKey || click.metaKey || click.shiftKey)) return;
      click.preventDefault();
      const far = click.currentTarget.closest(".stage") === null;
      this.go(index, click.currentTarget.closest(".story") === null);
      if (far) this.why.focus();
    };
    return el(
      "a",
      { href: this.linkTo?.(this.chronicle.lines[index].number) ?? "#", ...attributes, onclick },
      children,
    );
  }

  /** The index of the next line told, forward (1) or back (-1), or null. */
  neighbour(way, from = this.index) {
    const line =
      way > 0
        ? this.#listed.find(({ index }) => index > from)
        : this.#listed.findLast(({ index }) => index < from);
    return line?.index ?? null;
  }

  step(way) {
    this.go(this.neighbour(way) ?? (way > 0 ? this.chronicle.last : 0));
  }

  /** Go to the first line told of the next round, or of this one or the last. */
  leap(way) {
    const firsts = this.#listed.filter(
      (line, place) => line.round !== this.#listed[place - 1]?.round,
    );
    const line =
      way > 0
        ? firsts.find(({ index }) => index > this.index)
        : firsts.findLast(({ index }) => index < this.index);
    this.go(line?.index ?? (way > 0 ? this.chronicle.last : 0));
  }

  /** Go to the line told at or before `index`. One notch forward still reaches the next. */
  scrub(index) {
    const nudged = index === this.index + 1 && document.activeElement === this.timeline.slider;
    if (nudged) this.step(1);
    else this.go(index === this.chronicle.last ? index : (this.neighbour(-1, index + 1) ?? 0));
  }

  select(id) {
    this.selected = id;
    this.load(this.chronicle, this.index);
    this.followed(id);
  }

  showEveryLine(every) {
    this.#everyLine = every;
    this.load(this.chronicle, this.index);
  }

  unfold(round) {
    this.#unfolded.add(round);
    this.load(this.chronicle, this.index);
  }

  #list() {
    const { tracks } = this.chronicle;
    const who = tracks.get(this.selected)?.[0][1];
    const told = ({ event, quiet }) =>
      (this.#everyLine || !quiet) && (!who || involves(event, who, (word) => tracks.has(word)));
    const lines = this.chronicle.lines.filter((line) => line.fault || told(line));
    this.#listed = this.#everyLine ? lines : abridged(lines, this.chronicle, this.#unfolded);
  }
}
