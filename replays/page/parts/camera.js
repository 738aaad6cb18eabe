// Where squares and tokens go on the screen.

import { Axis } from "./axis.js";
import { clamp } from "./dom.js";

// All in pixels. A token's pitch is the room that it takes in a row.
const SMALLEST_CELL = 30;
const LARGEST_PITCH = 78;
const READABLE_PITCH = 40;
const MARGIN = 22;
const PADDING = 5; // in a cell, so that its crowd stands apart from the next

function rangeOf(numbers) {
  return numbers.reduce(
    ([low, high], n) => [Math.min(low, n), Math.max(high, n)],
    [Infinity, -Infinity],
  );
}

const upTo = (most) => Array.from({ length: most }, (_, n) => n + 1);
const bestOf = (ways) => ways.reduce((best, way) => (way.pitch > best.pitch ? way : best));

/** How `count` tokens stand in a cell: as large as they can be, and then as near a square. */
export function ranksOf(count, width, height, largest) {
  const square = Math.ceil(Math.sqrt(count));
  const ways = [square, ...upTo(count)].map((abreast) => {
    const deep = Math.ceil(count / abreast);
    const pitch = Math.min(largest, (width - PADDING) / abreast, (height - PADDING) / deep);
    return { abreast: Math.ceil(count / deep), deep, pitch };
  });
  return bestOf(ways);
}

/** Shows `squares` in a box of pixels. Where they lie far apart, a cell covers `span` squares. */
export class Camera {
  /** Whether crowded rows and columns are drawn wider than the rest. */
  stretched = false;
  #largest = LARGEST_PITCH;
  #crowds = new Map();
  #ranges;

  constructor(squares, combatants, width, height) {
    this.size = [width, height];
    const spans = this.size.map((pixels, axis) => {
      const [low, high] = rangeOf(squares.map((square) => square[axis]));
      const room = Math.max(2, Math.floor((pixels - 2 * MARGIN) / SMALLEST_CELL) - 2);
      return Math.ceil((high - low) / room);
    });
    this.span = Math.max(1, ...spans);
    this.#ranges = [0, 1].map((axis) => rangeOf(squares.map((at) => this.#cellOf(at)[axis])));
    for (const who of combatants) {
      const cell = this.#cellOf(who.at);
      if (!this.#crowds.has(String(cell))) this.#crowds.set(String(cell), { cell, members: [] });
      this.#crowds.get(String(cell)).members.push(who);
    }
    const fits = this.#ranges.map(
      ([first, last], axis) => (this.size[axis] - 2 * MARGIN) / (last - first + 1),
    );
    const roomy = LARGEST_PITCH * (Math.ceil(Math.sqrt(this.#throng)) + 0.6);
    const cell = clamp(Math.min(...fits), 2 * PADDING, roomy);
    this.axes = this.#ranges.map((range, axis) => new Axis(range, this.size[axis], cell));
  }

  /** A square's column and row. Rows are counted downward, and north is up. */
  #cellOf([x, y]) {
    return [Math.floor(x / this.span), -Math.floor(y / this.span)];
  }

  /** Those who fled may be out of view. */
  get #crowdsInView() {
    return [...this.#crowds.values()].filter(({ cell }) =>
      this.#ranges.every(([first, last], axis) => first <= cell[axis] && cell[axis] <= last),
    );
  }

  /** The most who share a cell. */
  get #throng() {
    return Math.max(1, ...this.#crowdsInView.map(({ members }) => members.length));
  }

  #ranksOf({ cell, members }) {
    const sizes = this.axes.map((each, axis) => each.sizeOf(cell[axis]));
    return ranksOf(members.length, ...sizes, this.#largest);
  }

  /** The pitch of the smallest token. */
  get #pitch() {
    return Math.min(...this.#crowdsInView.map((crowd) => this.#ranksOf(crowd).pitch));
  }

  get readable() {
    return this.#pitch >= READABLE_PITCH;
  }

  /** Where crowds make tokens too small to read, give their rows and columns more of the box. */
  stretch() {
    if (this.readable) return this;
    const { pitch, needs } = bestOf(upTo(this.#throng).map((abreast) => this.#fitted(abreast)));
    if (pitch < 1.1 * this.#pitch) return this;
    [this.stretched, this.#largest] = [true, pitch];
    this.axes = this.#ranges.map((range, axis) => {
      const wide = [...needs[axis]].map(([cell, tokens]) => [cell, tokens * pitch + PADDING]);
      return new Axis(range, this.size[axis], pitch + PADDING, new Map(wide));
    });
    return this;
  }

  /** With at most `abreast` to a rank: how many tokens each column and row needs, and how large. */
  #fitted(abreast) {
    const needs = [new Map(), new Map()];
    for (const { cell, members } of this.#crowdsInView) {
      const deep = Math.ceil(members.length / abreast);
      [Math.ceil(members.length / deep), deep].forEach((tokens, axis) =>
        needs[axis].set(cell[axis], Math.max(tokens, needs[axis].get(cell[axis]) ?? 1)),
      );
    }
    const pitches = this.#ranges.map(([first, last], axis) => {
      const cells = last - first + 1;
      const tokens = [...needs[axis].values()].reduce((sum, need) => sum + need - 1, cells);
      return (this.size[axis] - 2 * MARGIN - cells * PADDING) / tokens;
    });
    return { needs, pitch: Math.min(LARGEST_PITCH, ...pitches) };
  }

  /** The middle of a square's cell. */
  pointOf(square) {
    return this.#cellOf(square).map((cell, axis) => this.axes[axis].middleOf(cell));
  }

  /** A cell that covers several squares is shared out among them. */
  squareAt(point) {
    const { span } = this;
    const [x, y] = point.map((pixel, axis) => {
      const [each, cell] = [this.axes[axis], this.axes[axis].cellAt(pixel)];
      return cell * span + Math.floor((span * (pixel - each.edgeOf(cell))) / each.sizeOf(cell));
    });
    return [x, span - 1 - y];
  }

  /** A square's left, top, width and height. */
  boxOf([x, y]) {
    const { span } = this;
    const [[left, width], [top, height]] = [x, span - 1 - y].map((place, axis) => {
      const [each, cell] = [this.axes[axis], Math.floor(place / span)];
      const size = each.sizeOf(cell) / span;
      return [each.edgeOf(cell) + (place - cell * span) * size, size];
    });
    return [left, top, width, height];
  }

  get frame() {
    const centre = this.squareAt(this.size.map((pixels) => pixels / 2));
    return { centre, cell: this.axes[0].plain / this.span };
  }

  /**
   * Each combatant's {x, y, radius, room} by id. `room` is the width that is free for its name.
   * Those who share a cell stand in rows.
   */
  spots() {
    const spots = new Map();
    for (const crowd of this.#crowds.values()) {
      const { members } = crowd;
      const [x, y] = this.pointOf(members[0].at);
      const { abreast, deep, pitch } = this.#ranksOf(crowd);
      const room = this.#roomForNames(crowd, deep, pitch);
      members.forEach((who, place) => {
        const rank = Math.floor(place / abreast);
        const beside = Math.min(abreast, members.length - rank * abreast);
        spots.set(who.id, {
          x: x + ((place % abreast) - (beside - 1) / 2) * pitch,
          y: y + (rank - (deep - 1) / 2) * pitch,
          radius: pitch * 0.45,
          room,
        });
      });
    }
    return spots;
  }

  #roomForNames({ cell: [column, row], members }, deep, pitch) {
    const free = (dx, dy) => !this.#crowds.has(String([column + dx, row + dy]));
    const [width, height] = [this.axes[0].sizeOf(column), this.axes[1].sizeOf(row)];
    if (this.stretched || deep > 1 || !(height > pitch + 34 || free(0, 1))) return 0;
    if (members.length > 1) return pitch >= LARGEST_PITCH ? pitch : 0;
    return width * ([-1, 1].every((dx) => free(dx, 0) && free(dx, 1)) ? 1.9 : 1);
  }
}
