"""The shortcuts that exact odds may take with `greatswords`, and how luck weighs its attacks."""

from collections.abc import Collection, Hashable, Iterable, Mapping
from math import prod
from typing import Any, ClassVar

from affray.engine.dice.notation import largest, parse_dice, sides_of
from affray.engine.kit.claims import Claims
from affray.engine.round.asking import D20, Playing
from affray.engine.round.table import Table
from affray.engine.rulesets.greatswords.contest import challenges, combat_hindrance
from affray.engine.rulesets.greatswords.resolve import CombatRoll, Contests, decide_contests
from affray.engine.state import State
from affray.events.commands import Declaration, Event
from affray.events.consequences import Disengaged, Judged, Moved, Rolled, Term

_MOVES = {"force": "forced", "set_back": "set_back"}
_FUMBLE, _NATURAL = (1,), (D20.sides,)


class AttackClaims(Claims):
    """These hold whatever is added to a combat roll."""

    effect_words: ClassVar[Mapping[str, str]] = {
        "forced": "pushed",
        "set_back": "set back",
        "fended_off": "fended off",
        "disengaged": "disengages",
    }

    def effect_of(self, event: Event) -> tuple[str, str] | None:
        if type(event) is Disengaged:
            return event.who, "disengaged"
        if type(event) is Moved and event.steps and event.gait in _MOVES:
            return event.who, _MOVES[event.gait]
        if type(event) is Judged and event.barred == "fended_off":
            return event.who, "fended_off"
        return None

    def rarity(self, state: State, roll: Rolled) -> int:
        """It counts the round's natural 20s, and its critical dice that have exploded."""
        if not _run(state, roll):
            return 1
        rolls = state.this_round.rolls.values()
        return prod(
            prod(one.faces)
            for one in rolls
            if one.purpose in ("combat", "critical") and one.faces == sides_of(parse_dice(one.dice))
        )

    def opens_attack(self, roll: Rolled) -> bool:
        return roll.purpose == "combat"

    def attack(self, table: Table, roll: Rolled) -> Playing[int]:
        state = table.state
        rules: Any = state.rules
        who, target = state.combatants[roll.who], state.combatants[roll.against]
        declared = _declared(state, roll)
        # Once an ability has come into an attack, it goes ahead whatever the GM does.
        is_hindered = not rules.abilities and combat_hindrance(state, who, declared, target)
        if is_hindered or target.id not in declared.targets:
            raise ValueError("by the rules there was no such attack")
        own = yield from table.roll_attack(who, "combat", target, D20)
        contests: Contests = {}
        if (terms := _interposing_terms(state, roll)) is not None:
            yield from table.roll(target, "combat", who, D20, terms)
            table.plans = [(target, state.declaration(target.id))]
            contests = yield from decide_contests(rules, table)
        attack = _attack(state, own, contests)
        while (yield from attack.roll_critical(table)):
            pass
        verdict = attack.judged()
        return verdict.damage + verdict.extra

    def attack_key(self, state: State, roll: Rolled) -> Hashable:
        declared, weapon = _declared(state, roll), state.combatants[roll.who].weapon
        plain = Rolled(roll.who, roll.purpose, roll.against, roll.dice, (), "seed", (), 0, "")
        verdict = _attack(state, plain, {}).judged()
        critical = declared.on_critical or largest(weapon)
        return verdict.ac, verdict.cap, verdict.barred, critical, _interposing_terms(state, roll)

    def attack_settled(self, state: State, event: Event) -> tuple[str, str, int] | None:
        if type(event) is Judged:
            return event.who, event.against, event.damage + event.extra
        return None

    def attack_of(self, roll: Rolled) -> tuple[str, str] | None:
        return None if roll.purpose == "resist" else (roll.who, roll.against)


class GreatswordsClaims(AttackClaims):
    def for_subclass(self, overridden: Collection[str]) -> Claims:
        return AttackClaims(totals_only=True) if set(overridden) == {"combat_terms"} else Claims()

    def reading(self, state: State, roll: Rolled) -> Hashable:
        # An ability may change an AC between a roll and its verdict.
        if roll.purpose == "critical" or state.rules.abilities:
            return roll.faces
        if not _is_contested(state, roll):
            return _special(state, roll)
        theirs = state.this_round.rolls.get((roll.against, "combat", roll.who, 0))
        if not theirs:
            return roll.faces
        lead = (roll.total > theirs.total) - (roll.total < theirs.total)
        if roll.purpose == "resist":
            return lead
        return lead, _special(state, roll), _attack(state, roll, {}).judged().damage

    def damage(self, state: State, roll: Rolled) -> int | None:
        if roll.purpose != "combat" or state.rules.abilities or _is_contested(state, roll):
            return None
        verdict = _attack(state, roll, {}).judged()
        return None if verdict.critical else verdict.damage

    def run_damage(self, state: State, roll: Rolled) -> int | None:
        return sum(one.total for one in _run(state, roll)) if roll.purpose == "critical" else None

    def outcomes_are_independent(self, state: State, plans: Iterable[Declaration]) -> bool:
        return not any(
            plan.interpose or plan.disengage or plan.force or plan.maneuver or plan.on_critical
            or (plan.action == "retreat" and state.rules.pursuit)
            for plan in plans
        )  # fmt: skip

    def reading_for(self, who: str, state: State, roll: Rolled) -> Hashable:
        """Whether this roll is `who`'s first fumble of the round."""
        if roll.who != who or _special(state, roll) != _FUMBLE:
            return False
        return all(
            one.faces != _FUMBLE for one in state.this_round.rolls.values() if one.who == who
        )


def _attack(state: State, roll: Rolled, contests: Contests) -> CombatRoll:
    rules: Any = state.rules
    who = state.combatants[roll.who]
    return CombatRoll(rules, state, contests, who, _declared(state, roll), roll)


def _is_further(state: State, roll: Rolled) -> bool:
    """Whether an ability has brought this attack, which is then a plain one (A14)."""
    is_declared = state.phase == "contest" and roll.against in state.declaration(roll.who).targets
    return bool(state.rules.abilities) and not is_declared


def _declared(state: State, roll: Rolled) -> Declaration:
    declared = state.declaration(roll.who)
    if _is_further(state, roll):
        return Declaration(targets=(roll.against,), defend=declared.defend)
    return declared


def _special(state: State, roll: Rolled) -> tuple[int, ...]:
    """Its face, if that may make it a fumble or a critical."""
    rules: Any = state.rules
    is_fumble, is_natural = roll.faces == _FUMBLE, roll.faces == _NATURAL
    return roll.faces if (is_fumble and rules.fumbles) or (is_natural and rules.criticals) else ()


def _is_contested(state: State, roll: Rolled) -> bool:
    return any(
        other in (declared := state.declaration(one)).targets
        and challenges(state.combatants[one], declared)
        for one, other in ((roll.who, roll.against), (roll.against, roll.who))
    )


def _run(state: State, roll: Rolled) -> list[Rolled]:
    """The earlier dice of its critical."""
    if roll.purpose != "critical":
        return []
    return [one for label, one in state.this_round.rolls.items() if label[:3] == roll.label[:3]]


def _interposing_terms(state: State, roll: Rolled) -> tuple[Term, ...] | None:
    """The terms of the roll with which the target may fend off this attack, if it makes one."""
    rules: Any = state.rules
    who, target = state.combatants[roll.who], state.combatants[roll.against]
    declared = state.declaration(target.id)
    if "interpose" not in challenges(target, declared) or who.id not in declared.targets:
        return None
    if _is_further(state, roll) or combat_hindrance(state, target, declared, who):
        return None
    return tuple(rules.combat_terms(state, target, declared, who))


CLAIMS = GreatswordsClaims(
    totals_only=True,
    hp_only_fells=True,
    rounds_are_alike=True,
    squares_are_alike=True,
    bystanders_are_idle=True,
)
