"""An attack and what comes back: rolls, steps, damage, goals and reactions (S2 to S9)."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from affray.engine.ground import can_strike, close_in, threatens
from affray.engine.kit.options import NONE, Events
from affray.engine.round.actions import unable
from affray.engine.round.asking import D20, Playing
from affray.engine.round.causes import Causes
from affray.engine.round.conditions import attack_terms, skipping
from affray.engine.round.table import Table
from affray.engine.state import HOLD, NO_SLOT, Combatant, State
from affray.events.commands import Event
from affray.events.consequences import Lapsed, Measured, Rolled, Term
from affray.events.sheets import Weapon

if TYPE_CHECKING:
    from affray.engine.rulesets.steps import Steps

T = TypeVar("T")
Answer = Rolled | tuple[Term, ...]  # a defense's roll, or its parts if it is not rolled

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
            measured = yield from self._attack(who, target)
            if not (who.stands and target.can_act):
                return
            if measured.defense == "counter" and threatens(target, who, self._table.state.map):
                yield from self._attack(target, who, measured)
            elif measured.defense != "counter" and measured.depth:
                yield from self._react(measured)
        except _BrokenOff:
            yield Lapsed(who.id, "attack", unable(who) or "target_gone", "C12", target.id)

    def _step(self, step: Callable[..., Playing[T]], *arguments: Any) -> Playing[T]:
        """A roll or a choice. The GM may step in while it waits, and so break off the exchange."""
        if self._table.rolls_at_once and step is not _reaction:
            return self._if_both_are_in(step, arguments)
        return self._table.afresh(self._if_both_are_in, step, arguments)

    def _if_both_are_in(self, step: Callable[..., Playing[T]], arguments: Any) -> Playing[T]:
        who, target = self._who, self._target
        if (
            who.status != "standing"
            or who.helpless
            or not (target.status == "standing" or target.rises)
        ):
            raise _BrokenOff
        return step(*arguments)

    def _attack(
        self, attacker: Combatant, defender: Combatant, granted_by: Event | None = None
    ) -> Playing[Measured]:
        """A free attack is `granted_by` the attack that it counters, or by a reaction."""
        rules, table, state = self._rules, self._table, self._table.state
        free = attacker is not self._who
        prefix = "free_" if free else ""
        if state.phase == "resolve":
            yield table.enter("next_attack")
        roll = yield from self._step(
            attack_roll, rules, table, attacker, defender, free, granted_by
        )
        defense, answer = yield from self._step(defend, rules, table, defender, attacker, free)
        if state.phase == "contest":  # a further attack may come as late as the round's end
            yield table.enter("resolve")
        measured = measure(rules, state, attacker, defender, roll, defense, answer, free)
        yield table.link(measured, roll, answer if isinstance(answer, Rolled) else defender)
        amount = measured.damage
        because: Causes = (measured,)
        if isinstance(amount, str):
            arguments = attacker, f"{prefix}damage", defender, amount, "S5h", because
            roll = yield from self._step(self._damage_roll, *arguments)
            amount, because = roll.total, (measured, roll)
        yield from table.wound(defender, amount, attacker, "S5", f"{prefix}attack", because=because)
        for goal in measured.goals if measured.rung >= 1 else ():
            if goal != "close":
                yield from table.inflict(defender, goal, attacker, "S6", because=(measured,))
            elif defender.stands:
                yield table.link(close_in(state, attacker, defender, "S7h"), measured)
        return measured

    def _react(self, measured: Measured) -> Events:
        rules, table, attacker, defender = self._rules, self._table, self._who, self._target
        reaction = yield from self._step(_reaction, rules, table, attacker, defender, measured)
        because = (table.last_choice,)
        if reaction == "riposte":
            yield from self._attack(defender, attacker, *because)
        elif reaction == "harm":
            arguments = defender, "harm", attacker, "", "S8h", because
            roll = yield from self._step(self._damage_roll, *arguments)
            yield from table.wound(
                attacker, roll.total, defender, "S8h", "reaction", because=(roll,)
            )
        elif reaction != NONE:
            yield from table.inflict(
                attacker, reaction, defender, "S8", "reaction", because=because
            )

    def _damage_roll(
        self, who: Combatant, purpose: str, victim: Combatant, dice: str, rule: str, because: Causes
    ) -> Playing[Rolled]:
        """With no `dice`, it rolls the base die of the weapon that it now holds."""
        dice = dice or base_die(self._rules, who)
        return self._table.roll(who, purpose, victim, dice, (), rule, because=because)


def attack_roll(
    rules: "Steps",
    table: Table,
    attacker: Combatant,
    defender: Combatant,
    free: bool,
    granted_by: Event | None = None,
) -> Playing[Rolled]:
    declared = HOLD if free else table.state.declaration(attacker.id)
    style = declared.style or "strike"
    terms = [
        ("attack", attacker.stats["attack"], "S2h"),
        ("weapon", attacker.weapon.bonus, "S2h"),
        (style, rules.styles[style].roll, "S2h"),
        *(attack_terms(table.state, attacker, "S2h") if attacker.conditions else ()),
        ("modifier", declared.modifier, "C11"),
    ]
    purpose, rule = ("free_attack", "S9h") if free else ("attack", "S2")
    because = (granted_by if free else attacker,)
    return table.roll_attack(attacker, purpose, defender, D20, terms, rule, because=because)


def defend(
    rules: "Steps", table: Table, defender: Combatant, attacker: Combatant, free: bool
) -> Playing[tuple[str, Answer]]:
    """Gives the kind of defense, and its roll or its passive terms."""
    defense = defense_of(table.state, defender, free)
    terms = table.defense_terms(defender, attacker, "S3h")
    if defense in ("counter", "helpless"):
        return defense, (("passive", rules.passive, "S3h"), *terms)
    terms.insert(0, (defense, defender.stats[defense], "S3h"))
    purpose = "free_defense" if free else "defense"
    roll = yield from table.roll(defender, purpose, attacker, D20, terms, "S3", because=(defender,))
    return defense, roll


def measure(
    rules: "Steps",
    state: State,
    attacker: Combatant,
    defender: Combatant,
    roll: Rolled,
    defense: str,
    answer: Answer,
    free: bool,
) -> Measured:
    passive = () if isinstance(answer, Rolled) else answer
    opposed = answer.total if isinstance(answer, Rolled) else sum(term[1] for term in passive)
    declared = HOLD if free else state.declaration(attacker.id)
    style = rules.styles[declared.style or "strike"]
    steps = rules.steps_in(roll.total - opposed)
    goals: tuple[str, ...] = ()
    scale: tuple[Term, ...] = (("tie_rung", rules.tie_rung, "S5h"), ("steps", steps, "S4h"))
    rung, base = rules.tie_rung + steps, base_die(rules, attacker)
    for goal in declared.goals:
        if goal != "close" or not can_strike(attacker, attacker.at, defender, state.map):
            goals += (goal,)
            scale += ((goal, -rules.goals[goal], "S6"),)
            rung -= rules.goals[goal]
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
    rules: "Steps", table: Table, attacker: Combatant, defender: Combatant, measured: Measured
) -> Playing[str]:
    if defender.conditions and skipping(table.state, defender):
        return NONE
    barred = (
        set() if threatens(defender, attacker, table.state.map) else {"disarm", "harm", "riposte"}
    )
    if attacker.weapon.natural:
        barred.add("disarm")
    offered = [
        (-threshold, name)
        for name, threshold in rules.reactions.items()
        if threshold <= measured.depth and name not in barred
    ]
    offered.sort()
    options = (*[name for _, name in offered], NONE)
    return (
        yield from table.choose(
            defender, "reaction", attacker, options, options[0], "S8", because=(measured,)
        )
    )
