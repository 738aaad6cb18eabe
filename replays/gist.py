"""What tests and what-ifs compare: rolls, choices and consequences, not citations or wording."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from msgspec.structs import fields, replace

from affray.engine.round.actions import action_of
from affray.engine.state import State
from affray.events import consequences as did
from affray.events.causes import CAUSE_FIELDS
from affray.events.commands import Choose, Command, Declare, Event
from affray.events.log import LogSource
from affray.replays.folding import states

Happening = tuple[int, Event, State]  # with its line, and the state after it

_BLANKS: dict[str, Any] = {
    **dict.fromkeys(("rule", "note", "text", "seat", "id", "salt", "blind"), ""),
    **dict.fromkeys(("request", "line"), 0),
    **dict.fromkeys(("keys", *CAUSE_FIELDS), ()),
    "by": "gm",
    "time": None,
    "signed": None,
}
_BOOKKEEPING = (
    *(did.Committed, did.Mixed, did.Revealed, did.Unopened),
    *(did.SaltsAsked, did.Salted),
    *(did.DeclarationsAsked, did.RollAsked, did.RulingAsked, did.TurnAsked),
)


def gist(event: Event) -> Event:
    """The event with its citations, labels and bookkeeping blanked."""
    whole, event = event, replace(event, **_blanks(type(event)))
    match event:
        case did.Rolled():
            assert isinstance(whole, did.Rolled)
            needs = sum(amount for _, amount, _ in whole.needs)  # which has no field for its total
            if whole.source == "private":  # its faces follow from a blind, which is always random
                event = replace(event, faces=(), total=0, success=None)
            return replace(event, source="entered", needs=needs)
        case did.Joined(sheet):
            return replace(event, sheet=replace(sheet, name="", meta={}))
        case Declare(_, declaration):
            plain = replace(declaration, action=action_of(declaration), note="")
            return replace(event, declaration=plain)
    return event


def alike(one: Event, other: Event) -> bool:
    return gist(one) == gist(other)


@cache
def sums_of(kind: type[Event]) -> tuple[str, ...]:
    """The fields that hold a sum's parts, of which only the total counts. Each feeds the next."""
    return tuple(one.name for one in fields(kind)[::-1] if one.type == tuple[did.Term, ...])


@cache
def _blanks(kind: type[Event]) -> dict[str, Any]:
    blanks = _BLANKS | dict.fromkeys((*sums_of(kind), *getattr(kind, "working", ())), ())
    return {field: blank for field, blank in blanks.items() if field in kind.__struct_fields__}


def happenings(log: LogSource) -> Iterator[Happening]:
    """The lines to compare. A round's opening declarations come in id order, the last of each.

    Other commands are left out, as their consequences say what they did.
    """
    declares: dict[str, tuple[int, Event]] = {}
    for line, event, state in states(log):
        if isinstance(event, Declare) and state.phase == "declare":
            declares[event.actor] = line, event
        elif isinstance(event, Choose | Declare) or not isinstance(event, (Command, *_BOOKKEEPING)):
            if isinstance(event, did.PhaseChanged):
                for actor in sorted(declares) if event.phase == "contest" else ():
                    yield *declares[actor], state
                declares.clear()
            yield line, event, state
    for actor in sorted(declares):
        yield *declares[actor], state
