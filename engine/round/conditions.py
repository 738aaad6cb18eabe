"""What a combatant's conditions do to it now (C7)."""

from affray.engine.kit.options import Condition
from affray.engine.state import Combatant, State
from affray.events.consequences import Term


def in_force(state: State, who: Combatant) -> list[tuple[str, Condition]]:
    return [
        (name, state.rules.effects[name])
        for name, (first, _) in sorted(who.conditions.items())
        if first <= state.round
    ]


def attack_terms(state: State, who: Combatant, rule: str) -> list[Term]:
    if not who.conditions:
        return []
    return [(name, does.attack, rule) for name, does in in_force(state, who) if does.attack]


def defense_terms(state: State, who: Combatant, rule: str) -> list[Term]:
    if not who.conditions:
        return []
    return [(name, does.defense, rule) for name, does in in_force(state, who) if does.defense]


def is_immobile(state: State, who: Combatant) -> bool:
    # Unlike the rest of a condition, this takes hold in the round that it is gained.
    effects = state.rules.effects
    return who.helpless or any(effects[name].immobile for name in who.conditions)


def goes_last(state: State, who: Combatant) -> bool:
    return any(does.last for _, does in in_force(state, who))


def skipping(state: State, who: Combatant) -> str:
    """The condition that costs it this round, or "" if none does."""
    for name, does in in_force(state, who):
        if does.skip or does.helpless:
            return name
    return ""


def fleeing(state: State, who: Combatant) -> str:
    """The condition that makes it retreat this round, or "" if none does."""
    return next((name for name, does in in_force(state, who) if does.flees), "")


def raging(state: State, who: Combatant) -> str:
    """The condition that chooses whom it attacks this round, or "" if none does."""
    return next((name for name, does in in_force(state, who) if does.turns_on), "")


def overruling(state: State, who: Combatant) -> str:
    """The condition that keeps it from declaring this round, or "" if none does."""
    for name in who.conditions:
        does = state.rules.effects[name]
        if does.skip or does.helpless or does.flees or does.turns_on:
            return skipping(state, who) or fleeing(state, who) or raging(state, who)
    return ""


def can_declare(state: State, who: Combatant) -> bool:
    if who.status != "standing":
        return False
    return not (who.conditions and overruling(state, who))
