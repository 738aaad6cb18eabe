from functools import partial

import pytest

import affray
from affray.engine.commands.opening import restarted
from affray.replays.rerun import Rerun
from tests.fights import hosted, played
from tests.logs import forged, line_of

SOURCES = [{}, {"dice": "seed", "secret": None, "seed": 1}, {"dice": "entered", "secret": None}]


def first_difference(lines, change=None, **options):
    rerun = Rerun(lines, change, **options)
    list(rerun)
    return rerun.difference


@pytest.mark.parametrize("number", range(10))
def test_an_unchanged_start_gives_the_same_events(number):
    assert first_difference(played(number).lines, restarted) is None


@pytest.mark.parametrize("source", SOURCES)
def test_the_first_event_that_another_option_changes(source):
    lines = hosted(3, **source).lines
    found = first_difference(lines, partial(restarted, rules={"Max Rounds": "2"}))
    assert found.round == 2
    assert found.expected.phase == "ended"
    third_round = line_of(lines, "declarations_asked", 3) - (1 if source else 2)
    assert found.line == third_round


def test_a_rewind_goes_back_to_the_changed_start():
    fight = hosted(0)
    fight.gm(set={"speed": 5}, target="orc")
    fight.gm(rewind=1)
    ayla, _ = fight.state.start.roster
    roster = [ayla, affray.Sheet("orc", "raiders", 60, at=(1, 0), stats={"ac": 18})]
    found = first_difference(fight.lines, partial(restarted, roster=roster))
    assert (found.line, found.expected.stats["ac"]) == (line_of(fight.lines, "restored"), 18)


def test_a_table_is_changed_entry_by_entry():
    scenario = {"effects": {"dazed": {"defense": -2, "rounds": 2}}}
    start = restarted(hosted(0).state.start, rules=scenario)
    effects = restarted(start, rules={"effects": {"Dazed": {"rounds": 3}}}).rules["effects"]
    assert (effects["dazed"]["defense"], effects["dazed"]["rounds"]) == (-2, 3)
    assert effects["stun"]["skip"]


def test_a_difference_may_be_passed_over():
    lines = hosted().lines
    relabelled = forged(lines, line_of(lines, "judged"), rule="G99")
    assert first_difference(relabelled).line == line_of(lines, "judged")
    assert first_difference(relabelled, alike=lambda was, now: was.total == now.total) is None


def test_damage_is_an_error_and_no_difference():
    with pytest.raises(affray.UnsoundLog):
        first_difference([*hosted().lines, b"torn"])
