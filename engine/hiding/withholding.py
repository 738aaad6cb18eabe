"""How much of a log is public.

Each line's hash covers all lines before it, and could be guessed against. So the lines from a
round's first declaration are withheld until contest, or until the fight ends. A rewind releases
none, since the players may well declare the same again. One made on an own turn is public.
"""

from collections.abc import Iterable

from msgspec.structs import replace

from affray.events.causes import without_causes
from affray.events.commands import Declare, Event, Forfeit, Seal
from affray.events.consequences import Asked, PhaseChanged, Rewound, TurnAsked


class PublicLines:
    """`length` counts the public lines. `meanwhile` is what else has happened in the open."""

    __slots__ = ("_is_own_turn", "_lines", "length", "meanwhile")

    def __init__(self) -> None:
        self._lines = 0
        self._is_own_turn = False
        self.length = 0
        self.meanwhile: list[Event] = []

    def follow(self, events: Iterable[Event]) -> None:
        for event in events:
            withholding = self.length < self._lines
            self._lines += 1
            if isinstance(event, Asked):
                self._is_own_turn = isinstance(event, TurnAsked)
            if isinstance(event, Declare) and not self._is_own_turn:
                continue
            if not withholding:
                self.length = self._lines
            elif isinstance(event, PhaseChanged) and event.phase != "declare":
                self.length, self.meanwhile = self._lines, []
            elif isinstance(event, Rewound):
                # A later line's number would count the hidden ones.
                self.meanwhile.append(
                    replace(without_causes(event), line=min(event.line, self.length))
                )
            elif not isinstance(event, Seal | Forfeit):
                self.meanwhile.append(without_causes(event))  # so would a distance
