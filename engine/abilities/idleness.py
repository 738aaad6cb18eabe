"""Refusing abilities that can never fire, or that do nothing, with advice on what to write.

Revision 1 of the common rules allowed them, so its scenarios are not checked here. Nor is a
log's content, of which a player's copy has only a part.
"""

from collections.abc import Collection, Iterator
from itertools import chain

from affray.engine.abilities.aiming import GROUPS, whom_of
from affray.engine.abilities.changes import FORBIDDABLE
from affray.engine.abilities.deeds import Lift, Modifier, kind_of
from affray.engine.abilities.occasions import share_a_word
from affray.engine.dice.notation import parse_dice, shown, sides_of
from affray.engine.ground import SQUARE
from affray.engine.kit.options import Rules, word_of
from affray.events.abilities import Ability, Change, Deed, Moment, Test
from affray.events.errors import BadInput, located, quoted, suggest
from affray.events.sheets import Sheet

_AFTER_A_ROLL: set[Moment] = {"hits", "about_to_be_wounded", "wounds", "wounded", "falls", "kills"}
_WITH_A_WEAPON: set[Moment] = {"attacks", "attacked", *_AFTER_A_ROLL}
WITH_ANOTHER: set[Moment] = {"targeted", "enters", "ends", *_WITH_A_WEAPON}
_OWN_ATTACKS: set[Moment] = {"attacks", "hits"}
# The moments that have each thing that a test can ask about.
_KNOWN_AT: dict[str, set[Moment]] = {
    **dict.fromkeys(("damage", "margin", "natural"), _AFTER_A_ROLL),
    **dict.fromkeys(("melee", "blow", "walked"), _WITH_A_WEAPON),
    "kind": {"targeted", *_WITH_A_WEAPON},
    "other": WITH_ANOTHER,
}
_CHANGED_AT: dict[str, Moment] = {"saves": "targeted", "morale": "targeted"}

_passed: list[Rules] = []  # the last to pass, since many fights are made from one scenario


def check_content(rules: Rules) -> None:
    if rules.common_revision == 1 or any(one is rules for one in _passed):
        return
    for name, ability in rules.abilities.items():
        with located(f"abilities.{name}"):
            _check_words(rules, ability.interrupts, (), "interrupts")
            _check_ability(rules, ability)
    for name, condition in rules.effects.items():
        with located(f"effects.{name}"):
            _check_changes(rules, condition.changes)
            _check_words(rules, condition.forbids, (*FORBIDDABLE, *rules.abilities), "forbids")
            _check_tests(rules, condition.bars, ("enters",), "bars")
            for remedy in condition.remedies:
                if rules.abilities[remedy].when:
                    raise BadInput(
                        f"{quoted(remedy)} must be an action, with no `when`", "remedies"
                    )
    for number, name in enumerate(rules.everyone, 1):
        _check_own(rules, name, f"everyone.{number}")
    _passed[:] = [rules]


def _check_ability(rules: Rules, ability: Ability) -> None:
    moments, deeds = ability.moments, ability.does
    _check_changes(rules, ability.changes)
    parts: dict[str, Ability | Deed] = {f"does.{n}": one for n, one in enumerate(deeds, 1)}
    for place, part in {"": ability, **parts}.items():
        with located(place):
            _check_tests(rules, part.if_, moments, "if")
            _check_tests(rules, part.unless, moments, "unless")
            if any(test in part.if_ for test in part.unless):
                raise BadInput("`if` asks for the same, so it can never fire", "unless")
            halved = deeds if isinstance(part, Ability) else (part,)
            if part.save and part.save.then == "half" and not any(one.damage for one in halved):
                raise BadInput('there is no damage to halve; give then = "negates"', "save.then")
            if isinstance(part, Deed):
                _check_deed(rules, ability, part)
    if ability.whom == "self" and (ability.range or ability.targets > 1):
        raise BadInput("it is for its user alone, so drop `range` and `targets`", "whom")
    if ability.roll and not any(deed.on for deed in deeds):
        raise BadInput("no deed has an `on`, as in on = [1, 2], so nothing reads this", "roll")


def _check_deed(rules: Rules, ability: Ability, deed: Deed) -> None:
    moments = {*ability.moments}
    if deed.lift:
        word_of(deed.lift, Lift().names(rules), "lift")
    if deed.on:
        dice = parse_dice(ability.roll or 1)
        low, high = shown(dice, (1,) * len(sides_of(dice))), dice.maximum
        is_plain = not any(mark in str(dice)[1:] for mark in "!-")
        if is_plain and (deed.on[-1] < low or deed.on[0] > high):
            raise BadInput(f"{dice} comes to from {low} to {high}, and never to this", "on")
    if deed.prevent and "targeted" in moments and deed.prevent != "all":
        raise BadInput('an ability is stopped whole; for its damage, use "about_to_be_wounded"')
    whom = whom_of(ability, ability.moments[0])
    if whom in GROUPS and isinstance(kind_of(deed), Modifier) and not deed.target:
        raise BadInput(
            "this changes only its bearer's own attack or wound; for others, give each of them "
            "the ability, or an effect or a zone that has it"
        )
    is_on_itself = deed.target or whom == "self"
    if is_on_itself and len(moments) == 1 and (deed.push or deed.pull or deed.attack == "target"):
        raise BadInput("this would be done to its own bearer; give another `whom`")
    if "kills" in moments and ability.whom == "other":
        raise BadInput('the slain is out of the fight; to test it, give of = "other"')
    condition = rules.effects.get(deed.effect or "")
    given = [rules.abilities[name] for name in condition.abilities] if condition else []
    if deed.uses and all(one.uses is None for one in given):
        raise BadInput(f"{deed.effect} gives no ability that has `uses`", "uses")
    if condition and (condition.bars or any(one.when == ("enters",) for one in given)):
        raise BadInput(f"{deed.effect} is made for the ground; give it as a `zone`", "effect")
    laid = rules.effects.get(deed.zone or "")
    if laid and (laid.joins or laid.turns_on or "unseen" in laid.until):
        raise BadInput("a zone cannot give this itself; give it as an `effect` on `enters`", "zone")


def _check_changes(rules: Rules, changes: tuple[Change, ...]) -> None:
    for number, change in enumerate(changes, 1):
        moment = _CHANGED_AT.get(change.figure, "attacks")
        _check_tests(rules, change.against, (moment,), f"changes.{number}.against")
        asked = {key for test in change.against for key in _asked(rules, test)}
        if change.figure in ("defense", "attacks") and asked & {"blow", "walked"}:
            problem = 'this is not known here; use a trigger, with when = "attacked"'
            raise BadInput(problem, f"changes.{number}.against")


def _asked(rules: Rules, test: Test) -> Iterator[str]:
    """What a test asks about, in the words of `_KNOWN_AT`."""
    yield from (key for key in ("kind", "melee", "blow") if getattr(test, key) not in (None, ()))
    yield from (key for key in test.at_least | test.at_most if key not in rules.stats)
    yield test.of


def _check_tests(
    rules: Rules, tests: tuple[Test, ...], moments: Collection[str], place: str
) -> None:
    for number, test in enumerate(tests, 1):
        for key in _asked(rules, test):
            if key in _KNOWN_AT and _KNOWN_AT[key].isdisjoint(moments):
                known = ", ".join(sorted(_KNOWN_AT[key]))
                raise BadInput(
                    f"`{key}` is known only when it is one of {known}", f"{place}.{number}"
                )
        for name, least in test.at_least.items():
            most = min(test.at_most.get(name, least), 100 if name == "hp_percent" else least)
            if most < least:
                raise BadInput(f"`{name}` is never {least} or more here", f"{place}.{number}")


def _check_words(rules: Rules, words: Collection[str], others: Collection[str], place: str) -> None:
    """Each word must be one of `others`, or the kind of some ability."""
    if not words:
        return
    known = {*others, *(kind for one in rules.abilities.values() for kind in one.kind)}
    for word in words:
        if not share_a_word([word], known):
            raise BadInput(f"no ability is of the kind {quoted(word)}{suggest(word, known)}", place)


def _check_own(rules: Rules, name: str, place: str) -> None:
    if {*rules.abilities[name].moments} <= {"enters", "ends"}:
        problem = f"only a condition can set off {quoted(name)}; list it in an effect's `abilities`"
        raise BadInput(problem, place)


def check_bearer(rules: Rules, sheet: Sheet) -> None:
    """Refuse a sheet with an ability that can never fire, given its weapons."""
    for name in chain(sheet.abilities, *(weapon.abilities for weapon in sheet.weapons)):
        _check_own(rules, name, "abilities")
        ability = rules.abilities[name]
        if not ({*ability.moments} <= _OWN_ATTACKS or ability.when == ("wounds",)) or ability.area:
            continue
        for test in ability.if_:
            spans = (one.reach if test.melee else one.range or one.reach for one in sheet.weapons)
            if test.at_least.get("distance", 0) > max(SQUARE, *spans, 0):
                raise BadInput(
                    f"{quoted(name)} can never fire: `distance` is measured after the walk, and no "
                    "weapon here strikes from so far. For a charge, test `walked`",
                    "abilities",
                )
