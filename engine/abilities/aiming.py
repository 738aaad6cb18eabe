"""Whom an ability is for: its range, its area and its tests (A3, A4)."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from affray.engine.commands.groups import stem_of
from affray.engine.ground import SQUARE, Goal, clear_line, crowds_near, distance, threats
from affray.engine.round.causes import Causes
from affray.engine.state import Combatant, State
from affray.events.abilities import Ability, Area, Moment, Test, Whom
from affray.events.commands import Declaration
from affray.events.consequences import Square
from affray.events.lenient import loose_key
from affray.events.orders import Cue
from affray.events.sheets import Weapon


class Occasion(NamedTuple):
    """A moment in its `bearer`'s fight, with any `other` party, and any blow or attack."""

    moment: Moment
    bearer: Combatant
    other: Combatant | None = None
    damage: int = 0
    kinds: tuple[str, ...] = ()
    weapon: Weapon | None = None
    because: Causes = ()


def whom_of(ability: Ability, moment: Moment = "used") -> Whom:
    if ability.whom or ability.area:
        return ability.whom or "anyone"
    return "enemies" if moment == "used" else "other" if moment in ("attacks", "wounds") else "self"


def range_of(ability: Ability) -> int:
    """0 if it is not aimed: it is for its user, or bursts from there."""
    if ability.area:
        return ability.area.cone or ability.range or 0
    return 0 if ability.whom == "self" else ability.range or SQUARE


def fits(ability: Ability, user: Combatant, who: Combatant) -> bool:
    """Whether it is meant for such as `who`. Only healing is for the fallen."""
    whom = whom_of(ability)
    if whom != "anyone" and (who.side == user.side) == (whom == "enemies"):
        return False
    return who.in_fight or (who.status == "down" and any(deed.heal for deed in ability.does))


def aim_of(state: State, user: Combatant, declared: Declaration) -> Goal:
    mark = declared.to or (state.combatants[declared.targets[0]] if declared.targets else user)
    return Goal(mark, range_of(state.rules.abilities[declared.ability]))


def in_area(state: State, ability: Ability, user: Combatant, aim: Square) -> list[Combatant]:
    """In id order. What comes from its user spares that one, unless it is for allies."""
    area = ability.area
    assert area
    centre, feet = (user.at, area.cone) if area.cone else (aim, area.burst)
    near = [who for _, crowd in crowds_near(state, centre, feet) for who in _all_in(crowd.values())]
    is_own = area.cone or not ability.range or ability.when
    spared = user if is_own and ability.whom != "allies" else None
    source = spreads_from(state, area, user.at, aim)
    return [
        who
        for who in map(state.combatants.__getitem__, sorted([*near, *state.risers]))
        if who is not spared
        and fits(ability, user, who)
        and covers(area, user.at, aim, who.at)
        and clear_line(state, source, who.at)
    ]


def spreads_from(state: State, area: Area, origin: Square, aim: Square) -> Square:
    """Where its clear lines start. One that is aimed at a wall bursts on its near face (M4)."""
    return origin if area.cone or (state.map and not state.map.is_open(aim)) else aim


def _all_in(lists: Iterable[list[str]]) -> list[str]:
    return [who for ids in lists for who in ids]


def covers(area: Area, origin: Square, aim: Square, square: Square) -> bool:
    """A cone is as wide as it is far from its `origin`."""
    if area.burst:
        return distance(aim, square) <= area.burst
    ax, ay = aim[0] - origin[0], aim[1] - origin[1]
    dx, dy = square[0] - origin[0], square[1] - origin[1]
    along, across = ax * dx + ay * dy, abs(ax * dy - ay * dx)
    return along > 0 and 2 * across <= along and distance(origin, square) <= area.cone


def struck_by(state: State, ability: Ability, occasion: Occasion) -> list[Combatant]:
    """Whom a trigger is for, before its tests."""
    bearer, other = occasion.bearer, occasion.other
    if ability.area:
        aim = other.at if other and ability.area.cone else bearer.at
        return in_area(state, ability, bearer, aim)
    who = bearer if whom_of(ability, occasion.moment) == "self" else other
    if who and who is slain_by(state, occasion) and any(deed.target for deed in ability.does):
        return [who]  # for what it does to its bearer, who may feed on a killing blow too
    return [who] if who and who.in_fight else []


def slain_by(state: State, occasion: Occasion) -> Combatant | None:
    """The one whom the blow that `wounds` has put out of the fight, if it has."""
    other = occasion.other
    is_slain = occasion.moment == "wounds" and other and not other.in_fight
    return other if is_slain and state.rules.common_revision > 1 else None


def passes(state: State, tested: Ability | Cue, occasion: Occasion, target: Combatant) -> bool:
    return all(holds(state, test, occasion, target) for test in tested.if_) and not any(
        holds(state, test, occasion, target) for test in tested.unless
    )


def holds(state: State, test: Test, occasion: Occasion, target: Combatant) -> bool:
    who = occasion.bearer if test.of == "self" else target
    for wanted, had in (
        (test.who, (who.id, stem_of(who.id), who.side) if test.who else ()),
        (test.tag, who.tags),
        (test.condition, who.conditions),
        (test.kind, occasion.kinds),
    ):
        if wanted and not share_a_word(wanted, had):
            return False
    is_melee = bool(occasion.weapon and not occasion.weapon.range)
    return (
        all(_measure(state, name, occasion, who) >= n for name, n in test.at_least.items())
        and all(_measure(state, name, occasion, who) <= n for name, n in test.at_most.items())
        and test.melee in (None, is_melee)
        and (test.distracted is None or test.distracted == _distracted(state, who, occasion.bearer))
    )


def share_a_word(some: Iterable[str], others: Iterable[str]) -> bool:
    """Tags and kinds are the table's own words, so "Undead" is "undead"."""
    return not set(map(loose_key, some)).isdisjoint(map(loose_key, others))


def same_word(word: str, known: Collection[str]) -> str:
    """A table's own word as `known` has it, if just one differs only in case or a plural's s."""
    if word in known:
        return word
    stem = loose_key(word).removesuffix("s")
    fits = [name for name in known if loose_key(name).removesuffix("s") == stem]
    return fits[0] if len(fits) == 1 else word


def figure(who: Combatant, name: str) -> int:
    return who.stats[name] if name in who.stats else int(getattr(who, name))


def _measure(state: State, name: str, occasion: Occasion, who: Combatant) -> int:
    match name:
        case "hp_percent":
            return -(-100 * who.hp // (who.max_hp or 1))
        case "damage":
            return occasion.damage
        case "distance":
            is_own = who is occasion.bearer and occasion.other
            return distance(occasion.bearer.at, (occasion.other if is_own else who).at)  # type: ignore[union-attr]
        case "round":
            return state.round
    return figure(who, name)


def _distracted(state: State, who: Combatant, bearer: Combatant) -> bool:
    """It is helpless, or is threatened by someone else and has not named the bearer."""
    if not who.can_act:
        return True
    # Until contest, what it has declared is nobody else's to know.
    if state.phase != "declare" and bearer.id in state.declaration(who.id).targets:
        return False
    return any(other != bearer.id for other in threats(state, who.side, who.at))
