"""What one roll can lead to, found with as few plays as `alike.py` allows."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from affray.engine.asking import D20
from affray.engine.decide import perform
from affray.engine.dice import Cup
from affray.engine.notation import parse_dice
from affray.engine.odds.alike import Faces, Throws, posture, verdict_of
from affray.engine.referee import Referee
from affray.engine.state import State
from affray.events.commands import Choose, Command, Event, Roll
from affray.events.consequences import ChoiceAsked, Contested, Damaged, Judged, RollAsked, Rolled

NO_CUP = Cup(b"")
_DEFENSES = {"attack": "defense", "free_attack": "free_defense"}
_DAMAGE = ("damage", "free_damage", "harm")

Path = tuple[Faces, ...]
Pair = tuple[str, str]  # a roller and its opponent


class Branch(NamedTuple):
    """A `path` of throws, how many it stands for, and what comes of it."""

    path: Path
    ways: int
    state: State
    events: list[Event]


def give(state: State, command: Command) -> list[Event]:
    """Perform it, and the default of any choice that follows."""
    table = Referee(state, NO_CUP)
    events = perform(table, command)
    while isinstance(asked := state.asked, ChoiceAsked):
        events += perform(table, Choose(asked.actor, asked.default, by="default"))
    return events


def asked_of(state: State) -> RollAsked:
    assert isinstance(state.asked, RollAsked)
    return state.asked


def throw(state: State, faces: Faces) -> list[Event]:
    return give(state, Roll(asked_of(state).actor, faces, by="gm"))


def ways_in(asked: RollAsked, throws: Throws) -> int:
    """What the ways of its `branches` come to."""
    ways = sum(count for _, count in throws)
    return ways * ways if asked.purpose in _DEFENSES else ways


def plays_for(asked: RollAsked, throws: Throws) -> float:
    """About how much work its `branches` are."""
    if asked.purpose in _DAMAGE:
        return 2 + len(throws) / 10
    return len(throws) * (2 if asked.purpose in _DEFENSES else 1)


def branches(state: State, throws: Throws, note: Callable[[Event], Hashable]) -> Iterator[Branch]:
    """For the roll that is asked. `note` says what matters about an event."""
    root, purpose = Branch((), 1, state, []), asked_of(state).purpose
    if purpose in _DEFENSES:
        return _margins(root, _DEFENSES[purpose])
    if purpose in _DAMAGE and len(throws) > 2:
        return _amounts(root, throws, note)
    return (_after(root, faces, ways) for faces, ways in throws)


def _after(branch: Branch, faces: Faces, ways: int) -> Branch:
    state = branch.state.copy()
    return Branch((*branch.path, faces), ways, state, branch.events + throw(state, faces))


def _margins(root: Branch, defense: str) -> Iterator[Branch]:
    """An attack with its defense. The worst and the best attack give every margin between them."""
    sides = D20.sides
    worst = _after(root, (1,), sides)
    if not isinstance(asked := worst.state.asked, RollAsked) or asked.purpose != defense:
        yield worst
        yield from (_after(root, (face,), sides) for face in range(2, sides + 1))
        return
    best = _after(root, (sides,), sides)
    yield from (_after(worst, (face,), sides + 1 - face) for face in range(2, sides + 1))
    yield from (_after(best, (face,), face) for face in range(1, sides + 1))


def _amounts(root: Branch, throws: Throws, note: Callable[[Event], Hashable]) -> Iterator[Branch]:
    """Where the most damage differs from the least by its amount alone, so do those between."""
    least, most = _after(root, *throws[0]), _after(root, *throws[-1])
    noted = list(filter(note, least.events))
    told = list(map(note, _raised(noted, len(throws) - 1)))
    stances = {posture(one.state, anywhere=False) for one in (least, most)}
    is_even = len(stances) == 1 and told == list(filter(None, map(note, most.events)))
    yield least
    for more, (faces, ways) in enumerate(throws[1:-1], 1):
        if is_even:
            yield Branch((faces,), ways, least.state, _raised(noted, more))
        else:
            yield _after(root, faces, ways)
    yield most


def _raised(events: list[Event], more: int) -> list[Event]:
    """With that much more on the roll or the blow that they begin with."""
    match events:
        case [Rolled() as roll, *rest]:
            return [replace(roll, total=roll.total + more), *rest]
        case [Damaged() as blow, *rest]:
            return [replace(blow, amount=blow.amount + more), *rest]
    return events


def kinds_of_face(state: State, spend: Callable[[float], None]) -> dict[Pair, Throws]:
    """For each combat roll to come, its faces that are judged alike, as one."""
    verdicts = {face: _verdicts(state, face, spend) for face in (1, D20.sides)}
    gaps = [(1, D20.sides)]
    for low, high in gaps:  # which grows meanwhile
        if verdicts[low] == verdicts[high]:
            verdicts |= dict.fromkeys(range(low, high), verdicts[low])
        elif (middle := (low + high) // 2) > low:
            verdicts[middle] = _verdicts(state, middle, spend)
            gaps += [(low, middle), (middle, high)]
    kinds = dict[Pair, Throws]()
    for pair in verdicts[1]:
        alike = defaultdict[Hashable, list[int]](list)
        for face in sorted(verdicts):
            alike[verdicts[face][pair] or face].append(face)
        kinds[pair] = tuple(((faces[0],), len(faces)) for faces in alike.values())
    return kinds


def _verdicts(state: State, face: int, spend: Callable[[float], None]) -> dict[Pair, Hashable]:
    """On each combat roll, if all show that face. In a contest there is none: each face counts."""
    state, events = state.copy(), list[Event]()
    verdicts = dict[Pair, Hashable]()
    while isinstance(asked := state.asked, RollAsked):
        spend(1)
        if asked.purpose == "combat":
            verdicts[asked.actor, asked.against] = None
            events += throw(state, (face,))
        else:
            events += throw(state, (1,) * parse_dice(asked.dice).number)
    contests = [{one.who, one.against} for one in events if type(one) is Contested]
    for event in events:
        if type(event) is Judged and (pair := (event.who, event.against)) in verdicts:
            verdicts[pair] = None if set(pair) in contests else verdict_of(event)
    return verdicts
