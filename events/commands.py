"""Commands: what people ask of a fight.

An accepted command is logged whole, as the first of its events. Commands are tagged in the
imperative (`declare`), and their consequences in the past tense (`rolled`).
"""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar, Literal, Self, TypedDict

from msgspec import Meta
from msgspec.structs import astuple, replace

from affray.events.abilities import Amount
from affray.events.abilities import Deed as Deed
from affray.events.abilities import Deeds as Deeds
from affray.events.limits import (
    MAX_COMBATANTS,
    MAX_DICE,
    MAX_LIST,
    MAX_PARTS,
    Count,
    Digest,
    Labels,
    Name,
    Names,
    Place,
    RoundNumber,
    Signature,
    Stat,
    Text,
    Whole,
    Word,
    Words,
)
from affray.events.orders import OptionValue, Orders
from affray.events.outlines import CopyOf
from affray.events.record import Record
from affray.events.sheets import Sheet

FORMAT = 3  # of every new fight. An older log goes on in its own.

Faces = Annotated[tuple[Stat, ...], Meta(max_length=MAX_DICE)]
Giver = Literal["gm", "seat", "bot", "default"]
Source = Literal["seed", "entered", "committed", "borrowed", "private"]


class Event(Record, frozen=True, tag_field="type"):
    """One line of a log."""

    @property
    def type(self) -> str:
        """Its name in the log, such as "rolled"."""
        return str(self.__struct_config__.tag)


class Signed(Record, frozen=True):
    """What a protected seat adds to a command. A device that cannot sign has no `key`.

    `number` counts its key's commands. `request` and `head` are what the seat had seen. `pledge`
    is the hash of its next salt. A `salt` comes with `bound`, the host's commitment to all that was
    decided before it.

    The host adds the `veil` that opens `bound`, if that still holds, and the hidden `sides` that
    the seat knows. In the copy of one who knows other sides, most of this is `withheld`.
    """

    key: Digest | None = None
    number: Whole = 0
    request: Whole = 0
    head: Digest | None = None
    pledge: Digest | None = None
    salt: Word = ""
    bound: Annotated[str, Meta(pattern="^[0-9a-f]{96}$", max_length=96)] | None = None
    signature: Signature | None = None
    veil: Digest | None = None
    sides: Names = ()
    withheld: bool = False


class Command(Event, frozen=True, kw_only=True):
    """`seat`, `id` and `time` (milliseconds) are a host's: the rules never read them.

    The first command with a secret in it brings the log's `blind`. In a player's copy, `binds` is
    the host's commitment to the whole log so far.
    """

    by: Giver
    seat: Word = ""
    id: Word = ""
    time: Whole | None = None
    blind: Word = ""
    binds: Word = ""
    signed: Signed | None = None


class Declaration(Record, frozen=True):
    """What a combatant means to do this round (C6).

    With no `action` it uses its `ability`, attacks its `targets`, or holds. `options` are its
    ruleset's own.
    """

    spare_keys_go_in: ClassVar[str] = "options"  # so that people can write `charge = true`

    action: Word = ""
    targets: Names = ()
    weapon: Word = ""
    to: Place | None = None
    item: Word = ""
    note: Text = ""
    does: Deeds = ()
    modifier: Stat = 0
    # Rulesets' options that format 1 gave fields of their own.
    defend: bool | Stat = False
    beleaguer: bool = False
    interpose: bool = False
    disengage: bool = False
    force: bool = False
    maneuver: Word = ""
    on_critical: Word = ""
    direction: Word = ""
    style: Word = ""
    goals: Annotated[tuple[Name, ...], Meta(max_length=MAX_LIST)] = ()
    defense: Word = ""
    ability: Word = ""
    stay: bool = False  # it does not walk
    careful: bool = False  # its ability is not used if the area would catch an ally
    options: Annotated[dict[Name, OptionValue], Meta(max_length=MAX_PARTS)] = {}

    def __hash__(self) -> int:
        return hash((*astuple(self)[:-1], *sorted(self.options.items())))

    def option(self, name: str) -> Any:
        """The value of one of its ruleset's options. One that is not given is false."""
        if name in self.__struct_fields__:
            return getattr(self, name)
        return self.options.get(name, False)

    def having(self, **values: Any) -> Self:
        """A copy with other values of fields or options."""
        own = {name: values.pop(name) for name in list(values) if name in self.__struct_fields__}
        if values:
            options = own.get("options", self.options) | values
            own["options"] = {name: value for name, value in options.items() if value}
        return replace(self, **own)


class DeclarationFields(TypedDict, total=False):
    """For a type checker. A ruleset's own option can be given by name too, or in `options`."""

    action: str
    targets: Sequence[str]
    weapon: str
    to: Sequence[int] | None
    item: str
    note: str
    does: Sequence[Deed | Mapping[str, Any]]
    modifier: int
    defend: bool | int
    beleaguer: bool
    interpose: bool
    disengage: bool
    force: bool
    maneuver: str
    on_critical: str
    direction: str
    style: str
    goals: Sequence[str]
    defense: str
    ability: str
    stay: bool
    careful: bool
    options: Mapping[str, Any]


class Lent(Record, frozen=True):
    """The faces of one roll in a what-if's parent."""

    round: RoundNumber
    who: Word
    purpose: Text  # as in a roll's label
    against: Word
    dice: Name
    faces: tuple[int, ...]
    die: Whole = 0

    @property
    def label(self) -> tuple[int, str, str, str, str, int]:
        return self.round, self.who, self.purpose, self.against, self.dice, self.die


class Parent(Record, frozen=True):
    """The log that a what-if branched from, what was changed, and the dice it borrows."""

    head: Digest
    length: Whole
    change: Text
    fight: Word = ""
    keys: tuple[tuple[RoundNumber, Digest], ...] = ()  # each round with its dice key
    faces: tuple[Lent, ...] = ()


class Rest(Record, frozen=True):
    """What is recovered between two fights.

    `heal` is a number of hit points, or true for all. It heals those who stand, and with `fallen`
    the others too. `uses` gives back abilities' spent uses, and `conditions` ends those.
    """

    heal: bool | Count = False
    uses: bool = False
    conditions: bool = False
    fallen: bool = False


class Earlier(Record, frozen=True):
    """The ended fight from which the combatants `carried` come, after any `rest`.

    If its log has `meta`, `revealed` is its head as players get it, without that.
    """

    head: Digest
    length: Whole
    carried: Names
    fight: Word = ""
    revealed: Digest | None = None
    rest: Rest | None = None


class Start(Command, frozen=True, tag="start"):
    """The first line: all that is needed to play the fight again."""

    format: int
    ruleset: Name
    revision: int
    rules: dict[str, Any]
    roster: Annotated[tuple[Sheet, ...], Meta(max_length=MAX_COMBATANTS)]
    dice: tuple[Source, ...]
    seed: Text | None = None
    sealed: bool = False
    fight: Word = ""
    host_key: Digest | None = None
    parent: Parent | None = None
    meta: Labels = {}
    follows: Earlier | None = None
    hidden: Names = ()
    copy: CopyOf | None = None


class Declare(Command, frozen=True, tag="declare"):
    """Make or replace a declaration. In a sealed fight, open the seal."""

    actor: Name
    declaration: Declaration = Declaration()
    salt: Word = ""


class Seal(Command, frozen=True, tag="seal"):
    """Post the salted hash of a declaration, to be opened once all have posted."""

    actor: Name
    seal: Digest


class Forfeit(Command, frozen=True, tag="forfeit"):
    """Post no seal, or leave it unopened. The combatant holds."""

    actor: Name


class Attend(Command, frozen=True, tag="attend"):
    """A device takes its seat, or with no pledge leaves it. It `holds` these combatants.

    It `endorses` the key of another device of the same player.
    """

    holds: Names = ()
    endorses: Digest | None = None


class Salt(Command, frozen=True, tag="salt"):
    """Give the salt that a seat has pledged. The default goes on without those that are missing."""


class Proceed(Command, frozen=True, tag="proceed"):
    """Play a round in which nobody is able to declare."""


class Choose(Command, frozen=True, tag="choose"):
    """Answer the choice that the fight is waiting for (C8)."""

    actor: Name
    answer: Name


class Roll(Command, frozen=True, tag="roll"):
    """Enter the faces that the fight is waiting for. With none, the seed rolls them."""

    actor: Name
    faces: Faces | None = None


class Rule(Command, frozen=True, tag="rule"):
    """Say what a player's `other` action does (C11)."""

    actor: Name
    does: Deeds = ()


class Concede(Command, frozen=True, tag="concede"):
    """A side gives up, and all of it who stand leave the fight (C9)."""

    side: Name


class Act(Command, frozen=True, tag="gm"):
    """The GM steps in (C12), to do exactly one thing. `target` may be a group or a side."""

    author: Name
    reason: Text = ""
    target: Word = ""
    damage: Amount | None = None
    heal: Amount | None = None
    set: dict[Name, int] | None = None
    place: Place | None = None
    effect: Name | None = None
    lift: Name | None = None
    add: Sheet | None = None
    remove: bool = False
    note: Text | None = None
    end: bool = False
    rewind: RoundNumber | None = None
    rounds: RoundNumber | None = None  # with `effect`: how long it lasts
    winner: Name | None = None  # with `end`: a side, or none for a draw
    roll: Name | None = None
    give: Name | None = None
    take: Name | None = None
    bring_back: bool = False
    orders: Orders | None = None
    needs: Stat | None = None  # with `roll`: the total at which it succeeds
    faces: Faces | None = None  # of entered dice
    count: Annotated[int, Meta(ge=1, le=MAX_LIST)] | None = None  # with `give` or `take`
    kind: Words = ()  # with `damage`
    open: Place | None = None  # a door
    shut: Place | None = None
    square: Place | None = None
    mark: Name | None = None  # with `square`: what it becomes, as a mark or by name
    enter: Name | None = None  # a combatant, a group or a side in reserve
    private: bool = False  # with `note` or `roll`


AnyCommand = (
    Start
    | Declare
    | Seal
    | Forfeit
    | Proceed
    | Choose
    | Roll
    | Rule
    | Concede
    | Act
    | Attend
    | Salt
)
