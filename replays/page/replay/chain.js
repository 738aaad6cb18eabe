// The hash chain, checked over the same bytes that the page shows and offers for download.

import { sha256 } from "../parts/sha256.js";

const ENVELOPE = /^\{"hash":"([0-9a-f]{64})","event":$/;
const BODY = 83; // where the event begins in a line
const LINES_AT_A_TIME = 2000;

export function decoded(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

export function splitLines(bytes) {
  const lines = [];
  for (let start = 0; start < bytes.length;) {
    const found = bytes.indexOf(10, start);
    const end = found < 0 ? bytes.length : found;
    lines.push(bytes.subarray(start, end));
    start = end + 1;
  }
  return lines;
}

/** The last good hash as `head`, the `length` up to it, and the first line that is `broken`. */
export async function checkChain(lines) {
  const [reader, writer] = [new TextDecoder(), new TextEncoder()];
  let [head, length] = ["", 0];
  for (const [index, line] of lines.entries()) {
    if (!line.length) continue;
    const hashed = new Uint8Array(head.length + Math.max(0, line.length - BODY - 1));
    writer.encodeInto(head, hashed);
    hashed.set(line.subarray(BODY, -1), head.length);
    const claimed = reader.decode(line.subarray(0, BODY)).match(ENVELOPE)?.[1];
    if (line.at(-1) !== 125 || sha256(hashed) !== claimed)
      return { head, length, broken: index + 1 };
    head = claimed;
    if (++length % LINES_AT_A_TIME === 0) await new Promise((resume) => setTimeout(resume));
  }
  return { head, length, broken: null };
}
