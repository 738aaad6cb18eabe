"""Explanations, checked against what the rules really do.

Each roll is made again with other faces. If all that this first changes is an amount of damage or
healing, then that roll decided the amount, and must be in its explanation.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from msgspec.structs import replace

from affray.engine.commands.decide import decide
from affray.engine.dice.notation import AnyDice, parse_dice, sides_of
from affray.engine.dice.sources import DiceSource, Throw
from affray.engine.fold import evolve
from affray.engine.hiding.fields import WORKINGS
from affray.engine.round.live_table import LiveTable
from affray.engine.state import State
from affray.events import consequences as did
from affray.events.commands import Act, Command, Concede, Event, Roll
from affray.events.errors import Refused
from affray.replays.explain import explanations
from affray.replays.folding import states
from affray.replays.standing import round_opened

Lines = list[tuple[int, Event]]

_BOOKKEEPING = (Command, did.Asked, did.Committed, did.Mixed, did.Revealed)
# These change nobody, so their figures may differ on the way to an amount.
_WORKING = (*WORKINGS, did.Fact, did.DamageAdjusted)


class _Loaded(DiceSource):
    """Gives each roll its logged faces, by its label, and ones to a roll that the log lacks."""

    def __init__(self, rolls: Sequence[did.Rolled]) -> None:
        self._faces = {(*roll.label, roll.dice): roll.faces for roll in rolls}

    def throw(
        self, state: State, who: str, purpose: str, against: str, dice: AnyDice, die: int
    ) -> Throw:
        label = who, purpose, against, die, str(dice)
        return self._faces.get(label) or (1,) * len(sides_of(dice)), "seed"


def check_explanations(log: Sequence[bytes]) -> None:
    """Raise AssertionError unless every line is explained, and each amount by its own rolls."""
    explained = explanations(log)
    if len(explained) != len(log):
        raise AssertionError("some lines have no explanation")
    for opening, lines in _rounds(log):
        rolls = {line: event for line, event in lines if isinstance(event, did.Rolled)}
        for line, roll in rolls.items():
            for faces in _other_faces(roll):
                loaded = _Loaded([*rolls.values(), replace(roll, faces=faces)])
                if not (at := _changed_amount(lines, _played(opening, lines, loaded))):
                    continue
                if all(reason.line != line for reason in explained[at - 1].reasons):
                    raise AssertionError(
                        f"line {at} ({explained[at - 1].sentence}) depends on {roll.who}'s "
                        f"{roll.purpose} roll at line {line}, which its explanation leaves out. "
                        "Name that roll in `because=`"
                    )


def _rounds(log: Sequence[bytes]) -> Iterator[tuple[State, Lines]]:
    """Each round's state as it opened, and its lines up to anything that interrupted it."""
    opening, lines = None, Lines()
    for line, event, state in states(log):
        if opening and (round_opened(event) or isinstance(event, Act | Concede | did.Ended)):
            yield opening, lines
            opening = None
        if event is state.this_round.opening:
            opening, lines = state.copy(), []
            opening.start = replace(opening.start, dice=("seed",))  # so that no roll waits
        elif opening:
            lines.append((line, event))
    if opening:
        yield opening, lines


def _other_faces(roll: did.Rolled) -> set[tuple[int, ...]]:
    dice = parse_dice(roll.dice)
    sides = sides_of(dice)
    tried = {(1,) * len(sides), sides, tuple(max(side - 1, 1) for side in sides)}
    return {faces for faces in tried if faces != roll.faces and dice.can_show(faces)}


def _played(opening: State, lines: Lines, dice: DiceSource) -> Iterator[Event]:
    table = LiveTable(opening.copy(), dice)
    with suppress(Refused):  # the other faces have led to another question
        for _, command in lines:
            if isinstance(command, Command) and not isinstance(command, Roll):
                for event in decide(table, command):
                    yield event
                    evolve(table.state, event)


def _changed_amount(logged: Lines, played: Iterator[Event]) -> int | None:
    """The line of the first difference, if the same things happen and only its amount differs."""
    was = ((line, event) for line, event in logged if not isinstance(event, _BOOKKEEPING))
    now = (event for event in played if not isinstance(event, _BOOKKEEPING))
    for (line, old), new in zip(was, now, strict=False):
        if _subject(old) != _subject(new):
            break
        if old != new and not isinstance(old, _WORKING):
            return line if isinstance(old, did.Damaged | did.Healed) else None
    return None


def _subject(event: Event) -> tuple[object, ...]:
    parts = ("who", "against", "purpose", "cause", "ability")
    source = "" if isinstance(event, did.Rolled) else getattr(event, "source", "")
    return type(event), source, *(getattr(event, part, "") for part in parts)
