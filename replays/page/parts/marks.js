// @ts-check
// What a form is about to do, drawn on the ground: its reach, area, path, square and targets.

import { svg } from "./dom.js";
import { boxesOf } from "./zones.js";

/** @import { AnyCamera, Marks, Spot, Square } from "./types.d.ts" */

/** @type {(marks: Marks, camera: AnyCamera, spots: Map<string, Spot>) => unknown[]} */
export function drawnMarks(marks, camera, spots) {
  const { actor = "", targets = [], square, path = [], reach = [], area = [] } = marks;
  /** @type {(name: string, squares: Square[]) => unknown} */
  const shaded = (name, squares) =>
    squares.length > 0 && svg("path", { class: name, d: boxesOf(squares, camera) });
  /** @type {(name: string, id: string) => unknown} */
  const ring = (name, id) => {
    const spot = spots.get(id);
    return (
      spot &&
      svg("circle", {
        class: name,
        "data-id": id,
        cx: spot.x,
        cy: spot.y,
        r: spot.radius * 1.2 + 2,
      })
    );
  };
  const points = path.map((at) => camera.pointOf(at));
  const [cx, cy] = points.at(-1) ?? [];
  return [
    shaded("reach", reach),
    shaded("area", area),
    shaded("picked", square ? [square] : []),
    path.length > 1 && [
      svg("polyline", { class: "path", points: points.join(" ") }),
      svg("circle", { class: "stop", cx, cy, r: 5 }),
    ],
    ring("actor", actor),
    targets.map((id) => ring("aimed", id)),
  ];
}
