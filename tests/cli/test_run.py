import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from affray.scenarios.samples import SAMPLES, sample_log
from tests.cli.terminal import cli, result_of, saved, written
from tests.scripts import case, duel, exchange, log_of


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_runs_by_name_and_replays_the_same(name):
    story = cli("run", name, "-o", "fight.jsonl").stdout
    assert Path("fight.jsonl").read_bytes() == sample_log(name).read_bytes()
    assert story.startswith(cli("replay", "fight.jsonl").stdout)
    assert result_of("run", name) == result_of("replay", "fight.jsonl")
    assert bool(re.search(r"\ba (hit|miss)\b", story)) == ("The classic rules" in story)


@pytest.mark.parametrize("ruleset", ["greatswords", "steps", "classic"])
def test_a_roster_is_played_under_another_ruleset(ruleset):
    assert f"The {ruleset} rules" in cli("run", "lair", "--ruleset", ruleset).stdout


def test_a_ruleset_that_is_not_installed_gets_a_suggestion():
    assert "did you mean 'classic'?" in cli("run", "lair", "--ruleset", "clasic", status=2).stderr


def test_a_file_comes_before_a_sample_and_a_slip_gets_a_suggestion():
    Path(written(duel({}))).rename("troll")
    assert "orc" in result_of("run", "troll")["combatants"]
    assert "did you mean 'brawl'?" in cli("run", "brawll", status=2).stderr


def test_the_seed_the_bot_and_finish():
    def log(*options):
        cli("run", "troll", "-o", "fight.jsonl", "--force", *options)
        return Path("fight.jsonl").read_bytes()

    assert log() == log("--seed", 7) == log("--bot", "Sensible") != log("--seed", 8)
    assert log("--bot", "party=random") == log("--bot", "BOB=random") != log()
    assert log("--bot", "random") == log("--bot", "bob=random", "--bot", "troll=random")
    assert log("--bot", "random") == log("--bot", "all=random") != log("--bot", "monsters") == log()
    assert "did you mean 'random'" in cli("run", "troll", "--bot", "randum", status=2).stderr
    script = written(duel(exchange(2, 2)))
    assert "add --finish" in cli("run", script, "--bot", "random", status=2).stderr
    assert result_of("run", script)["outcome"] == "ongoing"
    assert result_of("run", script, "--finish")["outcome"] != "ongoing"


def test_a_wrong_figure_is_a_finding():
    script = written(duel(exchange(14, 2, expect={"combatants": {"orc": {"hp": 12}}})))
    story = cli("run", script, status=1).stdout
    assert "rounds.1.expect.combatants.orc.hp: expected 12, but the rules give 17" in story
    assert "17 less AC 14 is 3" in story
    result = cli("run", script, "--json", status=1)
    assert json.loads(result.stdout)["combatants"]["orc"]["hp"] == 17
    assert "expected 12" in result.stderr


def test_a_refusal_is_bad_input_unless_it_is_expected():
    assert "Refused as expected (bad_defend)" in cli("run", case("g06-split-refused")).stdout
    script = written(duel({"declare": {"ayla": {"defend": 2}}}))
    result = cli("run", script, "-o", "fight.jsonl", status=2)
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)
    assert [path.name for path in Path().iterdir()] == [script]


@pytest.mark.parametrize(
    "words", [["run", "fight.json", "-o"], ["replay", "fight.jsonl", "--html"]], ids=" ".join
)
def test_no_file_is_replaced_unasked_and_the_source_never(words):
    written(duel({}))
    saved(log_of(duel({})))
    Path("out").write_text("mine")
    assert "--force" in cli(*words, "out", status=2).stderr
    assert Path("out").read_text() == "mine"
    cli(*words, "out", "--force")
    assert b"Ayla" in Path("out").read_bytes()
    assert "being read" in cli(*words, words[1], "--force", status=2).stderr


def test_a_blank_name_gives_way_to_the_id():
    story = cli("run", written(duel(exchange(14, 1), orc={"name": " "}))).stdout
    assert "Ayla attacks orc." in story


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
def test_with_standard_output_closed_the_log_is_still_written():
    command = '"$0" -m affray run fighter -o fight.jsonl >&-'
    assert subprocess.run(["sh", "-c", command, sys.executable]).returncode == 0
    assert Path("fight.jsonl").read_bytes() == sample_log("fighter").read_bytes()
