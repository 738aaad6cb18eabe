"""Which earlier lines of a log led to an event. It matches events up, and plays no rule."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, get_args

from affray.events import commands as asks
from affray.events import consequences as did
from affray.events.commands import Event
from affray.replays.explain.ledger import Entry, Ledger

Found = Iterable[Entry | None]
Blow = did.Damaged | did.Healed | did.Disarmed | did.Robbed | did.ConditionGained


def enter(book: Ledger, line: int, event: Event) -> Entry:
    """File the next line, linked with its causes."""
    found: Found = ()
    rule = getattr(event, "rule", "")
    is_conceded = rule == "C9" and isinstance(event, did.StatusChanged)
    if is_conceded or (rule == "C12" and not isinstance(event, did.Lapsed)):
        found = (book.command,)
    elif find := _FINDERS.get(type(event)):
        found = find(book, event)
    entry = book.file(line, event, tuple(filter(None, found)))
    for cause in entry.causes:
        if _comes_to(cause.event, event):
            cause.sequel = entry
    return entry


def _comes_to(cause: Event, event: Event) -> bool:
    """Whether to ask about `cause` is to ask about `event` too."""
    if isinstance(cause, did.Rolled):
        return not isinstance(event, did.Rolled | did.Contested) or cause.purpose == "resist"
    return isinstance(cause, did.Judged | did.Measured) and isinstance(event, did.Damaged)


def _behind(book: Ledger, who: str, terms: Iterable[did.Term]) -> Found:
    """The conditions, and the GM's changes of stats, that went into a sum."""
    return [book.condition(who, what) or book.past("stat", who, what) for what, _, _ in terms]


def _roll(book: Ledger, roll: did.Rolled) -> Iterator[Entry | None]:
    yield from _behind(book, roll.who, roll.terms)
    if roll.purpose in ("damage", "free_damage"):
        yield book.now(did.Measured)
    elif roll.purpose == "critical":
        yield book.now("combat", roll.who, roll.against)
    elif roll.purpose in ("harm", "free_attack"):
        yield _comeback(book, roll.who)
    else:
        yield book.now("plan", roll.who)
    for what, _, rule in roll.terms:
        if (what, rule) == ("retreat", "G11"):
            yield book.now("plan", roll.against)
        elif (what, rule) == ("beleaguer", "G9") and (group := book.now("group", roll.who)):
            yield group.alone()


def _comeback(book: Ledger, who: str) -> Entry | None:
    """What let a defender strike back: its choice of a reaction, or the attack it countered."""
    attack, choice = book.now(did.Measured), book.now(asks.Choose, who)
    return choice if choice and attack and choice.line > attack.line else attack


def _judgement(book: Ledger, verdict: did.Judged) -> Found:
    who, other = verdict.who, verdict.against
    return (
        book.now("combat", who, other),
        book.past("weapon", who),
        book.now("plan", other),
        book.now("interpose", other, who) if verdict.barred == "fended_off" else None,
        *_behind(book, other, verdict.armor),
        *book.each("critical", who, other),
    )


def _measure(book: Ledger, verdict: did.Measured) -> Found:
    who, other, kind = verdict.who, verdict.against, "free_" if verdict.free else ""
    return (
        book.now(f"{kind}attack", who, other),
        book.now(f"{kind}defense", other, who) if not verdict.passive else book.now("plan", other),
        book.past("weapon", who) if isinstance(verdict.damage, str) else None,
        *_behind(book, other, verdict.passive),
    )


def _contest(book: Ledger, contest: did.Contested) -> Found:
    who, other = contest.who, contest.against
    theirs = book.now("combat", other, who) or book.now("resist", other, who)
    return book.now("combat", who, other), theirs


def _blow(book: Ledger, blow: Blow) -> Found:
    source, victim = blow.source, blow.who
    match blow.cause:
        case "ruled":
            return book.now("plan", source), book.now(asks.Rule, source)
        case "maneuver":
            return (book.now("maneuver", source, victim),)
        case "fumble":
            return (book.now("fumbled", source),)
        case "combat" | "critical":
            return (book.now("judged", source, victim),)
        case "reaction":
            return (book.now("harm", source, victim) or _comeback(book, source),)
    if not isinstance(blow, did.Damaged):
        return (book.now(did.Measured),)
    purpose = "free_damage" if blow.cause == "free_attack" else "damage"
    return book.now(did.Measured), book.now(purpose, source, victim)


def _move(book: Ledger, move: did.Moved) -> Found:
    keys = {
        "walk": ("plan", move.who),
        "set_back": ("interpose", move.other, move.who),
        "force": (asks.Choose, move.other),
        "follow": (asks.Choose, move.who),
        "disengage": (did.Disengaged, move.who),
        "run": (did.Chased, move.who),
    }
    return (book.now(*keys.get(move.gait, (did.Measured,))),)


def _offer(book: Ledger, asked: did.ChoiceAsked) -> Found:
    who, other = asked.actor, asked.against
    if asked.purpose == "force":
        return (book.now("force", who, other) or book.now("force", other, who),)
    return (book.now(did.Chased, other) if asked.purpose == "follow" else book.now(did.Measured),)


def _lapse(book: Ledger, lapse: did.Lapsed) -> Iterator[Entry | None]:
    who, target = lapse.who, lapse.target
    if lapse.rule == "C12":
        yield book.command
    elif lapse.rule.startswith(("G7", "G13", "G14")):
        yield book.now("maneuver", who, target) or book.now("judged", who, target)
        yield book.now("fumbled", who) if who == target else None
    elif lapse.rule.startswith(("S5", "S6", "S8")):
        yield _comeback(book, who)
    elif lapse.rule == "C11":
        yield book.now(asks.Rule, who)
    yield book.now("plan", who)
    if lapse.why == "not_standing":
        yield book.last("status", who)
    elif lapse.why == "target_gone":
        yield book.past("status", target)
    elif lapse.why in ("immobile", "too_far", "held_off"):
        yield book.now("walk", who)
        yield from book.conditions(who, "immobile")
    elif lapse.what == "disengage":
        yield from book.each("disengage", who)
        yield from book.each("lapsed", who)
    elif lapse.why in ("natural_weapon", "already_disarmed", "weapon_dropped"):
        yield book.past("disarmed", target or who)


def _status(book: Ledger, change: did.StatusChanged) -> Found:
    who = change.who
    if change.status == "standing":
        return (book.now(did.Healed, who),)
    if change.status == "down":
        by_gm = book.command and getattr(book.command.event, "set", None)
        return (book.command,) if by_gm else book.each("damaged", who)
    clear = book.past("disengaged", who)
    return book.now("plan", who), clear if clear and clear.round == book.round - 1 else None


def _skip(book: Ledger, skip: did.Skipped) -> Found:
    what = ("status", skip.who) if skip.rule == "C1" else ("effect", skip.who, skip.why)
    return (book.last(*what),)


def _loss(book: Ledger, lost: did.ConditionLost) -> Found:
    fell = book.past("status", lost.who) if lost.why == "not_standing" else None
    return book.condition(lost.who, lost.effect), fell


def _end(book: Ledger, end: did.Ended) -> Found:
    last = book.now(did.StatusChanged) if end.why == "last_standing" else None
    return (last and last.alone(),)


_FINDERS: dict[type[Event], Callable[[Ledger, Any], Found]] = {
    did.Rolled: _roll,
    did.Judged: _judgement,
    did.Measured: _measure,
    did.Contested: _contest,
    **dict.fromkeys(get_args(Blow), _blow),
    did.Moved: _move,
    did.ChoiceAsked: _offer,
    did.Lapsed: _lapse,
    did.StatusChanged: _status,
    did.Skipped: _skip,
    did.ConditionLost: _loss,
    did.Wielded: lambda book, e: [book.now(did.Disarmed if e.how == "fallback" else "plan", e.who)],
    did.Chased: lambda book, e: [book.now("plan", e.who)],
    did.Disengaged: lambda book, e: book.each("disengage", e.who),
    did.Beleaguered: lambda book, e: [book.now("plan", member) for member in e.group],
    did.Ordered: lambda book, e: [one for who in e.last for one in book.conditions(who, "last")],
    did.Unopened: lambda book, e: [book.now(asks.Seal, e.who), book.now("plan", e.who)],
    did.Ended: _end,
    did.Restored: lambda book, e: [book.command],
    asks.Choose: lambda book, e: [book.now(did.ChoiceAsked)],
    asks.Rule: lambda book, e: [book.now("plan", e.actor)],
}
