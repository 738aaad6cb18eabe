"""Shortest paths on a map (M3).

A search spreads out from the goal, so that all who make for one goal share it. A whole wave of
squares takes a step at once, in a few operations on integers (see `Map`).
"""

from functools import lru_cache
from typing import NamedTuple

from affray.engine.maps import SLOW, SOLID, Map
from affray.events.consequences import Square

# Between steps that are equally good, the first of these is taken.
STEPS = ((0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, -1), (-1, 1))

# The waves of neighbours differ by 2 at most, so a wave's number is only needed modulo 5.
_CYCLE = 5
_BURST = 3 * _CYCLE  # waves between two looks at whether the walker has been reached
_MOST_REMEMBERED = 10_000  # steps


class _Progress(NamedTuple):
    """It is replaced whole, so that threads may share a search."""

    wave: int
    late: int  # slow squares, which join the wave after the one that reached them
    unreached: int
    waves: tuple[int, ...]  # all so far, by their number in the cycle
    wave_bytes: tuple[bytes, ...] = ()  # the same, in which one bit is quick to read


class Search:
    """The paths to the nearest of `ends`, round the squares that are `barred`.

    Of the steps that begin a shortest path, the one that ends nearest to `toward` is taken.
    """

    def __init__(self, map: Map, ends: int, barred: int, toward: Square | None) -> None:
        self._map, self._toward = map, toward
        floor = map.floor ^ (map.floor & barred)
        ends &= floor
        late = ends & map.slow
        self._size = len(map.marks) // 8 + 1
        self._ends = ends.to_bytes(self._size, "little")
        self._progress = _Progress(ends ^ late, late, floor ^ ends, (0,) * _CYCLE)
        self._next: dict[Square, Square | None] = {}
        self._steps = [(dx, dy, dy * map.span + dx) for dx, dy in STEPS]

    def path(self, start: Square) -> list[Square] | None:
        """The squares after `start`, or None if there is no way."""
        known, path = self._next, []
        waves = self._progress.wave_bytes if start in known else self._spread_to(start)
        if not waves:
            return None
        at: Square | None = start
        while at:
            if at not in known:
                known[at] = self._step(at, waves)
            if at := known[at]:
                path.append(at)
        if len(known) > _MOST_REMEMBERED:
            self._next = {}
        return path

    def _spread_to(self, start: Square) -> tuple[bytes, ...]:
        """The waves, as far as `start` at least, or none if they never reach it."""
        index, progress = self._map.index(start), self._progress
        byte, bit = index >> 3, 1 << (index & 7)
        if any(wave[byte] & bit for wave in progress.wave_bytes):
            return progress.wave_bytes
        here, (wave, late, unreached, waves, _) = 1 << index, progress
        if not (wave or late):
            return ()
        while (wave or late) and (unreached | wave | late) & here:
            wave, late, unreached, waves = _burst(self._map, wave, late, unreached, waves)
        as_bytes = tuple([one.to_bytes(self._size, "little") for one in waves])
        self._progress = _Progress(wave, late, unreached, waves, as_bytes)
        return as_bytes if any(one[byte] & bit for one in as_bytes) else ()

    def _step(self, at: Square, waves: tuple[bytes, ...]) -> Square | None:
        (x, y), marks = at, self._map.marks
        index = (y + 1) * self._map.span + x + 1
        byte, bit = index >> 3, 1 << (index & 7)
        if self._ends[byte] & bit:
            return None
        number = 0
        while not waves[number][byte] & bit:
            number += 1
        earlier = waves[number - (2 if marks[index] in SLOW else 1)]
        best, least = None, 0
        for dx, dy, offset in self._steps:
            to = index + offset
            if not earlier[to >> 3] >> (to & 7) & 1:
                continue
            if dx and dy and (marks[index + dx] in SOLID or marks[to - dx] in SOLID):
                continue
            if not self._toward:
                return x + dx, y + dy
            apart = (x + dx - self._toward[0]) ** 2 + (y + dy - self._toward[1]) ** 2
            if not best or apart < least:
                best, least = (x + dx, y + dy), apart
        return best


def _burst(
    map: Map, wave: int, late: int, unreached: int, waves: tuple[int, ...]
) -> tuple[int, int, int, tuple[int, ...]]:
    """Some more waves, worked out on just the rows that they can touch."""
    span, front = map.span, wave | late
    margin = (_BURST + 1) * (span + 1)
    low = max((front ^ (front - 1)).bit_length() - margin, 0)
    rows = (1 << (front.bit_length() + margin - low)) - 1
    blocks, slow = map.blocks >> low & rows, map.slow >> low & rows
    left = before = unreached >> low & rows
    wave, late, new = wave >> low, late >> low, [0] * _CYCLE
    for number in range(_BURST):
        new[number % _CYCLE] |= wave
        west = wave | wave >> 1
        corners = (west | west >> span) & blocks
        wave = (west | wave >> span | (wave | corners) << 1 | corners) | (
            wave | corners | corners << 1
        ) << span
        wave &= left
        left ^= wave
        if slow:
            delayed = wave & slow
            wave, late = wave ^ delayed | late, delayed
    waves = tuple([old | more << low for old, more in zip(waves, new, strict=True)])
    return wave << low, late << low, unreached ^ (before ^ left) << low, waves


@lru_cache(maxsize=128)
def search(map: Map, ends: int, barred: int, toward: Square | None) -> Search:
    return Search(map, ends, barred, toward)
