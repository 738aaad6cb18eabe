"""Playing a log's commands again with the same dice, and comparing every event.

An audit does so under the log's own first event. A regression test does so under a changed one.
"""

from collections.abc import Callable, Iterator

from msgspec import Struct

from affray.engine.commands.decide import awaiting, decide
from affray.engine.commands.opening import dice_source_for
from affray.engine.fold import ASSIGNMENTS, first_state
from affray.engine.round.live_table import LiveTable
from affray.events.codec import BODY, encode
from affray.events.commands import Command, Event, Start
from affray.events.errors import Refused, UnsoundLog
from affray.events.log import LogSource, check_line
from affray.replays.diff import brief, fields_apart
from affray.replays.folding import opened, read_log
from affray.replays.rerun.revealed import RevealedDice, Unfounded

Change = Callable[[Start], Start]
# Whether a recorded event may stand for the one that the rules give, though they differ.
Alike = Callable[[Event, Event], bool]

_FIELDS_TOLD = 3


class Difference(Struct, frozen=True):
    """The first line that is not what the rules give. `expected` is None if they give nothing."""

    line: int
    round: int
    problem: str
    recorded: Event
    expected: Event | None = None


class Rerun:
    """Iterate once, for each (line number, line, event) that is exactly what the rules give.

    It stops at the first `difference`. `state` is the one before the event that was yielded last.
    `source` must be rereadable, since committed dice look ahead and a rewind looks back.
    """

    def __init__(
        self, source: LogSource, change: Change | None = None, *, alike: Alike | None = None
    ) -> None:
        self.difference: Difference | None = None
        self.mid_command = False  # whether the log stops before its last command's last event
        self._source, self._reader = source, read_log(source, to_play=True)
        self._alike, self._respelt = alike, False
        self._before = 0  # how many events come before the command being decided
        self._past: Iterator[tuple[int, bytes, Event]] | None = None
        self._past_read = 0
        self._happening: Iterator[Event] = iter(())
        self._entries = self._reader.entries(bytes)
        number, line, body = next(self._entries)
        start = self._reader.event(body, number)
        self._first = number, line, start
        self.state = opened(start, number, self._reader.name)
        if change:
            self.state = first_state(change(self.state.start))
        start = self.state.start
        self.revealed = RevealedDice(source) if "committed" in start.dice else None
        self._table = LiveTable(self.state, self.revealed or dice_source_for(start), self._history)

    @property
    def reformatted(self) -> bool:
        """Whether some line is not spelt as Affray writes it, though no value is changed."""
        return self._respelt or self._reader.reformatted

    def _history(self, first: int) -> Iterator[Event]:
        """The events from index `first` up to this command, for a rewind.

        The reader is kept for the next rewind, and starts again only if that goes further back.
        """
        if first < self._past_read or not self._past:
            self._past, self._past_read = iter(read_log(self._source)), 0
        while self._past_read < self._before:
            _, _, event = next(self._past)
            self._past_read += 1
            if self._past_read > first:
                yield event if self._past_read > 1 else self.state.start

    def __iter__(self) -> Iterator[tuple[int, bytes, Event]]:
        state, table, revealed, assignment = self.state, self._table, self.revealed, ASSIGNMENTS.get
        happening = self._happening = decide(table, state.start)
        next(happening)
        number, line, recorded = self._first
        self._agrees(line, recorded, recorded, number)
        yield self._first
        read = self._reader.event
        # A line that is just what the rules give needs no decoding.
        for number, line, body in self._entries:
            if revealed:
                revealed.recorded = read(body, number)
            try:
                event = next(happening, None)
                if event is None:
                    recorded = read(body, number)
                    if not isinstance(recorded, Command):
                        return self._differ(number, self._uncalled_for(recorded), recorded)
                    self._before = self._reader.length - 1
                    happening = self._happening = decide(table, recorded)
                    event = next(happening)
            except Refused as refusal:
                problem = f"the rules refuse this command ({refusal.code}): {refusal.message}"
                return self._differ(number, problem, read(body, number))
            except Unfounded as error:
                return self._differ(number, str(error), read(body, number))
            if encode(event) == body:
                yield number, line, event
            elif self._agrees(line, recorded := read(body, number), event, number):
                yield number, line, recorded
            else:
                return self._differ(number, contrast(recorded, event), recorded, event)
            if assign := assignment(type(event)):  # `evolve`, without the call
                assign(state, event)
        if revealed:
            revealed.recorded = None
        try:
            self.mid_command = next(happening, None) is not None
        except Unfounded:
            self.mid_command = True
        return None

    def compare_damaged(self, number: int, recorded: Event) -> Difference | None:
        """How the line at which the chain broke differs from what the rules give there."""
        if self.revealed:
            self.revealed.recorded = recorded
        try:
            expected = next(self._happening, None)
        except Unfounded:
            return None
        if not expected or encode(expected) == encode(recorded):
            return None  # a command is due, or only the hash is wrong
        return Difference(
            number, self.state.round, contrast(recorded, expected), recorded, expected
        )

    def _agrees(self, line: bytes, recorded: Event, event: Event, number: int) -> bool:
        """Whether a line holds this event, perhaps as another JSON writer spells it."""
        try:
            check_line(line, number)  # the decoder lets the last of two equal keys win
        except UnsoundLog as error:
            raise UnsoundLog(error.problem, number, self._reader.name) from None
        if encode(recorded) != encode(event):
            return self._alike is not None and self._alike(recorded, event)
        self._respelt |= encode(event) != line[BODY]
        return True

    def _uncalled_for(self, recorded: Event) -> str:
        due = "is over" if self.state.ended else f"waits for {awaiting(self.state)}"
        return f"`{recorded.type}` is recorded, but nothing causes it: the fight {due}"

    def _differ(
        self, number: int, problem: str, recorded: Event, expected: Event | None = None
    ) -> None:
        self.difference = Difference(number, self.state.round, problem, recorded, expected)


def contrast(recorded: Event, expected: Event) -> str:
    """How a recorded event differs from the one that the rules give, in words."""
    kind = recorded.type
    if not (fields := fields_apart(recorded, expected)):
        return f"`{kind}` is recorded, where the rules give `{expected.type}`"
    told = [
        f"`{field.path}` {brief(field.a)} where the rules give {brief(field.b)}"
        for field in fields[:_FIELDS_TOLD]
    ]
    more = f", and {len(fields) - _FIELDS_TOLD} more" if len(fields) > _FIELDS_TOLD else ""
    return f"`{kind}` has {', and '.join(told)}{more}"
