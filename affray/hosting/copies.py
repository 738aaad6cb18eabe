"""A player's copy of a hosted fight's log, kept up with it."""

from collections.abc import Collection

from affray.engine.hiding.copying import Copier
from affray.engine.hiding.withholding import PublicLines
from affray.events.codec import event_of
from affray.events.commands import Start


class Copy:
    """`origins` has, for each of its `lines`, the number of the log's line that it came from."""

    def __init__(self, start: Start, sides: Collection[str]) -> None:
        self.lines: list[bytes] = []
        self.origins: list[int] = []
        self.public = PublicLines()
        self._copier = Copier(start, sides)
        self._read = 0

    @property
    def request(self) -> int:
        return self._copier.request

    def catch_up(self, log: list[bytes]) -> None:
        if self._read == len(log):
            return
        events = []
        for number, line in enumerate(log[self._read :], self._read + 1):
            for copied, event in self._copier.take(line, event_of(line)):
                self.lines.append(copied)
                self.origins.append(number)
                events.append(event)
        self._read = len(log)
        self.public.follow(events)
