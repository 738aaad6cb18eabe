// A seat's own salts and seals. The host gets a sealed declaration only once all seals are in.

import { randomHex } from "./client.js";
import { Drawer } from "./drawer.js";
import { sha256 } from "./parts/sha256.js";

/** Compact JSON with sorted keys, as the engine writes what it seals. */
function canonical(value) {
  const sorted = (table) =>
    Object.fromEntries(Object.entries(table).sort(([a], [b]) => (a < b ? -1 : 1)));
  return JSON.stringify(value, (_, part) => (part?.constructor === Object ? sorted(part) : part));
}

/** `declaration` must leave out its defaults, as a log does. */
function sealOf(fight, round, actor, declaration, salt) {
  return sha256(
    new TextEncoder().encode(canonical(["affray seal", fight, round, actor, declaration, salt])),
  );
}

export class Declarer {
  /** `lines` grows with the log, and `alarm(text)` hears what the player must know. */
  constructor(client, view, lines, alarm) {
    Object.assign(this, { client, lines, alarm });
    this.drawer = new Drawer(view.fight, view.role, view.seat, "declarations");
  }

  /** Declare, or in a sealed fight post the seal. */
  async declare(view, actor, declaration) {
    const made = { actor, declaration, salt: randomHex(), after: view.position };
    if (!view.sealing) return this.open(view, made);
    // The id in the log's first line, which an imported fight need not be hosted under.
    const { fight = "" } = this.lines[0].event;
    made.seal = sealOf(fight, view.round, actor, declaration, made.salt);
    if (!this.drawer.put(made.salt, made))
      this.alarm(
        "This browser stores nothing, so a reload before your seals open would lose them.",
      );
    await this.client.send({ type: "seal", actor, seal: made.seal, request: view.request });
  }

  /** What lies behind a combatant's seal, if this browser made it. */
  behind(view, actor) {
    return [...this.drawer.all().values()].find(
      ({ seal }) => seal && seal === view.seals.get(actor),
    );
  }

  async open(view, made) {
    const { actor, declaration, salt } = made;
    await this.client.send({ type: "declare", actor, declaration, salt, request: view.request });
    this.drawer.put(salt, { ...made, accepted: true });
    this.verify(); // the stream may have outrun the answer
  }

  /** Once a round's declarations are public, see that the log holds ours, salt and all. */
  verify() {
    const { lines } = this;
    const shown = lines.findLast(
      ({ event }) => event.type === "phase_changed" && event.phase !== "declare",
    );
    for (const { actor, declaration, salt, after, accepted } of this.drawer.all().values()) {
      if (!(shown?.number > after)) continue;
      const logged = lines.findLast(
        ({ event }) => event.type === "declare" && event.salt === salt,
      )?.event;
      if (
        accepted &&
        canonical([logged?.actor, logged?.declaration]) !== canonical([actor, declaration])
      ) {
        this.alarm(
          `The host accepted a declaration for ${actor} with the salt ${salt}, and its log does not hold it as you gave it.`,
        );
      }
      this.drawer.drop(salt);
    }
  }
}
