// @ts-check
// Python, off the page's thread. It is sent the packages once, and then each set of files to audit.

/** @import { Job, Package, Read, Report } from "./types.d.ts" */

const BLOCK = 512; // of a tar file
const RUNTIME = "pyodide:/package/"; // `fetch` is answered from the unpacked files

/** @type {(report: Report) => void} */
const tell = (report) => postMessage(report);

/** @type {(base64: string) => Uint8Array<ArrayBuffer>} */
function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

/** The files of an npm package, by their paths. @param {Uint8Array<ArrayBuffer>} tgz */
async function unpacked(tgz) {
  const stream = new Response(tgz).body?.pipeThrough(new DecompressionStream("gzip"));
  const tar = new Uint8Array(await new Response(stream).arrayBuffer());
  /** @type {(start: number, length: number) => string} */
  const field = (start, length) =>
    new TextDecoder().decode(tar.subarray(start, start + length)).split("\0")[0];
  /** @type {Map<string, Uint8Array<ArrayBuffer>>} */
  const files = new Map();
  for (let at = 0; tar[at]; ) {
    const size = Number.parseInt(field(at + 124, 12), 8);
    files.set(`pyodide:/${field(at, 100)}`, tar.subarray(at + BLOCK, at + BLOCK + size));
    at += BLOCK * (1 + Math.ceil(size / BLOCK));
  }
  return files;
}

/** @param {Package[]} packages Pyodide, and then the wheels. */
async function started([runtime, ...wheels]) {
  tell({ doing: "Unpacking Python", share: 0.1 });
  const files = await unpacked(bytesOf(runtime));
  // Pyodide would only warn of this, and wait for ever.
  if (
    !globalThis.WebAssembly?.validate(files.get(`${RUNTIME}pyodide.asm.wasm`) ?? new Uint8Array())
  )
    throw new Error("this browser's WebAssembly is too old or turned off; try another browser");
  globalThis.fetch = async (url) =>
    new Response(files.get(String(url)), { headers: { "Content-Type": "application/wasm" } });
  /** @param {string} name */
  const imported = (name) => {
    const source = new TextDecoder().decode(files.get(RUNTIME + name));
    const blob = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
    // WebKit reads no blob in this worker.
    return import(blob).catch(() => import(`data:text/javascript,${encodeURIComponent(source)}`));
  };
  tell({ doing: "Starting Python", share: 0.25 });
  const { loadPyodide } = await imported("pyodide.mjs");
  const { default: createPyodideModule } = await imported("pyodide.asm.mjs");
  const python = await loadPyodide({ indexURL: RUNTIME, createPyodideModule });
  tell({ doing: "Loading Affray", share: 0.65 });
  for (const wheel of wheels) python.unpackArchive(bytesOf(wheel), "wheel");
  const { examine } = python.pyimport("affray.replays.page.dropped");
  tell({ ready: true });
  return { python, examine };
}

/** @type {ReturnType<typeof started>} */
let starting;

/** @param {Job<Read>} job */
async function audit({ sent, kept, head }) {
  const { python, examine } = await starting;
  const files = [python.toPy(sent), python.toPy(kept)];
  for (const report of examine(...files, head)) tell(JSON.parse(report));
  for (const proxy of files) proxy.destroy();
}

/** @param {MessageEvent<{packages: Package[]} | Job<Read>>} message */
self.onmessage = async ({ data }) => {
  try {
    if ("packages" in data) starting = started(data.packages);
    await ("packages" in data ? starting : audit(data));
  } catch (error) {
    tell({ crash: String(error) });
  }
};

export {};
