"""The contest phase: flights, walks and rolls (G4, G5, G8, G9, G11)."""

from typing import TYPE_CHECKING

from affray.engine.conditions import is_immobile
from affray.engine.effects import stop_standing
from affray.engine.greatswords.declarations import LONG
from affray.engine.greatswords.stats import roll_terms, runs_from
from affray.engine.ground import can_strike, in_melee, next_step, pace, threatens
from affray.engine.ruleset import Events, Pause
from affray.engine.state import Combatant, State
from affray.engine.table import D20, Plan, Table
from affray.events.commands import Declaration
from affray.events.consequences import (
    Beleaguered,
    ContestKind,
    Hindrance,
    Lapsed,
    Moved,
    Square,
    Term,
)

if TYPE_CHECKING:
    from affray.engine.greatswords import Greatswords


def take_ground(rules: "Greatswords", table: Table, pause: Pause | None) -> Events:
    """All that comes before the first roll."""
    state = table.state
    plans = [(who, declared) for who, declared in table.declared() if who.stands]
    fleeing = [
        who for who, declared in plans if declared.action == "retreat" and _flees(state, who)
    ]
    for who in fleeing:
        yield from stop_standing(who, "fled", "G11h")
    table.check_end()
    yield from _walk(state, plans)
    groups: dict[tuple[str, str], list[str]] = {}
    for who, declared in plans:
        for name in declared.targets:
            if why := _hindrance(who, declared, state.combatants[name]):
                yield Lapsed(who.id, "attack", why, "C6", name)
            elif declared.beleaguer:
                groups.setdefault((name, who.side), []).append(who.id)
    for (name, side), group in groups.items():
        if len(group) > 1:
            yield Beleaguered(name, side, tuple(group), "G9h")


def _flees(state: State, who: Combatant) -> bool:
    is_clear = who.disengaged == state.round - 1 or not in_melee(state, who)
    return is_clear and not is_immobile(state, who)


def _walk(state: State, plans: list[Plan]) -> Events:
    walkers: list[tuple[Combatant, Combatant | Square]] = []
    for who, declared in plans:
        if declared.to:
            walkers.append((who, declared.to))
        elif len(declared.targets) == 1 and not (declared.interpose or declared.disengage):
            walkers.append((who, state.combatants[declared.targets[0]]))
    taken: dict[str, int] = {}
    moving = True
    while moving:
        moving = False
        for who, goal in walkers:
            step = next_step(state, who, who.at, goal)
            if step and taken.get(who.id, 0) < pace(who):
                taken[who.id] = taken.get(who.id, 0) + 1
                moving = True
                other = goal.id if isinstance(goal, Combatant) else ""
                yield Moved(who.id, "walk", who.at, step, 1, "C5", other)


def _hindrance(who: Combatant, declared: Declaration, target: Combatant) -> Hindrance | None:
    """Why it makes no roll against one of its targets."""
    if who.status != "standing":
        return "not_standing"
    if target.status != "standing":
        return "target_gone"
    if can_strike(who, who.at, target) or (declared.disengage and threatens(target, who)):
        return None
    return "too_far"


def combat_rolls(rules: "Greatswords", table: Table, pause: Pause | None) -> Events:
    state, now = table.state, table.state.this_round
    for who, declared in table.declared(pause.actor if pause else ""):
        for name in declared.targets:
            if (who.id, "combat", name, 0) in now.rolls or (who.id, "attack", name) in now.lapses:
                continue
            target = state.combatants[name]
            if why := _hindrance(who, declared, target):  # the GM stepped in during a pause
                yield Lapsed(who.id, "attack", why, "C12", name)
            else:
                terms = rules.combat_terms(state, who, declared, target)
                yield table.roll(who.id, "combat", name, D20, terms, "G3")


def tactics(state: State, who: Combatant, declared: Declaration, target: Combatant) -> list[Term]:
    group = state.this_round.groups.get((target.id, who.side), 1) if declared.beleaguer else 1
    return [
        ("sweep", -2 * (len(declared.targets) - 1), "G8"),
        ("beleaguer", group - 1, "G9"),
        ("retreat", 2 if runs_from(state, target, who) else 0, "G11"),
        ("modifier", declared.modifier, "C11"),
    ]


def challenges(who: Combatant, declared: Declaration) -> list[ContestKind]:
    """The contests into which it enters each of its combat rolls (G5)."""
    kinds: list[ContestKind] = []
    if declared.interpose and who.weapon.reach >= LONG:  # the GM may have disarmed it since
        kinds.append("interpose")
    if declared.disengage:
        kinds.append("disengage")
    if declared.force:
        kinds.append("force")
    if declared.maneuver:
        kinds.append("maneuver")
    return kinds


def resisting_rolls(rules: "Greatswords", table: Table, pause: Pause | None) -> Events:
    state = table.state
    made = state.this_round.rolls
    for who, declared in table.declared(pause.against if pause else ""):
        for name in declared.targets if challenges(who, declared) else ():
            target = state.combatants[name]
            answered = (name, "combat", who.id, 0) in made or (name, "resist", who.id, 0) in made
            if (who.id, "combat", name, 0) in made and not answered and target.stands:
                terms = roll_terms(state, target, state.declaration(name))
                yield table.roll(name, "resist", who.id, D20, terms, "G5h")
