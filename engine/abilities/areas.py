"""The shapes of areas (A3)."""

from collections.abc import Iterator
from itertools import product

from affray.engine.ground import SQUARE, clear_line, distance
from affray.engine.state import State
from affray.events.abilities import Area
from affray.events.consequences import Square


def covers(area: Area, origin: Square, aim: Square, square: Square) -> bool:
    """Whether the shape, used from `origin`, has this square. Floats could differ by machine."""
    if area.burst:
        return distance(aim, square) <= area.burst
    ax, ay = aim[0] - origin[0], aim[1] - origin[1]
    dx, dy = square[0] - origin[0], square[1] - origin[1]
    if area.length:
        along, across = ax * dx + ay * dy, ax * dy - ay * dx
        if along <= 0 or distance(origin, square) > area.length:
            return False
        if area.cone and 2 * abs(across) * area.cone <= along * (area.width or area.cone):
            return True
        # However narrow a cone is, it has the squares down its middle.
        return bool(area.line or area.width) and _within(
            across, area.width if area.line else 0, ax, ay
        )
    dx, dy = dx - ax, dy - ay
    if area.cube:  # one with an even side has its extra squares away from its user
        east, north = (-dx if ax < 0 else dx), (-dy if ay < 0 else dy)
        return _within(east, area.cube, 1, 0) and _within(north, area.cube, 1, 0)
    ax, ay = (ax > 0) - (ax < 0), (ay > 0) - (ay < 0)
    ax = ax or int(not ay)
    # A slanting wall is two squares thick, or one could step between its corners.
    thickness = (area.width or SQUARE) * (abs(ax) + abs(ay))
    return _within(ax * dx + ay * dy, thickness, 1, 0) and _within(
        ax * dy - ay * dx, area.wall, ax, ay
    )


def _within(offset: int, feet: int, ax: int, ay: int) -> bool:
    """Whether `offset` ÷ the length of (ax, ay) is in a band `feet` wide. One edge counts."""
    out, edge = (2 * SQUARE * offset) ** 2, (feet or SQUARE) ** 2 * (ax * ax + ay * ay)
    return out <= edge if offset >= 0 else out < edge


def spreads_from(state: State, area: Area, origin: Square, aim: Square) -> Square:
    """Where its clear lines start. One that is aimed at a wall bursts on its near face (M4)."""
    return origin if area.length or (state.map and not state.map.is_open(aim)) else aim


def affects(state: State, area: Area, origin: Square, aim: Square, square: Square) -> bool:
    """Whether the shape covers a square, and no wall is in the way."""
    return covers(area, origin, aim, square) and clear_line(
        state, spreads_from(state, area, origin, aim), square
    )


def squares_in(state: State, area: Area, origin: Square, aim: Square) -> Iterator[Square]:
    (x, y), most = origin if area.length else aim, area.extent // SQUARE
    for at in product(range(x - most, x + most + 1), range(y - most, y + most + 1)):
        if (not state.map or state.map.is_open(at)) and affects(state, area, origin, aim, at):
            yield at
