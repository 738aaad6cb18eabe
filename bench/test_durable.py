"""Durable commands on SQLite, one after another, each synced before it is acknowledged."""

import itertools

import pytest

from affray.hosting import GM, Host
from bench import peers, work

ROUNDS = 300
COMMANDS = (2 * ROUNDS, "commands")


@pytest.fixture
def fresh_path(tmp_path):
    numbers = itertools.count()
    return lambda: tmp_path / f"{next(numbers)}.db"


def hosted(path):
    host = Host(f"sqlite:{path}", timer=False)
    return host, host.create(work.armies("greatswords"), dice="seed", seed=1).fight


def play(opened):
    host, fight = opened
    for _ in range(ROUNDS):
        for who in ("red-0", "blue-0"):
            declaration = {"targets": [work.opponent(who)]}
            host.send(fight, GM, {"type": "declare", "actor": who, "declaration": declaration})
    return opened


def test_host(report, fresh_path):
    opened = []

    def setup():
        opened.append(hosted(fresh_path()))
        return opened[-1]

    host, fight = report.time("durable commands", play, setup=setup, per=COMMANDS)
    assert host.view(fight, GM, None).round == ROUNDS + 1
    for host, _ in opened:
        host.close()
    report.ratio(
        "durable commands / eventsourcing", "eventsourcing on SQLite", "durable commands", ">= 1.5"
    )


def test_eventsourcing(report, fresh_path):
    _, *commands = peers.by_command(work.played("greatswords", ROUNDS).lines)
    assert report.time(
        "eventsourcing on SQLite",
        lambda app: peers.save(app, commands),
        setup=lambda: peers.application(fresh_path()),
        per=COMMANDS,
    )
