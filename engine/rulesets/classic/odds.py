"""The shortcuts that exact odds may take with `classic`, and how luck weighs its attacks."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from msgspec.structs import replace as with_fields

from affray import Declaration, State
from affray.engine import Claims, Table
from affray.events import Event, Fact, Rolled


@dataclass(frozen=True, kw_only=True)
class ClassicClaims(Claims):
    idle: frozenset[str] = frozenset()  # those whose own initiative changes nothing

    def for_round(self, state: State, plans: Mapping[str, Declaration]) -> Claims:
        rules: Any = state.rules
        if rules.initiative == "side":
            return self
        acting = {who for who, plan in plans.items() if plan != Declaration()}
        if len({state.combatants[who].side for who in acting}) < len(acting):
            # Two allies strike together, and not in turn, if any enemy ties with them (K1).
            return replace(self, bystanders_are_idle=False)
        return replace(self, idle=frozenset(state.ids) - acting)

    def reading(self, state: State, roll: Rolled) -> Hashable:
        if roll.who in self.idle:
            return None
        if roll.purpose == "attack":
            return roll.success and _multiplier(state, roll)
        return None if roll.purpose == "damage" else roll.total

    def damage(self, state: State, roll: Rolled) -> int | None:
        if roll.purpose != "damage":
            return None
        return max(roll.total, 1) * _multiplier(state, _attacks(state, roll)[-1])

    def read_with(self, state: State, roll: Rolled) -> str:
        rules: Any = state.rules
        by_side = rules.initiative == "side"
        rollers = len(state.sides) if by_side else sum(map(len, state.sides.values()))
        return "initiative" if roll.purpose == "initiative" and rollers == 2 else ""

    def joint_reading(self, rules: Any, first: Rolled, second: Rolled) -> Hashable:
        return first.total > second.total, first.total < second.total

    def memory(self, state: State, roll: Rolled, events: list[Event]) -> Hashable:
        if roll.purpose == "initiative":
            return None
        rolls = state.this_round.rolls.values()
        totals = {one.who: one.total for one in rolls if one.purpose == "initiative"}
        order = tuple((who, sum(t > own for t in totals.values())) for who, own in totals.items())
        chargers = tuple(one.who for one in events if type(one) is Fact and one.kind == "charge")
        made = _attacks(state, roll)
        return order, chargers, len(made), roll.purpose == "damage" and _multiplier(state, made[-1])

    def opens_attack(self, roll: Rolled) -> bool:
        return roll.purpose == "attack"

    def attack(self, table: Table, roll: Rolled) -> Any:
        state = table.state
        rules: Any = state.rules
        who, target = state.combatants[roll.who], state.combatants[roll.against]
        return rules.one_attack(table, who, target, _dice(state, roll))

    def attack_key(self, state: State, roll: Rolled) -> Hashable:
        stats = state.combatants[roll.who].stats
        return _dice(state, roll), stats["ability"] + stats["magic"]

    def attack_settled(self, state: State, event: Event) -> tuple[str, str, int] | None:
        if type(event) is not Rolled:
            return None
        # What conditions add is no luck, and the attack's odds leave it out.
        event = with_fields(
            event, total=event.total - sum(t[1] for t in event.terms if t[2] == "A10")
        )
        amount = 0 if event.purpose == "attack" and not event.success else self.damage(state, event)
        return None if amount is None else (event.who, event.against, amount)


def _attacks(state: State, roll: Rolled) -> list[Rolled]:
    """The attack rolls that this roller has made on this target in this round."""
    label = roll.who, "attack", roll.against
    return [one for key, one in state.this_round.rolls.items() if key[:3] == label]


def _multiplier(state: State, attack: Rolled) -> int:
    rules: Any = state.rules
    is_critical = rules.criticals and attack.faces[0] >= rules.critical_range
    return int(rules.critical_multiplier) if is_critical else 1


def _dice(state: State, attack: Rolled) -> int | str:
    """The damage dice of this blow of a routine. The GM may have changed the weapon since."""
    routine = state.combatants[attack.who].weapon.routine
    return routine[attack.die % len(routine)]


CLAIMS = ClassicClaims(
    totals_only=True,
    hp_only_fells=True,
    rounds_are_alike=True,
    squares_are_alike=True,
    bystanders_are_idle=True,
)
