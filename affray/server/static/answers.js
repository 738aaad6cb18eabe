// Forms for what the fight asks in mid-round: a choice, a roll, a ruling, or a seal's opening.

import { deedsInput } from "./deeds.js";
import { form, numberInput, worded } from "./forms.js";
import { el, named } from "./parts/dom.js";

const QUESTIONS = new Map([
  ["force", "Push {} which way?"],
  ["follow", "Follow {}?"],
  ["reaction", "React against {}?"],
]);

const heading = (view, actor) => el("h3", { tabindex: -1 }, named(view.nameOf(actor)));

function choice({ view }, { actor, purpose, against, options, default: usual }, send) {
  const [before, after] = (QUESTIONS.get(purpose) ?? "What about {}?").split("{}");
  const buttons = options.map((answer) => [worded(answer), () => send({ type: "choose", answer })]);
  const late = view.deadline && el("small", {}, `If time runs out: ${usual}.`);
  return form(
    [heading(view, actor), el("p", {}, before, named(view.nameOf(against)), after), late],
    buttons,
  );
}

function roll({ view }, { actor, purpose, against, dice }, send) {
  const [, count, sides] = dice.match(/^(\d*)d(\d+)/);
  const inputs = Array.from({ length: Number(count || 1) }, (_, die) =>
    numberInput(count > 1 ? `Die ${die + 1}` : "Face", { min: 1, max: sides }),
  );
  const enter = () => {
    const faces = inputs.map(({ read }) => read());
    if (faces.includes(null)) throw new Error(`Enter what each die shows, from 1 to ${sides}.`);
    return send({ type: "roll", faces });
  };
  const question = el(
    "p",
    {},
    `Roll ${dice} for ${purpose.replaceAll("_", " ")}`,
    against && [", against ", named(view.nameOf(against))],
    ".",
  );
  return form(
    [
      heading(view, actor),
      question,
      el(
        "div",
        { class: "columns" },
        inputs.map(({ node }) => node),
      ),
    ],
    [
      ["Enter the roll", enter],
      view.dice.includes("seed") && ["Let the seed roll", () => send({ type: "roll" })],
    ],
  );
}

function ruling({ view }, { actor, note }, send) {
  const does = deedsInput(view);
  const question = el("p", {}, "What comes of this? ", el("q", {}, named(note ?? "")));
  return form(
    [heading(view, actor), question, does.node],
    [["Make the ruling", () => send({ type: "rule", does: does.read() })]],
  );
}

/** A seal that this browser made opens by itself. Any other can only be given up. */
function opening({ view, declarer }, { actor }, send) {
  const node = el("div");
  const giveUp = (why) =>
    node.replaceChildren(
      form(
        [heading(view, actor), el("p", {}, why)],
        [["Leave it unopened, and hold", () => send({ type: "forfeit" })]],
      ),
    );
  const made = declarer.behind(view, actor);
  if (!made) giveUp("This seal was made in another browser, which must open it.");
  else {
    declarer.open(view, made).catch(({ code, message }) => {
      if (code !== "stale" && code !== "not_asked") giveUp(`The seal cannot be opened: ${message}`);
    });
  }
  return node;
}

const FORMS = new Map(Object.entries({ choose: choice, roll, rule: ruling, open: opening }));

export function answerForm(table, request) {
  const send = (command) =>
    table.client.send({ ...command, actor: request.actor, request: request.id });
  return FORMS.get(request.kind)?.(table, request, send) ?? el("div");
}
