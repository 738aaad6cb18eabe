"""The odds of a duel in which each makes the same declaration every round."""

from fractions import Fraction
from math import ceil, log10

from msgspec import Struct

from affray.engine.odds.chain import FIRST_WINS, NEITHER_STANDS, SECOND_WINS, chain_of
from affray.engine.odds.flow import (
    MOST_STEPS,
    NEGLIGIBLE,
    chance_to_outlast,
    steps_within,
    within_limit,
    without_limit,
)
from affray.engine.odds.plans import Plans
from affray.engine.odds.round import checked
from affray.engine.odds.tree import Unsolvable, round_opened
from affray.engine.state import State
from affray.events.commands import Declaration

_SMALL = 1e-4


class DuelOdds(Struct, frozen=True):
    """`win` is by side. `unfinished` is the part of `draw` in which both still stand at the round
    limit or, with none, for ever. `rounds` is the mean number to come, or None if that is endless.

    No chance is off by more than `left_out`, and where that is 0 all is exact.
    """

    declarations: dict[str, Declaration]
    win: dict[str, Fraction]
    draw: Fraction
    unfinished: Fraction
    rounds: Fraction | None
    left_out: Fraction


def duellists(state: State) -> tuple[str, str]:
    standing = [who.id for who in state.combatants.values() if who.stands]
    if len(standing) != 2:
        raise Unsolvable(f"a duel is between two, and {len(standing):,} stand here")
    return standing[0], standing[1]


def duel_odds(state: State, plans: Plans) -> DuelOdds:
    """From the round that `state` has opened. One without a plan attacks the other."""
    start = round_opened(state)
    pair = one, other = duellists(start)
    attacks = {one: Declaration(targets=(other,)), other: Declaration(targets=(one,))}
    declarations = checked(start, {**attacks, **plans})
    hp = state.combatants[one].hp, state.combatants[other].hp
    limit = state.rules.max_rounds and state.rules.max_rounds - state.rounds
    if not limit and hp[0] * hp[1] > MOST_STEPS:
        raise Unsolvable("there are too many hit points to work out exactly")
    chain = chain_of(start, pair, declarations, max(hp))

    # A limit that next to no fight reaches is not worth playing up to, round by round.
    beyond = chance_to_outlast(chain, hp, limit) if limit else 0
    steps = steps_within(chain, hp, limit)
    if beyond > (NEGLIGIBLE if steps < MOST_STEPS // 5 else _SMALL):
        if steps > MOST_STEPS:
            raise Unsolvable(
                f"this duel may last to round {state.rules.max_rounds:,}, its limit, which is too "
                "far to follow exactly; try the rule max_rounds=0"
            )
        poured, doubt = within_limit(chain, hp, limit), Fraction()
    else:
        poured, doubt = without_limit(chain, hp), _power_of_ten_above(beyond)
    ends = poured.ends
    return DuelOdds(
        declarations,
        win={
            state.combatants[one].side: ends[FIRST_WINS],
            state.combatants[other].side: ends[SECOND_WINS],
        },
        draw=ends[NEITHER_STANDS] + poured.unfinished,
        unfinished=poured.unfinished,
        rounds=None if poured.unfinished and not limit else poured.rounds,
        left_out=doubt + 1 - sum(ends.values()) - poured.unfinished,
    )


def _power_of_ten_above(chance: float) -> Fraction:
    return Fraction(10) ** ceil(log10(chance)) if chance else Fraction()
