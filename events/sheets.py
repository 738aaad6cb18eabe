"""What a combatant brings to a fight (C1, C2)."""

from typing import Annotated

from msgspec import Meta, Struct

from affray.events.limits import (
    MAX_LIST,
    MAX_REACH,
    Count,
    Labels,
    Name,
    Place,
    Points,
    Speed,
    Stat,
    Word,
)


class Record(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """Whatever a log holds. Defaults are left out of its bytes, so a default never changes."""


class Weapon(Record, frozen=True):
    """`damage` is a number or dice. A `range` makes it a missile weapon; else reach is 5."""

    name: Name
    damage: int | Name
    bonus: Stat = 0
    reach: Annotated[int, Meta(ge=0, le=MAX_REACH)] = 0
    range: Count = 0
    natural: bool = False


class Sheet(Record, frozen=True):
    """A combatant as it enters. `stats` holds the ruleset's own, such as `ac` or `dodge`."""

    id: Name
    side: Name
    hp: Points
    max_hp: Points | None = None
    name: Word = ""
    speed: Speed = 30
    at: Place | None = None
    stats: dict[Name, Stat | Name] = {}
    weapons: Annotated[tuple[Weapon, ...], Meta(max_length=MAX_LIST)] = ()
    items: Annotated[tuple[Name, ...], Meta(max_length=MAX_LIST)] = ()
    meta: Labels = {}
