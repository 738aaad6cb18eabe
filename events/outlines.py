"""What can be seen of a combatant whose figures are hidden."""

from typing import Annotated, Literal

from msgspec import Meta

from affray.events.limits import (
    MAX_COMBATANTS,
    MAX_LIST,
    MAX_REACH,
    Count,
    Name,
    Names,
    Place,
    Word,
)
from affray.events.record import Record

Health = Literal["unhurt", "hurt", "badly hurt", "down"]


class Held(Record, frozen=True):
    """The weapon in a hand, without its damage or its bonus."""

    name: Name
    reach: Annotated[int, Meta(ge=0, le=MAX_REACH)] = 0
    range: Count = 0
    natural: bool = False


class Outline(Record, frozen=True):
    """One who is `rising` or `dying` is down, but still in the fight.

    `conditions` gives the first and last round of each.
    """

    id: Name
    side: Name
    at: Place
    status: Literal["standing", "down", "fled"]
    health: Health
    weapon: Held
    name: Word = ""
    rising: bool = False
    conditions: Annotated[dict[Name, tuple[int, int]], Meta(max_length=MAX_LIST)] = {}
    disengaged: int | None = None
    dying: bool = False
    fate: Word = ""
    sources: Annotated[dict[Name, Word], Meta(max_length=MAX_LIST)] = {}
    home: Word = ""
    charmer: Word = ""
    summoner: Word = ""


class CopyOf(Record, frozen=True):
    """Marks a log as a player's copy. `sides` are the hidden sides whose figures it shows."""

    sides: Names
    outlines: Annotated[tuple[Outline, ...], Meta(max_length=MAX_COMBATANTS)]
