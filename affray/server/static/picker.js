// @ts-check
// A long list of abilities or conditions to add from, each with its line of help.

import { button, folded, hint, text } from "./controls.js";
import { coded, el } from "./parts/dom.js";
import { plainly, worded } from "./words.js";

/** @type {(summary: string, lines: [name: string, about: string][], add: (name: string) => unknown) => HTMLElement} */
export function picker(summary, lines, add) {
  const rows = lines
    .toSorted(([one], [other]) => one.localeCompare(other))
    .map(([name, about]) =>
      el(
        "li",
        {},
        el("span", {}, el("b", {}, worded(name)), " ", el("small", {}, coded(plainly(about)))),
        button("Add", () => add(name), { "aria-label": `Add ${worded(name)}` }),
      ),
    );
  const asked = { words: "" };
  const none = Object.assign(hint("None has those words."), { hidden: true });
  const find = text("Find by any word", asked, "words");
  find.addEventListener("input", () => {
    const wanted = (asked.words ?? "").toLowerCase();
    for (const row of rows) row.hidden = !row.firstChild.textContent.toLowerCase().includes(wanted);
    none.hidden = rows.some(({ hidden }) => !hidden);
  });
  return folded(summary, asked, find, el("ul", { class: "orders picker" }, rows), none);
}
