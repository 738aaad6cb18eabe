"""Whom the bot `sensible` attacks, and with what. It is released, so this never changes."""

from msgspec.structs import replace

from affray.engine.abilities.aiming import Occasion, holds, share_a_word
from affray.engine.abilities.carrying import kinds_of, regeneration
from affray.engine.abilities.deeds import is_immune
from affray.engine.bots.view import BotView, state_behind
from affray.engine.dice.notation import worth
from affray.engine.ground import Goal, distance, in_melee, threatens, way_to, way_to_enemy
from affray.engine.kit.ruleset import Situation
from affray.engine.state import HOLD, Combatant, State
from affray.events.commands import Declaration
from affray.events.sheets import Weapon

_LARGEST_GANG = 6


def attack_for(view: BotView, enemies: list[Combatant], *, stay: bool = False) -> Declaration:
    me, state = view.me, state_behind(view)
    preferred = _preferred(view, enemies)
    is_choosy, enemies = bool(preferred), preferred or enemies
    weapon = _best_weapon(state, me, enemies[0])
    if me.dropped and worth(me.weapons[me.dropped[0]]) > worth(weapon) + 2:
        return Declaration("recover")
    if not _is_loaded(me, weapon):
        return HOLD
    if state.map:
        span = weapon.range or weapon.reach
        in_reach = [one for one in enemies if Goal(one, span).is_reached(state, me.at)]
        if not in_reach and not (me.orders and me.orders.hold):
            # All who seek the nearest share one search.
            way = way_to(state, me, Goal(enemies[0], span)) if is_choosy else None
            if not (way := way or way_to_enemy(state, me)):
                return HOLD
            if way.door:
                return Declaration("open", to=way.door)
            in_reach = [way.enemy or enemies[0]]
        enemies = in_reach or enemies
    if state.rules.abilities:
        kinds = kinds_of(state, me, weapon)
        enemies = [enemy for enemy in enemies if not is_immune(state, enemy, kinds)] or enemies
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


def _preferred(view: BotView, enemies: list[Combatant]) -> list[Combatant]:
    """Those who pass the first of its orders' tests that any does, if it can get at them."""
    me, state = view.me, state_behind(view)
    if not (me.orders and me.orders.prefer):
        return []
    span = max(weapon.range or weapon.reach for weapon in (me.weapon, *me.weapons))
    is_stuck = me.orders.hold or in_melee(state, me)
    everyone = [who for who in view.combatants.values() if who.in_fight and who.side != me.side]
    within = [who for who in everyone if not is_stuck or Goal(who, span).is_reached(state, me.at)]
    for test in me.orders.prefer:
        if chosen := [who for who in within if holds(state, test, Occasion("used", me), who)]:
            return sorted(chosen, key=lambda enemy: (distance(me.at, enemy.at), enemy.id))
    return []


def weapon_for(me: Combatant, plan: Declaration) -> Weapon:
    return next((weapon for weapon in me.weapons if weapon.name == plan.weapon), me.weapon)


def _is_loaded(me: Combatant, weapon: Weapon) -> bool:
    return not weapon.ammo or weapon.ammo in me.items


def _best_weapon(state: State, me: Combatant, nearest: Combatant) -> Weapon:
    gap = distance(me.at, nearest.at)
    held = [weapon for slot, weapon in enumerate(me.weapons) if slot not in me.dropped]
    regenerates = state.rules.abilities and regeneration(state, nearest)

    def merit(weapon: Weapon) -> tuple[bool, bool, bool, bool, int, bool]:
        kinds = kinds_of(state, me, weapon)
        harms = _is_loaded(me, weapon) and not (
            state.rules.abilities and is_immune(state, nearest, kinds)
        )
        lasts = bool(regenerates and share_a_word(kinds, regenerates[1].except_))
        strikes_now = gap <= (weapon.range or weapon.reach) + me.speed
        suits = bool(weapon.range) != threatens(nearest, me, state.map)
        return harms, strikes_now, lasts, suits, worth(weapon), weapon is me.weapon

    return max(held, key=merit, default=me.weapon)


def _best_target(view: BotView, weapon: Weapon, enemies: list[Combatant]) -> Combatant:
    """One that it can strike from here, else one that keeps it off, else the nearest."""
    me, span = view.me, weapon.range or weapon.reach

    def remoteness(enemy: Combatant) -> tuple[bool, bool, bool, int]:
        gap = distance(me.at, enemy.at)
        is_kept_off = threatens(enemy, me, state_behind(view).map)
        return gap > span, gap > span and not is_kept_off, enemy.helpless, max(gap, span)

    least = min(map(remoteness, enemies))
    weakest_first = sorted((e for e in enemies if remoteness(e) == least), key=lambda e: e.hp)
    # Allies fill these places by rank, so each enemy gets about as many as it takes to fell it.
    places = [
        enemy
        for enemy in weakest_first
        for _ in range(min(1 + 3 * enemy.hp // max(worth(weapon), 1), _LARGEST_GANG))
    ]
    return places[view.rank % len(places)]
