// @ts-check
// The worker that runs Python, as the page sees it.

/** @import { Job, Package, Read, Report } from "./types.d.ts" */

const PATIENCE = 5000; // milliseconds: about what it costs to start Python again
const MOST_MIB = 256; // Python has 4 GiB at most, and holds a file several times

/** The page reads them, as WebKit's worker cannot. @type {(files: File[]) => Promise<Read[]>} */
const contents = (files) =>
  Promise.all(
    files.map(async (file) => {
      if (file.size > MOST_MIB * 2 ** 20)
        throw new Error(`${file.name} is over ${MOST_MIB} MiB; \`affray audit\` takes it`);
      const bytes = await file.arrayBuffer().catch(() => {
        throw new Error(
          `${file.name} is a folder, or was changed or moved; remove it, and choose it again`,
        );
      });
      return [file.name, new Uint8Array(bytes)];
    }),
  );

export class Auditor {
  /** @type {Worker | undefined} */
  #worker;
  #isBusy = false;
  #isReady = false;
  /** The timer that ends a worker whose job is no longer wanted, or 0. */
  #abandoned = 0;
  /** @type {Job | undefined} */
  #waiting;

  /**
   * @param {{worker: string, packages: Package[]}} inside The worker's script, and what it loads.
   * @param {(report: Report) => void} hear
   */
  constructor({ worker, packages }, hear) {
    // Chromium starts no module from a blob as a worker when the page is a file.
    const url = `data:text/javascript,${encodeURIComponent(worker)}`;
    const policy = /** @type {any} */ (globalThis).trustedTypes?.createPolicy("worker", {
      createScriptURL: () => url,
    });
    this.url = policy?.createScriptURL("") ?? url;
    this.packages = packages;
    this.hear = hear;
    this.#start();
  }

  /** Audit these in place of any before. @param {Job} job */
  audit(job) {
    this.stop();
    this.#waiting = job;
    if (this.#worker) this.#send();
    else this.#start();
  }

  /** Python cannot be interrupted, so a worker that does not finish soon is replaced. */
  stop() {
    this.#waiting = undefined;
    if (!this.#isBusy) return;
    this.#abandoned ||= setTimeout(() => {
      this.#end();
      this.#start();
    }, PATIENCE);
  }

  #start() {
    const worker = new Worker(this.url, { type: "module" });
    worker.onmessage = ({ data }) => worker === this.#worker && this.#heard(data);
    worker.onerror = ({ message }) => this.#heard({ crash: message ?? "the worker did not start" });
    worker.postMessage({ packages: this.packages });
    this.#worker = worker;
  }

  #end() {
    this.#worker?.terminate();
    [this.#worker, this.#isReady] = [undefined, false];
    this.#rest();
  }

  #rest() {
    clearTimeout(this.#abandoned);
    [this.#isBusy, this.#abandoned] = [false, 0];
  }

  async #send() {
    if (!this.#isReady || this.#isBusy || !this.#waiting) return;
    const [worker, { sent, kept, head }] = [this.#worker, this.#waiting];
    [this.#waiting, this.#isBusy] = [undefined, true];
    try {
      worker?.postMessage({ sent: await contents(sent), kept: await contents(kept), head });
    } catch (error) {
      if (worker === this.#worker) this.#heard({ refusal: /** @type {Error} */ (error).message });
    }
  }

  /** @param {Report} report */
  #heard(report) {
    const isWanted = !this.#abandoned;
    if (report.ready) this.#isReady = true;
    if (report.content || report.refusal) this.#rest();
    if (report.crash) this.#end();
    if (isWanted) this.hear(report);
    else if (report.crash) this.#start();
    this.#send();
  }
}
