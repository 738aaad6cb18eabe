"""Which lines led to an ability's use, and to what it did. Each of those events names it."""

from collections.abc import Iterator
from typing import Any

from affray.engine.abilities.carrying import MORALE
from affray.engine.state import State
from affray.engine.telling.ledger import Entry, Found, Ledger
from affray.events import consequences as did
from affray.events.commands import Choose

# The purpose of the roll for each outcome's amount.
_AMOUNTS: dict[type, str] = {
    did.Damaged: "damage",
    did.DamageAdjusted: "damage",
    did.Healed: "healing",
    did.ConditionGained: "duration",
    did.StatSet: "drain",
}


def file(book: Ledger, entry: Entry) -> None:
    """File a use under each of its targets, and its rolls under the use."""
    event = entry.event
    if isinstance(event, did.Used):
        book.add(entry, "used", event.ability)
        for target in event.targets:
            book.add(entry, "used on", target, event.ability, event.who)
            book.add(entry, "used on", target, event.ability)
            book.add(entry, "aimed by", event.who, target)
    elif isinstance(event, did.Rolled) and (use := book.now("used", event.ability)):
        if event.purpose == MORALE:  # shared by all who have that morale
            book.add(entry, use.line, MORALE, event.needs and event.needs[0][1])
        else:
            whom = event.who if event.purpose == "save" else event.against
            book.add(entry, use.line, event.purpose, whom)
    elif (purpose := _AMOUNTS.get(type(event))) and entry.causes:
        book.add(entry, entry.causes[0].line, purpose, event.who, "landed")


def causes(book: Ledger, state: State, event: Any) -> Found:
    match event:
        case did.Used():
            return _occasion(book, event)
        case did.Rolled():
            use = book.now("used", event.ability)
            if event.purpose in ("save", MORALE) or not use:
                return (use,)
            return use, _save(book, state, use, event.against)
        case did.Lapsed():
            return _lapse(book, event)
        case did.ItemsChanged():
            return (book.now("used", event.who, event.ability),)
        case did.Scarred():  # which names the ability that it limits
            return ()
    return outcome(book, state, event, use_behind(book, event))


def use_behind(book: Ledger, event: Any) -> Entry | None:
    if source := getattr(event, "source", ""):
        uses = book.each("used on", event.who, event.ability, source)
        # All in a step are rolled, and then land in that order.
        for use in uses:
            amount = use.line, _AMOUNTS.get(type(event)), event.who
            if book.now(*amount) and not book.now(*amount, "landed"):
                return use
        return uses[-1] if uses else book.now("used", source, event.ability)
    return book.now("used on", event.who, event.ability) or book.now("used", event.ability)


def outcome(book: Ledger, state: State, event: Any, use: Entry | None) -> Found:
    """The use, with the save and the dice of the one whom it befell."""
    if not use:
        return ()
    purpose = _AMOUNTS.get(type(event))
    dice = book.each(use.line, purpose, event.who) or book.each(use.line, purpose, "")
    return use, _save(book, state, use, event.who), *dice


def _save(book: Ledger, state: State, use: Entry, who: str) -> Entry | None:
    morale = state.combatants[who].morale if who in state.combatants else None
    return book.now(use.line, "save", who) or book.now(use.line, MORALE, morale)


def _occasion(book: Ledger, use: did.Used) -> Iterator[Entry | None]:
    who = use.who
    if use.when in ("used", "attacks"):
        yield book.plan(who)
    elif use.when == "wounds":
        wounds = (book.now(did.Damaged, target, who) for target in use.targets)
        yield next(filter(None, wounds), None) or book.now("dealt", who)
    elif use.when in ("wounded", "falls"):
        yield book.now(did.Damaged, who)
    elif use.when in ("first_loss", "half_lost"):
        yield book.now(did.Shaken)
    asked, choice = book.now(did.ChoiceAsked, who), book.now(Choose, who)
    if asked and choice and asked.event.ability == use.ability:
        yield choice
    for name, condition in book.effects.items():
        if use.ability in condition.abilities:
            yield book.gained(who, name)


def _lapse(book: Ledger, lapse: did.Lapsed) -> Iterator[Entry | None]:
    if lapse.why == "trigger_limit":
        yield (use := book.now("used", lapse.ability)) and use.alone()
    elif lapse.why == "unaffected":
        use = book.now("used on", lapse.target, lapse.ability, lapse.who)
        wound = book.now(did.Damaged, lapse.target, lapse.who)
        yield wound if wound and not (use and use.line > wound.line) else use
    elif lapse.rule == "A6":  # one of its deeds
        yield book.now("used", lapse.who, lapse.ability)
