"""The contest phase: flights, walks and rolls (G4, G5, G8, G9, G11)."""

from typing import TYPE_CHECKING

from affray.engine.ground import in_melee, threatens, walk_together
from affray.engine.round.actions import attacked, cannot_run, goal_of, hindrance, lapsed_attack
from affray.engine.round.asking import D20, Playing
from affray.engine.round.causes import Causes
from affray.engine.round.table import Plan, Table
from affray.engine.rulesets.greatswords.declarations import LONG
from affray.engine.rulesets.greatswords.stats import roll_terms, runs_from
from affray.engine.state import Combatant, State
from affray.events.commands import Declaration
from affray.events.consequences import Beleaguered, ContestKind, Hindrance, Lapsed, Term

if TYPE_CHECKING:
    from affray.engine.rulesets.greatswords import Greatswords


def play(rules: "Greatswords", table: Table) -> Playing[dict[str, int]]:
    """Gives how many steps each has walked."""
    state = table.state
    plans = [(who, declared) for who, declared in table.declared() if who.status == "standing"]
    runners = [who for who, declared in plans if declared.action == "retreat"]
    table.acted.update([who.id for who in runners])
    for who in [who for who in runners if _flees(table, who)]:
        yield from table.flee(who, "G11h")
    table.check_end()
    walked = yield from _walk(table, plans)
    lapsed = yield from _close_in(table, plans)
    for who, declared in table.declared():
        for name in attacked(declared):
            if (who.id, name) not in lapsed:
                target = state.combatants[name]
                yield from table.afresh(_combat_roll, rules, table, who, declared, target)
    for who, declared in table.declared():
        while challenges(who, declared):
            if not (yield from table.afresh(_resisting_roll, table, who, declared)):
                break
    return walked


def is_clear(state: State, who: Combatant) -> bool:
    """Whether a retreat would be a flight, and not a run (G11h)."""
    return who.disengaged == state.round - 1 or not in_melee(state, who)


def _flees(table: Table, who: Combatant) -> bool:
    state = table.state
    return is_clear(state, who) and not cannot_run(state, who) and not table.is_pursued(who)


def _walk(table: Table, plans: list[Plan]) -> Playing[dict[str, int]]:
    state = table.state
    walkers = [
        (who, goal)
        for who, declared in plans
        if not (attacked(declared)[1:] or declared.interpose or declared.disengage)
        and (goal := goal_of(state, who, declared))
    ]
    table.moved.update([who.id for who, _ in walkers])
    return walk_together(state, walkers)


def _close_in(table: Table, plans: list[Plan]) -> Playing[set[tuple[str, str]]]:
    """Gives the attacks that lapse. Of the others, some make groups (G9h)."""
    state, lapsed = table.state, set()
    groups: dict[tuple[str, str], list[str]] = {}
    for who, declared in plans:
        for name in attacked(declared):
            if why := combat_hindrance(state, who, declared, state.combatants[name]):
                lapsed.add((who.id, name))
                yield lapsed_attack(who, why, name)
            elif declared.beleaguer:
                groups.setdefault((name, who.side), []).append(who.id)
    for (name, side), group in groups.items():
        if len(group) > 1:
            members = [state.combatants[member] for member in group]
            yield table.link(Beleaguered(name, side, tuple(group), "G9h"), *members)
    return lapsed


def combat_hindrance(
    state: State, who: Combatant, declared: Declaration, target: Combatant
) -> Hindrance | None:
    why = hindrance(state, who, target)
    is_excused = why == "too_far" and declared.disengage and threatens(target, who, state.map)
    return None if is_excused else why


def _combat_roll(
    rules: "Greatswords", table: Table, who: Combatant, declared: Declaration, target: Combatant
) -> Playing[object]:
    # The GM may have stepped in during a pause.
    if why := combat_hindrance(table.state, who, declared, target):
        return table.lapse(Lapsed(who.id, "attack", why, "C12", target.id))
    terms = rules.combat_terms(table.state, who, declared, target)
    because: Causes = (who, _gang(table.state, who, target)) if declared.beleaguer else (who,)
    if ("retreat", 2, "G11") in terms:
        because += (target,)
    return table.roll_attack(who, "combat", target, D20, terms, "G3", because=because)


def _gang(state: State, who: Combatant, target: Combatant) -> Beleaguered | None:
    return state.this_round.filed.get((Beleaguered, (target.id, who.side)))


def position_terms(
    state: State, who: Combatant, declared: Declaration, target: Combatant
) -> list[Term]:
    gang = declared.beleaguer and _gang(state, who, target)
    return [
        ("sweep", -2 * (len(declared.targets) - 1), "G8"),
        ("beleaguer", len(gang.group) - 1 if gang else 0, "G9"),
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


def _resisting_roll(table: Table, who: Combatant, declared: Declaration) -> Playing[bool]:
    """The next that a challenger's target owes it, if any does."""
    state, made = table.state, table.state.this_round.rolls
    for name in declared.targets if challenges(who, declared) else ():
        target = state.combatants[name]
        answered = (name, "combat", who.id, 0) in made or (name, "resist", who.id, 0) in made
        if (who.id, "combat", name, 0) in made and not answered and target.can_act:
            terms = roll_terms(state, target, state.declaration(name))
            yield from table.roll(target, "resist", who, D20, terms, "G5h", because=(target,))
            return True
    return False
