"""The fight as a seat's own lines have it, so that nothing rests on the host's view."""

from collections.abc import Iterable, Sequence

from affray.engine.fair.checks import check_protocol
from affray.engine.fair.signing import Seen, check_signature
from affray.engine.fold import evolve
from affray.engine.state import State
from affray.events.codec import event_of
from affray.events.commands import Command, Event
from affray.events.errors import BadInput, Refused, UnsoundLog
from affray.replays.folding import UNFOLDABLE, replay, unfoldable


class Follower:
    """It folds lines as they come, and checks each signature."""

    def __init__(self) -> None:
        self._state: State | None = None
        self._lines: list[bytes] = []

    def state(self, lines: list[bytes], meanwhile: Sequence[Event]) -> State | None:
        """None if the fight's ruleset is not installed. Raises UnsoundLog."""
        length = len(self._lines)
        if not self._state or lines[length - 1 : length] != self._lines[-1:]:
            try:
                self._state, self._lines = replay(lines[:1]), lines[:1]
            except BadInput:
                return None
        state, self._state = self._state, None  # unless all goes well
        try:
            self._follow(state, lines[len(self._lines) :])
            self._state = state
            state = state.copy() if meanwhile else state
            for event in meanwhile:
                evolve(state, event)
        except Refused as refusal:
            raise UnsoundLog(refusal.message, len(self._lines) + 1) from None
        except UNFOLDABLE as error:
            raise unfoldable(len(self._lines) + 1) from error
        return state

    def _follow(self, state: State, new: Iterable[bytes]) -> None:
        for line in new:
            if isinstance(event := event_of(line), Command):
                check_protocol(state, event)
                if event.signed and not event.signed.withheld:
                    check_signature(state, event, Seen(self._lines, state.request))
            evolve(state, event)
            self._lines.append(line)
