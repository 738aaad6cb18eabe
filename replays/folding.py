"""Rebuilding a fight's state from its log, with the chain checked and no rule played."""

from collections.abc import Callable, Iterator
from typing import Any

from transitions import MachineError

from affray.engine.commands.opening import check_opening
from affray.engine.fold import ASSIGNMENTS, evolve, first_state
from affray.engine.kit.registry import find_ruleset
from affray.engine.state import State
from affray.events.commands import Event, Start
from affray.events.errors import BadInput, Refused, UnsoundLog
from affray.events.log import LogReader, LogSource

# For a log of format 1 or 2: takes an event and the state before it, and gives the event to fold.
Through = Callable[[State, Event], Event]

# What the fold raises for an event that names someone or something that the fight does not have.
UNFOLDABLE = (LookupError, ValueError, AssertionError)
# What the rules raise when they are played on from a state that they could not have reached.
UNPLAYABLE = (*UNFOLDABLE, ArithmeticError, AttributeError, MachineError, Refused, TypeError)


class OnlyACopy(BadInput):
    """A player's copy can be read, but not played."""


def only_a_copy(file: str = "") -> OnlyACopy:
    problem = "this is a player's copy, which lacks some figures; give the whole log"
    return OnlyACopy(problem, file=file)


def read_log(source: LogSource, *, to_play: bool = False) -> LogReader:
    """With `to_play`, a player's copy or a ruleset that is not installed raises BadInput."""
    return LogReader(source, _require_playable if to_play else None)


def _require_playable(start: dict[str, Any]) -> None:
    if start.get("copy"):
        raise only_a_copy()
    name, revision = start.get("ruleset"), start.get("revision")
    if isinstance(name, str) and isinstance(revision, int):
        find_ruleset(name, revision)


def unfoldable(line: int, file: str = "") -> UnsoundLog:
    return UnsoundLog("this event does not fit the fight before it; audit the log", line, file)


def opened(start: Event, line: int = 1, file: str = "") -> State:
    """The state after a log's first event, which must be a proper opening."""
    assert isinstance(start, Start)
    try:
        check_opening(start)
    except BadInput as error:
        raise UnsoundLog(f"the first event is no proper start: {error}", line, file) from error
    return first_state(start)


def states(source: LogSource, through: Through | None = None) -> Iterator[tuple[int, Event, State]]:
    """Each line's number and event, with the state after it. It is one State, changed in place."""
    reader, state = read_log(source), None
    for number, _, event in reader:
        if state is None:
            state = opened(event, number, reader.name)
        if through and state.start.format < 3:
            event = through(state, event)
        try:
            evolve(state, event)
        except UNFOLDABLE as error:
            raise unfoldable(number, reader.name) from error
        yield number, event, state


def replay(log: LogSource) -> State:
    """The state that a log ends in. `log` is a path or the log's lines, and is streamed."""
    reader = read_log(log)
    entries = iter(reader)
    number, _, start = next(entries)
    state, assignment = opened(start, number, reader.name), ASSIGNMENTS.get
    for number, _, event in entries:
        if assign := assignment(type(event)):  # `evolve`, without the call
            try:
                assign(state, event)
            except UNFOLDABLE as error:
                raise unfoldable(number, reader.name) from error
    return state
