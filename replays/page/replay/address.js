// @ts-check
// The address says which line is shown and who is followed: `#line-12&follow=ayla`.

import { el, fill, named } from "../parts/dom.js";
import { Stage } from "../parts/stage.js";

/** @import { Chronicle } from "../parts/chronicle.js" */

const SETTLING = 150; // milliseconds: browsers limit how often the address may change

function addressed() {
  const parts = new URLSearchParams(location.hash.slice(1));
  const line = [...parts.keys()].find((key) => key.startsWith("line-"))?.slice("line-".length);
  return { line, follow: parts.get("follow") };
}

/**
 * A stage that keeps in step with the address, and a `notice` for an address that does not fit.
 * With no line in the address it shows line `first`.
 * @param {Chronicle} chronicle
 * @param {{explain: Function, first: number, signal?: AbortSignal}} options
 */
export function addressedStage(chronicle, { explain, first, signal }) {
  const notice = el("p", { id: "astray", class: "notice doubt", role: "status" });
  let timer = 0;
  /** @type {(number: number) => string} */
  const linkTo = (number) =>
    `#line-${number}${stage.selected === null ? "" : `&follow=${encodeURIComponent(stage.selected)}`}`;
  const present = () => linkTo(chronicle.lines[stage.index].number);
  let unwritten = "";
  const settle = () => {
    clearTimeout(timer);
    if (unwritten) history.replaceState(null, "", unwritten);
    unwritten = "";
  };
  const write = (jumped = false) => {
    fill(notice);
    if (jumped) {
      settle(); // Back comes to the line that was left
      if (present() !== location.hash) history.pushState(null, "", present());
    } else {
      clearTimeout(timer);
      unwritten = present();
      timer = setTimeout(settle, SETTLING);
    }
  };
  /** Every link to a line names whoever is followed now. */
  const relink = () => {
    for (const link of document.querySelectorAll("a[href^='#line-']"))
      link.setAttribute("href", linkTo(Number(link.getAttribute("href")?.match(/\d+/))));
  };
  /** @type {any} */
  const options = {
    linkTo,
    explain,
    moved: (/** @type {object} */ _, /** @type {boolean} */ jumped) => write(jumped),
    followed: () => {
      relink();
      write();
    },
  };
  /** @type {any} */
  const stage = new Stage(options);

  function read() {
    const { line = String(first), follow } = addressed();
    const index = chronicle.indexOf(Number(line));
    const [shown, last] = [chronicle.lines[index].number, chronicle.lines[chronicle.last].number];
    const isKnown = chronicle.tracks.has(follow);
    unwritten = "";
    stage.timeline.pause();
    stage.selected = isKnown ? follow : null;
    stage.load(chronicle, index);
    relink();
    fill(
      notice,
      shown !== Number(line) && [
        ["There is no event at line ", named(line.slice(0, 20)), `, so this is line ${shown}. `],
        `The last is ${last}. `,
      ],
      follow !== null && !isKnown && ["Nobody in this fight has the id ", named(follow), "."],
    );
  }

  addEventListener("hashchange", read, { signal });
  signal?.addEventListener("abort", () => {
    clearTimeout(timer);
    stage.timeline.pause();
  });
  return { stage, notice, read };
}
