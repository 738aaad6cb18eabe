// Talking to the server. URLs are relative, so that it can be mounted under any prefix.

const SILENCE = 45_000; // milliseconds; the server writes to a stream three times as often
const LONGEST_PAUSE = 3000;

/** A refusal or a fault, with the server's `code`. It is `passing` if a retry may succeed. */
export class Problem extends Error {
  constructor({ code, message }, passing = false) {
    super(message);
    Object.assign(this, { code, passing });
  }
}

const unreachable = () =>
  new Problem({ code: "unreachable", message: "The server does not answer." }, true);

export function randomHex(bytes = 16) {
  return Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");
}

export const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

const pause = (failures) =>
  sleep(Math.min(LONGEST_PAUSE, 150 * 2 ** failures) * (0.5 + Math.random() / 2));

/** The server's good response. With a `body` it is a POST. */
async function call(path, { token, body, signal } = {}) {
  if (/[^!-~]/.test(token ?? ""))
    throw new Problem({ code: "bad_token", message: "That is not a token." });
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const post = body && {
    method: "POST",
    body: JSON.stringify(body),
    headers: { ...headers, "Content-Type": "application/json" },
  };
  const response = await fetch(path, { headers, signal, cache: "no-store", ...post }).catch(
    () => null,
  );
  if (!response) throw unreachable();
  if (response.ok) return response;
  const { status } = response;
  const problem = await response
    .json()
    .catch(() => ({ code: "error", message: `The server answers ${status}.` }));
  throw new Problem(problem, [429, 502, 503, 504].includes(status));
}

export async function ask(path, options) {
  const response = await call(path, options);
  return response.json().catch(() => Promise.reject(unreachable()));
}

async function persistently(attempt) {
  for (let failures = 0; ; failures++) {
    try {
      return await attempt();
    } catch (problem) {
      if (!problem.passing) throw problem;
      await pause(failures);
    }
  }
}

/** Each server-sent event as [name, data]. A comment has no name. */
async function* serverEvents(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let unread = ""; ;) {
    const { done, value } = await reader.read().catch(() => ({ done: true }));
    if (done) return;
    const frames = (unread + value).split("\n\n");
    unread = frames.pop();
    for (const frame of frames) {
      const field = (name) =>
        frame
          .split("\n")
          .find((line) => line.startsWith(`${name}: `))
          ?.slice(name.length + 2);
      yield [field("event"), JSON.parse(field("data") ?? "null")];
    }
  }
}

export const linkFor = (fight, token) =>
  new URL(`#${new URLSearchParams({ fight, token })}`, location.href).href;

/** One token's way to one fight. */
export class Client {
  constructor(fight, token) {
    Object.assign(this, { fight, token, path: `fights/${encodeURIComponent(fight)}` });
  }

  get(what, query = {}) {
    return persistently(() =>
      ask(`${this.path}/${what}?${new URLSearchParams(query)}`, { token: this.token }),
    );
  }

  post(what, body) {
    return ask(`${this.path}/${what}`, { token: this.token, body });
  }

  /** Its id makes a retry harmless, so a command is sent until the server says yes or no. */
  send(command) {
    const body = { ...command, id: randomHex() };
    return persistently(() => this.post("commands", body));
  }

  async download(what) {
    return (await call(`${this.path}/${what}`, { token: this.token })).blob();
  }

  /** Give `see` every view, and null whenever the connection is lost. Throws if it is refused. */
  async follow(see) {
    let position = 0;
    for (let failures = 0; ; failures++) {
      try {
        for await (const view of this.#views(position)) {
          [position, failures] = [view.position, 0];
          see(view);
        }
      } catch (problem) {
        if (!problem.passing) throw problem;
      }
      see(null);
      await pause(failures);
    }
  }

  async *#views(after) {
    const connection = new AbortController();
    let watchdog = setTimeout(() => connection.abort(), SILENCE);
    try {
      const response = await call(`${this.path}/stream?after=${after}`, {
        token: this.token,
        signal: connection.signal,
      });
      // A `problem` ends the stream, and connecting again tells whether it lasts.
      for await (const [name, view] of serverEvents(response)) {
        clearTimeout(watchdog);
        watchdog = setTimeout(() => connection.abort(), SILENCE);
        if (name === "view") yield view;
      }
    } finally {
      clearTimeout(watchdog);
      connection.abort();
    }
  }
}
