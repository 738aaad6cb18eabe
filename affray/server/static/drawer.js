// What this browser keeps across a reload.

/** JSON values under a common prefix. Where the browser stores nothing, they last until a reload. */
export class Drawer {
  #unstored = new Map();

  constructor(...names) {
    this.prefix = JSON.stringify(["affray", ...names]);
  }

  /** Returns whether the value will survive a reload. */
  put(key, value) {
    try {
      localStorage.setItem(this.prefix + key, JSON.stringify(value));
      return true;
    } catch {
      this.#unstored.set(key, value);
      return false;
    }
  }

  get(key) {
    try {
      return this.#unstored.get(key) ?? JSON.parse(localStorage.getItem(this.prefix + key)) ?? undefined;
    } catch {
      return undefined;
    }
  }

  drop(key) {
    this.#unstored.delete(key);
    if (this.#stored().length) localStorage.removeItem(this.prefix + key);
  }

  all() {
    return new Map([...this.#stored(), ...this.#unstored]);
  }

  #stored() {
    try {
      return Object.entries(localStorage)
        .filter(([key]) => key.startsWith(this.prefix))
        .map(([key, value]) => [key.slice(this.prefix.length), JSON.parse(value)]);
    } catch {
      return [];
    }
  }
}
