"""A log's lines so far, filed so that a later line can find those that led to it."""

from collections import deque
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from affray.engine.kit.options import Condition
from affray.engine.telling.words import Remark
from affray.events import commands as asks
from affray.events import consequences as did
from affray.events.commands import Event

# How many changes of one thing are remembered, to find the one that a rewind brings back.
_DEPTH = 16


class Entry(Struct, eq=False):
    """A line. `sequel` is what came of it, or for a declaration the one that replaced it."""

    line: int
    round: int
    event: Any
    causes: tuple["Entry", ...] = ()
    sequel: "Entry | None" = None
    remarks: tuple[Remark, ...] = ()
    reaches_back: bool = False  # to the causes of a line in an earlier round
    partial: did.Partial | None = None  # what a copy has of it; `event` then has blanks

    def alone(self) -> "Entry":
        """Without its own causes, so that a trace does not run back through the whole fight."""
        return Entry(self.line, self.round, self.event, partial=self.partial)


Found = Iterable[Entry | None]


def joined_steps(first: did.Moved, then: did.Moved) -> did.Moved:
    steps, cost = first.steps + then.steps, spent(first) + spent(then)
    return replace(first, to=then.to, steps=steps, path=(), cost=0 if cost == steps else cost)


def spent(move: did.Moved) -> int:
    """How much of its speed a move took, in steps."""
    return move.cost or move.steps


class Ledger:
    """It holds one round's lines, and the few before it whose effects last.

    A line is filed under its event's type, under that with whom it is about, and under those with
    the other party. So `now(Damaged, "orc", "ayla")` is Ayla's latest blow on the orc.
    """

    def __init__(
        self, effects: Mapping[str, Condition], lasting: tuple[type[Event], ...] = ()
    ) -> None:
        self.round = 0
        self.command: Entry | None = None
        # An event's own count of lines would be off in a log that has gained blank ones.
        self.opened_at: dict[int, int] = {}
        self.effects = effects
        self._lasting_types = {did.StatusChanged, did.Wielded, did.Disarmed, *lasting}
        self._now: dict[Hashable, list[Entry]] = {}
        self._lasting: dict[Hashable, deque[Entry]] = {}

    def now(self, *what: Hashable) -> Entry | None:
        """This round's latest of something."""
        found = self._now.get(what)
        return found[-1] if found else None

    def each(self, *what: Hashable) -> Sequence[Entry]:
        return self._now.get(what, ())

    def add(self, entry: Entry, *what: Hashable) -> None:
        """File a line of this round under one more key."""
        self._now.setdefault(what, []).append(entry)

    def plan(self, who: str) -> Entry | None:
        return self.now("plan", who)

    def roll(self, who: str, purpose: str, against: str) -> Entry | None:
        """The latest such, not counting an ability's."""
        return self.now("roll", who, purpose, against)

    def rolls(self, who: str, purpose: str, against: str) -> Sequence[Entry]:
        return self.each("roll", who, purpose, against)

    def walk(self, who: str) -> Entry | None:
        """All its steps so far this round, as one."""
        return self.now("walk", who)

    def last(self, *what: Hashable) -> Entry | None:
        """The last lasting change, not since undone, such as (StatusChanged, who).

        It keeps its causes, unless those already go back to an earlier round's.
        """
        changes = self._lasting.get(what)
        if not changes:
            return None
        entry = changes[-1]
        return entry.alone() if entry.reaches_back and entry.round != self.round else entry

    def past(self, *what: Hashable) -> Entry | None:
        entry = self.last(*what)
        return entry.alone() if entry else None

    def gained(self, who: str, effect: str) -> Entry | None:
        """Where it gained a condition that it still has, and why."""
        entry = self.last("effect", who, effect)
        return entry if entry and isinstance(entry.event, did.ConditionGained) else None

    def condition(self, who: str, effect: str) -> Entry | None:
        entry = self.gained(who, effect)
        return entry.alone() if entry else None

    def conditions(self, who: str, trait: str) -> list[Entry | None]:
        """Where it gained those that make it, say, `immobile`."""
        effects = self.effects.items()
        return [self.condition(who, name) for name, does in effects if getattr(does, trait)]

    def behind(self, who: str, terms: Iterable[did.Term]) -> Found:
        """The conditions, changes of stats, abilities and facts that went into its sum."""
        for what, _, _ in terms:
            yield self.condition(who, what) or self.past("stat", who, what)
            yield self.now("used", who, what)
            if fact := self.now("fact", who, what):
                yield fact.alone()

    def file(self, line: int, event: Event, causes: tuple[Entry, ...]) -> Entry:
        kind = type(event)
        if isinstance(event, did.PhaseChanged) and event.phase == "declare":
            self.round, self._now = event.round, {}
            self.opened_at[event.round] = line
        entry = Entry(line, self.round, event, causes)
        for cause in causes:
            if cause.reaches_back or (cause.causes and cause.round != self.round):
                entry.reaches_back = True
        if isinstance(event, asks.Command):
            self.command = entry
        key: tuple[Hashable, ...] = (kind,)
        self.add(entry, kind)
        for role in _roles(kind):
            key += (getattr(event, role),)
            self.add(entry, *key)
        self._file_by_word(entry)
        if kind in self._lasting_types:
            self._keep(entry, *key[:2])
        return entry

    def _keep(self, entry: Entry, *what: Hashable) -> None:
        self._lasting.setdefault(what, deque(maxlen=_DEPTH)).append(entry)

    def _file_by_word(self, entry: Entry) -> None:
        match event := entry.event:
            case asks.Declare() | asks.Forfeit():
                if replaced := self.plan(event.actor):
                    replaced.sequel = entry
                self.add(entry, "plan", event.actor)
            case did.Compelled():
                self.add(entry, "plan", event.who)
            case did.Rolled(ability=""):
                self.add(entry, "roll", event.who, event.purpose, event.against)
            case did.Moved(gait="walk"):
                so_far = self.walk(event.who)
                whole = joined_steps(so_far.event, event) if so_far else event
                self.add(replace(entry, event=whole), "walk", event.who)
            case did.Used():
                self.add(entry, "used", event.who, event.ability)
            case did.Fact():
                self.add(entry, "fact", event.who, event.kind)
            case did.ConditionGained() | did.ConditionLost():
                self._keep(entry, "effect", event.who, event.effect)
            case did.StatSet():
                self._keep(entry, "stat", event.who, event.stat)
            case did.ItemsChanged():
                self._keep(entry, "item", event.who, event.item)
            case did.GroundChanged():
                self._keep(entry, "square", event.at)
            case did.OrdersChanged():
                self._keep(entry, "orders", event.who)
            case did.Rewound():
                for changes in self._lasting.values():
                    while changes and changes[-1].line > self.opened_at.get(event.round, 0):
                        changes.pop()


@cache
def _roles(kind: type[Event]) -> tuple[str, ...]:
    """The field for whom such an event is about, and that for the other party, if it has them."""
    fields = kind.__struct_fields__
    first = [role for role in ("who", "actor") if role in fields]
    second = [role for role in ("against", "source", "target", "other") if role in fields]
    return (*first[:1], *second[:1]) if first else ()
