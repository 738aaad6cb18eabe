"""Rewinds give the same events however little of the past is kept, and read the log once."""

import random

import pytest

import affray
from affray.engine import fight as core
from affray.engine.commands import past
from tests.fights import DUEL, fought


def rewinding(seed):
    rng = random.Random(seed)
    scenario = DUEL | {"combatants": [one | {"hp": 900} for one in DUEL["combatants"]]}
    fight = affray.Fight.start(scenario, seed=seed)
    opened = {1: fight.result()}
    for _ in range(12):
        for _ in range(rng.randint(0, 6)):
            fought(fight, 1)
            opened[fight.state.round] = fight.result()
        fight.gm(add={"id": "rat", "side": "raiders", "hp": 1})
        fight.gm(rewind=(number := rng.randint(1, fight.state.round)))
        assert fight.result() == opened[number]
    return fight


@pytest.mark.parametrize("seed", range(4))
def test_a_past_that_keeps_little_gives_the_same(seed, monkeypatch):
    whole = rewinding(seed)
    monkeypatch.setattr(past, "MOST_KEPT", 7)
    assert rewinding(seed).lines == whole.lines
    assert affray.audit(whole.lines).sound


def test_each_line_is_read_once_for_all_rewinds(monkeypatch):
    read, event_of = [], core.event_of
    monkeypatch.setattr(core, "event_of", lambda line: read.append(line) or event_of(line))
    rewinding(1)
    assert len(read) == len(set(read)) > 100
