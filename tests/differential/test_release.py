"""What users stored with a release opens whole, and keeps the rules that it was played by.

Each release is taken from git, and plays AFFRAY_TEST_OLD_FIGHTS random fights and its samples.
"""

import io
import json
import os
import random
import shutil
import subprocess
import sys
import tarfile
import tomllib
from pathlib import Path

import pytest

import affray
from affray.events.codec import event_of
from tests.differential.choices import SECRET
from tests.needs import need

RELEASES = {"1.0.0": "1b647d4", "1.1.0": "d11a4d2"}
FIGHTS = os.environ.get("AFFRAY_TEST_OLD_FIGHTS", "60")
ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module", params=RELEASES)
def release(request, tmp_path_factory):
    commit, folder = RELEASES[request.param], tmp_path_factory.mktemp("release")
    need(shutil.which("git"), "git")
    command = ["git", "archive", commit, "affray", "engine", "events", "replays", "pyproject.toml"]
    archive = subprocess.run(command, cwd=ROOT, capture_output=True, check=False)
    need(archive.returncode == 0, f"commit {commit}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        tar.extractall(folder, filter="data")
    # Its own entry points take the place of those that are installed.
    project = tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))["project"]
    rulesets = project.get("entry-points", {}).get("affray.rulesets", {})
    entries = ["[affray.rulesets]", *(f"{name} = {path}" for name, path in rulesets.items())]
    (installed := folder / "affray-1.dist-info").mkdir()
    (installed / "METADATA").write_text("Name: affray\nVersion: 1\n", "utf-8")
    (installed / "entry_points.txt").write_text("\n".join(entries), "utf-8")
    return folder


def run_under(release, module, *arguments):
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.check_output([sys.executable, "-m", module, *arguments], cwd=release, env=env)


@pytest.fixture(scope="module")
def stored(release):
    printed = run_under(release, "tests.differential.driver", FIGHTS)
    cases = [json.loads(line) for line in printed.splitlines()]
    return [case | {"log": case["log"].encode().splitlines(keepends=True)} for case in cases]


@pytest.fixture(scope="module")
def playable(stored):
    return [case for case in stored if event_of(case["log"][0]).ruleset != "slugfest"]


def test_the_fights_have_each_command_and_the_gm_steps_in_at_each_pause(playable):
    interrupted, commands = set(), set()
    for case in playable:
        for event in [json.loads(line)["event"] for line in case["log"]]:
            if event["type"].endswith("_asked"):
                pause = event.get("stage") or event["type"]
            elif event["type"] == "gm":
                interrupted.add(pause)
            elif "by" in event:
                commands.add(event["type"])
    assert interrupted >= {"seal", "open", "roll_asked", "choice_asked", "ruling_asked"}
    assert commands >= {"declare", "seal", "forfeit", "choose", "roll", "rule"}


def test_a_log_opens_to_the_same_result_and_is_told(stored):
    for case in stored:
        log, state = case["log"], affray.replay(case["log"])
        assert json.loads(json.dumps(state.result())) == case["result"]
        assert all(affray.sentence(event_of(line), state) for line in log)
        assert affray.explain(log, len(log)).sentence


def test_a_log_is_sound(playable):
    for case in playable:
        audit = affray.audit(case["log"])
        assert audit.sound, audit


def test_a_log_that_is_resumed_at_any_line_plays_on_as_it_did(playable):
    for number, case in enumerate(playable):
        log = case["log"]
        secret = SECRET if "committed" in event_of(log[0]).dice else None
        fight = affray.Fight.resume(
            log[: random.Random(number).randint(1, len(log))], secret=secret
        )
        while len(fight.lines) < len(log):
            fight.send(event_of(log[len(fight.lines)]))
        assert fight.lines == log


@pytest.mark.parametrize("pin", ["revision", "common_revision"])
def test_a_pinned_scenario_keeps_its_results(playable, pin):
    scenarios = [tomllib.loads(case["scenario"]) for case in playable if "scenario" in case]
    assert len(scenarios) > len(playable) / 2
    for scenario in scenarios:
        assert scenario.keys() >= {"revision", "expect"}
        if pin == "common_revision":
            del scenario["revision"]
            scenario.setdefault("rules", {})[pin] = 1
        assert affray.run(scenario).report() == []


@pytest.mark.parametrize("release", ["1.1.0"], indirect=True)
@pytest.mark.parametrize(
    ("sheet", "ability", "refusal"),
    [({"saves": {"deaht": 2}}, {}, "deaht"), ({}, {"if": {"melee": False}}, "melee")],
)
def test_a_scenario_that_is_now_refused_plays_once_pinned(
    release, tmp_path, sheet, ability, refusal
):
    scenario = {
        "ruleset": "classic",
        "seed": 1,
        "abilities": {"zap": {"save": {"kind": "death"}, "does": [{"damage": 3}], **ability}},
        "combatants": [
            {"id": "a", "side": "red", "hp": 50, "abilities": ["zap"]},
            {"id": "b", "side": "blue", "hp": 50, **sheet},
        ],
        "rounds": [{"declare": {"a": {"ability": "zap", "targets": ["b"]}}}] * 5,
    }
    (file := tmp_path / "old.json").write_text(json.dumps(scenario), "utf-8")
    result = json.loads(run_under(release, "affray", "run", str(file), "--json"))
    with pytest.raises(affray.BadInput, match=refusal):
        affray.run(file)
    assert affray.run(scenario | {"rules": {"common_revision": 1}, "expect": result}).report() == []


def test_the_samples_open(release):
    samples = list(release.glob("**/samples/*.toml"))
    assert samples
    assert all(affray.load_scenario(sample).combatants for sample in samples)
