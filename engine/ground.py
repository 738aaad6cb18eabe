"""Squares, reach and steps (C2 to C5)."""

from collections.abc import Iterator
from typing import NamedTuple

from affray.engine.conditions import is_immobile
from affray.engine.state import HELPLESS, Combatant, Crowd, State
from affray.events.consequences import Gait, Moved, Square
from affray.events.sheets import Weapon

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


def reaches(weapon: Weapon, origin: Square, target: Square) -> bool:
    return not weapon.range and distance(origin, target) <= weapon.reach


def threatens(who: Combatant, other: Combatant) -> bool:
    return not who.helpless and reaches(who.weapon, who.at, other.at)


def can_strike(who: Combatant, origin: Square, target: Combatant) -> bool:
    """Whether `target` is in reach or range from `origin`."""
    return distance(origin, target.at) <= (who.weapon.range or who.weapon.reach)


def is_blocked(state: State, square: Square, side: str) -> bool:
    return any(other != side for other, _ in state.squares.get(square, ()))


def crowds_near(state: State, at: Square, feet: int) -> Iterator[tuple[int, Crowd]]:
    radius, squares = feet // SQUARE, state.squares
    if len(squares) <= (2 * radius + 1) ** 2:
        for square, crowd in squares.items():
            if (apart := distance(at, square)) <= feet:
                yield apart, crowd
        return
    for x in range(at[0] - radius, at[0] + radius + 1):
        for y in range(at[1] - radius, at[1] + radius + 1):
            if (x, y) in squares:
                yield distance(at, (x, y)), squares[x, y]


def enemies_near(state: State, side: str, at: Square, feet: int) -> Iterator[str]:
    """The enemies of `side` within `feet` of a square, in no order."""
    for _, crowd in crowds_near(state, at, feet):
        for (other, _), ids in crowd.items():
            if other != side:
                yield from ids


def threats(state: State, side: str, at: Square, longer_than: int = 0) -> Iterator[str]:
    """The enemies of `side` that threaten a square, in no order (C4)."""
    for apart, crowd in crowds_near(state, at, state.longest_reach):
        for (other, reach), ids in crowd.items():
            if other != side and reach >= apart and reach > longer_than:
                yield from ids


def in_melee(state: State, who: Combatant) -> bool:
    return any(threats(state, who.side, who.at))


def pinning(state: State, side: str, at: Square) -> Iterator[str]:
    """The enemies next to a square who are not helpless, and so stop a walker there (C5)."""
    for _, crowd in crowds_near(state, at, SQUARE):
        for (other, reach), ids in crowd.items():
            if other != side and reach != HELPLESS:
                yield from ids


def beside_enemy(state: State, side: str, at: Square) -> bool:
    return any(pinning(state, side, at))


def nearest_enemy(state: State, who: Combatant) -> Combatant:
    """The lowest id on a tie. One who will rise again counts only if no enemy stands."""
    near = [name for name in state.risers if state.combatants[name].side != who.side]
    if any(side != who.side for side in state.sides):
        feet = SQUARE
        while not (near := list(enemies_near(state, who.side, who.at, feet))):
            feet *= 2
    return min(
        (state.combatants[enemy] for enemy in near),
        key=lambda enemy: (distance(who.at, enemy.at), enemy.id),
    )


class Goal(NamedTuple):
    """Whom or where a walker makes for, and how near it must come, in feet."""

    mark: Combatant | Square
    within: int = 0

    @property
    def at(self) -> Square:
        return self.mark.at if isinstance(self.mark, Combatant) else self.mark

    @property
    def id(self) -> str:
        return self.mark.id if isinstance(self.mark, Combatant) else ""

    def is_reached(self, state: State, at: Square) -> bool:
        return distance(at, self.at) <= self.within


def next_step(state: State, who: Combatant, at: Square, goal: Goal) -> Square | None:
    """Where a walker at `at` steps next, if C5 lets it. Its speed is the caller's to count."""
    if goal.is_reached(state, at) or not state.rules.walking or is_immobile(state, who):
        return None
    if beside_enemy(state, who.side, at):
        return None
    step = beside(at, toward(at, goal.at))
    return None if is_blocked(state, step, who.side) else step  # as by one who is helpless


def stride(
    state: State, who: Combatant, direction: str, most: int, gait: Gait, rule: str, other: str = ""
) -> Moved:
    """Up to `most` steps in one direction, stopping short of a blocked square."""
    at, steps = who.at, 0
    while direction and steps < most and not is_blocked(state, beside(at, direction), who.side):
        at, steps = beside(at, direction), steps + 1
    return Moved(who.id, gait, who.at, at, steps, rule, other)
