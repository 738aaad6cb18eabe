"""Combatants with some of their stats changed."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from msgspec.structs import asdict, replace

from affray.engine.groups import group_words, members
from affray.engine.ruleset import Ruleset
from affray.events.errors import BadInput, suggest
from affray.events.lenient import convert, keyed, loose
from affray.events.sheets import Sheet, Weapon
from affray.scenarios.spelling import referred

_OF_THE_SHEET = ("hp", "max_hp", "speed", "at")
_OF_THE_WEAPON = ("damage", "bonus", "reach", "range")


def named(sheets: Sequence[Sheet], reference: str) -> list[Sheet]:
    """Whom a change is for: by id, by a counted group's id, by side, or by one's own name."""
    known = group_words(sheets)
    if found := members(sheets, referred(reference, known)):
        return found
    called = [one for one in sheets if loose(one.name) == loose(reference)]
    if len({one.id for one in called}) != 1:
        raise BadInput(f"there is no such combatant, group or side{suggest(reference, known)}")
    return called


def changeable(rules: Ruleset) -> tuple[str, ...]:
    return (*_OF_THE_SHEET, *rules.stats, *_OF_THE_WEAPON)


def restat(rules: Ruleset, sheet: Sheet, stats: Mapping[str, Any]) -> Sheet:
    """A weapon's stats are its first weapon's."""
    given = keyed(stats, changeable(rules))
    fields = asdict(sheet) | _only(given, _OF_THE_SHEET)
    fields["stats"] = sheet.stats | _only(given, rules.stats)
    if arms := _only(given, _OF_THE_WEAPON):
        if not sheet.weapons:
            raise BadInput("it has no weapon to change")
        span = {"reach": 0, "range": 0} if arms.keys() & {"reach", "range"} else {}
        first = convert(asdict(sheet.weapons[0]) | span | arms, Weapon)
        fields["weapons"] = (first, *sheet.weapons[1:])
    changed = convert(fields, Sheet)
    if "max_hp" in given and "hp" not in given:
        return replace(changed, hp=min(changed.hp, changed.max_hp or changed.hp))
    if "max_hp" not in given and sheet.max_hp:  # one that began unhurt still does
        unhurt = sheet.hp == sheet.max_hp
        return replace(changed, max_hp=changed.hp if unhurt else max(changed.hp, sheet.max_hp))
    return changed


def _only(given: Mapping[str, Any], keys: Collection[str]) -> dict[str, Any]:
    return {key: value for key, value in given.items() if key in keys}
