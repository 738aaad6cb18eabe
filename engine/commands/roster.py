"""A roster's sheets, checked and with every default and square filled in (C1 to C3)."""

from collections.abc import Sequence

from msgspec.structs import replace

from affray.engine.abilities.checking import (
    check_feet,
    check_morale_defined,
    checked_dice,
    checked_orders,
)
from affray.engine.abilities.idleness import check_bearer
from affray.engine.abilities.occasions import OWN_FIGURES
from affray.engine.dice.notation import is_number, parse_dice
from affray.engine.ground import check_squares, spread
from affray.engine.kit.options import word_of
from affray.engine.kit.ruleset import Ruleset
from affray.engine.maps import map_of
from affray.engine.round.hit_dice import with_hit_dice
from affray.events.consequences import Square
from affray.events.errors import BadInput, located, quoted
from affray.events.limits import MAX_COMBATANTS, MAX_HP
from affray.events.sheets import Sheet, Weapon

DEFAULT_SQUARES: tuple[Square, ...] = ((0, 0), (1, 0), (0, 1), (1, 1))
DEFAULT_REACH = 5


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
    if len(sides) < 2:
        raise BadInput("a fight needs at least two sides; give someone another `side` (C1)")
    if len(standing := {sheet.side for sheet in roster if not sheet.down}) < 2:
        beaten = next(side for side in sides if side not in standing)
        raise BadInput(f"nobody of {quoted(beaten)} is standing; heal or raise someone (C1)")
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
