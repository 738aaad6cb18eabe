"""The example client, against types that openapi-typescript makes with its defaults."""

import os
import shutil
import subprocess
from pathlib import Path

import affray
from tests.needs import need
from tests.server.clients import client
from tests.server.running import OPERATOR, serving

EXAMPLE = Path(__file__).parents[2] / "examples/typescript"

# tsc fails on each marked line that has no error, as on any other that has one.
CLAIMS = """
import type { components } from "./affray.js";
type S = components["schemas"];
const orc = { id: "orc", side: "raiders", hp: 5 };

export const least: S["NewFight"] = { scenario: "troll" };
export const terse: S["DeclareCommand"] = { type: "declare", actor: "orc" };
export const steps: S["Scenario"] = { ruleset: "steps", combatants: [{ ...orc, dodge: 2 }] };
export const joins: S["GMCommand"] = { type: "gm", add: { ...orc, ac: 12 } };
export const always = (one: S["Listing"]): string => one.title;
// @ts-expect-error: an option of another ruleset
export const mixed: S["Scenario"] = { ruleset: "steps", rules: { fumbles: true }, combatants: orc };
// @ts-expect-error: a misspelt key
export const slip: S["Declaration"] = { tragets: ["orc"] };
// @ts-expect-error: a field that is left out at its default
export const omitted = (request: S["Request"]): string => request.purpose;
// @ts-expect-error: no such outcome
export const lost = (view: S["View"]) => view.outcome === "lost";
// @ts-expect-error: no such code
export const late = (problem: S["Problem"]) => problem.code === "too_late";
"""

LEAVER = """
import createClient from "openapi-fetch";
import type { paths } from "./affray.js";
import { answer, Seat } from "./seat.js";

const [baseUrl, body] = [process.env.SERVER, { scenario: "troll" }];
const holding = (token = "") =>
  createClient<paths>({ baseUrl, headers: { Authorization: `Bearer ${token}` } });
const made = await answer(holding(process.env.OPERATOR).POST("/fights", { body }));
const seat = new Seat(holding(made.seats.party), made.fight);
const params = { path: { fight: made.fight } };
await seat.wait();
await seat.declare("bob", { action: "hold" });
for (const _ of ["sealed", "opened"]) {
  const view = await answer(holding(made.gm).GET("/fights/{fight}", { params }));
  console.log(view.declarations.bob?.action);
  await seat.close();
}
"""


def test_the_example_compiles_and_plays_a_fight(tmp_path):
    npm, node = (need(shutil.which(name), name) for name in ("npm", "node"))
    made = shutil.ignore_patterns("node_modules", "dist")
    folder = shutil.copytree(EXAMPLE, tmp_path / "client", ignore=made)
    (folder / "claims.ts").write_text(CLAIMS, encoding="utf-8")
    (folder / "leaver.ts").write_text(LEAVER, encoding="utf-8")

    def run(*command, **env):
        given = {"cwd": folder, "env": os.environ | env, "timeout": 300}
        return subprocess.run(command, capture_output=True, text=True, **given)

    installed = run(npm, "install", "--prefer-offline", "--no-audit", "--no-fund")
    need(installed.returncode == 0, f"npm's registry ({installed.stderr.strip()[:200]})")
    with serving("memory:", "--rate", "0") as server, client(server.url) as http:
        (folder / "openapi.json").write_bytes(http.get("openapi.json").content)
        built = run(npm, "run", "build")
        assert built.returncode == 0, built.stdout + built.stderr
        played, left = (
            run(node, f"dist/{name}.js", SERVER=server.url.rstrip("/"), OPERATOR=OPERATOR)
            for name in ("client", "leaver")
        )
    assert left.stdout == "undefined\nhold\n", left.stderr
    assert played.stdout.endswith("This account's fight is final.\nWinner: party\n"), played.stderr
    report = affray.audit(folder / "proof.jsonl")
    party = report.seats["party"]
    assert (report.complete, party.unsigned, party.unproved) == (True, 0, 0)
    assert party.fair == report.round
