"""The shortcuts that exact odds may take with `steps`, and how luck weighs its attacks."""

from collections.abc import Collection, Hashable, Mapping
from typing import Any, ClassVar

from affray.engine.dice.sources import DiceSource
from affray.engine.ground import can_strike
from affray.engine.kit.claims import Claims
from affray.engine.kit.options import Condition
from affray.engine.round.asking import Playing
from affray.engine.round.table import Table
from affray.engine.rulesets.steps.attack import attack_roll, base_die, defend, defense_of, measure
from affray.engine.state import State
from affray.events.commands import Event
from affray.events.consequences import Measured, Moved, Rolled

_DEFENSES = {"attack": "defense", "free_attack": "free_defense"}
_DAMAGE = ("damage", "free_damage", "harm")
_ONLY_LAST = Condition(last=True)


class StepsClaims(Claims):
    effect_words: ClassVar[Mapping[str, str]] = {"closed": "closes in"}

    def effect_of(self, event: Event) -> tuple[str, str] | None:
        closes = type(event) is Moved and event.gait == "close" and event.steps
        return (event.who, "closed") if closes else None  # type: ignore[attr-defined]

    def for_subclass(self, overridden: Collection[str]) -> Claims:
        return self if set(overridden) == {"steps_in"} else Claims()

    def reading(self, state: State, roll: Rolled) -> Hashable:
        return None if roll.purpose in _DAMAGE else roll.total

    def damage(self, state: State, roll: Rolled) -> int | None:
        return max(roll.total, 0) if roll.purpose in _DAMAGE else None

    def read_with(self, state: State, roll: Rolled) -> str:
        return _DEFENSES.get(roll.purpose, "")

    def joint_reading(self, rules: Any, first: Rolled, second: Rolled) -> Hashable:
        steps: int = rules.steps_in(first.total - second.total)
        return steps

    def memory(self, state: State, roll: Rolled, events: list[Event]) -> Hashable:
        if roll.purpose in _DEFENSES.values():
            return None
        now, last = state.this_round, events[-1]
        to_come = (last.goals, last.defense) if type(last) is Measured else ()
        return now.order, now.turn, to_come

    def spent_conditions(self, state: State) -> Collection[str]:
        if not state.this_round.order:
            return ()
        return [name for name, does in state.rules.effects.items() if does == _ONLY_LAST]

    def turn(self, state: State) -> int:
        return max(state.this_round.turn, 0)

    def round_key(self, state: State) -> Hashable:
        """Those whose initiative is tied go first by turns (S1h)."""
        initiatives = {who.stats["initiative"] for who in state.combatants.values()}
        return state.round % 2 if len(initiatives) < len(state.combatants) else 0

    def opens_attack(self, roll: Rolled) -> bool:
        return roll.purpose in _DEFENSES or roll.purpose == "harm"

    def attack(self, table: Table, roll: Rolled) -> Playing[int]:
        state, free = table.state, roll.purpose == "free_attack"
        rules: Any = state.rules
        who, target = state.combatants[roll.who], state.combatants[roll.against]
        if roll.purpose == "harm":
            return max((yield from table.roll_attack(who, "harm", target, roll.dice)).total, 0)
        own = yield from attack_roll(rules, table, who, target, free)
        defense = yield from defend(rules, table, target, who, free)
        amount = measure(rules, state, who, target, own, *defense, free).damage
        if isinstance(amount, str):
            amount = (yield from table.roll(who, "damage", target, amount)).total
        return max(amount, 0)

    def attack_key(self, state: State, roll: Rolled) -> Hashable:
        rules: Any = state.rules
        who, target = state.combatants[roll.who], state.combatants[roll.against]
        free, declared = roll.purpose == "free_attack", state.declaration(who.id)
        defense = defense_of(state, target, free)
        terms = Table(state, DiceSource(b"")).defense_terms(target, who, "")
        closing = "close" in declared.goals and can_strike(who, who.at, target, state.map)
        attacker = base_die(rules, who), declared.style, declared.goals, closing
        return attacker, defense, target.stats.get(defense), *terms

    def attack_settled(self, state: State, event: Event) -> tuple[str, str, int] | None:
        if type(event) is Measured and isinstance(event.damage, int):
            return event.who, event.against, event.damage
        if type(event) is Rolled and (amount := self.damage(state, event)) is not None:
            return event.who, event.against, amount
        return None

    def attack_of(self, roll: Rolled) -> tuple[str, str]:
        is_defense = roll.purpose in _DEFENSES.values()
        return (roll.against, roll.who) if is_defense else (roll.who, roll.against)


CLAIMS = StepsClaims(
    totals_only=True,
    hp_only_fells=True,
    rounds_are_alike=True,
    squares_are_alike=True,
    bystanders_are_idle=True,
)
