"""Any event as one sentence."""

import re
from collections.abc import Callable
from typing import Any

from affray.engine.state import State
from affray.events import commands as asks
from affray.events import consequences as did
from affray.events.commands import Event
from affray.events.errors import BadInput, quoted
from affray.events.text import inert
from affray.replays.story import blows, changes, orders
from affray.replays.story.words import (
    Names,
    called,
    counted,
    die_name,
    listed,
    number,
    square,
    stat_name,
)

_MOST_NAMED = 8
_STAGES = {"declare": "declare", "seal": "seal a declaration", "open": "open a seal"}
_CHOICES = {
    "force": "where to push {}",
    "follow": "whether to follow {}",
    "reaction": "a reaction against {}",
}


def sentence(event: Event, state: State | None = None) -> str:
    """An event in a table's words, on one line that is safe to print.

    With any `state` of its fight, combatants go by their names and not their ids.
    """
    if type(event) not in _SENTENCES:
        raise BadInput(f"{quoted(event)} is not an event; give one of `fight.events`")
    everyone = state.combatants if state else {}
    return said(event, lambda who: called(who, everyone[who].name if who in everyone else ""))


def said(event: Event, name: Names) -> str:
    return inert(_SENTENCES[type(event)](event, name))


def ending(state: State) -> str:
    """How the fight ended, or how far it has come."""
    if state.ended:
        return sentence(state.ended)
    if state.phase != "declare":
        return f"The fight goes on, in the {state.phase} phase of round {state.round}."
    if not state.rounds:
        return "No round has been fought yet."
    return f"The fight goes on after {counted(state.rounds, 'round')}."


def _start(event: asks.Start, name: Names) -> str:
    sides = listed(dict.fromkeys(sheet.side for sheet in event.roster))
    return f"A fight begins between {sides}, under the {event.ruleset} rules."


def _ended(event: did.Ended, name: Names) -> str:
    result = "A draw" if event.winner is None else f"Victory for {event.winner}"
    why = {"gm": ", by the GM's word", "max_rounds": ", which is the limit"}.get(event.why, "")
    if event.winner is None and not why:
        why = ", as nobody is left standing"
    return f"{result} after {counted(event.rounds, 'round')}{why}."


def _phase_changed(event: did.PhaseChanged, name: Names) -> str:
    if event.phase == "declare":
        return f"Round {event.round} begins."
    if event.phase == "ended":
        return "The fighting stops."
    return f"Round {event.round} goes to {event.phase}."


def _declarations_asked(event: did.DeclarationsAsked, name: Names) -> str:
    if not event.actors:
        return "Nobody is able to declare."
    many = len(event.actors) > _MOST_NAMED
    who = counted(len(event.actors), "combatant") if many else listed(map(name, event.actors))
    return f"The fight waits for {who} to {_STAGES[event.stage]}."


def _choice_asked(event: did.ChoiceAsked, name: Names) -> str:
    what = _CHOICES.get(event.purpose, "what to do about {}").format(name(event.against))
    return f"{name(event.actor)} may choose {what}: {listed(event.options, 'or')}."


def _choose(event: asks.Choose, name: Names) -> str:
    default = ", by default" if event.by == "default" else ""
    return f"{name(event.actor)} chooses {orders.answer(event.answer)}{default}."


def _roll(event: asks.Roll, name: Names) -> str:
    if not event.faces:
        return f"{name(event.actor)}'s roll is left to the seed."
    return f"{name(event.actor)}'s roll is entered as {listed(map(str, event.faces))}."


def _rule(event: asks.Rule, name: Names) -> str:
    does = orders.deeds(event.does, name) if event.does else "nothing"
    return f"The GM rules on {name(event.actor)}'s action: {does}."


def _ordered(event: did.Ordered, name: Names) -> str:
    last = set(event.last)
    turns = (name(who) + (" (made to go last)" if who in last else "") for who in event.order)
    return f"The order of turns is {listed(turns)}."


def _beleaguered(event: did.Beleaguered, name: Names) -> str:
    many = len(event.group) > _MOST_NAMED
    group = f"{len(event.group):,} of {event.side}" if many else listed(map(name, event.group))
    return f"{group} beleaguer {name(event.who)}."


def _joined(event: did.Joined, name: Names) -> str:
    sheet = event.sheet
    at = f" at {square(sheet.at)}" if sheet.at else ""
    return f"{sheet.name or sheet.id} joins {sheet.side}{at}, with {sheet.hp} hp."


def _fact(event: did.Fact, name: Names) -> str:
    parts = {**event.values, "who": name(event.who), "against": name(event.against)}
    return re.sub(r"\{(\w+)\}", lambda found: str(parts.get(found[1], found[0])), event.text)


def _rewound(event: did.Rewound, name: Names) -> str:
    gone = f", before {listed(map(name, event.gone))} joined" if event.gone else ""
    return f"All is as it was when round {event.round} opened, at line {event.line}{gone}."


_SENTENCES: dict[type[Event], Callable[[Any, Names], str]] = {
    asks.Start: _start,
    asks.Declare: lambda e, name: f"{name(e.actor)} {orders.intent(e.declaration, name)}.",
    asks.Seal: lambda e, name: f"{name(e.actor)} seals a declaration.",
    asks.Forfeit: lambda e, name: f"{name(e.actor)} opens no seal, and holds.",
    asks.Proceed: lambda e, name: "The round goes on with no declarations.",
    asks.Choose: _choose,
    asks.Roll: _roll,
    asks.Rule: _rule,
    asks.Concede: lambda e, name: f"The side {e.side} concedes.",
    asks.Act: orders.ruling,
    did.PhaseChanged: _phase_changed,
    did.Ended: _ended,
    did.DeclarationsAsked: _declarations_asked,
    did.ChoiceAsked: _choice_asked,
    did.RollAsked: lambda e, name: (
        f"{name(e.actor)} is to roll {die_name(e.dice)} "
        f"{blows.purpose(e.purpose, name(e.against))}."
    ),
    did.RulingAsked: lambda e, name: f"The GM is to say what {name(e.actor)}'s action does.",
    did.Rolled: blows.rolled,
    did.Committed: lambda e, name: f"The host commits to its key for round {e.round}.",
    did.Mixed: lambda e, name: "Everyone's salts are mixed in, which fixes the round's dice.",
    did.Revealed: lambda e, name: f"The host reveals its key for round {e.round}.",
    did.Unopened: lambda e, name: f"{name(e.who)}'s seal was never opened.",
    did.Skipped: changes.skipped,
    did.Lapsed: changes.lapsed,
    did.Damaged: lambda e, name: changes.damaged([e], name),
    did.Healed: changes.healed,
    did.StatusChanged: changes.status_changed,
    did.Moved: changes.moved,
    did.Wielded: changes.wielded,
    did.Disarmed: changes.disarmed,
    did.Robbed: changes.robbed,
    did.ConditionGained: changes.condition_gained,
    did.ConditionLost: changes.condition_lost,
    did.Fact: _fact,
    did.ItemsChanged: lambda e, name: f"{name(e.who)} has {e.count} {e.item} left.",
    did.Used: lambda e, name: f"{name(e.who)} uses {e.ability}.",
    did.DamageAdjusted: lambda e, name: f"{e.was} damage becomes {e.amount}, by {e.ability}.",
    did.Scarred: lambda e, name: f"{name(e.who)} cannot regenerate {e.scars} damage.",
    did.Shaken: lambda e, name: f"The side {e.side} has lost {e.lost} of {e.size}.",
    did.Compelled: lambda e, name: f"{name(e.who)} must retreat.",
    did.OrdersChanged: lambda e, name: f"{name(e.who)} has new orders.",
    did.StatSet: lambda e, name: (
        f"{name(e.who)}'s {stat_name(e.stat)} goes from {number(e.was)} to {number(e.value)}."
    ),
    did.Joined: _joined,
    did.Rewound: _rewound,
    did.Restored: lambda e, name: (
        f"{name(e.who)} is as before: {e.status}, with {e.hp} hp, at {square(e.at)}."
    ),
    did.Beleaguered: _beleaguered,
    did.Contested: blows.contested,
    did.Judged: blows.judged,
    did.Disengaged: lambda e, name: f"{name(e.who)} disengages.",
    did.Chased: changes.chased,
    did.Ordered: _ordered,
    did.TurnBegan: lambda e, name: f"It is {name(e.who)}'s turn.",
    did.Measured: blows.measured,
}
