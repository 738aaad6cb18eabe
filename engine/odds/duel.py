"""The odds of a duel in which each makes the same declaration every round."""

from contextlib import suppress
from fractions import Fraction
from math import ceil, log10

from msgspec import Struct
from msgspec.structs import replace

from affray.engine.kit.claims import Claims, claims_of
from affray.engine.odds.abilities import whose_hp_only_fells
from affray.engine.odds.budget import Budget, Unsolvable
from affray.engine.odds.chain import FIRST_WINS, NEITHER_STANDS, SECOND_WINS, Stage, chain_of
from affray.engine.odds.flow import (
    MOST_STEPS,
    NEGLIGIBLE,
    Hp,
    chance_to_outlast,
    steps_within,
    within_limit,
    without_limit,
)
from affray.engine.odds.openings import round_opened
from affray.engine.odds.plans import Default, Plans, Policy
from affray.engine.odds.playing import Path
from affray.engine.odds.round import checked
from affray.engine.odds.tree import Question
from affray.engine.odds.watching import Calendar, HpMatters, RoundMatters
from affray.engine.round.reserves import waiting
from affray.engine.state import State
from affray.events.commands import Declaration, Event
from affray.events.consequences import FOR_GOOD, StatusChanged

_SMALL = 1e-4


class DuelOdds(Struct, frozen=True):
    """`win` is by side. `unfinished` is the part of `draw` in which both still stand at the round
    limit or, with none, for ever. `rounds` is the mean number to come, or None if that is endless.

    No chance is off by more than `left_out`, and where that is 0 all is exact. `defaults` has the
    choices that may come up, with the answers that were taken.
    """

    declarations: dict[str, Declaration]
    win: dict[str, Fraction]
    draw: Fraction
    unfinished: Fraction
    rounds: Fraction | None
    left_out: Fraction
    defaults: tuple[Default, ...] = ()


def duellists(state: State) -> tuple[str, str]:
    standing = [who.id for who in state.combatants.values() if who.stands]
    if len(standing) != 2:
        raise Unsolvable(f"a duel is between two, and {len(standing):,} stand here")
    if state.risers:
        third = state.combatants[next(iter(state.risers))]
        fate = "is dying" if third.dying else "will rise again"
        raise Unsolvable(f"a duel is between two, and {third.id} {fate}")
    if due := [sheet.id for sheet in waiting(state) if sheet.reserve is not True]:
        raise Unsolvable(f"a duel is between two, and {due[0]} will enter from the reserve")
    return standing[0], standing[1]


def duel_odds(
    state: State,
    plans: Plans,
    claims: Claims | None = None,
    budget: Budget | None = None,
    rolled: Path = (),
) -> DuelOdds:
    """From the round that `state` has opened. One without a plan attacks the other."""
    start = round_opened(state)
    pair = one, other = duellists(start)
    attacks = {one: Declaration(targets=(other,)), other: Declaration(targets=(one,))}
    declarations = checked(start, {**attacks, **plans})
    limit = state.rules.max_rounds and state.rules.max_rounds - state.rounds
    question = Question(
        Policy(declarations),
        claims or claims_of(state.rules),
        budget or Budget(),
        horizon=limit + 1 if limit else FOR_GOOD,
        note=_status_change,
        rolled=rolled,
    )
    chain, hp = _chain(start, pair, question)
    question.policy.check_followed(start)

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
        defaults=tuple(sorted(question.policy.defaults)),
    )


def _status_change(event: Event) -> tuple[str, str] | None:
    return (event.who, event.status) if type(event) is StatusChanged else None


def _chain(start: State, pair: tuple[str, str], question: Question) -> tuple[list[Stage], Hp]:
    """The duel's chain, and the hit points that its moves wear down."""
    claims = question.claims
    unfellable = whose_hp_only_fells(start, question.policy.plans)
    if any(who in unfellable for who in pair):
        first, second = (start.combatants[who].hp if who in unfellable else 1 for who in pair)
        if not start.rules.max_rounds and first * second > MOST_STEPS:
            raise Unsolvable("there are too many hit points to work out exactly")
        enough = max(first, second) if unfellable.issuperset(pair) else None
        quick = question._replace(unfellable=unfellable, enough=enough)
        if not claims.hp_only_fells:  # then the finer claims may not hold after a fall
            broad = Claims(
                totals_only=claims.totals_only, squares_are_alike=claims.squares_are_alike
            )
            quick = quick._replace(claims=broad)
        with suppress(HpMatters, RoundMatters):
            if not quick.claims.rounds_are_alike:
                return _watched_chain(start, pair, quick), (first, second)
            endless = replace(start, rules=replace(start.rules, max_rounds=0))
            return chain_of(endless, pair, quick), (first, second)
    return _watched_chain(start, pair, question), (1, 1)


def _watched_chain(start: State, pair: tuple[str, str], question: Question) -> list[Stage]:
    """Rounds are taken to be alike, until the rules show how they are not."""
    calendar = Calendar(start.round - 1)
    while True:
        try:
            return chain_of(start, pair, question._replace(calendar=calendar))
        except RoundMatters as found:
            calendar = found.calendar


def _power_of_ten_above(chance: float) -> Fraction:
    return Fraction(10) ** ceil(log10(chance)) if chance else Fraction()
