// The controls that move through a fight: buttons, a slider, and keys that work anywhere.

import { el, fill, icon } from "./dom.js";

const PACE = 900; // milliseconds a line

export class Timeline {
  #timer = null;
  #place = el("span", { class: "place" });

  constructor(stage) {
    this.stage = stage;
    const button = (name, label, onclick) =>
      el(
        "button",
        { type: "button", class: `round ${name}`, "aria-label": label, title: label, onclick },
        icon(name),
      );
    this.playButton = button("play", "Play", () => {
      this.toggle();
      if (this.#timer) stage.ground.node.scrollIntoView({ block: "nearest" });
    });
    this.slider = el("input", {
      type: "range",
      min: 0,
      "aria-label": "Timeline",
      oninput: () => stage.scrub(this.slider.valueAsNumber),
    });
    this.controls = el(
      "div",
      { class: "transport" },
      button("first", "Previous round", () => stage.leap(-1)),
      button("back", "Previous event", () => stage.step(-1)),
      this.playButton,
      button("next", "Next event", () => stage.step(1)),
      button("last", "Next round", () => stage.leap(1)),
      this.#place,
    );
    document.addEventListener("keydown", (event) => this.#press(event));
  }

  show(chronicle, index) {
    const { number, round, text } = chronicle.lines[index];
    const place = `${round ? `Round ${round.number}` : "Start"}${number ? ` · line ${number}` : ""}`;
    Object.assign(this.slider, { max: chronicle.last, value: index });
    this.slider.setAttribute("aria-valuetext", `${place}: ${text}`);
    fill(this.#place, place.replace(/ (\d)/g, "\u00a0$1"));
  }

  toggle() {
    if (this.#timer) return this.pause();
    const { stage } = this;
    if (stage.neighbour(1) === null) stage.playTo(0);
    this.#timer = setInterval(() => {
      stage.playTo(stage.neighbour(1) ?? stage.index);
      if (stage.neighbour(1) === null) this.pause();
    }, PACE);
    this.#label("pause", "Pause");
  }

  pause() {
    if (!this.#timer) return;
    clearInterval(this.#timer);
    this.#timer = null;
    this.#label("play", "Play");
  }

  #label(name, label) {
    fill(this.playButton, icon(name)).setAttribute("aria-label", label);
    this.playButton.title = label;
  }

  #press(event) {
    const { stage } = this;
    const { target, key, shiftKey } = event;
    const typing = target.closest(
      "form, input:not([type=range], [type=checkbox]), select, textarea",
    );
    if (typing || event.ctrlKey || event.metaKey || event.altKey || !stage.node.isConnected) return;
    const move = (way) => () => (shiftKey ? stage.leap(way) : stage.step(way));
    const keys = new Map([
      ["ArrowLeft", move(-1)],
      ["ArrowRight", move(1)],
    ]);
    // These scroll the page, so they are taken only inside the timeline and the story.
    if (target === this.slider || target.closest(".story ol")) {
      const up = target === this.slider ? 1 : -1;
      keys.set("ArrowUp", move(up)).set("ArrowDown", move(-up));
      keys.set("PageUp", () => stage.leap(up)).set("PageDown", () => stage.leap(-up));
      keys.set("Home", () => stage.go(0)).set("End", () => stage.go(stage.chronicle.last));
      if (!target.matches("button")) keys.set(" ", () => this.toggle());
    }
    if (!keys.has(key)) return;
    event.preventDefault();
    keys.get(key)();
  }
}
