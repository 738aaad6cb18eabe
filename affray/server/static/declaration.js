// The form for one declaration. All that it offers comes from the engine's menus.

import { deedsInput } from "./deeds.js";
import {
  chips,
  dropdown,
  group,
  numberInput,
  squareInput,
  switched,
  textInput,
  tick,
  worded,
} from "./forms.js";
import { figuresOf, signed } from "./parts/roster.js";

const LISTS = ["goals"]; // the options whose value is a list

/** A menu for each weapon, as asking for the one picked would give a sealed choice away. */
export async function menusFor(client, actor) {
  const inHand = await client.get("menu", { actor });
  const others = inHand.weapons.filter((weapon) => weapon !== inHand.weapon);
  return [
    inHand,
    ...(await Promise.all(others.map((weapon) => client.get("menu", { actor, weapon })))),
  ];
}

const isFlag = (values) => values.length === 1 && values[0] === true;

/** What the fight's own options say of a style or a goal. */
function termsOf({ styles, goals }, option, value) {
  if (option === "goals") return `costs ${goals[value]}`;
  if (option !== "style") return "";
  const { roll, size } = styles[value];
  return [roll && `roll ${signed(roll)}`, size && `die ${signed(size)}`].filter(Boolean).join(", ");
}

function optionInput(rules, option, values, was) {
  if (LISTS.includes(option))
    return chips(
      worded(option),
      values.map((value) => [value, value, termsOf(rules, option, value)]),
      was ?? [],
      values.length,
    );
  if (isFlag(values)) return tick(worded(option), was === true);
  const text = (value) => {
    const terms = termsOf(rules, option, value);
    return value === true ? "in full" : terms ? `${value} (${terms})` : value;
  };
  const input = dropdown(
    worded(option),
    [[null, "–"], ...values.map((value) => [value, text(value)])],
    was,
  );
  input.node.classList.toggle("wide", option === "style");
  return input;
}

function targetsInput(view, menu, was = []) {
  const near = new Set(menu.in_reach);
  const enemies = view.inOrder(menu.targets);
  const ordered = [true, false].flatMap((close) => enemies.filter((id) => near.has(id) === close));
  const options = ordered.map((id) => [
    id,
    view.nameOf(id),
    `${view.combatants.get(id)?.hp} hp${near.has(id) ? "" : ", far"}`,
  ]);
  let picked = was.filter((id) => ordered.includes(id));
  const picker = (several) => {
    const most = several ? menu.max_targets : 0;
    const { node, inputs, read } = chips(
      several ? "Targets" : "Target",
      options,
      picked.length ? picked : ordered.slice(0, 1),
      most,
    );
    node.classList.add("targets");
    node.addEventListener("change", () => (picked = [read()].flat()));
    node.addEventListener("token", (event) => {
      if (!inputs.has(event.detail)) return;
      inputs.get(event.detail).click();
      event.preventDefault();
    });
    return { node, read: () => [read()].flat() };
  };
  if (menu.max_targets === 1 || ordered.length === 1) return picker(false);
  return switched(tick(`Several targets, up to ${menu.max_targets}`, picked.length > 1), picker);
}

function itemInput(view, menu) {
  const items = new Set(menu.targets.flatMap((id) => view.combatants.get(id)?.items ?? []));
  const snatches = Object.values(menu.options).flat().includes("snatch");
  return (
    snatches &&
    items.size > 0 &&
    dropdown("Item to snatch", [[null, "–"], ...[...items].map((item) => [item, item])])
  );
}

function actionInput(view, menu, action, was) {
  const isGM = view.role === "gm";
  const main = group({
    targets: action === "attack" && targetsInput(view, menu, was.targets),
    to:
      action === "move" &&
      squareInput(
        `To, ${menu.max_steps} squares a round,`,
        was.to ?? view.combatants.get(menu.actor).at,
      ),
    note:
      action === "other" &&
      textInput("What it does, for the GM to rule on", {
        maxlength: 4000,
        required: true,
        value: was.note,
      }),
    does: action === "other" && isGM && deedsInput(view),
  });
  // The menu tries options one at a time, and in an attack one may make way for another.
  const offered = Object.entries(menu.options).filter(
    ([option]) => action === "attack" || menu.goes_with[option].includes(action),
  );
  const inputs = (flags) =>
    Object.fromEntries(
      offered
        .filter(([, values]) => isFlag(values) === flags)
        .map(([option, values]) => [option, optionInput(view.rules, option, values, was[option])]),
    );
  const flags = group(inputs(true), "ticks");
  const options = group(
    {
      ...inputs(false),
      item: action === "attack" && itemInput(view, menu),
      modifier: action === "attack" && isGM && numberInput("Modifier"),
    },
    "columns",
  );
  main.node.append(flags.node, options.node);
  // A seal is over the declaration as it is logged, without defaults such as a modifier of 0.
  const read = () =>
    Object.entries({ action, ...main.read(), ...flags.read(), ...options.read() }).filter(
      ([, value]) => value !== 0,
    );
  return { node: main.node, read: () => Object.fromEntries(read()) };
}

/** `was` is a declaration to start from, as far as the menus still offer it. */
export function declarationInput(view, menus, was = {}) {
  const withMenu = (menu) => {
    const actions = menu.actions.map((action) => [action, worded(action)]);
    const choice = chips("Action", actions, [was.action, menu.actions[0]]);
    const { node, read } = switched(choice, (action) =>
      actionInput(view, menu, action, action === was.action ? was : {}),
    );
    return { node, read: () => (menu === menus[0] ? read() : { ...read(), weapon: menu.weapon }) };
  };
  if (menus.length === 1) return withMenu(menus[0]);
  const weapons = menus.map((menu) => [
    menu,
    menu.weapon,
    figuresOf(view.combatants.get(menu.actor), menu.weapon),
  ]);
  return switched(
    chips("Weapon", weapons, [menus.find(({ weapon }) => weapon === was.weapon), menus[0]]),
    withMenu,
  );
}

/** A declaration in a few words. */
export function summary(view, { action, targets = [], to, note, does, ...options }) {
  const rest = Object.entries(options).map(([option, value]) =>
    value === true ? option : `${option} ${value}`,
  );
  const doing = [
    action ?? (targets.length ? "attack" : "hold"),
    targets.map(view.nameOf).join(", "),
    to && `to ${to.join(", ")}`,
    note,
  ];
  return [doing.filter(Boolean).join(" "), ...rest].join(" · ");
}
