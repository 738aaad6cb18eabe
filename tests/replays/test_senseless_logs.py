"""Forgeries with a faultless chain, which make no sense to a reader that takes them on trust."""

import pytest

import affray
from affray.regression.extract import extract
from tests.fights import DUEL, hosted
from tests.logs import forged, hashed, line_of, plain


def honest(rounds=3, **options):
    return hosted(rounds, **{"dice": "seed", "secret": None, "seed": 1} | options).lines


def unsound_at(read, lines):
    with pytest.raises(affray.UnsoundLog) as caught:
        read(lines)
    return caught.value.line


@pytest.mark.parametrize("change", [{"stats": {"cr": 0}}, {"at": [0, 0]}])
def test_resume_refuses_an_opening_that_is_not_written_out(change):
    start, *rest = plain(honest(0))
    start["roster"] = [sheet | change for sheet in start["roster"]]
    assert unsound_at(affray.Fight.resume, hashed([start, *rest])) == 1


def test_resume_plays_the_open_round_by_the_rules_and_leaves_a_forged_phase_to_the_audit():
    whole = honest(1, dice="entered")
    last_roll, phase = line_of(whole, "roll", 2), line_of(whole, "phase_changed", 2)
    lines = affray.Fight.resume(forged(whole[:last_roll], phase, phase="resolve")).lines
    assert plain(lines)[last_roll:] == plain(whole)[last_roll:]
    assert affray.audit(lines).line == phase


@pytest.mark.parametrize(("nth", "number"), [(1, 2), (1, 0), (5, 10)])
def test_extract_refuses_a_round_out_of_order(nth, number):
    lines = honest()
    line = line_of(lines, "phase_changed", nth)  # each round has four
    assert unsound_at(extract, forged(lines, line, round=number)) == line


def test_extract_refuses_a_round_after_the_end():
    events = plain(honest(1, scenario=DUEL | {"rules": {"max_rounds": 1}}))
    events.append({"type": "phase_changed", "phase": "declare", "round": 2})
    assert unsound_at(extract, hashed(events)) == len(events)


def test_luck_refuses_an_attack_from_out_of_reach():
    lines = honest(1)
    ayla, orc = plain(lines)[0]["roster"]
    apart = forged(lines, 1, roster=[ayla, orc | {"at": [4000, 0]}])
    assert unsound_at(affray.luck, apart) == line_of(lines, "rolled")
