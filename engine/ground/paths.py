"""Which path someone takes on a map, given who stands where (M3)."""

from functools import lru_cache
from typing import NamedTuple

from affray.engine.ground.reach import Goal, held_by_others
from affray.engine.ground.room import is_blocked, is_free, is_full
from affray.engine.ground.search import search
from affray.engine.ground.squares import SQUARE, distance
from affray.engine.maps import Map
from affray.engine.state import Combatant, State
from affray.events.consequences import Square
from affray.events.ground import SHUT_DOOR

NEAR = 15  # feet. One with a longer reach or range heads this near, and stops once it can strike.

Path = list[Square]


@lru_cache(maxsize=512)
def _around(map: Map, at: Square, feet: int) -> int:
    """The squares from which `at` is within so many feet, with a clear line."""
    if at not in map:
        return 0
    if not (radius := feet // SQUARE):
        return 1 << map.index(at)
    near = range(-radius, radius + 1)
    squares = [(at[0] + dx, at[1] + dy) for dx in near for dy in near if dx or dy]
    return sum([1 << map.index(one) for one in squares if map.is_open(one) and map.sees(one, at)])


def _shortest(
    state: State, start: Square, ends: int, barred: int, toward: Square | None
) -> Path | None:
    """Only squares that someone stands on may be `barred`."""
    map = state.map
    assert map
    if not (ends := ends ^ (ends & barred)):
        return None
    # More walkers can share a search that heeds nobody, and its path is right if nobody is on it.
    path = search(map, ends, 0, toward).path(start)
    if path and any(barred >> map.index(one) & 1 for one in state.squares.keys() & path):
        return search(map, ends, barred ^ (barred & 1 << map.index(start)), toward).path(start)
    return path


def _straight(state: State, side: str, start: Square, goal: Square, feet: int) -> Path | None:
    """The path that there would be with no map, if nothing hinders it: no search can better it."""
    map = state.map
    assert map
    at, path = start, []
    for _ in range(distance(start, goal) // SQUARE - feet // SQUARE):
        x, y = at
        to = x + (goal[0] > x) - (goal[0] < x), y + (goal[1] > y) - (goal[1] < y)
        if not map.can_step(at, to) or map.cost(to) > 1:
            return None
        if to in state.squares and not is_free(state, to, side):
            return None
        path.append(at := to)
    return path if path and map.sees(at, goal) else None


def free_path(state: State, side: str, start: Square, goal: Goal) -> Path | None:
    """Round enemies and the full squares next to them, to a free square that is near enough."""
    map = state.map
    assert map
    there, feet = goal.at, min(goal.within, NEAR)
    if path := _straight(state, side, start, there, feet):
        return path
    barred, ends = held_by_others(state, side), _around(map, there, feet)
    if full := state.full:
        beside = barred | barred << 1 | barred >> 1
        barred |= full & (beside | beside << map.span | beside >> map.span)
        ends ^= ends & full
    return _shortest(state, start, ends, barred, there)


def queue_path(state: State, side: str, start: Square, goal: Goal) -> Path | None:
    """As if no square were full, and failing that as if there were no enemies either."""
    map = state.map
    assert map
    ends = _around(map, goal.at, min(goal.within, NEAR))
    path = (
        _shortest(state, start, ends, held_by_others(state, side), goal.at) if state.full else None
    )
    return path or _shortest(state, start, ends, 0, goal.at)


def path_out(state: State, who: Combatant) -> Path | None:
    """Round enemies, to the nearest way out."""
    assert state.map
    return _shortest(state, who.at, state.map.ways_out, held_by_others(state, who.side), None)


def is_jammed(state: State, side: str, square: Square) -> bool:
    return square in state.squares and (is_blocked(state, square, side) or is_full(state, square))


# For bots


class Way(NamedTuple):
    """A shortest path that heeds nobody. It has a shut `door` only if every path has one."""

    path: Path
    door: Square | None = None  # the first
    enemy: Combatant | None = None

    @property
    def feet(self) -> int:
        return SQUARE * len(self.path)


def _way(state: State, who: Combatant, ends: int, toward: Square | None) -> Way | None:
    map = state.map
    assert map
    if (path := search(map, ends, 0, toward).path(who.at)) is not None:
        return Way(path)
    if (path := search(map.with_doors_open, ends, 0, toward).path(who.at)) is None:
        return None
    return Way(path, next((one for one in path if map.mark(one) == SHUT_DOOR), None))


def way_to(state: State, who: Combatant, goal: Goal) -> Way | None:
    assert state.map
    if goal.is_reached(state, who.at):
        return Way([])
    return _way(state, who, _around(state.map, goal.at, min(goal.within, NEAR)), goal.at)


def way_out(state: State, who: Combatant) -> Way | None:
    assert state.map
    return _way(state, who, state.map.ways_out, None)


def way_to_enemy(state: State, who: Combatant) -> Way | None:
    """To the square of the nearest. One who will rise again counts only if no enemy stands."""
    assert state.map
    risers: dict[Square, str] = {}
    if not (ends := held_by_others(state, who.side)):
        fallen = [state.combatants[name] for name in sorted(state.risers, reverse=True)]
        risers = {one.at: one.id for one in fallen if one.side != who.side}
        ends = sum([1 << state.map.index(at) for at in risers])
    if not (way := _way(state, who, ends, None)):
        return None
    end = way.path[-1] if way.path else who.at
    name = risers[end] if risers else min(ids[0] for ids in state.squares[end].values())
    return way._replace(enemy=state.combatants[name])
