"""What a host answers. Each of these is plain JSON to `msgspec.json.encode`."""

from typing import Any, Literal, Self

from msgspec import Struct

from affray.engine.commands.requests import Request
from affray.events.codec import AnyEvent
from affray.events.commands import Declaration, Declare, Forfeit, Seal, Source
from affray.events.consequences import Phase, Square, Status
from affray.events.errors import AffrayError
from affray.events.orders import Orders
from affray.events.outlines import Health
from affray.events.receipts import Receipt
from affray.events.sheets import Sheet, Weapon
from affray.events.stores.listings import Outcome
from affray.scenarios.seats import Seat


class Tokens(Struct, frozen=True):
    """A fight's id and its tokens. The host keeps only their hashes, so they are given once."""

    fight: str
    gm: str
    spectator: str
    seats: dict[str, str]

    def __repr__(self) -> str:
        return f"<Tokens of {self.fight}>"


class Accepted(Struct, frozen=True):
    """A command is stored for good. The rest is where it left the fight."""

    round: int
    phase: Phase
    request: int


class Finalized(Struct, frozen=True):
    """A fight is final, and its log ends in the hash `head` for good."""

    fight: str
    head: str


class Checked(Struct, frozen=True):
    """A declaration is legal. In a sealed fight, `seal` is the hash to post."""

    seal: str | None


class Problem(Struct, frozen=True):
    """An error, with a `code` that programs can rely on."""

    code: str
    message: str

    @classmethod
    def of(cls, error: AffrayError) -> Self:
        return cls(error.code, str(error))


class CombatantView(Struct, frozen=True):
    """`conditions` maps each to its first and last round. `dropped` indexes `weapons`.

    `yours` says whether the viewer may act for it. Only the GM is shown `meta`. `abilities` has
    the uses left of each, where they are counted. One who is down `rises` as that round ends.

    Of one who is `hidden`, the figures are null or empty. So is `rises`, if it will.
    """

    id: str
    name: str
    side: str
    hp: int | None
    max_hp: int | None
    speed: int | None
    at: Square
    status: Status
    stats: dict[str, int]
    weapon: str
    weapons: tuple[Weapon, ...]
    dropped: tuple[int, ...]
    items: tuple[str, ...]
    conditions: dict[str, tuple[int, int]]
    seat: str | None
    bot: str | None
    yours: bool
    declared: bool
    meta: dict[str, str]
    tags: tuple[str, ...] = ()
    abilities: dict[str, int | None] = {}
    helpless: bool = False
    rises: int | None = 0
    orders: Orders | None = None
    health: Health = "unhurt"
    hidden: bool = False


class EventView(Struct, frozen=True):
    """`line` is its number in the log, or none while that would tell of hidden lines."""

    line: int | None
    event: AnyEvent
    sentence: str


class Prompt(Struct):
    """What a client needs to protect its seat, as docs/trust.md specifies.

    `fight` is the id in the log's first line. A new fight may be `waiting_for` seats to attend.
    `lines` are those of the view's events, and `receipt` is for all that the seat may read.
    A fight in a format before 3 `signs` nothing.

    The seat's standing `pledge` was made by the key `pledger`, and a pledge that is `due` is to be
    opened now. If the seat's answer is the `last` that the fight waits for, it is given openly.
    Any other declaration is sealed if `seal` says so. `bound` is there when a salt is wanted.

    `commands` are this round's for the seat's combatants, while their lines are withheld.
    `time_left` is in milliseconds.
    """

    fight: str
    waiting_for: tuple[str, ...] = ()
    lines: list[str] = []
    receipt: Receipt | None = None
    signs: bool = False
    pledge: str | None = None
    pledger: str | None = None
    due: str | None = None
    last: bool = False
    seal: bool = False
    bound: str | None = None
    commands: list[Declare | Seal | Forfeit] = []
    time_left: int | None = None


class View(Struct, frozen=True):
    """A fight as one seat, a spectator or the GM may see it.

    `stats` and `effects` are the names that the ruleset knows.
    `pending` is all that the fight waits for, and `yours` the part that this viewer is asked.
    `declarations` are this round's, as far as the viewer may read them. `help` has a line for each
    answer to a choice that is asked. `map` has the rows of the ground as it now is, if it has any.

    The viewer may read `length` lines, the last with the hash `head`. `events` are a page of them,
    up to line `position`: give that back as `after` for the next. `meanwhile` is what the GM has
    done since a declaration that is still hidden. It comes again in `events` once that is not.

    `hidden` are the sides whose figures are kept from this viewer, or for the GM from players. Only
    the GM is told the `seats`, who is in `reserve`, and whether there are `secrets`. Once it is
    `revealed`, lines and requests go by the whole log's numbers. It has a `prompt` if asked to.
    """

    fight: str
    role: Literal["gm", "seat", "spectator"]
    seat: str | None
    ruleset: str
    rules: dict[str, Any]
    stats: tuple[str, ...]
    effects: tuple[str, ...]
    dice: tuple[Source, ...]
    sealed: bool
    round: int
    phase: Phase
    outcome: Outcome
    winner: str | None
    request: int
    deadline: int | None
    combatants: dict[str, CombatantView]
    pending: list[Request]
    yours: list[Request]
    declarations: dict[str, Declaration]
    seals: dict[str, str]
    events: list[EventView]
    meanwhile: list[EventView]
    position: int
    length: int
    head: str | None
    meta: dict[str, str]
    final: bool = False
    paused: bool = False
    time_limit: int | None = None
    title: str = ""
    help: dict[str, str] = {}
    map: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    revealed: bool = False
    secrets: bool = False
    reserve: tuple[Sheet, ...] = ()
    seats: dict[str, Seat] = {}
    prompt: Prompt | None = None
