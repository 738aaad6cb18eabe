// The GM steps in. Each act is a few fields, and the engine says whether they will do.

import { effectInput, pointsInput, targetInput } from "./deeds.js";
import {
  dropdown,
  form,
  group,
  numberInput,
  squareInput,
  switched,
  textInput,
  worded,
} from "./forms.js";
import { el, fill } from "./parts/dom.js";

const pairs = (words) => [...new Set(words)].map((word) => [word, word]);
const mapped = ({ node, read }, change) => ({ node, read: () => change(read()) });

function newcomer(view) {
  const required = { required: true };
  const sheet = group(
    {
      id: textInput("Id", required),
      name: textInput("Name"),
      side: textInput("Side", required),
      hp: pointsInput(),
      speed: numberInput("Speed"),
      ...Object.fromEntries(
        view.stats.map((stat) => [
          stat,
          numberInput(stat.length > 2 ? worded(stat) : stat.toUpperCase()),
        ]),
      ),
    },
    "columns",
  );
  const weapon = group(
    {
      name: textInput("Weapon"),
      damage: textInput("Its damage", { placeholder: "1d8" }),
      reach: numberInput("Reach"),
      range: numberInput("Range"),
    },
    "columns",
  );
  const rest = group({
    weapons: mapped(weapon, (one) => (Object.keys(one).length ? [one] : [])),
    at: squareInput("Square, if it matters,", [], false),
  });
  return { node: [sheet.node, rest.node], read: () => ({ ...sheet.read(), ...rest.read() }) };
}

function lifting(view) {
  const held = [...view.combatants.values()].flatMap(({ id, conditions }) =>
    Object.keys(conditions).map((lift) => [{ target: id, lift }, `${view.nameOf(id)}: ${lift}`]),
  );
  return dropdown("Condition", held.length ? held : [[{}, "Nobody has one"]]);
}

function setting(view) {
  const fields = group({
    target: targetInput(view),
    stat: dropdown("Stat", pairs(["hp", "max_hp", "speed", ...view.stats])),
    value: numberInput("Value", { required: true }),
  });
  return mapped(fields, ({ target, stat, value }) => ({ target, set: { [stat]: value } }));
}

function ending(view) {
  const sides = pairs([...view.combatants.values()].map(({ side }) => side));
  return mapped(
    group({ winner: dropdown("Winner", [[null, "Nobody: a draw"], ...sides]) }),
    (act) => ({ ...act, end: true }),
  );
}

const ACTS = new Map([
  ["Damage", (view) => group({ target: targetInput(view), damage: pointsInput() })],
  ["Heal", (view) => group({ target: targetInput(view), heal: pointsInput() })],
  ["Set a stat", setting],
  ["Place someone", (view) => group({ target: targetInput(view), place: squareInput("Square") })],
  [
    "Add an effect",
    (view) =>
      group({
        target: targetInput(view),
        effect: effectInput(view),
        rounds: numberInput("Rounds", { min: 1, placeholder: "As the rules say" }),
      }),
  ],
  ["Lift a condition", lifting],
  ["Add a combatant", (view) => group({ add: newcomer(view) })],
  [
    "Remove a combatant",
    (view) => mapped(group({ target: targetInput(view) }), (act) => ({ ...act, remove: true })),
  ],
  ["Make a note", () => group({ note: textInput("Note", { maxlength: 4000, required: true }) })],
  ["End the fight", ending],
  [
    "Rewind",
    (view) =>
      group({
        rewind: numberInput("To the start of round", { min: 1, value: view.round, required: true }),
      }),
  ],
]);

export function actsPanel(table) {
  const kind = dropdown("Act", pairs(ACTS.keys()));
  const act = switched(kind, (name) => ACTS.get(name)(table.view));
  const reason = textInput("Reason", { maxlength: 4000 });
  const signed = group({ reason, author: textInput("Author", { value: "GM" }) });
  const done = el("p", { class: "notice good", role: "status" });
  const refresh = () => kind.node.dispatchEvent(new Event("change"));
  const stepIn = async () => {
    fill(done);
    await table.client.send({ type: "gm", ...act.read(), ...signed.read() });
    reason.node.control.value = "";
    refresh();
    fill(done, `Logged: ${kind.read().toLowerCase()}.`);
  };
  return { node: [form([act.node, signed.node], [["Step in", stepIn]]), done], refresh };
}
