"""Setting the stage for a later round, with nothing but a roster and the GM's acts."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

from msgspec.structs import replace

from affray.engine.state import NO_SLOT, Combatant
from affray.events.commands import Act
from affray.events.consequences import Square
from affray.events.ground import FLOOR
from affray.events.limits import MAX_ROUNDS
from affray.events.sheets import Sheet
from affray.regression.extract.transcript import Played
from affray.scenarios.carry_over import sheet_of


def staged(played: Played, idle: int) -> tuple[list[Sheet], list[Act]]:
    """A roster, and the acts that bring it to how things stood when this round opened.

    `idle` rounds are to come before it.
    """
    sides_on: dict[Square, str] = {}
    taken = {who.at for who in played.opening}
    spare = (at for at in _squares(played.rows) if at not in taken)
    sheets, acts = [], []
    for who in played.opening:
        # Enemies may not start on one square, though the standing do step over the fallen.
        is_free = not who.hp or sides_on.setdefault(who.at, who.side) == who.side
        at = who.at if is_free else next(spare, who.at)
        sheets.append(_sheet(who, at, played.number - idle))
        acts += [Act("GM", target=who.id, by="gm", **change) for change in _changes(who, at)]
    return sheets, acts


def _squares(rows: Sequence[str]) -> Iterator[Square]:
    if not rows:
        return ((x, 0) for x in count())
    marks = (((x, y), mark) for y, row in enumerate(rows[::-1]) for x, mark in enumerate(row))
    return (at for at, mark in marks if mark == FLOOR)


def _sheet(who: Combatant, at: Square, first: int) -> Sheet:
    # A disarm takes the weapon in hand and leaves the next, so the dropped ones come first.
    slots = dict.fromkeys([*who.dropped, who.slot, *range(len(who.weapons))])
    return replace(
        sheet_of(who),
        at=at,
        weapons=tuple(who.weapons[slot] for slot in slots if slot != NO_SLOT),
        orders=who.orders,
        conditions={
            name: min(last - first + 1, MAX_ROUNDS) for name, (_, last) in who.conditions.items()
        },
    )


def _changes(who: Combatant, at: Square) -> list[dict[str, Any]]:
    changes: list[dict[str, Any]] = [{"effect": "disarm"} for _ in who.dropped]
    if at != who.at:
        changes.append({"place": who.at})
    if who.status == "fled":
        changes.append({"remove": True})
    return changes
