"""The same work, done by others."""

import hashlib
import json
import sqlite3
from dataclasses import make_dataclass
from functools import cache
from pathlib import Path
from typing import Any, get_args

import icepool
import msgspec
from eventsourcing.application import Application
from eventsourcing.domain import Aggregate

from affray.events.codec import AnyEvent


class Recording(Aggregate):
    """A fight with no rules: it only keeps hit points, and checks nothing."""

    def __init__(self):
        self.hp = {}


def _event_class(struct):
    """An eventsourcing event with the fields of one of Affray's."""
    name = struct.__name__
    namespace = {}
    if name == "Damaged":
        namespace["apply"] = lambda event, recording: recording.hp.update({event.who: event.hp})
    fields = [(field, Any, None) for field in struct.__struct_fields__]
    made = make_dataclass(name, fields, bases=(Aggregate.Event,), namespace=namespace, frozen=True)
    made.__module__ = __name__
    globals()[name] = made  # where eventsourcing looks it up again
    return made


EVENT_CLASSES = {
    struct.__struct_config__.tag: _event_class(struct) for struct in get_args(AnyEvent)
}


def application(path=None):
    """In memory, or on SQLite, where it uses WAL and SQLite's default of `synchronous=FULL`."""
    if path is None:
        return Application()
    return Application({"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": str(path)})


def by_command(lines):
    """A log's events as classes and their values, in a list for each command."""
    commands = []
    for line in lines:
        event = json.loads(line)["event"]
        if "by" in event:
            commands.append([])
        commands[-1].append((EVENT_CLASSES[event.pop("type")], event))
    return commands


def save(app, commands):
    """One save for each command."""
    recording = Recording()
    for events in commands:
        for kind, fields in events:
            recording.trigger_event(kind, **fields)
        app.save(recording)
    return recording.id


def bare_loop(path):
    """The least that reading a log can cost: hash and decode each line."""
    decode, head = msgspec.json.Decoder(AnyEvent).decode, b""
    with Path(path).open("rb") as file:
        for line in file:
            body = line[83:-2]
            head = hashlib.sha256(head + body).hexdigest().encode()
            assert head == line[9:73]
            decode(body)
    return head.decode()


def bare_table(path):
    """The least that a durable command can cost: one synced row, with no rules and no index."""
    db = sqlite3.connect(path, isolation_level=None)
    db.executescript(
        "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
        "CREATE TABLE entries (log BLOB)"
    )
    return db


def _blows(ac=14, cr=3, cap=6):
    """What two equal fighters do to each other in a round, rerolling those without damage."""
    damage = (icepool.d20 + cr - ac).clip(0, cap)
    return icepool.map(lambda a, b: (a, b) if a or b else icepool.Reroll, damage, damage)


def icepool_duel(hp=20):
    """The chance that the first wins, by icepool's own repeated `map`. It beats repeat="inf"."""
    blows = _blows()

    def one_round(first, second):
        if not (first and second):
            return first, second
        return blows.map(lambda a, b: (max(first - a, 0), max(second - b, 0)), star=True)

    end = icepool.Die([(hp, hp)]).map(one_round, star=True, repeat=2 * hp)
    return end.map(lambda first, second: first > 0, star=True).probability(True)


def icepool_recursion(hp=20):
    """The same, by a memoised recursion that is written for this one question."""
    blows = _blows()

    @cache
    def wins(first, second):
        if first <= 0 or second <= 0:
            return icepool.Die([first > 0])
        return blows.map(
            lambda a, b: wins(max(first - a, 0), max(second - b, 0)), star=True
        ).simplify()

    return wins(hp, hp).probability(True)
