"""Exact odds beside icepool, and simulation on two cores beside one."""

import pytest

import affray
from affray.replays.samples import sample_path
from affray.replays.workers import executor
from bench import peers, work

WIN = pytest.approx(0.46422503247599156, abs=1e-15)


def test_duel(report):
    duel = work.armies("greatswords", hp=20)
    for fighter in duel["combatants"]:
        fighter["weapons"] = [{"name": "sword", "damage": 6}]
    assert float(report.time("exact duel", lambda: affray.duel_odds(duel)).win["red"]) == WIN
    report.ratio("exact duel / icepool", "icepool duel", "exact duel", ">= 10")
    report.ratio("exact duel / a recursion on icepool", "icepool recursion", "exact duel", ">= 10")


def test_icepool(report):
    assert float(report.time("icepool duel", peers.icepool_duel, rounds=3)) == WIN


def test_icepool_recursion(report):
    assert float(report.time("icepool recursion", peers.icepool_recursion)) == WIN


@pytest.mark.parametrize("jobs", [1, 2])
def test_simulate(report, jobs):
    def simulate():  # starting the workers is part of the cost
        with executor(jobs) as workers:
            return affray.simulate(sample_path("troll"), 3000, seed=1, executor=workers)

    result = report.time(f"simulate, {jobs} jobs", simulate, rounds=7, per=(3000, "fights"))
    assert sum(result.wins.values()) + result.draws == 3000
    report.ratio("simulate on two cores / on one", "simulate, 1 jobs", "simulate, 2 jobs", ">= 1.6")
