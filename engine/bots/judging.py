"""What an ability is worth to a bot, in hit points, and where best to aim it."""

from collections.abc import Callable, Iterator, Sequence

from affray.engine.abilities.aiming import (
    Occasion,
    covers,
    fits,
    in_area,
    passes,
    range_of,
    share_a_word,
)
from affray.engine.abilities.carrying import MORALE, can_pay, carried, item_spent, regeneration
from affray.engine.abilities.deeds import Prospect, harm_of, kind_of
from affray.engine.ground import (
    DIRECTIONS,
    SQUARE,
    Goal,
    beside,
    beside_enemy,
    clear_line,
    distance,
    toward,
)
from affray.engine.state import Combatant, State
from affray.events.abilities import Ability
from affray.events.commands import Declaration
from affray.events.consequences import Square

Wanted = Callable[[Combatant], bool]

_FAILS_SAVE = {"negates": 0.6, "half": 0.8, "allows": 0.4}
_ALLIES_SEEN = 12


def usable(state: State, me: Combatant) -> list[tuple[str, Ability]]:
    return [(name, one) for name, one in carried(state, me, "used") if can_pay(me, name, one)]


def best_use(
    state: State,
    me: Combatant,
    name: str,
    enemies: Sequence[Combatant],
    wanted: Wanted | None = None,
) -> tuple[float, Declaration] | None:
    """The best aim that harms no ally, and its worth. One that is `wanted` is worth something."""
    ability = state.rules.abilities[name]

    is_kept = wanted is None and _is_kept_for_the_fallen(state, me, name, enemies)

    def worth_of(who: Combatant) -> float:
        if is_kept and who.stands:
            return 0
        worth = _worth(state, ability, me, who, is_ordered=wanted is not None)
        return worth if wanted is None or worth < 0 else max(worth, 1) * wanted(who)

    if ability.area:
        uses = _areas(state, me, name, enemies, worth_of)
    else:
        uses = _targets(state, me, name, enemies, worth_of)
    return max((use for use in uses if use[0] > 0), key=lambda use: use[0], default=None)


def _is_kept_for_the_fallen(
    state: State, me: Combatant, name: str, enemies: Sequence[Combatant]
) -> bool:
    """The last flask of oil, while there is a troll to burn."""
    ability = state.rules.abilities[name]
    if me.items.count(item_spent(me, name, ability)) != 1:
        return False
    kinds = [kind for deed in ability.does for kind in deed.kind]
    regenerations = filter(None, (regeneration(state, enemy) for enemy in enemies))
    return any(share_a_word(kinds, deed.except_) for _, deed in regenerations)


def _in_range(state: State, me: Combatant, ability: Ability, mark: Combatant | Square) -> bool:
    """Now, or after a walk."""
    goal = Goal(mark, range_of(ability))
    if goal.is_reached(state, me.at):
        return True
    is_free = state.rules.walking and not beside_enemy(state, me.side, me.at)
    is_free = is_free and clear_line(state, me.at, goal.at)
    return is_free and goal.within < distance(me.at, goal.at) <= goal.within + me.speed


def _targets(
    state: State,
    me: Combatant,
    name: str,
    enemies: Sequence[Combatant],
    worth_of: Callable[[Combatant], float],
) -> Iterator[tuple[float, Declaration]]:
    ability = state.rules.abilities[name]
    if not range_of(ability):
        yield worth_of(me), Declaration(ability=name)
        return
    near = [*enemies, *_risers(state, enemies), *(_allies(state, me) if ability.whom else ())]
    marks = [who for who in near if fits(ability, me, who) and _in_range(state, me, ability, who)]
    ranked = sorted(((worth_of(who), who.id) for who in marks), key=lambda one: -one[0])
    if best := [(worth, who) for worth, who in ranked[: ability.targets] if worth > 0]:
        targets = tuple(who for _, who in best)
        yield sum(worth for worth, _ in best), Declaration(targets=targets, ability=name)


def _risers(state: State, seen: Sequence[Combatant]) -> list[Combatant]:
    ids = {who.id for who in seen}
    return [state.combatants[who] for who in sorted(state.risers)[:_ALLIES_SEEN] if who not in ids]


def _allies(state: State, me: Combatant) -> list[Combatant]:
    allies = (who for who in state.combatants.values() if who.side == me.side)
    present = [who for who in allies if who.status != "fled"]
    return sorted(present, key=lambda who: (distance(me.at, who.at), who.id))[:_ALLIES_SEEN]


def _areas(
    state: State,
    me: Combatant,
    name: str,
    enemies: Sequence[Combatant],
    worth_of: Callable[[Combatant], float],
) -> Iterator[tuple[float, Declaration]]:
    ability = state.rules.abilities[name]
    assert ability.area
    is_harmful = _is_harmful(state, ability)
    front = _front_line(state, me, enemies) if is_harmful else []
    for mark in _aims(state, me, ability, enemies):
        goal = Goal(mark)
        if any(covers(ability.area, me.at, goal.at, square) for square in front):
            continue
        worths = [worth_of(who) for who in in_area(state, ability, me, goal.at)]
        if min(worths, default=0) < 0:
            continue
        # Allies may yet walk into it, and then it is better not used at all.
        plan = Declaration(ability=name, careful=is_harmful)
        if isinstance(mark, Combatant):
            yield sum(worths), plan if mark is me else plan.having(targets=(mark.id,))
        else:
            yield sum(worths), plan.having(to=mark)


def _front_line(state: State, me: Combatant, enemies: Sequence[Combatant]) -> list[Square]:
    """Where allies will stand if they walk up to their nearest enemies."""
    squares = []
    for ally in _allies(state, me):
        foe = min(enemies, key=lambda enemy: distance(ally.at, enemy.at))
        is_near = 0 < distance(ally.at, foe.at) <= ally.speed + ally.weapon.reach
        if ally is not me and ally.can_act and ally.weapon.reach and is_near:
            squares.append(beside(foe.at, toward(foe.at, ally.at)))
    return squares


def _aims(
    state: State, me: Combatant, ability: Ability, enemies: Sequence[Combatant]
) -> list[Combatant | Square]:
    """At each enemy, and then behind each, so that only the edge of a burst catches it."""
    if not range_of(ability):
        return [me]
    assert ability.area
    marks = _allies(state, me) if ability.whom == "allies" else enemies
    one_a_square = {who.at: who for who in reversed(marks) if who.in_fight}
    aims: list[Combatant | Square] = [*reversed(one_a_square.values())]
    for x, y in one_a_square if ability.area.burst else ():
        dx, dy = DIRECTIONS.get(toward(me.at, (x, y)), (0, 0))
        steps = ability.area.burst // SQUARE
        aims.append((x + dx * steps, y + dy * steps))
    return [aim for aim in aims if Goal(aim, range_of(ability)).is_reached(state, me.at)]


def _is_harmful(state: State, ability: Ability) -> bool:
    return ability.whom in (None, "anyone") and not any(
        deed.heal or (deed.effect and harm_of(state.rules.effects.get(deed.effect), 1) < 0)
        for deed in ability.does
    )


def _worth(
    state: State, ability: Ability, me: Combatant, who: Combatant, *, is_ordered: bool
) -> float:
    if not passes(state, ability, Occasion("used", me), who):
        return 0
    prospect = Prospect(state, me, who, is_ordered)
    on_it = (deed for deed in ability.does if not deed.target)
    harm = sum(kind.harm(deed, prospect) for deed in on_it if (kind := kind_of(deed)))
    if ability.save:
        is_fearless = ability.save.kind == MORALE and not who.morale
        harm *= 0 if is_fearless else _FAILS_SAVE[ability.save.then]
    return -harm if who.side == me.side else harm
