"""Which rounds stand after rewinds (C12). Of a round that was played again, the last does."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from affray.events.commands import Event
from affray.events.consequences import PhaseChanged, Rewound

T = TypeVar("T")


def round_opened(event: Event) -> int:
    """The round that this event opens, or 0."""
    return event.round if type(event) is PhaseChanged and event.phase == "declare" else 0


class StandingRounds(dict[int, T]):
    """A value for each round that stands, by its number. `new` makes one as a round opens.

    `current` is the value of the round that was opened last, even while that is being rewound.
    Before round 1 it is that of round 0, which is not listed.
    """

    def __init__(self, new: Callable[[int], T]) -> None:
        self._new, self.current = new, new(0)

    def follow(self, event: Event) -> list[T]:
        """Take the log's next event. Returns the values of the rounds that it undoes."""
        opened, undone = round_opened(event), []
        if first := event.round if type(event) is Rewound else opened:
            while self and next(reversed(self)) >= first:
                undone.append(self.popitem()[1])
        if opened:
            self[opened] = self.current = self._new(opened)
        return undone[::-1]


def standing_events(events: Iterable[Event]) -> dict[int, list[tuple[int, Event]]]:
    """The events of each round that stands, with their lines."""
    rounds = StandingRounds[list[tuple[int, Event]]](lambda _: [])
    for line, event in enumerate(events, 1):
        rounds.follow(event)
        rounds.current.append((line, event))
    return rounds
