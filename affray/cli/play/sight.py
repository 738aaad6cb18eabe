"""What the terminal shows: the whole fight or, against a hidden side's bots, a player's copy."""

from affray.cli.play.seats import Seats
from affray.engine.hiding.copies import Copy
from affray.engine.hiding.sight import state_seen, unseen_by
from affray.engine.state import State
from affray.replays.fight import Fight


class Sight:
    """`unseen` are the hidden sides of which the people at the terminal play nobody.

    Without `seats`, or if people play nobody at all, they are the GM and see everything.
    """

    def __init__(self, fight: Fight, seats: Seats | None = None) -> None:
        self._fight, start = fight, fight.state.start
        self._sides = seats.sides_of_people(fight.state) if seats else set()
        self.unseen = unseen_by(start, self._sides) if self._sides else frozenset()
        self._copy = Copy(start, self._sides) if self.unseen else None

    @property
    def state(self) -> State:
        return state_seen(self._fight.state, self._sides) if self.unseen else self._fight.state

    @property
    def lines(self) -> list[bytes]:
        if not self._copy:
            return self._fight.lines
        self._copy.catch_up(self._fight.lines)
        return self._copy.lines
