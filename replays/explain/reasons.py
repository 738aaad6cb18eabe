"""One line's part in an explanation: its figures as the log has them, each with its rule."""

from affray.engine.telling.words import (
    die_name,
    listed,
    number,
    plain,
    shown,
    square,
    stat_name,
    term_rows,
)
from affray.events import commands as asks
from affray.events import consequences as did
from affray.events.commands import Event
from affray.replays.explain.causes import Entry
from affray.replays.explain.circumstances import Said
from affray.replays.story import rolls
from affray.replays.story.sentences import said
from affray.replays.story.words import Wording

_MOST_SQUARES = 12
_SOURCES = {
    "seed": "from the seed",
    "entered": "entered at the table",
    "committed": "from the committed dice",
    "borrowed": "borrowed from the parent log",
    "private": "from the GM's private dice",
}
_COMMAND_RULES: dict[type, str] = {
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


def reasons(entry: Entry, name: Wording) -> Said:
    event = entry.event
    for who, figure, value in getattr(event, "read", ()):
        whose = f"{name(who)}'s {stat_name(figure)}"
        yield (
            f"The amount is taken from {whose}, which at that moment was {number(value)}.",
            event.rule,
        )
    if entry.partial:
        yield from _partial(entry.partial, event, name)
    elif working := list(name.teller_for(event).working(event, name)):
        yield from working
    elif isinstance(event, did.Rolled):
        yield from _roll(event, name)
    else:
        yield said(event, name), getattr(event, "rule", _COMMAND_RULES.get(type(event), ""))
        yield from _notes(entry, name)
    yield from entry.remarks
    if entry.led_up and not isinstance(event, did.Rolled | did.Fact | did.Asked):
        lines = f"Line{'s' if entry.led_up[1:] else ''} {listed(map(str, entry.led_up))}"
        yield f"{lines} led up to this. The log does not name its exact causes.", ""


def _partial(partial: did.Partial, event: Event, name: Wording) -> Said:
    rule = getattr(event, "rule", "C12")
    if not isinstance(event, did.Rolled):
        yield said(partial, name), rule
        return
    if "total" in partial.shown:
        yield from _roll(event, name)
    else:
        yield next(_roll(event, name))
        yield "What is added to it is hidden.", rule
    if event.success is not None:
        mark = (
            rolls.mark(event, number(rolls.needed(event)))
            if event.needs
            else "against a hidden figure"
        )
        yield f"The result, {mark}: {rolls.result(event)}.", rule


def _notes(entry: Entry, name: Wording) -> Said:
    match event := entry.event:
        case asks.Declare() if entry.sequel:
            yield f"It was replaced at line {entry.sequel.line}.", "C6"
        case asks.Declare(by="default"):
            yield "No declaration was given, so this is the default.", "C6"
        case did.Moved() if event.path[1:]:
            path = ", ".join(map(square, event.path[:_MOST_SQUARES]))
            yield f"Its path: {path}{'…' if event.path[_MOST_SQUARES:] else '.'}", "M3"
        case did.Unopened():
            yield "A declaration counts only once its seal is opened.", "C6"
        case did.Ended(why="last_standing"):
            yield "It ends once at most one side stands, and the rest of the round with it.", "C9"
        case did.Damaged() if event.kinds:
            yield f"It counts as {listed(map(plain, event.kinds))}.", event.rule
        case did.StatSet(stat="shield") if name.rules and "ac" in name.rules.stats:
            yield "`shield` is only the part of AC that a shield gives. Set `ac` too.", event.rule
        case did.Ordered():
            turns = zip(event.order, event.initiative, strict=False)
            figures = (f"{name(who)} ({number(initiative)})" for who, initiative in turns)
            yield f"Initiative: {listed(figures)}.", event.rule
            if event.last:
                yield f"A condition puts {listed(map(name, event.last))} last.", event.rule


def _roll(roll: did.Rolled, name: Wording) -> Said:
    made = f"{rolls.roller(roll.who, name)} rolls {die_name(roll.dice)}{rolls.purpose(roll, name)}"
    yield f"{made}: {listed(map(str, roll.faces))}, {_SOURCES[roll.source]}.", roll.rule
    if (faces := shown(roll)) != " + ".join(map(str, roll.faces)):
        yield f"= {faces}", ""
    yield from term_rows(roll.terms, name)
    if roll.terms or faces != str(roll.total):
        yield f"= {number(roll.total)}", ""
    if roll.needs:
        yield from _test(roll, name)


def _test(roll: did.Rolled, name: Wording) -> Said:
    needed, rule = rolls.needed(roll), roll.needs[0][2]
    if roll.needs[1:]:
        yield f"It is set against {number(needed)}:", rule
        yield from term_rows(roll.needs, name)
    # The best or the worst face of a d20 may have decided it, against the figures.
    face = roll.total - sum(amount for _, amount, _ in roll.terms)
    is_d20 = roll.dice == "1d20" or roll.dice.endswith(("d20kh1", "d20kl1"))
    is_natural = (face, roll.success, roll.total >= needed) in ((20, True, False), (1, False, True))
    why = f", on a natural {face}" if is_d20 and is_natural else ""
    mark = rolls.mark(roll, number(needed))
    yield f"{number(roll.total)}, {mark}: {rolls.result(roll)}{why}.", rule
