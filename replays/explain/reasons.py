"""One line's part in an explanation: its figures as the log has them, each with its rule."""

from collections.abc import Iterable, Iterator

from affray.engine.steps.attack import BASE_RUNG
from affray.events import commands as asks
from affray.events import consequences as did
from affray.replays.explain.ledger import Entry, Remark
from affray.replays.story.blows import purpose
from affray.replays.story.sentences import said
from affray.replays.story.words import Names, counted, die_name, listed, number, signed

Said = Iterator[Remark]

_SOURCES = {
    "seed": "from the seed",
    "entered": "entered at the table",
    "committed": "from the committed dice",
    "borrowed": "borrowed from the parent log",
}
_TERMS = {
    ("cr", "G3"): "Combat Rating",
    ("weapon", "G3"): "the weapon's bonus",
    ("weapon", "S2h"): "the weapon's bonus",
    ("ac", "G1"): "AC",
    ("defend", "G6"): "Combat Rating moved from rolls to AC, by defending",
    ("sweep", "G8"): "sweep, for the targets beyond the first",
    ("beleaguer", "G9"): "beleaguer, for the others in the group",
    ("retreat", "G11"): "against one who retreats",
    ("shield", "G11"): "no shield, while retreating",
    ("modifier", "C11"): "the GM's modifier",
    ("dice", "G14"): "the dice's own modifier",
    ("passive", "S3h"): "passive defense",
    ("tie_rung", "S5h"): "to start from: the rung of a tie",
    ("steps", "S4h"): "for the steps",
}
_BARS = {
    "fumble": "A natural 1 is a fumble, which does no damage and wins no contest.",
    "fended_off": "The roll was fended off, so it does no damage, however good.",
    "maneuver": "A roll for a maneuver does no damage.",
    "beyond_reach": "A roll from beyond reach, made only to disengage, does no damage.",
}
_COMMAND_RULES = {
    asks.Declare: "C6",
    asks.Forfeit: "C6",
    asks.Seal: "C6",
    did.Unopened: "C6",
    asks.Choose: "C8",
    asks.Concede: "C9",
    asks.Rule: "C11",
    asks.Act: "C12",
    did.Restored: "C12",
}
_FLIGHTS = {
    "G11h": "One who retreats while not in melee, or in the round after disengaging, has fled.",
    "S10h": "One who retreats has fled when its turn comes.",
}
_GAITS = {
    "set_back": "One who walked up to an interposer, and was fended off, steps back.",
    "force": "The winner of a force contest may move the loser one square.",
    "run": "A runner goes as far as its speed allows, or until an enemy bars the way.",
    "follow": "A follower goes as far as the runner did, or until an enemy bars the way.",
}


def reasons(entry: Entry, name: Names) -> Said:
    event = entry.event
    if isinstance(event, did.Rolled):
        yield from _roll(event, name)
    elif isinstance(event, did.Judged):
        yield from _judgement(event, name)
    elif isinstance(event, did.Measured):
        yield from _measure(event, name)
    else:
        yield said(event, name), getattr(event, "rule", _COMMAND_RULES.get(type(event), ""))
        yield from _remarks(entry, name)
    yield from entry.circumstances


def _remarks(entry: Entry, name: Names) -> Said:
    match event := entry.event:
        case asks.Declare() if entry.sequel:
            yield f"It was replaced at line {entry.sequel.line}.", "C6"
        case asks.Declare(by="default"):
            yield "No declaration was given, so this is the default.", "C6"
        case did.Contested():
            yield "Only the higher total wins a contest, whatever the AC.", event.rule
        case did.Moved() if event.gait in _GAITS:
            yield _GAITS[event.gait], event.rule
        case did.StatusChanged() if event.rule in _FLIGHTS:
            yield _FLIGHTS[event.rule], event.rule
        case did.Unopened():
            yield "A declaration counts only once its seal is opened.", "C6"
        case did.Ended(why="last_standing"):
            yield "It ends once at most one side stands, and the rest of the round with it.", "C9"
        case did.Ordered():
            turns = zip(event.order, event.initiative, strict=False)
            figures = (f"{name(who)} ({number(initiative)})" for who, initiative in turns)
            yield f"Initiative: {listed(figures)}.", event.rule
            if len(set(event.initiative)) < len(event.initiative):
                yield "Ties go in id order in odd rounds, and in reverse in even ones.", event.rule
            if event.last:
                yield f"A condition puts {listed(map(name, event.last))} last.", event.rule


def _terms(terms: Iterable[did.Term]) -> Said:
    for what, amount, rule in terms:
        gloss = _TERMS.get((what, rule), f"for the goal {what}" if rule == "S6" else what)
        yield f"{signed(amount)} {gloss}", rule


def _roll(roll: did.Rolled, name: Names) -> Said:
    made = (
        f"{name(roll.who)} rolls {die_name(roll.dice)} {purpose(roll.purpose, name(roll.against))}"
    )
    again = " again, as the last exploded" if roll.die else ""
    yield f"{made}{again}: {listed(map(str, roll.faces))}, {_SOURCES[roll.source]}.", roll.rule
    if roll.terms:
        yield from _terms(roll.terms)
        yield f"= {number(roll.total)}", ""


def _judgement(verdict: did.Judged, name: Names) -> Said:
    total, ac = number(verdict.total), number(verdict.ac)
    yield f"{name(verdict.against)}'s AC is {ac}{':' if verdict.armor[1:] else '.'}", "G1"
    if verdict.armor[1:]:
        yield from _terms(verdict.armor)
    if verdict.barred:
        yield _BARS[verdict.barred], verdict.rule
        return
    margin = verdict.total - verdict.ac
    if margin <= 0:
        yield f"{total} is not above AC {ac}, so the roll does {verdict.damage} damage.", "G3"
    else:
        cap = f"{'over' if margin > verdict.cap else 'within'} the cap"
        working = f"{total} less AC {ac} is {margin}, {cap} of {verdict.cap} ({verdict.weapon})"
        yield f"{working}: {verdict.damage} damage.", verdict.rule
    if verdict.extra:
        yield f"A natural 20 is a critical, and adds {verdict.extra} past the cap.", "G14"
    elif verdict.critical:
        yield "A natural 20 is a critical; here it adds no damage.", "G14"


def _measure(verdict: did.Measured, name: Names) -> Said:
    if verdict.passive:
        yield f"{name(verdict.against)} counters, and so makes no roll:", "S3"
        yield from _terms(verdict.passive)
    yield (
        f"{number(verdict.total)} against a {verdict.defense} of {number(verdict.opposed)} is "
        f"{signed(verdict.total - verdict.opposed)}. At {verdict.step_size} to a step, rounded "
        f"away from zero, the steps are {signed(verdict.steps)}.",
        "S4h",
    )
    yield from _terms(verdict.scale)
    yield f"= rung {number(verdict.rung)}", ""
    if isinstance(verdict.damage, str):
        base = f"The base die ({verdict.weapon}) is {die_name(verdict.base)}, at rung {BASE_RUNG}."
        style = f", with {signed(verdict.size)} in size for the style," if verdict.size else ""
        yield f"{base} Rung {verdict.rung}{style} does {die_name(verdict.damage)}.", verdict.rule
    elif verdict.damage:
        yield (
            f"That rung does {counted(verdict.damage, 'point')}, whatever the weapon.",
            verdict.rule,
        )
    else:
        goals = ", and no goal succeeds" if verdict.goals else ""
        yield f"Below rung 1 there is no damage{goals}.", verdict.rule
    if verdict.depth and not verdict.free and not verdict.passive:
        aside = ", without its goals' costs" if verdict.goals else ""
        yield f"The attack ends {verdict.depth} below zero{aside}: its depth, for reactions.", "S8h"
