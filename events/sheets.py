"""What a combatant brings to a fight (C1, C2)."""

from typing import Annotated

from msgspec import Meta

from affray.events.abilities import Blows, Figures, Morale, Routine
from affray.events.limits import (
    MAX_HP,
    MAX_LIST,
    MAX_PARTS,
    MAX_REACH,
    Count,
    Labels,
    Name,
    Place,
    Points,
    RoundNumber,
    Speed,
    Stat,
    Word,
    Words,
)
from affray.events.orders import Orders
from affray.events.record import Record

HIT_POINTS = "hit_points"  # the purpose of a roll of `hp_dice`


class Weapon(Record, frozen=True):
    """`damage` is a number, dice, or a list of them for a routine of attacks.

    A `range` makes it a missile weapon; else reach is 5. Its `tags` are the kinds of its damage,
    and each attack uses up one of the item `ammo`. `blows` has, for an ability, the only ones
    of its routine that it goes with. Those in `harmless` were written as 0, and do no damage.
    """

    name: Name
    damage: int | Name | Routine
    bonus: Stat = 0
    reach: Annotated[int, Meta(ge=0, le=MAX_REACH)] = 0
    range: Count = 0
    natural: bool = False
    tags: Words = ()
    abilities: Words = ()
    ammo: Word = ""
    blows: Annotated[dict[Name, Blows], Meta(max_length=MAX_PARTS)] = {}
    harmless: Blows = ()

    def __hash__(self) -> int:
        return hash((self.name, self.damage))

    def is_harmless(self, blow: int) -> bool:
        """Whether that blow of its routine does no damage or, for 0, whether none does any."""
        if not self.harmless:
            return False
        return blow in self.harmless if blow else len(self.harmless) >= len(self.routine)

    @property
    def routine(self) -> tuple[int | str, ...]:
        """The damage of each of its attacks."""
        return self.damage if isinstance(self.damage, tuple) else (self.damage,)


class Sheet(Record, frozen=True):
    """A combatant as it enters. `stats` holds the ruleset's own.

    `uses` are those left of its abilities, and `conditions` how many rounds each will last. One
    who enters `down` has 0 hp. One in `reserve` enters in that round or, with true, when the
    GM says. `hp_dice` are rolled as it enters, and until then `hp` is their average.
    """

    id: Name
    side: Name
    hp: Annotated[int, Meta(ge=0, le=MAX_HP)]
    max_hp: Points | None = None
    name: Word = ""
    speed: Speed = 30
    at: Place | None = None
    stats: dict[Name, Stat | Name] = {}
    weapons: Annotated[tuple[Weapon, ...], Meta(max_length=MAX_LIST)] = ()
    items: Annotated[tuple[Name, ...], Meta(max_length=MAX_LIST)] = ()
    meta: Labels = {}
    tags: Words = ()
    abilities: Words = ()
    uses: Annotated[dict[Name, Count], Meta(max_length=MAX_LIST)] = {}
    saves: Annotated[dict[Name, Stat], Meta(max_length=MAX_PARTS)] = {}
    morale: Morale | None = None
    conditions: Annotated[dict[Name, RoundNumber], Meta(max_length=MAX_LIST)] = {}
    down: bool = False
    orders: Orders | None = None
    reserve: bool | RoundNumber = False
    hp_dice: Word = ""
    max_uses: Annotated[dict[Name, Count], Meta(max_length=MAX_LIST)] = {}  # after a rest
    figures: Figures = {}  # those that only abilities read, such as `hit_dice`
