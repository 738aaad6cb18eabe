"""Explanations: a line, with the lines that led to it."""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple, TypeGuard

from msgspec import Struct
from msgspec.structs import replace

from affray.events import commands as asks
from affray.events import consequences as did
from affray.events.commands import Event
from affray.events.errors import BadInput, quoted, suggest
from affray.events.lenient import convert
from affray.events.log import LogSource
from affray.events.text import inert
from affray.replays.explain.causes import enter
from affray.replays.explain.circumstances import circumstances
from affray.replays.explain.citations import cite
from affray.replays.explain.ledger import Entry, Ledger
from affray.replays.explain.reasons import reasons
from affray.replays.folding import states
from affray.replays.story.narrator import joined_steps
from affray.replays.story.sentences import said
from affray.replays.story.words import Cast

# What an account of a round is made of. The rest is bookkeeping, or shows up as a reason.
_OUTCOMES = (
    *(asks.Declare, asks.Forfeit, asks.Choose, asks.Act, did.Unopened, did.Skipped, did.Lapsed),
    *(did.Rolled, did.Contested, did.Judged, did.Measured, did.Damaged, did.Healed),
    *(did.StatusChanged, did.Moved, did.Wielded, did.Disarmed, did.Robbed, did.ConditionGained),
    *(did.StatSet, did.Joined, did.Ordered, did.Ended, asks.Concede),
)


class Reason(Struct, frozen=True):
    """One step of the working: what `line` holds, and the id of its rule, if it has one."""

    line: int
    text: str
    rule: str


class Explanation(Struct, frozen=True):
    """`rules` cites each rule among the `reasons`. `undone_by` is the line of a later rewind."""

    line: int
    round: int
    type: str
    sentence: str
    combatants: tuple[str, ...]
    reasons: tuple[Reason, ...]
    rules: tuple[str, ...]
    undone_by: int | None = None


class _Round(NamedTuple):
    """One playing of a round."""

    number: int
    entries: list[Entry]
    cast: Cast
    book: Ledger


def explanations(source: LogSource) -> list[Explanation]:
    """Every line's explanation, in order."""
    return _gathered(source, lambda played: played.entries)


def explain(log: LogSource, line: int) -> Explanation:
    """Why the event at `line`, counted from 1, came out as it did."""
    wanted, length = convert(line, int, "line"), 0

    def pick(played: _Round) -> list[Entry]:
        nonlocal length
        length = played.entries[-1].line
        return [entry for entry in played.entries if entry.line == wanted]

    if found := _gathered(log, pick):
        return found[0]
    raise BadInput(f"there is no event at line {wanted}; give a line from 1 to {length:,}")


def account(
    source: LogSource,
    *,
    round: int | None = None,
    who: str | None = None,
    kinds: Collection[str] = (),
) -> list[Explanation]:
    """What happened in a round, to a combatant, or both, with nothing explained twice.

    A round that was rewound is given as often as it was played. `kinds` are the types of
    event to keep, if not all.
    """
    latest, cast = 0, None

    def pick(played: _Round) -> list[Entry]:
        nonlocal latest, cast
        latest, cast = max(latest, played.number), played.cast
        if round not in (None, played.number):
            return []
        entries = [e for e in played.entries if not kinds or e.event.type in kinds]
        if who is None:
            return _endpoints(entries)
        # Whoever is meant is settled anew each round, as the GM may add someone.
        meant = cast.find(who)
        found = _endpoints(e for e in entries if meant in concerned(e.event))
        fell = played.book.last("status", meant) if round and not found else None
        # The end may be why its turn never came.
        ended = [e for e in entries if found and isinstance(e.event, did.Ended)]
        return [fell] if fell else sorted(found + ended, key=lambda entry: entry.line)

    found = _gathered(source, pick)
    assert cast
    if who is not None and cast.find(who) not in cast.ids:
        raise BadInput(f"there is no combatant {quoted(who)}{suggest(who, cast.ids)}")
    if round is not None and not 1 <= round <= latest:
        raise BadInput(f"there is no round {round}; give one from 1 to {latest:,}")
    return found


def concerned(event: Event) -> tuple[str, ...]:
    """The ids that an event names, its subject first."""
    roles = ("who", "actor", "source", "against", "target", "other")
    ids = [getattr(event, role, "") for role in roles]
    match event:
        case did.Rolled():
            ids = [event.who, event.against]  # its `source` is that of its dice
        case did.Joined():
            ids.append(event.sheet.id)
        case did.Ordered():
            ids += event.last
        case did.Beleaguered():
            ids += event.group
    return tuple(dict.fromkeys(filter(None, ids)))


def _rounds(source: LogSource) -> Iterator[_Round]:
    played = None
    for line, event, state in states(source):
        if played is None:
            played = _Round(1, [], Cast(state), Ledger(state.rules.effects))
        elif isinstance(event, did.Joined):
            played.cast.enter(event.sheet.id, event.sheet.name)
        elif _opens_round(event) and played.book.round:
            yield played
            played = played._replace(number=event.round, entries=[])
        entry = enter(played.book, line, event)
        entry.circumstances = tuple(circumstances(event, state, played.book, played.cast))
        played.entries.append(entry)
    assert played
    yield played


def _opens_round(event: Event) -> TypeGuard[did.PhaseChanged]:
    return isinstance(event, did.PhaseChanged) and event.phase == "declare"


def _gathered(source: LogSource, pick: Callable[[_Round], list[Entry]]) -> list[Explanation]:
    """The explanations of the entries picked from each round. Only one round is held at a time."""
    found: list[Explanation] = []
    for played in _rounds(source):
        found += [_explained(entry, played.cast) for entry in pick(played)]
        for entry in played.entries:
            if isinstance(entry.event, did.Rewound):
                opened_at = played.book.opened_at.get(entry.event.round, 0)
                _undo(found, opened_at, (entry.causes or [entry])[0].line)
    return found


def _undo(found: list[Explanation], opened_at: int, rewind: int) -> None:
    for index in reversed(range(len(found))):
        if opened_at < found[index].line < rewind and not found[index].undone_by:
            found[index] = replace(found[index], undone_by=rewind)


def _trace(entry: Entry) -> list[Entry]:
    """The entry, what came of it and all that led to either, in the log's order."""
    pending = [entry]
    seen: dict[int, Entry] = {}
    while (sequel := pending[-1].sequel) and not isinstance(entry.event, asks.Command):
        pending.append(sequel)
    while pending:
        step = pending.pop()
        if step.line not in seen or (step.causes and not seen[step.line].causes):
            seen[step.line] = step
            pending += step.causes
    return [seen[line] for line in sorted(seen)]


def _endpoints(entries: Iterable[Entry]) -> list[Entry]:
    """The outcomes that are not among the reasons for a later one, with each walk as one."""
    kept: dict[int, Entry] = {}
    walks: dict[str, Entry] = {}
    for entry in entries:
        if isinstance(move := entry.event, did.Moved) and move.gait == "walk":
            if (walk := walks.get(move.who)) and isinstance(walk.event, did.Moved):
                del kept[walk.line]
                entry = replace(entry, event=joined_steps(walk.event, move), circumstances=())
            walks[move.who] = entry
        if isinstance(entry.event, _OUTCOMES):
            kept[entry.line] = entry
    for entry in list(kept.values()):
        for step in _trace(entry):
            # One that was cut off from its causes there is not the same, and keeps its place.
            if step.line < entry.line and kept.get(step.line) is step:
                del kept[step.line]
    return list(kept.values())


def _explained(entry: Entry, name: Cast) -> Explanation:
    steps = tuple(
        Reason(step.line, inert(text), rule)
        for step in _trace(entry)
        for text, rule in reasons(step, name)
    )
    return Explanation(
        line=entry.line,
        round=entry.event.round if isinstance(entry.event, did.Committed) else entry.round or 1,
        type=entry.event.type,
        sentence=said(entry.event, name),
        combatants=concerned(entry.event),
        reasons=steps,
        rules=tuple(inert(cite(rule)) for rule in dict.fromkeys(s.rule for s in steps) if rule),
    )
