"""What follows from an event, whoever made it: a ruleset, an ability or the GM (A10 to A13).

Figures and sides follow conditions, a condition ends when its source breaks it, and a move meets
the zones on its way. `kept_up` sees to these as the events go by, so no ruleset has to.
"""

from collections.abc import Iterable
from typing import Any

from msgspec.structs import force_setattr, replace

from affray.engine.abilities.changes import settle
from affray.engine.abilities.ground_deeds import ended, zones_on
from affray.engine.abilities.landing import MOST_WAVES, land
from affray.engine.abilities.occasions import Occasion, holds
from affray.engine.abilities.table import AbilityTable
from affray.engine.abilities.using import Outcomes, trigger
from affray.engine.ground import SQUARE, beside, clear_line, has_room, toward
from affray.engine.kit.options import Events
from affray.engine.round.asking import Playing
from affray.engine.round.causes import Cause
from affray.engine.round.conditions import is_immobile
from affray.engine.state import Combatant, State
from affray.events import consequences as did
from affray.events.abilities import Until
from affray.events.commands import Event
from affray.events.consequences import Moved, Square, ZoneChanged

_WATCHED = frozenset(
    {did.Damaged, did.StatusChanged, did.Used, did.StatSet, did.Joined, ZoneChanged}
    | {did.ConditionGained, did.ConditionLost}
)
_ONLY_BREAKING = frozenset({did.Damaged, did.StatusChanged, did.Used})


def kept_up(table: AbilityTable, events: Iterable[Event], depth: int = 0) -> Events:
    """These events, each followed by what it sets off."""
    state = table.state
    for event in events:
        kind = type(event)
        if kind is Moved:
            yield from _move(table, event, depth)  # type: ignore[arg-type]
        elif kind not in _WATCHED:
            yield event
        elif kind is did.ConditionLost and not _is_held(state, event):
            table.causes = None  # something that came between has ended it
        else:
            yield event
            if kind is did.Damaged:
                table.hurt.add(event.who)  # type: ignore[attr-defined]
            if kind in _ONLY_BREAKING and not (state.ties or state.zones):
                continue
            if state.this_round.opening and (sequel := _sequel(table, event)):
                yield from _deeper(table, sequel, depth)


def _is_held(state: State, loss: Any) -> bool:
    who = state.combatants.get(loss.who)
    return not who or loss.effect in who.conditions


def _deeper(table: AbilityTable, events: Iterable[Event], depth: int) -> Events:
    """Two traps may throw someone to and fro, so at the limit no more triggers are set off."""
    return kept_up(table, events, depth + 1) if depth < MOST_WAVES else iter(events)


def _sequel(table: AbilityTable, event: Any) -> Iterable[Event]:
    state, kind = table.state, type(event)
    if kind is ZoneChanged:
        return _zone_changed(table, event)
    who = state.combatants.get(event.sheet.id if kind is did.Joined else event.who)
    if not who:
        return ()
    if kind is did.Joined:
        return arrived(table, who, event)
    if kind is did.ConditionGained or kind is did.ConditionLost:
        condition = state.rules.effects.get(event.effect)
        return _afflicted(table, who, event) if condition and condition.needs_upkeep else ()
    if kind is did.StatSet:
        is_due = who.boosts and event.rule != "A10"
        return table.link_all(settle(state, who), (event,)) if is_due else ()
    if kind is did.StatusChanged and who.stands:
        return arrived(table, who, event) if state.zones else ()
    if who.id not in state.ties and who.id not in state.zoned:
        return ()
    if kind is did.Used:
        return break_ties(table, who, "uses", event) if event.when == "used" else ()
    return break_ties(table, who, "wounded" if kind is did.Damaged else "falls", event)


def _afflicted(table: AbilityTable, who: Combatant, event: Any) -> Events:
    yield from table.link_all(settle(table.state, who), (event,))
    source = table.state.combatants.get(who.sources.get(event.effect, ""))
    if source and not source.stands:  # it fell in the same step
        yield from break_ties(table, source, "falls", event)


def arrived(table: AbilityTable, who: Combatant, event: Event | None) -> Events:
    yield from table.link_all(settle(table.state, who), (event,))
    yield from _enter(table, who, zones_on(table.state, [who.at]), who.at, event)


# Conditions that last until their source does something


def break_ties(table: AbilityTable, source: Combatant, how: Until, cause: Cause) -> Events:
    """End the conditions and zones that last `until` their source does this."""
    state = table.state
    for name in dict.fromkeys(state.ties.get(source.id, ())):
        yield from _break(table, state.combatants[name], source, how, cause)
    for zone in zones_on(state, [source.id]):
        is_tied = zone.source == source.id and how in state.rules.effects[zone.effect].until
        if is_tied and zone.zone in state.zones:
            yield table.link(ended(zone), cause)


def break_unseen(table: AbilityTable) -> Events:
    state = table.state
    for source, name in [(one, name) for one in sorted(state.ties) for name in state.ties[one]]:
        who, giver = state.combatants[name], state.combatants.get(source)
        if giver and not clear_line(state, giver.at, who.at):
            yield from _break(table, who, giver, "unseen", None)


def _break(
    table: AbilityTable, who: Combatant, source: Combatant, how: Until, cause: Cause
) -> Events:
    for effect in sorted(who.sources):
        if who.sources.get(effect) == source.id and how in table.state.rules.effects[effect].until:
            yield table.link(loss := did.ConditionLost(who.id, effect, "broken", "A10"), cause)
            occasion = Occasion("ends", who, source, because=(loss,))
            yield from land(table, (yield from _triggers_of(table, effect, occasion)))


def ending_triggers(table: AbilityTable, who: Combatant) -> Playing[Outcomes]:
    """Set off the `ends` triggers of its conditions that run out with this round."""
    state, outcomes = table.state, []
    for effect, (_, last) in sorted(who.conditions.items()):
        if state.rules.effects[effect].abilities and last <= state.round:
            occasion = Occasion("ends", who, state.combatants.get(who.sources.get(effect, "")))
            outcomes += yield from _triggers_of(table, effect, occasion)
    return outcomes


def _triggers_of(table: AbilityTable, effect: str, occasion: Occasion) -> Playing[Outcomes]:
    rules, outcomes = table.state.rules, []
    for name in rules.effects[effect].abilities if occasion.bearer.stands else ():
        if name in rules.abilities and occasion.moment in rules.abilities[name].when:
            outcomes += yield from table.afresh(trigger, table, name, occasion)
    return outcomes


# Zones


def _zone_changed(table: AbilityTable, zone: ZoneChanged) -> Events:
    """Update all whom a zone now covers or has left. Those under a new zone have entered it."""
    state = table.state
    inside = {
        name
        for at in zone.squares
        for crowd in state.squares.get(at, {}).values()
        for name in crowd
    }
    source = state.combatants.get(zone.source)
    # One that ends or moves may leave behind anyone who has its condition.
    left = () if zone.squares and zone.rule == "A13" else state.zone_bound.get(zone.effect, ())
    for name in sorted({*inside, *left}):
        who = state.combatants[name]
        is_new = name in inside and zone.rule == "A13"
        yield from _enter(table, who, [zone] if is_new else [], who.at, zone)
    if source and not source.stands:
        yield from break_ties(table, source, "falls", zone)


def _enter(
    table: AbilityTable, who: Combatant, zones: list[ZoneChanged], at: Square, cause: Cause
) -> Events:
    """Match its conditions to the zones on its square, and set off `enters` for `zones`."""
    state, effects = table.state, table.state.rules.effects
    here = {zone.effect: zone for zone in zones_on(state, [who.at]) if who.stands}
    for effect in [one for one, source in who.sources.items() if not source and one not in here]:
        yield table.link(did.ConditionLost(who.id, effect, "left", "A13"), cause)
    for effect, zone in here.items():
        is_new = effect not in who.conditions or who.conditions[effect][1] < zone.last
        if is_new and who.stands and effects[effect].lingers(state.rules.abilities):
            gain = did.ConditionGained(who.id, effect, state.round, zone.last, "", "zone", "A13")
            yield table.link(gain, cause)
    for zone in zones:
        if zone.zone in state.zones:
            source = state.combatants.get(zone.source)
            occasion = Occasion("enters", who, source, because=(cause,), at=at)
            yield from land(table, (yield from _triggers_of(table, zone.effect, occasion)))


def _move(table: AbilityTable, move: Moved, depth: int) -> Events:
    """Play a move in parts, each of which ends where a zone is entered."""
    state, who = table.state, table.state.combatants.get(move.who)
    if who and move.gait == "walk" and who.id in table.halted:
        table.causes = None  # those who walk together go on offering steps
        return
    while who:
        rest, entered, at, barrier = _cut(state, who, move) if state.zones else _WHOLE
        origin = who.at
        if barrier and not move.steps and move.gait == "walk":
            table.causes = None
        else:
            yield move
        if move.gait == "walk":
            table.walked[who.id] = table.walked.get(who.id, 0) + SQUARE * move.steps
        if barrier:
            table.halted.add(who.id)
            yield table.link(did.Lapsed(who.id, "walk", "halted", "A13", ability=barrier), who)
        if who.at != origin and (state.zones or state.ties):
            yield from _deeper(table, _moved(table, who, origin, entered, at, move), depth)
        if entered and (who.at != move.to or not who.stands or is_immobile(state, who)):
            table.halted.add(who.id)
        if not rest or who.id in table.halted or who.at != rest.origin:
            return
        move = table.link(rest, move)
    yield move


def _moved(
    table: AbilityTable,
    who: Combatant,
    origin: Square,
    entered: list[ZoneChanged],
    at: Square | None,
    move: Moved,
) -> Events:
    state, (dx, dy) = table.state, (who.at[0] - origin[0], who.at[1] - origin[1])
    yield from break_ties(table, who, "moves", move)
    for zone in zones_on(state, [who.id]):
        if zone.follows == who.id:
            squares = tuple([(x + dx, y + dy) for x, y in zone.squares])
            yield table.link(replace(zone, squares=squares, rule="C5", after=(), read=()), move)
    if state.zones:
        yield from _enter(table, who, entered, at or who.at, move)


# The rest of a move, the zones that its first part enters and where, and any zone that bars it.
_Cut = tuple[Moved | None, list[ZoneChanged], Square | None, str]
_WHOLE: _Cut = None, [], None, ""


def _cut(state: State, who: Combatant, move: Moved) -> _Cut:
    """The move is shortened in place, since the rule that made it may name it as a cause."""
    path, entered, where = squares_entered(state, move), list[ZoneChanged](), None
    inside, stop = set(state.zoned.get(move.origin, ())), 0
    for index, at in enumerate(path if who.stands else (), 1):
        new = [one for one in zones_on(state, [at]) if one.zone not in inside]
        new = [zone for zone in new if zone.follows != who.id]
        for zone in new if move.gait != "place" else ():
            occasion = Occasion("enters", who, state.combatants.get(zone.source))
            if any(
                holds(state, one, occasion, who) for one in state.rules.effects[zone.effect].bars
            ):
                _shorten(state, move, path[:stop])
                return None, [], None, zone.effect
        entered, inside = entered + new, set(state.zoned.get(at, ()))
        where = where or (at if new else None)
        if index == len(path) or has_room(state, who, at):
            stop = index
            if entered and index < len(path):
                rest = replace(move, origin=at, because=(), after=())
                _shorten(state, rest, path[index:])
                _shorten(state, move, path[:index])
                return rest, entered, where, ""
    return None, entered, where, ""


def squares_entered(state: State, move: Moved) -> list[Square]:
    if move.to == move.origin:
        return []
    if state.map or move.gait == "place":
        return list(move.path or [move.to])
    path = [move.origin]  # a move on open ground lists no squares
    while path[-1] != move.to:
        path.append(beside(path[-1], toward(path[-1], move.to)))
    return path[1:]


def _shorten(state: State, move: Moved, path: list[Square]) -> None:
    cost = sum(map(state.map.cost, path)) if state.map and move.cost else 0
    force_setattr(move, "to", path[-1] if path else move.origin)
    force_setattr(move, "steps", len(path))
    force_setattr(move, "path", tuple(path) if state.map and len(path) > 1 else ())
    force_setattr(move, "cost", cost if cost > len(path) else 0)
