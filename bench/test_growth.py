"""How the cost grows with the length and the size of a fight."""

from functools import partial

import pytest

import affray
from bench import work

pytestmark = pytest.mark.parametrize("ruleset", work.RULESETS)
grounds = pytest.mark.parametrize("ground", ["none", "line"])


def tenfold(beside, title, large, small):
    """Each scenario is loaded and played. Returns the larger fight's state."""
    runs = [partial(affray.run, scenario, seed=1) for scenario in (large, small)]
    return beside(title, *runs, "<= 12", rounds=9)[0].fight.state


def test_rounds(beside, ruleset):
    scenarios = [work.scripted(ruleset, 2, "none", rounds) for rounds in (2000, 200)]
    assert tenfold(beside, f"{ruleset}: 2,000 rounds, beside 200", *scenarios).rounds == 2000


@grounds
def test_combatants(beside, ruleset, ground):
    scenarios = [work.scripted(ruleset, size, ground, 3) for size in (1000, 100)]
    title = f"{ruleset}: 1,000 scripted, beside 100, ground {ground}"
    assert tenfold(beside, title, *scenarios).rounds == 3


@grounds
def test_bots(beside, ruleset, ground):
    short = {"rules": {"max_rounds": 3}}
    scenarios = [work.armies(ruleset, size, ground, hp=20) | short for size in (1000, 100)]
    title = f"{ruleset}: 1,000 bots, beside 100, ground {ground}"
    assert tenfold(beside, title, *scenarios).rounds == 3


def test_a_late_round(beside, ruleset):
    late, early = work.played(ruleset, 4999), iter([work.played(ruleset, 4) for _ in range(16)])
    fights = beside(
        f"{ruleset}: 50 rounds from round 5,000, beside round 5",
        lambda: work.play(late, 50),
        lambda: work.play(next(early), 50),
        "<= 1.2",
    )
    assert fights[0].state.round > 5000 > fights[1].state.round
