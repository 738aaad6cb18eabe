"""What the terminal shows: the whole fight or, against a hidden side's bots, a player's copy."""

from affray.cli.play.seats import Seats
from affray.engine.hiding.copying import Copier
from affray.engine.hiding.sight import state_seen, unseen_by
from affray.engine.state import State
from affray.events.codec import event_of
from affray.replays.fight import Fight


class Sight:
    """`unseen` are the hidden sides of which the people at the terminal play nobody.

    Without `seats`, or if people play nobody at all, they are the GM and see everything.
    """

    def __init__(self, fight: Fight, seats: Seats | None = None) -> None:
        self._fight, start = fight, fight.state.start
        self._sides = seats.sides_of_people(fight.state) if seats else set()
        self.unseen = unseen_by(start, self._sides) if self._sides else frozenset()
        self._copier = Copier(start, self._sides) if self.unseen else None
        self._copy: list[bytes] = []
        self._read = 0

    @property
    def state(self) -> State:
        return state_seen(self._fight.state, self._sides) if self.unseen else self._fight.state

    @property
    def lines(self) -> list[bytes]:
        if not self._copier:
            return self._fight.lines
        new = self._fight.lines[self._read :]
        self._copy += [line for line, _ in self._copier.take_all(new, map(event_of, new))]
        self._read += len(new)
        return self._copy
