// Where squares and tokens go on the screen.

import { clamp } from "./dom.js";

const SMALLEST_CELL = 30;
const LARGEST_TOKEN = 78;
const MARGIN = 22; // pixels

function boundsOf(squares) {
  const box = { west: Infinity, east: -Infinity, south: Infinity, north: -Infinity };
  for (const [x, y] of squares) {
    box.west = Math.min(box.west, x);
    box.east = Math.max(box.east, x);
    box.south = Math.min(box.south, y);
    box.north = Math.max(box.north, y);
  }
  return box;
}

/** The combatants in each place, where `keyOf` says which squares count as one. */
export function crowds(combatants, keyOf = String) {
  const found = new Map();
  for (const who of combatants) {
    const key = keyOf(who.at);
    if (!found.has(key)) found.set(key, []);
    found.get(key).push(who);
  }
  return [...found.values()];
}

/** Shows `squares` in a box of pixels. Where they lie far apart, a cell covers `span` squares. */
export class Camera {
  constructor(squares, crowd, width, height) {
    const { west, east, south, north } = boundsOf(squares);
    const room = (pixels) => Math.max(2, Math.floor((pixels - 2 * MARGIN) / SMALLEST_CELL) - 2);
    this.span = Math.max(
      1,
      Math.ceil((east - west) / room(width)),
      Math.ceil((north - south) / room(height)),
    );
    const [left, bottom] = this.cellOf([west, south]);
    const [right, top] = this.cellOf([east, north]);
    const fit = Math.min(
      (width - 2 * MARGIN) / (right - left + 1),
      (height - 2 * MARGIN) / (top - bottom + 1),
    );
    this.cell = clamp(fit, 1, LARGEST_TOKEN * (Math.ceil(Math.sqrt(crowd)) + 0.6));
    this.middle = [(left + right) / 2, (bottom + top) / 2];
    this.size = [width, height];
  }

  cellOf([x, y]) {
    return [Math.floor(x / this.span), Math.floor(y / this.span)];
  }

  /** The middle of a square's cell. North is up. */
  pointOf(square) {
    const [x, y] = this.cellOf(square);
    return [
      this.size[0] / 2 + (x - this.middle[0]) * this.cell,
      this.size[1] / 2 - (y - this.middle[1]) * this.cell,
    ];
  }

  squareAt([left, top]) {
    return [
      Math.round(this.middle[0] + (left - this.size[0] / 2) / this.cell) * this.span,
      Math.round(this.middle[1] - (top - this.size[1] / 2) / this.cell) * this.span,
    ];
  }

  /**
   * Each combatant's {x, y, radius, room} by id. `room` is the width that is free for its name.
   * Those who share a cell stand in rows.
   */
  spots(combatants) {
    const spots = new Map();
    const taken = new Set(combatants.map(({ at }) => String(this.cellOf(at))));
    for (const crowd of crowds(combatants, (square) => String(this.cellOf(square)))) {
      const [x, y] = this.pointOf(crowd[0].at);
      const columns = Math.ceil(Math.sqrt(crowd.length));
      const rows = Math.ceil(crowd.length / columns);
      const pitch = Math.min(LARGEST_TOKEN, (this.cell * 0.94) / columns);
      const [east, north] = this.cellOf(crowd[0].at);
      const free = (dx, dy) => !taken.has(String([east + dx, north + dy]));
      const fits = crowd.length === 1 && (this.cell > pitch + 34 || free(0, -1));
      const wide = [-1, 1].every((dx) => free(dx, 0) && free(dx, -1));
      crowd.forEach((who, place) => {
        const row = Math.floor(place / columns);
        const abreast = Math.min(columns, crowd.length - row * columns);
        spots.set(who.id, {
          x: x + ((place % columns) - (abreast - 1) / 2) * pitch,
          y: y + (row - (rows - 1) / 2) * pitch,
          radius: pitch * 0.45,
          room: fits ? this.cell * (wide ? 1.9 : 1) : 0,
        });
      });
    }
    return spots;
  }
}
