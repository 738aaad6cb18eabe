// @ts-check
// A view in which all squares are one size, as a map needs, and the reader's zooming and dragging.

import { ranksOf } from "./camera.js";
import { clamp, el } from "./dom.js";
import { grouped } from "./lists.js";

/** @import { AnyCamera, Combatant, Frame, Point, Spot, Square } from "./types.d.ts" */

// All in pixels.
const LARGEST_SQUARE = 96;
const SMALLEST_TOKEN = 9;
const FINEST_GRID = 7;
const SLIP = 6; // how far a finger may move in a tap

/**
 * The frame that shows these squares, and `margin` more on each side.
 * @type {(squares: number[][], margin: number, size: number[]) => Frame}
 */
export function frameAround(squares, margin, [width, height]) {
  const [[west, east], [south, north]] = [0, 1].map((axis) => {
    const sorted = squares.map((square) => square[axis]).sort((a, b) => a - b);
    return [sorted[0] - margin, sorted[sorted.length - 1] + margin];
  });
  const fits = Math.min(width / (east - west + 1), height / (north - south + 1));
  const cell = Math.min(fits, 0.75 * LARGEST_SQUARE);
  return { centre: [(west + east) / 2, (south + north) / 2], cell };
}

/** It has the same methods as a Camera. */
export class EvenCamera {
  span = 1;
  stretched = false;

  /**
   * @param {Frame} frame
   * @param {Combatant[]} combatants
   * @param {number[]} size
   */
  constructor(frame, combatants, size) {
    this.frame = frame;
    this.combatants = combatants;
    this.size = size;
    const { cell } = frame;
    const corner = this.boxOf(this.squareAt([0, 0]));
    this.axes = size.map((pixels, axis) => ({
      edges: Array.from(
        { length: cell < FINEST_GRID ? 0 : pixels / cell + 2 },
        (_, place) => corner[axis] + place * cell,
      ),
    }));
  }

  /** @type {(square: Square) => Point} */
  pointOf([x, y]) {
    const { centre, cell } = this.frame;
    return [this.size[0] / 2 + (x - centre[0]) * cell, this.size[1] / 2 - (y - centre[1]) * cell];
  }

  /** @type {(point: Point) => Square} */
  squareAt([left, top]) {
    const { centre, cell } = this.frame;
    return [
      Math.floor(centre[0] + 0.5 + (left - this.size[0] / 2) / cell),
      Math.floor(centre[1] + 0.5 - (top - this.size[1] / 2) / cell),
    ];
  }

  boxOf(/** @type {Square} */ square) {
    const { cell } = this.frame;
    return [...this.pointOf(square).map((middle) => middle - cell / 2), cell, cell];
  }

  /** Those who share a square stand in rows. */
  spots() {
    /** @type {Map<string, Spot>} */
    const spots = new Map();
    const room = this.frame.cell + 5;
    for (const members of grouped(this.combatants, ({ at }) => String(at)).values()) {
      const [x, y] = this.pointOf(members[0].at);
      // The fallen take no room, and are not to make those who stand over them small.
      const standing = members.filter(({ status }) => status === "standing");
      const ranked = standing.length ? standing : members;
      const { abreast, deep, pitch } = ranksOf(ranked.length, room, room, LARGEST_SQUARE);
      const radius = Math.max(pitch * 0.45, SMALLEST_TOKEN / 2);
      for (const { id } of members)
        spots.set(id, { x: x + radius * 0.7, y: y + radius * 0.7, radius: radius * 0.4, room: 0 });
      ranked.forEach(({ id }, place) => {
        const [across, down] = [place % abreast, Math.floor(place / abreast)];
        spots.set(id, {
          x: x + (across - (abreast - 1) / 2) * pitch,
          y: y + (down - (deep - 1) / 2) * pitch,
          radius,
          room: 0,
        });
      });
    }
    return spots;
  }
}

export class Zoom {
  /**
   * The reader's own frame, or null while the view follows the fight.
   * @type {Frame | null}
   */
  frame = null;
  /**
   * While this is set, a drag paints each square that it crosses, and does not move the view.
   * @type {((square: Square) => void) | null}
   */
  brush = null;
  #dragged = false;

  /**
   * @param {SVGElement} picture
   * @param {{camera(): AnyCamera, focus(): Square | undefined, redraw(): void}} ground
   */
  constructor(picture, ground) {
    this.ground = ground;
    /** @type {(text: string, label: string, onclick: () => void) => HTMLElement} */
    const button = (text, label, onclick) =>
      el("button", { type: "button", "aria-label": label, title: label, onclick }, text);
    this.fit = button("Fit", "Fit the fight in view", () => this.#set(null));
    this.fit.hidden = true;
    this.node = el(
      "div",
      { class: "zoom" },
      this.fit,
      button("−", "Zoom out", () => this.#scale(1 / 1.6)),
      button("+", "Zoom in", () => this.#scale(1.6)),
    );
    picture.addEventListener("pointerdown", (press) => this.#follow(picture, press));
    picture.addEventListener("click", (click) => this.#dragged && click.stopPropagation(), true);
  }

  #set(/** @type {Frame | null} */ frame) {
    this.frame = frame;
    this.fit.hidden = !frame;
    this.ground.redraw();
  }

  #scale(/** @type {number} */ factor) {
    const { centre, cell } = this.ground.camera().frame;
    this.#set({
      centre: (factor > 1 && !this.frame && this.ground.focus()) || centre,
      cell: clamp(cell * factor, Math.min(cell, 0.5), Math.max(cell, LARGEST_SQUARE)),
    });
  }

  /** @type {(picture: SVGElement, press: PointerEvent) => void} */
  #follow(picture, press) {
    if (press.button) return;
    const { centre, cell } = this.ground.camera().frame;
    let last = press;
    this.#dragged = false;
    const move = (/** @type {PointerEvent} */ now) => {
      const [right, down] = [now.clientX - press.clientX, now.clientY - press.clientY];
      if (this.brush) this.#paint(picture, last, now);
      // A finger scrolls the page, until the reader has zoomed.
      else if (press.pointerType !== "touch" || this.frame) {
        this.#dragged ||= Math.hypot(right, down) > SLIP;
        if (this.#dragged)
          this.#set({ centre: [centre[0] - right / cell, centre[1] + down / cell], cell });
      }
      last = now;
    };
    const held = new AbortController();
    const { signal } = held;
    addEventListener("pointermove", move, { signal });
    for (const end of ["pointerup", "pointercancel"])
      addEventListener(end, () => held.abort(), { signal });
    move(press);
  }

  /** @type {(picture: SVGElement, from: PointerEvent, to: PointerEvent) => void} */
  #paint(picture, from, to) {
    const { left, top } = picture.getBoundingClientRect();
    const [start, end] = [from, to].map(({ clientX, clientY }) =>
      this.ground.camera().squareAt([clientX - left, clientY - top]),
    );
    const steps = Math.max(1, ...start.map((n, axis) => Math.abs(end[axis] - n)));
    for (let step = 0; step <= steps; step++) {
      const [x, y] = start.map((n, axis) => Math.round(n + ((end[axis] - n) * step) / steps));
      this.brush?.([x, y]);
    }
  }
}
