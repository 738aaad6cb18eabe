// @ts-check
// A form that sends something. It waits for the answer, shows a refusal, and ignores a double click.

import { coded, el, fill } from "./parts/dom.js";
import { plainly } from "./words.js";

/** @import { Content } from "./types.d.ts" */
/** @typedef {[text: Content, act: () => unknown, help?: Content]} Action */

const REST = 500; // milliseconds in which a second press is taken for a slip
const NEAR = 12; // pixels

/** The last press that sent something. @type {MouseEvent | undefined} */
let sent;
let isResting = false;

function rest(/** @type {boolean} */ resting) {
  isResting = resting;
  for (const button of document.querySelectorAll(".submit button"))
    button.setAttribute("aria-disabled", String(resting));
}

// By its second half, a double click is over the next form's button, or whatever took its place.
addEventListener(
  "click",
  (click) => {
    const sends = click.target instanceof Element && click.target.closest(".submit button");
    if (sent && (isResting || click.timeStamp < sent.timeStamp + REST)) {
      const apart = Math.hypot(click.clientX - sent.clientX, click.clientY - sent.clientY);
      if (!sends && !(click.detail && apart < NEAR)) return;
      click.preventDefault();
      click.stopPropagation();
    } else if (sends) {
      sent = click;
      rest(true);
      setTimeout(rest, REST, false);
    }
  },
  true,
);

/** Its message is about a user's file, and is shown with the file's own keys. */
export class FileProblem extends Error {}

/** It outlasts the form, which goes when the fight moves on. */
export const tooLate = el("p", { class: "notice bad", role: "alert" });

/**
 * Run `act`, and show in `notice` why it failed.
 * @type {(notice: HTMLElement, act: () => unknown) => Promise<void>}
 */
export async function attempt(notice, act) {
  fill(notice);
  fill(tooLate);
  try {
    await act();
  } catch (problem) {
    const { code, message } = /** @type {Error & {code?: string}} */ (problem);
    if (code === "stale") fill(tooLate, "The fight had moved on, so what you sent was not taken.");
    else fill(notice, coded(problem instanceof FileProblem ? message : plainly(message)));
  }
}

/** @returns {HTMLElement} */
export const refusalNotice = () => el("p", { class: "notice bad", role: "alert" });

/**
 * The first action is the usual one, unless `look` is "equal" or "quiet".
 * @type {(content: Content, actions: (Action | false | null)[], look?: string) => HTMLFormElement}
 */
export function form(content, actions, look = "") {
  const refusal = refusalNotice();
  const acts = new Map();
  const buttons = actions
    .filter((action) => !!action)
    .map(([text, act, help], place) => {
      const name = look === "quiet" ? "plain" : !look && !place && "primary";
      const button = el("button", { class: name, "aria-disabled": String(isResting) }, text);
      acts.set(button, act);
      return help ? el("div", { class: "helped" }, button, el("small", {}, help)) : button;
    });
  const onsubmit = async (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    if (node.hasAttribute("aria-busy")) return;
    node.setAttribute("aria-busy", "true");
    await attempt(refusal, acts.get(event.submitter));
    node.removeAttribute("aria-busy");
  };
  const node = el(
    "form",
    { class: `fields ${look}`, onsubmit, oninput: () => fill(refusal) },
    content,
    el("div", { class: "submit" }, refusal, el("div", { class: "row" }, buttons)),
  );
  return node;
}
