"""A fight's first event: its options resolved and its roster complete (C1 to C3)."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from msgspec.structs import astuple, replace

from affray.engine.abilities.aiming import OWN_FIGURES
from affray.engine.abilities.checking import (
    check_feet,
    check_morale_defined,
    checked_dice,
    checked_orders,
)
from affray.engine.abilities.idleness import check_bearer
from affray.engine.dice.notation import Dice, is_number, parse_dice
from affray.engine.dice.sources import BorrowedDice, CommittedDice, DiceSource, seed_key
from affray.engine.ground import check_squares, spread
from affray.engine.hiding.blinds import starts_with_secrets
from affray.engine.kit.options import Condition, word_of
from affray.engine.kit.registry import StandIn, find_ruleset, options_in, rules_of
from affray.engine.kit.ruleset import Ruleset
from affray.engine.maps import map_of
from affray.engine.round.hit_dice import with_hit_dice
from affray.events.codec import encode
from affray.events.commands import FORMAT, Start
from affray.events.consequences import Square
from affray.events.errors import BadInput, located, quoted
from affray.events.lenient import spelt
from affray.events.limits import MAX_COMBATANTS, MAX_HP, MAX_STAT
from affray.events.outlines import CopyOf, Outline
from affray.events.sheets import Sheet, Weapon

DEFAULT_SQUARES: tuple[Square, ...] = ((0, 0), (1, 0), (0, 1), (1, 1))
DEFAULT_REACH = 5

# What format 1 lacks. Of these options and traits, one that is off or empty is left out.
_NEWER_OPTIONS = {"abilities", "longest_effect", "pursuit", "ground", "everyone", "zones"}
_NEWER_TRAITS = set(Condition.__struct_fields__[Condition.__struct_fields__.index("helpless") :])
_OLD_SHEET = Sheet.__struct_fields__.index("meta") + 1
_OLD_WEAPON = Weapon.__struct_fields__.index("natural") + 1

_SOURCES = {
    ("seed",),
    ("entered",),
    ("entered", "seed"),
    ("committed",),
    ("borrowed", "seed"),
    ("borrowed", "entered", "seed"),
}


def opening(rules: Ruleset, roster: Sequence[Sheet], **fields: Any) -> Start:
    """The first event, for a roster that `muster` has completed."""
    return Start(
        by="gm",
        format=FORMAT,
        ruleset=rules.name,
        revision=rules.revision,
        rules=options_of(rules),
        roster=tuple(roster),
        **fields,
    )


def format_of(start: Start) -> int:
    """The format that a first event must name. With no `common_revision`, the lowest that fits."""
    if "common_revision" in start.rules:
        return FORMAT
    conditions = start.rules.get("effects", {}).values()
    is_new = (
        start.follows
        or start.hidden
        or start.copy
        or start.rules.keys() & _NEWER_OPTIONS
        or any(condition.keys() & _NEWER_TRAITS for condition in conditions)
        or any(map(_is_new, start.roster))
    )
    return 2 if is_new else 1


def _is_new(sheet: Sheet) -> bool:
    return any(astuple(sheet)[_OLD_SHEET:]) or not all(map(_is_old, sheet.weapons))


def _is_old(weapon: Weapon) -> bool:
    if isinstance(weapon.damage, tuple) or any(astuple(weapon)[_OLD_WEAPON:]):
        return False
    dice = parse_dice(weapon.damage)
    return isinstance(dice, Dice) and 1 <= dice.maximum <= 2 * MAX_STAT


def restarted(
    start: Start,
    *,
    revision: int | None = None,
    rules: Mapping[str, Any] | None = None,
    roster: Sequence[Sheet] | None = None,
) -> Start:
    """A first event with another revision, some other options or another roster."""
    ruleset = find_ruleset(start.ruleset, start.revision if revision is None else revision)
    known = ruleset.__struct_fields__
    kept = {name: value for name, value in options_in(start).items() if name in known}
    with located("rules"):
        resolved = ruleset.resolve(_merged(kept, rules or {}))
    changed = replace(
        start,
        revision=ruleset.revision,
        rules=_options_as_in(start, resolved),
        roster=muster(resolved, start.roster if roster is None else roster),
    )
    return replace(changed, format=format_of(changed))


def _merged(old: Any, new: Any) -> Any:
    """A table changes the keys that it gives. Of a list, it changes entries by number, from 1."""
    if isinstance(old, list) and isinstance(new, Mapping):
        numbered = {str(number): entry for number, entry in enumerate(old, 1)}
        if not all(str(key).isdigit() for key in new):
            return [_merged(old[0], new)] if len(old) == 1 else new
        return list(_merged(numbered, new).values())
    if not (isinstance(old, Mapping) and isinstance(new, Mapping)):
        return new
    changes = {spelt(str(name), old): value for name, value in new.items()}
    return {**old, **{name: _merged(old.get(name), value) for name, value in changes.items()}}


def options_of(rules: Ruleset) -> dict[str, Any]:
    """Every option and table, as plain values."""
    options = msgspec.json.decode(encode(rules), type=dict[str, Any])
    for condition in options["effects"].values():
        for trait in _NEWER_TRAITS:
            if not condition[trait]:
                del condition[trait]
    late = rules.off_at_first() if rules.common_revision == 1 else ()
    for option in ("abilities", "ground", "everyone", "zones", *late):
        if not options[option]:
            del options[option]
    for option in rules.added_options:
        if options[option] == getattr(type(rules)(), option):
            del options[option]
    return options


def _options_as_in(start: Start, rules: Ruleset) -> dict[str, Any]:
    """An older log keeps its format while it keeps its common rules."""
    options = options_of(rules)
    if start.format < 3 and rules.common_revision == 1:
        del options["common_revision"]
    return options


def check_opening(start: Start) -> None:
    """Raise BadInput unless this is a first event that `opening` could have made."""
    rules = rules_of(start)
    if start.copy:  # which has only some of the roster
        _check_copy(rules, start, start.copy)
        return
    options = _options_as_in(start, rules)
    written = (rules.name, encode(options)) == (start.ruleset, encode(start.rules))
    if not (written or isinstance(rules, StandIn)):
        raise BadInput("the ruleset's name and every option must be written out in full", "rules")
    if encode(muster(rules, start.roster)) != encode(start.roster):
        raise BadInput("every combatant's stats and square must be written out in full", "roster")
    if start.dice not in _SOURCES:
        raise BadInput(f"{quoted(start.dice)} are not sources that go together", "dice")
    if ("seed" in start.dice) != (start.seed is not None):
        raise BadInput("a seed is recorded exactly when the dice come from one", "seed")
    if ("borrowed" in start.dice) != (start.parent is not None):
        raise BadInput("a parent is recorded exactly when dice are borrowed", "parent")
    for lent in start.parent.faces if start.parent else ():
        if not parse_dice(lent.dice).can_show(lent.faces):
            raise BadInput(f"{quoted(lent.dice)} cannot show {quoted(lent.faces)}", "parent")
    if starts_with_secrets(start) and (start.binds or not (start.blind or start.seed is not None)):
        raise BadInput("a whole log with secrets has a `blind` or a seed, and binds nothing")
    if (start.by, start.format) != ("gm", format_of(start)):
        raise BadInput(f"such a fight is started by the GM, in format {format_of(start)}")


def _check_copy(rules: Ruleset, start: Start, copy: CopyOf) -> None:
    # Orders and spent uses may name an ability or an effect that nobody in view has.
    roster = [replace(sheet, orders=None, uses={}, max_uses={}) for sheet in start.roster]
    everyone: list[Sheet | Outline] = [
        *(enlist(rules, sheet) for sheet in roster),
        *copy.outlines,
    ]
    if len({one.id for one in everyone}) < len(everyone):
        raise BadInput("an id is given twice", "roster")
    for one in everyone:
        if one.conditions.keys() - rules.effects.keys():
            raise BadInput(f"{quoted(one.id)} has a condition that is not defined", "roster")
    if encode(everyone[: len(roster)]) != encode(roster):
        raise BadInput("every combatant's stats must be written out in full", "roster")
    if rules.ground:
        check_squares(map_of(rules.ground), everyone)  # type: ignore[arg-type]


def dice_source_for(start: Start, secret: bytes | None = None) -> DiceSource:
    if "committed" in start.dice:
        if not secret:
            raise BadInput("this fight has committed dice, so only its host's secret can play it")
        return CommittedDice(secret, start.fight)
    key = seed_key(start.seed or "")
    return BorrowedDice(key, start.parent) if start.parent else DiceSource(key)


def muster(rules: Ruleset, sheets: Sequence[Sheet]) -> tuple[Sheet, ...]:
    """The roster with every default filled in. Raises BadInput."""
    if len(sheets) > MAX_COMBATANTS:
        raise BadInput(f"the limit is {MAX_COMBATANTS:,} combatants", "combatants")
    roster: dict[str, Sheet] = {}
    for sheet in sheets:
        if sheet.id in roster:
            raise BadInput(f"the id {quoted(sheet.id)} is given twice; rename one", "combatants")
        with located(f"combatants.{sheet.id}"):
            roster[sheet.id] = enlist(rules, sheet)
    present = [sheet for sheet in roster.values() if not sheet.reserve]
    with located("combatants"):
        if not rules.ground:
            placed = _placed(present)
        else:
            check_squares(map := map_of(rules.ground), roster.values())
            placed = spread(map, _placed(present))
    return tuple((roster | {sheet.id: sheet for sheet in placed}).values())


def enlist(rules: Ruleset, sheet: Sheet) -> Sheet:
    """One sheet, checked and with every default but its square filled in. Raises BadInput."""
    if sheet.down != (sheet.hp == 0):
        problem = (
            "one who is `down` has 0"
            if sheet.down
            else f"0 is out of range; give from 1 to {MAX_HP:,}"
        )
        raise BadInput(problem, "hp")
    if sheet.down and (sheet.conditions or not sheet.max_hp):
        raise BadInput("one who is down needs `max_hp`, and has no conditions", "down")
    if sheet.down and sheet.reserve:
        raise BadInput("one who waits in reserve must be standing (C14)", "reserve")
    if sheet.max_hp is not None and sheet.max_hp < sheet.hp:
        raise BadInput(f"{sheet.max_hp} is below its hp of {sheet.hp}; raise it", "max_hp")
    if sheet.hp_dice:
        with located("hp"):
            sheet = replace(sheet, hp_dice=checked_dice(sheet.hp_dice))
        if sheet.down or sheet.max_hp not in (None, sheet.hp):
            raise BadInput("hit points that are rolled are the maximum too; drop this", "max_hp")
    check_morale_defined(rules, sheet.morale)
    weapons = []
    for number, weapon in enumerate(sheet.weapons, 1):
        with located(f"weapons.{number}"):
            weapons.append(_normalized(rules, weapon))
    complete = replace(
        sheet,
        max_hp=sheet.max_hp or sheet.hp,
        weapons=tuple(weapons),
        abilities=_abilities(rules, sheet.abilities),
        orders=sheet.orders and checked_orders(rules, sheet.orders),
        uses={_ability(rules, name): count for name, count in sheet.uses.items()},
        max_uses={_ability(rules, name): count for name, count in sheet.max_uses.items()},
        figures={
            word_of(k, (*OWN_FIGURES, "saves"), "figures"): n for k, n in sheet.figures.items()
        },
        conditions={
            word_of(k, rules.effects, "conditions"): n for k, n in sheet.conditions.items()
        },
    )
    if rules.abilities and rules.common_revision > 1:
        check_bearer(rules, complete)
    return rules.enlist(with_hit_dice(rules, complete))


def _abilities(rules: Ruleset, names: Sequence[str]) -> tuple[str, ...]:
    return tuple(sorted({_ability(rules, name) for name in names}))


def _ability(rules: Ruleset, name: str) -> str:
    if not rules.abilities:
        problem = f'nothing defines {quoted(name)}; write it, or name its pack: packs = ["basic"]'
        raise BadInput(problem, "abilities")
    return word_of(name, rules.abilities, "abilities")


def _spelt_dice(damage: int | str) -> int | str:
    dice = parse_dice(damage)
    return dice.maximum if is_number(damage) else str(dice)


def _normalized(rules: Ruleset, weapon: Weapon) -> Weapon:
    """A weapon with its reach filled in and its damage spelt one way."""
    with located("damage"):
        if not weapon.routine:
            raise BadInput("give the dice of one attack or more")
        nothing = {n for n, dice in enumerate(weapon.routine, 1) if str(dice).strip() == "0"}
        harmless = tuple(sorted({*nothing, *weapon.harmless}))
        if harmless and not rules.abilities:
            raise BadInput("a blow of 0 does nothing without an ability; give dice, such as 1d6")
        # A ruleset needs dice for every blow, so a harmless one has a d1, which is ignored.
        routine = tuple(
            1 if n in nothing else _spelt_dice(dice) for n, dice in enumerate(weapon.routine, 1)
        )
    blows = {_ability(rules, name): numbers for name, numbers in weapon.blows.items()}
    for name, numbers in blows.items() if rules.plays_routines else ():
        if not numbers or max(numbers) > len(routine):
            raise BadInput(f"give blows from 1 to {len(routine)}", f"blows.{name}")
    if weapon.range and weapon.reach:
        raise BadInput("a weapon has `reach` or `range`, not both; drop one")
    reach = 0 if weapon.range else weapon.reach or DEFAULT_REACH
    check_feet(weapon.range or reach, "range" if weapon.range else "reach")
    damage = routine if routine[1:] else routine[0]
    abilities = _abilities(rules, (*weapon.abilities, *blows))
    return replace(
        weapon, damage=damage, reach=reach, abilities=abilities, blows=blows, harmless=harmless
    )


def _placed(roster: list[Sheet]) -> tuple[Sheet, ...]:
    sides = list(dict.fromkeys(sheet.side for sheet in roster))
    if len({sheet.side for sheet in roster if not sheet.down}) < 2:
        raise BadInput("a fight needs at least two sides; give someone another `side` (C1)")
    unplaced = [sheet.id for sheet in roster if sheet.at is None]
    if len(unplaced) == len(roster):
        if len(sides) > len(DEFAULT_SQUARES):
            raise BadInput("with more than four sides, give `at` for everyone (C3)")
        return tuple(replace(one, at=DEFAULT_SQUARES[sides.index(one.side)]) for one in roster)
    if unplaced:
        raise BadInput(f"{quoted(unplaced[0])} has no `at`; give it for all or for none (C3)")
    first_on: dict[Square | None, Sheet] = {}
    for sheet in roster:
        if not sheet.down and (other := first_on.setdefault(sheet.at, sheet)).side != sheet.side:
            raise BadInput(
                f"the enemies {quoted(other.id)} and {quoted(sheet.id)} start on one square; "
                "move one (C3)"
            )
    return tuple(roster)
