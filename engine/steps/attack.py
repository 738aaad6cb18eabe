"""An attack and what comes back: rolls, steps, damage, goals and reactions (S2 to S9)."""

from typing import TYPE_CHECKING

from affray.engine.conditions import attack_terms, defense_terms, skipping
from affray.engine.effects import Blame, inflict, wound
from affray.engine.ground import beside, can_strike, is_blocked, threatens, toward
from affray.engine.notation import parse_dice
from affray.engine.ruleset import NONE, Events
from affray.engine.state import HOLD, NO_SLOT, Combatant, State
from affray.engine.table import D20, Table
from affray.events.consequences import Hindrance, Lapsed, Measured, Moved, Term
from affray.events.sheets import Weapon

if TYPE_CHECKING:
    from affray.engine.steps import Steps

BASE_RUNG = 3  # where the weapon does its base die (S5h)


def can_parry(weapon: Weapon) -> bool:
    return not (weapon.natural or weapon.range)


def exchange(rules: "Steps", table: Table, attacker: Combatant, at: str) -> Events:
    """A turn's attack and the answer to it, from the roll or choice whose purpose is `at`."""
    state = table.state
    defender = state.combatants[state.declaration(attacker.id).targets[0]]
    if not (attacker.stands and defender.stands):  # the GM stepped in during a pause
        why: Hindrance = "target_gone" if attacker.stands else "not_standing"
        yield Lapsed(attacker.id, "attack", why, "C12", defender.id)
        return
    if at in ("attack", "defense", "damage"):
        yield from _attack(rules, table, attacker, defender, at, free=False)
        at = _comeback(state, attacker, defender)
    if at == "reaction":
        at = _reaction(rules, table, attacker, defender)
        if at in rules.effect_names():
            yield from inflict(state, attacker, at, Blame(defender.id, "reaction", "S8"))
            return
    if at == "harm":
        dice = parse_dice(_base_die(rules, defender))
        yield (roll := table.roll(defender.id, "harm", attacker.id, dice, (), "S8h"))
        yield from wound(attacker, roll.total, Blame(defender.id, "reaction", "S8h"))
    elif at in ("riposte", "free_attack", "free_defense", "free_damage"):
        yield from _attack(rules, table, defender, attacker, at, free=True)


def _attack(
    rules: "Steps", table: Table, attacker: Combatant, defender: Combatant, at: str, *, free: bool
) -> Events:
    state = table.state
    if not at.endswith("damage"):
        if state.phase == "resolve":
            yield table.enter("next_attack")
        yield from _measure(rules, table, attacker, defender, free)
    measured = state.this_round.measured
    assert measured
    amount = measured.damage
    if isinstance(amount, str):
        purpose = "free_damage" if free else "damage"
        yield (roll := table.roll(attacker.id, purpose, defender.id, parse_dice(amount), (), "S5h"))
        amount = roll.total
    yield from wound(
        defender, amount, Blame(attacker.id, "free_attack" if free else "attack", "S5")
    )
    for goal in measured.goals if measured.rung >= 1 else ():
        if goal != "close":
            yield from inflict(state, defender, goal, Blame(attacker.id, "attack", "S6"))
        elif defender.stands:
            yield _close_in(state, attacker, defender)


def _measure(
    rules: "Steps", table: Table, attacker: Combatant, defender: Combatant, free: bool
) -> Events:
    state, rolls = table.state, table.state.this_round.rolls
    declared = HOLD if free else state.declaration(attacker.id)
    style_name = declared.style or "strike"
    style = rules.styles[style_name]
    purpose = "free_attack" if free else "attack"
    if not (roll := rolls.get((attacker.id, purpose, defender.id, 0))):
        terms = [
            ("attack", attacker.stats["attack"], "S2h"),
            ("weapon", attacker.weapon.bonus, "S2h"),
            (style_name, style.roll, "S2h"),
            *attack_terms(state, attacker, "S2h"),
            ("modifier", declared.modifier, "C11"),
        ]
        rule = "S9h" if free else "S2"
        yield (roll := table.roll(attacker.id, purpose, defender.id, D20, terms, rule))

    defense = _defense(state, defender, free)
    passive: tuple[Term, ...] = ()
    if defense == "counter":
        passive = (("passive", rules.passive, "S3h"), *defense_terms(state, defender, "S3h"))
        opposed = sum(term[1] for term in passive)
    else:
        terms = [(defense, defender.stats[defense], "S3h"), *defense_terms(state, defender, "S3h")]
        purpose = "free_defense" if free else "defense"
        yield (answer := table.roll(defender.id, purpose, attacker.id, D20, terms, "S3"))
        opposed = answer.total

    yield table.enter("resolve")
    steps = rules.steps_in(roll.total - opposed)
    goals = tuple(
        [
            g
            for g in declared.goals
            if g != "close" or not can_strike(attacker, attacker.at, defender)
        ]
    )
    scale = (
        ("tie_rung", rules.tie_rung, "S5h"),
        ("steps", steps, "S4h"),
        *[(goal, -rules.goals[goal], "S6") for goal in goals],
    )
    rung, base = sum([term[1] for term in scale]), _base_die(rules, attacker)
    yield Measured(
        who=attacker.id,
        against=defender.id,
        weapon=attacker.weapon.name,
        total=roll.total,
        defense=defense,
        opposed=opposed,
        step_size=rules.step_size,
        steps=steps,
        scale=scale,
        rung=rung,
        base=base,
        damage=_damage(rules, base, rung, style.size),
        depth=max(-(rules.tie_rung + steps), 0),
        rule="S5h",
        size=style.size,
        goals=goals,
        passive=passive,
        free=free,
    )


def _defense(state: State, defender: Combatant, free: bool) -> str:
    declared = state.declaration(defender.id).defense
    if (declared == "parry" and can_parry(defender.weapon)) or (declared == "counter" and not free):
        return declared
    return "dodge"


def _base_die(rules: "Steps", who: Combatant) -> str:
    return rules.ladder[0] if who.slot == NO_SLOT else str(who.weapon.damage)


def _damage(rules: "Steps", base: str, rung: int, size: int) -> int | str:
    if rung <= 1:
        return max(rung, 0)
    index = rules.ladder.index(base) + rung - BASE_RUNG + size
    return rules.ladder[min(max(index, 0), len(rules.ladder) - 1)]


def _close_in(state: State, who: Combatant, target: Combatant) -> Moved:
    at, steps = who.at, 0
    while not can_strike(who, at, target) and steps < state.longest_reach:
        step = beside(at, toward(at, target.at))
        if is_blocked(state, step, who.side):
            break
        at, steps = step, steps + 1
    return Moved(who.id, "close", who.at, at, steps, "S7h", target.id)


def _comeback(state: State, attacker: Combatant, defender: Combatant) -> str:
    """What the attack just made has opened to the defender."""
    measured = state.this_round.measured
    assert measured
    if not defender.stands:
        return NONE
    if measured.defense == "counter":
        return "free_attack" if threatens(defender, attacker) else NONE
    return "reaction" if measured.depth else NONE


def _reaction(rules: "Steps", table: Table, attacker: Combatant, defender: Combatant) -> str:
    measured = table.state.this_round.measured
    assert measured
    if skipping(table.state, defender):
        return NONE
    barred = set() if threatens(defender, attacker) else {"disarm", "harm", "riposte"}
    if attacker.weapon.natural:
        barred.add("disarm")
    offered = sorted(
        (-threshold, name)
        for name, threshold in rules.reactions.items()
        if threshold <= measured.depth and name not in barred
    )
    options = (*[name for _, name in offered], NONE)
    return table.choose(defender.id, "reaction", attacker.id, options, options[0], "S8")
