// @ts-check
// Following a fight. A browser opens only six connections to one server, and each stream holds one.
// So the tabs that were used last keep theirs, and the others ask now and then.

import { ask, call, network, pause, randomHex, sleep } from "./client.js";
import { follows, hashIn } from "./witness.js";

/** @import { Client } from "./client.js" */
/** @import { SentView } from "./types.d.ts" */

const MOST_STREAMS = 3;
// In milliseconds.
const SILENCE = 45_000; // the server writes to a stream three times as often
const BETWEEN_ASKS = 1000;

/** This tab's place among the browser's others. */
class Turn extends EventTarget {
  #id = randomHex(8);
  #since = 0;
  #newer = new Set();
  #tabs = new BroadcastChannel("affray streams");

  constructor() {
    super();
    this.#tabs.onmessage = ({ data: { id, since } }) => {
      if (since >= this.#since) this.#newer.add(id);
      else this.#newer.delete(id);
      if (!this.mayStream) this.dispatchEvent(new Event("lost"));
    };
    addEventListener("focus", () => this.#take());
    addEventListener("pagehide", () => this.#tabs.postMessage({ id: this.#id, since: -1 }));
    this.#take();
  }

  get mayStream() {
    return this.#newer.size < MOST_STREAMS;
  }

  #take() {
    this.#since = Date.now();
    this.#newer.clear();
    this.#tabs.postMessage({ id: this.#id, since: this.#since });
  }
}

/** Each server-sent event as [name, data]. A comment has no name. */
async function* serverEvents(/** @type {Response} */ response) {
  const reader = /** @type {ReadableStream} */ (response.body)
    .pipeThrough(new TextDecoderStream())
    .getReader();
  for (let unread = ""; ; ) {
    const { done, value } = await reader.read().catch(() => ({ done: true, value: "" }));
    if (done) return;
    const frames = (unread + value).split("\n\n");
    unread = frames.pop() ?? "";
    for (const frame of frames) {
      const field = (/** @type {string} */ name) =>
        frame
          .split("\n")
          .find((line) => line.startsWith(`${name}: `))
          ?.slice(name.length + 2);
      yield [field("event"), JSON.parse(field("data") ?? "null")];
    }
  }
}

/** @type {(client: Client, after: number, turn: Turn) => AsyncGenerator<SentView>} */
async function* streamed({ path, token }, after, turn) {
  const connection = new AbortController();
  const [{ signal }, drop] = [connection, () => connection.abort()];
  let watchdog = setTimeout(drop, SILENCE);
  turn.addEventListener("lost", drop, { signal });
  // A stream can seem open long after the network has gone.
  network.addEventListener("unanswered", drop, { signal });
  try {
    const response = await call(`${path}/stream?after=${after}&prompt=true`, { token, signal });
    // A `problem` ends the stream, and connecting again tells whether it lasts.
    for await (const [name, view] of serverEvents(response)) {
      clearTimeout(watchdog);
      watchdog = setTimeout(drop, SILENCE);
      if (name === "view") yield view;
    }
  } finally {
    clearTimeout(watchdog);
    drop();
  }
}

/** @type {(client: Client, after: number, turn: Turn) => AsyncGenerator<SentView>} */
async function* polled({ path, token }, after, turn) {
  for (let [position, last] = [after, ""]; !turn.mayStream; ) {
    const view = await ask(`${path}?after=${position}&prompt=true`, {
      token,
      signal: AbortSignal.timeout(SILENCE),
    });
    const prompt = { ...view.prompt, lines: [], bound: null, time_left: null };
    const state = JSON.stringify({ ...view, events: [], prompt });
    if (state !== last) yield view;
    [position, last] = [view.position, state];
    if (position === view.length) await sleep(BETWEEN_ASKS);
  }
}

/**
 * A player's copy numbers its lines in its own way until it is revealed, and a failover may lose some.
 * @type {(view: SentView, last: SentView) => boolean}
 */
function goesOn(view, last) {
  const [from, [first]] = [view.position - view.events.length, view.prompt.lines];
  if (from !== last.position || view.revealed !== last.revealed) return !from;
  const head = last.position === last.length ? last.head : hashIn(last.prompt.lines.at(-1));
  if (!head) return true;
  return view.events.length ? !first || follows(first, head) : view.head === head;
}

/**
 * Give `see` every view, and null whenever the connection is lost. Throws if it is refused.
 * Whenever a view does not go on from the last, the lines start again.
 * @type {(client: Client, see: (view: SentView | null) => void) => Promise<never>}
 */
export async function follow(client, see) {
  const turn = new Turn();
  /** @type {SentView | undefined} */
  let last;
  following: for (let failures = 0; ; ) {
    const streams = turn.mayStream;
    try {
      for await (const view of (streams ? streamed : polled)(client, last?.position ?? 0, turn)) {
        if (last && !goesOn(view, last)) {
          last = undefined;
          continue following;
        }
        [last, failures] = [view, 0];
        see(view);
      }
    } catch (problem) {
      if (!(/** @type {{passing?: boolean}} */ (problem).passing)) throw problem;
    }
    if (streams !== turn.mayStream) continue;
    see(null);
    await pause(failures++);
  }
}
