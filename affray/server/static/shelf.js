// @ts-check
// The proofs of this browser's seats. They are too large for localStorage, so they are in IndexedDB.
// Where the browser stores nothing, nothing is found.

const STORE = "proofs";

/** @type {<T>(request: IDBRequest<T>) => Promise<T>} */
const answerTo = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** @type {Promise<IDBDatabase> | undefined} */
let database;

async function open() {
  const request = indexedDB.open("affray");
  request.onupgradeneeded = () => request.result.createObjectStore(STORE);
  return answerTo(request);
}

/** @type {(use: (store: IDBObjectStore) => IDBRequest) => Promise<any>} */
function using(use) {
  database ??= open();
  return database
    .then((opened) => answerTo(use(opened.transaction(STORE, "readwrite").objectStore(STORE))))
    .catch(() => undefined);
}

/** @type {(fight: string, seat: string, value: unknown) => Promise<unknown>} */
export const shelve = (fight, seat, value) => using((store) => store.put(value, [fight, seat]));

/** @type {(fight: string, seat: string) => Promise<any>} */
export const shelved = (fight, seat) => using((store) => store.get([fight, seat]));

/** Of all its seats, since a list sorts after any text. */
export const unshelve = (/** @type {string} */ fight) =>
  using((store) => store.delete(IDBKeyRange.bound([fight], [fight, []])));
