"""How much work exact odds may take."""

from affray.events.errors import BadInput

MOST_PLAYS = 80_000  # of a short round


class Unsolvable(BadInput):
    """A question that is beyond exact odds."""

    code = "unsolvable"

    def __str__(self) -> str:
        return f"{super().__str__()}; `affray simulate` can estimate it"


class Budget:
    def __init__(self, most_plays: int = MOST_PLAYS) -> None:
        self._most, self.spent = most_plays, 0.0

    def spend(self, plays: float) -> None:
        """Count work before it is done, so that too much is refused at once."""
        self.spent += plays
        self.expect(0)

    def expect(self, plays: float) -> None:
        """Give up now if so much more would be too much."""
        if self.spent + plays > self._most:
            raise Unsolvable("this can go too many ways to work out exactly")
