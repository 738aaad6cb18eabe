// Plays a duel against a bot, makes it final, and finds it in the results.
import { randomUUID } from "node:crypto";
import createClient from "openapi-fetch";
import type { components, paths } from "./affray.js";

type Schemas = components["schemas"];

const baseUrl = process.env.SERVER ?? "http://127.0.0.1:8000";
const holding = (token = "") =>
  createClient<paths>({ baseUrl, headers: { Authorization: `Bearer ${token}` } });

async function answer<T>(call: Promise<{ data?: T; error?: Schemas["Problem"] }>): Promise<T> {
  const { data, error } = await call;
  if (data === undefined) throw new Error(`${error?.code}: ${error?.message}`);
  return data;
}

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
const player = holding(tokens.seats.party);
const params = { path: { fight: tokens.fight } };

let view = await answer(player.GET("/fights/{fight}", { params }));
while (view.outcome === "ongoing") {
  for (const { kind, actor, id: request, default: usual = "" } of view.yours) {
    const command = { id: randomUUID(), request, actor };
    await answer(
      player.POST("/fights/{fight}/commands", {
        params,
        body:
          kind === "choose"
            ? { ...command, type: "choose", answer: usual }
            : { ...command, type: "declare", declaration: { targets: ["rat"] }, salt: randomUUID() },
      }),
    );
  }
  const query = { after: view.position };
  view = await answer(player.GET("/fights/{fight}", { params: { ...params, query } }));
  for (const { event, sentence } of view.events) {
    if (event.type === "damaged") console.log(sentence);
  }
}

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
