"""A player's copy of a log that is still growing, kept up with it."""

from collections.abc import Collection

from affray.engine.hiding.copying import Copier
from affray.engine.hiding.withholding import PublicLines
from affray.events.codec import BODY, decode, event_of
from affray.events.commands import Start


class Copy:
    def __init__(self, start: Start, sides: Collection[str]) -> None:
        self.sides = tuple(sorted(sides))
        self.lines: list[bytes] = []
        self.revealed: list[bytes] = []  # what its viewer gets in its place, after the reveal
        self.public = PublicLines()
        self._copier = Copier(start, sides)
        self._read = 0

    @property
    def request(self) -> int:
        return self._copier.request

    def catch_up(self, log: list[bytes]) -> None:
        if self._read == len(log):
            return
        new = log[self._read :]
        copied = self._copier.take_all(new, [decode(line[BODY]) for line in new], self.revealed)
        self.lines += [line for line, _ in copied]
        self.public.follow([event for _, event in copied])
        self._read = len(log)


def origin_of(position: int, start: Start, sides: Collection[str], log: list[bytes]) -> int:
    """The line of the whole log that a copy's line came from."""
    copier = Copier(start, sides)
    for number, line in enumerate(log, 1):
        copier.take(line, event_of(line))
        if copier.length >= position:
            return number
    return len(log)
