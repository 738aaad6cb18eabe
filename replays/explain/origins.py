"""Where a condition, a stat, a weapon or a position that an event mentions was last changed.

A log's links stay within a round, and such a change may be far older. So it is looked up by the
name that the event gives: the last change of that thing which no rewind has undone.
"""

from collections import deque
from collections.abc import Hashable, Iterable, Iterator

from msgspec.structs import replace

from affray.engine.state import State
from affray.events import commands as asks
from affray.events import consequences as did
from affray.events.commands import Event
from affray.replays.explain.causes import Entry, Playing
from affray.replays.story.changes import joined_steps

Found = Iterator[Entry | None]

# How many changes of one thing are remembered, to find the one that a rewind brings back.
_DEPTH = 16
# For each kind of lasting change, the fields that say what it changed.
_CHANGES: dict[type[Event], tuple[str, ...]] = {
    did.ConditionGained: ("who", "effect"),
    did.StatSet: ("who", "stat"),
    did.ItemsChanged: ("who", "item"),
    did.GroundChanged: ("at",),
    asks.Seal: ("actor",),
    **dict.fromkeys((did.StatusChanged, did.Wielded, did.Disarmed), ("who",)),
    **dict.fromkeys((did.OrdersChanged, did.Disengaged), ("who",)),
}
_DID_NOT_ARRIVE = ("immobile", "too_far", "held_off", "no_line", "no_path", "blocked", "queued")


class Origins:
    """Give `follow` each line. `state` is the fight's, as it is folded."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._changes: dict[Hashable, deque[Entry]] = {}
        self.open(Playing(0))

    def open(self, playing: Playing) -> None:
        self._playing = playing
        self._declared: dict[str, Entry] = {}
        self.walks: dict[str, Entry] = {}  # each one's steps so far in this round, as one
        self._halts: dict[str, Entry] = {}  # why its walk or its attack fell short
        self._placed: dict[str, Entry] = {}  # by the GM
        self._losses: dict[str, Entry] = {}  # each side's latest, and under "" anyone's

    def follow(self, entry: Entry) -> None:
        event = entry.event
        if fields := _CHANGES.get(kind := type(event)):
            key: tuple[object, ...] = kind, *[getattr(event, field) for field in fields]
            self._changes.setdefault(key, deque(maxlen=_DEPTH)).append(entry)
            if kind is did.StatusChanged and (who := self._state.combatants.get(event.who)):
                self._losses[who.side] = self._losses[""] = entry.alone()
        elif kind is did.Moved and event.gait == "walk":
            so_far = self.walks.get(event.who)
            whole = joined_steps(so_far.event, event) if so_far else event
            self.walks[event.who] = replace(entry, event=whole)
        elif kind is did.Moved and event.gait == "place":
            self._placed[event.who] = entry
        elif kind is did.TurnAsked:
            self.walks.pop(event.actor, None)
            self._halts.pop(event.actor, None)
        elif kind is did.Lapsed and event.what in ("walk", "attack"):
            self._halts[event.who] = entry
        elif kind in (asks.Declare, asks.Forfeit) and self._state.phase == "declare":
            if replaced := self._declared.get(event.actor):
                replaced.sequel = entry
            self._declared[event.actor] = entry

    def last(self, *what: Hashable) -> Entry | None:
        """The last change of, say, `(StatusChanged, who)`. It may be cut off from older causes."""
        changes = self._changes.get(what)
        while changes and changes[-1].playing.undone:
            changes.pop()
        if not changes:
            return None
        entry = changes[-1]
        return entry.alone() if entry.reaches_back and entry.playing is not self._playing else entry

    def _bare(self, *what: Hashable) -> Entry | None:
        """The last change, without its causes."""
        entry = self.last(*what)
        return entry and entry.alone()

    def _held(self, who: str) -> Iterable[str]:
        return self._state.combatants[who].conditions if who in self._state.combatants else ()

    def _conditions(self, who: str, trait: str) -> Found:
        """Where it gained each condition that has this trait, such as `immobile`."""
        for name in self._held(who):
            if getattr(self._state.rules.effects.get(name), trait, False):
                yield self.last(did.ConditionGained, who, name)

    def _terms(self, who: str, terms: Iterable[did.Term]) -> Found:
        for what, amount, _ in terms:
            if what in self._held(who):
                yield self._bare(did.ConditionGained, who, what)
            elif (stat := self._bare(did.StatSet, who, what)) and stat.event.value == abs(amount):
                yield stat

    def of(self, event: Event) -> Found:
        """The changes behind all that it mentions."""
        match event:
            case did.Rolled():
                yield from self._terms(event.who, event.terms)
                yield from self._terms(event.against, () if event.ability else event.needs)
                if event.purpose == "damage" and not event.ability:
                    yield self._bare(did.Wielded, event.who)
            case Event(who=who, against=against, guard=guard):  # type: ignore[misc]
                yield self._bare(did.Wielded, who)  # a ruleset's own verdict on an attack
                yield from self._terms(against, guard)
            case did.Lapsed():
                yield from self._of_lapse(event)
            case did.Skipped(rule="C1"):
                yield self.last(did.StatusChanged, event.who)
            case did.Skipped() | did.Compelled():
                yield self.last(did.ConditionGained, event.who, event.why)
            case did.ConditionLost():
                yield self._bare(did.ConditionGained, event.who, event.effect)
                if event.why == "not_standing":
                    yield self._bare(did.StatusChanged, event.who)
            case did.StatusChanged(status="down", rule="A9", rises=0):
                yield self._bare(did.StatusChanged, event.who)
            case did.StatusChanged(status="fled"):
                clear = self._bare(did.Disengaged, event.who)
                yield clear if clear and clear.playing.number == self._playing.number - 1 else None
            case did.Used():
                for name in self._held(event.who):
                    if event.ability in getattr(
                        self._state.rules.effects.get(name), "abilities", ()
                    ):
                        yield self.last(did.ConditionGained, event.who, name)
            case Event(against=against, helpless=True):  # type: ignore[misc]
                yield from self._conditions(against, "helpless")
            case did.Ordered():
                for who in event.last:
                    yield from self._conditions(who, "last")
            case did.GroundChanged():
                yield self.walks.get(event.who)
            case did.Unopened():
                yield self._bare(asks.Seal, event.who)
            case did.Shaken():
                yield self._losses.get(event.side)
            case did.Ended(why="last_standing"):
                yield self._losses.get("")
            case asks.Declare(by="bot"):
                yield self._bare(did.OrdersChanged, event.actor)

    def _of_lapse(self, lapse: did.Lapsed) -> Found:
        who, why, everyone = lapse.who, lapse.why, self._state.combatants
        if why == "not_standing":
            yield self.last(did.StatusChanged, who)
        elif why == "helpless":
            yield from self._conditions(who, "helpless")
        elif why == "target_gone":
            yield self._bare(did.StatusChanged, lapse.target)
        elif why == "used_up" and who in everyone and not lapse.ability:
            yield self._bare(did.ItemsChanged, who, everyone[who].weapon.ammo)
        elif why in ("natural_weapon", "already_disarmed", "weapon_dropped"):
            yield self._bare(did.Disarmed, lapse.target or who)
        elif why in ("no_door", "occupied"):
            yield self._bare(did.GroundChanged, self._state.declaration(who).to)
        elif why == "contest_lost":
            yield self._halts.get(who)
        elif why in _DID_NOT_ARRIVE:
            halt = self._halts.get(who)
            yield from (self.walks.get(who), halt if halt and halt.event.what == "walk" else None)
            yield from (self._placed.get(who), self._placed.get(lapse.target))
            yield from self._conditions(who, "immobile")
