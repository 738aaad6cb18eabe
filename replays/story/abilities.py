"""Abilities, items and morale, in words."""

from affray.engine.kit.options import NONE
from affray.engine.telling.words import counted, plain, some, square
from affray.events import consequences as did
from affray.events.commands import Choose
from affray.replays.story.words import Wording

MOST_NAMED = 8

_MOMENTS = {
    "starts": "as the fight starts",
    "round_starts": "at the start of the round",
    "enters": "as it enters",
    "targeted": "as it is targeted",
    "attacks": "as it attacks",
    "attacked": "as it is attacked",
    "hits": "by the hit",
    "kills": "by the kill",
    "ends": "as its time runs out",
    "about_to_be_wounded": "as it is about to be wounded",
    "wounds": "by the wound",
    "wounded": "as it is wounded",
    "falls": "as it falls",
    "first_loss": "by its side's first loss",
    "half_lost": "by the loss of half its side",
    "round_ends": "at the end of the round",
}


def used(event: did.Used, name: Wording) -> str:
    who, ability = name(event.who), plain(event.ability)
    whom = some(event.targets, name, MOST_NAMED)
    is_own = event.targets == (event.who,)
    if event.when == "enters":
        text = f"{who} sets off {ability}"
    elif event.when != "used":
        text = f"{who}'s {ability} is set off {_MOMENTS.get(event.when, 'by itself')}"
        text += "" if is_own else f", for {whom}"
    elif event.at:
        text = f"{who}'s {ability}, aimed at {square(event.at)}, catches {whom}"
    else:
        text = f"{who} uses {ability}" + ("" if is_own or not event.targets else f" on {whom}")
    if event.left is None:
        return f"{text}."
    return f"{text} ({counted(event.left, 'use') if event.left else 'no uses'} left)."


def offer(asked: did.ChoiceAsked, name: Wording) -> str:
    """An optional ability, with any blow that it would be for."""
    source = f" from {name(asked.against)}" if asked.against else ""
    return plain(asked.ability) + (f", for {asked.amount} damage{source}" if asked.amount else "")


def decided(choice: Choose, asked: did.ChoiceAsked, name: Wording) -> str:
    whether = "not to" if choice.answer == NONE else "to"
    default = ", by default" if choice.by == "default" else ""
    return f"{name(choice.actor)} chooses {whether} use {offer(asked, name)}{default}."


def damage_adjusted(event: did.DamageAdjusted, name: Wording) -> str:
    who, ability = name(event.who), plain(event.ability)
    if event.how == "saved":
        return f"{who}'s save halves {ability}'s {event.was} damage, to {event.amount}."
    if event.how != "prevented":
        whose = f"{who if event.how == 'worsened' else name(event.source)}'s {ability}"
        return f"{whose} makes {event.was} damage to {who} into {event.amount}."
    blow = f"{event.was} damage" + (f" from {name(event.source)}" if event.source else "")
    if event.amount:
        return f"{who}'s {ability} cuts {blow} to {event.amount}."
    return f"{who}'s {ability} stops all {blow}."


def side_changed(event: did.SideChanged, name: Wording) -> str:
    if not event.charmer:
        return f"{name(event.who)} is back on the side of {event.side}."
    return f"{name(event.who)} goes over to {event.side}, and obeys {name(event.charmer)}."


def zone_changed(event: did.ZoneChanged, name: Wording) -> str:
    what = f"zone of {plain(event.effect)}"
    if not event.squares:
        return f"A {what} is gone{f' ({plain(event.ability)})' if event.ability else ''}."
    first, last = square(min(event.squares)), square(max(event.squares))
    where = first if first == last else f"{len(event.squares):,} squares, from {first} to {last}"
    if event.follows and event.rule == "C5":
        return f"The {what} moves with {name(event.follows)}, and covers {where}."
    until = "" if name.outlasts(event.last) else f", until round {event.last} ends"
    return f"A {what} covers {where}{until}."


def scarred(event: did.Scarred, name: Wording) -> str:
    if not event.scars:
        return f"{name(event.who)} has no wound left that it cannot regenerate."
    return f"{name(event.who)} cannot regenerate {event.scars} of its damage."


def shaken(event: did.Shaken, name: Wording) -> str:
    how = "The first loss for" if event.when == "first_loss" else "Half or more are lost for"
    return f"{how} {event.side}: {event.lost:,} of {event.size:,}."


def items_changed(event: did.ItemsChanged, name: Wording) -> str:
    who, item, change = name(event.who), plain(event.item), event.count - event.was
    if change > 0:
        return f"{who} gains {so_many(change, item)}, and has {event.count:,}."
    verb = "loses" if event.rule == "C12" else "uses up"
    left = f"{event.count:,}" if event.count else "none"
    return f"{who} {verb} {so_many(-change, item)}, and has {left} left."


def so_many(count: int, item: str) -> str:
    return f"1 {item}" if count == 1 else f"{count:,} × {item}"
