"""The throws of a roll, in groups that its ruleset claims to treat alike."""

from collections.abc import Callable, Collection, Hashable

from affray.engine.kit.claims import Claims
from affray.engine.odds.budget import Budget
from affray.engine.odds.playing import Path, thrown
from affray.engine.odds.throws import Wanted
from affray.engine.state import State
from affray.events.consequences import Rolled

# Throws that differ at most in the size of one blow, each with how many it stands for.
Group = list[tuple[Path, int]]


def is_common(roll: Rolled) -> bool:
    """Whether the common rules make it, for an ability or a ruled action."""
    return bool(roll.ability) or roll.rule == "C11"


class Grouping:
    """Blows on the `unfellable` that a roll settles share a group, whatever their size."""

    def __init__(
        self, claims: Claims, budget: Budget, unfellable: Collection[str] = (), only: str = ""
    ) -> None:
        self._claims, self._budget, self._unfellable, self._only = claims, budget, unfellable, only
        self._pairs: dict[tuple[Rolled, Rolled], list[Group]] = {}

    def lowest(self, wanted: Wanted) -> list[Group]:
        return [[((thrown(wanted.roll),), 1)]]

    def of(
        self, state: State, wanted: Wanted, after: Callable[[Path], Wanted | None] | None = None
    ) -> list[Group]:
        """`after` gives the roll that would follow, so that two may be thrown together."""
        roll = wanted.roll
        purpose = "" if is_common(roll) else self._claims.read_with(state, roll)
        second = after((thrown(roll),)) if purpose and after else None
        if second and second.roll.purpose == purpose and not is_common(second.roll):
            if (pair := (roll, second.roll)) not in self._pairs:
                self._pairs[pair] = self._of_two(state, wanted, second)
            return self._pairs[pair]
        groups: dict[Hashable, dict[int | None, tuple[Path, int]]] = {}
        for outcome, ways in self._outcomes(wanted):
            reading, damage = self._read(state, outcome)
            size = damage and (roll.against in self._unfellable or damage)
            group = groups.setdefault((reading, size), {})
            path, known = group.get(damage) or ((thrown(outcome, damage),), 0)
            group[damage] = path, known + ways
        return [list(group.values()) for group in groups.values()]

    def _outcomes(self, wanted: Wanted) -> list[tuple[Rolled, int]]:
        return wanted.outcomes(self._budget, by_total=self._claims.totals_only)

    def _read(self, state: State, roll: Rolled) -> tuple[Hashable, int | None]:
        claims = self._claims
        if is_common(roll):
            return (roll.success if roll.needs and claims.totals_only else roll.faces), None
        if self._only and self._only != roll.against:
            return claims.reading_for(self._only, state, roll), None
        return claims.reading(state, roll), claims.damage(state, roll)

    def _of_two(self, state: State, first: Wanted, second: Wanted) -> list[Group]:
        ones, others = self._outcomes(first), self._outcomes(second)
        self._budget.spend(len(ones) * len(others) / 200)
        read, rules = self._claims.joint_reading, state.rules
        paths, counts = dict[Hashable, Path](), dict[Hashable, int]()
        for one, ways in ones:
            for other, more in others:
                if (reading := read(rules, one, other)) not in paths:
                    paths[reading], counts[reading] = (thrown(one), thrown(other)), 0
                counts[reading] += ways * more
        return [[(path, counts[reading])] for reading, path in paths.items()]
