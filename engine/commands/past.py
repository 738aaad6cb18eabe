"""How things stood when an earlier round opened, for a rewind.

The log is followed once, from the first rewind on, and what each round changed is kept. Only the
latest changes are, so that memory is bounded: to go further back, the log is read again.
"""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple

from affray.engine.fold import evolve, first_state
from affray.engine.state import Combatant, Round, State
from affray.events.commands import Event, Lent, Start
from affray.events.consequences import PhaseChanged, Revealed, Rolled, Salted

# The events before the command that is being decided, from an index on.
History = Callable[[int], Iterable[Event]]

MOST_KEPT = 20_000  # combatants as they were, and rounds


def lent(number: int, roll: Rolled) -> Lent:
    """A roll of round `number`, recorded so that the same roll can show the same faces again."""
    who, purpose, against, die = roll.label
    return Lent(number, who, purpose, against, roll.dice, roll.faces, die)


class Opening(NamedTuple):
    """A round opened at `line`. `changed` has all who may differ now, as they were, or None."""

    line: int
    changed: dict[str, Combatant | None]
    round: Round


class Past:
    def __init__(self, history: History) -> None:
        self.history = history
        self.keys: dict[int, str] = {}  # each round's dice key, as it was last revealed
        self.faces: list[Lent] = []  # of the committed rolls that came from an earlier key
        self._lent = 0  # how many of this round's rolls have been looked at for those
        self._state: State | None = None
        self._length = 0
        self._lines: dict[int, int] = {}  # where each round last opened
        self._rounds: dict[int, Round] = {}  # what each of the latest rounds changed
        self._kept = 0

    def opening(self, number: int) -> Opening:
        self._follow(self.history(self._length))
        assert self._state
        if number != self._state.round and number not in self._rounds:
            self._read_again(number)
        rounds = [self._state.this_round]
        for earlier in range(self._state.round - 1, number - 1, -1):
            if earlier in self._rounds:
                rounds.append(self._rounds[earlier])
        changed = {who: was for played in rounds for who, was in played.before.items()}
        return Opening(self._lines[number], changed, rounds[-1])

    def _follow(self, events: Iterable[Event]) -> None:
        for event in events:
            self._length += 1
            if isinstance(event, Start):
                self._state = first_state(event)
            assert self._state
            if isinstance(event, Revealed):
                self.keys[event.round] = event.dice_key
            elif isinstance(event, Salted):
                self._lend(self._state)
            elif isinstance(event, PhaseChanged) and event.phase == "declare":
                self._lent = 0
                self._lines[event.round] = self._length
                self._open(self._state, event.round)
            evolve(self._state, event)

    def _lend(self, state: State) -> None:
        for roll in islice(state.this_round.rolls.values(), self._lent, None):
            if roll.source == "committed":
                self.faces.append(lent(state.round, roll))
        self._lent = len(state.this_round.rolls)

    def _open(self, state: State, number: int) -> None:
        if number > state.round:
            self._keep(state.round, state.this_round.changes())
        while self._rounds and next(reversed(self._rounds)) >= number:  # they were rewound
            self._kept -= 1 + len(self._rounds.popitem()[1].before)

    def _keep(self, number: int, played: Round) -> None:
        self._rounds[number] = played
        self._kept += 1 + len(played.before)
        while self._kept > MOST_KEPT and len(self._rounds) > 1:
            self._kept -= 1 + len(self._rounds.pop(next(iter(self._rounds))).before)

    def _read_again(self, number: int) -> None:
        """Read the log again up to a round that was not kept. Everyone counts as changed in it."""
        then = Past(self.history)
        then._follow(islice(self.history(0), self._lines[number]))
        assert self._state
        assert then._state
        played = then._state.this_round.changes()
        played.before = {who: then._state.combatants.get(who) for who in self._state.ids}
        self._rounds, self._kept = then._rounds, then._kept
        self._keep(number, played)
