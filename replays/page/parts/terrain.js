// @ts-check
// The map, under the tokens. It is drawn once, in squares, and the camera only moves it.

import { el, fill, svg } from "./dom.js";

/** @import { AnyCamera } from "./types.d.ts" */

/** Each mark's name, and what is drawn on a square that is 1 across. */
export const TERRAIN = new Map([
  [".", ["floor", ""]],
  ["#", ["wall", ""]],
  ["+", ["shut door", "M.14 .14H.86V.86H.14zM.5 .14V.86"]],
  ["/", ["open door", "M.14 .36V.14H.36M.64 .14H.86V.36M.86 .64V.86H.64M.36 .86H.14V.64"]],
  ["~", ["rough", "M.12 .38q.19 -.2 .38 0t.38 0M.12 .7q.19 -.2 .38 0t.38 0"]],
  ["=", ["cover", "M.12 .34H.88V.66H.12zM.38 .34V.66M.62 .34V.66"]],
  [">", ["way out", "M.24 .26L.48 .5L.24 .74M.52 .26L.76 .5L.52 .74"]],
]);

const classOf = (/** @type {string} */ name) => name.replace(" ", "-");

/** @type {(name: string, glyph: string) => SVGElement} */
const tile = (name, glyph) =>
  svg(
    "g",
    { class: `tile ${classOf(name)}` },
    svg("rect", { width: 1, height: 1 }),
    svg("path", { d: glyph }),
  );

/** A mark's picture and name. */
export function keyTo(/** @type {string} */ mark) {
  const [name, glyph] = TERRAIN.get(mark) ?? [mark, ""];
  const picture = svg("svg", { viewBox: "0 0 1 1", "aria-hidden": "true" }, tile(name, glyph));
  return el("span", { class: "key" }, picture, name);
}

/** For each mark, a path around its squares, a run at a time. */
function outlines(/** @type {string[]} */ rows) {
  const paths = new Map();
  rows.forEach((row, y) => {
    for (const { 0: run, index } of row.matchAll(/([^.])\1*/g))
      paths.set(run[0], `${paths.get(run[0]) ?? ""}M${index} ${y}h${run.length}v1H${index}z`);
  });
  return paths;
}

export class Terrain {
  /** @type {string[] | undefined} */
  #rows;
  #squares = svg("g");
  legend = el("span", { class: "keys" });
  node = svg(
    "svg",
    { class: "terrain", "aria-hidden": "true" },
    [...TERRAIN.values()].map(([name, glyph]) =>
      svg(
        "pattern",
        { id: `tile-${classOf(name)}`, width: 1, height: 1, patternUnits: "userSpaceOnUse" },
        tile(name, glyph),
      ),
    ),
    this.#squares,
  );

  /** @type {(rows: string[] | undefined, camera: AnyCamera) => void} */
  show(rows, camera) {
    if (rows !== this.#rows) this.#draw(rows ?? []);
    this.#rows = rows;
    if (!rows) return;
    const [left, top, cell] = camera.boxOf([0, rows.length - 1]);
    this.#squares.setAttribute("transform", `translate(${left} ${top}) scale(${cell})`);
  }

  #draw(/** @type {string[]} */ rows) {
    const paths = outlines(rows);
    const marks = [...TERRAIN].filter(([mark]) => paths.has(mark));
    fill(
      this.#squares,
      svg("rect", { class: "floor", width: rows[0]?.length ?? 0, height: rows.length }),
      marks.map(([mark, [name, glyph]]) =>
        svg("path", {
          "data-mark": mark,
          d: paths.get(mark),
          ...(glyph ? { fill: `url(#tile-${classOf(name)})` } : { class: classOf(name) }),
        }),
      ),
    );
    fill(
      this.legend,
      marks.filter(([, [, glyph]]) => glyph).map(([mark]) => keyTo(mark)),
    );
  }
}
