"""`demo`, `run`, `replay` and `explain`."""

import json
import random
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import affray
from affray.cli import main
from affray.cli.telling import Teller, tell
from affray.replays.explain import account, explanations
from affray.replays.samples import SAMPLES, sample_log
from tests.fights import played
from tests.logs import bodies, rehash
from tests.scenarios import BOTH, case, duel, exchange, lines_of, log_of


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def cli(*words, status=0, terminal=False):
    env = {"FORCE_COLOR": "1" if terminal else None, "TTY_COMPATIBLE": None, "NO_COLOR": None}
    env |= {"COLUMNS": "60", "TERM": "xterm"}
    result = CliRunner().invoke(main, list(map(str, words)), env=env, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def written(scenario):
    Path("fight.json").write_text(json.dumps(scenario), encoding="utf-8")
    return "fight.json"


def saved(lines):
    Path("fight.jsonl").write_bytes(b"".join(lines))
    return "fight.jsonl"


def told(scenario):
    return cli("run", written(scenario)).stdout


def result_of(*words, **options):
    return json.loads(cli(*words, "--json", **options).stdout)


def test_a_round_is_told_with_its_arithmetic_and_bars():
    assert told(duel(exchange(14, 14), orc={"hp": 12})) == (
        "The greatswords rules; dice entered at the table.\n"
        "\n"
        "  Ayla  party  ████████████ 20/20  AC 15, CR 3; sword d8\n"
        "  Orc   foes   ████████████ 12/12  AC 14, CR 1; axe 6\n"
        "\n"
        "Round 1\n"
        "    4  Ayla attacks Orc.\n"
        "    5  Orc attacks Ayla.\n"
        "\n"
        "    9  Ayla rolls 14 + 3 CR = 17 against Orc's AC 14: successful, for 3 damage.\n"
        "   12  Orc rolls 14 + 1 CR = 15 against Ayla's AC 15: unsuccessful.\n"
        "   16  Orc takes 3 damage from Ayla, leaving 9 hp.\n"
        "\n"
        "       Ayla  party  ████████████ 20/20\n"
        "       Orc   foes   █████████░░░  9/12\n"
        "\n"
        "The fight goes on after 1 round.\n"
    )


def test_the_published_riposte():
    story = cli("run", case("s08-riposte")).stdout
    assert "with 2 + 3 attack = 5, and bob parries with 14 + 4 parry = 18." in story
    assert "A margin of −13 is 5 steps down: rung −4, for no damage." in story
    assert "bob makes a free attack on troll with 10 + 4 attack = 14" in story


def test_exploding_dice_are_told_with_their_roll():
    story = cli("run", case("g14-two-dice")).stdout
    assert "and 15 more (2d4: 4 + 4 = 8, then 4 + 3 = 7)." in story


def test_steps_blows_and_crowds_are_told_as_one():
    orcs = [f"orc-{number}" for number in (1, 2, 3)]
    scripted = {
        "declare": dict.fromkeys(orcs, BOTH["orc"]),
        "dice": dict(zip(orcs, (15, 16, 17), strict=True)),
    }
    story = told(duel(scripted, ayla={"at": [0, 0]}, orc={"at": [5, 0], "count": 3}))
    assert story.count("walks") == 1
    assert "Orc 1 walks 20 ft toward Ayla, to [1, 0]. So do Orc 2 and Orc 3." in story
    assert "Ayla takes 1 damage from Orc 1, 2 from Orc 2 and 3 from Orc 3, leaving 14 hp." in story


def test_a_large_fight_shows_bars_only_for_those_whom_the_round_changed():
    scripted = {"declare": {"ayla": {"targets": "orc-7"}}, "dice": {"ayla": 14}}
    after = told(duel(scripted, orc={"count": 20})).partition("Round 1")[2]
    assert re.findall(r"(\w+ \d+) +foes +█", after) == ["Orc 7"]
    assert "Standing: 20 of foes and 1 of party." in after


def test_two_of_one_name_are_told_apart():
    assert "Ayla (ayla) attacks Ayla (orc)." in told(duel(exchange(2, 2), orc={"name": "Ayla"}))


@pytest.mark.parametrize("terminal", [False, True])
def test_names_cannot_drive_the_terminal(terminal):
    name = "[red]:bat:\x1b]0;x\x07\r"
    scenario = duel(
        exchange(
            19, 19, gm={"note": name, "author": name}, expect={"combatants": {"orc": {"hp": 1}}}
        ),
        orc={"name": name, "side": name, "weapons": {"name": name, "damage": 6}},
        meta={"title": name},
        seed=name,
    )
    for words, status in [
        (["run", written(scenario), "-o", "fight.jsonl"], 1),
        (["replay", "fight.jsonl"], 0),
        (["explain", "fight.jsonl", "--round", 1], 0),
    ]:
        shown = cli(*words, status=status, terminal=terminal).stdout_bytes.decode()
        plain = re.sub(r"\x1b\[[\d;]*m", "", shown)
        assert (plain != shown) is terminal
        assert not re.search(r"[\x00-\x09\x0b-\x1f]", plain.replace("\r\n", "\n"))
        assert r"[red]:bat:\x1b]0;x\x07\r" in plain


def test_a_terminal_wraps_under_the_margin():
    shown = re.sub(r"\x1b\[[\d;]*m", "", cli("run", "fighter", terminal=True).stdout)
    assert max(map(len, shown.splitlines())) <= 60
    assert "\n       successful, for 3 damage.\n" in shown


def test_a_live_fight_keeps_declarations_back_until_contest(capsys):
    fight, teller = affray.Fight.start(duel(), dice="entered"), Teller()
    teller.follow(fight.events)
    teller.follow(fight.declare("ayla", defend=True))
    teller.follow(fight.declare("ayla", targets="orc"))
    assert "Ayla attacks" not in capsys.readouterr().out
    teller.follow(fight.declare("orc"))
    teller.follow(fight.roll("ayla", 14))
    story = capsys.readouterr().out
    assert "Ayla attacks Orc." in story
    assert "defends" not in story
    assert "leaving 17 hp" in story


def test_a_log_is_told_as_it_is_read(capsys):
    def lines():
        yield from log_of(duel(exchange(14, 2), exchange(2, 2)))[:-3]
        assert "leaving 17 hp" in capsys.readouterr().out

    tell(lines())
    assert "Round 2" in capsys.readouterr().out


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_runs_by_name_and_replays_the_same(name):
    story = cli("run", name, "-o", "fight.jsonl").stdout
    assert Path("fight.jsonl").read_bytes() == sample_log(name).read_bytes()
    assert story.startswith(cli("replay", "fight.jsonl").stdout)
    assert result_of("run", name) == result_of("replay", "fight.jsonl")
    assert not re.search(r"\b(hits?|miss\w*)\b", story)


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


def test_replay_stops_at_a_round_or_a_line():
    log = log_of(duel(exchange(12, 2), exchange(13, 2), exchange(14, 2)))

    def at(*options):
        result = result_of("replay", saved(log), *options)
        return result["rounds"], result["combatants"]["orc"]["hp"]

    assert [at("--round", number) for number in range(4)] == [(0, 20), (1, 19), (2, 17), (3, 14)]
    blow = lines_of(log, "damaged")[1]
    assert [at("--line", blow - 1), at("--line", blow)] == [(1, 19), (1, 17)]
    assert re.findall(r"Round \d", cli("replay", saved(log), "--round", 2).stdout) == [
        "Round 1",
        "Round 2",
    ]
    roll = lines_of(log, "rolled")[0]
    assert "12 + 3 CR = 15 against Orc." in cli("replay", saved(log), "--line", roll).stdout
    assert "from 0 to 4" in cli("replay", saved(log), "--round", 5, status=2).stderr
    assert f"to {len(log)}" in cli("replay", saved(log), "--line", 999, status=2).stderr
    cli("replay", saved(log), "--line", 1, "--round", 1, status=2)


def test_a_rewound_round_is_told_again():
    log = saved(log_of(duel(exchange(19, 2), exchange(19, 2), exchange(12, 2, gm={"rewind": 1}))))
    story = cli("replay", log).stdout
    assert re.findall(r"^Round (.*)", story, re.MULTILINE) == ["1", "2", "3", "1, again"]
    assert result_of("replay", log, "--round", 1)["combatants"]["orc"]["hp"] == 19
    assert result_of("replay", log, "--round", 3)["combatants"]["orc"]["hp"] == 4
    assert "undone by the rewind at line" in cli("explain", log, "--round", 2).stdout


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\n\n").encode(),
        lambda text: "\n".join(
            json.dumps(json.loads(line), sort_keys=True) for line in text.splitlines()
        ).encode(),
    ],
    ids=["CRLF", "UTF-16", "blank lines", "serialised again"],
)
def test_a_reformatted_log_replays_the_same(save):
    clean = sample_log("troll")
    log = saved([save(clean.read_text(encoding="utf-8"))])
    for options in [], ["--round", 2]:
        assert result_of("replay", log, *options) == result_of("replay", clean, *options)


def test_a_changed_line_is_a_finding_and_what_comes_before_it_can_be_told():
    log = list(log_of(duel(exchange(12, 2), exchange(13, 2))))
    line = lines_of(log, "damaged")[1]
    log[line - 1] = log[line - 1].replace(b'"amount":2', b'"amount":3')
    for words in (
        ["replay"],
        ["replay", "--round", 1],
        ["replay", "--json"],
        ["explain", "--line", 4],
    ):
        assert (
            f"fight.jsonl: line {line}: the hash chain" in cli(*words, saved(log), status=1).stderr
        )
    assert "leaving 19 hp" in cli("replay", saved(log), "--round", 1, status=1).stdout


@pytest.mark.parametrize(
    "words", [["run"], ["replay"], ["replay", "--round", 1], ["explain", "--line", 1]]
)
@pytest.mark.parametrize("content", [None, b"", b"\xff\xfe\x00", b"\x89PNG\r\n", b"hello"])
def test_what_is_no_scenario_or_log(words, content):
    if content is not None:
        Path("some.file").write_bytes(content)
    result = cli(*words, "some.file", status=2)
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)
    assert result.stderr.startswith("Error: some.file: ")


@pytest.mark.parametrize("number", range(20))
def test_any_fight_is_told_and_so_is_any_forgery_of_it_that_folds(number, capsys):
    log, rng = played(number).lines[:250], random.Random(number)
    tell(log)
    assert "Round 1" in capsys.readouterr().out
    events = [json.loads(body) for body in bodies(log)]
    spoilt = {int: [0, -7], str: ["", "{x}\x1b"], list: [[]]}
    for _ in range(12):
        forged = [dict(event) for event in events]
        for event in rng.sample(forged[1:], min(len(forged) - 1, 2)):
            key = rng.choice(sorted(event.keys() - {"type"}))
            event[key] = rng.choice(spoilt.get(type(event[key]), [event[key]]))
        del forged[rng.randrange(1, len(forged))]
        lines = rehash(json.dumps(event).encode() for event in forged)
        try:
            tell(lines)
            shown = [*explanations(lines), *account(lines)]
        except affray.UnsoundLog:
            continue
        texts = [text for one in shown for text in (*one.rules, *(r.text for r in one.reasons))]
        assert "\x1b" not in capsys.readouterr().out + "".join(texts)


def test_explain():
    log = log_of(duel(exchange(1, 19), rules={"fumbles": True}))
    [line] = lines_of(log, "damaged")
    shown = cli("explain", saved(log), "--line", line).stdout
    assert shown.startswith(f"Round 1, line {line}: Ayla takes 5 damage from Orc, leaving 15 hp.\n")
    assert "G3    Combat roll (published rule)" in shown
    assert result_of("explain", saved(log), "--line", line)["reasons"][0]["rule"] == "C6"
    shown = cli("explain", saved(log), "--round", 1, "--who", "AYLA").stdout
    assert "G14h  Criticals and fumbles (house ruling)" in shown
    assert (
        "fight.jsonl: there is no combatant"
        in cli("explain", saved(log), "--who", "x", status=2).stderr
    )
    cli("explain", saved(log), status=2)
    cli("explain", saved(log), "--line", 1, "--round", 1, status=2)


def test_the_demo_can_be_run_again_and_its_suggestions_work():
    shown = cli("demo").stdout
    assert cli("demo").stdout == shown
    assert shown.count("sound and complete") == 2
    assert "The greatswords rules" in shown
    assert "The steps rules" in shown
    tries = re.findall(r"^  affray (?!play)(.*)", shown, re.MULTILINE)
    assert len(tries) == 4
    for command in tries:
        cli(*shlex.split(command, comments=True))


def test_the_demo_replaces_nothing_unasked():
    cli("demo")
    mine = Path("affray-demo/troll.toml")
    mine.write_text("mine")
    assert "affray-demo-2" in cli("demo").stdout
    assert "--force" in cli("demo", "-o", "affray-demo", status=2).stderr
    assert mine.read_text() == "mine"
    cli("demo", "--force")
    assert mine.read_text() != "mine"


def test_the_demo_where_nothing_can_be_written(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    (gone := tmp_path / "gone").mkdir()
    monkeypatch.chdir(gone)
    gone.rmdir()
    fights = [json.loads(line) for line in cli("demo", "--json", "--seed", 3).stdout.splitlines()]
    assert [Path(fight["log"]).parent.parent for fight in fights] == [tmp_path] * 2
    assert affray.replay(fights[1]["log"]).start.seed == "3"
