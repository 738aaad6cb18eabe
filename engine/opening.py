"""A fight's first event: its options resolved and its roster complete (C1 to C3)."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from affray.engine.dice import BorrowedCup, CommittedCup, Cup, seed_key
from affray.engine.notation import parse_dice
from affray.engine.ruleset import Ruleset
from affray.engine.rulesets import find_ruleset, rules_of
from affray.events.codec import encode
from affray.events.commands import FORMAT, Start
from affray.events.consequences import Square
from affray.events.errors import BadInput, located, quoted
from affray.events.lenient import spelt
from affray.events.limits import MAX_COMBATANTS
from affray.events.sheets import Sheet, Weapon

DEFAULT_SQUARES: tuple[Square, ...] = ((0, 0), (1, 0), (0, 1), (1, 1))
DEFAULT_REACH = 5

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


def restarted(
    start: Start,
    *,
    revision: int | None = None,
    rules: Mapping[str, Any] | None = None,
    roster: Sequence[Sheet] | None = None,
) -> Start:
    """A first event with another revision, some other options or another roster."""
    ruleset = find_ruleset(start.ruleset, start.revision if revision is None else revision)
    kept = {name: value for name, value in start.rules.items() if name in ruleset.__struct_fields__}
    with located("rules"):
        resolved = ruleset.resolve(_merged(kept, rules or {}))
    return replace(
        start,
        revision=ruleset.revision,
        rules=options_of(resolved),
        roster=muster(resolved, start.roster if roster is None else roster),
    )


def _merged(old: Any, new: Any) -> Any:
    if not (isinstance(old, Mapping) and isinstance(new, Mapping)):
        return new
    changes = {spelt(str(name), old): value for name, value in new.items()}
    return {**old, **{name: _merged(old.get(name), value) for name, value in changes.items()}}


def options_of(rules: Ruleset) -> dict[str, Any]:
    """Every option and table, as plain values."""
    return msgspec.json.decode(encode(rules), type=dict[str, Any])


def check_opening(start: Start) -> None:
    """Raise BadInput unless this is a first event that `opening` could have made."""
    rules = rules_of(start)
    if (rules.name, encode(options_of(rules))) != (start.ruleset, encode(start.rules)):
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
    if (start.by, start.format) != ("gm", FORMAT):
        raise BadInput(f"a fight is started by the GM, in format {FORMAT}")


def cup_for(start: Start, secret: bytes | None = None) -> Cup:
    if "committed" in start.dice:
        if not secret:
            raise BadInput("this fight has committed dice, so only its host's secret can play it")
        return CommittedCup(secret, start.fight)
    key = seed_key(start.seed or "")
    return BorrowedCup(key, start.parent) if start.parent else Cup(key)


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
    with located("combatants"):
        return _placed(list(roster.values()))


def enlist(rules: Ruleset, sheet: Sheet) -> Sheet:
    if sheet.max_hp is not None and sheet.max_hp < sheet.hp:
        raise BadInput(f"{sheet.max_hp} is below its hp of {sheet.hp}; raise it", "max_hp")
    weapons = []
    for number, weapon in enumerate(sheet.weapons, 1):
        with located(f"weapons.{number}"):
            weapons.append(_forged(weapon))
    return rules.enlist(replace(sheet, max_hp=sheet.max_hp or sheet.hp, weapons=tuple(weapons)))


def _forged(weapon: Weapon) -> Weapon:
    """A weapon with its reach filled in and its damage spelt one way."""
    with located("damage"):
        dice = parse_dice(weapon.damage)
    is_number = isinstance(weapon.damage, int) or "d" not in weapon.damage.casefold()
    if weapon.range and weapon.reach:
        raise BadInput("a weapon has `reach` or `range`, not both; drop one")
    reach = 0 if weapon.range else weapon.reach or DEFAULT_REACH
    if max(reach, weapon.range) < DEFAULT_REACH:
        place = "range" if weapon.range else "reach"
        raise BadInput("this is in feet, and the next square is 5 ft away; give 5 or more", place)
    return replace(weapon, damage=dice.sides if is_number else str(dice), reach=reach)


def _placed(roster: list[Sheet]) -> tuple[Sheet, ...]:
    sides = list(dict.fromkeys(sheet.side for sheet in roster))
    if len(sides) < 2:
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
        if (other := first_on.setdefault(sheet.at, sheet)).side != sheet.side:
            raise BadInput(
                f"the enemies {quoted(other.id)} and {quoted(sheet.id)} start on one square; "
                "move one (C3)"
            )
    return tuple(roster)
