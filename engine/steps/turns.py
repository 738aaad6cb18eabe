"""Whose turn it is, and what it does with it (S1, S7, S10)."""

from typing import TYPE_CHECKING

from affray.engine.conditions import goes_last, is_immobile
from affray.engine.effects import Blame, deeds_of, do, recover, stop_standing
from affray.engine.ground import beside_enemy, can_strike, next_step, pace, threatens, threats
from affray.engine.ruleset import Events, Pause
from affray.engine.state import Combatant, State
from affray.engine.steps.attack import exchange
from affray.engine.table import Table
from affray.events.commands import Declaration
from affray.events.consequences import Hindrance, Lapsed, Moved, Ordered, Square, TurnBegan

if TYPE_CHECKING:
    from affray.engine.steps import Steps


def play(rules: "Steps", table: Table, pause: Pause | None) -> Events:
    state, now = table.state, table.state.this_round
    if pause:
        yield from exchange(rules, table, state.combatants[now.order[now.turn]], pause.purpose)
        table.check_end()
    else:
        yield _order(state)
    for index in range(now.turn + 1, len(now.order)):
        who = state.combatants[now.order[index]]
        if not who.stands:
            yield Lapsed(who.id, "turn", "not_standing", "S1h")
            continue
        yield TurnBegan(who.id, index)
        yield from _turn(rules, table, who, state.declaration(who.id))
        table.check_end()
    if state.phase == "contest":  # nobody attacked
        yield table.enter("resolve")
    yield table.enter("settle")


def _order(state: State) -> Ordered:
    standing = [state.combatants[who] for who in state.ids if state.combatants[who].stands]
    if state.round % 2 == 0:
        standing.reverse()
    last = {who.id: None for who in standing if who.conditions and goes_last(state, who)}
    standing.sort(key=lambda who: (who.id in last, -who.stats["initiative"]))
    initiative = tuple([who.stats["initiative"] for who in standing])
    return Ordered(tuple([who.id for who in standing]), initiative, "S1h", tuple(sorted(last)))


def _turn(rules: "Steps", table: Table, who: Combatant, declared: Declaration) -> Events:
    state = table.state
    if declared.targets:
        target = state.combatants[declared.targets[0]]
        yield from _walk(state, who, target)
        if why := _hindrance(state, who, declared, target):
            yield Lapsed(who.id, "attack", why, "S7h" if why == "held_off" else "C6", target.id)
        else:
            yield from exchange(rules, table, who, "attack")
    elif declared.to:
        yield from _walk(state, who, declared.to)
    elif declared.action == "recover":
        yield recover(who)
    elif declared.action == "other":
        for deed in deeds_of(state, who.id):
            yield from do(state, deed, Blame(who.id, "ruled", "C11"))
    elif declared.action == "retreat" and is_immobile(state, who):
        yield Lapsed(who.id, "retreat", "immobile", "C7")
    elif declared.action == "retreat":
        yield from stop_standing(who, "fled", "S10h")


def _held_off(state: State, who: Combatant, at: Square) -> bool:
    return any(threats(state, who.side, at, longer_than=who.weapon.reach))


def _walk(state: State, who: Combatant, goal: Combatant | Square) -> Events:
    at, steps = who.at, 0
    while (step := next_step(state, who, at, goal)) and steps < pace(who):
        if _held_off(state, who, at):
            break
        at, steps = step, steps + 1
    if steps:
        other = goal.id if isinstance(goal, Combatant) else ""
        yield Moved(who.id, "walk", who.at, at, steps, "C5", other)


def _hindrance(
    state: State, who: Combatant, declared: Declaration, target: Combatant
) -> Hindrance | None:
    """Why it cannot attack from where it has walked to."""
    if not target.stands:
        return "target_gone"
    if can_strike(who, who.at, target):
        return None
    if "close" in declared.goals and threatens(target, who) and not who.weapon.range:
        if is_immobile(state, who):
            return "immobile"
        if not beside_enemy(state, who.side, who.at):
            return None
    return "held_off" if _held_off(state, who, who.at) else "too_far"
