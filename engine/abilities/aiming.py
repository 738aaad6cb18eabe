"""Whom an ability is for: its range, its area and its budget (A3)."""

from collections.abc import Sequence

from affray.engine.abilities.areas import affects
from affray.engine.abilities.occasions import Occasion, figure, holds
from affray.engine.ground import SQUARE, Goal, crowds_near, distance
from affray.engine.state import Combatant, State
from affray.events.abilities import Ability, Budget, Moment, Whom
from affray.events.commands import Declaration
from affray.events.consequences import Square

GROUPS: tuple[Whom, ...] = ("enemies", "allies", "anyone")
_AT_THE_OTHER: tuple[Moment, ...] = ("attacks", "hits", "wounds")


def whom_of(ability: Ability, moment: Moment = "used") -> Whom:
    if ability.whom or ability.area:
        return ability.whom or "anyone"
    return "enemies" if moment == "used" else "other" if moment in _AT_THE_OTHER else "self"


def words_for(name: str, ability: Ability) -> tuple[str, ...]:
    """The words by which a ward, or a change to saves, can name this ability."""
    return (name, *ability.kind, *(kind for deed in ability.does for kind in deed.kind))


def range_of(ability: Ability) -> int:
    """In feet, or 0 if it is not aimed: it is for its user, or bursts from there."""
    if ability.area:
        return ability.area.length or ability.range or 0
    return 0 if ability.whom == "self" else ability.range or SQUARE


def fits(ability: Ability, user: Combatant, who: Combatant) -> bool:
    """Whether `who` is on the right side to be its target. Only healing is for the fallen."""
    whom = whom_of(ability)
    if whom != "anyone" and (who.side == user.side) == (whom == "enemies"):
        return False
    if who.in_fight:
        return True
    return who.status == "down" and not who.fate and any(deed.heal for deed in ability.does)


def aim_of(state: State, user: Combatant, declared: Declaration) -> Goal:
    ability = state.rules.abilities[declared.ability]
    mark = state.combatants[declared.targets[0]] if declared.targets else user
    is_at_a_square = declared.to and not ability.teleports
    return Goal(declared.to or mark if is_at_a_square else mark, range_of(ability))


def in_area(state: State, ability: Ability, user: Combatant, aim: Square) -> list[Combatant]:
    """Who is caught, in id order. One that spreads from its user spares it, unless for allies."""
    area = ability.area
    assert area
    crowds = crowds_near(state, user.at if area.length else aim, area.extent)
    near = [who for _, crowd in crowds for ids in crowd.values() for who in ids]
    is_own = area.length or not ability.range or ability.when
    spared = user if is_own and ability.whom != "allies" else None
    return [
        who
        for who in map(state.combatants.__getitem__, sorted([*near, *state.risers]))
        if who is not spared
        and fits(ability, user, who)
        and affects(state, area, user.at, aim, who.at)
    ]


def within_budget(
    state: State, budget: Budget, amount: float, occasion: Occasion, targets: Sequence[Combatant]
) -> list[Combatant]:
    """Whom `amount` pays for: the weakest first, and then the nearest to where it is aimed."""
    aim = occasion.at or occasion.bearer.at
    costs = {who.id: max(figure(who, budget.of), 1) if budget.of else 1 for who in targets}
    chosen = []
    for who in sorted(targets, key=lambda who: (costs[who.id], distance(aim, who.at), who.id)):
        if not is_taken_alone(state, budget, occasion, who):
            if (amount := amount - costs[who.id]) < 0:
                break
            chosen.append(who)
    return chosen


def is_taken_alone(state: State, budget: Budget, occasion: Occasion, who: Combatant) -> bool:
    return any(holds(state, test, occasion, who) for test in budget.alone)


def struck_by(state: State, ability: Ability, occasion: Occasion) -> list[Combatant]:
    """Whom a trigger is for, before its tests."""
    bearer, other = occasion.bearer, occasion.other
    if ability.area:
        aim = other.at if other and ability.area.length else bearer.at
        return in_area(state, ability, bearer, aim)
    if ability.whom in GROUPS:
        everyone = map(state.combatants.__getitem__, state.ids)
        return [who for who in everyone if who.in_fight and fits(ability, bearer, who)]
    who = bearer if whom_of(ability, occasion.moment) == "self" else other
    if who and who is slain_by(state, occasion) and any(deed.target for deed in ability.does):
        return [who]  # for what it does to its bearer, who may feed on a killing blow too
    return [who] if who and who.in_fight else []


def slain_by(state: State, occasion: Occasion) -> Combatant | None:
    """At `hits` or `wounds`, the victim, if that blow has put it out of the fight."""
    other = occasion.other
    is_slain = occasion.moment in ("hits", "wounds") and other and not other.in_fight
    return other if is_slain and state.rules.common_revision > 1 else None
