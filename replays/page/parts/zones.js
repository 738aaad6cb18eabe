// @ts-check
// Conditions that lie on squares, such as a web: which there are, and how they are drawn.

import { svg } from "./dom.js";
import { spaced } from "./token.js";

/** @import { AnyCamera, Rules, Square, Zone } from "./types.d.ts" */

/** @type {(from: number, to: number) => number[]} */
const between = (from, to) =>
  Array.from({ length: Math.abs(to - from) + 1 }, (_, step) => Math.min(from, to) + step);

/** Those that are there from the start, numbered from -1 down. @type {(rules: Rules) => Zone[]} */
export const laidZones = ({ zones = [] }) =>
  zones.map(({ effect, at, to = at }, place) => ({
    zone: -1 - place,
    effect,
    squares: between(at[0], to[0]).flatMap((x) =>
      between(at[1], to[1]).map((y) => /** @type {Square} */ ([x, y])),
    ),
  }));

/** An SVG path around each of these squares. @type {(squares: Square[], camera: AnyCamera) => string} */
export const boxesOf = (squares, camera) =>
  squares
    .map((at) => camera.boxOf(at))
    .map(([left, top, width, height]) => `M${left} ${top}h${width}v${height}H${left}z`)
    .join("");

/** Each is named in its north-west corner. @type {(zones: Zone[], camera: AnyCamera) => unknown[]} */
export const drawnZones = (zones, camera) =>
  zones.map(({ effect, squares }) => {
    const [corner] = squares.toSorted(([x1, y1], [x2, y2]) => y2 - y1 || x1 - x2);
    const [left, top] = camera.boxOf(corner);
    return svg(
      "g",
      { class: "zone" },
      svg("path", { d: boxesOf(squares, camera) }),
      svg("text", { x: left + 3, y: top + 11 }, spaced(effect)),
    );
  });
