// The replay page. Events come from the log's own bytes, and words from Python.

import { Chronicle } from "../parts/chronicle.js";
import { counted, el, fill, icon, saveFile } from "../parts/dom.js";
import { outcomeOf, titleOf } from "../parts/headline.js";
import { Stage } from "../parts/stage.js";
import { checkChain, decoded, splitLines } from "./chain.js";
import { luckCard } from "./luck.js";
import { auditCard, auditPill, chainPill, faultNotice, logCard, whatIfNotice } from "./verdict.js";

const LONGEST_QUOTE = 2000;

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const log = decoded(data.log);
const rawLines = splitLines(data.restored ? decoded(data.restored) : log);
const textOf = (number) => new TextDecoder().decode(rawLines[number - 1]);

function chronicleOf({ lines, audit }) {
  const chronicle = new Chronicle();
  for (const [number, text, ...explanation] of lines) {
    const line = { number, text, explanation, event: JSON.parse(textOf(number)).event };
    if (number === audit.line) line.fault = audit.problem;
    if (audit.line && number > audit.line)
      line.warning = `The audit stopped at line ${audit.line}, so nothing vouches for this.`;
    chronicle.add(line);
  }
  if (chronicle.lines.length && audit.line > chronicle.lines.at(-1).number) {
    const raw = textOf(audit.line).slice(0, LONGEST_QUOTE);
    chronicle.add({
      number: audit.line,
      text: "This line cannot be used.",
      event: {},
      fault: audit.problem,
      raw,
    });
  }
  return chronicle;
}

function explain({ explanation: [reasons = [], rules = [], undoneBy] = [] }) {
  return {
    reasons: reasons.map((at) => data.reasons[at]),
    rules: rules.map((at) => data.rules[at]),
    undone_by: undoneBy,
  };
}

function openStage(chronicle) {
  const linkTo = (number) => `#line-${number}`;
  let timer;
  const stage = new Stage({
    linkTo,
    explain,
    moved({ number }) {
      clearTimeout(timer); // browsers limit how often the address may change
      timer = setTimeout(() => history.replaceState(null, "", linkTo(number)), 150);
    },
  });
  byId("reports").before(stage.node);
  const linked = () => Number(location.hash.match(/^#line-(\d+)$/)?.[1]);
  stage.load(chronicle, chronicle.indexOf(linked() || data.audit.line || 1));
  addEventListener("hashchange", () => linked() && stage.goToLine(linked()));
  return stage;
}

function headline(chronicle) {
  const { ruleset, parent } = chronicle.lines[0].event;
  fill(byId("title"), parent && "What if: ", titleOf(chronicle));
  const outcome = data.audit.sound ? outcomeOf(chronicle) : "No result can be trusted";
  fill(byId("outcome"), outcome, ` · ${ruleset} · ${counted(chronicle.tracks.size, "combatant")}`);
  document.title = `${byId("title").textContent} · Affray replay`;
}

async function showReplay() {
  const { audit, luck, name } = data;
  const download = el(
    "button",
    { type: "button", onclick: () => saveFile(name, log) },
    icon("download"),
    el("span", {}, "Download the log"),
  );
  fill(byId("badges"), download);
  if (!audit.sound)
    byId("reports").before(
      faultNotice(audit, audit.line && textOf(audit.line).slice(0, LONGEST_QUOTE)),
    );
  const chronicle = chronicleOf(data);
  const parent = chronicle.lines[0]?.event.parent;
  if (parent) byId("reports").before(whatIfNotice(parent, data.whatif));
  const stage = chronicle.lines.length ? openStage(chronicle) : null;
  if (stage) headline(chronicle);
  const link = (number) => stage?.link(number, {}, `line ${number}`);
  const column = el("div", {}, auditCard(audit, link));
  fill(byId("reports"), column, luck && luckCard(luck, chronicle, link));
  const chain = await checkChain(rawLines);
  fill(byId("badges"), auditPill(audit, chain, parent), chainPill(chain), download);
  column.append(logCard(chain, data));
}

showReplay();
