"""Any event as one sentence, and its place in a story."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from affray.engine.state import State
from affray.engine.telling.words import counted, filled, listed, plain, square, worded
from affray.events import commands as asks
from affray.events import consequences as did
from affray.events.commands import Event
from affray.events.errors import BadInput, quoted
from affray.events.text import inert
from affray.replays.story import abilities, changes, commands, copies, rolls, salts
from affray.replays.story.abilities import MOST_NAMED
from affray.replays.story.words import Wording, owners

Sentence = Callable[[Any, Wording], str]
Tone = Literal["plan", "plain", "quiet", "harm", "fall", "heal", "effect", "gm"]


class Told(NamedTuple):
    """How a kind of event is told. A ruleset's own events are told by its `Teller`."""

    sentence: Sentence
    tone: Tone | None  # with none, it is no beat of a story
    is_outcome: bool  # whether an account of a round lists it, and not only as another's reason


_STAGES = {"declare": "declare", "seal": "seal a declaration", "open": "open a seal"}


def sentence(event: Event, state: State | None = None) -> str:
    """An event in a table's words, on one line that is safe to print.

    With any `state` of its fight, combatants go by their names and not their ids.
    """
    if type(event) not in TOLD and type(event) not in owners():
        raise BadInput(f"{quoted(event)} is not an event; give one of `fight.events`")
    return said(event, Wording(state))


def said(event: Event, name: Wording) -> str:
    told = TOLD.get(type(event))
    tell = told.sentence if told else name.teller_for(event).sentences[type(event)]
    return inert(tell(event, name))


def ending(state: State) -> str:
    """How the fight ended, or how far it has come."""
    if state.ended:
        return sentence(state.ended)
    if state.phase != "declare":
        return f"The fight goes on, in the {state.phase} phase of round {state.round}."
    if not state.rounds:
        return "No round has been fought yet."
    return f"The fight goes on after {counted(state.rounds, 'round')}."


def standing(state: State) -> str:
    """How many of each side still stand."""
    counts = (f"{len(ids):,} of {side}" for side, ids in sorted(state.sides.items()))
    return inert(f"Standing: {listed(counts)}.")


def _start(event: asks.Start, name: Wording) -> str:
    everyone = [one for one in event.roster if not one.reserve]
    hidden = [one.side for one in event.copy.outlines] if event.copy else []
    sides = listed(dict.fromkeys([*(sheet.side for sheet in everyone), *hidden]))
    return f"A fight begins between {sides}, under the {event.ruleset} rules."


def _ended(event: did.Ended, name: Wording) -> str:
    result = "A draw" if event.winner is None else f"Victory for {event.winner}"
    why = {"gm": ", by the GM's word", "max_rounds": ", which is the limit"}.get(event.why, "")
    if event.winner is None and not why:
        why = ", as nobody is left standing"
    return f"{result} after {counted(event.rounds, 'round')}{why}."


def _phase_changed(event: did.PhaseChanged, name: Wording) -> str:
    if event.phase == "declare":
        return f"Round {event.round} begins."
    if event.phase == "ended":
        return "The fighting stops."
    return f"Round {event.round} goes to {event.phase}."


def _declarations_asked(event: did.DeclarationsAsked, name: Wording) -> str:
    if not event.actors:
        return "The fight goes on waiting." if event.also else "Nobody declares as the round opens."
    many = len(event.actors) > MOST_NAMED
    who = counted(len(event.actors), "combatant") if many else listed(map(name, event.actors))
    return f"The fight {'also ' * event.also}waits for {who} to {_STAGES[event.stage]}."


def _turn_asked(event: did.TurnAsked, name: Wording) -> str:
    what = f", for its {plain(event.purpose)}" if event.purpose else ""
    return f"It is {name(event.actor)}'s turn{what}."


def _remembered(event: did.Remembered, name: Wording) -> str:
    whose = f"{name(event.who)}'s " if event.who else ""
    return f"The rules keep {whose}{plain(event.name)} as {event.value}."


def _choice_asked(event: did.ChoiceAsked, name: Wording) -> str:
    who, other = name(event.actor), name(event.against)
    if event.ability:
        return f"{who} may choose whether to use {abilities.offer(event, name)}."
    usual = f"its {plain(event.purpose)}" + (" against {other}" if other else "")
    what = filled(name.phrases.get(f"choice.{event.purpose}", usual), other=other)
    return f"{who} may choose {what}: {listed(map(worded, event.options), 'or')}."


def _if_late(command: asks.Command) -> str:
    return ", as time ran out" if commands.is_late(command) else ""


def _declare(event: asks.Declare, name: Wording) -> str:
    return f"{name(event.actor)} {commands.intent(event.declaration, name)}{_if_late(event)}."


def _choose(event: asks.Choose, name: Wording) -> str:
    default = ", by default" if event.by == "default" else ""
    return f"{name(event.actor)} chooses {commands.answer(event.answer, name)}{default}."


def _roll(event: asks.Roll, name: Wording) -> str:
    if not event.faces:
        return f"{name(event.actor)}'s roll is left to the seed."
    return f"{name(event.actor)}'s roll is entered as {listed(map(str, event.faces))}."


def _rule(event: asks.Rule, name: Wording) -> str:
    does = commands.deeds(event.does, name) if event.does else "nothing"
    return f"The GM rules on {name(event.actor)}'s action: {does}."


def _ordered(event: did.Ordered, name: Wording) -> str:
    last = set(event.last)
    turns = (name(who) + (" (made to go last)" if who in last else "") for who in event.order)
    return f"The order of turns is {listed(turns)}."


def _joined(event: did.Joined, name: Wording) -> str:
    sheet = event.sheet
    at = f" at {square(sheet.at)}" if sheet.at else ""
    at += " from the reserve" if event.rule == "C14" else ""
    at += f", summoned by {name(event.summoner)}" if event.summoner else ""
    return f"{sheet.name or sheet.id} joins {sheet.side}{at}, with {sheet.hp} hp."


def _fact(event: did.Fact, name: Wording) -> str:
    parts = {**event.values, "who": name(event.who), "against": name(event.against)}
    text = filled(event.text, **parts).strip() or f"{name(event.who)}: {plain(event.kind)}"
    return f"{text}." if text[-1].isalnum() else text


def _rewound(event: did.Rewound, name: Wording) -> str:
    gone = f", before {listed(map(name, event.gone))} joined" if event.gone else ""
    return f"All is as it was when round {event.round} opened, at line {event.line}{gone}."


def _forfeit(event: asks.Forfeit, name: Wording) -> str:
    return f"{name(event.actor)} opens no seal, and holds{_if_late(event)}."


def _restored(event: did.Restored, name: Wording) -> str:
    how = f"{event.status}, with {event.hp} hp, at {square(event.at)}"
    return f"{name(event.who)} is as before: {how}."


# Each kind of event has one row, in one of these three tables.
_OUTCOMES: dict[type[Event], tuple[Sentence, Tone | None]] = {
    asks.Declare: (_declare, "plan"),
    asks.Forfeit: (_forfeit, "plan"),
    asks.Choose: (_choose, "plain"),
    asks.Concede: (lambda e, name: f"The side {e.side} concedes.", "gm"),
    asks.Act: (commands.ruling, "gm"),
    did.Ended: (_ended, None),
    did.Rolled: (rolls.rolled, "plain"),
    did.Unopened: (lambda e, name: f"{name(e.who)}'s seal was never opened.", "plan"),
    did.Skipped: (changes.skipped, "plan"),
    did.Lapsed: (changes.lapsed, "quiet"),
    did.Damaged: (lambda e, name: changes.damaged([e], name), "harm"),
    did.Healed: (changes.healed, "heal"),
    did.StatusChanged: (changes.status_changed, "fall"),
    did.Moved: (changes.moved, "plain"),
    did.Wielded: (changes.wielded, "plain"),
    did.Disarmed: (changes.disarmed, "effect"),
    did.Robbed: (changes.robbed, "effect"),
    did.ConditionGained: (changes.condition_gained, "effect"),
    did.Fact: (_fact, "plain"),
    did.Used: (abilities.used, "effect"),
    did.DamageAdjusted: (abilities.damage_adjusted, "effect"),
    did.SideChanged: (abilities.side_changed, "effect"),
    did.ZoneChanged: (abilities.zone_changed, "effect"),
    did.Scarred: (abilities.scarred, "quiet"),
    did.Compelled: (changes.compelled, "plan"),
    did.StatSet: (changes.stat_set, "gm"),
    did.GroundChanged: (changes.ground_changed, "effect"),
    did.OrdersChanged: (commands.orders_changed, None),
    did.Joined: (_joined, "gm"),
    did.Ordered: (_ordered, "quiet"),
}
_ASIDES: dict[type[Event], tuple[Sentence, Tone]] = {
    asks.Rule: (_rule, "gm"),
    did.ConditionLost: (changes.condition_lost, "quiet"),
    did.ItemsChanged: (abilities.items_changed, "quiet"),
    did.Shaken: (abilities.shaken, "quiet"),
    did.Rewound: (_rewound, "gm"),
    did.Outlined: (copies.outlined, "effect"),
}
_BOOKKEEPING: dict[type[Event], Sentence] = {
    asks.Start: _start,
    asks.Seal: lambda e, name: f"{name(e.actor)} seals a declaration.",
    asks.Attend: salts.attend,
    asks.Salt: salts.salt,
    did.SaltsAsked: salts.asked,
    did.Salted: salts.salted,
    asks.Proceed: lambda e, name: "The round goes on with no declarations.",
    asks.Roll: _roll,
    did.PhaseChanged: _phase_changed,
    did.DeclarationsAsked: _declarations_asked,
    did.TurnAsked: _turn_asked,
    did.Remembered: _remembered,
    did.ChoiceAsked: _choice_asked,
    did.RollAsked: rolls.roll_asked,
    did.RulingAsked: lambda e, name: f"The GM is to say what {name(e.actor)}'s action does.",
    did.Committed: lambda e, name: f"The host commits to its key for round {e.round}.",
    did.Mixed: lambda e, name: "Everyone's salts are mixed in, which fixes the round's dice.",
    did.Revealed: lambda e, name: f"The host reveals its key for round {e.round}.",
    did.Restored: _restored,
    did.Partial: copies.partial,
    did.Learned: copies.learned,
    did.TurnBegan: lambda e, name: f"It is {name(e.who)}'s turn.",
}
TOLD = {
    **{kind: Told(*row, is_outcome=True) for kind, row in _OUTCOMES.items()},
    **{kind: Told(*row, is_outcome=False) for kind, row in _ASIDES.items()},
    **{kind: Told(tell, None, is_outcome=False) for kind, tell in _BOOKKEEPING.items()},
}
