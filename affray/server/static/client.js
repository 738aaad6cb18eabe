// Talking to the server. URLs are relative, so that it can be mounted under any prefix.

const LONGEST_PAUSE = 3000; // milliseconds
const PATIENCE = 30_000; // before a request that may be repeated is made again

/** A refusal or a fault, with the server's `code`. It is `passing` if a retry may succeed. */
class Problem extends Error {
  constructor({ code, message }, passing = false) {
    super(message);
    Object.assign(this, { code, passing });
  }
}

const unreachable = () =>
  new Problem({ code: "unreachable", message: "The server does not answer." }, true);

let skew = 0; // how far the server's clock is ahead of this device's

/** The time by the server's clock, to within a second or two. */
export const serverTime = () => Date.now() + skew;

export function randomHex(bytes = 16) {
  return Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");
}

export const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

export const pause = (failures) =>
  sleep(Math.min(LONGEST_PAUSE, 150 * 2 ** failures) * (0.5 + Math.random() / 2));

/** The server's good response. With a `body` it is a POST. */
export async function call(path, options) {
  const { token, body, signal, keepalive, method = body ? "POST" : "GET" } = options ?? {};
  if (/[^!-~]/.test(token ?? ""))
    throw new Problem({ code: "bad_token", message: "That is not a token." });
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const post = body && {
    body: JSON.stringify(body),
    headers: { ...headers, "Content-Type": "application/json" },
  };
  const init = { method, headers, signal, keepalive, cache: "no-store", ...post };
  const response = await fetch(path, init).catch(() => null);
  if (!response) throw unreachable();
  // The header has whole seconds, so a clock that is about right is the better guide.
  const ahead = Date.parse(response.headers.get("Date")) + 500 - Date.now();
  skew = Math.abs(ahead) > 2000 ? ahead : 0;
  if (response.ok) return response;
  const { status } = response;
  const problem = await response
    .json()
    .catch(() => ({ code: "error", message: `The server answers ${status}.` }));
  throw new Problem(problem, [429, 502, 503, 504].includes(status));
}

export async function ask(path, options = {}) {
  const response = await call(path, options);
  return response.json().catch(() => Promise.reject(unreachable()));
}

/** It has an "unanswered" for each request that must be made again because no answer came. */
export const network = new EventTarget();

export async function persistently(attempt) {
  for (let failures = 0; ; failures++) {
    try {
      return await attempt(AbortSignal.timeout(PATIENCE));
    } catch (problem) {
      if (!problem.passing) throw problem;
      if (problem.code === "unreachable") network.dispatchEvent(new Event("unanswered"));
      await pause(failures);
    }
  }
}

export const pathOf = (fight) => `fights/${encodeURIComponent(fight)}`;

export const linkFor = (fight, token) =>
  new URL(`#${new URLSearchParams({ fight, token })}`, location.href).href;

/** One token's way to one fight. */
export class Client {
  constructor(fight, token) {
    this.fight = fight;
    this.token = token;
    this.path = pathOf(fight);
  }

  /** With "" for `what`, the view. */
  get(what, query = {}) {
    const path = `${this.path}${what && "/"}${what}?${new URLSearchParams(query)}`;
    return persistently((signal) => ask(path, { token: this.token, signal }));
  }

  /** With `keepalive`, it is sent even if the page closes. */
  post(what, body, keepalive = false) {
    return ask(`${this.path}/${what}`, { token: this.token, body, keepalive });
  }

  /** A POST that does no harm if it is repeated, so it is sent until the server says yes or no. */
  consult(what, body) {
    return persistently((signal) => ask(`${this.path}/${what}`, { token: this.token, body, signal }));
  }

  /** Its id makes a retry harmless. */
  send(command) {
    return this.consult("commands", { ...command, id: randomHex() });
  }

  async download(what) {
    return (await call(`${this.path}/${what}`, { token: this.token })).blob();
  }
}
