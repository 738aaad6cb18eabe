// Plays a duel against a bot, saves the player's proof, and finds the fight in the results.
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import createClient from "openapi-fetch";
import type { components, paths } from "./affray.js";
import { answer, Seat } from "./seat.js";

type Schemas = components["schemas"];

const baseUrl = process.env.SERVER ?? "http://127.0.0.1:8000";
const holding = (token = "") =>
  createClient<paths>({ baseUrl, headers: { Authorization: `Bearer ${token}` } });

const scenario: Schemas["Scenario"] = {
  ruleset: "greatswords",
  rules: { max_rounds: 0 },
  combatants: [
    { id: "ayla", side: "party", hp: 200, cr: 5, weapons: [{ name: "sword", damage: "1d8" }] },
    { id: "rat", side: "vermin", hp: 3, weapons: [{ name: "bite", damage: 1 }] },
  ],
};

const operator = holding(process.env.OPERATOR);
const labels = { account: randomUUID() };
const tokens = await answer(
  operator.POST("/fights", { body: { scenario, labels, bots: { vermin: "sensible" } } }),
);
const params = { path: { fight: tokens.fight } };

const seat = new Seat(holding(tokens.seats.party), tokens.fight);
for (const signal of ["SIGINT", "SIGTERM"])
  process.once(signal, () => seat.close().finally(() => process.exit(1)));
try {
  for (let view = await seat.wait(); view.yours[0]; view = await seat.wait()) {
    const { kind, actor, default: usual = "" } = view.yours[0];
    if (kind === "choose") await seat.choose(actor, usual);
    else await seat.declare(actor, { targets: ["rat"] });
  }
} finally {
  await seat.close();
}
writeFileSync("proof.jsonl", seat.proof("party"));

await answer(operator.POST("/fights/{fight}/finalize", { params }));
for (const listed of await answer(operator.GET("/fights", { params: { query: { labels } } }))) {
  console.log(`This account's fight is ${listed.final ? "final" : "open"}.`);
}

// A real game keeps this cursor with what it has paid, in one transaction.
for (let after = 0, more = true; more; ) {
  const page = await answer(operator.GET("/results", { params: { query: { after } } }));
  for (const result of page) {
    if ("head" in result && result.fight === tokens.fight) console.log(`Winner: ${result.winner}`);
    after = result.cursor;
  }
  more = page.length > 0;
}
