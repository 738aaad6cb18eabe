"""Setting the stage for a later round, with nothing but a roster and the GM's acts."""

from itertools import count
from typing import Any

from affray.engine.state import NO_SLOT, Combatant
from affray.events.commands import Act
from affray.events.consequences import Square
from affray.events.sheets import Sheet
from affray.regression.extract.transcript import Played


def staged(played: Played) -> tuple[list[Sheet], list[Act]]:
    """A roster, and the acts that bring it to how things stood when this round opened."""
    sides_on: dict[Square, str] = {}
    taken = {who.at for who in played.opening}
    spare = ((x, 0) for x in count() if (x, 0) not in taken)
    sheets, acts = [], []
    for who in played.opening:
        # Enemies may not start on one square, though the standing do step over the fallen.
        at = who.at if sides_on.setdefault(who.at, who.side) == who.side else next(spare)
        sheets.append(_sheet(who, at))
        acts += [
            Act("GM", target=who.id, by="gm", **change)
            for change in _changes(who, at, played.number)
        ]
    return sheets, acts


def _sheet(who: Combatant, at: Square) -> Sheet:
    # A disarm takes the weapon in hand and leaves the next, so the dropped ones come first.
    slots = dict.fromkeys([*who.dropped, who.slot, *range(len(who.weapons))])
    return Sheet(
        id=who.id,
        side=who.side,
        hp=who.hp or who.max_hp,
        max_hp=who.max_hp,
        name="" if who.name == who.id else who.name,
        speed=who.speed,
        at=at,
        stats=dict(who.stats),
        weapons=tuple(who.weapons[slot] for slot in slots if slot != NO_SLOT),
        items=who.items,
        meta=who.meta,
    )


def _changes(who: Combatant, at: Square, number: int) -> list[dict[str, Any]]:
    changes: list[dict[str, Any]] = [{"effect": "disarm"} for _ in who.dropped]
    if at != who.at:
        changes.append({"place": who.at})
    for effect, (_, last) in sorted(who.conditions.items()):
        changes.append({"effect": effect, "rounds": last - number + 1})
    if not who.hp:
        changes.append({"set": {"hp": 0}})
    if who.status == "fled":
        changes.append({"remove": True})
    return changes
