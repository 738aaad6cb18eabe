"""A log's lines, each joined to the lines that it names as its causes."""

from typing import Any

from msgspec import Struct

from affray.engine.telling.words import Remark
from affray.events import commands as asks
from affray.events import consequences as did
from affray.events.causes import Caused
from affray.replays.story.words import owners


class Playing(Struct, eq=False):
    """One playing of a round. A rewind may have `undone` it since."""

    number: int
    opened_at: int = 0
    undone: bool = False


class Entry(Struct, eq=False):
    """A line. `sequel` is what came of it, or for a declaration the one that replaced it."""

    line: int
    playing: Playing
    event: Any
    partial: did.Partial | None = None  # what a copy has of it; `event` then has blanks
    causes: tuple["Entry", ...] = ()
    led_up: tuple[int, ...] = ()  # the lines among `causes` that only came before it
    sequel: "Entry | None" = None
    remarks: tuple[Remark, ...] = ()
    is_unlinked: bool = False  # whether it is in an old log, and its causes were not found
    reaches_back: bool = False  # whether its trace has the causes of a line in an earlier round

    def alone(self) -> "Entry":
        """Without its own causes, so that a trace does not run back through the whole fight."""
        return Entry(self.line, self.playing, self.event, self.partial)


def link(entry: Entry, earlier: list[Entry]) -> None:
    """Set its `causes` from the `earlier` lines of its round. A link out of range is ignored."""
    event = entry.event
    if isinstance(event, Caused):
        links = event.because + event.after
        found = [earlier[-back] for back in links if 0 < back <= len(earlier)]
        # A group's line says enough, without each member's declaration.
        entry.causes = tuple([e.alone() if hasattr(e.event, "group") else e for e in found])
        if event.after:
            entry.led_up = tuple([one.line for one in entry.causes[len(event.because) :]])
        for cause in entry.causes:
            if _is_sequel(cause.event, event):
                cause.sequel = entry
    elif isinstance(event, asks.Choose | asks.Rule):  # an answer follows its question
        asked = (one for one in reversed(earlier) if isinstance(one.event, did.Asked))
        if ask := next(asked, None):
            entry.causes = (ask,) if isinstance(event, asks.Choose) else ask.causes


def _is_sequel(cause: object, event: object) -> bool:
    """Whether an explanation of `cause` should go on to `event`, as a roll does to its damage."""
    if isinstance(cause, did.Fact) and isinstance(event, did.Rolled):
        return cause.who == event.who
    if isinstance(cause, did.Rolled | did.Fact):
        return not isinstance(event, did.ItemsChanged)
    is_verdict = type(cause) in owners() or isinstance(cause, did.DamageAdjusted)
    return is_verdict and isinstance(event, did.Damaged | did.DamageAdjusted)


def trace(entry: Entry) -> list[Entry]:
    """The entry, what came of it and all that led to either, in the log's order."""
    pending = [entry]
    seen: dict[int, Entry] = {}
    while (sequel := pending[-1].sequel) and not isinstance(entry.event, asks.Command):
        pending.append(sequel)
    while pending:
        step = pending.pop()
        if step.line not in seen or (step.causes and not seen[step.line].causes):
            seen[step.line] = step
            pending += step.causes
    return [seen[line] for line in sorted(seen)]
