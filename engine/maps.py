"""A map's squares, with nobody on them: marks, steps, clear lines and cover (M1, M3 to M5)."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any

from msgspec.structs import replace

from affray.events.consequences import Square
from affray.events.errors import BadInput, quoted
from affray.events.ground import COVER, MARKS, ROUGH, SHUT_DOOR, WALL, WAY_OUT, Ground

SOLID = WALL + SHUT_DOOR
SLOW = ROUGH + COVER
_MOST_SIGHTS = 8192  # lines that a map remembers, in under 1 MB


class Map:
    """A map is immutable: opening a door makes a new one.

    For searches, a set of squares is one integer, with the bit at each square's `index` set. Rows
    are `span` bits apart, and a border of wall keeps a shift from wrapping round.
    """

    def __init__(self, ground: Ground) -> None:
        self.ground = ground
        self.rows, self.per_square = ground.rows, ground.per_square
        self.width, self.height = len(self.rows[0]), len(self.rows)
        self.span = self.width + 1
        border = WALL * self.width
        self.marks = WALL.join(["", border, *reversed(self.rows), border, ""])  # by index
        self._hash = hash(ground)
        self._sights: dict[tuple[Square, Square], bool] = {}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Map) and self.ground == other.ground

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return map_of, (self.ground,)

    def __repr__(self) -> str:
        return f"<Map of {self.width} by {self.height}>"

    def __contains__(self, at: Square) -> bool:
        return 0 <= at[0] < self.width and 0 <= at[1] < self.height

    def index(self, at: Square) -> int:
        x, y = at
        if not (0 <= x < self.width and 0 <= y < self.height):
            raise BadInput(self.fault(at))
        return (y + 1) * self.span + x + 1

    def square(self, index: int) -> Square:
        y, x = divmod(index - 1, self.span)
        return x, y - 1

    def mark(self, at: Square) -> str:
        """Beyond the rows is wall."""
        x, y = at
        return self.rows[-1 - y][x] if 0 <= x < self.width and 0 <= y < self.height else WALL

    def marked(self, at: Square, mark: str) -> "Map":
        """This map with one square changed."""
        if at not in self or mark not in MARKS:
            raise BadInput(f"{list(at)} cannot be marked {quoted(mark)}")
        rows, (x, y) = list(self.rows), at
        rows[-1 - y] = rows[-1 - y][:x] + mark + rows[-1 - y][x + 1 :]
        return map_of(replace(self.ground, rows=tuple(rows)))

    def differences(self, other: "Map") -> list[Square]:
        return [
            (x, y)
            for y in range(self.height)
            if self.rows[-1 - y] != other.rows[-1 - y]
            for x in range(self.width)
            if self.mark((x, y)) != other.mark((x, y))
        ]

    def squares(self, marks: str) -> list[Square]:
        """All that have one of these marks, row by row from the bottom left."""
        found = (one.start() for one in re.finditer(f"[{re.escape(marks)}]", self.marks))
        return [at for at in map(self.square, found) if at in self]

    def place(self, at: Square) -> str:
        """A square for a message, with where to find it in the rows."""
        return f"{list(at)} (row {self.height - at[1]}, column {at[0] + 1})"

    def fault(self, at: Square) -> str:
        """Why nobody can be on a square, or "" if someone can."""
        if at not in self:
            corner = [self.width - 1, self.height - 1]
            return f"{self.place(at)} is off the map, which runs from [0, 0] to {corner}"
        return "" if self.is_open(at) else f"{self.place(at)} is a {MARKS[self.mark(at)]}"

    # Steps

    def is_open(self, at: Square) -> bool:
        return self.mark(at) not in SOLID

    def cost(self, at: Square) -> int:
        """How many steps of speed it takes to enter."""
        return 2 if self.mark(at) in SLOW else 1

    def can_step(self, at: Square, to: Square) -> bool:
        """Whether one can step to this neighbouring square, without cutting a corner."""
        mark = self.mark
        return mark(to) not in SOLID and (
            at[0] == to[0]
            or at[1] == to[1]
            or (mark((at[0], to[1])) not in SOLID and mark((to[0], at[1])) not in SOLID)
        )

    # Lines

    def sees(self, one: Square, other: Square) -> bool:
        """Whether the line between their centres is clear. The two themselves do not count."""
        if (is_clear := self._sights.get((one, other))) is None:
            if len(self._sights) >= _MOST_SIGHTS:
                self._sights.clear()
            is_clear = self._sights[one, other] = self._is_clear(one, other)
        return is_clear

    def _is_clear(self, one: Square, other: Square) -> bool:
        if one not in self or other not in self:
            return False
        marks = self.marks
        for left, right in self._between(one, other):
            if marks[left] in SOLID and marks[right] in SOLID:
                return False
        return True

    def covers(self, origin: Square, target: Square) -> bool:
        """Whether the target is in cover, or behind it as seen from `origin`."""
        if self.mark(target) == COVER:
            return True
        for left, right in self._between(target, origin):
            (x, y), sides = self.square(left), self.marks[left] + self.marks[right]
            if max(abs(x - target[0]), abs(y - target[1])) > 1:
                break
            if COVER in sides and not sides.strip(COVER + SOLID):
                return True
        return False

    def _between(self, one: Square, other: Square) -> Iterator[tuple[int, int]]:
        """Pairs of indexes: a crossed square with itself, or the two that meet at a corner."""
        dx, dy = other[0] - one[0], other[1] - one[1]
        across, up = (1 if dx > 0 else -1), (self.span if dy > 0 else -self.span)
        dx, dy = abs(dx), abs(dy)
        at = (one[1] + 1) * self.span + one[0] + 1
        end = at + dx * across + dy * up
        lead = dx - dy  # above 0, the line meets a square's side before its top or bottom
        while at != end:
            if lead > 0:
                at, lead = at + across, lead - 2 * dy
            elif lead < 0:
                at, lead = at + up, lead + 2 * dx
            else:
                yield at + across, at + up
                at, lead = at + across + up, 2 * (dx - dy)
            if at != end:
                yield at, at

    # Sets of squares

    def within(self, squares: int, at: Square, radius: int) -> list[Square]:
        """Those of a set that are no more than so many steps from `at`, walls or not."""
        west, east = max(at[0] - radius, 0), min(at[0] + radius + 1, self.width)
        south, north = max(at[1] - radius, 0), min(at[1] + radius + 1, self.height)
        if west >= east or south >= north:
            return []
        span, found = self.span, []
        near = squares >> ((south + 1) * span + west + 1) & _box(east - west, north - south, span)
        while near:
            last = near.bit_length() - 1
            found.append((west + last % span, south + last // span))
            near ^= 1 << last
        return found

    def _having(self, marks: str) -> int:
        digits = str.maketrans({mark: "01"[mark in marks] for mark in MARKS})
        return int(self.marks.translate(digits)[::-1], 2)

    @cached_property
    def floor(self) -> int:
        return self._having("".join(mark for mark in MARKS if mark not in SOLID))

    @cached_property
    def slow(self) -> int:
        return self._having(SLOW)

    @cached_property
    def ways_out(self) -> int:
        return self._having(WAY_OUT)

    @cached_property
    def blocks(self) -> int:
        """The bottom left of each two by two of open squares: the only places for a diagonal."""
        pairs = self.floor & self.floor >> 1
        return pairs & pairs >> self.span

    @cached_property
    def with_doors_open(self) -> "Map":
        """For planning: a shut door is passable, and as slow as rough ground."""
        rows = tuple(row.replace(SHUT_DOOR, ROUGH) for row in self.rows)
        return map_of(replace(self.ground, rows=rows))


@lru_cache(maxsize=256)
def _box(width: int, height: int, span: int) -> int:
    return int(("1" * width).zfill(span) * height, 2)


@lru_cache(maxsize=16)
def map_of(ground: Ground) -> Map:
    """Many fights on one map share it, and what is worked out for it."""
    return Map(ground)
