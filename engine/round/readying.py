"""What comes between a declaration and acting on it, at a round's opening or on a turn."""

from affray.engine.kit.options import Events
from affray.engine.round.conditions import fleeing, skipping
from affray.engine.state import Combatant, State
from affray.events.commands import Declaration
from affray.events.consequences import Compelled, Lapsed, RulingAsked, Skipped, Wielded


def loss_of_turn(state: State, who: Combatant) -> Skipped | Compelled | None:
    """Why it does not act as it has declared, or would (C1, C7)."""
    if who.conditions and (condition := skipping(state, who)):
        return Skipped(who.id, condition, "C7")
    if who.conditions and (condition := fleeing(state, who)):
        return Compelled(who.id, condition, "C7")
    if who.status != "standing" and who.id in state.this_round.declares:
        return Skipped(who.id, who.status, "C1")
    return None


def ruling(state: State, who: Combatant, declared: Declaration) -> Events:
    """The GM says what a player's `other` action does (C11)."""
    now = state.this_round
    if now.declares[who.id].by == "seat":
        while who.stands and who.id not in now.rulings:
            yield RulingAsked(state.request + 1, who.id, declared.note, "C11")


def switch(who: Combatant, weapon: str) -> Events:
    """To the weapon that it has declared (C2)."""
    if not who.stands:
        return
    if (slot := who.slot_of(weapon)) is None:
        yield Lapsed(who.id, "weapon", "weapon_dropped", "C2")
    elif slot != who.slot:
        yield Wielded(who.id, weapon, slot, "switch", "C2")
