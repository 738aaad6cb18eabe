"""`affray odds`, `luck` and `simulate`. What they print in full is shown in the manual."""

import json
from fractions import Fraction
from pathlib import Path

import pytest
from click.testing import CliRunner

from affray.cli import main
from affray.cli.figures import percent, print_defaults
from affray.engine import Claims
from affray.scenarios.samples import sample_log
from tests.duels import duel, fighter

STATS = {"hp": 20, "ac": 14, "cr": 3}


@pytest.fixture(autouse=True)
def folder():
    Path("duel.json").write_text(json.dumps(duel("greatswords", STATS, STATS, max_rounds=0)))


def affray(line, *more):
    return CliRunner().invoke(main, [*line.split(), *more], catch_exceptions=False)


def objects(line):
    return [json.loads(one) for one in affray(f"{line} --json").stdout.splitlines()]


def test_a_duel_as_numbers_with_the_fractions_beside_them():
    [odds] = objects("odds duel.json --duel")
    assert odds["win"] == {"red": 0.46422503247599156, "blue": 0.46422503247599156}
    assert odds["draw"] == 0.07154993504801686
    exact = odds["fractions"]
    assert 2 * Fraction(exact["win"]["red"]) + Fraction(exact["draw"]) == 1


def test_a_round_with_a_declaration_and_a_changed_stat():
    [odds] = objects("odds duel.json --declare b defend=true --stat b ac=16")
    assert odds["fractions"]["combatants"]["b"]["damage"]["0"] == "4/5"
    assert odds["combatants"]["b"]["expected"] == (1 + 2 + 3 + 4) / 20


def test_the_roster_under_another_ruleset():
    [odds] = objects("odds duel.json --ruleset classic --rule criticals=true")
    # It hits on 11 to 20 for d6, and for twice that on a 20.
    assert odds["fractions"]["combatants"]["b"]["expected"] == str(Fraction(11, 20) * 7 / 2)


def test_luck_says_when_it_cannot_tell(monkeypatch):
    monkeypatch.setattr("affray.engine.kit.claims._claims_of", lambda _: Claims())
    said = affray("luck", str(sample_log("fighter"))).stdout
    assert "Cannot tell how lucky attacks under greatswords were" in said
    assert "d20: " in said


def test_options_are_an_object_a_line():
    nets = [one["dealt"] - one["taken"] for one in objects("odds duel.json b --rank")]
    assert len(nets) > 4
    assert nets == sorted(nets, reverse=True)


def test_a_duel_without_end_says_so():
    shown = affray("odds duel.json --duel --stat a ac=30 --stat b ac=30").stdout
    assert "never decided" in shown
    assert "for ever" in shown


def test_luck_of_a_folder():
    Path("logs").mkdir()
    for name in ("fighter", "troll"):
        Path("logs", f"{name}.jsonl").write_bytes(sample_log(name).read_bytes())
    [found] = objects("luck logs --top 2")
    assert (found["fights"], len(found["swings"])) == (2, 2)
    assert "troll.jsonl, line" in affray("luck logs").stdout


def test_a_trial_is_the_fight_that_run_plays_from_its_seed():
    affray("simulate duel.json --seed 5 --trial 3 -o trial.jsonl")
    affray("run duel.json --seed 5/3 -o run.jsonl")
    assert Path("trial.jsonl").read_bytes() == Path("run.jsonl").read_bytes()


@pytest.mark.parametrize(
    ("sweep", "values"),
    [
        ("a.ac=12..16:2", [12, 14, 16]),
        ("a.magic=1..-1", [1, 0, -1]),
        ("a.damage=1d4,2d6", ["1d4", "2d6"]),
        ("rules.criticals=false,true", [False, True]),
        ("rules.effects.stun.rounds=1,2", [1, 2]),
    ],
)
def test_a_sweep(sweep, values):
    runs = objects(f"simulate duel.json -n 3 -j 1 --sweep {sweep}")
    assert [run["changes"] for run in runs] == [{sweep.split("=")[0]: value} for value in values]
    assert len({run["seed"] for run in runs}) == 1
    assert all(sum(run["wins"].values()) + run["draws"] == 3 for run in runs)


def test_files_are_replaced_only_with_force():
    line = "simulate duel.json -n 3 -j 1 --csv out.csv --plot out.png"
    Path("out.png").write_text("mine")
    refused = affray(line)
    assert (refused.exit_code, refused.stdout, Path("out.png").read_text()) == (2, "", "mine")
    assert affray(line, "--force").exit_code == 0
    assert Path("out.png").read_bytes().startswith(b"\x89PNG")
    assert Path("out.csv").read_text().startswith('"figure"')


def test_names_cannot_drive_the_terminal():
    everyone = [fighter("[red]a\x1bc", "x\x1bc", name="\x1bc"), fighter("b", "y")]
    Path("odd.json").write_text(json.dumps({"ruleset": "greatswords", "combatants": everyone}))
    affray("run odd.json -o odd.jsonl")
    lines = ["odds odd.json", "odds odd.json --rank", "odds odd.json --duel", "luck odd.jsonl"]
    for line in [*lines, "simulate odd.json -n 2 -j 1"]:
        assert "\\x1bc" in (shown := affray(line).stdout)
        assert "\x1b" not in shown


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("odds spear-wall --duel", "`affray simulate`"),
        ("odds duel.json --duel --rank", "--duel goes without"),
        ("odds duel.json --declare a defend", "NAME=VALUE"),
        ("odds duel.json --declare a force=true --declare a defend=true", "twice"),
        ("odds duel.json --round 2", "does not reach round 2"),
        ("odds none.toml", "no such file"),
        ("luck duel.json", "not a log"),
        ("luck .", "no log in this folder"),
        ("simulate duel.json --sweep ac=1..3", "like ayla.ac"),
        ("simulate duel.json --sweep a.ac=1..", "no value or range"),
        ("simulate duel.json --sweep a.ac=1..999999999", "the limit is 200"),
        ("simulate duel.json --sweep a.hp=1,0", "stats.a.hp"),
        ("simulate duel.json --sweep a.ac=1 --stat a ac=2", "twice"),
        ("simulate duel.json --trial 3", "give the --seed"),
        ("simulate duel.json -o x.jsonl", "-o needs --trial"),
        ("simulate duel.json --plot x.bmp", ".png"),
        ("simulate duel.json --csv none/x.csv", "no such file or folder"),
        ("simulate duel.json --csv duel.json --force", "being read"),
        ("simulate duel.json --bot clever", "no side, combatant or bot"),
    ],
)
def test_bad_input(line, message):
    result = affray(line)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_only_certainty_is_shown_as_certain():
    shown = [percent(chance) for chance in (0, 1e-9, 0.25, 1 - 1e-9, 1)]
    assert shown == ["0%", "<0.1%", "25.0%", ">99.9%", "100%"]


def test_odds_say_what_was_assumed_of_a_monster():
    Path("fen.csv").write_text("Name,AC,HD,Damage\nAdder,13,1,1d4 + poison\n")
    roster = [{"id": "ayla", "side": "party", "hp": 9}, {"from": "Adder", "side": "foes"}]
    scenario = {"ruleset": "classic", "bestiary": "fen.csv", "combatants": roster}
    Path("fen.json").write_text(json.dumps(scenario))
    assert "Adder: the ability poison is assumed" in affray("odds fen.json").stderr


def test_a_crowd_that_takes_one_default_is_told_in_one_line(capsys):
    taken = [(who, "luck", "keep") for who in "abcdef"] + [("g", "luck", "spend")]
    print_defaults("Defaults", taken, str.upper)
    told = capsys.readouterr().out.splitlines()[2:]
    assert told == ["  luck: keep, for A, B, C, D and 2 more", "  G's luck: spend"]
