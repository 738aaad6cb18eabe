// @ts-check
// A replay, for the replay page and for verify.html. Events come from the log's own bytes, and
// words from Python.

import { Chronicle } from "../parts/chronicle.js";
import { byId, counted, el, fill, icon, saveFile } from "../parts/dom.js";
import { outcomeOf, titleOf } from "../parts/headline.js";
import { addressedStage } from "./address.js";
import { checkChain, decoded, splitLines } from "./chain.js";
import { luckCard } from "./luck.js";
import {
  auditCard,
  auditPill,
  caveat,
  chainPill,
  faultNotice,
  firstLines,
  logCard,
  whoseWord,
} from "./verdict.js";
import { markOf, whatIfCard } from "./whatif.js";

/** @import { Content } from "./types.d.ts" */

const LONGEST_QUOTE = 2000;
const RECEIPT = /^\{\s*"receipt"\s*:/; // a proof's last line, which is outside the chain

/** @type {(content: Content, textOf: (number: number) => string) => Chronicle} */
function chronicleOf({ lines, audit, whatif }, textOf) {
  const chronicle = new Chronicle();
  const bad = audit.line ?? Number.NaN;
  const mark = markOf(whatif);
  for (const [number, text, ...explanation] of lines) {
    const { event } = JSON.parse(textOf(number));
    chronicle.add({
      ...{ number, text, explanation, event, mark: mark(number, event, chronicle) },
      ...(number === bad && { fault: audit.problem }),
      ...(number > bad && {
        warning: `The audit stopped at line ${bad}, so nothing vouches for this.`,
      }),
    });
  }
  if (bad > chronicle.lines.at(-1)?.number) {
    const raw = textOf(bad).slice(0, LONGEST_QUOTE);
    const text = raw ? "This line cannot be used." : "The log ends before this line.";
    chronicle.add({ number: bad, text, event: {}, fault: audit.problem, raw });
  }
  return chronicle;
}

/** @type {(content: Content, chronicle: Chronicle) => void} */
function headline({ audit }, chronicle) {
  const { ruleset, parent } = chronicle.lines[0].event;
  fill(byId("title"), parent && "What if: ", titleOf(chronicle));
  fill(
    byId("outcome"),
    audit.sound ? outcomeOf(chronicle) : "No result can be trusted",
    audit.sound && (audit.copy || !audit.audited) && ", as the log has it",
    ` · ${ruleset} · ${counted(chronicle.tracks.size, "combatant")}`,
  );
  document.title = `${byId("title").textContent} · Affray replay`;
}

/**
 * Fill the page. `here` says that this browser made the verdict, and `signal` ends the replay.
 * @param {Content} content
 * @param {{here?: boolean, signal?: AbortSignal}} options
 */
export async function showReplay(content, { here = false, signal } = {}) {
  const { audit, luck, name, whatif } = content;
  const log = decoded(content.log);
  const rawLines = splitLines(content.restored ? decoded(content.restored) : log);
  const textOf = (/** @type {number} */ number) => new TextDecoder().decode(rawLines[number - 1]);
  if (RECEIPT.test(textOf(rawLines.length))) rawLines.pop();
  const explain = (/** @type {{explanation?: any[]}} */ { explanation = [[], []] }) => ({
    reasons: explanation[0].map((/** @type {number} */ at) => content.reasons[at]),
    rules: explanation[1].map((/** @type {number} */ at) => content.rules[at]),
    undone_by: explanation[2],
  });
  const chronicle = chronicleOf(content, textOf);
  const [start] = chronicle.lines;
  const first = audit.line ?? whatif?.parting ?? start?.number;
  const view = start && addressedStage(chronicle, { explain, first, signal });
  /** @type {(number: number, text?: string) => Node | undefined} */
  const link = (number, text = `line ${number}`) => view?.stage.link(number, {}, text);
  const [notices, reports] = [el("div", { id: "notices" }), el("div", { id: "reports" })];
  fill(byId("replay"), notices, view && [view.notice, view.stage.node], reports);
  view?.read();
  fill(
    notices,
    !audit.sound && faultNotice(audit, audit.line && textOf(audit.line).slice(0, LONGEST_QUOTE)),
    caveat(audit),
    !here && el("div", { id: "first", class: `notice ${audit.tone}` }, firstLines(audit, link)),
    start?.event.parent && whatIfCard(whatif, chronicle, link),
  );
  const column = el("div", {}, auditCard(audit, link));
  fill(reports, column, luck && luckCard(luck, chronicle, link));
  if (start) headline(content, chronicle);
  const download = el(
    "button",
    { type: "button", onclick: () => saveFile(name, log) },
    icon("download"),
    el("span", {}, "Download the log"),
  );
  fill(byId("badges"), download);
  const chain = await checkChain(rawLines);
  if (signal?.aborted) return;
  const verdict = auditPill(audit, chain, here);
  fill(byId("badges"), verdict, !here && chainPill(chain), download, !here && whoseWord());
  column.append(logCard(chain, content, here));
}
