// Hit points over time: a line for each combatant or, in a crowd, for each side.

import { clamp, el, fill, named, setVars, svg } from "./dom.js";

const MOST_LINES = 6;
const DASHES = ["none", "7 3", "2 3", "9 3 2 3", "4 6"];
const [TOP, BOTTOM] = [14, 18];
const ROOM_FOR_WORD = 56; // pixels, for "Round 1"

/** The [index, hp] at which the sum of some tracks changes. */
function summed(tracks) {
  const changes = new Map();
  for (const track of tracks) {
    let was = 0;
    for (const [index, who] of track) {
      const hp = who?.hp ?? 0;
      if (hp !== was) changes.set(index, (changes.get(index) ?? 0) + hp - was);
      was = hp;
    }
  }
  let total = 0;
  return [...changes]
    .sort(([a], [b]) => a - b)
    .map(([index, change]) => [index, (total += change)]);
}

function seriesOf(chronicle, selected) {
  const tracks = [...chronicle.tracks.values()];
  const few = tracks.length <= MOST_LINES;
  const one = (track, dash) => {
    const { id, name, side } = track[0][1];
    return {
      name,
      side,
      dash,
      points: summed([track]),
      faint: selected !== null && id !== selected,
    };
  };
  if (!few && chronicle.tracks.has(selected)) return [one(chronicle.tracks.get(selected), 0)];
  return chronicle.sides.flatMap((side) => {
    const members = tracks.filter((track) => track[0][1].side === side);
    return few ? members.map(one) : [{ name: side, side, dash: 0, points: summed(members) }];
  });
}

export class Chart {
  #drawn = "";
  #shown = null;
  #picture = svg("svg", { role: "img" });
  legend = el("ul", { class: "legend" });

  /** `scrub(index)` hears of a press or a drag. */
  constructor({ scrub }) {
    const follow = ({ clientX, buttons }) => {
      const { left, width } = this.node.getBoundingClientRect();
      if (buttons === 1)
        scrub(Math.round(clamp((clientX - left) / width, 0, 1) * this.#shown[0].last));
    };
    const onpointerdown = (event) => {
      this.node.setPointerCapture(event.pointerId);
      follow(event);
    };
    const onpointermove = (event) => this.node.hasPointerCapture(event.pointerId) && follow(event);
    this.node = el(
      "div",
      { class: "chart", onpointerdown, onpointermove },
      this.#picture,
      el("span", { class: "cursor" }),
    );
    new ResizeObserver(() => this.#shown && this.show(...this.#shown)).observe(this.node);
  }

  show(chronicle, index, selected) {
    const { clientWidth: width, clientHeight: height } = this.node;
    const drawn = JSON.stringify([width, height, chronicle.last, selected]);
    if (drawn !== this.#drawn || chronicle !== this.#shown[0])
      this.#draw(chronicle, selected, width, height);
    [this.#drawn, this.#shown] = [drawn, [chronicle, index, selected]];
    setVars(this.node, { at: index / Math.max(1, chronicle.last) });
  }

  #draw(chronicle, selected, width, height) {
    const series = seriesOf(chronicle, selected).filter(({ points }) => points.length);
    const most = series
      .flatMap(({ points }) => points)
      .reduce((high, [, hp]) => Math.max(high, hp), 1);
    const x = (index) => ((index / Math.max(1, chronicle.last)) * width).toFixed(1);
    const y = (hp) => (height - BOTTOM - (hp / most) * (height - TOP - BOTTOM)).toFixed(1);
    const stroke = ({ side, dash, faint }, d) => {
      const name = `series ${chronicle.hueOf(side)}${faint ? " faint" : ""}`;
      return svg("path", { class: name, d, "stroke-dasharray": DASHES[dash % DASHES.length] });
    };
    const lines = series.map((each) => {
      const [first, ...rest] = each.points;
      const steps = rest.map(([index, hp]) => `H${x(index)}V${y(hp)}`);
      return stroke(each, `M${x(first[0])} ${y(first[1])}${steps.join("")}H${width}`);
    });
    const axis = [
      svg("path", { class: "grid", d: `M0 ${y(0)}H${width}` }),
      svg("text", { x: 0, y: TOP - 5 }, `${most} hp`),
      svg("path", { class: "grid", d: `M0 ${y(most)}H${width}` }),
    ];
    fill(this.#picture, this.#roundMarks(chronicle, x, height), axis, lines);
    const ends = series.map(
      ({ name, points }) => `${name} from ${points[0][1]} to ${points.at(-1)[1]}`,
    );
    this.#picture.setAttribute("aria-label", `Hit points over time: ${ends.join("; ")}.`);
    const key = (each) =>
      svg("svg", { viewBox: "0 0 22 6", "aria-hidden": "true" }, stroke(each, "M0 3H22"));
    fill(
      this.legend,
      series.slice(0, 8).map((each) => el("li", {}, key(each), named(each.name))),
    );
  }

  #roundMarks(chronicle, x, height) {
    let free = -Infinity;
    const [first, second] = chronicle.rounds.slice(0, 2).map(({ index }) => Number(x(index)));
    const worded = !(second - first < ROOM_FOR_WORD);
    return chronicle.rounds.map(({ number, index }, place) => {
      const left = Number(x(index));
      if (left < free) return null;
      const label = worded && !place ? `Round ${number}` : String(number);
      free = left + label.length * 7 + 7;
      return [
        svg("path", { class: "grid", d: `M${left} ${TOP}V${height}` }),
        svg("text", { x: left + 4, y: height - 4 }, label),
      ];
    });
  }
}
