"""The ways in which one roll can come out."""

from collections.abc import Callable
from functools import lru_cache
from itertools import accumulate, product
from math import prod
from typing import NamedTuple

from msgspec.structs import replace

from affray.engine.dice.notation import AnyDice, Dice, parse_dice, shown, sides_of
from affray.engine.odds.budget import MOST_PLAYS, Budget
from affray.events.consequences import Rolled

Faces = tuple[int, ...]
Throws = tuple[tuple[Faces, int], ...]  # faces, and how many throws they stand for
Succeeds = Callable[[Faces, int], bool] | None


class Wanted(NamedTuple):
    """A roll that the rules want, as it would be with all ones, and how it is judged."""

    roll: Rolled
    succeeds: Succeeds

    def outcomes(self, budget: Budget, *, by_total: bool) -> list[tuple[Rolled, int]]:
        """Each with how many throws it stands for, the lowest first."""
        roll, dice = self.roll, parse_dice(self.roll.dice)
        sides = sides_of(dice)
        if by_total and isinstance(dice, Dice):
            budget.spend(len(sides) * sum(sides) / 100)
        elif by_total:
            budget.spend(len(dice.groups) * sum(sides) ** 2 / 500)  # type: ignore[union-attr]
        else:
            budget.spend(min(prod(sides), MOST_PLAYS**2) / 20)
        bonus, needed = roll.total - shown(dice, roll.faces), sum(term[1] for term in roll.needs)
        outcomes = []
        for faces, ways in totals_of(dice) if by_total else _every_throw(sides):
            total, success = shown(dice, faces) + bonus, None
            if roll.needs:
                margin = total - needed
                success = self.succeeds(faces, margin) if self.succeeds else margin >= 0
            outcomes.append((replace(roll, faces=faces, total=total, success=success), ways))
        return outcomes


def _every_throw(sides: tuple[int, ...]) -> Throws:
    return tuple((faces, 1) for faces in product(*(range(1, most + 1) for most in sides)))


@lru_cache(maxsize=64)
def totals_of(dice: AnyDice) -> Throws:
    """One throw for each total."""
    if isinstance(dice, Dice):
        ways = [1]
        for _ in range(dice.number):
            below = [0] * dice.sides + list(accumulate(ways + [0] * (dice.sides - 1)))
            ways = [high - low for low, high in zip(below, below[dice.sides :], strict=False)]
        return tuple((_showing(dice, over), count) for over, count in enumerate(ways))
    totals: dict[int, tuple[Faces, int]] = {0: ((), 1)}
    for number, sides in dice.groups:
        before, totals = totals, {}
        for more, count in totals_of(Dice(abs(number), sides)):
            added = sum(more) if number > 0 else -sum(more)
            for total, (faces, so_far) in before.items():
                first, known = totals.get(total + added) or (faces + more, 0)
                totals[total + added] = first, known + so_far * count
    return tuple(totals.values())


def _showing(dice: Dice, over: int) -> Faces:
    """Faces that come to `over` more than the least."""
    most = dice.sides - 1
    return tuple(1 + min(max(over - die * most, 0), most) for die in range(dice.number))
