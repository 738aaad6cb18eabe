"""Checking each signed command against the copy of the log that its seat had."""

from itertools import islice

from affray.engine.fair.signing import (
    TICKET,
    Seen,
    anchor_of,
    check_signature,
    is_public_from,
    veil_of,
)
from affray.engine.hiding.blinds import binding_key
from affray.engine.hiding.copying import Copier
from affray.engine.state import State
from affray.events.commands import Command, Event
from affray.events.errors import BadInput, Refused
from affray.events.log import LogReader, LogSource

MOST_COPIES = 64  # one for each set of hidden sides that a signing seat knows
_BATCH = 1000


class _Recent:
    """The latest lines of one copy, and of the log that it binds the host to."""

    def __init__(self, state: State, sides: tuple[str, ...]) -> None:
        self.lines: list[bytes] = []
        self.revealed: list[bytes] = []
        self.copier = None if state.start.binds else Copier(state.start, sides)

    def take(self, lines: list[bytes], events: list[Event]) -> None:
        if self.copier:
            revealed: list[bytes] = []
            lines = [line for line, _ in self.copier.take_all(lines, events, revealed)]
            _extend(self.revealed, revealed)
        _extend(self.lines, lines)


def _extend(recent: list[bytes], new: list[bytes]) -> None:
    """Add lines, and drop those that no later signature can be over."""
    for index in reversed(range(len(new))):
        if is_public_from(new[index]):
            recent[:] = new[index:]
            return
    recent += new


class Signatures:
    """From the first signed command on, give `take` each line before it is folded."""

    def __init__(self, state: State, log: LogSource, length: int) -> None:
        self._state, self._log, self._length = state, log, length
        self._copies: dict[tuple[str, ...], _Recent] = {}
        self._lines: list[bytes] = []  # that the copies have yet to take
        self._events: list[Event] = []

    def take(self, line: bytes, event: Event) -> None:
        """Raises Refused if this is a command whose signature does not hold here."""
        signed = event.signed if isinstance(event, Command) else None
        if signed or len(self._lines) >= _BATCH:
            for copy in self._copies.values():
                copy.take(self._lines, self._events)
            self._lines, self._events = [], []
        if signed and not signed.withheld:
            assert isinstance(event, Command)
            self._check(event, self._copies.get(signed.sides) or self._copy_for(signed.sides))
        self._lines.append(line)
        self._events.append(event)
        self._length += 1

    def _check(self, command: Command, copy: _Recent) -> None:
        state, signed = self._state, command.signed
        assert signed
        check_signature(state, command, Seen(copy.lines, (copy.copier or state).request))
        if signed.veil and copy.copier:
            ticket, anchor = (signed.bound or "")[:TICKET], anchor_of(state, copy.revealed)
            if signed.veil != veil_of(binding_key(state), ticket, anchor):
                problem = "something secret before this is not what the host was bound to"
                raise Refused("bad_signature", problem)

    def _copy_for(self, sides: tuple[str, ...]) -> _Recent:
        start = self._state.start
        known = sorted({*sides} & {*start.hidden})
        if sides != (start.copy.sides if start.copy else tuple(known)):
            raise Refused("malformed", "its `sides` are not hidden sides that its seat can know")
        if len(self._copies) >= MOST_COPIES:
            raise BadInput(f"the seats that sign know more than {MOST_COPIES} sets of hidden sides")
        copy = self._copies[sides] = _Recent(self._state, sides)
        earlier = islice(LogReader(self._log), self._length)
        while batch := list(islice(earlier, _BATCH)):
            copy.take([line for _, line, _ in batch], [event for _, _, event in batch])
        return copy
