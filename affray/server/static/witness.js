// @ts-check
// What a seat has been shown: its lines of the log, with the host's latest receipt for them.

import { shelve, shelved } from "./shelf.js";
import { canSign, compact, hashOf, isSigned } from "./signing.js";

/** @import { Client } from "./client.js" */
/** @import { LogEvent } from "./parts/types.d.ts" */
/** @import { Model, SentView } from "./types.d.ts" */
/** @typedef {{lines: string[], receipt?: Model}} Proof */
/** @typedef {Proof & {from: number, round: number}} Loss What was shown, of which the host has dropped the lines past `from`. */

/** A line is `{"hash":"…","event":…}` and a line feed. */
export const hashIn = (line = "") => line.slice(9, 73);

/** @type {(line: string) => LogEvent} */
export const eventIn = (line) => JSON.parse(line).event;

/** @type {(line: string, head: string) => boolean} */
export const follows = (line, head) => hashIn(line) === hashOf(head + line.slice(83, -2));

/** As an audit takes it, with the player's keys. @type {(proof: Proof, seat: string, keys: string[]) => string} */
export const fileOf = ({ lines, receipt }, seat, keys) =>
  receipt
    ? `${lines.slice(0, receipt.length).join("")}${JSON.stringify({ receipt, seat, seat_keys: keys })}\n`
    : lines.join("");

/** Where no key can be checked, only its head is. @type {(receipt: Model, lines: string[]) => Promise<boolean>} */
async function vouches({ length, head, sides, signature, ...named }, lines) {
  const { fight = "", host_key } = eventIn(lines[0]);
  if (head !== hashIn(lines[length - 1]) || named.host_key !== host_key) return false;
  const parts = sides
    ? ["affray receipt 2", length, head, compact(sides)]
    : ["affray receipt 1", length, head];
  return !(await canSign) || isSigned(host_key, signature, [...parts, fight].join("\n"));
}

export class Witness {
  /** @type {string[]} */
  lines = [];
  /** @type {Model | undefined} */
  receipt;
  /** @type {Loss[]} */
  losses = [];
  /** What is wrong with the lines or receipts themselves. */
  fault = "";

  /**
   * @param {Client} client
   * @param {string} seat
   */
  constructor(client, seat) {
    this.client = client;
    this.seat = seat;
  }

  async load() {
    Object.assign(this, await shelved(this.client.fight, this.seat));
  }

  /**
   * Keep a view's lines, if they go on from what was shown. After the reveal the copy stays as it is.
   * @type {(view: SentView) => Promise<boolean>}
   */
  async take({ head, revealed, position, length, events, prompt }) {
    if (!head || revealed) return true;
    if (position < length && position <= this.lines.length) return true; // a later page will tell
    const { lines } = this;
    const from = position - events.length;
    const [known, news] = [lines.slice(from, position), prompt.lines.slice(lines.length - from)];
    const goesOn =
      from <= lines.length &&
      lines.length <= length &&
      known.every((line, at) => line === prompt.lines[at]) &&
      news.every((line, at) => follows(line, hashIn(news[at - 1] ?? lines.at(-1)))) &&
      (position < length || head === hashIn(news.at(-1) ?? lines.at(-1)));
    if (!goesOn) return false;
    lines.push(...news);
    const { receipt } = prompt;
    if (position < length || !(news.length || (receipt && receipt.head !== this.receipt?.head)))
      return true;
    if (receipt && (await vouches(receipt, lines))) this.receipt = receipt;
    else if (receipt) this.fault = "The host has given a false receipt for what it showed you.";
    await this.#save();
    return true;
  }

  /** The fight as it is now. Lines that the host no longer has are set aside as a loss. */
  async look() {
    for (;;) {
      const view = await this.#after(this.lines.length);
      if (!(await this.take(view))) return this.#startAgain();
      if (!view.head || view.revealed || view.position === view.length) return view;
    }
  }

  /** All the lines that the host now shows, with the last view. */
  async readAll() {
    /** @type {string[]} */
    const lines = [];
    for (let position = 0; ; ) {
      const view = await this.#after(position);
      lines.push(...view.prompt.lines);
      position = view.position;
      if (position === view.length) return { lines, view };
    }
  }

  /** @type {(after: number) => Promise<SentView>} */
  #after(after) {
    return this.client.get("", { after, prompt: true });
  }

  async #startAgain() {
    const { lines, view } = await this.readAll();
    if (view.revealed) return view;
    if (!lines.every((line, at) => follows(line, hashIn(lines[at - 1])))) {
      this.fault = "The hashes of the host's log do not follow from its lines.";
      throw new Error(this.fault);
    }
    const from = this.lines.findIndex((line, at) => line !== lines[at]);
    if (from >= 0) {
      const opened = this.lines
        .slice(0, from)
        .map(eventIn)
        .findLast(({ type }) => type === "phase_changed");
      this.losses.push({
        lines: this.lines,
        receipt: this.receipt,
        from,
        round: opened?.round ?? 1,
      });
    }
    [this.lines, this.receipt] = [lines, undefined];
    await this.take(view);
    await this.#save();
    return view;
  }

  #save() {
    const { client, seat, lines, receipt, losses } = this;
    return shelve(client.fight, seat, { lines, receipt, losses });
  }
}
