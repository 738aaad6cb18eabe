"""Which of the odds' shortcuts still hold when abilities are in play."""

from collections.abc import Iterable

from affray.engine.abilities.carrying import MORALE
from affray.engine.abilities.changes import ADDED_TO_ROLLS
from affray.engine.hiding.content import Entry, with_all_they_name
from affray.engine.kit.options import Condition, Rules
from affray.engine.odds.budget import Unsolvable
from affray.engine.odds.plans import Plans
from affray.engine.state import State
from affray.events.abilities import Ability, Change, Deed, Test

_CHANGING_FIGURES = frozenset({"hp", "hp_percent", "damage", "round"})
_DURING_A_BLOW = frozenset({"attacks", "about_to_be_wounded", "falls", "kills"})
_UNFOLLOWED = frozenset({"starts", "round_starts", "enters"})
_OF_THE_ROLL = frozenset({"margin", "natural", "walked"})


def abilities_matter(state: State, plans: Plans) -> bool:
    """Whether anyone uses an ability, has one that can be set off, or has to flee."""
    _require_solvable(state, plans)
    return bool(state.risers or _in_play(state, plans) or _strikes_for_nothing(state)) or any(
        condition.flees or condition.changes for condition in _borne(state)
    )


def _borne(state: State) -> list[Condition]:
    effects = state.rules.effects
    return [effects[name] for who in state.combatants.values() for name in who.conditions]


def may_need_hp(state: State, plans: Plans) -> bool:
    """Whatever the ruleset, abilities and ruled actions may read hit points, or heal."""
    for deed in (deed for plan in plans.values() for deed in plan.does):
        if not deed.effect and (deed.damage is None or str(deed.damage).isidentifier()):
            return True
    if _strikes_for_nothing(state):  # so that a blow's damage does not say whether it hit
        return True
    if any(condition.changes for condition in _borne(state)):  # which come in as a blow lands
        return True
    return bool(state.risers) or not all(map(_ignores_hp, _in_play(state, plans).values()))


def condition_needs_hp(state: State, effect: str) -> bool:
    """The same for a condition that is gained. The odds take abilities away if none mattered."""
    condition, known = state.rules.effects[effect], state.rules.abilities
    if condition.changes:
        return True
    if not known:
        return bool(condition.abilities or condition.flees)
    return not all(_ignores_hp(known[name]) for name in condition.abilities)


def _strikes_for_nothing(state: State) -> bool:
    return any(one.harmless for who in state.combatants.values() for one in who.weapons)


def _require_solvable(state: State, plans: Plans) -> None:
    """The odds tell states apart by less than these depend on, so they would come out wrong."""
    if state.zones or any(_is_hard_deed(deed) for plan in plans.values() for deed in plan.does):
        raise Unsolvable(f"exact odds cannot follow {'a zone' if state.zones else 'that action'}")
    borne = [("effects", name) for who in state.combatants.values() for name in who.conditions]
    require_followed(state.rules, borne + [("abilities", name) for name in _in_play(state, plans)])


def require_followed(rules: Rules, entries: Iterable[Entry]) -> None:
    """Raise Unsolvable unless the odds can follow these, and all that they may give."""
    for table, name in sorted(with_all_they_name(rules, entries, tested=False)):
        if _lasts(rules.effects[name]) if table == "effects" else _is_hard(rules.abilities[name]):
            raise Unsolvable(f"exact odds cannot follow `{name}`")


def _lasts(condition: Condition) -> bool:
    is_tied = condition.joins or condition.until or condition.turns_on
    return bool(is_tied) or any(map(_is_hard_change, condition.changes))


def _is_hard_change(change: Change) -> bool:
    """Any but a plain bonus to rolls."""
    return change.figure not in (*ADDED_TO_ROLLS, MORALE) or bool(change.against)


def _is_hard(ability: Ability) -> bool:
    tests = [*ability.if_, *ability.unless]
    tests += [test for deed in ability.does for test in deed.if_ + deed.unless]
    return (
        not _UNFOLLOWED.isdisjoint(ability.moments)
        or bool(ability.interrupts)
        or any(map(_is_hard_change, ability.changes))
        or any(map(_is_hard_deed, ability.does))
        or any(test.source is not None or _OF_THE_ROLL & _figures([test]) for test in tests)
    )


def _is_hard_deed(deed: Deed) -> bool:
    return bool(deed.attack or deed.summon or deed.zone or deed.resists or deed.per == "die")


def _figures(tests: Iterable[Test]) -> set[str]:
    return {name for test in tests for name in test.at_least | test.at_most}


def _in_play(state: State, plans: Plans) -> dict[str, Ability]:
    known, held = state.rules.abilities, set(state.rules.everyone)
    for who in state.combatants.values() if known else ():
        if who.status != "fled":
            held.update(who.abilities, who.items, [MORALE] if who.morale else ())
            held.update(*(weapon.abilities for weapon in who.weapons))
            held.update(*(state.rules.effects[effect].abilities for effect in who.conditions))
    used = {plan.ability for plan in plans.values()}
    return {
        name: ability
        for name, ability in known.items()
        if name in used or (name in held and ability.moments != ("used",))
    }


def _ignores_hp(ability: Ability) -> bool:
    """Whether it does the same at any hit points and in any round.

    It may give or lift conditions, and slay after a wound.
    """
    may_slay = ability.moments in (("wounds",), ("hits",))
    return (
        _figures(ability.if_ + ability.unless).isdisjoint(_CHANGING_FIGURES)
        and not (ability.budget or ability.changes)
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
                decide=deed.decide if deed.decide == "hit" else None,
                prevent=deed.prevent,  # of an ability, since no blow is under way
            )
            and (may_slay or not deed.slay)
            and not str(deed.rounds or 1).isidentifier()
            for deed in ability.does
        )
    )
