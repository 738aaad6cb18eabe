// @ts-check
// What a seat can rely on, and what it must be told at once.

import { announce, button, hint, titled } from "./controls.js";
import { summary } from "./draft.js";
import { form } from "./form.js";
import { byId, coded, counted, el, fill, saveFile } from "./parts/dom.js";
import { listed } from "./parts/lists.js";
import { compared } from "./reveal.js";
import { strangersAt } from "./strangers.js";
import { eventIn, fileOf } from "./witness.js";
import { some } from "./words.js";

/** @import { Given } from "./strangers.js" */
/** @import { Table } from "./table.js" */
/** @import { Content, View } from "./types.d.ts" */
/** @import { Proof } from "./witness.js" */

export const ABOUT_PROOF =
  "Keep your proof: it is the log as you were shown it, signed by the host. `affray audit` or verify.html says from it whether the dice were fair to you, and each move yours. Beside a later log, it finds any change.";
const UNSIGNED =
  "Your moves are unsigned, since a browser signs only over HTTPS. Your own salt still goes into the dice.";
const MOST_LISTED = 30;

/** @type {Record<string, string>} */
const GIVERS = { gm: "The GM", bot: "A bot", default: "The clock", seat: "Another device" };

/** Short enough to compare by eye. */
const shortKey = (/** @type {string} */ key) =>
  key.slice(0, 16).replace(/(.{4})(?!$)/g, "$1\u00a0");

/** What was done for a seat since the round before this one opened. @type {(view: View, others: Given[]) => string[]} */
function lately(view, others) {
  const recent = others.filter(({ round }) => round >= view.round - 1);
  return Object.entries(GIVERS).flatMap(([by, giver]) => {
    const given = recent.filter(({ event }) => event.by === by && event.actor);
    const last = given.at(-1);
    if (!last) return [];
    const whom = `${some(view, [...new Set(given.map(({ event }) => event.actor))])} in round ${last.round}`;
    if (by !== "default") return `${giver} answered for ${whom}.`;
    const held = ["declare", "forfeit"].includes(last.event.type);
    return `Time ran out for ${whom}, and the default was taken${held ? ": to hold" : ""}.`;
  });
}

export class Trust {
  node = el("div", { class: "fields" });
  /** It is in view whichever panel is open. */
  notice = el("p", { class: "notice doubt", role: "status" });
  /** @type {{differs: number, secret: number[]} | undefined} */
  #reveal;
  #isComparing = false;
  #drawn = "";
  #problem = "";

  constructor(/** @type {Table} */ table) {
    this.table = table;
  }

  /** The seat's own latest, or one from before a loss. Returns whether there was any. */
  saveProof(/** @type {Proof} */ proof = this.table.protector.witness, name = "proof") {
    const { client, protector } = this.table;
    if (!proof.lines.length) return false;
    saveFile(`${client.fight}.${name}.jsonl`, fileOf(proof, protector.seat, protector.ownKeys));
    return true;
  }

  /** `problem` is why the last thing that the page did unasked has failed. */
  hear(/** @type {Error | undefined} */ problem) {
    this.#problem = problem
      ? `This page could not do its part for your dice: ${problem.message}`
      : "";
    this.show();
  }

  show() {
    const { view, protector } = this.table;
    const { witness, device, isStored } = protector;
    if (!protector.isReady) return;
    if (view.revealed) this.#compare();
    const strangers = strangersAt(this.table);
    const alarms = [
      witness.fault,
      ...strangers.faults.slice(0, 3),
      this.#reveal?.differs &&
        `The revealed log is not what you were shown: they part at line ${this.#reveal.differs} of your proof.`,
    ].filter(Boolean);
    const loss = witness.losses.at(-1);
    const notices = [
      this.#problem,
      !isStored && "This browser stores nothing, so a reload would lose your key and your seals.",
      loss &&
        loss.round >= view.round - 1 &&
        `The host has lost ${counted(loss.lines.length - loss.from, "line")} that it had shown you, from round ${loss.round} on. You can play on: see Proof.`,
      strangers.keys.length > 0 && "Another device has a key to this seat. See Proof.",
      ...lately(view, strangers.others),
      this.#verdict(),
    ].filter(Boolean);
    const drawn = JSON.stringify([alarms, notices, strangers, witness.losses.length, device.key]);
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    if (alarms.length) fill(byId("alarm"), `${alarms.join(" ")} Download your proof, and keep it.`);
    announce(this.notice, notices.join(" "));
    this.notice.className = `notice ${notices.length === 1 && this.#reveal?.secret.length === 0 ? "good" : "doubt"}`;
    fill(
      this.node,
      this.#secrets(),
      this.#devices(strangers),
      this.#losses(),
      this.#others(strangers.others),
      hint(coded(ABOUT_PROOF)),
    );
  }

  async #compare() {
    const { witness } = this.table.protector;
    if (this.#isComparing || !witness.lines.length) return;
    this.#isComparing = true;
    this.#reveal = compared(witness.lines, (await witness.readAll()).lines);
    this.show();
  }

  #verdict() {
    if (!this.#reveal || this.#reveal.differs) return "";
    const { length } = this.#reveal.secret;
    return length
      ? `The revealed log holds what you were shown, and ${counted(length, "secret act")} of the GM's. See Proof.`
      : "The revealed log matches all that you were shown. The GM did nothing in secret.";
  }

  /** Each secret act with what came of it, which has the old values. @returns {Content} */
  #secrets() {
    const { lines } = this.table.chronicle;
    const acts = (this.#reveal?.secret ?? []).map((number) => {
      const end = lines.findIndex(
        ({ event }, at) => at >= number && (event.by || event.type.endsWith("_asked")),
      );
      const told = lines.slice(number - 1, end < 0 ? undefined : end).filter(({ quiet }) => !quiet);
      return `Round ${told[0].round.number}: ${told
        .slice(0, 4)
        .map(({ text }) => text)
        .join(" ")}`;
    });
    return part("What the GM did in secret", acts);
  }

  /** @type {(strangers: {keys: string[], counts: boolean}) => Content} */
  #devices({ keys, counts }) {
    const { protector, view } = this.table;
    const { key } = protector.device;
    const standing = counts
      ? ""
      : " Another key came first, so these count as yours only once that device endorses this one.";
    const own =
      !view.prompt.signs && view.outcome === "ongoing"
        ? "This fight's log is of an older format, which has no signatures."
        : key
          ? [
              "Your moves are signed with this device's key, ",
              el("code", {}, shortKey(key.public)),
              ".",
              standing,
            ]
          : UNSIGNED;
    const rows = keys.map((other) =>
      form(
        el(
          "p",
          {},
          "Another device has the key ",
          el("code", {}, shortKey(other)),
          ". If it is not yours, ask the GM for a new link.",
        ),
        [
          key && view.outcome === "ongoing"
            ? ["It is mine: it shows this key", () => protector.endorse(other)]
            : null,
        ],
        "equal",
      ),
    );
    return [el("p", {}, own), rows];
  }

  /** @returns {Content} */
  #losses() {
    const losses = this.table.protector.witness.losses.map((loss, place) => {
      const { lines, from, round } = loss;
      const actors = lines
        .slice(from)
        .map(eventIn)
        .filter(({ by }) => by)
        .flatMap(({ actor }) => actor ?? []);
      const whose = listed([...new Set(actors)].map(this.table.view.nameOf));
      return [
        `Lines ${from + 1} to ${lines.length}, from round ${round} on${whose && `, with what was given for ${whose}`}. `,
        "A restore or a failover does this, and so does a host that wants other dice. ",
        button("Download the proof of them", () => this.saveProof(loss, `lost-${place + 1}`)),
      ];
    });
    return part("What the host has lost", losses);
  }

  /** @type {(others: Given[]) => Content} */
  #others(others) {
    const { view } = this.table;
    const told = others
      .filter(({ event }) => event.type !== "attend" || !event.signed?.key)
      .slice(-MOST_LISTED)
      .reverse()
      .map(({ event, round, text }) => {
        const what = event.type === "declare" ? summary(view, event.declaration ?? {}) : "a seal";
        return `Round ${round}, ${GIVERS[event.by].toLowerCase().replace("gm", "GM")}: ${text ?? `${view.nameOf(event.actor)}: ${what}.`}`;
      });
    return part("Given for your seat by others, latest first", told);
  }
}

/** @type {(title: string, entries: Content[]) => Content} */
const part = (title, entries) =>
  entries.length > 0 &&
  titled(
    title,
    entries.map((entry) => el("p", {}, entry)),
  );
