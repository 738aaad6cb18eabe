"""The moments that no blow brings: a side's losses, and the end of a round (A7 to A9)."""

from collections import Counter

from affray.engine.abilities.aiming import Occasion, whom_of
from affray.engine.abilities.carrying import carried
from affray.engine.abilities.deeds import can_regenerate
from affray.engine.abilities.landing import land
from affray.engine.abilities.using import trigger
from affray.engine.kit.options import Events
from affray.engine.round.asking import Asker
from affray.engine.state import Combatant
from affray.events.abilities import Moment
from affray.events.consequences import Shaken, StatusChanged

_LOSSES: tuple[Moment, ...] = ("first_loss", "half_lost")


def check_morale(table: Asker) -> Events:
    """Each loss shakes a side once. If both come together, they make one check."""
    state = table.state
    fallen = map(state.combatants.__getitem__, state.risers)
    rising = Counter(who.side for who in fallen if not who.dying) if state.risers else {}
    for side in sorted(state.sides):
        size, before = state.sizes[side], state.shaken.get(side)
        lost = size - len(state.sides.get(side, ())) - rising.get(side, 0)
        if lost <= 0 or before == "half_lost" or (before and lost * 2 < size):
            continue
        is_half = lost * 2 >= size
        yield (shaken := Shaken(side, "half_lost" if is_half else "first_loss", lost, size, "A8"))
        yield from _shake(table, shaken, _LOSSES[bool(before) : 1 + is_half])


def _shake(table: Asker, shaken: Shaken, moments: tuple[Moment, ...]) -> Events:
    state, side, because = table.state, shaken.side, (shaken,)
    bearers: dict[str, tuple[Moment, dict[str, Combatant]]] = {}
    for moment in reversed(moments):
        for who in map(state.combatants.__getitem__, state.sides.get(side, ())):
            for name, _ in carried(state, who, moment):
                bearers.setdefault(name, (moment, {}))[1][who.id] = who
    outcomes = []
    for name, (moment, by_id) in sorted(bearers.items()):
        ability, group = state.rules.abilities[name], list(by_id.values())
        is_free = not (ability.optional or ability.spends or ability.uses is not None)
        if is_free and whom_of(ability, moment) == "self":  # so that they can share their rolls
            occasion = Occasion(moment, group[0], because=because)
            outcomes += yield from trigger(table, name, occasion, group)
            continue
        for who in group:
            occasion = Occasion(moment, who, because=because)
            outcomes += yield from table.afresh(trigger, table, name, occasion)
    yield from land(table, outcomes)


def end_of_round(table: Asker) -> Events:
    """All of it is one step. Of the fallen, only one whose time has come regenerates."""
    state, outcomes = table.state, []
    everyone = [state.combatants[name] for name in state.ids]
    due = {who.id for who in everyone if 0 < who.rises <= state.round}
    for who in everyone:
        for name, ability in carried(state, who, "round_ends") if who.in_fight else ():
            regenerates = [bool(deed.regenerate) for deed in ability.does]
            is_idle = all(regenerates) and not can_regenerate(who)
            if not is_idle and (who.stands or (who.id in due and any(regenerates))):
                outcomes += yield from table.afresh(
                    trigger, table, name, Occasion("round_ends", who)
                )
    yield from land(table, outcomes)
    for name in sorted(due):
        if 0 < state.combatants[name].rises <= state.round:
            yield table.link(StatusChanged(name, "down", "A9"))  # it has failed to rise
