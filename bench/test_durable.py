"""Durable commands on SQLite, beside eventsourcing. Both sync their WAL for each command."""

import itertools

import pytest

from affray.hosting import GM, Host
from bench import peers, work

ROUNDS = 250

pytestmark = pytest.mark.parametrize("ruleset", work.RULESETS)


def host_duel(host, ruleset):
    """Each seat sends its commands with an id and a salt, and the dice are committed."""
    fight, ids = host.create(work.armies(ruleset)).fight, map(str, itertools.count())
    for _ in range(ROUNDS):
        for side in "red", "blue":
            attack = {"targets": [work.opponent(f"{side}-0")]}
            command = {"type": "declare", "actor": f"{side}-0", "declaration": attack}
            accepted = host.send(fight, side, command | {"id": next(ids), "salt": "5a17" * 8})
        while accepted.phase != "declare":
            actor = host.view(fight, GM, None).pending[0].actor
            command = {"type": "choose", "actor": actor, "answer": "none", "id": next(ids)}
            accepted = host.send(fight, GM, command)
    return fight


@pytest.fixture(scope="module")
def commands():
    """Dice differ from fight to fight, so in `steps` the number of choices differs a little."""
    with Host("memory:") as host:
        logs = {ruleset: host.export(host_duel(host, ruleset), GM) for ruleset in work.RULESETS}
    return {ruleset: peers.by_command(lines) for ruleset, lines in logs.items()}


def test_durable_commands(report, ruleset, commands, tmp_path):
    name, per = f"{ruleset}: durable commands", (len(commands[ruleset]), "commands")
    with Host(tmp_path / "fights.db") as host:
        fight = report.time(name, lambda: host_duel(host, ruleset), per=per)
        assert host.view(fight, GM, None).round == ROUNDS + 1
    report.ratio(f"{name} / eventsourcing", f"{ruleset}: eventsourcing on SQLite", name, ">= 1.5")


def test_eventsourcing_on_sqlite(report, ruleset, commands, tmp_path):
    name, per = f"{ruleset}: eventsourcing on SQLite", (len(commands[ruleset]), "commands")
    app = peers.application(tmp_path / "peer.db")
    assert report.time(name, lambda: peers.save(app, commands[ruleset]), per=per)
