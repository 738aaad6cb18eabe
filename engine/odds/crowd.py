"""A fight without the bystanders who cannot bear on a round's odds, so that a battle is quick."""

from collections.abc import Hashable, Iterable

from msgspec.structs import replace

from affray.engine.fold import evolve
from affray.engine.ground import SQUARE, distance
from affray.engine.odds.plans import Plans
from affray.engine.state import State
from affray.events.consequences import StatusChanged


def _among(state: State, names: Iterable[str]) -> State:
    """A state with only these combatants, and a round in which nothing has happened."""
    few = State(state.start, state.rules, longest_reach=state.longest_reach)
    few.round, few.phase = state.round, state.phase
    few.memory, few.conceded = state.memory, dict(state.conceded)
    for name in names:
        who = state.combatants[name]
        few.combatants[name] = replace(who, status="fled", conditions=dict(who.conditions))
        evolve(few, StatusChanged(name, who.status, "C12"))
    few.ids = sorted(few.combatants)
    return few


def thinned(state: State, plans: Plans) -> State:
    """Those whom the plans name. Of the others, one for each side, and one for each square and
    reach that is near enough to block or threaten."""
    everyone, named = state.combatants, set(plans)
    for plan in plans.values():
        named.update(plan.targets, (deed.target for deed in plan.does))
    squares, radius = {everyone[name].at for name in named}, _radius(state, plans)
    kept = dict[Hashable, str]()
    for name in state.ids:
        who = everyone[name]
        if name not in named and who.stands:
            is_near = any(distance(who.at, square) <= radius for square in squares)
            threat = who.at, who.weapon.reach, who.weapon.range, who.helpless
            kept.setdefault((who.side, is_near and threat), name)
    named.update(kept.values())
    return _among(state, (name for name in everyone if name in named))


def _radius(state: State, plans: Plans) -> int:
    """How far the named can walk, close and be pushed before anyone runs, and a reach beyond."""
    everyone = state.combatants
    radius = state.longest_reach + SQUARE * (len(plans) + 2)
    if any(
        plan.to
        or any(distance(everyone[who].at, everyone[one].at) > SQUARE for one in plan.targets)
        for who, plan in plans.items()
    ):
        radius += state.longest_reach + max(everyone[who].speed for who in plans)
    return radius
