// @ts-check
// The GM's panel for the fight as a whole: its clock, concessions, and making it final.

import { hint, live, mustChoose, number, titled } from "./controls.js";
import { form } from "./form.js";
import { el, fill } from "./parts/dom.js";

/** @import { Table } from "./table.js" */
/** @import { Fighter, Model, Offer, View } from "./types.d.ts" */

export const FINAL = "A final fight can no longer be rewound or changed. Go on?";

/** @type {(table: Table, side: string) => Promise<unknown> | false} */
export const concede = ({ protector }, side) =>
  confirm(`Concede for ${side}? All of that side leave the fight.`) &&
  protector.send({ type: "concede", side });

export const isInTheFight = (/** @type {Fighter} */ { status, rises }) =>
  status === "standing" || rises !== 0;

/** The sides that are in the fight, and are all this viewer's to speak for. */
export const sidesToConcede = (/** @type {View} */ { sides, everyone, outcome }) =>
  sides.filter((side) => {
    const members = everyone.filter((who) => who.side === side);
    return (
      outcome === "ongoing" && members.some(isInTheFight) && members.every(({ yours }) => yours)
    );
  });

function clockForm(/** @type {Table} */ { client, view }) {
  const clock = { seconds: view.time_limit ?? undefined };
  const send = (/** @type {Model} */ change) => client.send({ type: "clock", ...change });
  return form(
    number("Seconds for each answer", clock, "seconds", { min: 1, placeholder: "No limit" }),
    [
      ["Set the limit", () => send({ time_limit: clock.seconds ?? 0 })],
      (view.paused || view.time_limit !== null) && [
        view.paused ? "Resume the clock" : "Pause the clock",
        () => send({ paused: !view.paused }),
      ],
    ],
    "equal",
  );
}

function concessionForm(/** @type {Table} */ table) {
  const { view } = table;
  const chosen = { side: "" };
  const offers = sidesToConcede(view).map((side) => /** @type {Offer} */ ([side, side]));
  const fields = live(() => mustChoose("Side that gives up", chosen, "side", offers));
  fields.draw();
  return form(fields.node, [["Concede", () => concede(table, chosen.side)]], "equal");
}

function endingForm(/** @type {Table} */ { client, view }) {
  const about = view.final
    ? "The fight is final. The lobby can carry its survivors over, or delete it."
    : "Until it is final, the fight can be rewound.";
  const opening =
    "Everyone can then read the whole log, with your private notes. That makes the fight final. Go on?";
  return form(
    hint(about, view.revealed && " Its whole log is open to all."),
    [
      !view.final && ["Make it final", () => confirm(FINAL) && client.post("finalize", {})],
      view.secrets &&
        !view.revealed && [
          "Reveal",
          () => confirm(opening) && client.post("reveal", {}),
          "Open what was hidden, so that the players can audit all of it.",
        ],
    ],
    "equal",
  );
}

export class Running {
  node = el("div", { class: "fields" });
  #drawn = "";

  constructor(/** @type {Table} */ table) {
    this.table = table;
  }

  show() {
    const { table } = this;
    const { paused, time_limit, outcome, final, secrets, revealed } = table.view;
    const drawn = JSON.stringify([
      paused,
      time_limit,
      outcome,
      final,
      secrets,
      revealed,
      sidesToConcede(table.view),
    ]);
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    const place = [...this.node.querySelectorAll("button")].findIndex((one) =>
      one.matches(":focus"),
    );
    fill(
      this.node,
      outcome === "ongoing"
        ? [titled("The clock", clockForm(table)), titled("Concession", concessionForm(table))]
        : titled("The end", endingForm(table)),
    );
    this.node.querySelectorAll("button")[place]?.focus();
  }
}
