"""What an ability is worth to a bot, in hit points, and where best to aim it."""

from collections.abc import Callable, Iterator, Sequence

from affray.engine.abilities.aiming import (
    fits,
    in_area,
    is_taken_alone,
    range_of,
    whom_of,
    within_budget,
    words_for,
)
from affray.engine.abilities.areas import covers
from affray.engine.abilities.carrying import MORALE, item_spent, regeneration
from affray.engine.abilities.deeds import is_immune, kind_of
from affray.engine.abilities.kinds import Prospect, burden, mean
from affray.engine.abilities.occasions import Occasion, passes, share_a_word
from affray.engine.dice.notation import parse_dice
from affray.engine.ground import (
    DIRECTIONS,
    SQUARE,
    Goal,
    beside,
    beside_enemy,
    distance,
    is_within,
    toward,
)
from affray.engine.state import Combatant, State
from affray.events.abilities import Ability, Deed, Save
from affray.events.commands import Declaration
from affray.events.consequences import Square

Wanted = Callable[[Combatant], bool]

_FAILS_SAVE = {"negates": 0.6, "half": 0.8, "allows": 0.4}
_ALLIES_SEEN = 12
_LEAP = 4  # about the blow that it makes sooner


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
        worth = _worth(state, name, me, who, is_ordered=wanted is not None)
        return worth if wanted is None or worth < 0 else max(worth, 1) * wanted(who)

    if ability.teleports:
        uses = _leaps(state, me, name, enemies)
    elif ability.area:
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


def _leaps(
    state: State, me: Combatant, name: str, enemies: Sequence[Combatant]
) -> Iterator[tuple[float, Declaration]]:
    """A teleport to the side of the nearest enemy, where a walk would take more than two rounds."""
    ability = state.rules.abilities[name]
    foe = min(enemies, key=lambda enemy: distance(me.at, enemy.at), default=None)
    if not foe or ability.area or whom_of(ability) not in ("self", "allies"):
        return
    to = beside(foe.at, toward(foe.at, me.at))
    is_far = distance(me.at, foe.at) > 2 * me.speed + (me.weapon.range or me.weapon.reach)
    is_open = not state.map or state.map.is_open(to)
    if is_far and is_open and distance(me.at, to) <= ability.teleports:
        yield _LEAP, Declaration(ability=name, to=to)


def _range_after_a_walk(state: State, me: Combatant, ability: Ability) -> int:
    is_free = state.rules.walking and not beside_enemy(state, me.side, me.at)
    return range_of(ability) + is_free * me.speed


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
    feet = _range_after_a_walk(state, me, ability)
    marks = [
        who for who in near if fits(ability, me, who) and is_within(state, me.at, who.at, feet)
    ]
    ranked = sorted(((worth_of(who), who.id) for who in marks), key=lambda one: -one[0])
    if best := [(worth, who) for worth, who in ranked[: ability.targets] if worth > 0]:
        targets = tuple(who for _, who in best)
        shots = ability.targets / len(best) if ability.repeats else 1
        yield shots * sum(worth for worth, _ in best), Declaration(targets=targets, ability=name)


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
    is_harmful = _is_harmful(state, me, ability)
    front = _front_line(state, me, enemies) if is_harmful else []
    for mark in _aims(state, me, ability, enemies):
        goal = Goal(mark)
        if any(covers(ability.area, me.at, goal.at, square) for square in front):
            continue
        worths = [worth_of(who) for who in _caught(state, me, ability, goal)]
        if min(worths, default=0) < 0:
            continue
        # Allies may yet walk into it, and then it is better not used at all.
        plan = Declaration(ability=name, careful=is_harmful)
        if isinstance(mark, Combatant):
            yield sum(worths), plan if not range_of(ability) else plan.having(targets=(mark.id,))
        else:
            yield sum(worths), plan.having(to=mark)


def _caught(state: State, me: Combatant, ability: Ability, goal: Goal) -> list[Combatant]:
    """With a budget, those whom its average would reach."""
    caught, budget = in_area(state, ability, me, goal.at), ability.budget
    if not budget:
        return caught
    occasion = Occasion("used", me, at=goal.at)
    if isinstance(goal.mark, Combatant) and is_taken_alone(state, budget, occasion, goal.mark):
        return [goal.mark]
    able = [who for who in caught if passes(state, ability, occasion, who)]
    return within_budget(state, budget, mean(budget.up_to, me), occasion, able)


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
    """At each enemy, and then behind each, so that only the edge of its area catches it."""
    if not range_of(ability):
        return [me]
    assert ability.area
    marks = _allies(state, me) if ability.whom == "allies" else enemies
    one_a_square = {who.at: who for who in reversed(marks) if who.in_fight}
    aims: list[Combatant | Square] = [*reversed(one_a_square.values())]
    steps = ability.area.burst // SQUARE or max(ability.area.cube // SQUARE - 1, 0) // 2
    for x, y in one_a_square if steps else ():
        dx, dy = DIRECTIONS.get(toward(me.at, (x, y)), (0, 0))
        aims.append((x + dx * steps, y + dy * steps))
    return [aim for aim in aims if Goal(aim, range_of(ability)).is_reached(state, me.at)]


def _is_harmful(state: State, me: Combatant, ability: Ability) -> bool:
    prospect = Prospect(state, me, me, ordered=False)
    return ability.whom in (None, "anyone") and not any(
        deed.heal or deed.lift or (deed.effect and burden(prospect, deed.effect) < 0)
        for deed in ability.does
    )


def _worth(state: State, name: str, me: Combatant, who: Combatant, *, is_ordered: bool) -> float:
    ability = state.rules.abilities[name]
    occasion, prospect = Occasion("used", me), Prospect(state, me, who, is_ordered)
    if not passes(state, ability, occasion, who):
        return 0
    if ability.kind and is_immune(state, who, words_for(name, ability), "targeted"):
        return 0
    harm = _share(ability.save, who) * sum(
        kind.harm(deed, prospect) * _share(deed.save, who) * _chance(ability, deed)
        for deed in ability.does
        if (kind := kind_of(deed)) and not deed.target and passes(state, deed, occasion, who)
    )
    return -harm if who.side == me.side else harm


def _share(save: Save | None, who: Combatant) -> float:
    """Of the harm, that a save is likely to leave."""
    if not save:
        return 1
    return 0 if save.kind == MORALE and not who.morale else _FAILS_SAVE[save.then]


def _chance(ability: Ability, deed: Deed) -> float:
    """Roughly, that its row of a table comes up."""
    if not (ability.roll and deed.on):
        return 1
    return min((deed.on[-1] - deed.on[0] + 1) / max(parse_dice(ability.roll).maximum, 1), 1)
