// The ground: tokens on their squares, this round's movement, and who does what to whom.

import { Camera } from "./camera.js";
import { parties } from "./chronicle.js";
import { clamp, el, fill, setVars, svg } from "./dom.js";
import { asShown } from "./fold.js";
import { drawnMarks } from "./marks.js";
import { Terrain } from "./terrain.js";
import { letters, makeToken, spaced, updateToken } from "./token.js";
import { drawnZones } from "./zones.js";
import { EvenCamera, frameAround, Zoom } from "./zoom.js";

const LETTER = 8; // pixels
const READABLE_SQUARE = 20; // pixels
const BEND = 0.3;
// Rolls made by the one whom a blow is aimed at, so the arrow points at the roller.
const DEFENSES = /(save|resist|defense)$/;

/** A curved arrow between two spots, from the edge of one to the edge of the other. */
function arrow(from, to) {
  const angle = Math.atan2(to.y - from.y, to.x - from.x);
  const edge = (spot, turn) => [
    spot.x + Math.cos(turn) * spot.radius,
    spot.y + Math.sin(turn) * spot.radius,
  ];
  const [x1, y1] = edge(from, angle - BEND * 2);
  const [x2, y2] = edge(to, angle + Math.PI + BEND * 2);
  const lift = BEND * Math.min(120, Math.hypot(to.x - from.x, to.y - from.y));
  const [cx, cy] = [(x1 + x2) / 2 + Math.sin(angle) * lift, (y1 + y2) / 2 - Math.cos(angle) * lift];
  const heading = (Math.atan2(y2 - cy, x2 - cx) * 180) / Math.PI;
  return svg(
    "g",
    { class: "blow" },
    svg("path", { class: "shaft", d: `M${x1} ${y1}Q${cx} ${cy} ${x2} ${y2}` }),
    svg("path", {
      class: "head",
      d: "M2 0l-11 -5.5v11z",
      transform: `translate(${x2} ${y2}) rotate(${heading})`,
    }),
  );
}

/** The figure that floats over a token, as [class, text]. `was` is its combatant until then. */
function callout(event, was) {
  if (event.type === "damaged" && "amount" in event) return ["hurt", `−${event.amount}`];
  if (event.type === "healed" && "amount" in event) return ["helped", `+${event.hp === undefined ? event.amount : event.hp - was.hp}`];
  if (event.type === "rolled" && event.faces) {
    const dice = event.dice?.replace(/^1d/, "d") ?? "dice";
    return ["rolled", `${dice}: ${event.faces.slice(0, 6).join(" ")}`];
  }
  if (event.type === "condition_gained") return ["rolled", letters(spaced(event.effect), 16)];
  if (event.type === "used") return ["used", letters(spaced(event.ability), 20)];
  return null;
}

export class Ground {
  #tokens = new Map();
  #shown = null;
  #camera = null;
  #marks = {};
  #terrain = new Terrain();
  #layers = Object.fromEntries(
    ["grid", "zones", "marks", "trails", "tokens", "blows", "names", "callout"].map((name) => [
      name,
      svg("g", { class: `${name}-layer` }),
    ]),
  );
  #scale = el("span", { class: "scale", "aria-hidden": "true" });

  /** `pick(id, square)` hears of a click on a token, and `point(square)` of one beside it. */
  constructor({ pick, point }) {
    this.pick = pick;
    const label = "The ground. The list of combatants gives each one's square.";
    const onclick = ({ target, clientX, clientY }) => {
      const { left, top } = this.node.getBoundingClientRect();
      if (!target.closest(".token")) point(this.#camera.squareAt([clientX - left, clientY - top]));
    };
    const picture = svg(
      "svg",
      { role: "img", "aria-label": label, onclick },
      Object.values(this.#layers),
    );
    this.zoom = new Zoom(picture, {
      camera: () => this.#camera,
      focus: () => this.#whereIs(this.#marks.actor ?? this.#shown[2]),
      redraw: () => this.#redraw(),
    });
    const bar = el("div", { class: "below" }, this.#scale, this.zoom.node);
    this.node = el("div", { class: "ground" }, this.#terrain.node, picture, bar);
    new ResizeObserver(() => this.#redraw()).observe(this.node);
  }

  /** Show what a form is about to do. */
  mark(marks) {
    this.#marks = marks;
    this.#redraw();
  }

  #redraw() {
    if (this.#shown) this.show(...this.#shown);
  }

  #whereIs(id) {
    const [chronicle, index] = this.#shown;
    return chronicle.combatant(id, index)?.at;
  }

  show(chronicle, index, selected) {
    this.#shown = [chronicle, index, selected];
    if (!this.node.clientWidth) return;
    const combatants = chronicle.combatants(index);
    const line = chronicle.lines[index];
    const moves = chronicle.lines
      .slice(line.round?.index ?? 0, index + 1)
      .map(({ event }) => event)
      .filter(({ type, steps }) => type === "moved" && steps > 0);
    const rows = chronicle.map(index);
    this.#camera = this.#aim(chronicle, rows, combatants, moves, line.event.type === "moved");
    const spots = this.#camera.spots();
    const hueOf = (id) => chronicle.hueOf(chronicle.combatant(id, index)?.side);
    this.node.classList.toggle("mapped", Boolean(rows));
    this.node.classList.toggle("held", Boolean(this.zoom.frame || this.zoom.brush));
    this.node.classList.toggle("picking", Boolean(this.#marks.picking));
    this.#terrain.show(rows, this.#camera);
    this.#drawGrid();
    fill(this.#layers.zones, drawnZones(chronicle.zones(index), this.#camera));
    const square = ["used", "ground_changed"].includes(line.event.type) ? line.event.at : undefined;
    fill(this.#layers.marks, drawnMarks({ square, ...this.#marks }, this.#camera, spots));
    this.#drawTokens(chronicle, combatants, spots, selected);
    this.#drawTrails(moves, spots, hueOf);
    const event = asShown(line.event);
    this.#drawAction(event, chronicle.combatant(event.who, index - 1), spots);
  }

  /** The widest view in which tokens can be read: the fight's, this round's, or this moment's. */
  #aim(chronicle, rows, combatants, moves, moving) {
    const size = [this.node.clientWidth, this.node.clientHeight];
    const even = (frame) => new EvenCamera(frame, combatants, size);
    if (this.zoom.frame) return even(this.zoom.frame);
    const present = combatants.filter(({ status }) => status !== "fled");
    const squares = (present.length ? present : combatants).map(({ at }) => at);
    const walked = [...squares, ...moves.map(({ origin }) => origin)];
    if (rows) {
      const map = frameAround([[0, 0], [rows[0].length - 1, rows.length - 1]], 0.1, size);
      if (map.cell >= READABLE_SQUARE || !squares.length || this.zoom.brush) return even(map);
      const frames = [chronicle.corners, walked].map((some) => frameAround(some, 3, size));
      const near = frames.find(({ cell }) => cell >= READABLE_SQUARE) ?? frames[1];
      return even(near.cell > map.cell ? near : map);
    }
    if (!squares.length) return even(frameAround([[0, 0]], 4, size));
    const camera = (some) => new Camera(some, combatants, ...size);
    const whole = camera(chronicle.corners);
    if (whole.span === 1 && whole.readable) return whole;
    const round = camera(walked);
    const fitting = (moving || round.readable ? round : camera(squares)).stretch();
    // A cell of several squares would blur what is aimed at.
    const [{ picking, actor }, exact] = [this.#marks, frameAround(squares, 1, size)];
    const isAiming = picking || (actor && exact.cell >= READABLE_SQUARE);
    return isAiming && fitting.span > 1 ? even(exact) : fitting;
  }

  #drawGrid() {
    const { axes, span, size, stretched } = this.#camera;
    const d = [
      ...axes[0].edges.map((left) => `M${Math.round(left) + 0.5} 0V${size[1]}`),
      ...axes[1].edges.map((top) => `M0 ${Math.round(top) + 0.5}H${size[0]}`),
    ].join("");
    fill(this.#layers.grid, svg("path", { class: "grid", d }));
    fill(
      this.#scale,
      `North is up · a cell is ${(5 * span).toLocaleString("en")} ft`,
      stretched && " · crowded ones are drawn larger",
      this.#terrain.legend,
    );
  }

  #drawTokens(chronicle, combatants, spots, selected) {
    const sides = new Map(combatants.map(({ id, side }) => [id, side]));
    for (const [id, { node, side }] of this.#tokens) {
      if (sides.get(id) !== side && this.#tokens.delete(id)) node.remove();
    }
    const names = [];
    for (const who of combatants) {
      const { node, token, title } = this.#tokens.get(who.id) ?? this.#addToken(who, chronicle);
      const { x, y, radius, room } = spots.get(who.id);
      setVars(node, { x: `${x}px`, y: `${y}px`, zoom: radius / 20 });
      updateToken(token, who);
      token.classList.toggle("selected", who.id === selected);
      const health = who.fate || (who.health ?? `${who.hp} of ${who.max_hp} hp`);
      fill(title, `${who.name}: ${health}, at ${who.at.join(", ")}`);
      if (room > 5 * LETTER) {
        const short = letters(who.name, Math.floor(room / LETTER));
        names.push(
          svg(
            "text",
            { class: "name", x, y: y + radius + 16 },
            short === who.name ? short : `${short}…`,
          ),
        );
      }
    }
    fill(this.#layers.names, names);
  }

  #addToken(who, chronicle) {
    const [token, title] = [makeToken(who, chronicle), svg("title")];
    const node = svg(
      "g",
      { class: "placed", "data-id": who.id, onclick: () => this.pick(who.id, this.#whereIs(who.id)) },
      title,
      token,
    );
    this.#layers.tokens.append(node);
    return this.#tokens.set(who.id, { node, token, title, side: who.side }).get(who.id);
  }

  #drawTrails(moves, spots, hueOf) {
    const paths = new Map();
    for (const { who, origin, path = [] } of moves) {
      const points = [origin, ...path.slice(0, -1)].map((at) => this.#camera.pointOf(at));
      paths.set(who, [...(paths.get(who) ?? []), ...points]);
    }
    const trails = [...paths]
      .filter(([id]) => spots.has(id))
      .map(([id, points]) => {
        const [[cx, cy], { x, y }] = [points[0], spots.get(id)];
        const line = svg("polyline", { class: "shaft", points: [...points, [x, y]].join(" ") });
        return svg(
          "g",
          { class: `trail ${hueOf(id)}` },
          line,
          svg("circle", { class: "head", cx, cy, r: 4 }),
        );
      });
    fill(this.#layers.trails, trails);
  }

  #drawAction(event, was, spots) {
    const { actor, targets } = parties(event);
    for (const [id, { token }] of this.#tokens) token.classList.toggle("acting", id === actor);
    const aimed =
      spots.has(actor) && event.type !== "moved"
        ? targets.filter((id) => id !== actor && spots.has(id))
        : [];
    const ends = (id) => (DEFENSES.test(event.purpose ?? "") ? [id, actor] : [actor, id]);
    fill(
      this.#layers.blows,
      aimed.map((id) => arrow(...ends(id).map((end) => spots.get(end)))),
    );
    fill(this.#layers.callout);
    const [name, text] = callout(event, was) ?? [];
    if (name && spots.has(event.who)) {
      const { x, y, radius } = spots.get(event.who);
      const half = 9 + text.length * 4.6;
      const [left, top] = [
        clamp(x, half, this.#camera.size[0] - half),
        Math.max(14, y - radius - 9),
      ];
      const badge = svg("rect", {
        x: left - half,
        y: top - 12,
        width: 2 * half,
        height: 24,
        rx: 12,
      });
      fill(
        this.#layers.callout,
        svg("g", { class: `callout ${name}` }, badge, svg("text", { x: left, y: top + 5 }, text)),
      );
    }
  }
}
