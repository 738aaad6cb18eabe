// @ts-check
// The operator's token, which this tab keeps until it is closed, and the files that need it.

import { call } from "./client.js";
import { FileProblem } from "./form.js";
import { el } from "./parts/dom.js";

/** @import { Model } from "./types.d.ts" */

const KEY = "affray operator";

/** @type {{token?: string}} */
export const operator = {};
try {
  operator.token = sessionStorage.getItem(KEY) ?? undefined;
  addEventListener("pagehide", () => sessionStorage.setItem(KEY, operator.token ?? ""));
} catch {
  // This browser stores nothing.
}

/** @type {(path: string, options?: Model) => Promise<Response>} */
export async function callAsOperator(path, options = {}) {
  if (!operator.token) throw new Error("Give the operator's token first, at the top of this page.");
  return call(path, { ...options, token: operator.token }).catch((problem) => {
    if (problem.code !== "bad_token") throw problem;
    throw new Error("That is not the operator's token. `affray serve` prints it as it starts.");
  });
}

/** @type {(path: string, options?: Model) => Promise<any>} */
export const askAsOperator = async (path, options) => (await callAsOperator(path, options)).json();

/** Gzipped, so that a large bestiary fits in a request, and in base64. */
export async function packed(/** @type {Blob} */ file) {
  const zipped = new Response(file.stream().pipeThrough(new CompressionStream("gzip")));
  const bytes = new Uint8Array(await zipped.arrayBuffer());
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

/** @type {(path: string, files: Iterable<[string, string]>, more?: Model) => Promise<any>} */
export const upload = (path, files, more = {}) =>
  askAsOperator(path, { body: { files: Object.fromEntries(files), ...more } }).catch((problem) => {
    throw problem.code === "bad_input" ? new FileProblem(problem.message) : problem;
  });

/**
 * Files are read as they are chosen, since a browser will not read one that has changed since.
 * @type {(take: (files: Promise<[string, string][]>) => unknown) => HTMLInputElement}
 */
export function filesInput(take) {
  const onchange = (/** @type {Event} */ event) => {
    event.stopPropagation();
    const files = [...input.files].map(async (file) => [file.name, await packed(file)]);
    // Emptied, it hears of the same file when that is chosen again.
    take(
      /** @type {any} */ (Promise.all(files).finally(() => Object.assign(input, { value: "" }))),
    );
  };
  const input = el("input", { type: "file", multiple: true, onchange });
  return input;
}
