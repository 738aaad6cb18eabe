"""A log's lines so far, filed so that a later line can find those that led to it."""

from collections import deque
from collections.abc import Hashable, Mapping, Sequence

from msgspec import Struct

from affray.engine.rules import Condition
from affray.events import commands as asks
from affray.events import consequences as did
from affray.events.commands import Event
from affray.replays.story.narrator import joined_steps

Remark = tuple[str, str]  # a text and its rule id

# How many changes of one thing are remembered, to find the one that a rewind brings back.
_DEPTH = 16


class Entry(Struct, eq=False):
    """A line. `sequel` is what came of it, or for a declaration the one that replaced it."""

    line: int
    round: int
    event: Event
    causes: tuple["Entry", ...] = ()
    sequel: "Entry | None" = None
    circumstances: tuple[Remark, ...] = ()

    def alone(self) -> "Entry":
        """Without its own causes, so that a trace does not run back through the whole fight."""
        return Entry(self.line, self.round, self.event)


class Ledger:
    """It holds one round's lines, and the few before it whose effects last."""

    def __init__(self, effects: Mapping[str, Condition]) -> None:
        self.round = 0
        self.command: Entry | None = None
        # An event's own count of lines would be off in a log that has gained blank ones.
        self.opened_at: dict[int, int] = {}
        self._effects = effects
        self._now: dict[Hashable, Entry] = {}
        self._many: dict[Hashable, list[Entry]] = {}
        self._lasting: dict[Hashable, deque[Entry]] = {}

    def now(self, *what: Hashable) -> Entry | None:
        """This round's latest of something, such as ("plan", who)."""
        return self._now.get(what)

    def each(self, *what: str) -> Sequence[Entry]:
        return self._many.get(what, ())

    def walk(self, who: str) -> did.Moved | None:
        """All its steps so far this round, as one."""
        entry = self.now("walk", who)
        return entry.event if entry and isinstance(entry.event, did.Moved) else None

    def last(self, *what: str) -> Entry | None:
        """The last change, not since undone, to such as ("status", who)."""
        changes = self._lasting.get(what)
        return changes[-1] if changes else None

    def past(self, *what: str) -> Entry | None:
        entry = self.last(*what)
        return entry.alone() if entry else None

    def condition(self, who: str, effect: str) -> Entry | None:
        """Where it gained a condition that it still has."""
        entry = self.past("effect", who, effect)
        return entry if entry and isinstance(entry.event, did.ConditionGained) else None

    def conditions(self, who: str, trait: str) -> list[Entry | None]:
        """Where it gained those that make it, say, `immobile`."""
        effects = self._effects.items()
        return [self.condition(who, name) for name, does in effects if getattr(does, trait)]

    def file(self, line: int, event: Event, causes: tuple[Entry, ...]) -> Entry:
        if isinstance(event, did.PhaseChanged) and event.phase == "declare":
            self.round, self._now, self._many = event.round, {}, {}
            self.opened_at[event.round] = line
        entry = Entry(line, self.round, event, causes)
        if isinstance(event, asks.Command):
            self.command = entry
        self._file_for_the_round(entry)
        if key := _lasting_key(event):
            self._lasting.setdefault(key, deque(maxlen=_DEPTH)).append(entry)
        elif isinstance(event, did.Rewound):
            for changes in self._lasting.values():
                while changes and changes[-1].line > self.opened_at.get(event.round, 0):
                    changes.pop()
        return entry

    def _file_for_the_round(self, entry: Entry) -> None:
        now = self._now
        match event := entry.event:
            case asks.Declare() | asks.Forfeit():
                if replaced := now.get(("plan", event.actor)):
                    replaced.sequel = entry
                now["plan", event.actor] = entry
            case did.Rolled(purpose="critical"):
                self._many.setdefault(("critical", event.who, event.against), []).append(entry)
            case did.Rolled():
                now[event.purpose, event.who, event.against] = entry
            case did.Judged():
                now["judged", event.who, event.against] = entry
                if event.barred == "fumble":
                    now["fumbled", event.who] = entry
            case did.Contested():
                now[event.kind, event.who, event.against] = entry
                self._many.setdefault((event.kind, event.who), []).append(entry)
            case did.Damaged():
                self._many.setdefault(("damaged", event.who), []).append(entry)
            case did.Moved(gait="walk"):
                so_far = self.walk(event.who)
                whole = joined_steps(so_far, event) if so_far else event
                now["walk", event.who] = Entry(entry.line, self.round, whole, entry.causes)
            case did.Lapsed(what="attack"):
                self._many.setdefault(("lapsed", event.who), []).append(entry)
            case did.StatusChanged():
                now[type(event),] = entry
            case did.Beleaguered():
                now.update({("group", member): entry for member in event.group})
            case did.Measured() | did.ChoiceAsked():
                now[type(event),] = entry
            case asks.Rule() | asks.Choose() | asks.Seal():
                now[type(event), event.actor] = entry
            case did.Healed() | did.Chased() | did.Disengaged() | did.Disarmed():
                now[type(event), event.who] = entry


def _lasting_key(event: Event) -> tuple[str, ...]:
    match event:
        case did.ConditionGained() | did.ConditionLost():
            return "effect", event.who, event.effect
        case did.StatSet():
            return "stat", event.who, event.stat
        case did.StatusChanged():
            return "status", event.who
        case did.Wielded():
            return "weapon", event.who
        case did.Disarmed():
            return "disarmed", event.who
        case did.Disengaged():
            return "disengaged", event.who
    return ()
