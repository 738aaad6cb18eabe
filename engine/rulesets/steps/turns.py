"""Whose turn it is, and what it does with it (S1, S7, S10)."""

from functools import partial
from typing import TYPE_CHECKING

from affray.engine.ground import beside_enemy, threatens, threats
from affray.engine.kit.options import Events
from affray.engine.round.actions import attacked, hindrance, lapsed_attack, unable
from affray.engine.round.conditions import goes_last, is_immobile
from affray.engine.round.table import Table
from affray.engine.rulesets.steps.attack import Exchange
from affray.engine.state import Combatant, State
from affray.events.commands import Declaration
from affray.events.consequences import Hindrance, Lapsed, Ordered, Square, TurnBegan

if TYPE_CHECKING:
    from affray.engine.rulesets.steps import Steps


def play(rules: "Steps", table: Table) -> Events:
    state = table.state
    yield (ordered := _order(state))
    for index, name in enumerate(ordered.order):
        who, declared = state.combatants[name], state.declaration(name)
        if who.status != "standing" or (who.helpless and name in state.this_round.declares):
            yield Lapsed(name, "turn", unable(who) or "helpless", "S1h")
            continue
        yield TurnBegan(name, index)
        targets = attacked(declared)
        if targets and not hindrance(state, who, target := state.combatants[targets[0]]):
            yield from Exchange(rules, table, who, target).play()  # with no need to walk
            yield from table.end_step()
            continue
        yield from table.walk(who, partial(rules.holds_off, state, who))
        if not targets:
            yield from table.act(who, "S10h")
        elif why := _hindrance(
            state, who, declared, target := state.combatants[declared.targets[0]]
        ):
            lapse = Lapsed(name, "attack", why, "S7h", target.id)
            yield lapse if why == "held_off" else lapsed_attack(who, why, target.id)
        else:
            yield from Exchange(rules, table, who, target).play()
        yield from table.end_step()
    if state.phase == "contest":  # nobody attacked
        yield table.enter("resolve")
    yield table.enter("settle")


def _order(state: State) -> Ordered:
    everyone = map(state.combatants.__getitem__, state.ids)
    standing = [who for who in everyone if who.status == "standing"]
    if state.round % 2 == 0:
        standing.reverse()
    last = {who.id: None for who in standing if who.conditions and goes_last(state, who)}
    standing.sort(key=lambda who: (who.id in last, -who.stats["initiative"]))
    initiative = tuple([who.stats["initiative"] for who in standing])
    return Ordered(tuple([who.id for who in standing]), initiative, "S1h", tuple(sorted(last)))


def held_off(state: State, who: Combatant, at: Square) -> bool:
    return any(threats(state, who.side, at, longer_than=who.weapon.reach))


def _hindrance(
    state: State, who: Combatant, declared: Declaration, target: Combatant
) -> Hindrance | None:
    """Why it cannot attack from where it has walked to."""
    if (why := hindrance(state, who, target)) != "too_far":
        return why
    if "close" in declared.goals and threatens(target, who, state.map) and not who.weapon.range:
        if is_immobile(state, who):
            return "immobile"
        if not beside_enemy(state, who.side, who.at):
            return None
    return "held_off" if held_off(state, who, who.at) else "too_far"
