// @ts-check
// verify.html: it takes files, and shows what the audit makes of them.

import { byId, coded, el, fill, icon, named } from "../replays/page/parts/dom.js";
import { showReplay } from "../replays/page/replay/show.js";
import { auditCard, firstLines } from "../replays/page/replay/verdict.js";
import { Auditor } from "./auditor.js";

/** @import { Job, Report } from "./types.d.ts" */

const input = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (byId(id));
const progress = /** @type {HTMLProgressElement} */ (byId("progress"));
const isStill = matchMedia("(prefers-reduced-motion: reduce)").matches;
const heading = { title: byId("title").textContent, outcome: byId("outcome").textContent };

/** @type {Job} */
const job = { sent: [], kept: [], head: "" };
let replay = new AbortController();
/** @type {Report} */
let judged = {};

/** With no `text`, nothing is being done. @type {(text: string, share?: number) => void} */
function working(text, share) {
  fill(byId("doing"), text && `${text}…`);
  progress.hidden = !text;
  if (share === undefined && !isStill)
    progress.removeAttribute("value"); // so it moves by itself
  else progress.value = share ?? 0.5;
  document.body.dataset.state = text ? "working" : "idle";
}

/** @type {(tone: string, ...children: unknown[]) => void} */
function announce(tone, ...children) {
  fill(byId("result"), children).className = `notice ${tone}`;
}

const lineLink = (/** @type {number} */ line) => el("a", { href: `#line-${line}` }, `line ${line}`);

/** @param {Report} report */
function announceVerdict({ name, said, page, audit, beside = [] }) {
  if (!audit) return;
  const vouching = audit.findings.filter(
    ({ topic, standing }) => ["receipt", "copy"].includes(topic) && standing !== "failed",
  );
  announce(
    audit.tone,
    el("p", { id: "said" }, el("b", {}, named(name), ": ", coded(said))),
    page && el("p", { id: "of-page" }, coded(page)),
    firstLines(audit, lineLink),
    [...beside, ...vouching.map(({ text }) => text)].map((text) => el("p", {}, coded(text))),
    !audit.audited && el("p", {}, byId("limits").textContent),
  );
}

/** @param {Report} report */
async function hear(report) {
  const { doing, share, ready, audit, content, refusal, crash } = report;
  if (ready) working(job.sent.length ? "Auditing" : "");
  if (doing) working(doing, share);
  if (audit) {
    judged = report;
    announceVerdict(report);
  }
  const { signal } = replay;
  if (content) await showReplay(content, { here: true, signal }).catch(hearCrash);
  if (signal.aborted) return;
  const failure = refusal ?? (crash && `the auditor stopped (${crash.trim().split("\n").at(-1)})`);
  if (failure && judged.audit) {
    byId("result").append(el("p", {}, "There is no replay: ", coded(failure), "."));
    fill(
      byId("replay"),
      el(
        "div",
        { id: "reports" },
        auditCard(judged.audit, () => null),
      ),
    );
  } else if (failure) {
    announce(
      "doubt",
      el("p", { id: "said" }, el("b", {}, "Nothing was audited: "), coded(failure)),
      failure.includes("upgrade") && el("p", {}, byId("limits").textContent),
    );
  }
  if (content || failure) working("");
}

const hearCrash = (/** @type {unknown} */ error) => hear({ crash: String(error) });
const auditor = new Auditor(JSON.parse(byId("inside").textContent), hear);

/** Take away all that was shown of other files, and audit those that are now given. */
function restart() {
  replay.abort();
  [replay, judged] = [new AbortController(), {}];
  history.replaceState(null, "", "#");
  for (const id of ["result", "replay", "badges"]) fill(byId(id));
  for (const [id, text] of Object.entries(heading)) fill(byId(id), text);
  document.title = heading.title;
  for (const kind of /** @type {const} */ (["sent", "kept"]))
    fill(
      byId(`${kind}-names`),
      job[kind].map((file) => el("li", {}, named(file.name), remover(kind, file))),
    );
  byId("swap").hidden = !(job.sent.length && job.kept.length);
  byId("clear").hidden = !(job.sent.length || job.kept.length || job.head);
  if (job.sent.length) {
    working("Auditing");
    auditor.audit(job);
  } else {
    auditor.stop();
    working("");
  }
}

/** @type {(kind: "sent" | "kept", file: File) => Node} */
function remover(kind, file) {
  const onclick = () => {
    job[kind] = job[kind].filter((other) => other !== file);
    restart();
    input(kind).focus();
  };
  const label = `Remove ${file.name}`;
  return el(
    "button",
    { type: "button", class: "plain", "aria-label": label, onclick },
    icon("bad"),
  );
}

/**
 * What was sent takes the place of the last. What was kept is added to, unless it is given again.
 * @type {(kind: "sent" | "kept", files?: FileList | null) => void}
 */
function take(kind, files) {
  if (!files?.length) return;
  const given = [...files];
  const isAgain = (/** @type {File} */ { name, size, lastModified }) =>
    given.some(
      (file) => file.name === name && file.size === size && file.lastModified === lastModified,
    );
  job[kind] = [...(kind === "kept" ? job.kept.filter((file) => !isAgain(file)) : []), ...given];
  restart();
}

for (const kind of /** @type {const} */ (["sent", "kept"]))
  input(kind).addEventListener("change", () => {
    take(kind, input(kind).files);
    input(kind).value = ""; // so that the same file can be chosen again, once it is changed
  });
input("kept-head").addEventListener("change", () => {
  job.head = input("kept-head").value.trim();
  restart();
});
byId("swap").addEventListener("click", () => {
  [job.sent, job.kept] = [job.kept, job.sent];
  restart();
});
byId("clear").addEventListener("click", () => {
  Object.assign(job, { sent: [], kept: [], head: "" });
  input("kept-head").value = "";
  restart();
  input("sent").focus();
});
// A file that missed its box would be opened in place of this page, and a sender's page could
// pass for it.
addEventListener("dragover", (drag) => drag.preventDefault());
addEventListener("drop", (drop) => {
  drop.preventDefault();
  const isKept = drop.target instanceof Element && drop.target.closest("#kept-box");
  take(isKept ? "kept" : "sent", drop.dataTransfer?.files);
});
