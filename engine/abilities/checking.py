"""Whether abilities make sense, said with the place of the first fault."""

from collections.abc import Collection
from typing import TypeVar

from msgspec.structs import replace

from affray.engine.abilities.carrying import MORALE
from affray.engine.abilities.deeds import KINDS
from affray.engine.dice.notation import parse_dice
from affray.engine.ground import SQUARE
from affray.engine.kit.options import Rules, word_of
from affray.events.abilities import DEEDS, Ability, Amount, Deed, Moment, Test
from affray.events.errors import BadInput, located, quoted, suggest
from affray.events.lenient import spelt
from affray.events.orders import Cue, Orders

R = TypeVar("R", bound=Rules)

SHEET_FIGURES = ("hp", "max_hp", "speed")
_OCCASION_FIGURES = ("hp_percent", "damage", "distance", "round")
_WITH_ANOTHER: set[Moment] = {"attacks", "about_to_be_wounded", "wounds", "wounded", "falls"}


def checked_abilities(rules: R) -> R:
    """The rules with every ability checked and spelt one way, and `each_round` made into one."""
    abilities, effects = {}, dict(rules.effects)
    for name, ability in rules.abilities.items():
        with located(f"abilities.{name}"):
            abilities[name] = _ability(rules, ability)
    for name, condition in rules.effects.items():
        with located(f"effects.{name}"):
            carried = [word_of(one, rules.abilities, "abilities") for one in condition.abilities]
            if condition.each_round:
                if name in abilities and name not in carried:
                    raise BadInput("an ability has this name too; rename one", "each_round")
                does = _deeds(rules, condition.each_round, ("round_ends",), "each_round")
                abilities[name] = Ability(condition.about, ("round_ends",), does=does)
                carried.append(name)
            effects[name] = replace(condition, each_round=(), abilities=tuple(sorted({*carried})))
    return replace(rules, abilities=dict(sorted(abilities.items())), effects=effects)


def _ability(rules: Rules, ability: Ability) -> Ability:
    moments, area = ability.moments, ability.area
    if not ability.does:
        raise BadInput('say what it does, as in does = [{ damage = "1d6" }]', "does")
    if "used" in moments and len(set(moments)) > 1:
        raise BadInput("an ability is used or triggered, not both; make it two", "when")
    if area and bool(area.burst) == bool(area.cone):
        raise BadInput("give one of `burst` and `cone`, in feet", "area")
    if area and ability.whom in ("self", "other"):
        raise BadInput("an area takes in enemies, allies or anyone", "whom")
    if area and ability.targets > 1:
        raise BadInput("an area takes in all who are there; drop this", "targets")
    for key, feet in ("range", ability.range), ("area", area and (area.burst or area.cone)):
        if feet and feet < SQUARE:
            raise BadInput("this is in feet, and the next square is 5 ft away; give 5 or more", key)
    if "used" in moments:
        _check_action(ability)
    else:
        _check_trigger(ability)
    save = ability.save
    return replace(
        ability,
        if_=_tests(rules, ability.if_, "if"),
        unless=_tests(rules, ability.unless, "unless"),
        save=save and replace(save, kind=spelt(save.kind, (MORALE,))),
        does=_deeds(rules, ability.does, moments, "does"),
    )


def _check_action(ability: Ability) -> None:
    if ability.whom == "other":
        raise BadInput("only a trigger has another party; give enemies, allies or anyone", "whom")
    if ability.optional:
        raise BadInput("only a trigger is optional; give `when`", "optional")
    if ability.area and ability.area.cone and ability.range is not None:
        raise BadInput("a cone reaches as far as it is long; drop this", "range")
    for key, tests in ("if", ability.if_), ("unless", ability.unless):
        for number, test in enumerate(tests, 1):
            if test.kind or test.melee:
                problem = "only a trigger has a blow to test; to test the target, give `tag`"
                raise BadInput(problem, f"{key}.{number}")


def _check_trigger(ability: Ability) -> None:
    has_another = set(ability.when) <= _WITH_ANOTHER
    if not ability.area and ability.whom in ("enemies", "allies", "anyone"):
        raise BadInput("a trigger without an `area` is for self or other", "whom")
    if not has_another and (ability.whom == "other" or (ability.area and ability.area.cone)):
        raise BadInput("this moment has no other party to aim at", "when")
    for key in ("range", "targets"):
        if getattr(ability, key) != getattr(Ability(), key):
            raise BadInput("only an ability that is used is aimed; test `distance` instead", key)


def checked_orders(rules: Rules, orders: Orders) -> Orders:
    """An option that this ruleset lacks is no fault, since a roster may play under several."""
    with located("orders"):
        cues = []
        for number, cue in enumerate(orders.use, 1):
            with located(f"use.{number}"):
                name = word_of(cue.ability, rules.abilities, "ability")
                tests = _tests(rules, cue.if_, "if"), _tests(rules, cue.unless, "unless")
                cues.append(Cue(name, *tests))
        always = {spelt(name, rules.declares): value for name, value in orders.always.items()}
        prefer = _tests(rules, orders.prefer, "prefer")
        return replace(orders, always=always, prefer=prefer, use=tuple(cues))


def _tests(rules: Rules, tests: tuple[Test, ...], place: str) -> tuple[Test, ...]:
    figures, checked = (*SHEET_FIGURES, *_OCCASION_FIGURES, *rules.stats), []
    for number, test in enumerate(tests, 1):
        with located(f"{place}.{number}"):
            if replace(test, of="target") == Test():
                raise BadInput('this tests nothing; write like { tag = "undead" }')
            bounds = {
                key: {word_of(name, figures, key): n for name, n in getattr(test, key).items()}
                for key in ("at_least", "at_most")
            }
            held = tuple(word_of(name, rules.effects, "condition") for name in test.condition)
            checked.append(replace(test, condition=held, **bounds))
    return tuple(checked)


def _deeds(
    rules: Rules, deeds: tuple[Deed, ...], moments: tuple[Moment, ...], place: str
) -> tuple[Deed, ...]:
    checked = []
    for number, deed in enumerate(deeds, 1):
        with located(f"{place}.{number}"):
            if deed.target:
                deed = replace(deed, target=word_of(deed.target, ("self",), "target"))
            checked.append(checked_deed(rules, deed, moments))
    return tuple(checked)


def checked_deed(rules: Rules, deed: Deed, moments: tuple[Moment, ...] = ("used",)) -> Deed:
    if len(given := [kind for kind in KINDS if getattr(deed, kind.key)]) != 1:
        raise BadInput(f"a deed is exactly one of {', '.join(DEEDS)}")
    (kind,) = given
    if kind.only_when and set(moments) != {kind.only_when}:
        raise BadInput(f'this needs when = "{kind.only_when}"', kind.key)
    for other in KINDS:
        for extra in other.extras:
            if getattr(deed, extra) and extra not in kind.extras:
                problem = f"this goes with `{other.key}`, and not `{kind.key}`"
                raise BadInput(problem, extra.rstrip("_"))
    if isinstance(deed.rounds, str) and "rounds" not in kind.amounts:
        raise BadInput("give the rounds for which it lies as a number", "rounds")
    has_a_blow = not _WITH_ANOTHER.isdisjoint(moments)
    figures = (*SHEET_FIGURES, *rules.stats, *(("damage",) * has_a_blow))
    changes: dict[str, object] = {
        key: _amount(written, figures, key)
        for key in kind.amounts
        if (written := getattr(deed, key))
    }
    if (known := kind.names(rules)) is not None:
        changes[kind.key] = word_of(getattr(deed, kind.key), known, kind.key)
    return replace(deed, **changes)


def _amount(written: Amount, figures: Collection[str], place: str) -> Amount:
    if isinstance(written, int):
        return written
    if (figure := spelt(written, figures)) in figures:
        return figure
    with located(place):
        if not any(map(str.isdigit, written)) and "%" not in written:
            raise BadInput(f"{quoted(written)} is not dice or a figure{suggest(written, figures)}")
        return checked_dice(written)


def checked_dice(written: str) -> str:
    """Where a number stands for itself, "6" must not pass for a d6."""
    dice = parse_dice(written)
    if "d" not in written.casefold():
        raise BadInput(f"{quoted(written)} is text; write the number without quotes, or give dice")
    return str(dice)
