"""A round's events as a story: one beat for each thing that a table would say aloud.

It leaves out the bookkeeping, tells a roll with what it came to, and joins what belongs together:
a walker's steps, the blows that land at once, and a crowd that does one thing.
"""

from collections.abc import Hashable
from typing import Literal, NamedTuple

from msgspec.structs import replace

from affray.events import commands as asks
from affray.events import consequences as did
from affray.events.commands import Event
from affray.events.text import inert
from affray.replays.story import blows, changes
from affray.replays.story.sentences import said
from affray.replays.story.words import Names, listed, number

Tone = Literal["plan", "plain", "quiet", "harm", "fall", "heal", "effect", "gm"]


class Beat(NamedTuple):
    """`line` is that of the first event in it."""

    line: int
    text: str
    tone: Tone = "plain"


_TONES: dict[type[Event], Tone] = {
    **dict.fromkeys(
        (asks.Act, asks.Concede, asks.Rule, did.Joined, did.StatSet, did.Rewound), "gm"
    ),
    **dict.fromkeys((asks.Choose, did.Rolled, did.Moved, did.Wielded, did.Disengaged), "plain"),
    **dict.fromkeys((did.Contested, did.Judged, did.Measured, did.Beleaguered), "plain"),
    **dict.fromkeys((did.Lapsed, did.ConditionLost, did.Ordered, did.Chased), "quiet"),
    **dict.fromkeys((did.Disarmed, did.Robbed, did.ConditionGained), "effect"),
    **dict.fromkeys((asks.Declare, asks.Forfeit, did.Skipped, did.Unopened), "plan"),
    did.Damaged: "harm",
    did.Healed: "heal",
    did.StatusChanged: "fall",
}
_CROWD = 3  # so many who do the same are told as one

Lines = list[tuple[int, Event]]


def joined_steps(first: did.Moved, then: did.Moved) -> did.Moved:
    return replace(first, to=then.to, steps=first.steps + then.steps)


class Narrator:
    """Give it each event with `hear`, and `take` the beats at least once a round."""

    def __init__(self, name: Names) -> None:
        self._name = name
        self._told: dict[int, Event | Beat] = {}  # by line, in the order of telling
        self._plans: dict[str, tuple[int, Event]] = {}
        self._walks: dict[str, tuple[int, did.Moved]] = {}
        self._rolls: dict[tuple[str, str, str], list[tuple[int, did.Rolled]]] = {}

    def open_plans(self) -> None:
        """Tell the declarations, which are held back until contest."""
        self._told.update(sorted(self._plans.values(), key=lambda plan: plan[0]))
        self._plans = {}

    def hear(self, line: int, event: Event) -> None:
        if type(event) not in _TONES and not isinstance(event, did.PhaseChanged | asks.Seal):
            return
        match event:
            case asks.Declare() | asks.Forfeit():
                self._plans[event.actor] = line, event
            case did.PhaseChanged(phase="contest"):
                self.open_plans()
            case did.PhaseChanged():
                self._plans = {}
            case asks.Seal():
                self._plans.pop(event.actor, None)
            case did.Rolled():
                key = event.who, event.purpose, event.against
                self._rolls.setdefault(key, []).append((line, event))
                self._told[line] = event
            case did.Judged():
                self._judge(line, event)
            case did.Measured():
                self._measure(line, event)
            case did.Moved(gait="walk"):
                if event.who in self._walks:
                    line, earlier = self._walks[event.who]
                    event = joined_steps(earlier, event)
                self._walks[event.who] = line, event
                self._told[line] = event
            case did.ConditionLost(why="not_standing" | "gm") | did.Lapsed(what="turn"):
                pass  # the fall or the act has been told
            case _:
                self._told[line] = event

    def _judge(self, line: int, verdict: did.Judged) -> None:
        """In the place of its roll, so that the contests that the roll decided come after it."""
        extra = self._rolls.pop((verdict.who, "critical", verdict.against), [])
        for at, _ in extra:
            del self._told[at]
        line, roll = self._rolls.pop((verdict.who, "combat", verdict.against), [(line, None)])[0]
        text = blows.judged(verdict, self._name, roll, [die for _, die in extra])
        self._told[line] = Beat(line, inert(text))

    def _measure(self, line: int, verdict: did.Measured) -> None:
        kind = "free_" if verdict.free else ""
        attack = self._rolls.pop((verdict.who, f"{kind}attack", verdict.against), None)
        defense = self._rolls.pop((verdict.against, f"{kind}defense", verdict.who), None)
        if not attack or not (defense or verdict.passive):
            self._told[line] = verdict
            return
        if defense:
            del self._told[defense[0][0]]
        at, roll = attack[0]
        text = blows.attacked(verdict, self._name, roll, defense[0][1] if defense else None)
        self._told[at] = Beat(at, inert(text))
        margin = number(verdict.total - verdict.opposed)
        self._told[line] = Beat(line, inert(f"A margin of {margin} is {blows.scaled(verdict)}."))

    def take(self) -> list[Beat]:
        told, self._told, self._walks, self._rolls = self._told, {}, {}, {}
        beats: list[Beat] = []
        alike: dict[Hashable, Lines] = {}  # within a run of events of one type
        kind = None
        for line, item in told.items():
            if type(item) is not kind:
                beats += self._joined(alike)
                alike, kind = {}, type(item)
            if isinstance(item, Beat):
                beats.append(item)
            else:
                alike.setdefault(_likeness(item) or line, []).append((line, item))
        return beats + self._joined(alike)

    def _joined(self, alike: dict[Hashable, Lines]) -> list[Beat]:
        name, beats = self._name, []
        for (line, first), *others in alike.values():
            tone = _TONES[type(first)]
            if isinstance(first, did.Damaged):
                hurts = [first, *(e for _, e in others if isinstance(e, did.Damaged))]
                beats.append(Beat(line, inert(changes.damaged(hurts, name)), tone))
            elif len(others) + 1 >= _CROWD:
                rest = listed(
                    name(getattr(e, "who", "") or getattr(e, "actor", "")) for _, e in others
                )
                too = "Likewise for" if isinstance(first, did.Lapsed) else "So do"
                beats.append(Beat(line, f"{said(first, name)} {too} {inert(rest)}.", tone))
            else:
                beats += [Beat(at, said(e, name), tone) for at, e in [(line, first), *others]]
        return sorted(beats)


def _likeness(event: Event) -> Hashable:
    """What the events that can be told as one have in common."""
    match event:
        case asks.Declare():
            return event.declaration, event.declaration.defend is True  # which equals 1
        case did.Damaged():
            return (event.who,)
        case did.Moved(gait="walk"):
            return event.other, event.steps, event.to
        case did.Lapsed(what="attack", why="too_far" | "target_gone"):
            return event.why, event.target
        case did.StatusChanged(status="down" | "fled"):
            return event.status, event.rule
    return None
