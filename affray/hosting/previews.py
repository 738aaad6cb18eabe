"""What a declaration would do on the ground if nobody else moved, for a client to draw."""

from copy import copy
from functools import partial

from msgspec import Struct

from affray.engine.abilities.aiming import covers, in_area, range_of, spreads_from
from affray.engine.commands.declarations import weapon_for
from affray.engine.ground import SQUARE, Goal, beside, clear_line, toward, walk
from affray.engine.kit.ruleset import ruleset_of
from affray.engine.round.actions import action_of, goal_of
from affray.engine.state import Combatant, State
from affray.events.abilities import Ability
from affray.events.commands import Declaration
from affray.events.consequences import Moved, Square

FARTHEST = 30  # squares of a reach or an area that are listed, each way


class Preview(Struct, frozen=True):
    """`path` runs from where it stands, and `arrives` says whether that takes it far enough.
    If the ruleset stops it short, `advice` is its line on that.

    From the path's end it could strike or aim at the squares in `reach`. An ability's `area` would
    hold those who are `caught`. Neither lists a square more than 150 ft from its middle.
    """

    path: list[Square]
    arrives: bool
    advice: str
    reach: list[Square]
    area: list[Square]
    caught: list[str]


def preview(state: State, actor: str, declaration: Declaration) -> Preview:
    """Of a declaration that has been checked."""
    who = copy(state.combatants[actor])
    who.weapon = weapon_for(who, declaration.weapon)
    goal = goal_of(state, who, declaration.having(stay=False))
    path = _path(state, who, goal) if goal and not declaration.stay else [who.at]
    who.at = path[-1]
    ability = state.rules.abilities.get(declaration.ability)
    feet = who.weapon.range or who.weapon.reach if action_of(declaration) == "attack" else 0
    feet = range_of(ability) if ability else feet
    reach = [at for at in _around(state, who.at, feet) if Goal(at, feet).is_reached(state, who.at)]
    arrives, rules = not goal or goal.is_reached(state, who.at), ruleset_of(state)
    is_held_off = not arrives and rules.holds_off(state, who, who.at)
    area, caught = [], []
    if ability and ability.area and goal and (arrives or not feet):
        aim = goal.at if feet else who.at
        area, caught = _area(state, ability, who, aim), in_area(state, ability, who, aim)
    advice = rules.help.get("held_off", "") if is_held_off else ""
    return Preview(path, arrives, advice, reach if feet else [], area, [one.id for one in caught])


def _path(state: State, who: Combatant, goal: Goal) -> list[Square]:
    path = [who.at]
    for event in walk(state, who, goal, partial(ruleset_of(state).holds_off, state, who)):
        if isinstance(event, Moved):
            path += event.path
            while path[-1] != event.to:  # a walk on open ground does not list its squares
                path.append(beside(path[-1], toward(path[-1], goal.at)))
    return path


def _area(state: State, ability: Ability, user: Combatant, aim: Square) -> list[Square]:
    assert ability.area
    middle = user.at if ability.area.cone else aim
    source = spreads_from(state, ability.area, user.at, aim)
    return [
        at
        for at in _around(state, middle, ability.area.cone or ability.area.burst)
        if covers(ability.area, user.at, aim, at) and clear_line(state, source, at)
    ]


def _around(state: State, middle: Square, feet: int) -> list[Square]:
    most = min(feet // SQUARE, FARTHEST)
    offsets = range(-most, most + 1)
    squares = [(middle[0] + dx, middle[1] + dy) for dy in offsets for dx in offsets]
    return list(filter(state.map.is_open, squares)) if state.map else squares
