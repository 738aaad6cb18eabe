"""How much work exact odds may take."""

from affray.events.errors import BadInput

MOST_PLAYS = 80_000  # of a short round
_SHORT = 3_000  # plays, which take about a second
_LEEWAY = 1.5  # for a forecast that was too low


class Unsolvable(BadInput):
    """A question that is beyond exact odds."""

    code = "unsolvable"

    def __str__(self) -> str:
        return f"{super().__str__()}; `affray simulate` can estimate it"


class Budget:
    """Work, counted in plays of a short round. Each will have to be done `repeats` times."""

    def __init__(self, most_plays: int = MOST_PLAYS) -> None:
        self._most, self.spent, self.repeats = float(most_plays), 0.0, 1
        self._is_forecast = False

    def spend(self, plays: float) -> None:
        """Count work before it is done, so that too much is refused at once."""
        self.spent += plays
        self.expect(0)

    def expect(self, plays: float) -> None:
        """Give up now if so much more would be too much."""
        if (self.spent + plays) * self.repeats > self._most:
            raise Unsolvable("this can go too many ways to work out exactly")

    def wants_forecast(self) -> bool:
        """True just once, when about a second's work is done or planned."""
        if self._is_forecast or self.spent < _SHORT:
            return False
        self._is_forecast = True
        return True

    def forecast(self, plays: float) -> None:
        """Give up now if so much more would be too much. Otherwise allow it some leeway."""
        self.expect(plays)
        self._most *= _LEEWAY
