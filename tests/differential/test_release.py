"""What uses nothing new plays to the same bytes as in release 1.0.0."""

import json

import pytest

from tests.differential.compare import RELEASE, compared, difference, unpack_release
from tests.needs import need

ACTS = {
    "damage",
    "heal",
    "set",
    "place",
    "effect",
    "lift",
    "add",
    "remove",
    "note",
    "end",
    "rewind",
}


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    need(unpack_release(folder), f"git, with commit {RELEASE},")
    return folder


def same_cases(release, kind, count):
    cases = []
    for case, found in compared(release, kind, 0, count):
        if found:
            pytest.fail(found, pytrace=False)
        cases.append(case)
    return cases


def test_random_fights_give_the_same_logs_refusals_and_menus(release):
    interrupted, acts, commands = set(), set(), set()
    for case in same_cases(release, "fight", 160):
        for event in [json.loads(line)["event"] for line in case["lines"]]:
            if event["type"].endswith("_asked"):
                pause = event.get("stage") or event["type"]
            elif event["type"] == "gm":
                interrupted.add(pause)
                acts |= event.keys()
            elif "by" in event:
                commands.add(event["type"])
    assert interrupted >= {"seal", "open", "roll_asked", "choice_asked", "ruling_asked"}
    assert acts >= ACTS
    assert commands >= {"declare", "seal", "forfeit", "choose", "roll", "rule"}


def test_odds_and_luck_are_the_same(release):
    notes = [note for case in same_cases(release, "odds", 4) for note in case["notes"]]
    answered = {question for question, answer in notes if not isinstance(answer, str)}
    assert answered == {"round_odds", "duel_odds", "rank_options", "luck"}


def test_a_difference_shows_the_first_line_of_each_log():
    old = {"notes": [{"mean": 0.5}], "lines": ["a\n", "b\n", "c\n"]}
    assert difference(old, old | {"notes": [{"mean": 0.5 + 1e-12, "added": 1}]}) is None
    assert difference(old, old | {"notes": [{"mean": 0.51}]}).startswith("step 1")
    assert difference(old, old | {"lines": ["a\n", "x\n"]}) == "line 2\n  1.0.0: b\n  today: x"
