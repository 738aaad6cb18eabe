// What a ruled action does: any number of deeds, each damage, healing or an effect.

import { dropdown, group, numberInput, switched } from "./forms.js";
import { el } from "./parts/dom.js";

export function targetInput(view, label = "Target") {
  return dropdown(
    label,
    [...view.combatants.values()].map(({ id }) => [id, view.nameOf(id)]),
  );
}

export const effectInput = (view) =>
  dropdown(
    "Effect",
    view.effects.map((effect) => [effect, effect]),
  );

export const pointsInput = () => numberInput("Hit points", { min: 1, required: true });

export function deedsInput(view) {
  const deeds = new Set();
  const list = el("div", { class: "fields" });
  const add = () => {
    const target = targetInput(view);
    const kinds = dropdown("Does", [
      ["damage", "Damage"],
      ["heal", "Healing"],
      ["effect", "An effect"],
    ]);
    const what = switched(kinds, (kind) =>
      group({ [kind]: kind === "effect" ? effectInput(view) : pointsInput() }),
    );
    const read = () => ({ target: target.read(), ...what.read() });
    const drop = () => deeds.delete(read) && row.remove();
    const row = el(
      "div",
      { class: "seat" },
      target.node,
      what.node,
      el("button", { type: "button", class: "plain", onclick: drop }, "Remove"),
    );
    deeds.add(read);
    list.append(row);
    row.querySelector("select").focus();
  };
  const button = el("button", { type: "button", onclick: add }, "Add damage, healing or an effect");
  return {
    node: el("div", { class: "fields" }, list, button),
    read: () => [...deeds].map((read) => read()),
  };
}
