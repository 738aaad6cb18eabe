// A combatant's token: its side's colour and shape, its initials, and a ring of hit points.

import { setVars, svg } from "./dom.js";

const MOST_COMPARED = 200; // with more combatants, no token's letters can be read anyway

/** The first `most` characters as a reader counts them, so that no accent or emoji is split. */
export function letters(text, most) {
  const all = Intl.Segmenter
    ? [...new Intl.Segmenter().segment(text)].map((part) => part.segment)
    : [...text];
  return all.slice(0, most).join("");
}

/** "magic missile" for "magic_missile". */
export const spaced = (word) => word.replaceAll("_", " ");

const parted = new Map(); // every name is compared with every other

/** A name as its first letter, the rest of its stem, and any number at its end. */
function partsOf(name) {
  if (parted.has(name)) return parted.get(name);
  const plain = name.normalize().replace(/^[\p{P}\p{Sm}\s]+/u, "") || name;
  const first = letters(plain, 1);
  const [, rest, number = ""] = plain.slice(first.length).match(/^(.*?)(?:[\s#(-]*(\d+)\)?)?$/s);
  return parted.set(name, { first: first.toUpperCase(), rest, number: number.slice(-3) }).get(name);
}

/** The letters that may follow a name's first: that of its last word, and then any other. */
function secondsOf({ first, rest }) {
  if (!/^\p{Lu}/u.test(first)) return [];
  const all = [...rest.matchAll(/([\s_-]?)([\p{Ll}\p{Lu}]\p{M}*)/gu)];
  return [...all.filter(([, gap]) => gap).slice(-1), ...all].map(([, , letter]) => letter);
}

/**
 * "G12" for "goblin-12", or "Go12" where there are ghouls too, "Ay" for "ayla" and "Gc" for
 * "goblin chief". Of names that would have the same letters, the later takes others.
 */
function initials(name, chronicle) {
  const own = partsOf(name);
  const ids = chronicle.tracks.size <= MOST_COMPARED ? [...chronicle.tracks.keys()] : [];
  const rivals = ids
    .map((id) => partsOf(chronicle.nameOf(id)))
    .filter(({ first, number }) => first === own.first && !number === !own.number);
  const seconds = new Map();
  for (const one of [...rivals, own]) {
    const taken = [...seconds.values()];
    if (!seconds.has(one.rest))
      seconds.set(one.rest, secondsOf(one).find((letter) => !taken.includes(letter)) ?? "");
  }
  return own.first + (own.number && seconds.size === 1 ? "" : seconds.get(own.rest)) + own.number;
}

/** A token of radius 20. Every other side is square, so that colour is not the only sign. */
export function makeToken(who, chronicle) {
  const round = chronicle.sides.indexOf(who.side) % 2 === 0;
  const outline = (name, half) => {
    const r = round ? half : half - 9;
    const turn = (x, y) => `A${r} ${r} 0 0 1 ${x} ${y}`;
    const flat = half - r;
    const d = `M0 ${-half}H${flat}${turn(half, -flat)}V${flat}${turn(flat, half)}H${-flat}${turn(-half, flat)}V${-flat}${turn(-flat, -half)}z`;
    return svg("path", { class: name, d, pathLength: 100 });
  };
  const mark = initials(who.name, chronicle);
  return svg(
    "g",
    { class: `token ${chronicle.hueOf(who.side)}` },
    [outline("halo", 22.5), outline("track", 18), outline("life", 18), outline("body", 14.5)],
    svg("text", { class: ["mark", "mark long", "mark longest"][Math.min(2, Math.max(0, mark.length - 2))] }, mark),
    svg("path", { class: "slash", d: "M-13 13L13 -13" }),
    svg("circle", { class: "ailing", cx: 14, cy: -14, r: 5 }),
  );
}

// How much of its ring is drawn for one whose hit points are hidden.
const LOOKS = { unhurt: 1, hurt: 2 / 3, "badly hurt": 1 / 3, down: 0 };

export const lifeOf = ({ hp, max_hp, health }) => (hp === null ? LOOKS[health] : hp / (max_hp || 1));

export function updateToken(token, who) {
  token.dataset.status = who.status;
  token.classList.toggle("helpless", who.helpless);
  token.classList.toggle("rising", who.rises !== 0);
  token.classList.toggle("afflicted", who.conditions.length > 0);
  // The ring is 100 long, and a whole one overlaps itself so that no seam shows.
  setVars(token, { life: 101 * lifeOf(who) });
}
