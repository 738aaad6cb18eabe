// @ts-check
// A long list of abilities or conditions to add from, each with its line of help.

import { button, folded, hint, text } from "./controls.js";
import { coded, el } from "./parts/dom.js";
import { plainly, worded } from "./words.js";

/** What is typed in each picker, which lasts through a redraw. @type {Map<string, {words?: string}>} */
const searches = new Map();

/** @type {(summary: string, lines: [name: string, about: string][], add: (name: string) => unknown) => HTMLElement} */
export function picker(summary, lines, add) {
  const search = searches.get(summary) ?? {};
  searches.set(summary, search);
  const pick = (/** @type {string} */ name) => {
    searches.delete(summary); // which folds it
    add(name);
  };
  const rows = lines
    .toSorted(([one], [other]) => one.localeCompare(other))
    .map(([name, about]) =>
      el(
        "li",
        {},
        el("span", {}, el("b", {}, worded(name)), " ", el("small", {}, coded(plainly(about)))),
        button("Add", () => pick(name), { "aria-label": `Add ${worded(name)}` }),
      ),
    );
  const none = hint("None has those words.");
  const filter = () => {
    const wanted = (search.words ?? "").toLowerCase();
    for (const row of rows) row.hidden = !row.firstChild.textContent.toLowerCase().includes(wanted);
    none.hidden = rows.some(({ hidden }) => !hidden);
  };
  const find = text("Find by any word", search, "words");
  find.addEventListener("input", filter);
  filter();
  return folded(summary, search, find, el("ul", { class: "orders picker" }, rows), none);
}
