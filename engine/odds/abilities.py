"""Which of the odds' shortcuts still hold when abilities are in play."""

from affray.engine.abilities.carrying import MORALE
from affray.engine.odds.plans import Plans
from affray.engine.state import State
from affray.events.abilities import Ability, Deed

_CHANGING_FIGURES = frozenset({"hp", "hp_percent", "damage", "round"})
_DURING_A_BLOW = frozenset({"attacks", "about_to_be_wounded", "falls"})


def abilities_matter(state: State, plans: Plans) -> bool:
    """Whether anyone uses an ability, has one that can be set off, or has to flee."""
    return bool(state.risers or _in_play(state, plans)) or any(
        state.rules.effects[effect].flees
        for who in state.combatants.values()
        for effect in who.conditions
    )


def may_need_hp(state: State, plans: Plans) -> bool:
    """Whatever the ruleset, abilities and ruled actions may read hit points, or heal."""
    for deed in (deed for plan in plans.values() for deed in plan.does):
        if not deed.effect and (deed.damage is None or str(deed.damage).isidentifier()):
            return True
    return bool(state.risers) or not all(map(_ignores_hp, _in_play(state, plans)))


def condition_needs_hp(state: State, effect: str) -> bool:
    """The same for a condition that is gained. The odds take abilities away if none mattered."""
    condition, known = state.rules.effects[effect], state.rules.abilities
    if not known:
        return bool(condition.abilities or condition.flees)
    return not all(_ignores_hp(known[name]) for name in condition.abilities)


def _in_play(state: State, plans: Plans) -> list[Ability]:
    known, held = state.rules.abilities, set[str]()
    for who in state.combatants.values() if known else ():
        if who.status != "fled":
            held.update(who.abilities, who.items, [MORALE] if who.morale else ())
            held.update(*(weapon.abilities for weapon in who.weapons))
            held.update(*(state.rules.effects[effect].abilities for effect in who.conditions))
    used = {plan.ability for plan in plans.values()}
    return [
        ability
        for name, ability in known.items()
        if name in used or (name in held and ability.moments != ("used",))
    ]


def _ignores_hp(ability: Ability) -> bool:
    """Whether it does the same at any hit points and in any round.

    It may give or lift conditions, and slay after a wound.
    """
    may_slay = ability.moments == ("wounds",)
    figures = {
        name for test in ability.if_ + ability.unless for name in test.at_least | test.at_most
    }
    return (
        figures.isdisjoint(_CHANGING_FIGURES)
        and _DURING_A_BLOW.isdisjoint(ability.moments)
        and all(
            deed
            == Deed(
                deed.target,
                effect=deed.effect,
                lift=deed.lift,
                slay=deed.slay,
                rounds=deed.rounds,
                kind=deed.kind,
            )
            and (may_slay or not deed.slay)
            and not str(deed.rounds or 1).isidentifier()
            for deed in ability.does
        )
    )
