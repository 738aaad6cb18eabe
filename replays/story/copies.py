"""The events of a player's copy, in words. They say only what the copy has."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from affray.engine.hiding.standins import filled
from affray.engine.telling.teller import Has
from affray.engine.telling.words import listed, plain, square
from affray.events import consequences as did
from affray.events.commands import Act, Event
from affray.events.errors import BadInput
from affray.replays.story import changes, rolls
from affray.replays.story.words import Wording


def partial(event: did.Partial, name: Wording) -> str:
    try:
        whole = filled(event)
    except ValueError as error:
        raise BadInput(str(error)) from None
    tell = _SENTENCES.get(type(whole)) or name.teller_for(whole).partial_sentences[type(whole)]
    return tell(whole, event.shown.__contains__, name)


def outlined(event: did.Outlined, name: Wording) -> str:
    seen = event.outline
    who = name(seen.id)
    if event.why == "joined":
        health = "" if seen.health == "unhurt" else f", {seen.health}"
        return f"{seen.name or seen.id} joins {seen.side} at {square(seen.at)}{health}."
    if event.why == "restored":
        state = seen.health if seen.status == "standing" else seen.status
        return f"{who} is as before: {state}, at {square(seen.at)}."
    if event.why == "weapon":
        return f"{who} has the {seen.weapon.name} in hand."
    if event.why == "status":
        return f"{who} is down, and still stirs."
    return f"{who} is {seen.health}." if seen.health != "down" else f"{who} has no hit points left."


def learned(event: did.Learned, name: Wording) -> str:
    names = dict.fromkeys(map(plain, (*event.abilities, *event.effects)))
    return f"The rules of {listed(names)} are now known."


def _damaged(blow: did.Damaged, has: Has, name: Wording) -> str:
    wound = f"{blow.amount} damage" if has("amount") else "a mortal blow"
    return f"{name(blow.who)} takes {wound}{changes.coming_from(blow, name)}."


def _healed(event: did.Healed, has: Has, name: Wording) -> str:
    if event.rule == "A9":
        return f"{name(event.who)} regenerates up to {event.amount} hp."
    return f"{name(event.who)} gets {event.amount} hp of healing{changes.coming_from(event, name)}."


def _wielded(event: did.Wielded, has: Has, name: Wording) -> str:
    return changes.wielded(replace(event, slot=-(event.weapon == "unarmed")), name)


def _stepped_in(act: Act, has: Has, name: Wording) -> str:
    return "The GM steps in." if act.author == "GM" else f"{act.author}, as GM, steps in."


_SENTENCES: dict[type[Event], Callable[[Any, Has, Wording], str]] = {
    Act: _stepped_in,
    did.ChoiceAsked: lambda e, has, name: f"{name(e.actor)} has a choice to make.",
    did.Rolled: lambda e, has, name: rolls.rolled(e, name, has_total=has("total")),
    did.Damaged: _damaged,
    did.Healed: _healed,
    did.StatusChanged: lambda e, has, name: f"{name(e.who)} goes down.",
    did.Wielded: _wielded,
    did.Disarmed: lambda e, has, name: changes.disarmed(e, name),
    did.Robbed: lambda e, has, name: changes.robbed(e, name),
    did.Ordered: lambda e, has, name: f"The order of turns is {listed(map(name, e.order))}.",
}
