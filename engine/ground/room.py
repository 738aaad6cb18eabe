"""Where there is room to stand (C3, M2)."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from affray.engine.ground.search import STEPS
from affray.engine.ground.squares import SQUARE, distance
from affray.engine.kit.options import Events
from affray.engine.maps import Map
from affray.engine.state import Combatant, State
from affray.events.consequences import Moved, Square, StatusChanged
from affray.events.errors import BadInput, quoted
from affray.events.ground import WAY_OUT
from affray.events.sheets import Sheet


def is_blocked(state: State, square: Square, side: str) -> bool:
    """Whether an enemy stands there."""
    return any(other != side for other, _ in state.squares.get(square, ()))


def is_full(state: State, square: Square) -> bool:
    crowd, limit = state.squares.get(square), state.map and state.map.per_square
    return bool(crowd and limit and sum(map(len, crowd.values())) >= limit)


def is_free(state: State, square: Square, side: str) -> bool:
    """Whether one more of that side could stand there."""
    if state.map and not state.map.is_open(square):
        return False
    return square not in state.squares or not (
        is_blocked(state, square, side) or is_full(state, square)
    )


def has_room(state: State, who: Combatant, square: Square) -> bool:
    """Whether it could end a move there."""
    return (who.stands and who.at == square) or is_free(state, square, who.side)


def _outward(
    map: Map | None, origin: Square, is_barred: Callable[[Square], bool]
) -> Iterator[Square]:
    """Squares by their steps from `origin`, then as the crow flies, then by x and by y."""
    ring, seen = [origin], {origin}
    while ring:
        yield from ring
        beside = [((x, y), (x + dx, y + dy)) for x, y in ring for dx, dy in STEPS]
        new = {to for at, to in beside if to not in seen and (not map or map.can_step(at, to))}
        seen |= new
        ring = sorted((to for to in new if not is_barred(to)), key=lambda to: _rank(origin, to))


def _rank(origin: Square, square: Square) -> tuple[int, Square]:
    return (square[0] - origin[0]) ** 2 + (square[1] - origin[1]) ** 2, square


def _nearest(
    map: Map, origin: Square, is_barred: Callable[[Square], bool], fits: Callable[[Square], bool]
) -> Square | None:
    """One that can be walked to if there is any, and else the nearest beyond what is in the way."""
    if found := next(filter(fits, _outward(map, origin, is_barred)), None):
        return found
    everywhere = ((x, y) for x in range(map.width) for y in range(map.height))
    return min(filter(fits, everywhere), key=lambda to: _rank(origin, to), default=None)


def nearest_free(state: State, origin: Square, side: str) -> Square | None:
    if not state.map:
        around = _outward(None, origin, lambda _: False)
        return next(to for to in around if not is_blocked(state, to, side))
    return _nearest(
        state.map,
        origin,
        lambda to: is_blocked(state, to, side),
        lambda to: is_free(state, to, side),
    )


def make_way(state: State, who: Combatant, *, to_stand: bool) -> Events:
    """Put one who does not stand where it can lie, or where it can stand."""
    map = state.map
    if to_stand or not map:
        to = nearest_free(state, who.at, who.side)
    else:
        to = _nearest(map, who.at, lambda _: False, map.is_open)
    if to and to != who.at:
        yield Moved(who.id, "aside", who.at, to, distance(who.at, to) // SQUARE, "M2")


def stand_up(state: State, who: Combatant, rule: str) -> Events:
    """One who is down and has hit points stands, but not on an enemy's square (M2)."""
    if who.status != "down" or not who.hp:
        return
    if not state.map and state.rules.common_revision > 1:  # on a map, `kept_on_map` does this
        yield from make_way(state, who, to_stand=True)
    yield StatusChanged(who.id, "standing", rule)


def kept_on_map(state: State, events: Events) -> Events:
    """Whoever wrote the rule, nobody passes through a wall, or stands where there is no room."""
    for event in events:
        if type(event) is StatusChanged and event.status != "fled":
            who = state.combatants.get(event.who)
            if who and not who.stands:
                yield from make_way(state, who, to_stand=event.status == "standing")
        elif type(event) is Moved and not (_can_end(state, event) and _can_pass(state, event)):
            event = replace(event, to=event.origin, steps=0, path=(), cost=0)
        yield event


def _can_end(state: State, move: Moved) -> bool:
    map, who = state.map, state.combatants.get(move.who)
    if not (map and who) or has_room(state, who, move.to):
        return True
    if not who.stands:
        return map.is_open(move.to)
    is_leaving = move.gait in ("flee", "run") and map.mark(move.to) == WAY_OUT
    return is_leaving and not is_blocked(state, move.to, who.side)


def _can_pass(state: State, move: Moved) -> bool:
    """Whether each leg of its path is a clear line. One who is put on a square has no path."""
    map = state.map
    assert map
    if state.rules.common_revision == 1 or move.gait in ("place", "aside"):
        return True
    legs = pairwise((move.origin, *move.path, move.to))
    return all(map.is_open(to) and map.sees(at, to) for at, to in legs)


def check_squares(map: Map, roster: Iterable[Sheet]) -> None:
    """Raise BadInput unless all have a square that someone can be on."""
    for sheet in roster:
        if not sheet.at:
            raise BadInput(f"{quoted(sheet.id)} has no `at`; on a map, give it for everyone (M1)")
        if fault := map.fault(sheet.at):
            raise BadInput(f"{fault}; move {quoted(sheet.id)} (M1)", f"{sheet.id}.at")


def spread(map: Map, roster: Sequence[Sheet]) -> tuple[Sheet, ...]:
    """With those for whom their square has no room on the nearest that have. Raises BadInput."""
    sides: dict[Square, str] = {}
    counts: Counter[Square] = Counter()
    waiting: dict[Square, list[Sheet]] = {}
    limit = map.per_square or len(roster)
    for sheet in roster:
        at = sheet.at
        assert at
        if not sheet.down and counts[at] < limit:
            sides[at] = sheet.side
            counts[at] += 1
        elif not sheet.down:
            waiting.setdefault(at, []).append(sheet)
    placed = {}
    for origin, group in waiting.items():
        side = sides[origin]
        squares = _outward(map, origin, lambda to, side=side: sides.get(to, side) != side)  # type: ignore[misc]
        at = origin
        for sheet in group:
            while at and counts[at] >= limit:
                at = next(squares, None)
            if not at:
                problem = f"there is no room for {quoted(sheet.id)} on or near {map.place(origin)}"
                raise BadInput(f"{problem}, with `per_square` at {limit} (M2)", f"{sheet.id}.at")
            placed[sheet.id], sides[at] = replace(sheet, at=at), side
            counts[at] += 1
    return tuple(placed.get(sheet.id, sheet) for sheet in roster)
