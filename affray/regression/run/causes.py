"""Why a transcript stops fitting the rules.

A table that slips in its arithmetic goes on to roll the wrong die, or to fight with the fallen.
That is an error in the script, and its message should show the sum that led there.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

from affray.engine.commands.requests import first_request
from affray.events import consequences as did
from affray.events.commands import Choose, Declare, Event
from affray.events.errors import BadInput, Refused
from affray.replays.fight import Fight
from affray.replays.standing import standing_events
from affray.replays.story.narrator import Narrator
from affray.replays.story.words import Cast
from affray.scenarios import ScriptedRound
from affray.scenarios.spelling import referred

_MOST_TOLD = 5
_LISTED = re.compile(r"rounds\.\d+\.(?:dice|choose)\.(.+)", re.DOTALL)


def cause_of(error: BadInput | Refused, fight: Fight, scripted: ScriptedRound, since: int) -> str:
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
        for actor, declarations in scripted.declare.items():
            for reference in actor, *(who for one in declarations for who in one.targets):
                who = state.combatants.get(referred(reference, state.combatants))
                if who and who.status == "down" and f" {who.id} cannot " in error.message:
                    return _fall(fight, who.id)
    return ""


def _doings(fight: Fight, who: str, since: int) -> str:
    events = fight.events[since:]
    has_rolled = any(isinstance(event, did.Rolled) and event.who == who for event in events)
    is_asked = getattr(fight.state.asked, "actor", "") == who

    def is_own(event: Event) -> bool:
        match event:
            case Declare() if event.declaration.targets and has_rolled:
                return False  # the roll says as much
            case Declare() | Choose():
                return event.actor == who
            case did.Lapsed() | did.StatusChanged() | did.Used():
                return event.who == who
        return who in _parties(event)[: 2 if has_rolled or is_asked else 1]

    told = _told(fight, events, is_own)
    return told and f"In this round: {told}"


def _parties(event: Event) -> tuple[str, ...]:
    """Of a roll, or of what a ruleset makes of one: who rolled, and against whom."""
    who, against = getattr(event, "who", None), getattr(event, "against", None)
    return () if who is None or against is None else (who, against)


def _fall(fight: Fight, who: str | None) -> str:
    """The blows that felled `who`, or with None the last to fall."""
    for number, playing in reversed(standing_events(fight.events).items()):
        events = [event for _, event in playing]
        while events:
            if isinstance(last := events[-1], did.StatusChanged) and who in (None, last.who):
                return f"In round {number}: {_told(fight, events, _strikes(last.who, events))}"
            events.pop()
    return ""


def _strikes(who: str | None, events: Sequence[Event]) -> Callable[[Event], bool]:
    """Whether an event is a part of an attack on `who`, of which its own roll may be one."""
    answers = {
        id(later)
        for earlier, later in pairwise(e for e in events if isinstance(e, did.Rolled))
        if earlier.against == who and _parties(later) == (who, earlier.who)
    }

    def is_part(event: Event) -> bool:
        if isinstance(event, did.Damaged | did.StatusChanged):
            return event.who == who
        return id(event) in answers or _parties(event)[1:] == (who,)

    return is_part


def _told(fight: Fight, events: Iterable[Event], is_wanted: Callable[[Event], bool]) -> str:
    narrator = Narrator(Cast(fight.state), every_line=True)
    for line, event in enumerate(filter(is_wanted, events)):
        narrator.hear(line, event)
        narrator.open_plans()
    return " ".join(beat.text for beat in narrator.take()[-_MOST_TOLD:])
