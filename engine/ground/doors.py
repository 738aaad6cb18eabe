"""Doors, and other changes to a map (M6, M9)."""

from heapq import nsmallest

from affray.engine.ground.reach import Goal
from affray.engine.ground.room import make_way
from affray.engine.ground.squares import SQUARE, distance
from affray.engine.kit.options import Events
from affray.engine.state import Combatant, State
from affray.events.consequences import GroundChanged, Lapsed, Square
from affray.events.ground import OPEN_DOOR, SHUT_DOOR

# Each action, with the mark that it needs and the mark that it leaves.
DOOR_ACTIONS = {"open": (SHUT_DOOR, OPEN_DOOR), "shut": (OPEN_DOOR, SHUT_DOOR)}
_MOST_LISTED = 20


def doors_near(state: State, at: Square) -> dict[str, tuple[Square, ...]]:
    """For each action that has any, the nearest doors as the crow flies."""
    found = {}
    for action, (mark, _) in DOOR_ACTIONS.items():
        if state.map and (doors := state.map.squares(mark)):
            found[action] = tuple(nsmallest(_MOST_LISTED, doors, lambda door: distance(at, door)))
    return found


def work_door(state: State, who: Combatant, action: str, door: Square) -> Events:
    assert state.map
    (needed, mark), goal = DOOR_ACTIONS[action], Goal(door, SQUARE)
    if not goal.is_reached(state, who.at):
        yield Lapsed(who.id, action, goal.why_not_reached(who.at), "M6")
    elif state.map.mark(door) != needed:
        yield Lapsed(who.id, action, "no_door", "M6")
    elif door in state.squares:
        yield Lapsed(who.id, action, "occupied", "M6")
    else:
        yield from change_square(state, door, mark, "M6", who.id)


def change_square(state: State, at: Square, mark: str, rule: str, who: str = "") -> Events:
    """The fallen who lie there are moved aside, if they must be."""
    assert state.map
    yield GroundChanged(at, state.map.mark(at), mark, rule, who)
    for name in state.ids:
        if (body := state.combatants[name]).at == at and body.status == "down":
            yield from make_way(state, body, to_stand=False)
