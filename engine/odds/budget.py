"""How much work exact odds may take."""

from affray.events.errors import BadInput

MOST_PLAYS = 80_000  # of a short round; some seconds' work


class Unsolvable(BadInput):
    """A question that is beyond exact odds."""

    code = "unsolvable"

    def __str__(self) -> str:
        return f"{super().__str__()}; `affray simulate` can estimate it"


class Budget:
    def __init__(self, most_plays: int = MOST_PLAYS) -> None:
        self._most, self._spent = most_plays, 0.0

    def spend(self, plays: float) -> None:
        """Count work before it is done, so that too much is refused at once."""
        self._spent += plays
        self.foresee(1)

    def foresee(self, times: float) -> None:
        """Give up now if so many `times` the work done so far would be too much."""
        if self._spent * times > self._most:
            raise Unsolvable("this can go too many ways to work out exactly")
