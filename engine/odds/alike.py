"""What the rules cannot tell apart, so that the odds need play only one of each kind.

This is all that the odds assume about the rules, and the tests check it against every face:

- Hit points are read only to fall or to heal.
- Several dice count by their sum, and an attack against a defense by its margin.
- A face between two that are judged alike is judged so too, and damage rises with its dice.
- One who holds, and whom nobody names, only keeps its side standing, blocks and threatens.
- In `greatswords` with no contest or effect declared, one fares by the rolls against it alone,
  and by whether it fumbles at all.
- Once a roll is judged or measured, only the result is read again.
- The ground is the same everywhere, and so is every round, but for tied initiative (S1h).
"""

from collections.abc import Hashable, Iterable
from functools import lru_cache
from itertools import accumulate

from msgspec.structs import replace

from affray.engine.greatswords import Greatswords
from affray.engine.notation import Dice
from affray.engine.rules import Condition
from affray.engine.state import Combatant, State
from affray.events.commands import Declaration
from affray.events.consequences import Judged, RollAsked, Square

Faces = tuple[int, ...]
Throws = tuple[tuple[Faces, int], ...]  # faces, and how many throws they stand for

_ONLY_LAST = Condition(last=True)  # spent once the order is set


@lru_cache(maxsize=64)
def sums_of(dice: Dice) -> Throws:
    ways = [1]
    for _ in range(dice.number):
        below = [0] * dice.sides + list(accumulate(ways + [0] * (dice.sides - 1)))
        ways = [high - low for low, high in zip(below, below[dice.sides :], strict=False)]
    return tuple((_showing(dice, over), count) for over, count in enumerate(ways))


def _showing(dice: Dice, over: int) -> Faces:
    """Faces that come to `over` more than the least."""
    most = dice.sides - 1
    return tuple(1 + min(max(over - die * most, 0), most) for die in range(dice.number))


def fare_apart(state: State, plans: Iterable[Declaration]) -> bool:
    """Whether each combatant's round can be worked out by itself, with `throws_beside`."""
    return isinstance(state.rules, Greatswords) and not any(
        plan.interpose or plan.disengage or plan.force or plan.maneuver or plan.on_critical
        for plan in plans
    )


def throws_beside(state: State, asked: RollAsked, who: str) -> Throws:
    """A combat roll that is not against `who`, as far as it can matter to it."""
    assert isinstance(state.rules, Greatswords)
    own = (roll for roll in state.this_round.rolls.values() if roll.who == who)
    if asked.actor == who and state.rules.fumbles and all(roll.faces != (1,) for roll in own):
        return ((1,), 1), ((2,), 19)
    return (((2,), 1),)


def verdict_of(judged: Judged) -> Hashable:
    return judged.who, judged.against, judged.damage, judged.barred, judged.critical, judged.extra


def posture(state: State, *, anywhere: bool) -> Hashable:
    """All that the rest of the fight depends on, but for hit points and `live_rolls`."""
    if state.ended:
        return ("ended", state.winner)
    everyone = state.combatants.values()
    origin = next(iter(everyone)).at if anywhere else (0, 0)
    bearings = tuple([_bearing(state, who, origin) for who in everyone])
    initiatives = [who.stats["initiative"] for who in everyone if "initiative" in who.stats]
    parity = state.round % 2 if len(set(initiatives)) < len(initiatives) else 0
    return bearings, parity, _progress(state) if isinstance(state.asked, RollAsked) else None


def _bearing(state: State, who: Combatant, origin: Square) -> Hashable:
    now, effects = state.round, state.rules.effects
    conditions = [
        (name, first > now, last - now)
        for name, (first, last) in who.conditions.items()
        if not (last == now and state.this_round.order and effects[name] == _ONLY_LAST)
    ]
    at = who.at[0] - origin[0], who.at[1] - origin[1]
    just_disengaged = who.disengaged == now - 1
    return who.status, at, who.slot, who.dropped, who.items, just_disengaged, frozenset(conditions)


def _progress(state: State) -> Hashable:
    """How far the round has come. No roll is made in aftermath, so it is not that far."""
    now, asked = state.this_round, state.asked
    assert isinstance(asked, RollAsked)
    measured = now.measured if asked.purpose.endswith("damage") else None
    return (
        (asked.actor, asked.purpose, asked.against, asked.dice, now.order, now.turn),
        tuple([declare.declaration for declare in now.declares.values()]),
        tuple(now.contests.items()),
        tuple(map(verdict_of, now.judged.values())),
        measured and replace(measured, total=0, opposed=0),
    )


def live_rolls(state: State) -> Hashable:
    """The rolls that the rules have yet to read."""
    now, asked = state.this_round, state.asked
    if not isinstance(asked, RollAsked) or now.order:  # a defense is thrown with its attack
        return None
    return tuple(
        [
            (label, roll.faces)
            for label, roll in now.rolls.items()
            if (roll.who, roll.against) not in now.judged
            and (roll.purpose != "resist" or state.phase == "contest")
        ]
    )
