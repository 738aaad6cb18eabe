"""Those who wait in reserve, and how they enter (C14)."""

from collections.abc import Iterable

from msgspec.structs import replace

from affray.engine.commands.roster import DEFAULT_SQUARES
from affray.engine.ground import is_blocked, nearest_free
from affray.engine.kit.options import Events
from affray.engine.state import State
from affray.events.consequences import Joined, Square
from affray.events.sheets import Sheet


def waiting(state: State) -> list[Sheet]:
    """The first line has them, so a rewind sends them back by itself."""
    roster = state.start.roster if state.start.format > 1 else ()
    return [sheet for sheet in roster if sheet.reserve and sheet.id not in state.combatants]


def sides_in(state: State) -> dict[str, str]:
    """The own side of each who is in the fight or in reserve, even while it is charmed."""
    present = {who.id: who.home or who.side for who in state.combatants.values()}
    return present | {sheet.id: sheet.side for sheet in waiting(state)}


def due(state: State) -> list[Sheet]:
    """None of a side that has conceded."""
    gone = state.conceded if state.rules.common_revision > 1 else ()
    timed = (one for one in waiting(state) if one.reserve is not True and one.side not in gone)
    return [one for one in timed if one.reserve <= state.round]


def enter(state: State, sheets: Iterable[Sheet]) -> Events:
    """One for whom there is no square goes on waiting."""
    for sheet in sheets:
        if at := square_for(state, sheet):
            yield Joined(replace(sheet, at=at, reserve=False), "C14")


def square_for(state: State, sheet: Sheet) -> Square | None:
    """Its own, or else the nearest on a map, and on a plain beside its allies or a step aside."""
    if state.map and sheet.at:
        return nearest_free(state, sheet.at, sheet.side)
    x, y = sheet.at or DEFAULT_SQUARES[0]
    aside = [(x + dx, y + dy) for dx in (0, 1, -1) for dy in (0, 1, -1)]
    allies = [state.combatants[who].at for who in state.sides.get(sheet.side, ())[:1]]
    squares = [*aside, *allies] if sheet.at else [*allies, *DEFAULT_SQUARES, *aside]
    return next((one for one in squares if not is_blocked(state, one, sheet.side)), None)
