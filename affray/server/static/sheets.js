// @ts-check
// The whole sheet of each of a seat's own combatants.

import { el, fill, named } from "./parts/dom.js";
import { wholeSheet } from "./parts/figures.js";

/** @import { Table } from "./table.js" */

export class Sheets {
  node = el("div", { class: "fields sheets" });

  constructor(/** @type {Table} */ table) {
    this.table = table;
  }

  show() {
    const { view, chronicle } = this.table;
    const sheets = view.everyone
      .filter(({ yours }) => yours)
      .map(({ id }) => [
        el("h3", {}, named(view.nameOf(id))),
        wholeSheet(chronicle.combatant(id), chronicle.rules),
      ]);
    fill(this.node, sheets);
  }
}
