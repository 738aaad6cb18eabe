import json
import re
from pathlib import Path

import pytest

from affray.scenarios.samples import sample_log
from tests.cli.terminal import cli, result_of, saved
from tests.logs import lines_of
from tests.scripts import duel, exchange, log_of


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
        ["explain", "--line", line - 1],
        ["explain", "--round", 1],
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


def test_a_what_if_is_told_beside_its_parent():
    cli("run", "troll", "-o", "fight.jsonl")
    cli("whatif", "fight.jsonl", "--stat", "bob", "dodge=9", "-o", "branch.jsonl")
    own_word = "What it says of its parent is its own word"
    assert own_word in cli("replay", "branch.jsonl").stdout
    checked = cli("replay", "branch.jsonl", "--parent", "fight.jsonl").stdout
    assert "The original fight: " in checked
    assert own_word not in checked
    cli("replay", "branch.jsonl", "--parent", "fight.jsonl", "--html", "page.html")
    assert "The original fight: " in Path("page.html").read_text(encoding="utf-8")
    assert "no parent" in cli("replay", "fight.jsonl", "--parent", "branch.jsonl", status=2).stderr
