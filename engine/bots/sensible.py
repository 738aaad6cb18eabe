"""The `sensible` bot: rules of thumb that use the options where they help.

It is released, so its play never changes. A better bot gets a new name.
"""

from affray.engine.bots.view import BotView
from affray.engine.ground import distance, threatens
from affray.engine.notation import worth
from affray.engine.requests import Request
from affray.engine.ruleset import Situation
from affray.engine.state import Combatant
from affray.events.commands import Declaration
from affray.events.sheets import Weapon

_LARGEST_GANG = 6


def sensible(view: BotView, request: Request) -> Declaration | str:
    if request.kind == "choose":
        return request.default
    me, enemies = view.me, view.enemies()
    weapon = _best_weapon(me, enemies[0])
    if me.dropped and worth(me.weapons[me.dropped[0]]) > worth(weapon) + 2:
        return Declaration("recover")
    target = _best_target(view, weapon, enemies)
    plan = Declaration(targets=(target.id,), weapon="" if weapon is me.weapon else weapon.name)
    situation = Situation(me, weapon, target, enemies, view.has_allies, view.round)
    # The one check decides what is allowed, so an idea needs only to be worth having.
    for idea in view.rules.tactics(situation):
        if view.is_legal(better := plan.having(**idea)):
            plan = better
    return plan


def _best_weapon(me: Combatant, nearest: Combatant) -> Weapon:
    gap = distance(me.at, nearest.at)
    held = [weapon for slot, weapon in enumerate(me.weapons) if slot not in me.dropped]

    def merit(weapon: Weapon) -> tuple[bool, bool, int, bool]:
        strikes_now = gap <= (weapon.range or weapon.reach) + me.speed
        suits = bool(weapon.range) != threatens(nearest, me)
        return strikes_now, suits, worth(weapon), weapon is me.weapon

    return max(held, key=merit, default=me.weapon)


def _best_target(view: BotView, weapon: Weapon, enemies: list[Combatant]) -> Combatant:
    """One that it can strike from here, else one that keeps it off, else the nearest."""
    me, span = view.me, weapon.range or weapon.reach

    def remoteness(enemy: Combatant) -> tuple[bool, bool, int]:
        gap = distance(me.at, enemy.at)
        return gap > span, gap > span and not threatens(enemy, me), max(gap, span)

    least = min(map(remoteness, enemies))
    weakest_first = sorted((e for e in enemies if remoteness(e) == least), key=lambda e: e.hp)
    # Allies fill these places by rank, so each enemy gets about as many as it takes to fell it.
    places = [
        enemy
        for enemy in weakest_first
        for _ in range(min(1 + 3 * enemy.hp // max(worth(weapon), 1), _LARGEST_GANG))
    ]
    return places[view.rank % len(places)]
