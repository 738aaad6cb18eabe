"""Durable commands on SQLite, beside eventsourcing. Both sync their WAL for each command."""

import itertools
from contextlib import closing
from functools import partial

import pytest

from affray.events.stores.memory import MemoryStore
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


class BareStore(MemoryStore):
    """It syncs each entry as cheaply as SQLite can, and never reads one back."""

    def __init__(self, db):
        super().__init__()
        self.db = db

    def insert(self, entry):
        self.db.execute("INSERT INTO entries VALUES (?)", [b"".join(entry.lines) + entry.note])

    def _append(self, fight, version, entry):
        self.insert(entry)
        return super()._append(fight, version, entry)


@pytest.mark.parametrize("part", ["the disk alone", "the host alone", "host and bare disk"])
def test_where_the_time_goes(beside, ruleset, part, tmp_path):
    app = peers.application(tmp_path / "peer.db")
    with closing(peers.bare_table(tmp_path / "bare.db")) as db, Host("memory:") as in_memory:
        fight = host_duel(in_memory, ruleset)
        entries, store = in_memory.store.read(fight), BareStore(db)
        commands = peers.by_command(in_memory.export(fight, GM))
        with Host(store) as on_disk:
            parts = {
                "the disk alone": lambda: [store.insert(entry) for entry in entries],
                "the host alone": lambda: host_duel(in_memory, ruleset),
                "host and bare disk": lambda: host_duel(on_disk, ruleset),
            }
            title = f"{ruleset}: {part}, beside eventsourcing"
            peer = partial(peers.save, app, commands)
            beside(title, parts[part], peer, ">= 1.5", count=len(commands))
        [(synced,)] = db.execute("SELECT count(*) FROM entries")
    assert bool(synced) == (part != "the host alone")
