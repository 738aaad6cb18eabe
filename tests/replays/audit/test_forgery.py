"""Any one event changed, dropped, repeated or swapped fails the audit, hashed again or not.

What a command says is taken as given, so a forger who touches one may well write a legal fight.
That is checked here by playing the forged log's commands on a live fight.
"""

import json
import random

import pytest

import affray
from affray.engine.fight import CoreFight
from affray.events.codec import event_of
from affray.events.commands import Command
from tests.fights import SECRET, played
from tests.logs import bodies, rehash


def changed(rng, value):
    """The same JSON value, with one leaf different."""
    if isinstance(value, dict) and value:
        key = rng.choice(sorted(value))
        return value | {key: changed(rng, value[key])}
    if isinstance(value, list) and value:
        index = rng.randrange(len(value))
        return [*value[:index], changed(rng, value[index]), *value[index + 1 :]]
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return value + rng.choice([-1, 1])
    return ("b" if value.startswith("a") else "a") + value[1:] if isinstance(value, str) else "a"


def forgeries(rng, lines):
    """Lines after one forgery before the last, with the index of the first that differs."""
    at = rng.randrange(1, len(lines) - 2)
    before, line, after = lines[:at], lines[at], lines[at + 1 :]
    (body,) = bodies([line])
    other = json.dumps(changed(rng, json.loads(body)), separators=(",", ":")).encode()
    yield [*before, line.replace(body, other), *after], at
    yield [*before, *after], at
    yield [*before, line, line, *after], at + 1
    yield [*before, after[0], line, *after[1:]], at


def is_a_legal_fight(lines):
    try:
        start, *commands = [e for e in map(event_of, lines) if isinstance(e, Command)]
        fight = CoreFight.open(start, SECRET)
        for command in commands:
            fight.send(command, proceed=False)
    except (affray.Refused, ValueError):
        return False
    return fight.lines[: len(lines)] == lines


@pytest.mark.parametrize("number", range(30))
def test_one_forged_event_fails_the_audit(number):
    rng, lines = random.Random(number), played(number).lines
    assert affray.audit(lines).sound
    for _ in range(6):
        for forged, at in forgeries(rng, lines):
            assert affray.audit(forged).line == at + 1
            rehashed = rehash(bodies(forged))
            report = affray.audit(rehashed)
            if report.sound:
                assert is_a_legal_fight(rehashed) or _commits_to_an_unused_key(lines, at)
            else:
                assert report.line > at


def _commits_to_an_unused_key(lines, at):
    """A key that no die came from is never revealed, so any other would have been as legal."""
    event, *later = map(event_of, lines[at:])
    return event.type == "committed" and not any(
        reveal.type == "revealed" and reveal.round == event.round for reveal in later
    )
