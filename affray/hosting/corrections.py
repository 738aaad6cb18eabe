"""Correcting an entered face: a rewind of its round, and then the same commands again.

Each command waits to be asked for as it was before. So where the new face calls for a new roll or
choice, the fight stops for that, and afterwards the old faces are still used.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from affray.engine.dice.notation import parse_dice
from affray.engine.fight import CoreFight
from affray.events.commands import (
    Act,
    Command,
    Concede,
    Declare,
    Event,
    Forfeit,
    Proceed,
    Roll,
    Seal,
    Start,
)
from affray.events.consequences import Asked, PhaseChanged, Rewound, Rolled
from affray.events.errors import Refused, quoted


class Again(NamedTuple):
    """A command that waits to be given again. It and what it answered are indexes of the log."""

    round: int
    asked: int
    command: int


def correct(
    fight: CoreFight, line: int, faces: tuple[int, ...], rewind: Act
) -> tuple[list[Event], tuple[Again, ...]]:
    """The events, and the commands that still wait. `rewind` says who does it, and when."""
    events = list(fight.events)
    rolled = events[line - 1] if line <= len(events) else None
    if not (isinstance(rolled, Rolled) and rolled.source == "entered"):
        raise Refused("bad_act", f"line {line} is not a roll whose faces were entered")
    if not parse_dice(rolled.dice).can_show(faces):
        raise Refused("bad_faces", f"{rolled.dice} cannot show {quoted(list(faces))}")
    index = next(n for n in reversed(range(line)) if isinstance(events[n], Command))
    in_force = _commands_in_force(events)
    if not (entered := next((one for one in in_force if one.command == index), None)):
        raise Refused("bad_act", f"the roll at line {line} has been rewound")
    wrong = events[index]
    assert isinstance(wrong, Roll | Act)
    # To play a round again makes the next one's declarations public, so those are made anew.
    is_next = fight.state.phase == "declare" and fight.state.round > entered.round
    waiting = [
        one
        for one in in_force
        if one is entered or (one.round >= entered.round and not _is_remark(events[one.command]))
        if not (is_next and one.round == fight.state.round)
        or not isinstance(events[one.command], Declare | Seal | Forfeit)
    ]
    # A player's copy numbers its lines otherwise, and the roll itself may be private.
    reason = rewind.reason or "to correct a roll that was entered"
    played = fight.send(replace(rewind, rewind=entered.round, reason=reason))
    mended = {index: replace(wrong, faces=faces, by="gm", seat="")}
    again, left = give_again(fight, waiting, rewind.time, mended)
    return played + again, left


def give_again(
    fight: CoreFight,
    waiting: Sequence[Again],
    now: int | None,
    mended: dict[int, Roll | Act] | None = None,
) -> tuple[list[Event], tuple[Again, ...]]:
    """Give each command that the fight now asks for. Returns their events, and the rest."""
    log, state, events = fight.events, fight.state, []
    left = {one: (_question(log[one.asked]), log[one.command]) for one in waiting}
    while left and not fight.over:
        asked = state.round, _question(state.asked)
        due = (
            one
            for one, (question, command) in left.items()
            # What the GM did at a pause that has not come again is done when its round is over.
            if (one.round, question) == asked
            or (one.round < state.round and isinstance(command, Act | Concede))
        )
        if (one := next(due, None)) is None:
            break
        command = left.pop(one)[1]
        command = (mended or {}).get(one.command, command)
        assert isinstance(command, Command)
        with suppress(Refused):  # it no longer fits, and so is asked for anew
            events += fight.send(replace(command, id="", time=now))
    rest = [
        one
        for one, (_, command) in left.items()
        if one.round >= state.round or isinstance(command, Act | Concede)
    ]
    return events, () if fight.over else tuple(rest)


def _commands_in_force(events: Sequence[Event]) -> list[Again]:
    """The commands that no rewind has undone."""
    in_force: list[Again] = []
    round_ = asked = 0
    for index, event in enumerate(events):
        if isinstance(event, PhaseChanged):
            round_ = event.round
        elif isinstance(event, Asked):
            asked = index
        elif isinstance(event, Rewound):
            in_force = [one for one in in_force if one.round < event.round]
        elif isinstance(event, Command) and not isinstance(event, Start | Proceed):
            in_force.append(Again(round_, asked, index))
    return in_force


def _is_remark(command: Event) -> bool:
    """A rewind does not undo it."""
    return isinstance(command, Act) and (command.note is not None or command.roll is not None)


def _question(asked: Event | None) -> tuple[object, ...]:
    """What is asked, whichever time this is, and of however many."""
    label = "stage", "actor", "purpose", "against", "ability", "dice"
    return type(asked), *(getattr(asked, part, None) for part in label)
