"""What a regression test compares: rolls, choices and consequences, not hashes or wording."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from msgspec.structs import replace

from affray.engine.actions import action_of
from affray.engine.state import State
from affray.events import consequences as did
from affray.events.commands import Choose, Command, Declare, Event
from affray.events.log import LogSource
from affray.replays.folding import states

# A sum's parts are labelled and cited, so only its total counts. Each feeds those after it.
SUMS = ("terms", "armor", "passive", "scale")
_BLANKS: dict[str, Any] = {
    **dict.fromkeys((*SUMS, "keys"), ()),
    **dict.fromkeys(("rule", "note", "seat", "id", "salt"), ""),
    **dict.fromkeys(("request", "line", "step_size"), 0),
    "by": "gm",
    "time": None,
}
_BOOKKEEPING = (
    *(did.Committed, did.Mixed, did.Revealed, did.Unopened),
    *(did.DeclarationsAsked, did.RollAsked, did.RulingAsked),
)


def gist(event: Event) -> Event:
    """The event with its citations, labels and bookkeeping blanked."""
    event = replace(event, **_blanks(type(event)))
    match event:
        case did.Rolled():
            return replace(event, source="entered")
        case did.Joined(sheet):
            return replace(event, sheet=replace(sheet, name="", meta={}))
        case Declare(_, declaration):
            plain = replace(declaration, action=action_of(declaration), note="")
            return replace(event, declaration=plain)
    return event


def alike(one: Event, other: Event) -> bool:
    return gist(one) == gist(other)


@cache
def _blanks(kind: type[Event]) -> dict[str, Any]:
    return {field: blank for field, blank in _BLANKS.items() if field in kind.__struct_fields__}


def happenings(log: LogSource) -> Iterator[tuple[int, Event, State]]:
    """The lines that count. Of a round's declarations, those that stood come in id order.

    Other commands are left out, as their consequences say what they did.
    """
    declares: dict[str, tuple[int, Event]] = {}
    for line, event, state in states(log):
        if isinstance(event, Declare):
            declares[event.actor] = line, event
        elif isinstance(event, Choose) or not isinstance(event, (Command, *_BOOKKEEPING)):
            if isinstance(event, did.PhaseChanged):
                for actor in sorted(declares) if event.phase == "contest" else ():
                    yield *declares[actor], state
                declares.clear()
            yield line, event, state
    for actor in sorted(declares):
        yield *declares[actor], state
