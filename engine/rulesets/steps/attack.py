"""An attack and what comes back: rolls, steps, damage, goals and reactions (S2 to S9)."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from affray.engine.ground import can_strike, close_in, threatens
from affray.engine.kit.options import NONE, Events
from affray.engine.round.actions import unable
from affray.engine.round.asking import D20, Playing
from affray.engine.round.conditions import attack_terms, skipping
from affray.engine.round.table import Table
from affray.engine.state import HOLD, NO_SLOT, Combatant, State
from affray.events.consequences import Lapsed, Measured, Rolled, Term
from affray.events.sheets import Weapon

if TYPE_CHECKING:
    from affray.engine.rulesets.steps import Steps

T = TypeVar("T")

BASE_RUNG = 3  # where the weapon does its base die (S5h)


def can_parry(weapon: Weapon) -> bool:
    return not (weapon.natural or weapon.range)


class _BrokenOff(Exception):
    """The GM has stepped in, and one of the two can no longer go on."""


class Exchange:
    """A turn's attack, and the answer to it."""

    def __init__(self, rules: "Steps", table: Table, who: Combatant, target: Combatant) -> None:
        self._rules, self._table = rules, table
        self._who, self._target = who, target

    def play(self) -> Events:
        who, target = self._who, self._target
        try:
            measured = yield from self._attack(who, target, free=False)
            if not (who.stands and target.can_act):
                return
            if measured.defense == "counter" and threatens(target, who, self._table.state.map):
                yield from self._attack(target, who, free=True)
            elif measured.defense != "counter" and measured.depth:
                yield from self._react(measured.depth)
        except _BrokenOff:
            yield Lapsed(who.id, "attack", unable(who) or "target_gone", "C12", target.id)

    def _step(self, step: Callable[..., Playing[T]], *arguments: Any) -> Playing[T]:
        return self._table.afresh(self._if_both_are_in, step, arguments)

    def _if_both_are_in(self, step: Callable[..., Playing[T]], arguments: Any) -> Playing[T]:
        if unable(self._who) or not self._target.in_fight:
            raise _BrokenOff
        return step(*arguments)

    def _attack(self, attacker: Combatant, defender: Combatant, *, free: bool) -> Playing[Measured]:
        rules, table, state = self._rules, self._table, self._table.state
        prefix = "free_" if free else ""
        if state.phase == "resolve":
            yield table.enter("next_attack")
        roll = yield from self._step(attack_roll, rules, table, attacker, defender, free)
        defense = yield from self._step(defend, rules, table, defender, attacker, free)
        yield table.enter("resolve")
        yield (measured := measure(rules, state, attacker, defender, roll, *defense, free))
        amount = measured.damage
        if isinstance(amount, str):
            arguments = attacker, f"{prefix}damage", defender, amount, (), "S5h"
            amount = (yield from self._step(table.roll, *arguments)).total
        yield from table.wound(defender, amount, attacker, "S5", f"{prefix}attack")
        for goal in measured.goals if measured.rung >= 1 else ():
            if goal != "close":
                yield from table.inflict(defender, goal, attacker, "S6")
            elif defender.stands:
                yield close_in(state, attacker, defender, "S7h")
        return measured

    def _react(self, depth: int) -> Events:
        rules, table, attacker, defender = self._rules, self._table, self._who, self._target
        reaction = yield from self._step(_reaction, rules, table, attacker, defender, depth)
        if reaction == "riposte":
            yield from self._attack(defender, attacker, free=True)
        elif reaction == "harm":
            roll = yield from self._step(self._harm_roll)
            yield from table.wound(attacker, roll.total, defender, "S8h", "reaction")
        elif reaction != NONE:
            yield from table.inflict(attacker, reaction, defender, "S8", "reaction")

    def _harm_roll(self) -> Playing[Rolled]:
        dice = base_die(self._rules, self._target)
        return self._table.roll(self._target, "harm", self._who, dice, (), "S8h")


def attack_roll(
    rules: "Steps", table: Table, attacker: Combatant, defender: Combatant, free: bool
) -> Playing[Rolled]:
    declared = HOLD if free else table.state.declaration(attacker.id)
    style = declared.style or "strike"
    terms = [
        ("attack", attacker.stats["attack"], "S2h"),
        ("weapon", attacker.weapon.bonus, "S2h"),
        (style, rules.styles[style].roll, "S2h"),
        *attack_terms(table.state, attacker, "S2h"),
        ("modifier", declared.modifier, "C11"),
    ]
    purpose, rule = ("free_attack", "S9h") if free else ("attack", "S2")
    return table.roll_attack(attacker, purpose, defender, D20, terms, rule)


def defend(
    rules: "Steps", table: Table, defender: Combatant, attacker: Combatant, free: bool
) -> Playing[tuple[str, int, tuple[Term, ...]]]:
    """Gives the kind of defense and its total, and its parts if it is not rolled."""
    defense = defense_of(table.state, defender, free)
    terms = table.defense_terms(defender, attacker, "S3h")
    if defense in ("counter", "helpless"):
        passive = (("passive", rules.passive, "S3h"), *terms)
        return defense, sum(term[1] for term in passive), passive
    terms.insert(0, (defense, defender.stats[defense], "S3h"))
    purpose = "free_defense" if free else "defense"
    return defense, (yield from table.roll(defender, purpose, attacker, D20, terms, "S3")).total, ()


def measure(
    rules: "Steps",
    state: State,
    attacker: Combatant,
    defender: Combatant,
    roll: Rolled,
    defense: str,
    opposed: int,
    passive: tuple[Term, ...],
    free: bool,
) -> Measured:
    declared = HOLD if free else state.declaration(attacker.id)
    style = rules.styles[declared.style or "strike"]
    steps = rules.steps_in(roll.total - opposed)
    goals = tuple(
        [
            g
            for g in declared.goals
            if g != "close" or not can_strike(attacker, attacker.at, defender, state.map)
        ]
    )
    scale = (
        ("tie_rung", rules.tie_rung, "S5h"),
        ("steps", steps, "S4h"),
        *[(goal, -rules.goals[goal], "S6") for goal in goals],
    )
    rung, base = sum([term[1] for term in scale]), base_die(rules, attacker)
    return Measured(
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


def defense_of(state: State, defender: Combatant, free: bool) -> str:
    if not defender.can_act:
        return "helpless"
    declared = state.declaration(defender.id).defense
    if (declared == "parry" and can_parry(defender.weapon)) or (declared == "counter" and not free):
        return declared
    return "dodge"


def base_die(rules: "Steps", who: Combatant) -> str:
    return rules.ladder[0] if who.slot == NO_SLOT else str(who.weapon.damage)


def _damage(rules: "Steps", base: str, rung: int, size: int) -> int | str:
    if rung <= 1:
        return max(rung, 0)
    index = rules.ladder.index(base) + rung - BASE_RUNG + size
    return rules.ladder[min(max(index, 0), len(rules.ladder) - 1)]


def _reaction(
    rules: "Steps", table: Table, attacker: Combatant, defender: Combatant, depth: int
) -> Playing[str]:
    if skipping(table.state, defender):
        return NONE
    barred = (
        set() if threatens(defender, attacker, table.state.map) else {"disarm", "harm", "riposte"}
    )
    if attacker.weapon.natural:
        barred.add("disarm")
    offered = sorted(
        (-threshold, name)
        for name, threshold in rules.reactions.items()
        if threshold <= depth and name not in barred
    )
    options = (*[name for _, name in offered], NONE)
    return (yield from table.choose(defender, "reaction", attacker, options, options[0], "S8"))
