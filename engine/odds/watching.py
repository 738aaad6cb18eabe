"""Stand-ins for numbers, which notice when the rules read them.

So a duel can take two rounds to be alike, under a ruleset that does not claim it, and be sure.
"""

import sys
from collections.abc import Callable, Hashable
from math import inf, lcm
from typing import Any, NamedTuple, NoReturn

from affray.engine import rounds
from affray.engine.odds.playing import HpMatters
from affray.engine.state import State

_READS = (
    "add radd sub rsub mul rmul truediv rtruediv floordiv rfloordiv mod rmod divmod rdivmod pow "
    "rpow and rand neg abs eq ne lt le gt ge bool int float index hash repr str format"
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
        return _renumbered(state.copy(), lambda number: _RoundNumber(number, self))


class RoundMatters(BaseException):
    """The rules read more of the round's number than was thought. No rule may catch this."""

    def __init__(self, calendar: Calendar) -> None:
        self.calendar = calendar


class _Unread:
    def read(self, *_: object) -> NoReturn:
        raise HpMatters


for _name in _READS.split():
    setattr(_Unread, f"__{_name}__", lambda self, *_: self.read())

UNREAD: Any = _Unread()  # for hit points


class _RoundNumber(_Unread):
    """It can be counted on from, and compared with its like or with a round that is past."""

    def __init__(self, number: int, calendar: Calendar) -> None:
        self.number, self._calendar = number, calendar

    def read(self, *_: object) -> NoReturn:
        raise RoundMatters(Calendar(inf))

    def __add__(self, other: object) -> "_RoundNumber":
        more = other if isinstance(other, int) else self.read()
        return _RoundNumber(self.number + more, self._calendar)

    __radd__ = __add__

    def __sub__(self, other: Any) -> Any:
        return self.number - other.number if isinstance(other, _RoundNumber) else self + -other

    def __mod__(self, other: object) -> int:
        divisor = other if isinstance(other, int) else self.read()
        horizon, period = self._calendar
        if period % divisor:
            raise RoundMatters(Calendar(horizon, lcm(period, divisor)))
        return self.number % divisor

    def _lead(self, other: object) -> int:
        """By how much it is the greater."""
        if isinstance(other, _RoundNumber):
            return self.number - other.number
        lead = self.number - (other if isinstance(other, int) else self.read())
        if lead <= 0:
            horizon, period = self._calendar
            raise RoundMatters(Calendar(horizon + 1 - lead, period))
        return lead

    def __eq__(self, other: object) -> bool:
        if other is None or sys._getframe(1).f_globals is vars(rounds):
            return False  # there it is compared with the round limit, which a duel sees to itself
        return self._lead(other) == 0

    def __ne__(self, other: object) -> bool:
        return other is None or self._lead(other) != 0

    def __lt__(self, other: object) -> bool:
        return self._lead(other) < 0

    def __le__(self, other: object) -> bool:
        return self._lead(other) <= 0

    def __gt__(self, other: object) -> bool:
        return self._lead(other) > 0

    def __ge__(self, other: object) -> bool:
        return self._lead(other) >= 0

    def __bool__(self) -> bool:
        return self != 0

    __hash__ = read


def unwatched(state: State) -> State:
    """The same state, with plain numbers again."""
    return _renumbered(state, lambda one: one.number if isinstance(one, _RoundNumber) else one)


def _renumbered(state: State, change: Callable[[Any], Any]) -> State:
    state.round = change(state.round)
    for who in state.combatants.values():
        spans = who.conditions.items()
        who.conditions = {name: (change(first), change(last)) for name, (first, last) in spans}
        who.disengaged = None if who.disengaged is None else change(who.disengaged)
        who.rises = change(who.rises) if who.rises else 0
    return state
