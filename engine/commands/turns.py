"""One plan for a whole turn, where the ruleset asks for a move and then an action (C15)."""

from msgspec.structs import replace

from affray.engine.ground import walk
from affray.engine.round.actions import action_of, goal_of
from affray.engine.state import HOLD, Combatant, State
from affray.events.commands import Declaration
from affray.events.consequences import Moved


def part_of(
    state: State, me: Combatant, plan: Declaration, actions: tuple[str, ...]
) -> Declaration:
    """The part of a plan to declare when only `actions` are allowed: its walk, or the rest."""
    slot = me.slot_of(plan.weapon)
    armed = me if slot is None else replace(me, weapon=me.weapon_in(slot))
    goal = goal_of(state, armed, plan)
    if action_of(plan) in actions:
        has_moved = "move" not in actions and getattr(state.asked, "number", 1) > 1
        return HOLD if has_moved and goal and not goal.is_reached(state, me.at) else plan
    if "move" not in actions:
        return plan
    moves = [one for one in walk(state, armed, goal) if isinstance(one, Moved)] if goal else []
    return Declaration("move", to=moves[-1].to) if moves else HOLD
