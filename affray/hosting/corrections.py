"""Correcting an entered face: a rewind of its round, and then the same commands again.

Each command waits to be asked for as it was before. So where the new face calls for a new roll or
choice, the fight stops for that, and afterwards the old faces are still used.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from affray.engine.commands.seals import seal_of
from affray.engine.dice.notation import parse_dice
from affray.engine.fight import CoreFight
from affray.engine.state import State
from affray.events.codec import encode
from affray.events.commands import Act, Command, Declare, Event, Roll, Seal
from affray.events.consequences import PhaseChanged, Rewound, Rolled
from affray.events.errors import Refused, quoted
from affray.replays.recorded import UNASKED, Given, Waiting, commands_in
from affray.replays.standing import standing_events


class Again(NamedTuple):
    """A command that waits to be given again, by its index in the log, as it is stored."""

    round: int
    unused: int
    command: int


def correct(
    fight: CoreFight, line: int, faces: tuple[int, ...], rewind: Act, earlier: Sequence[Again]
) -> tuple[list[Event], tuple[Again, ...]]:
    """The events, and the commands that still wait. `rewind` says who does it, and when.

    `earlier` are those that wait from an earlier correction.
    """
    events = list(fight.events)
    rolled = events[line - 1] if line <= len(events) else None
    if not (isinstance(rolled, Rolled) and rolled.source == "entered"):
        raise Refused("bad_act", f"line {line} is not a roll whose faces were entered")
    if not parse_dice(rolled.dice).can_show(faces):
        raise Refused("bad_faces", f"{rolled.dice} cannot show {quoted(list(faces))}")
    given_at = next(n for n in range(line, 0, -1) if isinstance(events[n - 1], Command))
    rounds = standing_events(events).items()
    standing = [given for number, lines in rounds for given in commands_in(number, lines)]
    if not (entered := next((one for one in standing if one.line == given_at), None)):
        raise Refused("bad_act", f"the roll at line {line} has been rewound")
    assert isinstance(entered.command, Roll | Act)
    mended = entered._replace(command=replace(entered.command, faces=faces, by="gm", seat=""))
    again = [
        mended if one is entered else one
        for one in standing
        if one is entered or (one.round >= entered.round and not _is_remark(one.command))
    ]
    if fight.state.phase == "declare" and fight.state.round > entered.round:
        # To play a round again makes the open one's declarations public, so they are made anew,
        # unless an earlier correction has given them, and so made them public already.
        public = _before_last_rewind(events) if earlier else ()
        again = [
            one
            for one in again
            if one.round < fight.state.round
            or not one.question.is_stage
            or isinstance(one.command, UNASKED)
            or _unstamped(one.command) in public
        ]
    # A player's copy numbers its lines otherwise, and the roll itself may be private.
    reason = rewind.reason or "to correct a roll that was entered"
    played = fight.send(replace(rewind, rewind=entered.round, reason=reason))
    given, left = _give(fight, [*again, *_recorded(events, earlier)], rewind.time)
    return played + given, left


def give_again(
    fight: CoreFight, again: Sequence[Again], now: int
) -> tuple[list[Event], tuple[Again, ...]]:
    """Give each command that the fight now asks for. Returns their events, and the rest."""
    return _give(fight, _recorded(fight.events, again), now)


def _give(
    fight: CoreFight, commands: Iterable[Given], now: int | None
) -> tuple[list[Event], tuple[Again, ...]]:
    state = fight.state
    waiting = Waiting(one for given in commands for one in _as_given_again(state, given))
    events: list[Event] = []
    while not fight.over and (given := waiting.take(fight.state)):
        with suppress(Refused):  # it no longer fits, and so is asked for anew
            events += fight.send(replace(given.command, id="", time=now))
    left = () if fight.over else waiting.left(fight.state)
    return events, tuple(
        Again(one.round, 0, one.line - 1) for one in {one.line: one for one in left}.values()
    )


def _as_given_again(state: State, given: Given) -> list[Given]:
    """Nobody else can sign for a seat, so the GM gives its commands, and seals what it did not."""
    command = given.command
    if state.salting and command.seat in state.salting.signers:
        given = given._replace(command=(command := replace(command, by="gm", seat="")))
    if not (isinstance(command, Declare) and given.question.kind == "seal"):
        return [given]
    seal = seal_of(state.start.fight, given.round, command.actor, command.declaration, command.salt)
    sealing = Seal(command.actor, seal, by=command.by, seat=command.seat)
    opening = given._replace(question=given.question._replace(kind="open"))
    return [given._replace(command=sealing), opening]


def _recorded(log: Sequence[Event], again: Sequence[Again]) -> list[Given]:
    """These commands, each with what was being asked when it was given."""
    if not (rounds := {one.command + 1: one.round for one in again}):
        return []
    first = next(n for n in range(min(rounds), 0, -1) if isinstance(log[n - 1], PhaseChanged))
    commands = commands_in(0, enumerate(log[first - 1 : max(rounds)], first))
    return [one._replace(round=rounds[one.line]) for one in commands if one.line in rounds]


def _before_last_rewind(log: Sequence[Event]) -> set[bytes]:
    last = max(n for n, event in enumerate(log) if isinstance(event, Rewound))
    return {_unstamped(event) for event in log[:last] if isinstance(event, Command)}


def _unstamped(command: Command) -> bytes:
    return encode(replace(command, id="", time=None, signed=None))


def _is_remark(command: Command) -> bool:
    """Whether it is a note or a roll of the GM's, which a rewind does not undo."""
    return isinstance(command, Act) and (command.note is not None or command.roll is not None)
