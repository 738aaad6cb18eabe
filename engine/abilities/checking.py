"""Checking abilities, conditions, zones and orders. Each check raises BadInput with its place."""

from collections.abc import Callable, Collection
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from affray.engine.abilities.aiming import GROUPS
from affray.engine.abilities.carrying import MORALE
from affray.engine.abilities.changes import ADDED_TO_ROLLS, READ_IN_PLAY
from affray.engine.abilities.deeds import KINDS, Lift
from affray.engine.abilities.idleness import WITH_ANOTHER
from affray.engine.abilities.kinds import Kind
from affray.engine.abilities.occasions import OWN_FIGURES
from affray.engine.dice.notation import Dice, is_number, parse_dice
from affray.engine.ground import SQUARE
from affray.engine.kit.options import Condition, Rules, word_of
from affray.engine.maps import map_of
from affray.events.abilities import (
    DEEDS,
    Ability,
    Amount,
    Area,
    Budget,
    Change,
    Creature,
    Deed,
    Laid,
    Moment,
    Save,
    Test,
)
from affray.events.errors import BadInput, located, quoted, suggest
from affray.events.lenient import spelt
from affray.events.orders import Cue, Orders

R = TypeVar("R", bound=Rules)
T = TypeVar("T")

SHEET_FIGURES = ("hp", "max_hp", "speed")
_OCCASION_FIGURES = ("hp_percent", "damage", "distance", "round", "margin", "natural", "walked")
_USUAL_STATS = ("ac", "shield", "cr", "ability", "magic", "hit_dice", "attack", "dodge", "parry")
_CHANGED_AS = {"hp": "max_hp", "level": "hit_dice"}
_SHAPES = ("burst", "cone", "line", "wall", "cube")
_OWN_KEYS = ("if_", "unless", "save", "on")  # which any deed of an ability may have
WIDEST_ZONE = 150  # feet from its middle
MOST_LAID = 100_000  # squares in the zones that lie ready


def checked_abilities(rules: R) -> R:
    """The rules with all content checked and spelt one way, and conditions' deeds as abilities."""
    abilities, effects = {}, dict(rules.effects)
    for name, ability in rules.abilities.items():
        with located(f"abilities.{name}"):
            abilities[name] = _ability(rules, ability)
    for name, condition in rules.effects.items():
        with located(f"effects.{name}"):
            effects[name] = _condition(rules, name, condition, abilities)
    everyone = {word_of(name, rules.abilities, "everyone") for name in rules.everyone}
    return replace(
        rules,
        abilities=dict(sorted(abilities.items())),
        effects=effects,
        everyone=tuple(sorted(everyone)),
        zones=_zones(rules),
    )


def _each(check: Callable[[T], T], entries: tuple[T, ...], place: str) -> tuple[T, ...]:
    """A list with each entry checked. An error's place has the entry's number."""
    checked = []
    for number, entry in enumerate(entries, 1):
        with located(f"{place}.{number}"):
            checked.append(check(entry))
    return tuple(checked)


def _zones(rules: Rules) -> tuple[Laid, ...]:
    zones, room = [], MOST_LAID
    for number, zone in enumerate(rules.zones, 1):
        with located(f"zones.{number}"):
            (x, y), (east, north) = zone.at, zone.to or zone.at
            if (room := room - (abs(east - x) + 1) * (abs(north - y) + 1)) < 0:
                raise BadInput(f"the limit is {MOST_LAID:,} squares for all zones", "to")
            if rules.ground and not any(map(map_of(rules.ground).is_open, zone.squares)):
                raise BadInput("nobody can enter this square; move the zone", "at")
            zones.append(replace(zone, effect=word_of(zone.effect, rules.effects, "effect")))
    return tuple(zones)


def _condition(
    rules: Rules, name: str, condition: Condition, abilities: dict[str, Ability]
) -> Condition:
    carried = [word_of(one, rules.abilities, "abilities") for one in condition.abilities]
    made: tuple[tuple[str, Moment, str], ...]
    made = ("each_round", "round_ends", name), ("at_end", "ends", f"{name}_ends")
    for key, moment, called in made:
        if deeds := getattr(condition, key):
            if called in abilities and called not in carried:
                raise BadInput("an ability has this name too; rename one", key)
            does = _each(partial(_own_deed, rules, Ability(when=(moment,))), deeds, key)
            abilities[called] = Ability(condition.about, (moment,), does=does)
            carried.append(called)
    return replace(
        condition,
        each_round=(),
        at_end=(),
        abilities=tuple(sorted({*carried})),
        changes=_each(partial(_change, rules), condition.changes, "changes"),
        remedies=tuple(word_of(one, rules.abilities, "remedies") for one in condition.remedies),
        bars=_tests(rules, condition.bars, "bars"),
    )


def _figures(rules: Rules) -> tuple[str, ...]:
    return (*SHEET_FIGURES, *rules.stats, *OWN_FIGURES, "level")


def _change(rules: Rules, change: Change) -> Change:
    name = word_of(change.figure, (*_figures(rules), *READ_IN_PLAY), "figure")
    if sum([bool(change.by), bool(change.times), change.half, change.to is not None]) != 1:
        raise BadInput("give one of `by`, `times`, `half` and `to`")
    if name in ADDED_TO_ROLLS and not change.by:
        raise BadInput(f"`{name}` is changed `by` a number; a deed can `multiply` damage")
    if change.against and name not in READ_IN_PLAY:
        raise BadInput(f"only {', '.join(READ_IN_PLAY)} can have this", "against")
    return replace(
        change,
        figure=name if name in rules.stats else _CHANGED_AS.get(name, name),
        by=_signed(rules, change.by, "by"),
        against=_tests(rules, change.against, "against"),
    )


def _signed(rules: Rules, written: int | str, place: str) -> int | str:
    if isinstance(written, int):
        return written
    known = (*_figures(rules), "ability")  # which is 0 under a ruleset that lacks it
    sign = "-" if written.strip().startswith(("-", "−")) else ""
    return sign + word_of(written.strip().lstrip("+-−"), known, place)


def _lasting(rules: Rules, ability: Ability) -> Ability:
    kept = Ability(
        ability.about, ("always",), changes=ability.changes, interrupts=ability.interrupts
    )
    has_more = replace(ability, when=ability.when or kept.when) != kept
    if has_more or not (ability.changes or ability.interrupts):
        raise BadInput(
            "an ability that is always in force has `changes` or `interrupts`, an `about`, and "
            "nothing else; for a while, give an effect that has the changes"
        )
    return replace(kept, changes=_each(partial(_change, rules), ability.changes, "changes"))


def _ability(rules: Rules, ability: Ability) -> Ability:
    moments, area = ability.moments, ability.area
    if ability.changes or ability.interrupts or "always" in moments:
        return _lasting(rules, ability)
    if not ability.does:
        raise BadInput('say what it does, as in does = [{ damage = "1d6" }]', "does")
    if "used" in moments and len(set(moments)) > 1:
        raise BadInput("an ability is used or triggered, not both; make it two", "when")
    if area:
        _check_area(area)
    if area and ability.whom in ("self", "other"):
        raise BadInput("an area takes in enemies, allies or anyone", "whom")
    if area and ability.targets > 1:
        raise BadInput("an area takes in all who are there; drop this", "targets")
    if ability.repeats and ability.targets == 1:
        raise BadInput("say how many shots it has, as `targets`", "repeats")
    check_feet(ability.range, "range")
    if "used" in moments:
        _check_action(ability)
    else:
        _check_trigger(ability)
    with located("roll"):
        roll = ability.roll and checked_dice(ability.roll)
    if budget := ability.budget:
        with located("budget"):
            if not (area or ability.targets > 1 or ability.whom in GROUPS):
                raise BadInput("this chooses among several; give an `area`, or more `targets`")
            budget = Budget(
                _amount(budget.up_to, _figures(rules), "up_to"),
                budget.of and word_of(budget.of, _figures(rules), "of"),
                _tests(rules, budget.alone, "alone"),
            )
    return replace(
        ability,
        if_=_tests(rules, ability.if_, "if"),
        unless=_tests(rules, ability.unless, "unless"),
        save=_save(rules, ability.save),
        does=_each(partial(_own_deed, rules, ability), ability.does, "does"),
        roll=roll,
        budget=budget,
    )


def _save(rules: Rules, save: Save | None) -> Save | None:
    if not save:
        return None
    modifier = _signed(rules, save.modifier, "save.modifier")
    return replace(save, kind=spelt(save.kind, (MORALE,)), modifier=modifier)


def check_feet(feet: int | None, key: str) -> None:
    if feet and feet < SQUARE:
        raise BadInput("this is in feet, and the next square is 5 ft away; give 5 or more", key)


def _check_area(area: Area) -> None:
    if len(sizes := [feet for shape in _SHAPES if (feet := getattr(area, shape))]) != 1:
        raise BadInput(f"give one of {', '.join(_SHAPES)}, in feet", "area")
    if area.width and (area.burst or area.cube):
        raise BadInput("only a cone, a line or a wall has a `width`", "area")
    for feet in (*sizes, area.width):
        check_feet(feet, "area")


def _check_action(ability: Ability) -> None:
    if ability.whom == "other":
        raise BadInput("only a trigger has another party; give enemies, allies or anyone", "whom")
    if ability.optional:
        raise BadInput("only a trigger is optional; give `when`", "optional")
    if ability.area and ability.area.length and ability.range is not None:
        shape = "cone" if ability.area.cone else "line"
        raise BadInput(f"a {shape} reaches as far as it is long; drop this", "range")
    for key, tests in ("if", ability.if_), ("unless", ability.unless):
        for number, test in enumerate(tests, 1):
            if test.kind or test.melee:
                problem = "only a trigger has a blow to test; to test the target, give `tag`"
                raise BadInput(problem, f"{key}.{number}")


def _check_trigger(ability: Ability) -> None:
    has_another = set(ability.when) <= WITH_ANOTHER
    if not has_another and (ability.whom == "other" or (ability.area and ability.area.length)):
        raise BadInput("this moment has no other party to aim at", "when")
    for key in ("range", "targets"):
        if getattr(ability, key) != getattr(Ability(), key):
            raise BadInput("only an ability that is used is aimed; test `distance` instead", key)


def checked_orders(rules: Rules, orders: Orders) -> Orders:
    """An option that this ruleset lacks is no fault, since a roster may play under several."""
    with located("orders"):
        cues = _each(partial(_cue, rules), orders.use, "use")
        always = {spelt(name, rules.declares): value for name, value in orders.always.items()}
        prefer = _tests(rules, orders.prefer, "prefer")
        return replace(orders, always=always, prefer=prefer, use=cues)


def _cue(rules: Rules, cue: Cue) -> Cue:
    name = word_of(cue.ability, rules.abilities, "ability")
    return Cue(name, _tests(rules, cue.if_, "if"), _tests(rules, cue.unless, "unless"))


def _tests(rules: Rules, tests: tuple[Test, ...], place: str) -> tuple[Test, ...]:
    return _each(partial(_test, rules), tests, place)


def _test(rules: Rules, test: Test) -> Test:
    if replace(test, of="target") == Test():
        raise BadInput('this tests nothing; write like { tag = "undead" }')
    figures = (*_figures(rules), *_OCCASION_FIGURES)
    return replace(
        test,
        at_least={word_of(name, figures, "at_least"): n for name, n in test.at_least.items()},
        at_most={word_of(name, figures, "at_most"): n for name, n in test.at_most.items()},
        condition=tuple(word_of(name, rules.effects, "condition") for name in test.condition),
    )


def _own_deed(rules: Rules, ability: Ability, deed: Deed) -> Deed:
    """A deed of an ability, which may have tests and a save of its own."""
    if deed.on and not ability.roll:
        raise BadInput('this reads the ability\'s dice; give it some, as roll = "1d6"', "on")
    if deed.zone and ability.area and not (deed.area or deed.target):
        _check_zone(ability.area)
        if deed.if_ or deed.unless or deed.save or deed.follows:
            raise BadInput("this is laid once, on the whole area, and so has no target")
    own = replace(
        deed,
        target=deed.target and word_of(deed.target, ("self",), "target"),
        if_=_tests(rules, deed.if_, "if"),
        unless=_tests(rules, deed.unless, "unless"),
        save=_save(rules, deed.save),
        on=tuple(sorted(deed.on)),
    )
    return _deed(rules, own, ability.moments)


def checked_deed(rules: Rules, deed: Deed) -> Deed:
    """A deed of a ruled action, checked and spelt one way."""
    for key in _OWN_KEYS:
        if getattr(deed, key):
            raise BadInput("only an ability's deed has this", key.rstrip("_"))
    if deed.teleport:
        raise BadInput("only an ability can do this; the GM can `place` anyone", "teleport")
    if deed.lift:
        word_of(deed.lift, Lift().names(rules), "lift")
    return _deed(rules, deed, ("used",))


def _deed(rules: Rules, deed: Deed, moments: tuple[Moment, ...]) -> Deed:
    if len(given := [kind for kind in KINDS if getattr(deed, kind.key)]) != 1:
        raise BadInput(f"a deed is exactly one of {', '.join(DEEDS)}")
    (kind,) = given
    if kind.only_when and not set(moments) <= set(kind.only_when):
        whens = " or ".join(f'"{moment}"' for moment in kind.only_when)
        raise BadInput(f"this needs when = {whens}", kind.key)
    for extra, other in _EXTRAS.items():
        if getattr(deed, extra) and extra not in kind.extras:
            raise BadInput(f"this goes with `{other}`, and not `{kind.key}`", extra.rstrip("_"))
    if isinstance(deed.rounds, str) and "rounds" not in kind.amounts:
        raise BadInput("give the rounds for which it lies as a number", "rounds")
    if deed.for_good and deed.rounds:
        raise BadInput("give `rounds` or `for_good`, not both", "rounds")
    for key in ("push", "pull", "teleport"):
        check_feet(getattr(deed, key), key)
    figures = (*_figures(rules), *(("damage",) * (not WITH_ANOTHER.isdisjoint(moments))))
    changes: dict[str, object] = {
        key: _amount(written, figures, key)
        for key in kind.amounts
        if (written := getattr(deed, key))
    }
    if deed.lift and rules.common_revision > 1:  # a player's copy may have nothing of that kind
        changes["lift"] = spelt(deed.lift, kind.names(rules) or ())
    elif (known := kind.names(rules)) is not None:
        changes[kind.key] = word_of(getattr(deed, kind.key), known, kind.key)
    if deed.per:
        changes["per"] = _per(rules, replace(deed, **changes), kind)
    if deed.replaces:
        changes["replaces"] = word_of(deed.replaces, rules.effects, "replaces")
    if deed.area:
        _check_area(deed.area)
        _check_zone(deed.area)
    if deed.summon:
        with located("summon"):
            changes["summon"] = _creature(rules, deed.summon)
    return replace(deed, **changes)


_EXTRAS = {extra: kind.key for kind in reversed(KINDS) for extra in kind.extras}


def _check_zone(area: Area) -> None:
    if area.extent > WIDEST_ZONE:
        raise BadInput(f"the limit for a zone is {WIDEST_ZONE} ft from its middle", "area")


def _per(rules: Rules, deed: Deed, kind: Kind) -> str:
    amount = getattr(deed, next(iter(kind.amounts), kind.key))
    is_dice = isinstance(amount, str) and amount[0].isdigit() and type(parse_dice(amount)) is Dice
    if not (isinstance(amount, int) or is_dice):
        raise BadInput("this multiplies a number, or plain dice such as 1d6", "per")
    return word_of(deed.per or "", ("die",) if deed.prevent else _figures(rules), "per")


def check_morale_defined(rules: Rules, morale: int | None) -> None:
    if morale and MORALE not in rules.abilities:
        raise BadInput('this needs the ability `morale`, as from packs = ["basic"]', "morale")


def _creature(rules: Rules, creature: Creature) -> Creature:
    check_morale_defined(rules, creature.morale)
    with located("damage"):
        for dice in creature.damage if isinstance(creature.damage, tuple) else [creature.damage]:
            parse_dice(dice)
    known = (*rules.stats, *rules.sheet_only, *_USUAL_STATS)
    return replace(
        creature,
        hp=_amount(creature.hp, (), "hp"),
        stats={word_of(name, known, name): value for name, value in creature.stats.items()},
        abilities=tuple(word_of(one, rules.abilities, "abilities") for one in creature.abilities),
        conditions={
            word_of(name, rules.effects, "conditions"): rounds
            for name, rounds in creature.conditions.items()
        },
    )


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
    """Dice, spelt one way. Here a number stands for itself, so "6" must not pass for a d6."""
    dice = parse_dice(written)
    if is_number(written):
        raise BadInput(f"{quoted(written)} is text; write the number without quotes, or give dice")
    return str(dice)
