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
from affray.engine.rulesets.greatswords.resolve import Contests, won
from affray.engine.state import Combatant, State
from affray.events.commands import Declaration
from affray.events.consequences import Chased, Contested, Disengaged, Lapsed


def play(table: Table, walked: Collection[str], contests: Contests) -> Events:
    yield table.enter("settle")
    everyone = table.state.combatants
    if contests:
        yield from _set_back(table, walked, contests)
        for (winner, loser), contest in _forced(contests):
            yield from table.afresh(_push, table, everyone[winner], everyone[loser], contest)
    runners = []
    for who, declared in table.plans:
        if declared.disengage and who.stands:
            yield from _disengage(table, who, declared, contests)
        elif declared.action == "retreat" and who.stands and who.id not in table.moved:
            runners.append((who, declared))
    if runners:
        yield from _run(table, runners)
    for who, declared in table.plans:
        if declared.action == "recover" and who.can_act:
            yield recover(who)


def _set_back(table: Table, walked: Collection[str], contests: Contests) -> Events:
    fended = sorted(
        (name, interposer)
        for (kind, interposer, name), contest in contests.items()
        if kind == "interpose" and contest.winner == interposer and name in walked
    )
    state, moved = table.state, set()
    for name, interposer in fended:
        who, other = state.combatants[name], state.combatants[interposer]
        adjacent = who.stands and other.stands and distance(who.at, other.at) <= SQUARE
        if adjacent and name not in moved:
            moved.add(name)
            step = stride(state, who, straight_back(who, other), 1, "set_back", "G16h", interposer)
            yield table.link(step, contests["interpose", interposer, name])


def _forced(contests: Contests) -> list[tuple[tuple[str, str], Contested]]:
    """Each force contest that was won, by its winner and its loser."""
    forced = {
        (one.winner, one.against if one.winner == one.who else one.who): one
        for one in contests.values()
        if one.kind == "force" and one.winner
    }
    return sorted(forced.items())


def _push(table: Table, winner: Combatant, loser: Combatant, contest: Contested) -> Playing[None]:
    if not (winner.can_act and loser.stands):
        return
    state = table.state
    ways = [way for way in DIRECTIONS if can_step(state, loser, way)]
    back = straight_back(loser, winner)
    default = back if back in ways else NONE
    way = yield from table.choose(
        winner, "force", loser, (*ways, NONE), default, "G13", because=(contest,)
    )
    if way != NONE:
        yield table.link(
            stride(state, loser, way, 1, "force", "G13", winner.id), table.last_choice or contest
        )


def _disengage(table: Table, who: Combatant, declared: Declaration, contests: Contests) -> Events:
    state = table.state
    tries = [contests.get(("disengage", who.id, name)) for name in declared.targets]
    beaten = {name for name in declared.targets if won(contests, "disengage", who.id, name)}
    if is_immobile(state, who):
        yield Lapsed(who.id, "disengage", "immobile", "C7")
    elif not beaten:
        yield table.link(Lapsed(who.id, "disengage", "contest_lost", "G12"), who, *tries)
    elif not all(enemy in beaten for enemy in threats(state, who.side, who.at)):
        yield table.link(Lapsed(who.id, "disengage", "still_threatened", "G16h"), who, *tries)
    else:
        yield table.link(clear := Disengaged(who.id, "G12"), *tries)
        first = state.combatants[declared.targets[0]]
        way = declared.direction or straight_back(who, first)
        yield table.link(stride(state, who, way, 1, "disengage", "G12", first.id), clear)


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
    for chase in chases:
        yield table.link(chase, state.combatants[chase.who])
    for chase in chases:
        who = state.combatants[name := chase.who]
        ran = run(
            state, who, chase.direction, "G11", chosen=bool(state.declaration(name).direction)
        )
        yield table.link(ran, chase)
        steps[name] = ran.steps
        yield from table.link_all(leave(state, who), (ran,))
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
    answer = yield from table.choose(
        pursuer, "follow", runner, ("follow", "stay"), "follow", "G11", because=(chase,)
    )
    if answer == "follow":
        move = follow(state, pursuer, runner, chase.direction, steps, "G16h")
        yield table.link(move, table.last_choice)
    return answer == "follow"
