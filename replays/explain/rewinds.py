"""Which lines a later rewind has undone."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from heapq import heappop, heappush

import msgspec

from affray.engine.state import State
from affray.events.codec import ILL_FORMED
from affray.events.commands import Act, Event
from affray.replays.folding import Through, states


class Rewinds:
    """`undone_by` has, for each line given to `watch`, the line of the first rewind to undo it."""

    def __init__(self) -> None:
        self.undone_by: dict[int, int] = {}
        self._standing: list[int] = []  # a heap of lines, negated so that the latest comes first

    def watch(self, line: int) -> None:
        heappush(self._standing, -line)

    def rewind(self, line: int, opened_at: int) -> None:
        """The GM's act at `line` undoes what lies between it and the opening of that round."""
        later = []
        while self._standing and -self._standing[0] > opened_at:
            if (watched := -heappop(self._standing)) < line:
                self.undone_by[watched] = line
            else:
                later.append(watched)
        for watched in later:
            self.watch(watched)


class PartlyRead:
    """A log whose `events` are folded as far as they are needed. The rest is only searched."""

    def __init__(self, lines: Iterable[bytes]) -> None:
        self._lines = enumerate(lines, 1)
        self._read = self._folded = 0

    def _reading(self) -> Iterator[bytes]:
        for number, line in self._lines:
            self._read = number
            yield line

    def events(self, through: Through) -> Iterator[tuple[int, Event, State]]:
        self._events = self._folding(through)
        return self._events

    def _folding(self, through: Through) -> Iterator[tuple[int, Event, State]]:
        for step in states(self._reading(), through):
            self._folded = step[0]
            yield step

    def next_rewind(self, up_to: int) -> int | None:
        """The line of the next rewind to that round, or to an earlier one."""
        if self._read != self._folded:  # an editor has spread each event over several lines
            acts = ((number, act) for number, act, _ in self._events if isinstance(act, Act))
            return next((at for at, act in acts if act.rewind and act.rewind <= up_to), None)
        for number, line in self._lines:
            if b'"rewind"' in line:
                with suppress(*ILL_FORMED, LookupError):
                    event = msgspec.json.decode(line)["event"]
                    if event["type"] == "gm" and event["rewind"] <= up_to:
                        return number
        return None
