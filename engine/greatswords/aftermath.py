"""The aftermath, among those still standing: who moves where (G16)."""

from bisect import bisect_left
from functools import cache
from typing import TYPE_CHECKING

from affray.engine.conditions import is_immobile, skipping
from affray.engine.effects import recover
from affray.engine.ground import (
    DIRECTIONS,
    SQUARE,
    beside,
    distance,
    enemies_near,
    is_blocked,
    nearest_enemy,
    pace,
    straight_back,
    stride,
    threats,
)
from affray.engine.ruleset import NONE, Events, Pause
from affray.engine.state import Combatant, State
from affray.engine.table import Table
from affray.events.consequences import Chased, Disengaged, Lapsed

if TYPE_CHECKING:
    from affray.engine.greatswords import Greatswords


def set_back(rules: "Greatswords", table: Table, pause: Pause | None) -> Events:
    yield table.enter("settle")
    state, now = table.state, table.state.this_round
    if not now.contests:
        return
    fended = sorted(
        (name, interposer)
        for (kind, interposer, name), winner in now.contests.items()
        if kind == "interpose" and winner == interposer and (name, "walk") in now.moves
    )
    for name, interposer in fended:
        who, other = state.combatants[name], state.combatants[interposer]
        adjacent = who.stands and other.stands and distance(who.at, other.at) <= SQUARE
        if adjacent and (name, "set_back") not in now.moves:
            yield stride(state, who, straight_back(who, other), 1, "set_back", "G16h", interposer)


def force(rules: "Greatswords", table: Table, pause: Pause | None) -> Events:
    state, won = table.state, table.state.this_round.won
    since = (pause.actor, pause.against) if pause else ("", "")
    for index in range(bisect_left(state.ids, since[0]), len(state.ids)) if won else ():
        winner = state.combatants[state.ids[index]]
        losers = [
            contest.against if contest.who == winner.id else contest.who
            for contest in won.get(winner.id, ())
            if contest.kind == "force"
        ]
        for name in sorted(losers):
            loser = state.combatants[name]
            if (winner.id, name) >= since and winner.stands and loser.stands:
                yield from _push(table, winner, loser)


def _push(table: Table, winner: Combatant, loser: Combatant) -> Events:
    state = table.state
    ways = [way for way in DIRECTIONS if not is_blocked(state, beside(loser.at, way), loser.side)]
    back = straight_back(loser, winner)
    default = back if back in ways else NONE
    way = table.choose(winner.id, "force", loser.id, (*ways, NONE), default, "G13")
    if way != NONE:
        yield stride(state, loser, way, 1, "force", "G13", winner.id)


def disengage(rules: "Greatswords", table: Table, pause: Pause | None) -> Events:
    state, contests = table.state, table.state.this_round.contests
    for who, declared in table.declared():
        if not (declared.disengage and who.stands):
            continue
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


def run(rules: "Greatswords", table: Table, pause: Pause | None) -> Events:
    state = table.state
    runners = {}
    for who, declared in table.declared():
        if declared.action == "retreat" and who.stands:
            if is_immobile(state, who):
                yield Lapsed(who.id, "retreat", "immobile", "C7")
            else:
                runners[who.id] = declared.direction or straight_back(
                    who, nearest_enemy(state, who)
                )
    if runners:
        yield from _chase(state, runners)


def _chase(state: State, runners: dict[str, str]) -> Events:
    @cache
    def is_free(name: str) -> bool:
        enemy, declared = state.combatants[name], state.declaration(name)
        busy = declared.action == "retreat" or declared.interpose or declared.disengage
        return not (busy or is_immobile(state, enemy) or skipping(state, enemy)) and all(
            other in runners for other in enemies_near(state, enemy.side, enemy.at, SQUARE)
        )

    for name, way in runners.items():
        who = state.combatants[name]
        pursuers = [
            enemy
            for enemy in threats(state, who.side, who.at)
            if state.combatants[enemy].speed >= who.speed and is_free(enemy)
        ]
        yield Chased(name, way, tuple(sorted(pursuers)), "G16h")
    for name, way in runners.items():
        who = state.combatants[name]
        yield stride(state, who, way, pace(who), "run", "G11")


def follow(rules: "Greatswords", table: Table, pause: Pause | None) -> Events:
    state, now = table.state, table.state.this_round
    since = (pause.against, pause.actor) if pause else ("", "")
    for runner, chase in now.chases.items():
        for name in chase.pursuers if runner >= since[0] else ():
            if (runner, name) < since or (name, "follow") in now.moves:
                continue
            pursuer = state.combatants[name]
            # The GM may have stepped in since the chase began.
            if not (pursuer.stands and state.combatants[runner].stands) or is_immobile(
                state, pursuer
            ):
                continue
            if (
                table.choose(name, "follow", runner, ("follow", "stay"), "follow", "G11")
                == "follow"
            ):
                steps = now.moves[runner, "run"]
                yield stride(state, pursuer, chase.direction, steps, "follow", "G16h", runner)


def recover_weapons(rules: "Greatswords", table: Table, pause: Pause | None) -> Events:
    for who, declared in table.declared():
        if declared.action == "recover" and who.stands:
            yield recover(who)
