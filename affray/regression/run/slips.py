"""Why a transcript stops fitting the rules.

A table that slips in its arithmetic goes on to roll the wrong die, or to fight with the fallen.
That is an error in the script, and its message should show the sum that led there.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from affray.engine.requests import first_request
from affray.events import consequences as did
from affray.events.commands import Choose, Declare, Event
from affray.events.errors import BadInput, Refused
from affray.replays.fight import Fight
from affray.replays.story.narrator import Narrator
from affray.replays.story.words import Cast
from affray.scenarios import ScriptedRound
from affray.scenarios.spelling import referred

_MOST_TOLD = 5
_LISTED = re.compile(r"rounds\.\d+\.(?:dice|choose)\.(.+)", re.DOTALL)
_OPPOSED = ("attack", "defense", "free_attack", "free_defense")


def behind(error: BadInput | Refused, fight: Fight, scripted: ScriptedRound, since: int) -> str:
    """The sentences behind an error in a round that began after line `since`, if any help."""
    state = fight.state
    if isinstance(error, BadInput):
        if listed := _LISTED.fullmatch(error.place):
            return _doings(fight, listed[1], since)
        if not state.ended or len(fight.lines) > since or state.ended.why == "gm":
            return ""
        if state.ended.why == "max_rounds":
            return "Or raise `max_rounds` in `rules`, which ended it (C9)."
        return _fall(fight, None)
    if (request := first_request(state)) and request.kind == "choose":
        return _doings(fight, request.actor, since)
    if error.code in ("cannot_act", "bad_target"):
        for actor, declaration in scripted.declare.items():
            for reference in actor, *declaration.targets:
                who = state.combatants.get(referred(reference, state.combatants))
                if who and who.status == "down" and f" {who.id} cannot " in error.message:
                    return _fall(fight, who.id)
    return ""


def _doings(fight: Fight, who: str, since: int) -> str:
    events = fight.events[since:]
    has_rolled = any(isinstance(event, did.Rolled) and event.who == who for event in events)

    def is_own(event: Event) -> bool:
        match event:
            case Declare() if event.declaration.targets and has_rolled:
                return False  # the roll says as much
            case Declare() | Choose():
                return event.actor == who
            case did.Measured():
                return who in (event.who, event.against)
            case did.Rolled():
                return event.who == who or (event.against == who and event.purpose in _OPPOSED)
            case did.Judged() | did.Contested() | did.Lapsed() | did.StatusChanged():
                return event.who == who
        return False

    told = _told(fight, events, is_own)
    return told and f"In this round: {told}"


def _fall(fight: Fight, who: str | None) -> str:
    """The blows that felled `who`, or with None the last to fall."""
    events: list[Event] = []
    for event in _backward(fight):
        if events and isinstance(event, did.PhaseChanged) and event.phase == "declare":
            told = _told(fight, events[::-1], partial(_strikes, who))
            return f"In round {event.round}: {told}"
        if events:
            events.append(event)
        elif isinstance(event, did.StatusChanged) and who in (None, event.who):
            events, who = [event], event.who
    return ""


def _backward(fight: Fight) -> Iterator[Event]:
    """The log from its end, without what was rewound."""
    events = fight.events
    index = len(events)
    while index:
        yield (event := events[index - 1])
        index = event.line if isinstance(event, did.Rewound) else index - 1


def _strikes(who: str | None, event: Event) -> bool:
    match event:
        case did.Rolled() if event.purpose.endswith("defense"):
            return event.who == who
        case did.Rolled() | did.Judged() | did.Measured():
            return event.against == who
        case did.Damaged() | did.StatusChanged():
            return event.who == who
    return False


def _told(fight: Fight, events: Iterable[Event], is_wanted: Callable[[Event], bool]) -> str:
    narrator = Narrator(Cast(fight.state))
    for line, event in enumerate(filter(is_wanted, events)):
        narrator.hear(line, event)
        narrator.open_plans()
    return " ".join(beat.text for beat in narrator.take()[-_MOST_TOLD:])
