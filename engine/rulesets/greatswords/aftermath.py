"""The aftermath, among those still standing: who moves where (G16)."""

from collections.abc import Collection
from functools import cache

from affray.engine.ground import (
    DIRECTIONS,
    SQUARE,
    can_step,
    distance,
    follow,
    leave,
    pinning,
    run,
    straight_back,
    stride,
    threats,
    way_to_run,
)
from affray.engine.kit.options import NONE, Events
from affray.engine.round.actions import cannot_run
from affray.engine.round.asking import Playing
from affray.engine.round.conditions import is_immobile, skipping
from affray.engine.round.effects import recover
from affray.engine.round.table import Table
from affray.engine.rulesets.greatswords.contest import is_clear
from affray.engine.rulesets.greatswords.resolve import Contests
from affray.engine.state import Combatant, State
from affray.events.commands import Declaration
from affray.events.consequences import Chased, Disengaged, Lapsed


def play(table: Table, walked: Collection[str], contests: Contests) -> Events:
    yield table.enter("settle")
    state, everyone = table.state, table.state.combatants
    if contests:
        yield from _set_back(state, walked, contests)
        for winner, loser in _forced(contests):
            yield from table.afresh(_push, table, everyone[winner], everyone[loser])
    runners = []
    for who, declared in table.declared():
        if declared.disengage and who.stands:
            yield from _disengage(state, who, declared, contests)
        elif declared.action == "retreat" and who.stands and who.id not in table.moved:
            runners.append((who, declared))
    if runners:
        yield from _run(table, runners)
    for who, declared in table.declared():
        if declared.action == "recover" and who.can_act:
            yield recover(who)


def _set_back(state: State, walked: Collection[str], contests: Contests) -> Events:
    fended = sorted(
        (name, interposer)
        for (kind, interposer, name), winner in contests.items()
        if kind == "interpose" and winner == interposer and name in walked
    )
    moved = set()
    for name, interposer in fended:
        who, other = state.combatants[name], state.combatants[interposer]
        adjacent = who.stands and other.stands and distance(who.at, other.at) <= SQUARE
        if adjacent and name not in moved:
            moved.add(name)
            yield stride(state, who, straight_back(who, other), 1, "set_back", "G16h", interposer)


def _forced(contests: Contests) -> list[tuple[str, str]]:
    """Each winner of a force contest, with its loser."""
    return sorted(
        (winner, against if winner == who else who)
        for (kind, who, against), winner in contests.items()
        if kind == "force" and winner
    )


def _push(table: Table, winner: Combatant, loser: Combatant) -> Playing[None]:
    if not (winner.can_act and loser.stands):
        return
    state = table.state
    ways = [way for way in DIRECTIONS if can_step(state, loser, way)]
    back = straight_back(loser, winner)
    default = back if back in ways else NONE
    way = yield from table.choose(winner, "force", loser, (*ways, NONE), default, "G13")
    if way != NONE:
        yield stride(state, loser, way, 1, "force", "G13", winner.id)


def _disengage(state: State, who: Combatant, declared: Declaration, contests: Contests) -> Events:
    beaten = {
        name for name in declared.targets if contests.get(("disengage", who.id, name)) == who.id
    }
    if is_immobile(state, who):
        yield Lapsed(who.id, "disengage", "immobile", "C7")
    elif not beaten:
        yield Lapsed(who.id, "disengage", "contest_lost", "G12")
    elif not all(enemy in beaten for enemy in threats(state, who.side, who.at)):
        yield Lapsed(who.id, "disengage", "still_threatened", "G16h")
    else:
        yield Disengaged(who.id, "G12")
        first = state.combatants[declared.targets[0]]
        way = declared.direction or straight_back(who, first)
        yield stride(state, who, way, 1, "disengage", "G12", first.id)


def _run(table: Table, retreating: list[tuple[Combatant, Declaration]]) -> Events:
    state, ways = table.state, {}
    for who, declared in retreating:
        if cannot_run(state, who):
            yield Lapsed(who.id, "retreat", "immobile", "C7")
        elif table.is_pursued(who) and is_clear(state, who):
            table.fleeing.append((who, "G11h"))
        else:
            ways[who.id] = declared.direction or way_to_run(state, who)
    chases, steps, followers = _chases(state, ways), {}, set[str]()
    yield from chases
    for name, way in ways.items():
        who = state.combatants[name]
        yield (ran := run(state, who, way, "G11", chosen=bool(state.declaration(name).direction)))
        steps[name] = ran.steps
        yield from leave(state, who)
    table.check_end()
    for chase in chases:
        for name in chase.pursuers:
            arguments = table, name, chase, steps[chase.who]
            if name not in followers and (yield from table.afresh(_follow, *arguments)):
                followers.add(name)


def _chases(state: State, ways: dict[str, str]) -> list[Chased]:
    @cache
    def is_free(name: str) -> bool:
        enemy, declared = state.combatants[name], state.declaration(name)
        busy = declared.action == "retreat" or declared.interpose or declared.disengage
        return not (busy or is_immobile(state, enemy) or skipping(state, enemy)) and all(
            other in ways for other in pinning(state, enemy.side, enemy.at)
        )

    def pursuers(who: Combatant) -> tuple[str, ...]:
        near = threats(state, who.side, who.at)
        fast = (enemy for enemy in near if state.combatants[enemy].speed >= who.speed)
        return tuple(sorted(filter(is_free, fast)))

    return [
        Chased(name, way, pursuers(state.combatants[name]), "G16h") for name, way in ways.items()
    ]


def _follow(table: Table, name: str, chase: Chased, steps: int) -> Playing[bool]:
    state = table.state
    pursuer, runner = state.combatants[name], state.combatants[chase.who]
    # The GM may have stepped in since the chase began.
    if not (pursuer.stands and runner.stands) or is_immobile(state, pursuer):
        return False
    answer = yield from table.choose(pursuer, "follow", runner, ("follow", "stay"), "follow", "G11")
    if answer == "follow":
        yield follow(state, pursuer, runner, chase.direction, steps, "G16h")
    return answer == "follow"
