// @ts-check
// A seat's part in the protocol of docs/trust.md: its signatures, seals, pledges and salts.
// The GM, and a fight whose log is too old for signatures, need only the seals.

import { pause, randomHex } from "./client.js";
import { given, same } from "./controls.js";
import { Drawer } from "./drawer.js";
import { canSign, compact, hashOf, newKey, sign } from "./signing.js";
import { Witness } from "./witness.js";

/** @import { Client } from "./client.js" */
/** @import { Device, Model, SentView } from "./types.d.ts" */
/** @typedef {{body: Model, number: number, after: number}} Outgoing Signed, with `after` lines seen. */

const DEADLINE_NEAR = 2000; // milliseconds
const OLD_SEALS = 20; // that are kept, since a failover may ask for one again
// The fight has moved on, and its next view says what is wanted now.
const OVERTAKEN = new Set(["stale", "not_asked", "fight_over"]);

const codeOf = (/** @type {unknown} */ problem) =>
  /** @type {{code?: string}} */ (problem).code ?? "";

/** The same for a command as it is sent and as it is logged. @type {(command: Model) => string} */
export function digestOf({ by, seat, id, request, time, blind, binds, signed = {}, ...command }) {
  return hashOf(compact([command, signed.pledge, signed.salt])).slice(0, 16);
}

const overtaken = (/** @type {string} */ code) =>
  Object.assign(new Error("The fight has moved on."), { code });

const attendance = (/** @type {SentView} */ { combatants }) => ({
  type: "attend",
  holds: Object.values(combatants).flatMap(({ id, yours }) => (yours ? [id] : [])),
});

/** Whether the fight waits only for this combatant. @type {(view: SentView, actor: string) => boolean} */
const isLast = ({ prompt, yours }, actor) => prompt.last && yours[0]?.actor === actor;

/** Milliseconds until its deadline is near. */
const timeToSpare = (/** @type {SentView} */ { prompt, time_limit }) =>
  (prompt.time_left ?? Infinity) - Math.min(DEADLINE_NEAR, 250 * (time_limit ?? Infinity));

/** Whether what is declared now is kept from the host. One's own turn never is. */
export const isSealing = (/** @type {SentView} */ { pending: [first], phase, prompt }) =>
  first?.kind === "seal" || (first?.kind === "declare" && phase === "declare" && prompt.seal);

export class Protector {
  /** Whether its key, seals and salt will survive a reload. */
  isStored = true;
  isReady = false;
  #drawer;
  #queue = Promise.resolve();
  #timer = 0;
  /** Signed ahead, since a page that is hidden may never run again. @type {Outgoing[]} */
  #farewell = [];

  /**
   * @param {Client} client
   * @param {SentView} view
   * @param {(problem?: Error) => void} changed Hears when it has done something unasked.
   */
  constructor(client, { fight, role, seat }, changed) {
    this.client = client;
    this.seat = seat ?? "";
    this.changed = changed;
    this.witness = new Witness(client, this.seat);
    this.#drawer = new Drawer(fight, "devices");
    if (role !== "seat") return;
    this.#inTurn(async () => {
      await this.witness.load();
      this.#keep({ key: this.device.key ?? ((await canSign) ? await newKey() : undefined) });
      this.isReady = true;
    });
    document.addEventListener("visibilitychange", async () => {
      if (document.hidden) await this.#leave(false);
      this.#lookAgain();
    });
    addEventListener("pagehide", () => this.#leave(true));
  }

  /** It is read afresh each time, since the browser's tabs share it. @returns {Device} */
  get device() {
    return this.#drawer.get(this.seat) ?? { number: 0, salt: "", seals: [], sent: {} };
  }

  #keep(/** @type {Partial<Device>} */ changes) {
    const { device } = this;
    device.salt ||= randomHex(32);
    this.isStored = this.#drawer.put(this.seat, { ...device, ...changes });
  }

  /** One job at a time, among tabs too. @type {<T>(job: () => Promise<T>) => Promise<T>} */
  #inTurn(job) {
    const name = this.#drawer.prefix + this.seat;
    const done = this.#queue.then(async () => await (navigator.locks?.request(name, job) ?? job()));
    const ignore = () => {};
    this.#queue = done.then(ignore, ignore);
    return done;
  }

  /** @returns {Promise<SentView>} */
  #look() {
    if (this.seat) return this.witness.look();
    return this.client.get("", { after: Number.MAX_SAFE_INTEGER, prompt: true });
  }

  /** Do what a view from the stream asks of the seat, without its player. */
  see(/** @type {SentView} */ view) {
    if (!this.seat) return;
    this.#unasked(async () => {
      const isTaken = await this.witness.take(view);
      if (isTaken && view.position < view.length) return;
      return isTaken && !this.#duties(view).length ? view : this.#look();
    });
  }

  #lookAgain() {
    if (this.seat) this.#unasked(() => this.#look());
  }

  /** @type {(look: () => Promise<SentView | undefined>) => void} */
  #unasked(look) {
    const job = async () => {
      const view = await look();
      if (!view) return;
      const [duty] = this.#duties(view);
      if (!duty) return this.#prepare(view);
      await this.#send(view, duty, duty.type === "salt").catch((problem) => {
        if (!OVERTAKEN.has(codeOf(problem))) throw problem;
        return pause(0);
      });
      this.#lookAgain();
    };
    this.#inTurn(job).then(() => this.changed(), this.changed);
  }

  /** The commands that are due now. @type {(view: SentView) => Model[]} */
  #duties(view) {
    const { prompt, outcome, pending } = view;
    if (!prompt.signs || outcome !== "ongoing") return [];
    if (pending[0]?.kind === "salt" && this.#isDue(view)) return [{ type: "salt" }];
    if (document.hidden) return this.#partings(view);
    if (!this.#hasAttended(view) || this.#lacksPledge(view)) return [attendance(view)];
    return timeToSpare(view) > 0 ? [] : this.#earlyOpenings(view);
  }

  #isDue(/** @type {SentView} */ { prompt }) {
    return Boolean(prompt.bound) && prompt.due === hashOf(this.device.salt);
  }

  /** With the combatants that it now holds, and since the host last lost lines. */
  #hasAttended(/** @type {SentView} */ view) {
    return same(this.device.attended, [attendance(view).holds, this.witness.losses.length]);
  }

  /** Another device's pledge is left to stand. */
  #lacksPledge(/** @type {SentView} */ { prompt: { pledge, pledger } }) {
    const { key, salt, spent } = this.device;
    return !pledge || pledge === spent || (pledger === key?.public && pledge !== hashOf(salt));
  }

  /** @type {(view: SentView) => Model[]} */
  #earlyOpenings({ pending, seals, prompt }) {
    if (!prompt.signs || !["declare", "seal"].includes(pending[0]?.kind)) return [];
    return this.device.seals
      .filter(({ actor, seal }) => seals[actor] === seal)
      .map(({ actor, declaration, salt }) => ({ type: "declare", actor, declaration, salt }));
  }

  /** What a page sends as it is hidden or closed, so that nobody waits for it. @type {(view: SentView) => Model[]} */
  #partings(view) {
    const openings = this.#earlyOpenings(view);
    if (openings.length || view.prompt.pledge !== hashOf(this.device.salt)) return openings;
    return [attendance(view)];
  }

  /** Set the timer for a near deadline, and sign the partings that follow the command `number`. */
  async #prepare(/** @type {SentView} */ view, number = this.device.number) {
    clearTimeout(this.#timer);
    const wait = Math.min(timeToSpare(view), 2 ** 31 - 1);
    if (this.#earlyOpenings(view).length) this.#timer = setTimeout(() => this.#lookAgain(), wait);
    const signing = this.#partings(view).map((command, place) =>
      this.#signed(view, command, number + place + 1),
    );
    this.#farewell = await Promise.all(signing);
  }

  /** A page that `isClosing` cannot wait for one answer before it sends the next. */
  async #leave(/** @type {boolean} */ isClosing) {
    // Any other command, from this tab or another, takes the number of the first.
    while (this.#farewell[0]?.number === this.device.number + 1) {
      const [next, ...rest] = this.#farewell;
      this.#farewell = rest;
      const sending = this.#deliver(next, (body) => this.client.post("commands", body, true));
      if (isClosing) sending.catch(() => {});
      else await sending.catch(() => (this.#farewell = []));
    }
  }

  /**
   * `more` goes into `signed`. A device without a key counts its commands, but does not say so.
   * @type {(view: SentView, command: Model, number: number, more?: Model) => Promise<Outgoing>}
   */
  async #signed({ request, head, length, prompt }, command, number, more = {}) {
    const { key } = this.device;
    const signed = given({ key: key?.public, number: key && number, request, head, ...more });
    const message = ["affray command", prompt.fight, this.seat, { ...given(command), signed }];
    if (key) signed.signature = await sign(key, compact(message));
    return { body: { ...given(command), signed, request, id: randomHex() }, number, after: length };
  }

  /** @type {(outgoing: Outgoing, post: (body: Model) => Promise<unknown>) => Promise<void>} */
  async #deliver({ body, number, after }, post) {
    const note = (/** @type {Model} */ more) => ({
      sent: { ...this.device.sent, [body.id]: { digest: digestOf(body), ...more } },
    });
    this.#keep({ number, ...note({}) });
    try {
      await post(body);
    } catch (problem) {
      // A gap in the numbers tells the audit that the host saw a secret, and did not log it.
      const wasSecret =
        body.signed.salt || this.device.seals.some(({ salt }) => salt === body.salt);
      const isRefused = codeOf(problem) !== "unreachable";
      if (wasSecret) this.#keep({ attended: undefined }); // so that a next command shows the gap
      if (isRefused && !wasSecret && this.device.number === number)
        this.#keep({ number: number - 1 });
      throw problem;
    }
    const losses = this.witness.losses.length;
    this.#keep(note({ after, losses }));
    if (body.type === "attend") this.#keep({ attended: [body.holds ?? [], losses] });
  }

  /** @type {(view: SentView, command: Model, isSalted?: boolean) => Promise<unknown>} */
  async #send(view, command, isSalted = false) {
    const { request, prompt } = view;
    if (!prompt.signs) return this.client.send({ ...command, request });
    const { number, salt } = this.device;
    const isOpening = command.type === "declare" && view.pending[0]?.kind === "open";
    // A salt is spent once it is sent, whatever the host answers.
    if (isSalted) this.#keep({ salt: randomHex(32), spent: hashOf(salt) });
    const outgoing = await this.#signed(view, command, number + 1, {
      pledge: !document.hidden && hashOf(this.device.salt),
      salt: isSalted && salt,
      bound: (isSalted || isOpening) && prompt.bound,
    });
    // A player may well put the phone down the moment that they have sealed.
    const { actor, seal } = command;
    if (seal) await this.#prepare({ ...view, seals: { ...view.seals, [actor]: seal } }, number + 1);
    return this.#deliver(outgoing, (body) => this.client.consult("commands", body));
  }

  /**
   * Send what `make` gives for the fight as it now is, unless that is past the `request` answered.
   * @type {(request: number | undefined, make: (view: SentView) => Model) => Promise<unknown>}
   */
  #give(request, make) {
    const job = async () => {
      let view = await this.#look();
      // After a device with a key, a seat takes nothing unsigned until it is attended again.
      const isLockedOut = !this.device.key && (view.prompt.pledger || !view.prompt.pledge);
      if (view.prompt.signs && (isLockedOut || !this.#hasAttended(view))) {
        await this.#send(view, attendance(view));
        view = await this.#look();
      }
      if (request !== undefined && request !== view.request) throw overtaken("stale");
      const command = make(view);
      const takesSalt = ["declare", "choose"].includes(command.type) && Boolean(view.prompt.bound);
      return this.#send(
        view,
        command,
        takesSalt && (isLast(view, command.actor) || this.#isDue(view)),
      );
    };
    return this.#inTurn(job).finally(() => this.#lookAgain());
  }

  /** Any command but a declaration. @type {(command: Model, request?: number) => Promise<unknown>} */
  send(command, request) {
    if (!this.seat) return this.client.send({ ...command, request });
    return this.#give(request, () => command);
  }

  /** Openly, or under a seal. @type {(request: number, actor: string, declaration: Model) => Promise<unknown>} */
  declare(request, actor, declaration) {
    return this.#give(request, (view) => {
      const [{ prompt, round, seals }, salt] = [view, randomHex()];
      if (isLast(view, actor) || !isSealing(view))
        return { type: "declare", actor, declaration, salt };
      const seal = hashOf(compact(["affray seal", prompt.fight, round, actor, declaration, salt]));
      const standing = this.device.seals.filter(
        (kept, at, all) => seals[kept.actor] === kept.seal || at >= all.length - OLD_SEALS,
      );
      this.#keep({ seals: [...standing, { actor, declaration, salt, seal }] });
      return { type: "seal", actor, seal };
    });
  }

  /** What lies behind a seal, if this browser made it. */
  behind(/** @type {string | undefined} */ seal) {
    return this.device.seals.find((kept) => kept.seal === seal);
  }

  /** Once all are bound. @type {(request: number, kept: Device["seals"][number]) => Promise<unknown>} */
  open(request, { actor, declaration, salt }) {
    return this.#give(request, ({ yours }) => {
      // Another tab may have opened it.
      if (yours.some((asked) => asked.kind === "open" && asked.actor === actor))
        return { type: "declare", actor, declaration, salt };
      throw overtaken("not_asked");
    });
  }

  /** Say that another device is the same player's. */
  async endorse(/** @type {string} */ endorses) {
    await this.#give(undefined, (view) => ({ ...attendance(view), endorses }));
    this.#keep({ endorsed: [...(this.device.endorsed ?? []), endorses] });
  }

  /** This device's, and those that it has endorsed. */
  get ownKeys() {
    const { key, endorsed = [] } = this.device;
    return key ? [key.public, ...endorsed] : [];
  }
}
