"""Squares, distances and directions (C3)."""

from affray.engine.state import Combatant
from affray.events.consequences import Square

SQUARE = 5  # feet
DIRECTIONS: dict[str, Square] = {
    "n": (0, 1),
    "ne": (1, 1),
    "e": (1, 0),
    "se": (1, -1),
    "s": (0, -1),
    "sw": (-1, -1),
    "w": (-1, 0),
    "nw": (-1, 1),
}
_NAMES = {step: name for name, step in DIRECTIONS.items()}


def distance(one: Square, other: Square) -> int:
    dx, dy = abs(one[0] - other[0]), abs(one[1] - other[1])
    return SQUARE * (dx if dx > dy else dy)  # `max` would double the cost


def toward(origin: Square, goal: Square) -> str:
    """The direction of a step toward `goal`, or "" from the same square."""
    dx, dy = goal[0] - origin[0], goal[1] - origin[1]
    return _NAMES.get(((dx > 0) - (dx < 0), (dy > 0) - (dy < 0)), "")


def straight_back(who: Combatant, other: Combatant) -> str:
    return toward(other.at, who.at)


def beside(square: Square, direction: str) -> Square:
    dx, dy = DIRECTIONS[direction]
    return square[0] + dx, square[1] + dy


def pace(who: Combatant) -> int:
    """How many steps it may take in a round."""
    return who.speed // SQUARE
