"""Testing a ruleset's claims, by comparing its odds with those from playing every face."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import fields, replace
from functools import partial
from typing import Any

from affray.engine.commands.decide import enact
from affray.engine.commands.requests import is_legal
from affray.engine.ground import nearest_enemy
from affray.engine.kit.claims import Claims, claims_of
from affray.engine.odds.abilities import abilities_matter
from affray.engine.odds.budget import Budget, Unsolvable
from affray.engine.odds.duel import DuelOdds, duel_odds
from affray.engine.odds.openings import round_opened
from affray.engine.odds.plans import Plans
from affray.engine.odds.round import RoundOdds, round_odds
from affray.engine.state import State
from affray.events.commands import Declaration
from affray.events.consequences import Moved, StatSet

_Figures = dict[str, Any]
_Solve = Callable[..., RoundOdds | DuelOdds]


def check_claims(
    state: State, plans: Plans | None = None, *, most_plays: int = 20_000
) -> list[str]:
    """A sentence for each way in which the ruleset's claims are false of the round to come.

    Without `plans`, the first who stands and its nearest enemy attack each other. The round is
    also tried with fewer hit points, later, elsewhere, and as a duel if that is small enough. It
    raises Unsolvable if the round itself takes more than `most_plays` without the claims.
    """
    state, claims = round_opened(state), claims_of(state.rules)
    plans = _first_two(state) if plans is None else plans
    if not state.rules.blind_declarations:  # what was legal on a turn need not be at the opening
        plans = {who: plan for who, plan in plans.items() if is_legal(state, who, plan)}
    one_round = partial(round_odds, plans=plans)
    plain = _plainly(one_round, state, most_plays)
    if claims == Claims():
        return []
    faults = list(_disagreements("this round", one_round, state, plain))
    with suppress(Unsolvable):
        for claim, change, other in _claimed_alike(state, plans, claims):
            if found := _difference(_plainly(one_round, other, most_plays), plain):
                faults.append(f"`{claim}` is false: {change}, {found}")
    frail = _with_hp(state, 2)
    for what, solve in ("this round", one_round), ("the duel", partial(duel_odds, plans=plans)):
        with suppress(Unsolvable):
            expected = _plainly(solve, frail, most_plays)
            faults += _disagreements(f"{what} at 2 hp", solve, frail, expected)
    return faults


def _first_two(state: State) -> Plans:
    one = next(who for who in state.combatants.values() if who.stands)
    other = nearest_enemy(state, one)
    return {one.id: Declaration(targets=(other.id,)), other.id: Declaration(targets=(one.id,))}


def _plainly(solve: _Solve, state: State, most_plays: int) -> _Figures:
    return _figures(solve(state, claims=Claims(), budget=Budget(most_plays)))


def _disagreements(what: str, solve: _Solve, state: State, plain: _Figures) -> Iterator[str]:
    claims = claims_of(state.rules)
    if not (found := _difference(_figures(solve(state, claims=claims)), plain)):
        return
    culprits = []
    for claim in (one.name for one in fields(Claims) if getattr(claims, one.name)):
        with suppress(Unsolvable):
            without = replace(claims, **{claim: False})
            if not _difference(_figures(solve(state, claims=without)), plain):
                culprits.append(f"`{claim}`")
    blamed = " or ".join(culprits) or f"a method of {type(claims).__name__}"
    yield f"{blamed} makes the odds of {what} wrong: {found}"


def _claimed_alike(state: State, plans: Plans, claims: Claims) -> Iterator[tuple[str, str, State]]:
    """Other states whose round is claimed to have the same odds."""
    everyone = state.combatants.values()
    if abilities_matter(state, plans):
        return
    if claims.rounds_are_alike and not any(w.conditions or w.disengaged for w in everyone):
        for more in (1, 4, 12):
            later = state.copy()
            later.round += more
            if claims.round_key(later) == claims.round_key(state):
                yield "rounds_are_alike", f"in round {later.round}", later
    if claims.squares_are_alike and not (state.map or any(one.to for one in plans.values())):
        moved = state.copy()
        for who in everyone:
            to = who.at[0] + 7, who.at[1] - 3
            enact(moved, [Moved(who.id, "place", who.at, to, 0, "C12")])
        yield "squares_are_alike", "with everyone moved alike", moved


def _with_hp(state: State, most: int) -> State:
    state = state.copy()
    hurt = [who for who in state.combatants.values() if who.hp > most]
    enact(state, [StatSet(who.id, "hp", who.hp, most, "C12") for who in hurt])
    return state


def _figures(odds: RoundOdds | DuelOdds) -> _Figures:
    """Each chance by its words, and under "" how far off any may be."""
    figures: _Figures = {"": odds.left_out}
    if isinstance(odds, DuelOdds):
        return figures | {f"a win for {side}": chance for side, chance in odds.win.items()}
    for who, one in odds.combatants.items():
        figures |= {f"{n} damage to {who}": chance for n, chance in one.damage.items() if n}
        figures |= {f"{effect} for {who}": chance for effect, chance in one.effects.items()}
    return figures


def _difference(found: _Figures, expected: _Figures) -> str:
    doubt = found[""] + expected[""]
    for what in filter(None, expected | found):
        one, other = found.get(what, 0), expected.get(what, 0)
        if abs(one - other) > doubt:
            return f"the chance of {what} comes to {float(one):.6g}, and not {float(other):.6g}"
    return ""
