"""Playing a what-if, and setting it beside its parent."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from affray.engine.bots import Bots, cast_of
from affray.engine.opening import restarted
from affray.events.codec import encode
from affray.events.commands import Command, Event, Start
from affray.events.consequences import (
    Asked,
    Committed,
    Mixed,
    PhaseChanged,
    Revealed,
    Rolled,
    Unopened,
)
from affray.events.errors import BadInput
from affray.events.limits import MAX_LINE_BYTES
from affray.events.log import LogSource
from affray.replays.diff import Field, fields_apart
from affray.replays.fight import Fight
from affray.replays.revisions import Revision
from affray.replays.whatif.branch import Branch, Misfit
from affray.replays.whatif.changes import Changes
from affray.replays.whatif.timeline import Timeline
from affray.scenarios import seed_text

Placed = tuple[int, int, Event]  # with its round and line

# How a fight was run, as against what happened in it. A branch has no keys of its own.
_PROCEDURE = (Command, Asked, Committed, Mixed, Revealed, Unopened)
_ENVELOPE_BYTES = 100


class Branching(Struct, frozen=True):
    """The first thing to happen otherwise: `was` at the parent's `line`, `now` at the branch's."""

    round: int
    line: int
    was: Event
    branch_line: int
    now: Event
    fields: tuple[Field, ...]


class NewRoll(Struct, frozen=True):
    """A roll, at `line` of the branch, that the parent did not make."""

    line: int
    round: int
    roll: Rolled


class WhatIf(Struct, frozen=True):
    """`was` and `now` are the two results. `branch.save(path)` writes a log that names its parent.

    `improvised` counts the commands that a bot gave, for want of a recorded one that fitted,
    and `improvised_from` is the round of the first.
    """

    change: str
    difference: Branching | None
    was: dict[str, Any]
    now: dict[str, Any]
    new_rolls: tuple[NewRoll, ...]
    misfits: tuple[Misfit, ...]
    improvised: int
    improvised_from: int | None
    branch: Fight


def whatif(
    log: LogSource,
    *,
    rules: Mapping[str, Any] | None = None,
    stats: Mapping[str, Mapping[str, Any]] | None = None,
    declare: Mapping[int, Mapping[str, Any]] | None = None,
    choose: Mapping[int, Mapping[str, Any]] | None = None,
    bots: Bots = None,
    seed: str | int | None = None,
    revision: Revision = None,
) -> WhatIf:
    """Play a sound log again with the same dice, and with other options, stats or commands.

    As in `stats={"ayla": {"ac": 16}}`, `declare={2: {"ayla": {"defend": True}}}` or
    `choose={2: {"ayla": "follow"}}`. `bots` play where no recorded command fits, and `seed`
    rolls what neither the log's seed nor its revealed keys can. `revision` may be "latest".
    """
    timeline = Timeline(log)
    changes = Changes(timeline, rules or {}, stats or {}, declare or {}, choose or {}, revision)
    fight = Fight.open(_start(timeline, changes, seed))
    branch = Branch(fight, changes, cast_of(timeline.state, bots))
    branch.play(timeline)
    rolled = {_label(number, e) for number, _, e in timeline.events() if isinstance(e, Rolled)}
    return WhatIf(
        change=str(changes),
        difference=_branching(timeline.events(), _placed(fight)),
        was=timeline.state.result(),
        now=fight.result(),
        new_rolls=tuple(
            NewRoll(line, number, event)
            for number, line, event in _placed(fight)
            if isinstance(event, Rolled) and _label(number, event) not in rolled
        ),
        misfits=tuple(branch.misfits),
        improvised=branch.improvised,
        improvised_from=branch.improvised_from,
        branch=fight,
    )


def _start(timeline: Timeline, changes: Changes, seed: str | int | None) -> Start:
    start = changes.start
    if seed is not None and start.seed is not None:
        raise BadInput("this log has a seed, and another would change its dice; drop it", "seed")
    roster = [changes.sheet(sheet) for sheet in start.roster]
    changed = restarted(start, rules=changes.rules, roster=roster)
    own_seed = timeline.head if start.seed is None else start.seed
    branching = replace(
        changed,
        dice=("borrowed", "entered", "seed")
        if timeline.interrupts_a_roll
        else ("borrowed", "seed"),
        seed=own_seed if seed is None else seed_text(seed),
        parent=timeline.as_parent(str(changes)),
        # It is not the host's fight, and must not pass for it.
        fight="",
        host_key=None,
    )
    if len(encode(branching)) + _ENVELOPE_BYTES > MAX_LINE_BYTES:
        raise BadInput("this log has more entered faces than a branch's first line can borrow")
    return branching


def _placed(fight: Fight) -> Iterator[Placed]:
    number = 0
    for line, event in enumerate(fight.events, 1):
        if isinstance(event, PhaseChanged):
            number = event.round
        yield number, line, event


def _label(number: int, roll: Rolled) -> tuple[object, ...]:
    return number, roll.who, roll.purpose, roll.against, roll.dice, roll.die


def _branching(parent: Iterable[Placed], branch: Iterable[Placed]) -> Branching | None:
    for (number, line, was), (_, branch_line, now) in zip(
        _happenings(parent), _happenings(branch), strict=False
    ):
        alike = now
        if isinstance(was, Rolled) and isinstance(now, Rolled):
            alike = replace(now, source=was.source)  # the same faces are borrowed in a branch
        if alike != was:
            return Branching(number, line, was, branch_line, now, fields_apart(was, alike))
    return None


def _happenings(events: Iterable[Placed]) -> Iterator[Placed]:
    return (placed for placed in events if not isinstance(placed[2], _PROCEDURE))
