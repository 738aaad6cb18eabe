"""Stand-ins for hit points and the round's number, which notice when the rules read them.

So a duel can leave those out under a ruleset that claims nothing, and still be sure.
"""

import operator
from collections.abc import Callable, Hashable
from math import inf, lcm
from typing import Any, NamedTuple, NoReturn

from affray.engine.state import State, Unwatched

_READS = (
    "add radd sub rsub mul rmul truediv rtruediv floordiv rfloordiv mod rmod divmod rdivmod pow "
    "rpow and rand neg abs int float index hash repr str format"
)


class Calendar(NamedTuple):
    """Each round up to the `horizon` is unlike any other. Later ones repeat with the `period`."""

    horizon: float = 0
    period: int = 1

    def key(self, number: int) -> Hashable:
        return number if number <= self.horizon else -(number % self.period)

    def watched(self, state: State) -> State:
        """A copy that raises RoundMatters if the rules belie this calendar."""
        if state.round <= self.horizon:
            return state.copy()
        now = state.round

        def watched(number: int, past: int) -> _Watched:
            is_past = number <= now - past
            return _PastRound(number, now - past) if is_past else _WatchedRound(number, self)

        return _renumbered(state.copy(), watched)


class HpMatters(BaseException):
    """Hit points turn out to matter to more than a fall. No rule may catch this."""


class RoundMatters(BaseException):
    """The rules read more of the round's number than was thought. No rule may catch this."""

    def __init__(self, calendar: Calendar) -> None:
        self.calendar = calendar


class _Watched:
    """Whatever is done with it raises, unless a subclass knows that to be harmless."""

    number: int

    def read(self) -> NoReturn:
        raise NotImplementedError

    def lead(self, other: object) -> int:
        """By how much it is the greater."""
        raise NotImplementedError

    def __bool__(self) -> bool:
        return self.lead(0) != 0


def _comparing(name: str) -> Callable[[_Watched, object], bool]:
    compare = getattr(operator, name)
    return lambda self, other: compare(1 if other is None else self.lead(other), 0)


for _name in _READS.split():
    setattr(_Watched, f"__{_name}__", lambda self, *_: self.read())
for _name in ("eq", "ne", "lt", "le", "gt", "ge"):
    setattr(_Watched, f"__{_name}__", _comparing(_name))


class WatchedHp(_Watched):
    """The common rules can take damage from it, and any can ask whether some is left."""

    def __init__(self, number: int) -> None:
        self.number = number

    def read(self) -> NoReturn:
        raise HpMatters

    def lead(self, other: object) -> int:
        return self.number if type(other) is int and not other else self.read()

    def __sub__(self, amount: int) -> "WatchedHp":
        return WatchedHp(self.number - amount) if type(amount) is Unwatched else self.read()


class _WatchedRound(_Watched):
    """It can be counted on from, and compared with its like or with a round that is past."""

    def __init__(self, number: int, calendar: Calendar) -> None:
        self.number, self._calendar = number, calendar

    def read(self) -> NoReturn:
        raise RoundMatters(Calendar(inf))

    def lead(self, other: object) -> int:
        if isinstance(other, _Watched):
            return -other.lead(self) if type(other) is _PastRound else self.number - other.number
        lead = self.number - (other if isinstance(other, int) else self.read())
        # The common rules compare it with the round limit, which a duel sees to itself.
        if lead <= 0 and type(other) is not Unwatched:
            horizon, period = self._calendar
            raise RoundMatters(Calendar(horizon + 1 - lead, period))
        return lead or 1

    def __add__(self, other: object) -> "_WatchedRound":
        more = other if isinstance(other, int) else self.read()
        return _WatchedRound(self.number + more, self._calendar)

    __radd__ = __add__

    def __sub__(self, other: Any) -> Any:
        return self.number - other.number if type(other) is _WatchedRound else self + -other

    def __mod__(self, other: object) -> int:
        divisor = other if isinstance(other, int) else self.read()
        horizon, period = self._calendar
        if period % divisor:
            raise RoundMatters(Calendar(horizon, lcm(period, divisor)))
        return self.number % divisor


class _PastRound(_Watched):
    """When something began. All that may be asked is whether that was by the `latest` round."""

    def __init__(self, number: int, latest: int) -> None:
        self.number, self._latest = number, latest

    def read(self) -> NoReturn:
        raise RoundMatters(Calendar(inf))

    def lead(self, other: object) -> int:
        return -1 if type(other) is _WatchedRound and other.number > self._latest else self.read()


def number_in(value: "int | _Watched") -> int:
    return value.number if isinstance(value, _Watched) else value


def unwatched(state: State) -> State:
    """The same state, with plain numbers for rounds again."""
    return _renumbered(state, lambda number, _: number_in(number))


def _renumbered(state: State, change: Callable[[Any, int], Any]) -> State:
    """`change` is also told how many rounds back the number is long past."""
    state.round = change(state.round, 1)
    for who in state.combatants.values():
        spans = who.conditions.items()
        who.conditions = {name: (change(one, 1), change(last, 1)) for name, (one, last) in spans}
        who.disengaged = None if who.disengaged is None else change(who.disengaged, 2)
        if who.rises and not who.dying:
            who.rises = change(who.rises, 1)
    return state
