"""The vocabulary of abilities (A1 to A9). It is closed, and none of it is run as code."""

from typing import Annotated, Literal

from msgspec import Meta, field

from affray.events.limits import (
    MAX_COMBATANTS,
    MAX_NAME,
    MAX_PARTS,
    MAX_SPEED,
    Count,
    Name,
    Points,
    RoundNumber,
    Stat,
    Text,
    Word,
    Words,
)
from affray.events.record import Record

Moment = Literal[
    "used",
    "attacks",
    "about_to_be_wounded",
    "wounds",
    "wounded",
    "falls",
    "first_loss",
    "half_lost",
    "round_ends",
]
Whom = Literal["enemies", "allies", "anyone", "self", "other"]
# Dice, or one of its bearer's figures such as "hp". It is no number, so that "7" is read as 7.
Formula = Annotated[str, Meta(max_length=MAX_NAME, pattern=r"[^-+.0-9\s]|[0-9]\s*[-+]")]
Amount = Points | Formula
Feet = Annotated[int, Meta(ge=0, le=MAX_SPEED)]

# Each deed is exactly one of these.
DEEDS = (
    *("damage", "heal", "effect", "lift", "slay", "drain", "regenerate"),
    *("prevent", "bonus", "multiply"),
)


class Deed(Record, frozen=True):
    """One thing that an ability or a ruled action does. In an ability, `target` may be "self"."""

    target: Word = ""
    damage: Amount | None = None
    heal: Amount | None = None
    effect: Name | None = None
    lift: Name | None = None
    slay: bool = False
    drain: Name | None = None
    regenerate: Amount | None = None
    prevent: Points | Literal["all", "half"] | None = None
    bonus: Stat | None = None
    multiply: Annotated[int, Meta(ge=2, le=100)] | None = None
    kind: Words = ()  # with `damage`
    rounds: RoundNumber | Formula | None = None  # with `effect`, or how long a regenerator lies
    by: Amount | None = None  # with `drain`
    except_: Words = field(default=(), name="except")  # with `regenerate`: kinds of damage


Deeds = Annotated[tuple[Deed, ...], Meta(max_length=MAX_COMBATANTS)]
OwnDeeds = Annotated[tuple[Deed, ...], Meta(max_length=MAX_PARTS)]
Figures = Annotated[dict[Name, Stat], Meta(max_length=MAX_PARTS)]


class Test(Record, frozen=True):
    """It holds if all that it gives is true of the target. A list asks for any one of its words."""

    __test__ = False  # for pytest

    of: Literal["target", "self"] = "target"
    who: Words = ()  # ids, counted groups or sides
    tag: Words = ()
    condition: Words = ()
    kind: Words = ()
    at_least: Figures = {}
    at_most: Figures = {}
    melee: bool | None = None
    distracted: bool | None = None


Tests = Annotated[tuple[Test, ...], Meta(max_length=MAX_PARTS)]


class Save(Record, frozen=True):
    """`needs` serves one who has no save of that `kind`. `then` is what success does."""

    kind: Name
    then: Literal["negates", "half", "allows"] = "negates"
    modifier: Stat = 0
    needs: Stat = 15


class Area(Record, frozen=True):
    """A burst's radius, or a cone's length."""

    burst: Feet = 0
    cone: Feet = 0


class Ability(Record, frozen=True):
    """When, whom, if, save, does and cost."""

    about: Text = ""
    when: Annotated[tuple[Moment, ...], Meta(max_length=MAX_PARTS)] = ()  # with none, it is used
    whom: Whom | None = None
    targets: Annotated[int, Meta(ge=1, le=MAX_COMBATANTS)] = 1
    range: Count | None = None
    area: Area | None = None
    if_: Tests = field(default=(), name="if")
    unless: Tests = ()
    save: Save | None = None
    does: OwnDeeds = ()
    optional: bool = False
    uses: Count | None = None
    spends: Word = ""

    @property
    def moments(self) -> tuple[Moment, ...]:
        return self.when or ("used",)
