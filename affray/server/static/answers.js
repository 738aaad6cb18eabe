// @ts-check
// Forms for what the fight asks in mid-round: a choice, a roll, a ruling, or a seal's opening.

import { columns, field, given, hint, live, number } from "./controls.js";
import { deedsFields } from "./deeds.js";
import { form } from "./form.js";
import { coded, el, fill, named } from "./parts/dom.js";
import { spaced } from "./parts/token.js";
import { plainly, worded } from "./words.js";

/** @import { Action } from "./form.js" */
/** @import { Table } from "./table.js" */
/** @import { Model, Request, View } from "./types.d.ts" */
/** @typedef {(table: Table, request: Request, send: (command: Model) => unknown) => HTMLElement} Answer */

const OTHER_DEVICE = 3000; // milliseconds for which a seal is left to the browser that made it

/** @type {(view: View, actor: string) => HTMLElement} */
const heading = (view, actor) => el("h3", { tabindex: -1 }, named(view.nameOf(actor)));

/** @type {(view: View, ability?: string) => unknown} */
const aboutAbility = (view, ability) =>
  ability && hint(coded(view.rules.abilities?.[ability]?.about));

/** @type {Answer} */
function choice({ view, chronicle }, request, send) {
  const { actor, ability, options = [] } = request;
  const asked = chronicle.lines.findLast(({ event }) => event.type === "choice_asked");
  const nameOf = (/** @type {unknown} */ answer) =>
    !ability ? worded(answer) : answer === "use" ? `Use ${spaced(ability)}` : "Do not use it";
  /** @type {Action[]} */
  const actions = options.map((answer) => [
    nameOf(answer),
    () => send({ type: "choose", answer }),
    plainly(view.help[answer]),
  ]);
  const late = view.deadline && hint(`If time runs out: ${nameOf(request.default).toLowerCase()}.`);
  // The sentence ends with the answers, which the buttons give.
  const question = el("p", {}, ability ? asked?.text : asked?.text.replace(/: [^:]*$/, "."));
  return form([heading(view, actor), question, late], actions, "equal");
}

/** The sides of each die in dice as a log writes them, such as "2d6+1d4". */
const sidesOf = (/** @type {string} */ dice) =>
  [...dice.matchAll(/(\d+)d(\d+)/g)].flatMap(([, count, sides]) => Array(+count).fill(+sides));

export const typedFaces = field(
  (list) => list.join(" "),
  (typed) => typed.match(/\d+/g)?.map(Number),
  { type: "text", pattern: "[\\d\\s,]*" },
);

/**
 * A field for each die or, where a die may explode into more, one field for them all.
 * @type {(dice: string, entered: Model, required?: boolean) => HTMLElement[]}
 */
export function facesFields(dice, entered, required = false) {
  if (dice.includes("!"))
    return [
      columns(typedFaces("The faces, in order", entered, "faces", { required })),
      hint("When a die explodes, its next face comes straight after, as in 6 3."),
    ];
  const fields = sidesOf(dice).map((max, die, all) =>
    number(all.length > 1 ? `Die ${die + 1} (d${max})` : "Face", entered.faces, die, {
      min: 1,
      max,
      required,
    }),
  );
  return [columns(fields)];
}

/** @type {Answer} */
function roll({ view }, { actor, purpose = "", against, dice = "", ability }, send) {
  /** @type {{faces?: number[]}} */
  const entered = { faces: [] };
  const enter = () => {
    const [sides, { faces = [] }] = [sidesOf(dice), entered];
    if (sides.some((_, die) => faces[die] === undefined))
      throw new Error(`Enter what each die shows, from 1 to ${Math.max(...sides)}.`);
    return send({ type: "roll", faces });
  };
  const question = el(
    "p",
    {},
    `Roll ${dice} for ${spaced(purpose)}`,
    ability && ` (${spaced(ability)})`,
    against && [", against ", named(view.nameOf(against))],
    ".",
  );
  return form(
    [heading(view, actor), question, facesFields(dice, entered), aboutAbility(view, ability)],
    [
      ["Enter the roll", enter],
      view.dice.includes("seed") && ["Let the seed roll", () => send({ type: "roll" })],
    ],
  );
}

/** @type {Answer} */
function ruling({ view }, { actor, note }, send) {
  const ruled = { does: [] };
  const fields = live(() => deedsFields(view, ruled));
  const question = el("p", {}, "What comes of this? ", el("q", {}, named(note ?? "")));
  fields.draw();
  return form(
    [heading(view, actor), question, fields.node],
    [["Make the ruling", () => send({ type: "rule", does: ruled.does.map(given) })]],
  );
}

/**
 * A seal that this browser made opens by itself. Any other can only be given up.
 * @type {Answer}
 */
function opening({ view, protector }, { id, actor }, send) {
  const node = el("div");
  const giveUp = (/** @type {string} */ why) =>
    fill(
      node,
      form(
        [heading(view, actor), el("p", {}, why)],
        [["Leave it unopened, and hold", () => send({ type: "forfeit" })]],
      ),
    );
  const made = protector.behind(view.seals.get(actor));
  if (!made) {
    const why = "This seal was made in another browser, which must open it.";
    setTimeout(giveUp, OTHER_DEVICE, why);
    return node;
  }
  protector.open(id, made).catch(({ code, message }) => {
    if (code !== "stale" && code !== "not_asked")
      giveUp(`The seal cannot be opened. ${plainly(message)}.`);
  });
  return node;
}

/** @type {Record<string, Answer>} */
const FORMS = { choose: choice, roll, rule: ruling, open: opening };

/** @type {(table: Table, request: Request) => HTMLElement} */
export function answerForm(table, request) {
  const send = (/** @type {Model} */ command) =>
    table.protector.send({ ...command, actor: request.actor }, request.id);
  return FORMS[request.kind]?.(table, request, send) ?? el("div");
}
