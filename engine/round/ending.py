"""Which sides are still in the fight (C9)."""

from affray.engine.state import State
from affray.events.limits import MAX_ROUNDS


class Decided(Exception):
    """At most one side is left, so nothing later in the round happens."""


def contenders(state: State) -> set[str]:
    """Those with someone who stands, will rise, is dying or is on the way, and are not beaten."""
    sides = {*state.sides, *(state.combatants[who].side for who in state.risers)}
    if state.rules.common_revision > 1:
        sides |= _reinforced(state)
    return {side for side in sides if not state.rules.is_beaten(state, side)}


def _reinforced(state: State) -> set[str]:
    last = state.rules.max_rounds or MAX_ROUNDS
    return {
        sheet.side
        for sheet in state.start.roster
        if state.round < sheet.reserve <= last and sheet.id not in state.combatants
    } - state.conceded.keys()
