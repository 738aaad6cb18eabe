"""Whom the bot `sensible` attacks, and with what."""

from msgspec.structs import replace

from affray.engine.abilities.carrying import carried, kinds_of, regeneration
from affray.engine.abilities.deeds import is_immune
from affray.engine.abilities.occasions import Occasion, holds, passes, share_a_word
from affray.engine.bots.view import BotView, state_behind
from affray.engine.commands.requests import is_legal
from affray.engine.dice.notation import worth
from affray.engine.ground import (
    SQUARE,
    Goal,
    beside_enemy,
    crowds_near,
    distance,
    in_melee,
    is_within,
    pace,
    threatens,
    way_to,
    way_to_enemy,
)
from affray.engine.ground.paths import NEAR, Way, free_path, is_jammed
from affray.engine.kit.ruleset import Situation
from affray.engine.state import HELPLESS, HOLD, Combatant, State
from affray.events.commands import Declaration
from affray.events.ground import SHUT_DOOR
from affray.events.sheets import Weapon

_LARGEST_GANG = 6
_DETOURS = 3  # how many other enemies one who would queue looks for a way to


def attack_for(view: BotView, enemies: list[Combatant], *, stay: bool = False) -> Declaration:
    me, state = view.me, state_behind(view)
    preferred = _preferred(view)
    is_choosy, enemies = bool(preferred), preferred or enemies
    weapon = _best_weapon(state, me, enemies[0])
    if me.dropped and worth(me.weapons[me.dropped[0]]) > worth(weapon) + 2:
        return Declaration("recover")
    if not _is_loaded(me, weapon):
        return HOLD
    if state.map:
        span = weapon.range or weapon.reach
        in_reach = [one for one in enemies if is_within(state, me.at, one.at, span)]
        if not in_reach and not (me.orders and me.orders.hold):
            # All who seek the nearest share one search.
            way = way_to(state, me, Goal(enemies[0], span)) if is_choosy else None
            if not (way := way or way_to_enemy(state, me)):
                return HOLD
            if not is_choosy and way.path[1:] and is_jammed(state, me.side, way.path[-2]):
                way = _way_round(state, me, way, enemies, span)
            if way.door:
                return through_door(state, me, way)
            in_reach = [way.enemy or enemies[0]]
        enemies = in_reach or enemies
    if state.rules.abilities and enemies[1:]:
        kinds = kinds_of(state, me, weapon)
        enemies = [enemy for enemy in enemies if not is_immune(state, enemy, kinds)] or enemies
    if stay and not (enemies := [one for one in enemies if _may_come(state, me, weapon, one)]):
        return HOLD
    target = _best_target(view, weapon, enemies)
    plan = Declaration(targets=(target.id,), weapon="" if weapon is me.weapon else weapon.name)
    if stay:  # so that it has no idea that takes a walk
        plan, me = plan.having(stay=True), replace(me, speed=0)
    situation = Situation(me, weapon, target, enemies, view.has_allies, view.round, state.map)
    # The one check decides what is allowed, so an idea needs only to be worth having.
    for idea in view.rules.tactics(situation):
        if view.is_legal(better := plan.having(**idea)):
            plan = better
    return plan


def _preferred(view: BotView) -> list[Combatant]:
    """Those who pass the first of its orders' tests that any does, if it can get at them."""
    me, state = view.me, state_behind(view)
    if not (me.orders and me.orders.prefer):
        return []
    span = max(weapon.range or weapon.reach for weapon in (me.weapon, *me.weapons))
    is_stuck = me.orders.hold or in_melee(state, me)
    everyone = [who for who in view.combatants.values() if who.in_fight and who.side != me.side]
    within = [who for who in everyone if not is_stuck or is_within(state, me.at, who.at, span)]
    for test in me.orders.prefer:
        if chosen := [who for who in within if holds(state, test, Occasion("used", me), who)]:
            return sorted(chosen, key=lambda enemy: (distance(me.at, enemy.at), enemy.id))
    return []


def weapon_for(me: Combatant, plan: Declaration) -> Weapon:
    return next((weapon for weapon in me.weapons if weapon.name == plan.weapon), me.weapon)


def _is_loaded(me: Combatant, weapon: Weapon) -> bool:
    return not weapon.ammo or weapon.ammo in me.items


def _way_round(state: State, me: Combatant, way: Way, enemies: list[Combatant], span: int) -> Way:
    """Where it would queue: to an enemy with room beside it, if need be through another door."""
    assert state.map
    if way.door or not way.enemy:
        return way
    marks = [way.enemy, *(one for one in enemies[:_DETOURS] if one is not way.enemy)]
    for enemy in marks:
        if path := free_path(state, me.side, me.at, Goal(enemy, span)):
            return Way(path, None, enemy)
    if state.map.squares(SHUT_DOOR):
        opened = replace(state, map=state.map.with_doors_open)
        path = free_path(opened, me.side, me.at, Goal(way.enemy, span)) or []
        for door in path:
            if state.map.mark(door) == SHUT_DOOR:
                return Way(path, door, way.enemy)
    return way


def through_door(state: State, me: Combatant, way: Way) -> Declaration:
    """The nearest ally opens it, and the others come up. Equals take turns, lest one refuse."""
    assert way.door
    gap = distance(me.at, way.door)
    near = [
        (apart, name)
        for apart, crowd in crowds_near(state, way.door, gap)
        for (side, reach), ids in crowd.items()
        if side == me.side and reach != HELPLESS
        for name in ids
    ]
    equals = sorted(name for _, name in near)
    if min(near)[0] == gap and equals[(state.round - 1) % len(equals)] == me.id:
        return Declaration("open", to=way.door)
    before = way.path[: way.path.index(way.door)]
    before = [square for square in before if not is_jammed(state, me.side, square)]
    move = Declaration("move", to=before[-1]) if before and gap > SQUARE else HOLD
    return move if is_legal(state, me.id, move) else HOLD


def _may_come(state: State, me: Combatant, weapon: Weapon, enemy: Combatant) -> bool:
    """Whether it is in reach or range, or could be before one who waits here strikes."""
    span = weapon.range or weapon.reach
    if is_within(state, me.at, enemy.at, span):
        return True
    if not (state.rules.blind_declarations and enemy.can_act):
        return False
    if distance(me.at, enemy.at) > span + enemy.speed or beside_enemy(state, enemy.side, enemy.at):
        return False
    return bool(weapon.range) or _gets_at(state, enemy, Goal(me, span))


def _gets_at(state: State, who: Combatant, goal: Goal) -> bool:
    """In this round's walk."""
    if goal.is_reached(state, who.at):
        return True
    if distance(who.at, goal.at) > goal.within + who.speed:
        return False
    if not state.map or goal.within > NEAR:
        return True
    path = free_path(state, who.side, who.at, goal)
    return bool(path and len(path) <= pace(who))


def _best_weapon(state: State, me: Combatant, nearest: Combatant) -> Weapon:
    held = [weapon for slot, weapon in enumerate(me.weapons) if slot not in me.dropped]
    if not held[1:]:
        return held[0] if held else me.weapon
    regenerates = state.rules.abilities and regeneration(state, nearest)

    def merit(weapon: Weapon) -> tuple[bool, bool, bool, bool, float, bool]:
        kinds = kinds_of(state, me, weapon)
        share = _is_loaded(me, weapon) * _share_taken(state, nearest, kinds)
        lasts = bool(regenerates and share_a_word(kinds, regenerates[1].except_))
        strikes_now = _gets_at(state, me, Goal(nearest, weapon.range or weapon.reach))
        suits = bool(weapon.range) != threatens(nearest, me, state.map)
        return share > 0, strikes_now, lasts, suits, worth(weapon) * share, weapon is me.weapon

    return max(held, key=merit)


def _share_taken(state: State, who: Combatant, kinds: tuple[str, ...]) -> float:
    """Of a blow of these kinds."""
    if not state.rules.abilities or not (guards := carried(state, who, "about_to_be_wounded")):
        return 1
    occasion = Occasion("about_to_be_wounded", who, kinds=kinds)
    halving = (one for _, one in guards if any(deed.prevent == "half" for deed in one.does))
    is_halved = any(passes(state, one, occasion, who) for one in halving)
    return 0 if is_immune(state, who, kinds) else 0.5 if is_halved else 1


def _best_target(view: BotView, weapon: Weapon, enemies: list[Combatant]) -> Combatant:
    """One that it can strike from here, else one that keeps it off, else the nearest."""
    if not enemies[1:]:
        return enemies[0]
    me, span, map = view.me, weapon.range or weapon.reach, state_behind(view).map

    def remoteness(enemy: Combatant) -> tuple[bool, bool, bool, int]:
        gap = distance(me.at, enemy.at)
        return (
            gap > span,
            gap > span and not threatens(enemy, me, map),
            enemy.helpless,
            max(gap, span),
        )

    least = min(ranks := [remoteness(enemy) for enemy in enemies])
    nearest = [enemy for enemy, rank in zip(enemies, ranks, strict=True) if rank == least]
    weakest_first, blow = sorted(nearest, key=lambda enemy: enemy.hp), max(worth(weapon), 1)
    # Allies fill these places by rank, so each enemy gets about as many as it takes to fell it.
    places = [
        enemy
        for enemy in weakest_first
        for _ in range(min(1 + 3 * enemy.hp // blow, _LARGEST_GANG))
    ]
    return places[view.rank % len(places)]
