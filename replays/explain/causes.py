"""Which lines of a log led to which. It matches events up, and plays no rule."""

from collections import deque
from collections.abc import Hashable, Iterable, Iterator

from msgspec import Struct

from affray.events import commands as asks
from affray.events import consequences as did
from affray.events.commands import Event

# How many changes of one thing are remembered, to find the one that a rewind brings back.
_DEPTH = 16


class Entry(Struct, eq=False):
    """A line. `sequel` is what came of it, or for a declaration the one that replaced it."""

    line: int
    round: int
    event: Event
    causes: tuple["Entry", ...] = ()
    sequel: "Entry | None" = None

    def alone(self) -> "Entry":
        """Without its own causes, so that a trace does not run back through the whole fight."""
        return Entry(self.line, self.round, self.event)


Found = Iterable[Entry | None]


class Causes:
    """Give it a log's events in order."""

    def __init__(self) -> None:
        self.round = 0
        self._now: dict[Hashable, Entry] = {}  # this round's
        self._many: dict[Hashable, list[Entry]] = {}
        self._lasting: dict[Hashable, deque[Entry]] = {}
        self._command: Entry | None = None

    def enter(self, line: int, event: Event) -> Entry:
        if isinstance(event, did.PhaseChanged) and event.phase == "declare":
            self.round, self._now, self._many = event.round, {}, {}
        causes = tuple([cause for cause in self._causes(event) if cause])
        entry = Entry(line, self.round, event, causes)
        self._keep(entry)
        return entry

    def last(self, *what: str) -> Entry | None:
        """The last change, not since undone, to such as ("status", who)."""
        changes = self._lasting.get(what)
        return changes[-1] if changes else None

    def _keep(self, entry: Entry) -> None:
        event, now = entry.event, self._now
        if isinstance(event, asks.Command):
            self._command = entry
        match event:
            case asks.Declare() | asks.Forfeit():
                if replaced := now.get(("plan", event.actor)):
                    replaced.sequel = entry
                now["plan", event.actor] = entry
            case asks.Rule():
                now["ruling", event.actor] = entry
            case did.ChoiceAsked():
                now["asked"] = entry
            case asks.Choose():
                now["chosen", event.actor] = entry
            case did.Rolled(purpose="critical"):
                self._many.setdefault(("critical", event.who, event.against), []).append(entry)
            case did.Rolled():
                now[event.purpose, event.who, event.against] = entry
            case did.Contested():
                now[event.kind, event.who, event.against] = entry
                self._many.setdefault((event.kind, event.who), []).append(entry)
            case did.Judged():
                now["judged", event.who, event.against] = entry
                if event.barred == "fumble":
                    now["fumbled", event.who] = entry
                self._lead_to(entry, event.who, did.Rolled)
            case did.Measured():
                now["measured"] = entry
                self._lead_to(entry, "", did.Rolled)
            case did.Damaged():
                self._many.setdefault(("damaged", event.who), []).append(entry)
                self._lead_to(entry, event.source, did.Judged, did.Measured, did.Rolled)
            case did.Healed():
                now["healed", event.who] = entry
            case did.Moved(gait="walk"):
                now["walk", event.who] = entry
            case did.Beleaguered():
                now.update({("group", member): entry for member in event.group})
            case did.Chased() | did.Disengaged() | did.Disarmed():
                now[type(event), event.who] = entry
            case did.Rewound():
                for changes in self._lasting.values():
                    while changes and changes[-1].line > event.line:
                        changes.pop()
        if key := _lasting_key(event):
            self._lasting.setdefault(key, deque(maxlen=_DEPTH)).append(entry)
            if isinstance(event, did.ConditionGained):
                self._lasting.setdefault(("effects", event.who), deque(maxlen=_DEPTH)).append(entry)

    @staticmethod
    def _lead_to(entry: Entry, who: str, *kinds: type[Event]) -> None:
        for cause in entry.causes:
            if isinstance(cause.event, kinds) and who in ("", getattr(cause.event, "who", "")):
                cause.sequel = entry

    def _causes(self, event: Event) -> Found:
        now = self._now.get
        match event:
            case did.Rolled():
                return self._of_roll(event)
            case did.Judged():
                return self._of_judgement(event)
            case did.Measured():
                kind = "free_" if event.free else ""
                return (
                    now((f"{kind}attack", event.who, event.against)),
                    now((f"{kind}defense", event.against, event.who)),
                    now(("plan", event.against)),
                    *self._behind(event.against, event.passive),
                )
            case did.Contested():
                theirs = now(("combat", event.against, event.who))
                resisted = now(("resist", event.against, event.who))
                return now(("combat", event.who, event.against)), theirs or resisted
            case did.Damaged() | did.Healed() | did.Disarmed() | did.Robbed():
                return self._of_blow(event.source, event.who, event.cause)
            case did.ConditionGained():
                return self._of_blow(event.source, event.who, event.cause)
            case did.Moved():
                return self._of_move(event)
            case did.Lapsed():
                return self._of_lapse(event)
            case did.ChoiceAsked() | asks.Choose():
                return self._of_choice(event)
        return self._of_the_rest(event)

    def _of_the_rest(self, event: Event) -> Found:
        now = self._now.get
        if getattr(event, "rule", "") == "C12":
            return (self._command,)
        match event:
            case did.StatusChanged(status="down"):
                by_gm = self._command and isinstance(self._command.event, asks.Act)
                return *self._many.get(("damaged", event.who), ()), self._command if by_gm else None
            case did.StatusChanged(status="standing"):
                return (now(("healed", event.who)),)
            case did.StatusChanged():
                clear = self.last("disengaged", event.who)
                just = clear and clear.round == self.round - 1
                return now(("plan", event.who)), clear.alone() if clear and just else None
            case did.Skipped(rule="C1"):
                return (self.last("status", event.who),)
            case did.Skipped():
                return (self.last("effect", event.who, event.why),)
            case did.ConditionLost():
                fell = self._past("status", event.who) if event.why == "not_standing" else None
                return self._past("effect", event.who, event.effect), fell
            case did.Wielded(how="fallback"):
                return (now((did.Disarmed, event.who)),)
            case did.Wielded() | did.Chased():
                return (now(("plan", event.who)),)
            case did.Disengaged():
                return self._many.get(("disengage", event.who), ())
            case did.Beleaguered():
                return [now(("plan", member)) for member in event.group]
            case did.Ordered():
                return [self._past("effects", who) for who in event.last]
            case did.Restored():
                return (self._command,)
            case asks.Rule():
                return (now(("plan", event.actor)),)
        return ()

    def _past(self, *what: str) -> Entry | None:
        entry = self.last(*what)
        return entry.alone() if entry else None

    def _behind(self, who: str, terms: Iterable[did.Term]) -> Iterator[Entry | None]:
        """The conditions, and the GM's changes of stats, that went into a sum."""
        if self._lasting:
            for what, _, _ in terms:
                yield self._past("effect", who, what) or self._past("stat", who, what)

    def _of_roll(self, roll: did.Rolled) -> Found:
        now = self._now.get
        if roll.purpose in ("damage", "free_damage"):
            return (now("measured"),)
        if roll.purpose == "critical":
            return (now(("combat", roll.who, roll.against)),)
        found = [*self._behind(roll.who, roll.terms)]
        if roll.purpose in ("harm", "free_attack"):
            return [*found, self._comeback(roll.who)]
        for what, _, rule in roll.terms:
            if (what, rule) == ("retreat", "G11"):
                found.append(now(("plan", roll.against)))
            elif (what, rule) == ("beleaguer", "G9") and (group := now(("group", roll.who))):
                found.append(group.alone())
        return [*found, now(("plan", roll.who))]

    def _comeback(self, who: str) -> Entry | None:
        """What let a defender strike back: its choice of a reaction, or the attack it countered."""
        attack = self._now.get("measured")
        choice = self._now.get(("chosen", who))
        return choice if choice and attack and choice.line > attack.line else attack

    def _of_judgement(self, verdict: did.Judged) -> Found:
        now, who, other = self._now.get, verdict.who, verdict.against
        return (
            now(("combat", who, other)),
            now(("plan", other)) if len(verdict.armor) > 1 else None,
            now(("interpose", other, who)) if verdict.barred == "fended_off" else None,
            *self._behind(other, verdict.armor),
            *self._many.get(("critical", who, other), ()),
        )

    def _of_blow(self, source: str, victim: str, cause: did.Cause) -> Found:
        now = self._now.get
        match cause:
            case "gm":
                return (self._command,)
            case "ruled":
                return now(("plan", source)), now(("ruling", source))
            case "maneuver":
                return (now(("maneuver", source, victim)),)
            case "fumble":
                return (now(("fumbled", source)),)
            case "combat" | "critical":
                return (now(("judged", source, victim)),)
            case "reaction":
                return (now(("harm", source, victim)) or self._comeback(source),)
        purpose = "free_damage" if cause == "free_attack" else "damage"
        return now("measured"), now((purpose, source, victim))

    def _of_move(self, move: did.Moved) -> Found:
        now = self._now.get
        match move.gait:
            case "walk":
                return (now(("plan", move.who)),)
            case "set_back":
                return (now(("interpose", move.other, move.who)),)
            case "force":
                return (now(("chosen", move.other)),)
            case "follow":
                return (now(("chosen", move.who)),)
            case "disengage":
                return (now((did.Disengaged, move.who)),)
            case "run":
                return (now((did.Chased, move.who)),)
            case "close":
                return (now("measured"),)
        return (self._command,)

    def _of_choice(self, event: did.ChoiceAsked | asks.Choose) -> Found:
        now = self._now.get
        if isinstance(event, asks.Choose):
            return (now("asked"),)
        if event.purpose == "force":
            pair = event.actor, event.against
            return (now(("force", *pair)) or now(("force", *reversed(pair))),)
        return (now((did.Chased, event.against) if event.purpose == "follow" else "measured"),)

    def _of_lapse(self, lapse: did.Lapsed) -> Iterator[Entry | None]:
        now, who, target = self._now.get, lapse.who, lapse.target
        if lapse.rule == "C12":
            yield self._command
        elif lapse.rule.startswith(("G7", "G13", "G14")):
            yield now(("maneuver", who, target)) or now(("judged", who, target))
        elif lapse.rule.startswith(("S5", "S6", "S8")):
            yield now("measured")
        yield now(("plan", who))
        if lapse.why == "not_standing":
            yield self.last("status", who)
        elif lapse.why == "target_gone":
            yield self._past("status", target)
        elif lapse.why == "immobile":
            yield self._past("effects", who)
        elif lapse.why in ("too_far", "held_off"):
            yield now(("walk", who))
        elif lapse.what == "disengage":
            yield from self._many.get(("disengage", who), ())


def _lasting_key(event: Event) -> tuple[str, ...]:
    match event:
        case did.ConditionGained():
            return "effect", event.who, event.effect
        case did.StatSet():
            return "stat", event.who, event.stat
        case did.StatusChanged():
            return "status", event.who
        case did.Disengaged():
            return "disengaged", event.who
    return ()
