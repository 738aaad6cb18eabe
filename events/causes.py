"""How a consequence points to what caused it. Logs have these fields from format 3 on."""

from typing import TypeVar

from msgspec.structs import astuple, replace

from affray.events.commands import Event

E = TypeVar("E", bound=Event)


class Caused(Event, frozen=True, kw_only=True):
    """`because` has how many lines back each of its causes lies, within its round.

    `after` has, in the same way, what led up to it where a ruleset names no cause. `read` has each
    figure that its amount was taken from: whose, which, and its value then.

    Events that differ only in these are equal, since the same thing happened.
    """

    because: tuple[int, ...] = ()
    after: tuple[int, ...] = ()
    read: tuple[tuple[str, str, int], ...] = ()

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and astuple(self)[:-3] == astuple(other)[:-3]

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(astuple(self)[:-3])


CAUSE_FIELDS = Caused.__struct_fields__


def without_causes(event: E) -> E:
    """The event as formats 1 and 2 have it, for comparing the bytes or fields of two logs."""
    if isinstance(event, Caused) and (event.because or event.after or event.read):
        return replace(event, because=(), after=(), read=())
    return event
