"""Which lines of a `steps` round led to an event, for explanations. It plays no rule."""

from affray.engine.telling.ledger import Entry, Found, Ledger
from affray.events import consequences as did
from affray.events.commands import Choose, Event
from affray.events.steps import Measured


def causes(book: Ledger, event: Event) -> Found | None:
    attack = book.now(Measured)
    match event:
        case Measured():
            return _measure(book, event)
        case did.Rolled(purpose="attack" | "defense" | "free_defense"):
            return (book.plan(event.who),)
        case did.Rolled(purpose="harm" | "free_attack"):
            return (_striking_back(book, event.who),)
        case (
            did.Rolled(purpose="damage" | "free_damage")
            | did.Moved(gait="close")
            | did.ChoiceAsked(purpose="reaction")
        ):
            return (attack,)
        case did.DamageAdjusted() | did.Damaged(cause="attack" | "free_attack" | "reaction"):
            return _damage(book, attack, event.source, event.who) if attack else None
        case did.ConditionGained() | did.Disarmed() | did.Robbed() if event.cause == "reaction":
            return (_striking_back(book, event.source),)
        case did.ConditionGained() | did.Disarmed() | did.Robbed() if event.cause == "attack":
            return (attack,)
        case did.Lapsed(why="held_off"):
            return (book.walk(event.who),)
        case did.Lapsed() if event.rule.startswith(("S5", "S6", "S8")):
            return (_striking_back(book, event.who),)
    return None


def _striking_back(book: Ledger, who: str) -> Entry | None:
    """What let a defender do so: its choice of a reaction, or the attack that it countered."""
    attack = book.now(Measured)
    choices = reversed(book.each(Choose, who))
    choice = next((one for one in choices if one.event.answer != "use"), None)
    return choice if choice and attack and choice.line > attack.line else attack


def _measure(book: Ledger, verdict: Measured) -> Found:
    who, other, kind = verdict.who, verdict.against, "free_" if verdict.free else ""
    return (
        book.roll(who, f"{kind}attack", other),
        book.plan(other) if verdict.passive else book.roll(other, f"{kind}defense", who),
        book.past(did.Wielded, who) if isinstance(verdict.damage, str) else None,
        *book.behind(other, verdict.passive),
    )


def _damage(book: Ledger, attack: Entry, source: str, victim: str) -> Found:
    harm = book.roll(source, "harm", victim)
    if harm and harm.line > attack.line:
        return (harm,)
    rolls = (book.roll(source, purpose, victim) for purpose in ("damage", "free_damage"))
    return attack, *[roll for roll in rolls if roll and roll.line > attack.line]
