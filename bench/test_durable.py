"""Durable commands on SQLite, beside eventsourcing. Both sync their WAL for each command."""

import itertools
from contextlib import closing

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


def test_durable_commands(beside, ruleset, tmp_path):
    app = peers.application(tmp_path / "peer.db")
    with Host(tmp_path / "fights.db") as host:
        # Dice differ from fight to fight, so in `steps` the number of choices differs a little.
        commands = peers.by_command(host.export(host_duel(host, ruleset), GM))
        fight, _ = beside(
            f"{ruleset}: durable commands, beside eventsourcing",
            lambda: host_duel(host, ruleset),
            lambda: peers.save(app, commands),
            ">= 1.5",
            count=len(commands),
        )
        assert host.view(fight, GM, None).round == ROUNDS + 1


def test_the_disk_alone(beside, ruleset, tmp_path):
    """Not Affray: how much of the target is left once the same bytes have been synced."""
    with Host("memory:") as host:
        fight = host_duel(host, ruleset)
        commands = peers.by_command(host.export(fight, GM))
        rows = [[b"".join(entry.lines) + entry.note] for entry in host.store.read(fight)]
    app = peers.application(tmp_path / "peer.db")
    with closing(peers.bare_table(tmp_path / "bare.db")) as db:
        inserted, _ = beside(
            f"{ruleset}: bare synced inserts, beside eventsourcing",
            lambda: db.executemany("INSERT INTO entries VALUES (?)", rows).rowcount,
            lambda: peers.save(app, commands),
            ">= 1.5",
            count=len(commands),
        )
    assert inserted == len(commands)
