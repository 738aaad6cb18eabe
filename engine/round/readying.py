"""What comes between a declaration and acting on it, at a round's opening or on a turn."""

from affray.engine.ground import distance
from affray.engine.kit.options import Events
from affray.engine.round.conditions import fleeing, overruling, raging, skipping
from affray.engine.state import Combatant, State
from affray.events.commands import Declaration
from affray.events.consequences import Compelled, Lapsed, RulingAsked, Skipped, Wielded


def loss_of_turn(state: State, who: Combatant) -> Skipped | Compelled | None:
    """Why it does not act as it has declared, or would (C1, C7)."""
    is_afflicted = who.conditions and overruling(state, who) and who.stands
    if is_afflicted and (condition := skipping(state, who)):
        return Skipped(who.id, condition, "C7")
    if is_afflicted and (condition := fleeing(state, who)):
        return Compelled(who.id, condition, "C7")
    if is_afflicted and (condition := raging(state, who)):
        target = _turned_on(state, who, condition)
        return (
            Compelled(who.id, condition, "A11", target)
            if target
            else Skipped(who.id, condition, "A11")
        )
    if who.status != "standing" and who.id in state.this_round.declares:
        return Skipped(who.id, who.status, "C1")
    return None


def _turned_on(state: State, who: Combatant, condition: str) -> str:
    """The nearest of its own side, or of the side of the condition's source."""
    source = state.combatants.get(who.sources.get(condition, ""))
    side = who.side
    if state.rules.effects[condition].turns_on == "source":
        # What it gave itself, on a table, comes from the source of an earlier condition.
        givers = (state.combatants.get(one) for one in who.sources.values() if one != who.id)
        source = source if source and source is not who else next(filter(None, givers), None)
        side = source.side if source else ""
    others = (state.combatants[one] for one in state.sides.get(side, ()) if one != who.id)
    return min(((distance(who.at, one.at), one.id) for one in others), default=(0, ""))[1]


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
