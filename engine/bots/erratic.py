"""The `random` bot: any legal declaration, so that enough of its fights reach every rule."""

from typing import Any

from affray.engine.abilities.changes import usable
from affray.engine.bots.view import BotView, state_behind
from affray.engine.commands.requests import Request
from affray.events.commands import Declaration

# Mostly attacks, or fights would be long and say little.
_ACTIONS = ("attack",) * 18 + ("hold", "move", "move", "retreat", "recover", "recover", "other")
_OFFSETS = range(-6, 7)


def erratic(view: BotView, request: Request) -> Declaration | str:
    if request.kind == "choose":
        return view.pick(request.options)
    me, enemies = view.me, [enemy.id for enemy in view.enemies()]
    action, first = view.pick(_ACTIONS), view.pick(enemies)
    to = (me.at[0] + view.pick(_OFFSETS), me.at[1] + view.pick(_OFFSETS))
    plan = Declaration(
        action,
        targets=(first,) if action == "attack" else (),
        to=to if action == "move" else None,
    )
    if not view.is_legal(plan):
        plan = Declaration("attack", (first,))
    if request.options and not view.is_legal(plan):
        plan = Declaration("move", to=to)
    if (me.weapon.ammo or request.options or me.conditions) and not view.is_legal(plan):
        plan = Declaration()
    if view.rules.abilities or view.rules.actions:
        plan = _something_else(view, plan)
    if view.rules.ground and not view.pick(range(8)):
        doors = [
            Declaration(action, to=at)
            for action, some in view.menu().doors.items()
            for at in some[:1]
        ]
        plan = view.pick([door for door in doors if view.is_legal(door)] or [plan])
    offers: dict[str, tuple[Any, ...]] = {
        "weapon": tuple(weapon.name for weapon in me.weapons),
        "item": view.combatants[first].items,
        **view.rules.offers(me),
    }
    for option, values in offers.items():
        while values and _one_in_four(view):
            value = view.pick(values)
            if isinstance(value, tuple):
                value = (plan.option(option) or ()) + value
            plan = _tried(view, plan, option, value)
    while _one_in_four(view) or _one_in_four(view):
        plan = _tried(view, plan, "targets", (*plan.targets, view.pick(enemies)))
    return plan


def _something_else(view: BotView, plan: Declaration) -> Declaration:
    """Half of the time, an ability or one of the ruleset's own actions."""
    names = [name for name, _ in usable(state_behind(view), view.me)]
    others = [Declaration(ability=name) for name in names] + [*map(Declaration, view.rules.actions)]
    if not others or view.pick(range(2)):
        return plan
    other = view.pick(others)
    marks = [view.pick(view.enemies()), view.pick(list(view.combatants.values()))]
    aimed = [other.having(targets=(who.id,)) for who in marks] + [other.having(to=marks[0].at)]
    return view.pick([one for one in (other, *aimed) if view.is_legal(one)] or [plan])


def _one_in_four(view: BotView) -> bool:
    return view.pick(range(4)) == 0


def _tried(view: BotView, plan: Declaration, option: str, value: object) -> Declaration:
    changed = plan.having(**{option: value})
    return changed if view.is_legal(changed) else plan
