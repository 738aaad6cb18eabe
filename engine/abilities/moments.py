"""Triggers that need no blow: a side's losses, and a round's start and end (A7 to A9)."""

from collections import Counter

from affray.engine.abilities.aiming import GROUPS, whom_of
from affray.engine.abilities.carrying import carried
from affray.engine.abilities.changes import settle
from affray.engine.abilities.deeds import can_regenerate
from affray.engine.abilities.ground_deeds import ended
from affray.engine.abilities.landing import land
from affray.engine.abilities.occasions import Occasion
from affray.engine.abilities.table import AbilityTable
from affray.engine.abilities.upkeep import arrived, break_unseen, ending_triggers
from affray.engine.abilities.using import trigger
from affray.engine.kit.options import Events
from affray.engine.state import Combatant
from affray.events.abilities import Moment
from affray.events.consequences import Joined, Shaken, StatusChanged

_AT_THE_START = frozenset({"always", "starts", "round_starts"})
_LOSSES: tuple[Moment, ...] = ("first_loss", "half_lost")


def check_morale(table: AbilityTable) -> Events:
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


def _shake(table: AbilityTable, shaken: Shaken, moments: tuple[Moment, ...]) -> Events:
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


def start_of_round(table: AbilityTable) -> Events:
    """It comes once all have declared. `starts` is one step, and then `round_starts` is another."""
    state = table.state
    if _AT_THE_START.isdisjoint(state.moments) and not (state.zones or state.ties):
        return
    everyone = [state.combatants[name] for name in state.ids]
    joined = state.this_round.before
    newcomers = {who.id for who in everyone if state.round == 1 or joined.get(who.id, who) is None}
    # Those who came before the round opened have yet to meet the zones that they stand in.
    early = {one.sheet.id for one in state.this_round.arrivals if isinstance(one, Joined)}
    for who in everyone:
        is_early = who.id in early or (state.round == 1 and joined.get(who.id, who))
        if is_early and state.zones and who.stands:
            yield from arrived(table, who, None)
        elif who.conditions or who.boosts or carried(state, who, "always"):
            yield from table.link_all(settle(state, who), ())
    if state.ties and state.map:
        yield from break_unseen(table)
    table.is_opening = True
    for moment in ("starts", "round_starts"):
        outcomes, sides = [], set()
        for who in everyone if moment in state.moments else ():
            is_due = moment != "starts" or who.id in newcomers
            for name, ability in carried(state, who, moment) if is_due and who.stands else ():
                # What a side does to a whole side, such as surprise it, it does once.
                if ability.whom in GROUPS and not ability.area:
                    if (who.side, name) in sides:
                        continue
                    sides.add((who.side, name))
                outcomes += yield from table.afresh(trigger, table, name, Occasion(moment, who))
        if outcomes:
            yield from land(table, outcomes)
            table.check_end()
    table.is_opening = False


def end_of_round(table: AbilityTable) -> Events:
    """All of it is one step. Of the fallen, only one whose time has come regenerates."""
    state, outcomes = table.state, []
    everyone = [state.combatants[name] for name in state.ids]
    due = {who.id for who in everyone if 0 < who.rises <= state.round}
    has_triggers = "round_ends" in state.moments
    for who in everyone:
        found = carried(state, who, "round_ends") if has_triggers and who.in_fight else ()
        for name, ability in found:
            regenerates = [bool(deed.regenerate) for deed in ability.does]
            is_idle = all(regenerates) and not can_regenerate(who)
            if not is_idle and (who.stands or (who.id in due and any(regenerates))):
                occasion = Occasion("round_ends", who)
                outcomes += yield from table.afresh(trigger, table, name, occasion)
        if who.conditions and "ends" in state.moments:
            outcomes += yield from ending_triggers(table, who)
    if outcomes:
        yield from land(table, outcomes)
    for zone in list(state.zones.values()):
        if zone.last <= state.round and zone.zone in state.zones:
            yield table.link(ended(zone))
    for name in sorted(due):
        if 0 < state.combatants[name].rises <= state.round:
            yield table.link(StatusChanged(name, "down", "A9"))  # it has failed to rise
