"""`meta` is the GM's own. Players get none of it but the scenario's title."""

from typing import TypeVar

from msgspec.structs import replace

from affray.events.codec import BODY, HASH, LINE, encode, link
from affray.events.commands import Act, Event, Start
from affray.events.consequences import Joined

E = TypeVar("E", bound=Event)

_WITH_META = frozenset({Start, Act, Joined})


def without_meta(event: E) -> E:
    """It is `event` itself if there is nothing to leave out."""
    match event:
        case Start() if event.meta.keys() - {"title"} or any(one.meta for one in event.roster):
            title = {key: text for key, text in event.meta.items() if key == "title"}
            roster = tuple(replace(sheet, meta={}) for sheet in event.roster)
            return replace(event, meta=title, roster=roster)
        case Act(add=sheet) if sheet and sheet.meta:
            return replace(event, add=replace(sheet, meta={}))
        case Joined() if event.sheet.meta:
            return replace(event, sheet=replace(event.sheet, meta={}))
    return event


def as_revealed(event: E) -> E:
    """As `without_meta`, but a what-if keeps the record of its changes, which is stored there."""
    bare = without_meta(event)
    if isinstance(event, Start) and isinstance(bare, Start) and event.parent:
        record = {key: text for key, text in event.meta.items() if key.startswith("whatif")}
        bare = replace(bare, meta=bare.meta | record)
        return event if bare == event else bare
    return bare


class RevealedLog:
    """A log as players get it once it is revealed: without `meta`, and so hashed anew.

    Their copies bind the host to this log.
    """

    def __init__(self) -> None:
        self._head = b""
        self._differs = False

    @property
    def own_head(self) -> str | None:
        """Its head so far, unless that is the whole log's."""
        return self._head.decode() if self._differs else None

    def take(self, line: bytes, event: Event) -> bytes:
        """Give it each line of the whole log, the first included."""
        if type(event) in _WITH_META and (bare := as_revealed(event)) is not event:
            self._differs, body = True, encode(bare)
        elif self._differs:
            body = line[BODY]
        else:
            self._head = line[HASH]
            return line
        self._head = link(self._head, body)
        return LINE % (self._head, body)
