"""Items as people name them, such as `20 Arrows`, in the words that the rules look for."""

import re
from collections.abc import Collection, Iterable

from msgspec.structs import replace

from affray.engine.abilities.occasions import same_word
from affray.engine.kit.options import Rules
from affray.engine.state import State
from affray.events.commands import Act
from affray.events.errors import Refused
from affray.events.limits import MAX_LIST
from affray.events.sheets import Weapon

_COUNTED = (
    re.compile(r"(?P<count>[1-9]\d{0,5}) ?[x×]? (?P<item>.+)"),
    re.compile(r"(?P<item>.+?) ?(?:\([x×]?| [x×] ?|×)(?P<count>[1-9]\d{0,5})\)?"),
)


def items_in_use(rules: Rules, weapons: Iterable[Weapon]) -> set[str]:
    """The items that the rules look for: potions, what abilities spend, and ammunition."""
    spent = (ability.spends for ability in rules.abilities.values())
    return {*rules.abilities, *spent, *(weapon.ammo for weapon in weapons)} - {""}


def counted_item(written: str, known: Collection[str]) -> tuple[str, int]:
    """The item and its count. A number counts only a `known` item: a `10 ft pole` is one thing."""
    if (item := same_word(written, known)) not in known:
        for pattern in _COUNTED:
            found = pattern.fullmatch(" ".join(written.split()))
            if found and (named := same_word(found["item"], known)) in known:
                return named, int(found["count"])
    return item, 1


def respell_item(state: State, act: Act) -> Act:
    """An act that gives or takes an item, with the fight's own name for it."""
    everyone = state.combatants.values()
    if act.give:
        field = "give"
        known = items_in_use(state.rules, (weapon for who in everyone for weapon in who.weapons))
    elif act.take:
        field, known = "take", {item for who in everyone for item in who.items}
    else:
        return act
    item, count = counted_item(getattr(act, field), known)
    total = count * (act.count or 1) if count > 1 else act.count
    if total and total > MAX_LIST:
        raise Refused("bad_act", f"the limit is {MAX_LIST:,} items for one combatant")
    return replace(act, count=total, **{field: item})
