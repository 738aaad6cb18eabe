"""The contest phase: flights, walks and rolls (G4, G5, G8, G9, G11)."""

from typing import TYPE_CHECKING

from affray.engine.ground import Goal, in_melee, threatens, walk_together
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


Attack = tuple[Combatant, Declaration, Combatant]  # who, as it declared, and one of its targets


def play(
    rules: "Greatswords", table: Table
) -> Playing[tuple[dict[str, int], list[Attack], list[Plan]]]:
    """Gives how many steps each has walked, the attacks declared, and who may have a contest."""
    state = table.state
    runners: list[Combatant] = []
    attacks: list[Attack] = []
    challengers: list[Plan] = []
    for who, declared in table.plans:
        if declared.action == "retreat" and who.status == "standing":
            runners.append(who)
        for name in attacked(declared):
            attacks.append((who, declared, state.combatants[name]))
        if declared.interpose or declared.disengage or declared.force or declared.maneuver:
            challengers.append((who, declared))
    if runners:
        table.acted.update([who.id for who in runners])
        for who in [who for who in runners if _flees(table, who)]:
            yield from table.flee(who, "G11h")
    table.check_end()
    walkers = _walkers(table)
    walked = (yield from walk_together(state, walkers)) if walkers else {}
    made, request = (yield from _close_in(table, attacks)), state.request
    for attack in made:
        if table.rolls_at_once:
            yield from _combat_roll(rules, table, request, *attack)
        else:
            yield from table.afresh(_combat_roll, rules, table, request, *attack)
    for who, declared in challengers:
        while (yield from table.afresh(_resisting_roll, table, who, declared)):
            pass
    return walked, attacks, challengers


def is_clear(state: State, who: Combatant) -> bool:
    """Whether a retreat would be a flight, and not a run (G11h)."""
    return who.disengaged == state.round - 1 or not in_melee(state, who)


def _flees(table: Table, who: Combatant) -> bool:
    state = table.state
    return is_clear(state, who) and not cannot_run(state, who) and not table.is_pursued(who)


def _walkers(table: Table) -> list[tuple[Combatant, Goal]]:
    """Who walks, and toward what. It is empty if all have arrived, since then no goal moves."""
    state, walkers, is_still = table.state, [], True
    for who, declared in table.plans:
        stays = declared.interpose or declared.disengage or who.status != "standing"
        is_sweep = len(declared.targets) > 1 and attacked(declared)
        if not (stays or is_sweep) and (goal := goal_of(state, who, declared)):
            walkers.append((who, goal))
            table.moved.add(who.id)
            is_still = is_still and goal.is_reached(state, who.at)
    return [] if is_still else walkers


def _close_in(table: Table, attacks: list[Attack]) -> Playing[list[Attack]]:
    """Gives the attacks that do not lapse here. Some of them make groups (G9h)."""
    state, made = table.state, []
    groups: dict[tuple[str, str], list[str]] = {}
    for attack in attacks:
        who, declared, target = attack
        if who.status != "standing":  # the GM's doing, and C12 says so when its roll comes
            made.append(attack)
        elif why := combat_hindrance(state, who, declared, target):
            yield lapsed_attack(who, why, target.id)
        else:
            made.append(attack)
            if declared.beleaguer:
                groups.setdefault((target.id, who.side), []).append(who.id)
    for (name, side), group in groups.items():
        if len(group) > 1:
            members = [state.combatants[member] for member in group]
            yield table.link(Beleaguered(name, side, tuple(group), "G9h"), *members)
    return made


def combat_hindrance(
    state: State, who: Combatant, declared: Declaration, target: Combatant
) -> Hindrance | None:
    why = hindrance(state, who, target)
    is_excused = why == "too_far" and declared.disengage and threatens(target, who, state.map)
    return None if is_excused else why


def _combat_roll(
    rules: "Greatswords",
    table: Table,
    request: int,
    who: Combatant,
    declared: Declaration,
    target: Combatant,
) -> Playing[object]:
    """One combat roll. It lapses if the GM or an ability has hindered it since `request`."""
    state = table.state
    is_stale = state.request != request or state.rules.abilities or who.status != "standing"
    if (is_stale or who.weapon.ammo) and (why := combat_hindrance(state, who, declared, target)):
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
    """Make the next roll that one of a challenger's targets owes. Gives whether one was due."""
    state, made = table.state, table.state.this_round.rolls
    for name in declared.targets if challenges(who, declared) else ():
        target = state.combatants[name]
        answered = (name, "combat", who.id, 0) in made or (name, "resist", who.id, 0) in made
        if (who.id, "combat", name, 0) in made and not answered and target.can_act:
            terms = roll_terms(state, target, state.declaration(name))
            yield from table.roll(target, "resist", who, D20, terms, "G5h", because=(target,))
            return True
    return False
