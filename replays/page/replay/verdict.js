// What the audit found when the page was made, and what this browser finds of the chain.

import { card, coded, counted, el, icon, tableOf } from "../parts/dom.js";

const STANDINGS = new Map([
  ["failed", ["Failed", "bad", "bad"]],
  ["shown", ["Shown", "good", "good"]],
  ["note", ["Worth knowing", "doubt", "doubt"]],
  ["unshown", ["Not shown", "", "unknown"]],
]);

/** A link to a card, which leaves the line in the address. */
function linkToCard(name, attributes, ...children) {
  const onclick = (click) => {
    click.preventDefault();
    const target = document.getElementById(name);
    target.tabIndex = -1;
    target.focus({ preventScroll: true });
    target.scrollIntoView();
  };
  return el("a", { ...attributes, href: `#${name}`, onclick }, children);
}

const pill = (id, to, tone, text) =>
  linkToCard(to, { id, class: `pill ${tone}` }, icon(tone || "link"), text);

/** `here` says that this browser made the verdict. */
export function auditPill(audit, chain, here) {
  const whose = here ? "Audited here" : "Sender's audit";
  if (audit.sound && chain.broken)
    return pill("verdict", "audit", "bad", `${whose}: not to be trusted`);
  return pill("verdict", "audit", audit.tone, `${whose}: ${audit.badge}`);
}

export function chainPill({ broken }) {
  return broken
    ? pill("chain", "log", "bad", `Chain breaks at line ${broken}`)
    : pill("chain", "log", "", "Chain checked here");
}

export function whoseWord() {
  return el(
    "small",
    { id: "whose-word" },
    "The verdict is the word of whoever made this page. ",
    linkToCard("log", {}, "Check it with your own verify.html"),
  );
}

function differing(differences) {
  const rows = differences.map(([path, ...values]) => [path, ...values.map((value) => el("code", {}, value))]);
  return tableOf(["Value", "In this log", "Should be"], rows);
}

/** The first thing that a reader of an unsound log sees. `raw` is the bad line's text. */
export function faultNotice({ line, problem, expected, differences }, raw) {
  return el(
    "div",
    { class: "notice bad fault", role: "alert" },
    el(
      "p",
      {},
      el("b", {}, line ? `This log is unsound at line ${line}: ` : "This log is not vouched for: "),
      coded(problem),
    ),
    differences.length > 0 && differing(differences),
    raw && [el("small", {}, "The line reads"), el("pre", {}, raw)],
    expected && [el("small", {}, "The rules give"), el("pre", {}, expected)],
  );
}

/** Why a log that shows no fault is still not proved. */
export function caveat({ sound, audited, copy, verdict }) {
  return (
    sound &&
    (copy || !audited) &&
    el(
      "p",
      { id: "caveat", class: "notice doubt" },
      el("b", {}, "The verdict: "),
      coded(verdict),
      ".",
    )
  );
}

/** `link(number)` makes a link to a line. */
function findingList(findings, link) {
  const entries = findings.map(({ standing, text, line, isUrgent }) => {
    const [, tone, sign] = STANDINGS.get(standing);
    return el("li", { class: tone }, icon(sign), el(isUrgent ? "b" : "span", {}, coded(text), line && [" ", link(line)]));
  });
  return el("ul", { class: "findings" }, entries);
}

/** What a player most needs to know: the dice, their moves, and what the GM did. */
export function firstLines({ first }, link) {
  const warned = first.map((one) => ({
    ...one,
    standing: one.standing === "shown" ? "shown" : "note",
    isUrgent: one.topic === "gm" && one.line,
  }));
  return first.length > 0 && findingList(warned, link);
}

export function auditCard({ findings }, link) {
  const groups = [...STANDINGS].map(([standing, [title]]) => {
    const alike = findings.filter((finding) => finding.standing === standing);
    return alike.length > 0 && el("div", {}, el("h3", {}, title), findingList(alike, link));
  });
  return card("audit", "Audit", null, el("div", { class: "body" }, groups));
}

export function logCard({ head, length, broken }, { restored }, here) {
  const checked = `This browser checked the hashes of ${counted(length, "line")}`;
  const body = el(
    "div",
    { class: "body" },
    el(
      "p",
      {},
      broken
        ? `${checked}, and the chain breaks at line ${broken}.`
        : `${checked}, and each follows from the last.`,
    ),
    restored &&
      el(
        "p",
        {},
        "An editor has saved this file in another layout, so its lines were first put back as they were hashed.",
      ),
    head && [
      el(
        "small",
        {},
        broken ? "The last good hash" : "The head, to compare with the one that you kept",
      ),
      el("pre", { id: "head" }, head),
    ],
    !here &&
      el(
        "p",
        {},
        "Anyone can change a log and hash it again, and the rest of this page is the word of whoever made it. ",
        "To take nobody's word, open ",
        el("b", {}, "verify.html"),
        ", Affray's auditor for browsers, and drop this page on it. Get that file from someone other than the sender. ",
        "Or download the log, and run ",
        el("code", {}, "affray audit"),
        " on it.",
      ),
  );
  return card("log", "The log", null, body);
}
