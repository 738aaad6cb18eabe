import json
from pathlib import Path

import pytest

from affray.cli.settings import parse_declaration, parse_settings
from affray.events.errors import BadInput
from affray.scenarios.samples import sample_log
from tests.cli.terminal import affray

ENCOUNTER = """
ruleset = "greatswords"
combatants = [{ id = "ayla", side = "party", hp = 9 }, { id = "orc", side = "foes", hp = 9 }]
"""
ROUND = 'rounds = [{ declare.ayla.targets = ["orc"], dice.ayla = [11] }]\n'
PASSING = ENCOUNTER + ROUND + "expect.combatants.orc.hp = 8"
FAILING = ENCOUNTER + ROUND + "expect.combatants.orc.hp = 7"


def write(name, text, encoding="utf-8"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding=encoding)


@pytest.fixture(autouse=True)
def log():
    Path("logs").mkdir()
    Path("logs/troll.jsonl").write_bytes(sample_log("troll").read_bytes())


def test_folders_are_searched_and_other_files_passed_over():
    write("a/b/one.toml", PASSING, "utf-16")
    write("a/b/two.toml", f"# old line ends\r{PASSING}".replace("\n", "\r"))
    write("a/encounter.toml", ENCOUNTER)
    write("a/.hidden/two.toml", FAILING)
    write("pyproject.toml", '[project]\nname = "a game"')
    write("a/tsconfig.json", "{ // no JSON\n}")
    shown = affray("test .")
    assert (shown.exit_code, shown.output) == (0, "3 passed, 1 skipped for lack of `expect`\n")


def test_a_failure_shows_its_arithmetic_and_stops_nothing():
    write("a.toml", FAILING)
    shown = affray("test a.toml logs")
    assert shown.exit_code == 1
    assert shown.stdout.startswith("`hp` is not as expected: 1 fight failed\n  a.toml: ")
    assert "expected 7, but the rules give 8" in shown.stdout
    assert "AC 10" in shown.stdout
    assert shown.stdout.endswith("1 passed, 1 failed\n")


@pytest.mark.parametrize(
    ("text", "status", "said"),
    [
        (PASSING.replace('["orc"]', '["ayla"]'), 1, "refused (bad_target)"),
        (ENCOUNTER + ROUND + 'expect.refused = "bad_target"', 1, "bad_target"),
        (PASSING.replace("expect", "expcet"), 2, "did you mean 'expect'"),
        (PASSING.replace("[11]", "[11, 2]"), 1, "left over"),
        (PASSING.replace("[11]", "[]"), 1, "a face is missing"),
        (PASSING.replace("[11]", "[21]"), 1, "21"),
        (PASSING.replace("[11]", '["x"]'), 2, "dice"),
        (PASSING.replace("[11]", "[11"), 2, "not valid TOML"),
        (ENCOUNTER + "rounds = [{ expect.rounds = 2 }]", 1, "expected 2"),
    ],
)
def test_what_goes_wrong_in_a_scenario(text, status, said):
    write("logs/a.toml", text)
    shown = affray("test logs")
    assert shown.exit_code == status
    assert said in (shown.stdout if status == 1 else shown.stderr)


def test_a_scenario_with_neither_dice_nor_seed_is_repeatable():
    write("a.toml", ENCOUNTER + "expect.combatants = { ayla.hp = 99, orc.hp = 99 }")
    assert len({affray("test a.toml").stdout for _ in range(3)}) == 1


@pytest.mark.parametrize("paths", ["empty", "logs empty", "encounter.toml", "missing", '""'])
def test_finding_nothing_is_an_error(paths):
    Path("empty").mkdir()
    write("encounter.toml", ENCOUNTER)
    shown = affray(f"test {paths}")
    assert (shown.exit_code, shown.stderr.count("Error:")) == (2, 1)


def test_a_damaged_log_fails_and_a_reformatted_one_passes():
    sound = Path("logs/troll.jsonl").read_bytes()
    Path("crlf.txt").write_bytes(sound.replace(b"\n", b"\r\n"))
    Path("damaged.jsonl").write_bytes(sound.replace(b'"faces":[', b'"faces":[1'))
    shown = affray("test crlf.txt damaged.jsonl --json")
    assert shown.exit_code == 1
    assert [json.loads(line)["status"] for line in shown.stdout.splitlines()] == [
        "passed",
        "failed",
    ]


def test_a_changed_option_is_previewed_on_scenarios_too():
    write("a.toml", ENCOUNTER + ROUND.replace("11", "20") + "expect.combatants.orc.hp = 7")
    assert affray("test . --rule fumbles=yes").stdout == "2 unchanged\n"
    shown = affray("test . --rule Criticals=true")
    assert shown.exit_code == 1
    assert shown.stdout.startswith("G14 Criticals and fumbles (published rule): 1 fight\n  a.toml")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--rule critical=true", "did you mean 'criticals'"),
        ("--rule criticals", "NAME=VALUE"),
        ("--rule step_size=0", "out of range"),
        ("--revision newest", "a number or latest"),
        ("--revision 9", "no revision 9 of steps"),
    ],
)
def test_an_upgrade_that_cannot_be_used(words, said):
    shown = affray(f"test logs {words}")
    assert shown.exit_code == 2
    assert said in shown.stderr


def test_file_names_stay_inert():
    write("logs/\x1b[2J.toml", FAILING)
    assert "  logs/\\x1b[2J.toml" in affray("test logs").stdout


def test_settings():
    pairs = ["a = 1", "b.c=true", "b.d=d6", 'e=["x", "y"]', "f=1\ng=2"]
    table = {"a": 1, "b": {"c": True, "d": "d6"}, "e": ["x", "y"], "f": "1\ng=2"}
    assert parse_settings(pairs, "--rule") == table
    for pairs in (["a=1", "a=2"], ["a=1", "a.b.c=2"], ["a.b=1", "a=2"], ["=1"], ["a..b=1"], ["a="]):
        with pytest.raises(BadInput):
            parse_settings(pairs, "--rule")


def test_a_declaration_may_begin_with_its_action():
    assert parse_declaration("retreat") == {"action": "retreat"}
    assert parse_declaration("retreat direction=n") == {"action": "retreat", "direction": "n"}


def test_an_extract_passes_as_a_test_and_is_not_overwritten():
    assert affray("extract logs/troll.jsonl -o troll.toml").exit_code == 0
    assert (
        Path("troll.toml").read_text(encoding="utf-8") == affray("extract logs/troll.jsonl").stdout
    )
    assert affray("test troll.toml").stdout == "1 passed\n"
    assert affray("extract logs/troll.jsonl --rounds 2 -o troll.toml").exit_code == 2
    assert affray("extract logs/troll.jsonl --rounds 2 -o troll.toml --force").exit_code == 0
    assert affray("test troll.toml").stdout == "1 passed\n"


@pytest.mark.parametrize(
    ("rounds", "heading"),
    [
        ("2", "Round 2 "),
        ("2-3", "Rounds 2 to 3 "),
        ("-2", "Rounds 1 to 2 "),
        ("2..", "Rounds 2 to"),
    ],
)
def test_the_rounds_to_extract(rounds, heading):
    assert affray(f"extract logs/troll.jsonl --rounds={rounds}").stdout.startswith(f"# {heading}")


@pytest.mark.parametrize(
    "words", ["--rounds x", "--rounds=-", "--rounds 99", "-o a.json", "-o logs/troll.jsonl --force"]
)
def test_an_extract_that_cannot_be_made_writes_nothing(words):
    before = Path("logs/troll.jsonl").read_bytes()
    assert affray(f"extract logs/troll.jsonl {words}").exit_code == 2
    assert [path.read_bytes() for path in Path().rglob("*.*")] == [before]


def test_a_pack_whose_condition_has_both_abilities_and_deeds_can_be_laid_over_its_own_fight():
    affray("run lair -o lair.jsonl")
    assert affray("test lair.jsonl --pack basic").stdout == "1 unchanged\n"
