"""Combatants with some of their stats changed."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from msgspec import to_builtins
from msgspec.structs import asdict, replace

from affray.engine.commands.groups import group_words, members
from affray.engine.kit.ruleset import Ruleset
from affray.events.errors import BadInput, located, quoted, suggest
from affray.events.lenient import convert, keyed, loose, spelt
from affray.events.limits import Count, Name, Points, Stat
from affray.events.orders import Orders
from affray.events.saves import book_saves
from affray.events.sheets import Sheet, Weapon
from affray.scenarios.orders import with_known_options
from affray.scenarios.spelling import items_from, referred

_REPLACED = ("hp", "max_hp", "speed", "at", "morale", "tags")
_TABLES = ("abilities", "uses", "saves", "items", "conditions", "orders")
_OF_THE_WEAPON = ("damage", "bonus", "reach", "range")


def named(sheets: Sequence[Sheet], reference: str) -> list[Sheet]:
    """Whom a change is for: by id, counted group, side or name."""
    known = group_words(sheets)
    if found := members(sheets, referred(reference, known)):
        return found
    called = [one for one in sheets if loose(one.name) == loose(reference)]
    if len({one.id for one in called}) != 1:
        raise BadInput(f"there is no such combatant, group or side{suggest(reference, known)}")
    return called


def changeable(rules: Ruleset) -> tuple[str, ...]:
    return (*_REPLACED, *_TABLES, *rules.stats, *_OF_THE_WEAPON)


def is_none(value: object) -> bool:
    """The word "none" counts too, since TOML and a command line have no null."""
    return value is None or (isinstance(value, str) and loose(value) == "none")


def check_uses(rules: Ruleset, group: Sequence[Sheet], stats: Mapping[str, Any]) -> None:
    """Refuse `uses` of an ability that none of them has, since that would change nothing."""
    if not isinstance(uses := stats.get("uses"), Mapping) or "abilities" in stats:
        return
    had = {name for sheet in group for name in _abilities_of(sheet)} & rules.abilities.keys()
    for name in map(str, uses):
        if spelt(name, had) not in had:
            problem = f"it has no ability {quoted(name)}{suggest(name, had)}"
            raise BadInput(f"{problem} To give it one, change `abilities.{name}`", "uses")


def _abilities_of(sheet: Sheet) -> set[str]:
    armed = (name for weapon in sheet.weapons for name in weapon.abilities)
    return {*sheet.abilities, *sheet.items, *armed}


def restat(rules: Ruleset, sheet: Sheet, stats: Mapping[str, Any]) -> Sheet:
    """A weapon's stats are its first weapon's. A table changes the keys that it gives."""
    given = keyed(stats, (*changeable(rules), *rules.sheet_only))
    fields = asdict(sheet) | _only(given, _REPLACED)
    if "hp" in given:
        fields |= {"hp": convert(given["hp"], Points, "hp"), "down": False, "hp_dice": ""}
    if is_none(fields["morale"]):
        fields["morale"] = None
    fields["stats"] = sheet.stats | _only(given, (*rules.stats, *rules.sheet_only))
    if "cr" in given and "attack_bonus" not in given:  # which would win over it
        fields["stats"].pop("attack_bonus", None)
    for key in _TABLES:
        if key in given:
            with located(key):
                fields |= _changed(rules, fields, key, given[key])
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


def _changed(rules: Ruleset, fields: Mapping[str, Any], key: str, given: object) -> dict[str, Any]:
    """The fields of a sheet after a change to one of its tables."""
    if is_none(given):
        return {key: None}
    if key == "orders":
        old = to_builtins(fields[key] or Orders())
        new = keyed(given, Orders.__struct_fields__)
        orders = with_known_options(convert(old | new, Orders))
        return {key: None if orders == Orders() else orders}
    if not isinstance(given, Mapping):
        return {key: {"any": convert(given, Stat)} if key == "saves" else given}
    if key == "abilities":
        return _with_abilities(rules, fields, convert(given, dict[Name, Count | bool]))
    table = dict(Counter(fields[key]) if key == "items" else fields[key])
    known = rules.abilities if key == "uses" else rules.effects if key == "conditions" else table
    counts = convert(given, dict[Name, Stat] if key == "saves" else dict[Name, Count])
    if key == "saves":  # a change to `poison` takes the place of `death`
        changed = {kind for name in counts for kind in book_saves(name)}
        table = {name: n for name, n in table.items() if changed.isdisjoint(book_saves(name))}
    table = {spelt(name, known): count for name, count in (*table.items(), *counts.items())}
    if key == "items":
        return {key: items_from(table.items())}
    return {key: {name: n for name, n in table.items() if n or key != "conditions"}}


def _with_abilities(
    rules: Ruleset, fields: Mapping[str, Any], given: Mapping[str, int | bool]
) -> dict[str, Any]:
    """As a scenario writes them: true gives one, false takes it away, and a number is its uses."""
    had = {spelt(name, rules.abilities): True for name in fields["abilities"]}
    table = had | {spelt(name, rules.abilities): value for name, value in given.items()}
    counted = {name: uses for name, uses in table.items() if not isinstance(uses, bool)}
    uses = {spelt(name, rules.abilities): left for name, left in fields["uses"].items()} | counted
    return {
        "abilities": [name for name, value in table.items() if value is not False],
        "uses": {name: left for name, left in uses.items() if table.get(name) is not False},
    }


def _only(given: Mapping[str, Any], keys: Collection[str]) -> dict[str, Any]:
    return {key: value for key, value in given.items() if key in keys}
