// What the audit found when the page was made, and what this browser finds of the chain.

import { card, coded, counted, el, icon, named } from "../parts/dom.js";

const STANDINGS = new Map([
  ["failed", ["Failed", "bad", "bad"]],
  ["shown", ["Shown", "good", "good"]],
  ["note", ["Worth knowing", "doubt", "doubt"]],
  ["unshown", ["Not shown", "", "unknown"]],
]);

const pill = (id, tone, text) =>
  el("a", { id, class: `pill ${tone}`, href: "#audit" }, icon(tone), text);

/** `parent` is what a what-if's first line says of the fight that it branched from. */
export function auditPill({ sound, complete, line, audited }, chain, parent) {
  if (sound && chain.broken) return pill("verdict", "bad", "Audit: not to be trusted");
  if (!sound)
    return pill("verdict", "bad", line ? `Audit: unsound at line ${line}` : "Audit: unsound");
  if (audited === false) return pill("verdict", "doubt", "Not audited: its ruleset is missing");
  if (parent) return pill("verdict", "doubt", "Audit: sound, a what-if");
  return complete
    ? pill("verdict", "good", "Audit: sound")
    : pill("verdict", "doubt", "Audit: sound, not complete");
}

export function chainPill({ broken }) {
  return broken
    ? pill("chain", "bad", `Chain breaks at line ${broken}`)
    : pill("chain", "good", "Chain checked here");
}

/** The first thing that a reader of an unsound log sees. `raw` is the bad line's text. */
export function faultNotice({ line, problem, expected }, raw) {
  return el(
    "div",
    { class: "notice bad fault", role: "alert" },
    el(
      "p",
      {},
      el("b", {}, line ? `This log is unsound at line ${line}: ` : "This log is unsound: "),
      coded(problem),
    ),
    raw && [el("small", {}, "The line reads"), el("pre", {}, raw)],
    expected && [el("small", {}, "The rules give"), el("pre", {}, expected)],
  );
}

export function whatIfNotice({ change }, sentences = []) {
  return el(
    "p",
    { id: "what-if", class: "notice doubt" },
    el("b", {}, "This is a what-if, and not the fight that was played."),
    sentences.length
      ? sentences.map((text) => [" ", named(text)])
      : change && [" What was changed: ", named(change), "."],
  );
}

/** `link(number)` makes a link to a line. */
export function auditCard({ findings }, link) {
  const groups = [...STANDINGS].map(([standing, [title, tone, sign]]) => {
    const entries = findings
      .filter((finding) => finding.standing === standing)
      .map(({ text, line }) =>
        el(
          "li",
          { class: tone },
          icon(sign),
          el("span", {}, coded(text), line && [" ", link(line)]),
        ),
      );
    return (
      entries.length > 0 &&
      el("div", {}, el("h3", {}, title), el("ul", { class: "findings" }, entries))
    );
  });
  return card("audit", "Audit", null, el("div", { class: "body" }, groups));
}

export function logCard({ head, length, broken }, { name, restored }) {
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
    el(
      "p",
      {},
      "The rest of this page is the word of whoever made it. To take nobody's word, download the log and run ",
      el("code", {}, "affray audit"),
      ` on ${name}.`,
    ),
  );
  return card("log", "The log", null, body);
}
