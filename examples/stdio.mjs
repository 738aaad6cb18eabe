import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";

const affray = spawn("affray", ["stdio", "--store", "sqlite:fights.db"], {
  stdio: ["pipe", "pipe", "inherit"],
});
const answers = createInterface({ input: affray.stdout })[Symbol.asyncIterator]();

async function call(op, fields) {
  affray.stdin.write(JSON.stringify({ op, ...fields }) + "\n");
  const { result, error } = JSON.parse((await answers.next()).value);
  if (error) throw new Error(`${error.code}: ${error.message}`);
  return result;
}

const { fight, seats } = await call("create", { scenario: "troll", bots: { monsters: "sensible" } });
const party = { fight, token: seats.party };
for (let after = 0; ; ) {
  const view = await call("view", { ...party, after });
  for (const told of view.events) console.log(told.sentence);
  if (view.outcome !== "ongoing") break;
  after = view.position;
  for (const { id, kind, actor, options } of view.yours) {
    const attack = { targets: ["troll"], goals: ["close"] };
    const answer =
      kind === "choose"
        ? { type: "choose", answer: options[0] }
        : { type: "declare", declaration: attack, salt: randomUUID() };
    await call("send", { ...party, command: { ...answer, actor, request: id, id: randomUUID() } });
  }
}
affray.stdin.end();
