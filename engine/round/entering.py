"""Who enters as a round opens, and the hit points that they roll (C1, C14).

Committed dice are rolled only after a command, so that salts can be gathered first. Such a round
opens by asking nobody, and `proceed` then rolls them.
"""

from affray.engine.kit.options import Events
from affray.engine.round import reserves
from affray.engine.round.hit_points import roll_hit_points
from affray.engine.round.table import Table
from affray.engine.state import State
from affray.events.consequences import Joined
from affray.events.sheets import HIT_POINTS, Sheet


def enter(table: Table) -> Events:
    state = table.state
    for sheet in _starting(state):
        if _rolls_at_once(state, sheet):
            yield from roll_hit_points(table, sheet)
    for event in reserves.enter(state, reserves.due(state)) if table.has_reserves else ():
        yield event
        if type(event) is Joined and _rolls_at_once(state, event.sheet):
            yield from roll_hit_points(table, event.sheet)


def unrolled(state: State) -> list[Sheet]:
    """Those who have entered, and whose hit points wait for `proceed`."""
    now = state.this_round
    if not state.commitment:
        return []
    entered = [*_starting(state), *(one.sheet for one in now.arrivals if type(one) is Joined)]
    return [
        one
        for one in entered
        if one.hp_dice and (one.id, HIT_POINTS, "", 0) not in now.rolls
        if not _rolls_at_once(state, one)
    ]


def _starting(state: State) -> list[Sheet]:
    return [one for one in state.start.roster if not one.reserve] if state.round == 1 else []


def _rolls_at_once(state: State, sheet: Sheet) -> bool:
    """A hidden side's come from the GM's private dice."""
    return bool(sheet.hp_dice) and (not state.commitment or sheet.side in state.start.hidden)
