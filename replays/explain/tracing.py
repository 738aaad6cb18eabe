"""Explanations: a line, with the lines that led to it."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from affray.engine.hiding.standins import filled
from affray.engine.state import State
from affray.events import commands as asks
from affray.events import consequences as did
from affray.events.causes import Caused
from affray.events.commands import Event
from affray.events.errors import BadInput, located, quoted, suggest
from affray.events.lenient import convert
from affray.events.log import LogSource
from affray.events.text import inert
from affray.replays.explain.causes import Entry, Playing, link, trace
from affray.replays.explain.circumstances import circumstances
from affray.replays.explain.citations import cite
from affray.replays.explain.old_logs import Replayer
from affray.replays.explain.origins import Origins
from affray.replays.explain.reasons import reasons
from affray.replays.explain.rewinds import PartlyRead, Rewinds
from affray.replays.folding import Through, read_log, states
from affray.replays.standing import StandingRounds, round_opened
from affray.replays.story.changes import joined_steps
from affray.replays.story.sentences import TOLD, said
from affray.replays.story.words import Cast, owners

# These are nearly half of a log, and have no causes to show.
_BOOKKEEPING = {did.PhaseChanged, did.DeclarationsAsked, did.RollAsked, asks.Roll, did.TurnBegan}
_NO_CAUSES = (
    "No cause is shown: a log of this format has none, and its rules could not be played again."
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
    """One playing of a round. `cast`, `origins` and `standing` are as they were at its end."""

    number: int
    entries: list[Entry]
    cast: Cast
    origins: Origins
    standing: StandingRounds[Playing]
    rewinds: list[tuple[int, int]]  # the line of each, and that at which its round had opened


def explanations(source: LogSource) -> list[Explanation]:
    """Every line's explanation, in order."""
    return _gathered(source, lambda played: played.entries)


def by_round(source: LogSource, rewinds: Rewinds) -> Iterator[list[Explanation]]:
    """Every line's explanation, a round at a time. In the end `rewinds` has their `undone_by`."""
    return _picked(source, lambda played: played.entries, rewinds)


def explain(log: LogSource, line: int) -> Explanation:
    """Why the event at `line`, counted from 1, came out as it did.

    The log is checked and folded up to the end of that round. The rest is only searched for a
    rewind.
    """
    wanted, reader = convert(line, int, "line"), read_log(log)
    with located(file=reader.name):
        reading = PartlyRead(reader.raw_lines())
        for played in _rounds(reading.events):
            if entry := next((one for one in played.entries if one.line == wanted), None):
                explained = _explained(entry, played.cast, {})
                return replace(explained, undone_by=_undone_by(wanted, played, reading))
    last = played.entries[-1].line
    raise BadInput(f"there is no event at line {wanted}; give a line from 1 to {last:,}")


def _undone_by(line: int, played: _Round, rest: PartlyRead) -> int | None:
    if by := next((act for act, opened_at in played.rewinds if opened_at < line < act), None):
        return by
    before = (number for number, one in played.standing.items() if one.opened_at < line)
    return rest.next_rewind(up_to=max(before, default=0))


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
            return _final_outcomes(entries, cast)
        # Whoever is meant is settled anew each round, as the GM may add someone.
        meant = cast.find(who)
        found = _final_outcomes((e for e in entries if meant in concerned(e.event)), cast)
        fell = played.origins.last(did.StatusChanged, meant) if round and not found else None
        # The fight's end may be why its turn never came.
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
        case did.Outlined():
            ids.append(event.outline.id)
        case did.Ordered():
            ids += event.last
        case did.Used():
            ids += event.targets
        case _:
            ids += getattr(event, "group", ())
    return tuple(dict.fromkeys(filter(None, ids)))


def _rounds(fold: Callable[[Through], Iterable[tuple[int, Event, State]]]) -> Iterator[_Round]:
    """Each playing of a round, with its lines linked. `fold` is `states`, bound to one log."""
    played, replayer, command = None, Replayer(), 0
    standing = StandingRounds(Playing)
    for line, event, state in fold(replayer.linked):
        if played is None:
            played = _Round(1, [], Cast(state), Origins(state), standing, [])
        elif (number := round_opened(event)) and standing.current.number:
            yield played
            played = played._replace(number=number, entries=[], rewinds=[])
        played.cast.follow(event)
        undone = standing.follow(event)
        for playing in undone:
            playing.undone = True
        if undone:
            played.rewinds.append((command, undone[0].opened_at))
        if not standing.current.opened_at and standing.current.number:
            standing.current.opened_at = line
            played.origins.open(standing.current)
        entry = Entry(line, standing.current, event)
        if isinstance(event, did.Partial):
            entry.event, entry.partial = filled(event), event
        if isinstance(entry.event, asks.Command):
            command = line
        if type(event) not in _BOOKKEEPING:
            _fill_in(entry, played, state, is_unlinked=replayer.has_failed)
        played.entries.append(entry)
    assert played
    yield played


def _fill_in(entry: Entry, played: _Round, state: State, *, is_unlinked: bool) -> None:
    """Set its causes and remarks. `state` must be the one just after it."""
    event, origins = entry.event, played.origins
    link(entry, played.entries)
    entry.causes += tuple(filter(None, origins.of(event)))
    for cause in entry.causes:
        if cause.reaches_back or (cause.causes and cause.playing is not entry.playing):
            entry.reaches_back = True
    origins.follow(entry)
    if not entry.partial:
        entry.remarks = tuple(circumstances(entry, state, origins.walks, played.cast))
    entry.is_unlinked = is_unlinked and isinstance(event, Caused)


_Pick = Callable[[_Round], list[Entry]]


def _picked(source: LogSource, pick: _Pick, rewinds: Rewinds) -> Iterator[list[Explanation]]:
    """The explanations of the entries picked from each round. Only one round is held at a time."""
    for played in _rounds(partial(states, source)):
        entries, known = pick(played), dict[Entry, tuple[Reason, ...]]()
        for entry in entries:
            rewinds.watch(entry.line)
        for act, opened_at in played.rewinds:
            rewinds.rewind(act, opened_at)
        yield [_explained(entry, played.cast, known) for entry in entries]


def _gathered(source: LogSource, pick: _Pick) -> list[Explanation]:
    rewinds = Rewinds()
    found = [one for some in _picked(source, pick, rewinds) for one in some]
    undone_by = rewinds.undone_by.get
    return [replace(one, undone_by=by) if (by := undone_by(one.line)) else one for one in found]


def _is_outcome(event: Event, name: Cast) -> bool:
    if type(event) in owners():
        return not isinstance(event, name.teller_for(event).asides)
    return TOLD[type(event)].is_outcome


def _final_outcomes(entries: Iterable[Entry], name: Cast) -> list[Entry]:
    """The outcomes that are not among the reasons for a later one, with each walk as one."""
    kept: dict[int, Entry] = {}
    walks: dict[str, Entry] = {}
    for entry in entries:
        if isinstance(entry.event, asks.Declare):  # on its own turn, for a new walk
            walks.pop(entry.event.actor, None)
        if isinstance(move := entry.event, did.Moved) and move.gait == "walk":
            if (walk := walks.get(move.who)) and isinstance(walk.event, did.Moved):
                del kept[walk.line]
                entry = replace(entry, event=joined_steps(walk.event, move), remarks=())
            walks[move.who] = entry
        if _is_outcome(entry.event, name):
            kept[entry.line] = entry
    for entry in list(kept.values()):
        for step in trace(entry):
            # A step that is shown there without its causes is a copy, so the original stays.
            if step.line < entry.line and kept.get(step.line) is step:
                del kept[step.line]
    return list(kept.values())


def _explained(entry: Entry, name: Cast, known: dict[Entry, tuple[Reason, ...]]) -> Explanation:
    """`known` keeps each line's reasons, since the lines of a round share most of them."""
    traced = trace(entry)
    for step in traced:
        if step not in known:
            known[step] = tuple(
                Reason(step.line, inert(t), rule) for t, rule in reasons(step, name)
            )
    steps = tuple(reason for step in traced for reason in known[step])
    if entry.is_unlinked:
        steps += (Reason(entry.line, _NO_CAUSES, ""),)
    rules = dict.fromkeys(reason.rule for reason in steps if reason.rule)
    # A round's key is committed to just before that round opens.
    is_early = isinstance(entry.event, did.Committed)
    return Explanation(
        line=entry.line,
        round=entry.event.round if is_early else entry.playing.number or 1,
        type=entry.event.type,
        sentence=said(entry.partial or entry.event, name),
        combatants=concerned(entry.event),
        reasons=steps,
        rules=tuple(inert(cite(rule, name)) for rule in rules),
    )
