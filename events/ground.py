"""A map as a scenario and a log write it (M1)."""

from typing import Annotated

from msgspec import Meta

from affray.events.limits import MAX_COMBATANTS
from affray.events.record import Record

FLOOR, WALL, SHUT_DOOR, OPEN_DOOR, ROUGH, COVER, WAY_OUT = ".", "#", "+", "/", "~", "=", ">"
MARKS = {
    FLOOR: "floor",
    WALL: "wall",
    SHUT_DOOR: "shut door",
    OPEN_DOOR: "open door",
    ROUGH: "rough",
    COVER: "cover",
    WAY_OUT: "way out",
}


class Ground(Record, frozen=True):
    """`rows` run from north to south, and the bottom left is [0, 0].

    The marks are . floor, # wall, + shut door, / open door, ~ rough, = cover and > way out.
    `per_square` is how many may end a move on one square.
    """

    rows: tuple[str, ...]
    per_square: Annotated[int, Meta(ge=1, le=MAX_COMBATANTS)] | None = None
