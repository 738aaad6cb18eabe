"""The fold: the only code that changes state. It never rolls, and knows no rule."""

from bisect import bisect_left, insort
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, get_args, get_type_hints

import msgspec

from affray.engine.fair.salting import Salting, is_gathering
from affray.engine.hiding.blinds import blind_of, starts_with_secrets
from affray.engine.hiding.standins import filled, stand_in
from affray.engine.kit.options import Condition
from affray.engine.kit.registry import rules_of, sharing_options
from affray.engine.maps import Map, map_of
from affray.engine.state import HELPLESS, NO_SLOT, Combatant, Resisted, Round, State, overwrite
from affray.events import commands as asks
from affray.events import consequences as did
from affray.events.abilities import Ability
from affray.events.commands import Declaration, Event, Start
from affray.events.limits import MAX_LIST
from affray.events.sheets import Sheet

Assign = Callable[[State, Any], None]
F = TypeVar("F", bound=Assign)

ASSIGNMENTS: dict[type[Event], Assign] = {}
_RETREAT = Declaration("retreat")


def first_state(start: Start) -> State:
    state = State(sharing_options(start), rules_of(start))
    if starts_with_secrets(start):
        state.blind = blind_of(start, start)
    if ground := state.rules.ground:
        state.map = map_of(ground)
    _note_moments(state, state.rules.everyone)
    for number, laid in enumerate(state.rules.zones, 1):
        zone = did.ZoneChanged(-number, laid.effect, laid.squares, did.FOR_GOOD, "A13")
        _index_zone(state, zone, is_laid=True)
        state.zones[-number] = zone
    for sheet in start.roster:
        if not sheet.reserve:
            _enter(state, sheet)
    for outline in start.copy.outlines if start.copy else ():
        _add(state, stand_in(outline, state.rules))
    return state


def evolve(state: State, event: Event) -> None:
    if assign := ASSIGNMENTS.get(type(event)):
        assign(state, event)


def fold(events: Iterable[Event]) -> State:
    """The state after a log's events."""
    rest = iter(events)
    start = next(rest)
    assert isinstance(start, Start)
    state = first_state(start)
    for event in rest:
        evolve(state, event)
    return state


def unfold_round(state: State) -> None:
    """Take a round that has not ended back to its opening, in place."""
    now = state.this_round
    assert now.opening
    for name, was in now.before.items():
        if was is None:
            _leave(state, name)
        else:
            _unindex(state, who := state.combatants[name])
            _move_side(state, who, was.side)
            overwrite(who, was)
            _index(state, who)
    state.phase, state.shaken, opening = "declare", now.shaken_before, now.opening
    state.map, state.memory, arrivals = now.map_before, now.memory_before, now.arrivals
    state.salting = now.salting_before
    set_zones(state, now.zones_before)
    _unconcede(state, state.round)
    overwrite(now, _new_round(state))
    for event in *arrivals, opening:
        evolve(state, event)


def _new_round(state: State) -> Round:
    return Round(
        shaken_before=state.shaken,
        memory_before=state.memory,
        map_before=state.map,
        salting_before=state.salting,
        zones_before=state.zones,
    )


def _unconcede(state: State, since: int) -> None:
    state.conceded = {side: number for side, number in state.conceded.items() if number < since}


def _folds(assign: F) -> F:
    """Use a function for the events that its annotation names."""
    kinds = get_type_hints(assign)["event"]
    ASSIGNMENTS.update(dict.fromkeys(get_args(kinds) or [kinds], assign))
    return assign


# The indexes of who stands where


def _index(state: State, who: Combatant) -> None:
    if who.sources or who.remedies:
        _index_conditions(state, who, is_held=True)
    if who.status == "standing":
        insort(state.squares.setdefault(who.at, {}).setdefault(_filing(who), []), who.id)
        insort(state.sides.setdefault(who.side, []), who.id)
        if state.map:
            _flip_bits(state, state.map, who)
    elif who.rises:
        state.risers[who.id] = None


def _unindex(state: State, who: Combatant) -> None:
    if who.sources or who.remedies:
        _index_conditions(state, who, is_held=False)
    if who.status == "standing":
        if state.map:
            _flip_bits(state, state.map, who)
        _strike_out(state.sides, who.side, who.id)
        _strike_out(state.squares[who.at], _filing(who), who.id)
        if not state.squares[who.at]:
            del state.squares[who.at]
    elif who.rises:
        del state.risers[who.id]


def _index_conditions(state: State, who: Combatant, *, is_held: bool) -> None:
    for effect, source in who.sources.items():
        _file_under(state.ties if source else state.zone_bound, source or effect, who.id, is_held)
    for ability in who.remedies:
        _file_under(state.remedies, (who.side, ability), who.id, is_held)


def _index_zone(state: State, zone: did.ZoneChanged, *, is_laid: bool) -> None:
    for place in (*zone.squares, *filter(None, (zone.source, zone.follows))):
        _file_under(state.zoned, place, zone.zone, is_laid)


def _file_under(index: dict[Any, tuple[Any, ...]], key: object, entry: Any, is_in: bool) -> None:
    entries = index.pop(key, ())
    at = bisect_left(entries, entry)
    if entries := entries[:at] + (entry,) * is_in + entries[at + (not is_in) :]:
        index[key] = entries


def set_zones(state: State, zones: dict[int, did.ZoneChanged]) -> None:
    if zones != state.zones:
        state.zoned = {}
        for zone in zones.values():
            _index_zone(state, zone, is_laid=True)
    state.zones = zones


def _note_moments(state: State, names: Iterable[str], effects: Iterable[str] = ()) -> None:
    """A condition's changes count as an ability that is `always` in force."""
    rules = state.rules
    conditions = [rules.effects[name] for name in effects if name in rules.effects]
    for name in (*names, *[name for one in conditions for name in one.abilities]):
        if name in rules.abilities and not state.moments.issuperset(rules.abilities[name].when):
            state.moments = state.moments.union(rules.abilities[name].when)
    if "always" not in state.moments and any(one.changes or one.joins for one in conditions):
        state.moments |= {"always"}


def _move_side(state: State, who: Combatant, side: str) -> None:
    """It counts toward its new side's size, so that neither side has lost anyone by it."""
    if side != who.side:
        state.sizes[who.side] -= 1
        state.sizes[side] = state.sizes.get(side, 0) + 1
        who.side = side


def _flip_bits(state: State, map: Map, who: Combatant) -> None:
    """For one who has just come to its square, or is about to leave it."""
    bit, everyone, allies = 1 << map.index(who.at), 0, 0
    for (side, _), ids in state.squares[who.at].items():
        everyone += len(ids)
        allies += len(ids) if side == who.side else 0
    if allies == 1 and (held := state.held.pop(who.side, 0) ^ bit):
        state.held[who.side] = held
    if everyone == map.per_square:
        state.full ^= bit


def _filing(who: Combatant) -> tuple[str, int]:
    return who.side, HELPLESS if who.helpless else who.weapon.reach


def _strike_out(lists: dict[Any, list[str]], key: object, who: str) -> None:
    ids = lists[key]
    del ids[bisect_left(ids, who)]
    if not ids:
        del lists[key]


def _enter(state: State, sheet: Sheet, summoner: str = "") -> None:
    who = Combatant(
        id=sheet.id,
        name=sheet.name or sheet.id,
        side=sheet.side,
        hp=sheet.hp,
        max_hp=sheet.max_hp or sheet.hp,
        speed=sheet.speed,
        at=sheet.at or (0, 0),
        stats={stat: int(value) for stat, value in sheet.stats.items()},
        weapons=sheet.weapons,
        items=sheet.items,
        meta=sheet.meta,
        slot=0 if sheet.weapons else NO_SLOT,
        status="down" if sheet.down else "standing",
        tags=sheet.tags,
        abilities=sheet.abilities,
        uses=sheet.uses,
        saves=sheet.saves,
        morale=sheet.morale,
        orders=sheet.orders,
        figures=sheet.figures,
    )
    if summoner:
        who.summoner = state.combatants[summoner].played_as if summoner in state.combatants else ""
        who.sources = dict.fromkeys(sheet.conditions, summoner)
    now = state.round or 1
    _set_conditions(state, who, {name: (now, now + n - 1) for name, n in sheet.conditions.items()})
    who.weapon = who.weapon_in(who.slot)
    _add(state, who)


def _add(state: State, who: Combatant) -> None:
    state.sizes[who.side] = state.sizes.get(who.side, 0) + who.stands
    state.combatants[who.id] = who
    state.summoned += bool(who.summoner)
    if state.rules.abilities or who.conditions:
        of_weapons = [name for weapon in who.weapons for name in weapon.abilities]
        own = (*who.abilities, *who.items, *of_weapons, *(["morale"] if who.morale else ()))
        _note_moments(state, own, who.conditions)
    insort(state.ids, who.id)
    state.longest_reach = max([state.longest_reach, *(weapon.reach for weapon in who.weapons)])
    _index(state, who)


def _leave(state: State, name: str) -> None:
    _unindex(state, who := state.combatants.pop(name))
    state.ids.remove(name)
    state.sizes[who.side] -= 1
    state.summoned -= bool(who.summoner)


def _set_conditions(state: State, who: Combatant, conditions: dict[str, tuple[int, int]]) -> None:
    effects = state.rules.effects
    who.conditions = conditions
    who.helpless, who.remedies = False, ()
    for name in conditions:
        if name in effects:
            who.helpless |= effects[name].helpless
            who.remedies += effects[name].remedies


def _changing(state: State, name: str) -> Combatant:
    """A combatant that is about to change. The round keeps it as it was."""
    who, before = state.combatants[name], state.this_round.before
    if name not in before:
        before[name] = who.__copy__()  # type: ignore[attr-defined]
    return who


# The course of the fight


@_folds
def _phase_changed(state: State, event: did.PhaseChanged) -> None:
    state.phase = event.phase
    if event.phase == "declare":
        state.round = event.round
        state.this_round = _new_round(state)
    elif state.salting and is_gathering(state.asked):
        state.asked = None  # a copy may lack the next ask


@_folds
def _ended(state: State, event: did.Ended) -> None:
    state.ended = event
    state.asked = None
    state.awaited = {}


@_folds
def _declarations_asked(state: State, event: did.DeclarationsAsked) -> None:
    state.asked = event
    state.request = event.request
    if event.also:
        state.awaited |= dict.fromkeys(event.actors)
    else:
        state.awaited = dict.fromkeys(event.actors)
    state.this_round.opening = state.this_round.opening or event
    if state.salting and event.stage == "open":
        state.salting = state.salting.owed_by_all()


@_folds
def _asked(state: State, event: did.ChoiceAsked | did.RollAsked | did.RulingAsked) -> None:
    state.asked = event
    state.request = event.request
    state.awaited = {}


@_folds
def _turn_asked(state: State, event: did.TurnAsked) -> None:
    state.asked = event
    state.request = event.request
    state.awaited = {}
    state.this_round.declares.pop(event.actor, None)
    state.this_round.rulings.pop(event.actor, None)


@_folds
def _salts_asked(state: State, event: did.SaltsAsked) -> None:
    _asked(state, event)  # type: ignore[arg-type]
    state.salting = (state.salting or Salting()).asking(event)


@_folds
def _command(
    state: State, event: asks.Proceed | asks.Choose | asks.Roll | asks.Attend | asks.Salt
) -> None:
    _keep(state, event)


def _keep(state: State, command: asks.Command) -> None:
    state.this_round.commands.append(command)
    if state.salting or command.signed:
        state.salting = (state.salting or Salting()).after(command, state.asked)


@_folds
def _declare(state: State, event: asks.Declare) -> None:
    now = state.this_round
    _keep(state, event)
    if now.seals and state.phase == "declare" and not is_gathering(state.asked):
        now.seals.pop(event.actor, None)
    now.declares[event.actor] = event
    state.awaited.pop(event.actor, None)


@_folds
def _seal(state: State, event: asks.Seal) -> None:
    now = state.this_round
    _keep(state, event)
    now.declares.pop(event.actor, None)
    now.seals[event.actor] = event.seal
    now.forfeits.discard(event.actor)
    state.awaited.pop(event.actor, None)


@_folds
def _forfeit(state: State, event: asks.Forfeit) -> None:
    _keep(state, event)
    state.this_round.forfeits.add(event.actor)
    state.awaited.pop(event.actor, None)


@_folds
def _rule(state: State, event: asks.Rule) -> None:
    _keep(state, event)
    state.this_round.rulings[event.actor] = event.does


@_folds
def _concede(state: State, event: asks.Concede) -> None:
    _keep(state, event)
    state.conceded[event.side] = state.round


@_folds
def _act(state: State, event: asks.Act) -> None:
    if event.private and not state.blind:
        state.blind = blind_of(state.start, event)
    _keep(state, event)


@_folds
def _skipped(state: State, event: did.Skipped) -> None:
    state.this_round.declares.pop(event.who, None)


@_folds
def _compelled(state: State, event: did.Compelled) -> None:
    declared = Declaration(targets=(event.target,)) if event.target else _RETREAT
    state.this_round.declares[event.who] = asks.Declare(event.who, declared, by="default")


# Dice


@_folds
def _rolled(state: State, event: did.Rolled) -> None:
    label = event.label if event.ability else (event.who, event.purpose, event.against, event.die)
    state.this_round.rolls[label] = event


@_folds
def _committed(state: State, event: did.Committed) -> None:
    state.commitment = event.commitment


@_folds
def _mixed(state: State, event: did.Mixed) -> None:
    state.this_round.salts = event.salts


@_folds
def _salted(state: State, event: did.Salted) -> None:
    state.this_round.salts = event.salts
    state.salting = state.salting and state.salting.mixed()
    if type(state.asked) is did.SaltsAsked:
        state.asked = None  # a copy may lack the next ask


@_folds
def _revealed(state: State, event: did.Revealed) -> None:
    state.commitment = state.this_round.salts = ""


# Combatants


@_folds
def _hp_changed(state: State, event: did.Damaged | did.Healed) -> None:
    who = _changing(state, event.who)
    if who.boosts and event.hp < who.hp and "hp" in who.boosts:  # lent ones go first (A10)
        _boost(who, "hp", max(who.boosts["hp"] - (who.hp - event.hp), 0))
    who.hp = event.hp
    if who.rises > 0 and type(event) is did.Damaged and event.source in state.combatants:
        _note_resisted(state, event.source, who.id, "outlasted", event.ability)


def _boost(who: Combatant, figure: str, by: int) -> None:
    who.boosts = {name: boost for name, boost in (who.boosts | {figure: by}).items() if boost}


@_folds
def _status_changed(state: State, event: did.StatusChanged) -> None:
    who = _changing(state, event.who)
    _unindex(state, who)
    who.status, who.rises, who.fate = event.status, event.rises, event.fate
    _index(state, who)


@_folds
def _moved(state: State, event: did.Moved) -> None:
    who = _changing(state, event.who)
    _unindex(state, who)
    who.at = event.to
    _index(state, who)


@_folds
def _wielded(state: State, event: did.Wielded) -> None:
    who = _changing(state, event.who)
    _unindex(state, who)
    who.slot, who.weapon = event.slot, who.weapon_in(event.slot)
    who.dropped = tuple(slot for slot in who.dropped if slot != event.slot)
    _index(state, who)


@_folds
def _disarmed(state: State, event: did.Disarmed) -> None:
    who = _changing(state, event.who)
    who.dropped = tuple(sorted((*who.dropped, event.slot)))


@_folds
def _robbed(state: State, event: did.Robbed) -> None:
    victim = _changing(state, event.who)
    index = victim.items.index(event.item)
    victim.items = victim.items[:index] + victim.items[index + 1 :]
    _changing(state, event.source).items += (event.item,)


@_folds
def _items_changed(state: State, event: did.ItemsChanged) -> None:
    who = _changing(state, event.who)
    others = [item for item in who.items if item != event.item]
    place = who.items.index(event.item) if event.was else len(others)
    if not 0 <= event.count <= MAX_LIST:
        raise ValueError(event.count)
    if not event.was:
        _note_moments(state, [event.item])
    who.items = (*others[:place], *[event.item] * event.count, *others[place:])


@_folds
def _condition_changed(state: State, event: did.ConditionGained | did.ConditionLost) -> None:
    who = _changing(state, event.who)
    conditions, name = dict(who.conditions), event.effect
    sources = {effect: source for effect, source in who.sources.items() if effect != name}
    if isinstance(event, did.ConditionGained):
        conditions[name], condition = (event.first, event.last), state.rules.effects.get(name)
        if name not in who.conditions:
            _note_moments(state, (), [name])
        if event.cause == "zone" or (event.source and condition and condition.knows_its_source):
            sources[name] = event.source
    else:
        del conditions[name]
    _unindex(state, who)
    who.sources = sources
    _set_conditions(state, who, conditions)
    _index(state, who)


# The map


@_folds
def _ground_changed(state: State, event: did.GroundChanged) -> None:
    if not state.map:
        raise ValueError(event.at)
    state.map = state.map.marked(event.at, event.mark)


# Abilities


@_folds
def _used(state: State, event: did.Used) -> None:
    if event.left is not None:
        who = _changing(state, event.who)
        who.uses = who.uses | {event.ability: event.left}


@_folds
def _damage_adjusted(state: State, event: did.DamageAdjusted) -> None:
    if state.start.hidden and event.how == "prevented" and event.source:
        how = "softened" if event.amount else "stopped"
        _note_resisted(state, event.source, event.who, how, state.declaration(event.source).ability)


@_folds
def _lapsed(state: State, event: did.Lapsed) -> None:
    if state.start.hidden and event.why == "unaffected":
        _note_resisted(state, event.who, event.target, "unaffected", event.ability)


def _note_resisted(state: State, source: str, target: str, how: Any, ability: str) -> None:
    if state.combatants[target].side in state.start.hidden:
        tags = state.combatants[source].weapon.tags
        state.resisted.add(Resisted(state.round, source, target, how, ability, tags))


@_folds
def _side_changed(state: State, event: did.SideChanged) -> None:
    who = _changing(state, event.who)
    _unindex(state, who)
    who.home, who.charmer = (who.home or event.was) if event.charmer else "", event.charmer
    _move_side(state, who, event.side)
    _index(state, who)
    state.this_round.has_turncoats = True


@_folds
def _zone_changed(state: State, event: did.ZoneChanged) -> None:
    state.zones = zones = dict(state.zones)
    if old := zones.pop(event.zone, None):
        _index_zone(state, old, is_laid=False)
    if event.squares:
        zones[event.zone] = event
        _index_zone(state, event, is_laid=True)


@_folds
def _scarred(state: State, event: did.Scarred) -> None:
    _changing(state, event.who).scars = event.scars


@_folds
def _shaken(state: State, event: did.Shaken) -> None:
    state.shaken = state.shaken | {event.side: event.when}


# The GM's


@_folds
def _stat_set(state: State, event: did.StatSet) -> None:
    who = _changing(state, event.who)
    _note_arrival(state.this_round, event)
    if event.stat in ("hp", "max_hp", "speed"):
        setattr(who, event.stat, event.value)
    elif event.stat in who.stats:
        who.stats = who.stats | {event.stat: event.value}
    elif event.stat in state.rules.abilities:
        who.uses = who.uses | {event.stat: event.value}
    else:
        who.figures = who.figures | {event.stat: event.value}
    if event.boost is not None:
        _boost(who, event.stat, event.boost)


@_folds
def _orders_changed(state: State, event: did.OrdersChanged) -> None:
    _changing(state, event.who).orders = event.orders


@_folds
def _joined(state: State, event: did.Joined) -> None:
    state.this_round.before[event.sheet.id] = None
    _note_arrival(state.this_round, event)
    _enter(state, event.sheet, event.summoner)


def _note_arrival(now: Round, event: did.Joined | did.StatSet) -> None:
    if not now.opening:
        now.arrivals += (event,)


@_folds
def _rewound(state: State, event: did.Rewound) -> None:
    for gone in event.gone:
        _leave(state, gone)
    state.shaken, state.memory = event.shaken, event.memory
    _unconcede(state, event.round)
    state.reused_keys = dict(event.keys)
    state.reused_faces = {lent.label: lent.faces for lent in event.faces}
    state.commitment = ""
    state.ended = None


@_folds
def _restored(state: State, event: did.Restored) -> None:
    who = _changing(state, event.who)
    _unindex(state, who)
    who.hp, who.max_hp, who.speed, who.at = event.hp, event.max_hp, event.speed, event.at
    who.status, who.items, who.disengaged = event.status, event.items, event.disengaged
    who.slot, who.weapon, who.dropped = event.slot, who.weapon_in(event.slot), event.dropped
    who.stats, who.uses, who.scars, who.rises = event.stats, event.uses, event.scars, event.rises
    who.orders, who.memory, who.fate = event.orders, event.memory, event.fate
    who.figures, who.boosts, who.sources = event.figures, event.boosts, event.sources
    _set_conditions(state, who, event.conditions)
    _index(state, who)


# A player's copy


@_folds
def _partial(state: State, event: did.Partial) -> None:
    if isinstance(whole := filled(event), did.ChoiceAsked | did.Ordered):
        evolve(state, whole)


@_folds
def _outlined(state: State, event: did.Outlined) -> None:
    now = stand_in(event.outline, state.rules)
    if now.id not in state.combatants:
        state.this_round.before[now.id] = None
        _add(state, now)
        return
    _unindex(state, who := _changing(state, now.id))
    overwrite(who, now)
    _index(state, who)


@_folds
def _learned(state: State, event: did.Learned) -> None:
    rules = state.rules
    abilities = rules.abilities | msgspec.convert(event.abilities, dict[str, Ability])
    effects = rules.effects | msgspec.convert(event.effects, dict[str, Condition])
    state.rules = msgspec.structs.replace(rules, abilities=abilities, effects=effects)


# The rulesets' working


def _file(state: State, event: Any) -> None:
    state.this_round.filed[type(event), event.filing_key] = event


ASSIGNMENTS |= {kind: _file for kind in get_args(did.Consequence) if hasattr(kind, "filing_key")}


@_folds
def _remembered(state: State, event: did.Remembered) -> None:
    keeper = _changing(state, event.who) if event.who else state
    keeper.memory = keeper.memory | {event.name: event.value}


@_folds
def _disengaged(state: State, event: did.Disengaged) -> None:
    _changing(state, event.who).disengaged = state.round


@_folds
def _ordered(state: State, event: did.Ordered) -> None:
    state.this_round.order = event.order


@_folds
def _turn_began(state: State, event: did.TurnBegan) -> None:
    state.this_round.turn = event.index
