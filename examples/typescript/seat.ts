// A protected seat, as docs/trust.md specifies it: the model for a client in any language.
// It keeps its state in memory. A real one stores it before each command, in a private file.
import { createHash, generateKeyPairSync, randomBytes, randomUUID, sign } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "openapi-fetch";
import type { components, paths } from "./affray.js";

type Schemas = components["schemas"];
type View = Schemas["View"] & { prompt: Schemas["Prompt"] };
type Command = Schemas[`${"Attend" | "Salt" | "Declare" | "Seal" | "Choose"}Command`];

export class Refused extends Error {
  constructor(readonly problem?: Schemas["Problem"]) {
    super(`${problem?.code}: ${problem?.message}`);
  }
}

export async function answer<T>(call: Promise<{ data?: T; error?: Schemas["Problem"] }>) {
  const { data, error } = await call;
  if (data === undefined) throw new Refused(error);
  return data;
}

const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");
const fresh = () => randomBytes(32).toString("hex");

/** JSON with sorted keys and no spaces. What is hashed or signed leaves its defaults out. */
const compact = (value: unknown) =>
  JSON.stringify(value, (_, part) =>
    part?.constructor === Object
      ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)))
      : part,
  );

export class Seat {
  /** The lines that it was shown. Each is `{"hash":"…","event":…}` and a line feed. */
  #lines: string[] = [];
  #receipt?: Schemas["Receipt"] | null;
  #pair = generateKeyPairSync("ed25519");
  #key = this.#pair.publicKey.export({ type: "spki", format: "der" }).subarray(-32).toString("hex");
  #number = 0;
  #salt = fresh();
  /** By seal. */
  #openings = new Map<string, Schemas["DeclareCommand"]>();
  /** The signatures of the commands that the host accepted, and has yet to show in its log. */
  #unlogged = new Set<string>();

  constructor(
    readonly http: Client<paths>,
    readonly fight: string,
  ) {}

  /** Do the protocol's part until the player is asked for something, or the fight has ended. */
  async wait(): Promise<View> {
    for (;;) {
      const view = await this.#look();
      const { prompt, pending, yours, seals, combatants } = view;
      if (view.outcome !== "ongoing") {
        if (this.#unlogged.size) throw new Error("The host's log lacks a command that it accepted.");
        return view;
      }
      const isDue = prompt.due === sha256(this.#salt);
      const opening = yours[0]?.kind === "open" && this.#openings.get(seals[yours[0].actor] ?? "");
      const holds = Object.values(combatants).flatMap(({ id, yours }) => (yours ? [id] : []));
      try {
        if (opening) await this.#send(view, opening, isDue);
        else if (isDue && pending[0]?.kind === "salt") await this.#send(view, { type: "salt" }, true);
        else if (prompt.pledge !== sha256(this.#salt)) await this.#send(view, { type: "attend", holds });
        else if (yours.length) return view;
        else await sleep(200); // or follow the stream
      } catch (error) {
        // The fight has moved on, and the next view says what it wants now.
        const code = error instanceof Refused && error.problem?.code;
        if (code !== "stale" && code !== "not_asked") throw error;
      }
    }
  }

  /** Sealed, if another player could gain by reading it. The last to declare adds its salt. */
  async declare(actor: string, declaration: Schemas["Declaration"]) {
    const view = await this.#look();
    const { fight, last, seal: isSealed } = view.prompt;
    const isLast = last && view.yours[0]?.actor === actor;
    const opening = { type: "declare", actor, declaration, salt: fresh() } as const;
    if (isLast || !isSealed) return this.#send(view, opening, isLast);
    const seal = sha256(compact(["affray seal", fight, view.round, actor, declaration, opening.salt]));
    this.#openings.set(seal, opening);
    return this.#send(view, { type: "seal", actor, seal });
  }

  async choose(actor: string, choice: string) {
    return this.#send(await this.#look(), { type: "choose", actor, answer: choice }, true);
  }

  /** Call it before exiting. A seal that is left unopened would lose its declaration. */
  async close() {
    for (const [seal, opening] of this.#openings) {
      const view = await this.#look();
      const isAsked = view.pending[0]?.kind === "open";
      if (view.seals[opening.actor] === seal && !view.declarations[opening.actor])
        await this.#send(view, opening, isAsked && view.prompt.due === sha256(this.#salt));
    }
    this.#openings.clear();
  }

  /** What `affray audit` takes. It checks the receipt, and that the seat's key is this one. */
  proof(seat: string) {
    const trailer = { receipt: this.#receipt, seat, seat_keys: [this.#key] };
    return `${this.#lines.join("")}${JSON.stringify(trailer)}\n`;
  }

  get #head() {
    return this.#lines.at(-1)?.slice(9, 73) ?? "";
  }

  /** The fight as it is now, if that goes on from all that the seat was shown. */
  async #look(): Promise<View> {
    const params = { path: { fight: this.fight }, query: { after: this.#lines.length, prompt: true } };
    const view = (await answer(this.http.GET("/fights/{fight}", { params }))) as View;
    for (const line of view.prompt.lines) {
      const { hash, event } = JSON.parse(line);
      if (hash !== sha256(this.#head + line.slice(83, -2))) throw new Error("The host's log has changed.");
      this.#lines.push(line);
      if (event.signed?.key === this.#key) this.#unlogged.delete(event.signed.signature);
      else if (event.seat === view.seat || (event.by && view.combatants[event.actor]?.yours))
        console.warn(`Line ${this.#lines.length} was given for this seat by another.`);
    }
    if (view.position < view.length) return this.#look();
    if (view.head !== this.#head) throw new Error("The host's log has lost or changed lines.");
    this.#receipt = view.prompt.receipt;
    return view;
  }

  async #send({ prompt, request, seat }: View, command: Command, withSalt = false) {
    // A salt is spent once it is sent, whatever the host answers.
    const salt = withSalt && prompt.bound ? this.#salt : undefined;
    if (salt) this.#salt = fresh();
    const isOpening = [...this.#openings.values()].some((one) => one === command);
    const bound = ((salt || isOpening) && prompt.bound) || undefined;
    const [key, number, head, pledge] = [this.#key, ++this.#number, this.#head, sha256(this.#salt)];
    const signed = { key, number, request, head, pledge, salt, bound };
    const message = compact(["affray command", prompt.fight, seat, { ...command, signed }]);
    const signature = sign(null, Buffer.from(message), this.#pair.privateKey).toString("hex");
    // If the connection is lost, send the same body again: its id makes that harmless.
    const body = { ...command, id: randomUUID(), request, signed: { ...signed, signature } };
    const params = { path: { fight: this.fight } };
    try {
      await answer(this.http.POST("/fights/{fight}/commands", { params, body }));
      this.#unlogged.add(signature);
    } catch (error) {
      // A gap in the numbers tells the audit that the host saw a secret, and did not log it.
      if (error instanceof Refused && !salt && !isOpening) this.#number--;
      throw error;
    }
  }
}
