"""Which lines of a `greatswords` round led to an event, for explanations. It plays no rule."""

from collections.abc import Callable, Iterator
from typing import Any

from affray.engine.telling.ledger import Entry, Found, Ledger
from affray.events import consequences as did
from affray.events.commands import Choose, Event
from affray.events.greatswords import Beleaguered, Chased, Contested, Disengaged, Judged


def causes(book: Ledger, event: Event) -> Found | None:
    find = _FINDERS.get(type(event))
    return find(book, event) if find else None


def contests(book: Ledger, kind: str, *parties: str) -> list[Entry]:
    """A challenger's, with all its opponents or with one."""
    return [one for one in book.each(Contested, *parties) if one.event.kind == kind]


def _fumbles(book: Ledger, who: str) -> list[Entry]:
    return [one for one in book.each(Judged, who) if one.event.barred == "fumble"][-1:]


def _roll(book: Ledger, roll: did.Rolled) -> Found | None:
    if roll.purpose == "critical":
        return (book.roll(roll.who, "combat", roll.against),)
    if roll.purpose not in ("combat", "resist"):
        return None
    found = [book.plan(roll.who)]
    for what, _, rule in roll.terms:
        if (what, rule) == ("retreat", "G11"):
            found.append(book.plan(roll.against))
        elif (what, rule) == ("beleaguer", "G9"):
            groups = book.each(Beleaguered, roll.against)
            found += [
                one.alone() for one in groups if not groups[1:] or roll.who in one.event.group
            ]
    return found


def _judgement(book: Ledger, verdict: Judged) -> Found:
    who, other = verdict.who, verdict.against
    return (
        book.roll(who, "combat", other),
        book.past(did.Wielded, who),
        book.plan(other),
        *(contests(book, "interpose", other, who) if verdict.barred == "fended_off" else ()),
        *book.behind(other, verdict.armor),
        *book.rolls(who, "critical", other),
    )


def _contest(book: Ledger, contest: Contested) -> Found:
    who, other = contest.who, contest.against
    theirs = book.roll(other, "combat", who) or book.roll(other, "resist", who)
    helpless = book.conditions(other, "helpless") if contest.helpless else ()
    return book.roll(who, "combat", other), theirs, *helpless


def _blow(book: Ledger, blow: Any) -> Found | None:
    cause = getattr(blow, "cause", "combat")  # one that is adjusted has none yet
    if cause == "maneuver":
        return contests(book, "maneuver", blow.source, blow.who)
    if cause == "fumble":
        return _fumbles(book, blow.source)
    verdict = book.now(Judged, blow.source, blow.who)
    return (verdict,) if verdict and cause in ("combat", "critical") else None


def _move(book: Ledger, move: did.Moved) -> Found | None:
    if move.gait == "set_back":
        return contests(book, "interpose", move.other, move.who)
    keys = {
        "force": (Choose, move.other),
        "follow": (Choose, move.who),
        "disengage": (Disengaged, move.who),
        "run": (Chased, move.who),
    }
    return (book.now(*keys[move.gait]),) if move.gait in keys else None


def _offer(book: Ledger, asked: did.ChoiceAsked) -> Found | None:
    who, other = asked.actor, asked.against
    if asked.purpose == "force":
        return contests(book, "force", who, other) or contests(book, "force", other, who)
    return (book.now(Chased, other),) if asked.purpose == "follow" else None


def _lapse(book: Ledger, lapse: did.Lapsed) -> Iterator[Entry | None]:
    who, target = lapse.who, lapse.target
    if lapse.rule.startswith(("G7", "G13", "G14")):
        maneuvers = contests(book, "maneuver", who, target)
        yield maneuvers[-1] if maneuvers else book.now(Judged, who, target)
        yield from _fumbles(book, who) if who == target else ()
    if lapse.what == "disengage" and lapse.why != "immobile":
        yield from contests(book, "disengage", who)
        yield from (one for one in book.each(did.Lapsed, who) if one.event.what == "attack")


def _flight(book: Ledger, change: did.StatusChanged) -> Found | None:
    clear = book.past(Disengaged, change.who) if change.rule == "G11h" else None
    return (clear,) if clear and clear.round == book.round - 1 else None


_FINDERS: dict[type[Event], Callable[[Ledger, Any], Found | None]] = {
    did.Rolled: _roll,
    Judged: _judgement,
    Contested: _contest,
    **dict.fromkeys((did.Damaged, did.DamageAdjusted, did.ConditionGained), _blow),
    **dict.fromkeys((did.Disarmed, did.Robbed), _blow),
    did.Moved: _move,
    did.ChoiceAsked: _offer,
    did.Lapsed: _lapse,
    did.StatusChanged: _flight,
    Chased: lambda book, event: [book.plan(event.who)],
    Disengaged: lambda book, event: contests(book, "disengage", event.who),
    Beleaguered: lambda book, event: [book.plan(member) for member in event.group],
}
