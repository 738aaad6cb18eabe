"""The fold: the only code that changes state. It never rolls, and knows no rule."""

from bisect import bisect_left, insort
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, get_args, get_type_hints

from affray.engine.rulesets import rules_of
from affray.engine.state import NO_SLOT, Combatant, Round, State
from affray.events import commands as asks
from affray.events import consequences as did
from affray.events.commands import Event, Start
from affray.events.sheets import Sheet

Assign = Callable[[State, Any], None]
F = TypeVar("F", bound=Assign)

ASSIGNMENTS: dict[type[Event], Assign] = {}


def first_state(start: Start) -> State:
    state = State(start, rules_of(start))
    for sheet in start.roster:
        _enter(state, sheet)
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


def _folds(assign: F) -> F:
    """Use a function for the events that its annotation names."""
    kinds = get_type_hints(assign)["event"]
    ASSIGNMENTS.update(dict.fromkeys(get_args(kinds) or [kinds], assign))
    return assign


# The indexes of who stands where


def _index(state: State, who: Combatant) -> None:
    if who.status == "standing":
        crowd = state.squares.setdefault(who.at, {})
        insort(crowd.setdefault((who.side, who.weapon.reach), []), who.id)
        insort(state.sides.setdefault(who.side, []), who.id)


def _unindex(state: State, who: Combatant) -> None:
    if who.status == "standing":
        _strike_out(state.sides, who.side, who.id)
        _strike_out(state.squares[who.at], (who.side, who.weapon.reach), who.id)
        if not state.squares[who.at]:
            del state.squares[who.at]


def _strike_out(lists: dict[Any, list[str]], key: object, who: str) -> None:
    ids = lists[key]
    del ids[bisect_left(ids, who)]
    if not ids:
        del lists[key]


def _enter(state: State, sheet: Sheet) -> None:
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
    )
    who.weapon = who.weapon_in(who.slot)
    state.combatants[who.id] = who
    insort(state.ids, who.id)
    state.longest_reach = max([state.longest_reach, *(weapon.reach for weapon in who.weapons)])
    _index(state, who)


# The course of the fight


@_folds
def _phase_changed(state: State, event: did.PhaseChanged) -> None:
    state.phase = event.phase
    if event.phase == "declare":
        state.round = event.round
        state.this_round = Round()


@_folds
def _ended(state: State, event: did.Ended) -> None:
    state.ended = event
    state.asked = None
    state.awaited = {}


@_folds
def _declarations_asked(state: State, event: did.DeclarationsAsked) -> None:
    state.asked = event
    state.request = event.request
    state.awaited = dict.fromkeys(event.actors)


@_folds
def _asked(state: State, event: did.ChoiceAsked | did.RollAsked | did.RulingAsked) -> None:
    state.asked = event
    state.request = event.request
    state.awaited = {}


@_folds
def _declare(state: State, event: asks.Declare) -> None:
    state.this_round.declares[event.actor] = event
    state.awaited.pop(event.actor, None)


@_folds
def _seal(state: State, event: asks.Seal) -> None:
    state.this_round.seals[event.actor] = event.seal
    state.this_round.forfeits.discard(event.actor)
    state.awaited.pop(event.actor, None)


@_folds
def _forfeit(state: State, event: asks.Forfeit) -> None:
    state.this_round.forfeits.add(event.actor)
    state.awaited.pop(event.actor, None)


@_folds
def _rule(state: State, event: asks.Rule) -> None:
    state.this_round.rulings[event.actor] = event.does


@_folds
def _skipped(state: State, event: did.Skipped) -> None:
    state.this_round.declares.pop(event.who, None)


@_folds
def _lapsed(state: State, event: did.Lapsed) -> None:
    state.this_round.lapses.add((event.who, event.what, event.target))


# Dice


@_folds
def _rolled(state: State, event: did.Rolled) -> None:
    state.this_round.rolls[event.who, event.purpose, event.against, event.die] = event


@_folds
def _committed(state: State, event: did.Committed) -> None:
    state.commitment = event.commitment


@_folds
def _mixed(state: State, event: did.Mixed) -> None:
    state.this_round.salts = event.salts


@_folds
def _revealed(state: State, event: did.Revealed) -> None:
    state.commitment = state.this_round.salts = ""


# Combatants


@_folds
def _hp_changed(state: State, event: did.Damaged | did.Healed) -> None:
    state.combatants[event.who].hp = event.hp


@_folds
def _status_changed(state: State, event: did.StatusChanged) -> None:
    who = state.combatants[event.who]
    _unindex(state, who)
    who.status = event.status
    _index(state, who)


@_folds
def _moved(state: State, event: did.Moved) -> None:
    who = state.combatants[event.who]
    _unindex(state, who)
    who.at = event.to
    _index(state, who)
    state.this_round.moves[event.who, event.gait] = event.steps


@_folds
def _wielded(state: State, event: did.Wielded) -> None:
    who = state.combatants[event.who]
    _unindex(state, who)
    who.slot, who.weapon = event.slot, who.weapon_in(event.slot)
    who.dropped = tuple(slot for slot in who.dropped if slot != event.slot)
    _index(state, who)


@_folds
def _disarmed(state: State, event: did.Disarmed) -> None:
    who = state.combatants[event.who]
    who.dropped = tuple(sorted((*who.dropped, event.slot)))


@_folds
def _robbed(state: State, event: did.Robbed) -> None:
    victim = state.combatants[event.who]
    index = victim.items.index(event.item)
    victim.items = victim.items[:index] + victim.items[index + 1 :]
    state.combatants[event.source].items += (event.item,)


@_folds
def _condition_gained(state: State, event: did.ConditionGained) -> None:
    state.combatants[event.who].conditions[event.effect] = (event.first, event.last)


@_folds
def _condition_lost(state: State, event: did.ConditionLost) -> None:
    del state.combatants[event.who].conditions[event.effect]


# The GM's


@_folds
def _stat_set(state: State, event: did.StatSet) -> None:
    who = state.combatants[event.who]
    if event.stat in ("hp", "max_hp", "speed"):
        setattr(who, event.stat, event.value)
    else:
        who.stats[event.stat] = event.value


@_folds
def _joined(state: State, event: did.Joined) -> None:
    _enter(state, event.sheet)


@_folds
def _rewound(state: State, event: did.Rewound) -> None:
    for gone in event.gone:
        _unindex(state, state.combatants.pop(gone))
        state.ids.remove(gone)
    state.reused_keys = dict(event.keys)
    state.commitment = ""
    state.ended = None


@_folds
def _restored(state: State, event: did.Restored) -> None:
    who = state.combatants[event.who]
    _unindex(state, who)
    who.hp, who.max_hp, who.speed, who.at = event.hp, event.max_hp, event.speed, event.at
    who.status, who.items, who.disengaged = event.status, event.items, event.disengaged
    who.slot, who.weapon, who.dropped = event.slot, who.weapon_in(event.slot), event.dropped
    who.stats, who.conditions = dict(event.stats), dict(event.conditions)
    _index(state, who)


# The rulesets' working


@_folds
def _beleaguered(state: State, event: did.Beleaguered) -> None:
    state.this_round.groups[event.who, event.side] = len(event.group)


@_folds
def _contested(state: State, event: did.Contested) -> None:
    now = state.this_round
    now.contests[event.kind, event.who, event.against] = event.winner
    if event.winner:
        now.won[event.winner] = (*now.won.get(event.winner, ()), event)


@_folds
def _judged(state: State, event: did.Judged) -> None:
    state.this_round.judged[event.who, event.against] = event


@_folds
def _disengaged(state: State, event: did.Disengaged) -> None:
    state.combatants[event.who].disengaged = state.round


@_folds
def _chased(state: State, event: did.Chased) -> None:
    state.this_round.chases[event.who] = event


@_folds
def _ordered(state: State, event: did.Ordered) -> None:
    state.this_round.order = event.order


@_folds
def _turn_began(state: State, event: did.TurnBegan) -> None:
    state.this_round.turn = event.index


@_folds
def _measured(state: State, event: did.Measured) -> None:
    state.this_round.measured = event
