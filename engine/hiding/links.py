"""A copy's links to causes. The log's own distances would count the lines that are left out."""

from collections.abc import Collection, Sequence
from typing import Any

from msgspec.structs import replace

from affray.events import consequences as did
from affray.events.causes import Caused
from affray.events.commands import Command, Event
from affray.events.copies import Learned, Partial

Link = tuple[int, bool]  # a line of the copy, and whether it is an exact cause


class Relinker:
    """Give `take` each event of the whole log, with what the copy shows for it.

    A cause that is left out gives way to its own causes. Lines are counted from the round's start.
    """

    def __init__(self, hidden: Collection[str]) -> None:
        self._hidden = hidden
        self._line = self._copied = self._command = 0
        self._moved: dict[int, list[Link]] = {}  # what stands for each line, if not the same line
        self._request: tuple[Event, list[Link]] | None = None  # the last that was shown

    def take(self, event: Event, shown: Sequence[Event]) -> Sequence[Event]:
        """`shown`, with its links."""
        if type(event) is did.PhaseChanged and event.phase == "declare":
            self._line, self._copied, self._moved, self._request = 0, 0, {}, None
        self._line += 1
        if not (self._moved or self._hidden) and len(shown) == 1 and type(shown[0]) is type(event):
            self._copied += 1
            return shown
        if isinstance(event, Command):
            self._command = self._line
        causes, linked, place = self._causes(event), list(shown), None
        for index, one in enumerate(shown):
            self._copied += 1
            if isinstance(one, Partial) and one.of == "gm":  # shown only now that something came
                self._moved[self._command] = [(self._copied, True)]
                causes = self._causes(event)
            elif not (place or isinstance(one, Learned)):
                place, linked[index] = [(self._copied, True)], self._linked(one, event, causes)
        if isinstance(event, did.Asked):
            place = self._place_of_request(replace(event, request=0), place)
        self._moved[self._line] = place or causes
        return linked

    def _causes(self, event: Event) -> list[Link]:
        if not isinstance(event, Caused):
            return []
        return [
            (line, is_exact and is_own_exact)
            for distances, is_exact in ((event.because, True), (event.after, False))
            for cause in (self._line - back for back in distances)
            for line, is_own_exact in self._moved.get(cause, [(cause, True)])
        ]

    def _place_of_request(self, asked: Event, place: list[Link] | None) -> list[Link] | None:
        """After a secret act the same is asked again, and the copy has only the first asking."""
        if place:
            self._request = asked, place
        return self._request[1] if self._request and self._request[0] == asked else None

    def _linked(self, shown: Event, event: Event, causes: list[Link]) -> Event:
        if not (isinstance(event, Caused) and isinstance(shown, Caused | Partial)):
            return shown
        links = dict.fromkeys(causes)
        fields: dict[str, Any] = {
            "because": tuple([self._copied - line for line, is_exact in links if is_exact]),
            "after": tuple([self._copied - line for line, is_exact in links if not is_exact]),
            "read": tuple([figure for figure in event.read if figure[0] not in self._hidden]),
        }
        if isinstance(shown, Partial):
            return replace(shown, shown=shown.shown | {k: v for k, v in fields.items() if v})
        is_same = all(getattr(shown, name) == value for name, value in fields.items())
        return shown if is_same else replace(shown, **fields)
