"""The `sensible` bot: rules of thumb that use the options where they help.

It is released, so its play never changes. A better bot gets a new name.
"""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from affray.engine.bots.view import BotView
from affray.engine.ground import distance, reaches, threatens
from affray.engine.notation import parse_dice
from affray.engine.requests import Request
from affray.engine.state import Combatant
from affray.events.commands import Declaration
from affray.events.sheets import Weapon

Ideas = Iterator[dict[str, Any]]

_LARGEST_GANG = 6


def sensible(view: BotView, request: Request) -> Declaration | str:
    if request.kind == "choose":
        return request.default
    me, enemies = view.me, view.enemies()
    weapon = _best_weapon(me, enemies[0])
    if me.dropped and _worth(me.weapons[me.dropped[0]]) > _worth(weapon) + 2:
        return Declaration("recover")
    target = _best_target(view, weapon, enemies)
    plan = Declaration(targets=(target.id,), weapon="" if weapon is me.weapon else weapon.name)
    tactics = _TACTICS.get(view.rules.name)
    # The one check decides what is allowed, so an idea needs only to be worth having.
    for idea in tactics(view, weapon, target, enemies) if tactics else ():
        if view.is_legal(better := replace(plan, **idea)):
            plan = better
    return plan


def _worth(weapon: Weapon) -> int:
    return parse_dice(weapon.damage).maximum + weapon.bonus


def _best_weapon(me: Combatant, nearest: Combatant) -> Weapon:
    gap = distance(me.at, nearest.at)
    held = [weapon for slot, weapon in enumerate(me.weapons) if slot not in me.dropped]

    def merit(weapon: Weapon) -> tuple[bool, bool, int, bool]:
        strikes_now = gap <= (weapon.range or weapon.reach) + me.speed
        suits = bool(weapon.range) != threatens(nearest, me)
        return strikes_now, suits, _worth(weapon), weapon is me.weapon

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
        for _ in range(min(1 + 3 * enemy.hp // max(_worth(weapon), 1), _LARGEST_GANG))
    ]
    return places[view.rank % len(places)]


def _greatswords(
    view: BotView, weapon: Weapon, target: Combatant, enemies: list[Combatant]
) -> Ideas:
    me, gap = view.me, distance(view.me.at, target.at)
    # Waiting only every other round keeps two cautious sides from waiting for ever.
    will_charge = 0 < target.weapon.reach < weapon.reach and gap <= target.speed + weapon.reach
    if gap <= weapon.reach or (will_charge and view.round % 2):
        yield {"interpose": True}
    weak = [
        enemy.id
        for enemy in enemies
        if enemy.hp * 2 <= _worth(weapon) and reaches(weapon, me.at, enemy.at)
    ]
    most = min(view.rules.most_targets(weapon), 2 + me.stats["cr"] // 4)
    if len(weak) > 1 and most > 1:
        yield {"targets": tuple(weak[:most])}
    elif view.has_allies:
        yield {"beleaguer": True}
    if view.has_allies and me.hp * 4 <= me.max_hp and me.stats["cr"] and threatens(target, me):
        yield {"defend": True}


def _steps(view: BotView, weapon: Weapon, target: Combatant, enemies: list[Combatant]) -> Ideas:
    me = view.me
    if me.stats["parry"] > me.stats["dodge"]:
        yield {"defense": "parry"}
    edge = me.stats["attack"] + weapon.bonus - max(target.stats["dodge"], target.stats["parry"])
    if target.weapon.reach > weapon.reach and not reaches(weapon, me.at, target.at):
        yield {"goals": ("close",), "style": "quick"}
    elif edge >= 8 and not target.weapon.natural and target.hp > 2 * _worth(weapon):
        yield {"goals": ("disarm",)}
    elif edge < 0 or target.hp <= 2:
        yield {"style": "quick"}


_TACTICS = {"greatswords": _greatswords, "steps": _steps}
