"""The ways in which one roll can come out."""

from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache
from itertools import accumulate
from math import comb, prod
from typing import NamedTuple

from msgspec.structs import replace

from affray.engine.dice.notation import AnyDice, Dice, parse_dice, shown
from affray.engine.dice.pools import MAX_EXPLOSIONS, Pool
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
        budget.spend(_work(dice, by_total))
        bonus, needed = roll.total - shown(dice, roll.faces), sum(term[1] for term in roll.needs)
        outcomes = []
        for faces, ways in totals_of(dice) if by_total else _every_throw(dice):
            total, success = shown(dice, faces) + bonus, None
            if roll.needs:
                margin = total - needed
                success = self.succeeds(faces, margin) if self.succeeds else margin >= 0
            outcomes.append((replace(roll, faces=faces, total=total, success=success), ways))
        return outcomes


def _work(dice: AnyDice, by_total: bool) -> float:
    """What it costs to list their throws, in plays."""
    if isinstance(dice, Dice) and by_total:
        return dice.number**2 * dice.sides / 100
    each = [
        pool.sides * (1 + MAX_EXPLOSIONS * (pool.reading == "!"))
        for pool in dice.pools
        for _ in range(pool.number)
    ]
    if not by_total:
        return min(prod(each), MOST_PLAYS**2) / 20
    kept = sum(
        one.sides * one.number**2 * abs(one.all_showing(one.sides))
        for one in dice.pools
        if one.mark
    )
    return len(dice.pools) * sum(each) ** 2 / 500 + kept / 100


def _one_die(pool: Pool, run: Faces = ()) -> Throws:
    """Each run of faces that a die can show. The shorter a run, the more throws it stands for."""
    if run and not pool.explodes(run):
        return ((run, pool.sides ** (MAX_EXPLOSIONS + 1 - len(run)) if pool.reading == "!" else 1),)
    return tuple(one for face in range(1, pool.sides + 1) for one in _one_die(pool, (*run, face)))


def _joined(first: Throws, second: Throws) -> Iterable[tuple[Faces, int]]:
    return ((faces + more, ways * count) for faces, ways in first for more, count in second)


def _merged(throws: Iterable[tuple[Faces, int]], key: Callable[[Faces], Hashable]) -> Throws:
    """The first throw with each key stands for them all."""
    merged: dict[Hashable, tuple[Faces, int]] = {}
    for faces, ways in throws:
        first, known = merged.get(found := key(faces)) or (faces, 0)
        merged[found] = first, known + ways
    return tuple(merged.values())


def _every_throw(dice: AnyDice) -> Throws:
    throws: Throws = (((), 1),)
    for pool in dice.pools:
        for _ in range(pool.number):
            throws = tuple(_joined(throws, _one_die(pool)))
    return throws


@lru_cache(maxsize=64)
def totals_of(dice: AnyDice) -> Throws:
    """One throw for each total. All the highest faces stand alone, as a critical may explode."""
    if isinstance(dice, Dice):
        ways = [1]
        for _ in range(dice.number):
            below = [0] * dice.sides + list(accumulate(ways + [0] * (dice.sides - 1)))
            ways = [high - low for low, high in zip(below, below[dice.sides :], strict=False)]
        return tuple((_showing(dice, over), count) for over, count in enumerate(ways))
    totals: dict[tuple[int, bool], tuple[Faces, int]] = {(0, True): ((), 1)}
    for pool in dice.pools:
        before, totals = totals, {}
        for more, count in _totals_of_pool(pool):
            added, are_highest = pool.sign * sum(pool.counted(more)), min(more) == pool.sides
            for (total, were_highest), (faces, so_far) in before.items():
                key = total + added, were_highest and are_highest
                first, known = totals.get(key) or (faces + more, 0)
                totals[key] = first, known + so_far * count
    return tuple(totals.values())


def _totals_of_pool(pool: Pool) -> Throws:
    if not pool.reading:
        return totals_of(Dice(pool.number, pool.sides))
    throws: Throws = (((), 1),)
    if pool.reading == "!":
        for _ in range(pool.number):
            throws = _merged(_joined(throws, _one_die(pool)), sum)
        return throws
    # Settle how many dice show each face, beginning with the faces that are kept.
    for face in sorted(range(1, pool.sides + 1), reverse=pool.reading == "kh"):
        throws = _merged(
            (
                (faces + (face,) * more, ways * comb(pool.number - len(faces), more))
                for faces, ways in throws
                for more in range(pool.number - len(faces) + 1)
            ),
            lambda faces: (len(faces), sum(pool.counted(faces)), set(faces) == {pool.sides}),
        )
    return tuple(one for one in throws if len(one[0]) == pool.number)


def _showing(dice: Dice, over: int) -> Faces:
    """Faces that come to `over` more than the least."""
    most = dice.sides - 1
    return tuple(1 + min(max(over - die * most, 0), most) for die in range(dice.number))
