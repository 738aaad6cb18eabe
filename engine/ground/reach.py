"""Who is near whom, and who can reach, see or strike whom (C2, C4, M4, M5)."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from affray.engine.ground.squares import SQUARE, distance
from affray.engine.maps import Map
from affray.engine.state import HELPLESS, Combatant, Crowd, State
from affray.events.consequences import Square, Term
from affray.events.sheets import Weapon

COVER_BONUS = 2


def clear_line(state: State, one: Square, other: Square) -> bool:
    return state.map is None or state.map.sees(one, other)


def is_within(state: State, one: Square, other: Square, feet: int) -> bool:
    """With a clear line."""
    return distance(one, other) <= feet and (state.map is None or state.map.sees(one, other))


def reaches(weapon: Weapon, origin: Square, target: Square, map: Map | None = None) -> bool:
    if weapon.range or distance(origin, target) > weapon.reach:
        return False
    return map is None or map.sees(origin, target)


def threatens(who: Combatant, other: Combatant, map: Map | None = None) -> bool:
    return not who.helpless and reaches(who.weapon, who.at, other.at, map)


def can_strike(who: Combatant, origin: Square, target: Combatant, map: Map | None = None) -> bool:
    """Whether `target` is in reach or range from `origin`, with a clear line."""
    if distance(origin, target.at) > (who.weapon.range or who.weapon.reach):
        return False
    return map is None or map.sees(origin, target.at)


def cover_terms(state: State, attacker: Combatant, target: Combatant) -> list[Term]:
    if state.map and attacker.weapon.range and state.map.covers(attacker.at, target.at):
        return [("cover", COVER_BONUS, "M5")]
    return []


def crowds_near(
    state: State, at: Square, feet: int, side: str | None = None
) -> Iterator[tuple[int, Crowd]]:
    """Each with its distance, seen or not, in no order. Those of `side` alone may be left out."""
    radius, squares, (x, y) = feet // SQUARE, state.squares, at
    if state.map:
        for square in state.map.within(held_by_others(state, side), at, radius):
            yield distance(at, square), squares[square]
    elif len(squares) <= (2 * radius + 1) ** 2:
        for square, crowd in squares.items():
            if (apart := distance(at, square)) <= feet:
                yield apart, crowd
    else:
        for east in range(x - radius, x + radius + 1):
            for north in range(y - radius, y + radius + 1):
                if (east, north) in squares:
                    yield distance(at, (east, north)), squares[east, north]


def held_by_others(state: State, side: str | None = None) -> int:
    """On a map, the squares on which anyone stands who is not of that side."""
    squares = 0
    for other, held in state.held.items():
        if other != side:
            squares |= held
    return squares


def _enemies_seen(state: State, side: str, at: Square, feet: int) -> list[tuple[int, Crowd]]:
    """As `crowds_near` on a map, but only enemies, and only with a clear line."""
    map = state.map
    assert map
    near = map.within(held_by_others(state, side), at, feet // SQUARE)
    return [(distance(at, one), state.squares[one]) for one in near if map.sees(at, one)]


def enemies_near(state: State, side: str, at: Square, feet: int) -> Iterator[str]:
    """The enemies of `side` within `feet` of a square, seen or not, in no order."""
    for _, crowd in crowds_near(state, at, feet, side):
        for (other, _), ids in crowd.items():
            if other != side:
                yield from ids


def threats(state: State, side: str, at: Square, longer_than: int = 0) -> Iterator[str]:
    """The enemies of `side` that threaten a square, in no order (C4)."""
    feet = state.longest_reach
    near = _enemies_seen(state, side, at, feet) if state.map else crowds_near(state, at, feet)
    for apart, crowd in near:
        for (other, reach), ids in crowd.items():
            if other != side and reach >= apart and reach > longer_than:
                yield from ids


def in_melee(state: State, who: Combatant) -> bool:
    return any(threats(state, who.side, who.at))


def pinning(state: State, side: str, at: Square) -> Iterator[str]:
    """The enemies next to a square who are not helpless, and so stop a walker there (C5)."""
    near = _enemies_seen(state, side, at, SQUARE) if state.map else crowds_near(state, at, SQUARE)
    for _, crowd in near:
        for (other, reach), ids in crowd.items():
            if other != side and reach != HELPLESS:
                yield from ids


def beside_enemy(state: State, side: str, at: Square) -> bool:
    return any(pinning(state, side, at))


def nearest_enemy(state: State, who: Combatant) -> Combatant:
    """As the crow flies, and the lowest id on a tie. A riser counts only if no enemy stands."""
    near = [name for name in state.risers if state.combatants[name].side != who.side]
    if any(side != who.side for side in state.sides):
        feet = SQUARE
        while not (near := list(enemies_near(state, who.side, who.at, feet))):
            feet *= 2
    return min(
        (state.combatants[enemy] for enemy in near),
        key=lambda enemy: (distance(who.at, enemy.at), enemy.id),
    )


class Goal(Struct, frozen=True):
    """Whom or where a walker makes for, and how near it must come, in feet."""

    mark: Combatant | Square
    within: int = 0

    @property
    def at(self) -> Square:
        return self.mark.at if isinstance(self.mark, Combatant) else self.mark

    @property
    def id(self) -> str:
        return self.mark.id if isinstance(self.mark, Combatant) else ""

    def is_reached(self, state: State, at: Square) -> bool:
        return is_within(state, at, self.at, self.within)

    def why_not_reached(self, at: Square) -> Literal["too_far", "no_line"]:
        return "too_far" if distance(at, self.at) > self.within else "no_line"
