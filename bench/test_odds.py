"""Exact odds beside icepool, and simulation on two cores beside one."""

import pytest

import affray
from affray.analysis.workers import executor
from affray.scenarios.samples import sample_path
from bench import peers, work

WIN = pytest.approx(0.46422503247599156, abs=1e-15)


@pytest.mark.parametrize(
    ("way", "peer"), [("repeated map", peers.icepool_duel), ("recursion", peers.icepool_recursion)]
)
def test_duel(beside, way, peer):
    duel = work.armies("greatswords", hp=20)
    for fighter in duel["combatants"]:
        fighter["weapons"] = [{"name": "sword", "damage": 6}]
    title = f"the exact duel, beside icepool by {way}"
    ours, theirs = beside(title, lambda: affray.duel_odds(duel), peer, ">= 10", rounds=9)
    assert ours.win["red"] == theirs
    assert float(theirs) == WIN


def test_simulate(beside):
    def simulate(jobs):  # starting the workers is part of the cost
        with executor(jobs) as workers:
            return affray.simulate(sample_path("troll"), 3000, seed=1, executor=workers)

    title = "simulate on two cores, beside one"
    two, one = beside(
        title, lambda: simulate(2), lambda: simulate(1), ">= 1.6", rounds=7, count=3000
    )
    assert two.wins == one.wins
