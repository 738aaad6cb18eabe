"""Which of the odds' shortcuts still hold when abilities are in play."""

from collections.abc import Iterable, Iterator, Set

from affray.engine.abilities.aiming import whom_of
from affray.engine.abilities.carrying import MORALE
from affray.engine.abilities.changes import ADDED_TO_ROLLS
from affray.engine.hiding.content import Entry, with_all_they_name
from affray.engine.kit.options import Condition, Rules
from affray.engine.odds.budget import Unsolvable
from affray.engine.odds.plans import Plans
from affray.engine.state import State
from affray.events.abilities import Ability, Change, Deed, Moment, Test

_EVERYONE = frozenset({"self", "other"})  # an ability's bearer, and all the rest
# Whose blow or fall sets off a trigger.
_STRUCK = {
    **dict.fromkeys(["about_to_be_wounded", "wounded", "falls"], "self"),
    **dict.fromkeys(["hits", "wounds"], "other"),
}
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


def whose_hp_only_fells(state: State, plans: Plans) -> frozenset[str]:
    """Those of whom no ability or ruled action reads the hit points, or the size of a wound."""
    for deed in (deed for plan in plans.values() for deed in plan.does):
        if not deed.effect and (deed.damage is None or _is_figure(deed.damage)):
            return frozenset()
    if state.risers or any(condition.changes for condition in _borne(state)):
        return frozenset()
    found = set(state.ids)
    for who in () if state.rules.plays_routines else state.combatants.values():
        if any(one.harmless for one in who.weapons):  # its damage is rolled, and comes to nothing
            found &= {who.id}
    for bearer, name in _in_play(state, plans):
        parties = _parties_read(state.rules.abilities[name])
        found -= {who for who in found if ("self" if who == bearer else "other") in parties}
    return frozenset(found)


def condition_needs_hp(state: State, effect: str) -> bool:
    """Whether one that is gained reads hit points, or needs abilities that were taken away."""
    condition, known = state.rules.effects[effect], state.rules.abilities
    if condition.changes:
        return True
    if not known:
        return bool(condition.abilities or condition.flees)
    return any(_parties_read(known[name]) for name in condition.abilities)


def _strikes_for_nothing(state: State) -> bool:
    return any(one.harmless for who in state.combatants.values() for one in who.weapons)


def _require_solvable(state: State, plans: Plans) -> None:
    """Refuse zones and the like, which depend on more than `state_key` holds."""
    if state.zones or any(_is_hard_deed(deed) for plan in plans.values() for deed in plan.does):
        raise Unsolvable(f"exact odds cannot follow {'a zone' if state.zones else 'that action'}")
    borne = [("effects", name) for who in state.combatants.values() for name in who.conditions]
    held = [("abilities", name) for _, name in _in_play(state, plans)]
    require_followed(state.rules, borne + held)


def require_followed(rules: Rules, entries: Iterable[Entry]) -> None:
    """Raise Unsolvable unless the odds can follow these, and all that they may give."""
    for table, name in sorted(with_all_they_name(rules, entries, tested=False)):
        is_effect = table == "effects"
        if _is_hard_effect(rules.effects[name]) if is_effect else _is_hard(rules.abilities[name]):
            raise Unsolvable(f"exact odds cannot follow `{name}`")


def _is_hard_effect(condition: Condition) -> bool:
    is_tied = condition.joins or condition.until or condition.turns_on
    return bool(is_tied) or any(map(_is_hard_change, condition.changes))


def _is_hard_change(change: Change) -> bool:
    """Any but a plain bonus to rolls."""
    return change.figure not in (*ADDED_TO_ROLLS, MORALE) or bool(change.against)


def _is_hard(ability: Ability) -> bool:
    return (
        not _UNFOLLOWED.isdisjoint(ability.moments)
        or bool(ability.interrupts)
        or any(map(_is_hard_change, ability.changes))
        or any(map(_is_hard_deed, ability.does))
        or any(one.source is not None or _OF_THE_ROLL & _figures(one) for one in _tests(ability))
    )


def _is_hard_deed(deed: Deed) -> bool:
    return bool(deed.attack or deed.summon or deed.zone or deed.resists or deed.per == "die")


def _tests(ability: Ability) -> list[Test]:
    of_deeds = (test for deed in ability.does for test in deed.if_ + deed.unless)
    return [*ability.if_, *ability.unless, *of_deeds]


def _figures(test: Test) -> set[str]:
    return {*test.at_least, *test.at_most}


def _is_figure(amount: object) -> bool:
    return isinstance(amount, str) and amount.isidentifier()


def _in_play(state: State, plans: Plans) -> set[tuple[str, str]]:
    """Each ability that is declared or may be set off, after the id of its bearer."""
    rules = state.rules
    found = {(who, plan.ability) for who, plan in plans.items() if plan.ability in rules.abilities}
    for who in state.combatants.values() if rules.abilities else ():
        held = {*rules.everyone, *who.abilities, *who.items, *([MORALE] if who.morale else ())}
        held.update(*(weapon.abilities for weapon in who.weapons))
        held.update(*(rules.effects[effect].abilities for effect in who.conditions))
        for name in held & rules.abilities.keys() if who.status != "fled" else ():
            if rules.abilities[name].moments != ("used",):
                found.add((who.id, name))
    return found


def _parties_read(ability: Ability) -> Set[str]:
    """Whose hit points it depends on, or changes other than by a blow: "self", "other" or both."""
    if ability.budget or ability.changes:
        return _EVERYONE
    return {party for moment in ability.moments for party in _read_at(ability, moment)}


def _read_at(ability: Ability, moment: Moment) -> Iterator[str]:
    struck, whom = _parties(_STRUCK.get(moment)), whom_of(ability, moment)
    # What precedes an attack's roll must show in that roll, as a bonus or a sure hit does.
    shows = all(deed.bonus or deed.decide == "hit" for deed in ability.does)
    if moment == "kills" or (moment in ("attacks", "attacked") and not shows):
        yield from _EVERYONE
    if moment in ("about_to_be_wounded", "falls"):
        yield "self"
    for deed in ability.does:
        target = _parties(deed.target or whom)
        if moment == "wounded" and not (deed.effect or deed.lift):  # only if its bearer stands
            yield "self"
        for test in (*ability.if_, *ability.unless, *deed.if_, *deed.unless):
            if test.blow or "round" in _figures(test):
                yield from _EVERYONE
            if "damage" in _figures(test):
                yield from struck
            if _figures(test) & {"hp", "hp_percent"}:
                yield from {*target, *_parties(whom)} if test.of == "target" else _parties(test.of)
        amounts = deed.damage, deed.heal, deed.regenerate, deed.rounds, deed.by, deed.uses
        is_plain = any((deed.damage, deed.effect, deed.lift, deed.prevent, deed.decide, deed.bonus))
        if deed.per or any(map(_is_figure, amounts)):
            yield from _EVERYONE
        elif deed.multiply:
            yield from struck
        elif deed.heal or deed.regenerate or deed.drain or deed.gone:
            yield from target
        elif not (is_plain or (deed.slay and moment in ("hits", "wounds", "ends"))):
            yield from _EVERYONE


def _parties(whom: str | None) -> Set[str]:
    return {"self"} if whom == "self" else {"other"} if whom in ("other", "enemies") else _EVERYONE
