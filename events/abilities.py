"""The vocabulary of abilities (A1 to A13). It is closed, and none of it is run as code."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta, field

from affray.events.limits import (
    MAX_COMBATANTS,
    MAX_NAME,
    MAX_PARTS,
    Count,
    Name,
    Place,
    Points,
    RoundNumber,
    Speed,
    Stat,
    Text,
    Word,
    Words,
)
from affray.events.record import Record

Moment = Literal[
    "used",
    "always",
    "starts",
    "round_starts",
    "enters",
    "targeted",
    "attacks",
    "attacked",
    "hits",
    "about_to_be_wounded",
    "wounds",
    "wounded",
    "falls",
    "kills",
    "first_loss",
    "half_lost",
    "round_ends",
    "ends",
]
Whom = Literal["enemies", "allies", "anyone", "self", "other"]
# What its source does that ends a condition.
Until = Literal["falls", "moves", "wounded", "attacks", "uses", "unseen"]
# Dice, or one of its bearer's figures such as "hp". A plain number does not match, so "7" is 7.
Formula = Annotated[str, Meta(max_length=MAX_NAME, pattern=r"[^-+.0-9\s]|[0-9]\s*[-+]")]
Amount = Points | Formula
Feet = Speed
Figures = Annotated[dict[Name, Stat], Meta(max_length=MAX_PARTS)]
Blows = Annotated[tuple[Annotated[int, Meta(ge=1, le=MAX_PARTS)], ...], Meta(max_length=MAX_PARTS)]
Routine = Annotated[tuple[int | Name, ...], Meta(min_length=1, max_length=MAX_PARTS)]
Morale = Annotated[int, Meta(ge=2, le=12)]

# Each deed is exactly one of these.
DEEDS = (
    *("damage", "heal", "effect", "lift", "slay", "drain", "regenerate", "gone"),
    *("push", "pull", "teleport", "halt", "attack", "summon", "zone"),
    *("prevent", "bonus", "multiply", "instead", "decide"),
)


class Test(Record, frozen=True):
    """It passes if every key that it gives is true of the target. In a list, any word will do."""

    __test__ = False  # for pytest

    of: Literal["target", "self", "other"] = "target"
    who: Words = ()  # ids, counted groups or sides
    tag: Words = ()
    condition: Words = ()
    kind: Words = ()
    at_least: Figures = {}
    at_most: Figures = {}
    melee: bool | None = None
    distracted: bool | None = None
    item: Words = ()
    blow: Blows = ()
    source: bool | None = None


Tests = Annotated[tuple[Test, ...], Meta(max_length=MAX_PARTS)]


class Save(Record, frozen=True):
    """`needs` is the target for one with no save of that `kind`. `then` is what success does."""

    kind: Name
    then: Literal["negates", "half", "allows"] = "negates"
    modifier: Stat | Formula = 0
    needs: Stat = 15


class Area(Record, frozen=True):
    """One shape, in feet: a burst's radius, a cube's side, or the length of any other."""

    burst: Feet = 0
    cone: Feet = 0
    line: Feet = 0
    wall: Feet = 0
    cube: Feet = 0
    width: Feet = 0  # of a line or a wall, or of a cone's far end

    @property
    def length(self) -> int:
        """How far a cone or a line reaches from its user. Other shapes have 0, and are centred."""
        return self.cone or self.line

    @property
    def extent(self) -> int:
        """The furthest that the area reaches from its user, or from its centre."""
        return self.burst or self.length or max(self.wall + self.width, self.cube) // 2 + 5


class Creature(Record, frozen=True):
    """One who is summoned. Its other keys are its ruleset's stats."""

    spare_keys_go_in: ClassVar[str] = "stats"

    name: Name
    hp: Amount
    damage: int | Name | Routine = 2
    speed: Speed = 30
    stats: dict[Name, Stat | Name] = {}
    tags: Words = ()
    abilities: Words = ()
    saves: Stat | Figures = {}
    morale: Morale | None = None
    conditions: Annotated[dict[Name, RoundNumber], Meta(max_length=MAX_PARTS)] = {}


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
    gone: Name | None = None  # its fate, such as "turned to stone"
    push: Feet = 0
    pull: Feet = 0
    teleport: Feet = 0
    halt: bool = False
    attack: Literal["nearest", "target"] | None = None
    summon: Creature | None = None
    zone: Name | None = None
    instead: Amount | None = None
    decide: Literal["hit", "miss"] | None = None
    per: Name | None = None  # a figure by which its amount is multiplied; with `prevent`, "die"
    fate: Name | None = None  # with `drain`: of one who is left with 0
    uses: Amount | None = None  # with `effect`: of each ability that it gives
    for_good: bool = False  # with `effect`
    resists: Annotated[int, Meta(ge=0, le=100)] = 0  # with `lift`: percent for each Hit Die
    count: Amount | None = None  # with `summon`
    area: Area | None = None  # with `zone`, as are the next two
    follows: bool = False
    replaces: Name | None = None
    # In an ability, any deed may have these of its own.
    if_: Tests = field(default=(), name="if")
    unless: Tests = ()
    save: Save | None = None
    on: Annotated[tuple[Stat, ...], Meta(max_length=2)] = ()  # a total of its `roll`, or a span


Deeds = Annotated[tuple[Deed, ...], Meta(max_length=MAX_COMBATANTS)]
OwnDeeds = Annotated[tuple[Deed, ...], Meta(max_length=MAX_PARTS)]


class Change(Record, frozen=True):
    """A change to a figure, which lasts while the combatant has the condition or ability (A10)."""

    figure: Name
    by: Stat | Formula = 0
    times: Annotated[int, Meta(ge=2, le=100)] | None = None
    half: bool = False
    to: Stat | None = None
    against: Tests = ()


Changes = Annotated[tuple[Change, ...], Meta(max_length=MAX_PARTS)]


class Budget(Record, frozen=True):
    """A limit on the targets: their number, or their sum `of` a figure such as Hit Dice.

    A target that passes the tests in `alone` uses up the whole budget.
    """

    up_to: Amount
    of: Name | None = None
    alone: Tests = ()


class Ability(Record, frozen=True):
    """A spell, power or house rule: `when` it acts, on `whom`, what it `does`, and its cost."""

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
    kind: Words = ()
    repeats: bool = False  # it fires `targets` times, even if fewer targets are named
    budget: Budget | None = None
    roll: Formula | None = None
    # One with these does nothing else, and is always in force.
    changes: Changes = ()
    interrupts: Words = ()

    @property
    def moments(self) -> tuple[Moment, ...]:
        return self.when or ("used",)

    @property
    def teleports(self) -> int:
        """How many feet it teleports. If any, its user declares a square to go `to`."""
        return max((deed.teleport for deed in self.does), default=0)


class Laid(Record, frozen=True):
    """A zone that is there from the start, on the square `at`, or from there `to` a corner."""

    effect: Name
    at: Place
    to: Place | None = None

    @property
    def squares(self) -> tuple[Place, ...]:
        (west, east), (south, north) = map(sorted, zip(self.at, self.to or self.at, strict=True))
        return tuple([(x, y) for x in range(west, east + 1) for y in range(south, north + 1)])
