// @ts-check
// Monsters from stat blocks, pasted or in a file. The server reads them.

import { button, dropdown, hint, labelled, live, text } from "./controls.js";
import { attempt, form } from "./form.js";
import { filesInput, packed, upload } from "./operator.js";
import { counted, el, named } from "./parts/dom.js";
import { figuresOf } from "./parts/figures.js";

/** @import { Model } from "./types.d.ts" */
/** @typedef {{name: string, fields: Model, error: string, notes: string[], left_out: string[], caveats: string[]}} StatBlock */

const MOST_LISTED = 12;

/** @type {(block: StatBlock, add: (fields: Model) => void) => HTMLElement} */
function blockRow({ name, fields, error, notes, left_out, caveats }, add) {
  const sheet = { weapons: fields.weapons ?? [], items: [] };
  const weapons = sheet.weapons.map(
    (/** @type {Model} */ { name }) => `${name} ${figuresOf(sheet, name)}`,
  );
  const remarks = error
    ? [`It cannot be read: ${error}`]
    : [
        [`${fields.hp} hp`, ...weapons].join(", "),
        ...notes,
        left_out.length && `left out: ${left_out.join("; ")}`,
      ];
  return el(
    "li",
    {},
    el(
      "span",
      {},
      el("b", {}, named(name)),
      " ",
      el("small", {}, remarks.filter(Boolean).join(" · ")),
    ),
    !error &&
      button("Add", () => add(structuredClone({ ...fields, caveats })), {
        "aria-label": `Add ${name}`,
      }),
  );
}

/** @param {(fields: Model) => void} add */
export function statBlocksPanel(add) {
  /** @type {Model} */
  const asked = {};
  /** @type {[string, string][]} */
  let files = [];
  /** @type {StatBlock[]} */
  let blocks = [];
  const found = live(() => {
    const wanted = (asked.find ?? "").toLowerCase();
    const some = blocks.filter(({ name }) => name.toLowerCase().includes(wanted));
    return [
      el(
        "ul",
        { class: "orders" },
        some.slice(0, MOST_LISTED).map((block) => blockRow(block, add)),
      ),
      some.length > MOST_LISTED &&
        hint(`And ${counted(some.length - MOST_LISTED, "other")}: find one by name.`),
    ];
  });
  const find = text("Find by name", asked, "find");
  find.hidden = true;
  find.addEventListener("input", found.draw);
  const read = async () => {
    if (asked.pasted) files = [["the text", await packed(new Blob([asked.pasted]))]];
    if (!files.length) throw new Error("Paste some stat blocks, or choose a file.");
    blocks = await upload("drafts/bestiary", files, { style: asked.style });
    find.hidden = blocks.length <= MOST_LISTED && !asked.find;
    found.draw();
  };
  const placeholder = 'Goblin: AC 6; MV 6"; HD 1-1; hp 4; #AT 1; D 1-6';
  const pasted = text("Paste stat blocks", asked, "pasted", { rows: 3, type: null, placeholder });
  const chooser = filesInput((chosen) =>
    attempt(/** @type {HTMLElement} */ (made.querySelector("[role=alert]")), async () => {
      files = await chosen;
      asked.pasted = /** @type {HTMLTextAreaElement} */ (pasted.lastChild).value = "";
      await read();
    }),
  );
  const style = dropdown("Where a block does not show its style", asked, "style", [
    [undefined, "Go by the others"],
    ["old", "Old: AC descends, and a move is for a turn"],
    ["new", "New: AC ascends, and a move is for a round"],
  ]);
  const fields = [pasted, labelled("Or a bestiary's file, or its Markdown pages", chooser), style];
  const made = form(fields, [["Read the stat blocks", read]], "equal");
  return el("div", { class: "fields" }, made, find, found.node);
}
