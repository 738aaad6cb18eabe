"""A round's events as a story: one beat for each thing that a table would say aloud.

It leaves out the bookkeeping, joins a walker's steps, and tells a roll with what it came to.
"""

from typing import Literal, NamedTuple

from msgspec.structs import replace

from affray.events import commands as asks
from affray.events import consequences as did
from affray.events.commands import Event
from affray.events.text import inert
from affray.replays.story import blows
from affray.replays.story.sentences import said
from affray.replays.story.words import Names

Tone = Literal["plan", "plain", "quiet", "harm", "fall", "heal", "effect", "gm"]


class Beat(NamedTuple):
    line: int
    text: str
    tone: Tone = "plain"


_TONES: dict[type[Event], Tone] = {
    **dict.fromkeys((asks.Act, asks.Rule, did.Joined, did.StatSet, did.Rewound), "gm"),
    **dict.fromkeys((asks.Choose, did.Rolled, did.Moved, did.Wielded, did.Disengaged), "plain"),
    **dict.fromkeys((did.Contested, did.Judged, did.Measured, did.Beleaguered), "plain"),
    **dict.fromkeys((did.Lapsed, did.ConditionLost, did.Ordered, did.Chased), "quiet"),
    **dict.fromkeys((did.Disarmed, did.Robbed, did.ConditionGained), "effect"),
    **dict.fromkeys((did.Skipped, did.Unopened), "plan"),
    did.Damaged: "harm",
    did.Healed: "heal",
    did.StatusChanged: "fall",
}


def joined_steps(first: did.Moved, then: did.Moved) -> did.Moved:
    return replace(first, to=then.to, steps=first.steps + then.steps)


class Narrator:
    """Give it each event with `hear`, and `take` the beats at least once a round."""

    def __init__(self, name: Names) -> None:
        self._name = name
        self._beats: dict[int, Beat] = {}  # by line, in the order of telling
        self._plans: dict[str, Beat] = {}
        self._walks: dict[str, tuple[int, did.Moved]] = {}
        self._rolls: dict[tuple[str, str, str], list[tuple[int, did.Rolled]]] = {}

    def take(self) -> list[Beat]:
        beats = list(self._beats.values())
        self._beats, self._walks, self._rolls = {}, {}, {}
        return beats

    def open_plans(self) -> None:
        """Tell the declarations, which are held back until contest."""
        self._beats |= {plan.line: plan for plan in sorted(self._plans.values())}
        self._plans = {}

    def hear(self, line: int, event: Event) -> None:
        match event:
            case asks.Declare() | asks.Forfeit():
                self._plans[event.actor] = Beat(line, said(event, self._name), "plan")
            case did.PhaseChanged(phase="contest"):
                self.open_plans()
            case did.PhaseChanged():
                self._plans = {}
            case asks.Seal():
                self._plans.pop(event.actor, None)
            case did.Rolled():
                key = event.who, event.purpose, event.against
                self._rolls.setdefault(key, []).append((line, event))
                self._say(line, event)
            case did.Judged():
                self._judge(line, event)
            case did.Measured():
                self._measure(line, event)
            case did.Moved(gait="walk"):
                if event.who in self._walks:
                    line, earlier = self._walks[event.who]
                    event = joined_steps(earlier, event)
                self._walks[event.who] = line, event
                self._say(line, event)
            case did.ConditionLost(why="not_standing") | did.Lapsed(what="turn"):
                pass  # its fall has been told
            case _ if type(event) in _TONES:
                self._say(line, event)

    def _say(self, line: int, event: Event) -> None:
        self._beats[line] = Beat(line, said(event, self._name), _TONES[type(event)])

    def _judge(self, line: int, verdict: did.Judged) -> None:
        """In the place of its roll, so that the contests that the roll decided come after it."""
        extra = self._rolls.pop((verdict.who, "critical", verdict.against), [])
        for at, _ in extra:
            del self._beats[at]
        line, roll = self._rolls.pop((verdict.who, "combat", verdict.against), [(line, None)])[0]
        text = blows.judged(verdict, self._name, roll, [die for _, die in extra])
        self._beats[line] = Beat(line, inert(text))

    def _measure(self, line: int, verdict: did.Measured) -> None:
        kind = "free_" if verdict.free else ""
        attack = self._rolls.pop((verdict.who, f"{kind}attack", verdict.against), None)
        defense = self._rolls.pop((verdict.against, f"{kind}defense", verdict.who), None)
        if not attack or not (defense or verdict.passive):
            self._say(line, verdict)
            return
        if defense:
            del self._beats[defense[0][0]]
        at, roll = attack[0]
        text = blows.attacked(verdict, self._name, roll, defense[0][1] if defense else None)
        self._beats[at] = Beat(at, inert(text))
        self._beats[line] = Beat(line, inert(f"That is {blows.scaled(verdict)}."))
