// @ts-check
// Hashes and Ed25519 signatures, as docs/trust.md specifies them.

import { sha256 } from "./parts/sha256.js";

/** @typedef {{public: string, private: JsonWebKey}} DeviceKey */

const ED25519 = { name: "Ed25519" };

const utf8 = (/** @type {string} */ text) => new TextEncoder().encode(text);

const hexOf = (/** @type {ArrayBuffer | Uint8Array} */ bytes) =>
  Array.from(new Uint8Array(bytes), (byte) => byte.toString(16).padStart(2, "0")).join("");

export const bytesOf = (/** @type {string} */ hex) =>
  Uint8Array.from(hex.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));

/** @type {(text: string) => string} */
export const hashOf = (text) => sha256(utf8(text));

/** JSON with sorted keys and no spaces. */
export function compact(/** @type {unknown} */ value) {
  const sorted = (/** @type {object} */ table) =>
    Object.fromEntries(Object.entries(table).sort(([a], [b]) => (a < b ? -1 : 1)));
  return JSON.stringify(value, (_, part) => (part?.constructor === Object ? sorted(part) : part));
}

/** With SHA-256, and a key of up to 64 bytes. @type {(key: Uint8Array, text: string) => string} */
export function hmac(key, text) {
  const padded = (/** @type {number} */ pad) =>
    Array.from({ length: 64 }, (_, at) => (key[at] ?? 0) ^ pad);
  const inner = sha256(Uint8Array.from([...padded(0x36), ...utf8(text)]));
  return sha256(Uint8Array.from([...padded(0x5c), ...bytesOf(inner)]));
}

/** Whether this browser can sign. None can on plain HTTP. */
export const canSign = Promise.resolve()
  .then(() => crypto.subtle.generateKey(ED25519, false, ["sign"]))
  .then(
    () => true,
    () => false,
  );

/** @returns {Promise<DeviceKey>} */
export async function newKey() {
  const { subtle } = crypto;
  const pair = /** @type {CryptoKeyPair} */ (await subtle.generateKey(ED25519, true, ["sign"]));
  return {
    public: hexOf(await subtle.exportKey("raw", pair.publicKey)),
    private: await subtle.exportKey("jwk", pair.privateKey),
  };
}

/** @type {(key: DeviceKey, message: string) => Promise<string>} */
export async function sign(key, message) {
  const usable = await crypto.subtle.importKey("jwk", key.private, ED25519, false, ["sign"]);
  return hexOf(await crypto.subtle.sign(ED25519, usable, utf8(message)));
}

/** @type {(key: string, signature: string, message: string) => Promise<boolean>} */
export const isSigned = (key, signature, message) =>
  crypto.subtle
    .importKey("raw", bytesOf(key), ED25519, false, ["verify"])
    .then((usable) => crypto.subtle.verify(ED25519, usable, bytesOf(signature), utf8(message)))
    .catch(() => false);
