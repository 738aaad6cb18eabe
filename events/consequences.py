"""Consequences: what the rules make of a command.

Each carries its resulting values, so the fold only assigns, and its arithmetic, so an explanation
only reads. `rule` is a rule id; one that ends in `h` is a house ruling.
"""

from typing import Literal

from affray.events.abilities import Moment
from affray.events.causes import Caused
from affray.events.commands import Event, Lent, Source
from affray.events.copies import Learned as Learned
from affray.events.copies import Outlined as Outlined
from affray.events.copies import Partial as Partial
from affray.events.greatswords import Bar as Bar
from affray.events.greatswords import Beleaguered as Beleaguered
from affray.events.greatswords import Chased as Chased
from affray.events.greatswords import Contested as Contested
from affray.events.greatswords import ContestKind as ContestKind
from affray.events.greatswords import Disengaged as Disengaged
from affray.events.greatswords import Judged as Judged
from affray.events.orders import Orders
from affray.events.record import Term as Term
from affray.events.sheets import Sheet
from affray.events.steps import Measured as Measured

Square = tuple[int, int]
Phase = Literal["declare", "contest", "resolve", "aftermath", "ended"]
Status = Literal["standing", "down", "fled"]
DYING = -1  # in place of the round in which one rises: it is in the fight until its ruleset says
FOR_GOOD = 60_000  # the last round of what never ends, even with a fall
Gait = Literal[
    "walk",
    "set_back",
    "force",
    "disengage",
    "run",
    "follow",
    "close",
    "place",
    "flee",
    "push",
    "aside",
]
Cause = str  # "ability", "ruled", "gm", or a ruleset's own word
Hindrance = Literal[
    "target_gone",
    "too_far",
    "held_off",
    "immobile",
    "not_standing",
    "contest_lost",
    "still_threatened",
    "natural_weapon",
    "already_disarmed",
    "weapon_dropped",
    "nothing_to_take",
    "nothing_dropped",
    "helpless",
    "used_up",
    "unaffected",
    "trigger_limit",
    "no_line",
    "no_path",
    "blocked",
    "queued",
    "no_way_out",
    "no_door",
    "occupied",
    "ally_in_area",
    "nobody_in_area",
    "forbidden",
    "warded",
    "interrupted",
    "over_budget",
    "halted",
    "no_room",
    "allies",
    "no_further_attack",
]

# The course of the fight


class PhaseChanged(Event, frozen=True, tag="phase_changed"):
    phase: Phase
    round: int


class Ended(Caused, frozen=True, tag="ended"):
    """`winner` is a side, or none for a draw. `rounds` counts those finished."""

    winner: str | None
    rounds: int
    why: Literal["last_standing", "max_rounds", "gm"]
    rule: str


# What the fight waits for


class Asked(Caused, frozen=True):
    """The fight stops here until a command comes. `request` tells a stale answer from a fresh."""

    request: int


class DeclarationsAsked(Asked, frozen=True, tag="declarations_asked"):
    """With `also`, these are asked as well as those who still are."""

    stage: Literal["declare", "seal", "open"]
    actors: tuple[str, ...]
    also: bool = False


class TurnAsked(Asked, frozen=True, tag="turn_asked"):
    """`actor` is to declare on its own turn, for the `number`th time this round.

    If there are `actions`, it may declare only one of those, or hold.
    """

    actor: str
    purpose: str = ""
    actions: tuple[str, ...] = ()
    number: int = 1


class ChoiceAsked(Asked, frozen=True, tag="choice_asked"):
    """`against` is the other combatant. An optional `ability` may be for an `amount` of damage."""

    actor: str
    purpose: str
    against: str
    options: tuple[str, ...]
    default: str
    rule: str
    ability: str = ""
    amount: int = 0


class RollAsked(Asked, frozen=True, tag="roll_asked"):
    actor: str
    purpose: str
    against: str
    dice: str
    ability: str = ""


class RulingAsked(Asked, frozen=True, tag="ruling_asked"):
    """The GM is to say what `actor`'s `other` action does."""

    actor: str
    note: str
    rule: str


class SaltsAsked(Asked, frozen=True, tag="salts_asked"):
    """A die is about to be rolled, and these seats are to give the salts that they pledged."""

    seats: tuple[str, ...]


# Dice and seals


class Rolled(Caused, frozen=True, tag="rolled"):
    """`total` is what the dice show, plus the terms. `who` is empty for the GM.

    `die` counts the dice that were rolled before these, this round, under the same label. A roll
    that is set against a number has its parts in `needs`, and says whether it is a `success`.
    """

    who: str
    purpose: str
    against: str
    dice: str
    faces: tuple[int, ...]
    source: Source
    terms: tuple[Term, ...]
    total: int
    rule: str
    die: int = 0
    ability: str = ""
    needs: tuple[Term, ...] = ()
    success: bool | None = None

    @property
    def label(self) -> tuple[str, str, str, int]:
        """What distinguishes it from the round's other rolls."""
        return self.who, labelled(self.purpose, self.ability), self.against, self.die


def labelled(purpose: str, ability: str) -> str:
    """A roll's purpose as its label has it, so that one ability's dice never shift another's."""
    return f"{purpose}:{ability}" if ability else purpose


class Committed(Event, frozen=True, tag="committed"):
    """The SHA-256 of the host's key for a round that is about to open."""

    round: int
    commitment: str


class Mixed(Event, frozen=True, tag="mixed"):
    """The SHA-256 of everyone's last salt. From here the round's dice key is fixed."""

    salts: str


class Salted(Event, frozen=True, tag="salted"):
    """The salts of `seats` are mixed in, which gives new `salts`, and so a new dice key."""

    seats: tuple[str, ...]
    salts: str


class Revealed(Event, frozen=True, tag="revealed"):
    round: int
    key: str
    dice_key: str


class Unopened(Caused, frozen=True, tag="unopened"):
    """A seal that was never opened. The combatant holds."""

    who: str


# What did not happen


class Skipped(Caused, frozen=True, tag="skipped"):
    """It loses the round. `why` is a condition's name or, if it no longer stands, its status."""

    who: str
    why: str
    rule: str


class Lapsed(Caused, frozen=True, tag="lapsed"):
    """`what` came to nothing: an action, an option, an effect, `damage`, `heal` or `weapon`."""

    who: str
    what: str
    why: Hindrance
    rule: str
    target: str = ""
    ability: str = ""


# Changes to a combatant. `source` is the combatant that caused one, or empty for the GM.


class Damaged(Caused, frozen=True, tag="damaged"):
    """`amount` is the whole blow, and `hp` what is left, never below 0."""

    who: str
    amount: int
    hp: int
    source: str
    cause: Cause
    rule: str
    ability: str = ""
    kinds: tuple[str, ...] = ()


class Healed(Caused, frozen=True, tag="healed"):
    """`amount` is the whole healing, and `hp` the result, never above the maximum."""

    who: str
    amount: int
    hp: int
    source: str
    cause: Cause
    rule: str
    ability: str = ""


class StatusChanged(Caused, frozen=True, tag="status_changed"):
    """One who is down `rises` at the end of that round, unless it is 0, or -1 for `DYING`.

    One who is out of the fight for good has a `fate`, such as "dead".
    """

    who: str
    status: Status
    rule: str
    rises: int = 0
    fate: str = ""


class Moved(Caused, frozen=True, tag="moved"):
    """`other` is whom it moves toward, from or after. No `steps` means the way was blocked.

    On a map, a move of several steps has its `path`: each square that it enters. `cost` is the
    speed that it took, in steps, where rough ground made that more.
    """

    who: str
    gait: Gait
    origin: Square
    to: Square
    steps: int
    rule: str
    other: str = ""
    path: tuple[Square, ...] = ()
    cost: int = 0


class Wielded(Caused, frozen=True, tag="wielded"):
    """It now holds the weapon at `slot` in its list, or is unarmed where that is -1."""

    who: str
    weapon: str
    slot: int
    how: Literal["switch", "recover", "fallback"]
    rule: str


class Disarmed(Caused, frozen=True, tag="disarmed"):
    who: str
    weapon: str
    slot: int
    source: str
    cause: Cause
    rule: str
    ability: str = ""


class Robbed(Caused, frozen=True, tag="robbed"):
    who: str
    item: str
    source: str
    cause: Cause
    rule: str
    ability: str = ""


class ConditionGained(Caused, frozen=True, tag="condition_gained"):
    """It is in force from round `first` to round `last`."""

    who: str
    effect: str
    first: int
    last: int
    source: str
    cause: Cause
    rule: str
    ability: str = ""


class ConditionLost(Caused, frozen=True, tag="condition_lost"):
    who: str
    effect: str
    why: Literal["expired", "not_standing", "gm", "lifted", "broken", "left"]
    rule: str
    ability: str = ""


class ItemsChanged(Caused, frozen=True, tag="items_changed"):
    """It had `was` of that item, and has `count`."""

    who: str
    item: str
    was: int
    count: int
    rule: str
    ability: str = ""


# The map


class GroundChanged(Caused, frozen=True, tag="ground_changed"):
    """A square that `was` one mark has another. `who` opened or shut it, or is empty for the GM."""

    at: Square
    was: str
    mark: str
    rule: str
    who: str = ""


# Abilities


class Used(Caused, frozen=True, tag="used"):
    """An ability takes effect on `targets`. `left` are its uses, if they are counted."""

    who: str
    ability: str
    when: Moment
    targets: tuple[str, ...]
    rule: str
    left: int | None = None
    at: Square | None = None  # where an area is aimed


class DamageAdjusted(Caused, frozen=True, tag="damage_adjusted"):
    """A blow from `source` that is about to land on `who` was `was`, and is `amount`."""

    who: str
    source: str
    how: Literal["saved", "multiplied", "prevented", "changed", "worsened"]
    was: int
    amount: int
    ability: str
    rule: str


class Scarred(Caused, frozen=True, tag="scarred"):
    """`scars` is all the damage that it cannot regenerate."""

    who: str
    scars: int
    ability: str
    rule: str


class Shaken(Event, frozen=True, tag="shaken"):
    """A side has `lost` so many of its `size`."""

    side: str
    when: Literal["first_loss", "half_lost"]
    lost: int
    size: int
    rule: str


class Compelled(Event, frozen=True, tag="compelled"):
    """The condition `why` makes it attack a `target` or else retreat, in place of a declaration."""

    who: str
    why: str
    rule: str
    target: str = ""


class SideChanged(Caused, frozen=True, tag="side_changed"):
    """Whoever plays its `charmer` now plays it. With none, it is back on its own side."""

    who: str
    was: str
    side: str
    rule: str
    charmer: str = ""


class ZoneChanged(Caused, frozen=True, tag="zone_changed"):
    """The condition `effect` lies on `squares` until round `last`. With none, the zone has ended.

    `zone` numbers it. It moves with the combatant that it `follows`, if any.
    """

    zone: int
    effect: str
    squares: tuple[Square, ...]
    last: int
    rule: str
    source: str = ""
    follows: str = ""
    ability: str = ""


# After a GM act


class StatSet(Caused, frozen=True, tag="stat_set"):
    """Where a condition is the cause, `boost` is how much of `value` is now not its own (A10)."""

    who: str
    stat: str
    was: int
    value: int
    rule: str
    ability: str = ""
    boost: int | None = None


class OrdersChanged(Caused, frozen=True, tag="orders_changed"):
    """Its new standing orders, which replace any that it had."""

    who: str
    orders: Orders
    rule: str


class Joined(Caused, frozen=True, tag="joined"):
    """A combatant enters. If it has a `summoner`, whoever plays that one plays it."""

    sheet: Sheet
    rule: str
    summoner: str = ""


class Rewound(Caused, frozen=True, tag="rewound"):
    """Back to the start of `round`, which opened at `line`.

    `gone` joined after it. `keys` pairs each committed round with its dice key, to be used again.
    `faces` are those of its rolls that came from an earlier key.
    """

    round: int
    line: int
    rule: str
    gone: tuple[str, ...] = ()
    keys: tuple[tuple[int, str], ...] = ()
    shaken: dict[str, str] = {}
    memory: dict[str, int] = {}
    faces: tuple[Lent, ...] = ()


class Restored(Caused, frozen=True, tag="restored"):
    """One combatant's values as they were at the line rewound to."""

    who: str
    hp: int
    max_hp: int
    speed: int
    at: Square
    stats: dict[str, int]
    status: Status
    slot: int
    dropped: tuple[int, ...]
    items: tuple[str, ...]
    conditions: dict[str, tuple[int, int]]
    disengaged: int | None
    uses: dict[str, int] = {}
    scars: int = 0
    rises: int = 0
    orders: Orders | None = None
    memory: dict[str, int] = {}
    fate: str = ""
    figures: dict[str, int] = {}
    boosts: dict[str, int] = {}
    sources: dict[str, str] = {}


# For any ruleset to use


class Remembered(Event, frozen=True, tag="remembered"):
    """A value that a ruleset keeps between rounds, of `who` or else of the fight."""

    who: str
    name: str
    value: int


class Fact(Caused, frozen=True, tag="fact"):
    """Something of a ruleset's own, which changes no combatant.

    `text` tells it without the ruleset. In it, `{who}`, `{against}` and each name of `values` in
    braces stand for those.
    """

    kind: str
    who: str
    text: str
    rule: str
    against: str = ""
    values: dict[str, int | str] = {}


class Ordered(Event, frozen=True, tag="ordered"):
    """The round's turns, with each one's initiative. Those in `last` were made to go last."""

    order: tuple[str, ...]
    initiative: tuple[int, ...]
    rule: str
    last: tuple[str, ...] = ()


class TurnBegan(Event, frozen=True, tag="turn_began"):
    """A combatant's turn begins. `index` is its place in the order."""

    who: str
    index: int


Consequence = (
    PhaseChanged
    | Ended
    | DeclarationsAsked
    | TurnAsked
    | ChoiceAsked
    | RollAsked
    | RulingAsked
    | SaltsAsked
    | Rolled
    | Committed
    | Mixed
    | Salted
    | Revealed
    | Unopened
    | Skipped
    | Lapsed
    | Damaged
    | Healed
    | StatusChanged
    | Moved
    | Wielded
    | Disarmed
    | Robbed
    | ConditionGained
    | ConditionLost
    | ItemsChanged
    | GroundChanged
    | Used
    | DamageAdjusted
    | Scarred
    | Shaken
    | Compelled
    | SideChanged
    | ZoneChanged
    | Fact
    | Remembered
    | StatSet
    | OrdersChanged
    | Joined
    | Rewound
    | Restored
    | Beleaguered
    | Contested
    | Judged
    | Disengaged
    | Chased
    | Ordered
    | TurnBegan
    | Measured
    | Partial
    | Outlined
    | Learned
)
