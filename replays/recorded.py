"""Giving a log's commands again, to a fight that may take another course.

A what-if does so under other rules, and a correction with another face. Each command waits until
the fight asks what it was asking when the command was first given.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from affray.engine.round.actions import action_of
from affray.engine.state import State
from affray.events.codec import chain
from affray.events.commands import (
    Act,
    Attend,
    Command,
    Concede,
    Declaration,
    Declare,
    Event,
    Forfeit,
    Proceed,
    Roll,
    Salt,
    Seal,
    Start,
)
from affray.events.consequences import (
    Asked,
    DeclarationsAsked,
    Ended,
    PhaseChanged,
    SaltsAsked,
    TurnAsked,
)
from affray.replays.fight import Fight
from affray.scenarios.spelling import respell_declaration

# The commands that answer no request, and may come at any pause.
UNASKED = (Act, Concede)


class Question(NamedTuple):
    """What a fight waits for, without the request's id. After the fight's end it is empty."""

    kind: str = ""  # the asking event's type, or a stage of declare
    actor: str = ""
    purpose: str = ""
    against: str = ""
    ability: str = ""
    in_declare: bool = False  # a GM's act can set off rolls and choices in that phase too

    @property
    def is_stage(self) -> bool:
        """Whether it is a stage of the declarations with which a round opens."""
        return bool(self.kind) and not self.actor


def question_of(asked: Event | None, phase: str) -> Question:
    if asked is None:
        return Question()
    if isinstance(asked, DeclarationsAsked):
        return Question(asked.stage, in_declare=True)
    labels = (getattr(asked, part, "") for part in ("actor", "purpose", "against", "ability"))
    actor, purpose, against, ability = labels
    return Question(asked.type, actor, purpose, against, ability, phase == "declare")


class Given(NamedTuple):
    """A command at a `line` of a log, and what was being asked. `dice` are those of a roll."""

    line: int
    command: Command
    round: int = 0
    question: Question = Question()
    dice: str = ""


def commands_in(number: int, events: Iterable[tuple[int, Event]]) -> Iterator[Given]:
    """The commands among the lines and events of round `number`, except rewinds.

    They come without signatures and salts, and without any seal that the fight does not require.
    """
    asked: Asked | None = None
    phase, is_sealed = "declare", True
    for line, event in events:
        if isinstance(event, PhaseChanged):
            phase = event.phase
        elif isinstance(event, DeclarationsAsked):
            is_sealed = is_sealed if event.stage == "open" else event.stage == "seal"
            asked = event if is_sealed else replace(event, stage="declare")
        elif isinstance(event, SaltsAsked | Attend | Salt):
            continue
        elif isinstance(event, Seal | Forfeit) and not is_sealed:
            if isinstance(event, Forfeit):
                held = Declare(event.actor, by=event.by, seat=event.seat)
                yield Given(line, held, number, question_of(asked, phase))
        elif isinstance(event, Asked | Ended):
            asked = event if isinstance(event, Asked) else None
        elif isinstance(event, Proceed) or (isinstance(event, Act) and event.rewind):
            continue
        elif isinstance(event, Command):
            command, dice = replace(event, signed=None), getattr(asked, "dice", "")
            yield Given(line, command, number, question_of(asked, phase), dice)


def at_opening(start: Start) -> Fight:
    """A new fight that waits at its first round's opening, even if nobody declares there."""
    return Fight.take_up(zip(chain([start]), [start], strict=True))


def take_declaration(state: State, written: deque[Declaration]) -> Declaration | None:
    """Pop the next of `written` for an own turn, unless its action is not asked for yet."""
    asked = state.asked
    assert isinstance(asked, TurnAsked)
    if written:
        declaration = respell_declaration(state, asked.actor, written[0])
        if not asked.actions or action_of(declaration) in ("hold", *asked.actions):
            written.popleft()
            return declaration
    return None


class Waiting:
    """Recorded commands that are still to be given. Iterating gives them in the log's order."""

    def __init__(self, commands: Iterable[Given]) -> None:
        self._queues = defaultdict[tuple[int, Question], deque[Given]](deque)
        for given in commands:
            self._queues[given.round, given.question].append(given)

    def __iter__(self) -> Iterator[Given]:
        waiting = (given for queue in self._queues.values() for given in queue)
        return iter(sorted(waiting, key=lambda given: given.line))

    def due(self, state: State) -> Given | None:
        """The next that was given where the fight now waits. Faces fit only the same dice."""
        dice = getattr(state.asked, "dice", "")
        for given in self._queues.get((state.round, question_of(state.asked, state.phase)), ()):
            if not (isinstance(given.command, Roll) and given.command.faces and given.dice != dice):
                return given
        return None

    def remove(self, given: Given) -> Given:
        self._queues[given.round, given.question].remove(given)
        return given

    def take(self, state: State) -> Given | None:
        """The next to give. An act whose pause has not come again is made after its round."""
        past = (queue for (number, _), queue in self._queues.items() if number < state.round)
        late = (given for queue in past for given in queue if isinstance(given.command, UNASKED))
        given = min(late, default=None) or self.due(state)
        return given and self.remove(given)

    def left(self, state: State) -> list[Given]:
        """The commands that may yet be given."""
        return [one for one in self if one.round >= state.round or isinstance(one.command, UNASKED)]
