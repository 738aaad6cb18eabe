"""Writing each consequence's causes into it.

A rule names causes as the events themselves, with `table.link`, just as it yields their effect. A
`Linker` sees every event go by, and turns those into distances. Work that writes no log has no
linker, and nor has a log of format 1 or 2.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec.structs import force_setattr

from affray.engine.kit.options import Events
from affray.engine.state import Combatant, State
from affray.events import consequences as did
from affray.events.causes import Caused
from affray.events.commands import Attend, Choose, Declare, Event, Forfeit, Roll, Salt, Seal, Start
from affray.events.errors import AffrayError, quoted

if TYPE_CHECKING:
    from affray.engine.round.asking import Asker


class Figure(NamedTuple):
    """One of a combatant's figures, as it was when an amount was taken from it."""

    who: str
    name: str
    value: int


class LedUp(NamedTuple):
    """The lines that led up to something whose exact causes nobody has named."""

    lines: list[int]


# A combatant stands for its declaration, and None for nothing.
Cause = Event | Combatant | Figure | LedUp | None
Causes = tuple[Cause, ...]

MOST_STEPS = 16  # of those that led up to an event. The earliest of them leads on to the rest.

_IN_PLACE_OF_A_DECLARATION = frozenset({Forfeit, Seal, did.Compelled})
# Of the GM's roll, end or rewind. Those of other acts are linked by `interrupt`.
_BY_THE_GM = frozenset({did.Rolled, did.Ended, did.Rewound, did.GroundChanged})
# With no cause named, these come of their combatant's declaration, and so does a walk.
_AS_DECLARED = frozenset({did.Lapsed, did.Wielded, did.Unopened, did.Skipped})
# These follow from the state of the fight, and from no one line of their round.
_UNCAUSED = frozenset({did.ConditionLost, did.Ended, did.Joined})
# Bookkeeping, which is near half of a log.
_NEVER_CAUSES = frozenset(
    {did.PhaseChanged, did.Ordered, did.TurnBegan}
    | {did.DeclarationsAsked, did.RollAsked, did.TurnAsked, Roll, Start}
    | {did.SaltsAsked, did.Salted, Attend, Salt}
)


class Linker:
    """It counts one round's lines. `earlier` has a log's events so far, the latest first."""

    def __init__(self, state: State, earlier: Iterable[Event] = ()) -> None:
        self._begin_round(state)
        for back, event in enumerate(earlier):
            if type(event) is did.PhaseChanged:
                break  # a round that is past its declarations is played again before it goes on
            if isinstance(event, Declare | Forfeit | Seal):
                self._declared.setdefault(event.actor, -back)

    def _begin_round(self, state: State) -> None:
        self._round, self._everyone = state.this_round, state.combatants
        self._length = 0  # the lines before the command that is being played
        # All that may be causes. This also keeps each `id` from being used again.
        self.events: list[Event] = []
        self._lines: dict[int, int] = {}  # by the `id` of each of those, or of one who declared
        self._declared: dict[str, int] = {}  # the line of each combatant's declaration
        self.strikes: list[tuple[str, int]] = []  # under way: whose, and after how many `events`
        self._steps: dict[str, list[tuple[int, str]]] = {}  # each one's, by index and opponent
        self._sorted = 0  # how many `events` have been looked at for those
        self._asked: Any = None

    def declarations_only(self, state: State) -> "Linker":
        """One for a copy of the fight, to go on from here."""
        twin = Linker(state)
        if self._round is state.this_round:
            twin._declared = {who: at - self._length for who, at in self._declared.items()}
        return twin

    def linked(self, table: "Asker", happening: Events) -> Events:
        """A command's events, each with its causes. This runs for every line, so it is tuned."""
        if self._round is not table.state.this_round:
            self._begin_round(table.state)
        lines, line = self._lines, self._length
        for event in happening:
            line += 1
            if (causes := table.causes) is not None:
                table.causes = None
                if len(causes) == 1 and (at := lines.get(id(causes[0]))):
                    force_setattr(event, "because", (line - at,))
                else:
                    self._write(event, line, causes)
                self.events.append(event)
                lines[id(event)] = line
            elif type(event) is Declare:
                lines[id(self._everyone[event.actor])] = self._declared[event.actor] = line
            elif type(event) not in _NEVER_CAUSES:
                self._fill_in(event, line)
            yield event
        self._length = line

    def _write(self, event: Any, line: int, causes: Causes) -> None:
        back: dict[int, None] = {}
        for cause in causes:
            if type(cause) is Combatant:
                if cause.id in self._declared:
                    back[line - self._declared[cause.id]] = None
            elif at := self._lines.get(id(cause)):
                back[line - at] = None
            elif cause is not None:
                _note(event, line, cause)
        force_setattr(event, "because", tuple(back))

    def _fill_in(self, event: Any, line: int) -> None:
        """Link an event for which no rule has named a cause."""
        kind, at = type(event), None
        if kind in _IN_PLACE_OF_A_DECLARATION:
            name = event.who if kind is did.Compelled else event.actor
            self._lines[id(self._everyone[name])] = self._declared[name] = line
        elif kind in _AS_DECLARED or (kind is did.Moved and event.gait in ("walk", "flee")):
            at = self._declared.get(event.who)
        elif kind is did.RulingAsked:
            at = self._declared.get(event.actor)
        elif kind is did.Restored or (kind in _BY_THE_GM and event.rule == "C12"):
            at = self._length + 1
        elif self.events and _is_making_way(self.events[-1], event):
            # A map has put that move in before it, and so the move took the causes of both.
            moved = getattr(self.events[-1], "because", ())
            force_setattr(event, "because", tuple([back + 1 for back in moved]))
        elif isinstance(event, Caused) and kind not in _UNCAUSED:
            _note(event, line, self.led_up(*_parties(event)))
        if at is not None:
            force_setattr(event, "because", (line - at,))
        self.events.append(event)
        self._lines[id(event)] = line

    def led_up(self, doer: str, other: str) -> LedUp:
        """The declaration, rolls, choices and facts of the strike so far.

        Outside a strike, they are the doer's own in this round, but for those against a third.
        """
        self._sort_steps()
        if self.strikes:
            doer, since = self.strikes[-1]
            steps = [at for at, _ in self._steps.get("", ())[-MOST_STEPS:] if at >= since]
        else:
            own = self._steps.get(doer, ()) if doer else ()
            steps = [at for at, against in own if against in (other, doer, "")][-MOST_STEPS:]
            if doer == other and not steps:  # such as poison, which nobody has declared
                return LedUp([])
        lines = [self._lines[id(self.events[at])] for at in steps]
        return LedUp([self._declared[doer], *lines] if doer in self._declared else lines)

    def _sort_steps(self) -> None:
        """File each new step under whoever took it, and under "" for everyone's."""
        for index, event in enumerate(self.events[self._sorted :], self._sorted):
            step: Any = self._asked if type(event) is Choose else event
            if type(event) is did.ChoiceAsked:
                self._asked = event
            elif type(event) in (did.Rolled, did.Fact, Choose) and _is_step(step):
                doer, other = _parties(step)
                for key in {doer, ""}:
                    self._steps.setdefault(key, []).append((index, other))
        self._sorted = len(self.events)


def _is_making_way(move: Event, change: Event) -> bool:
    if not (isinstance(move, did.Moved) and isinstance(change, did.StatusChanged)):
        return False
    return move.gait == "aside" and move.who == change.who


def _is_step(event: Any) -> bool:
    """An ability's rolls and choices, and the GM's, have effects of their own."""
    if type(event) is did.Fact:
        return True
    return not event.ability and event.rule not in ("C11", "C12") and event.purpose != "initiative"


def _parties(event: Any) -> tuple[str, str]:
    """Who does it, and to whom."""
    who = getattr(event, "who", "") or getattr(event, "actor", "")
    if hasattr(event, "against"):
        return who, event.against
    return getattr(event, "source", "") or getattr(event, "other", "") or who, who


def _note(event: Any, line: int, cause: object) -> None:
    """Write a cause that is not one of the round's lines."""
    if isinstance(cause, LedUp):
        force_setattr(event, "after", tuple([line - at for at in cause.lines]))
    elif isinstance(cause, Figure):
        force_setattr(event, "read", (*event.read, tuple(cause)))
    else:
        raise AffrayError(
            f"{quoted(cause)} is named as a cause, and is no event of this round; `because` takes "
            "what `roll` and `tell` give, `table.last_choice`, or a combatant for its declaration"
        )
