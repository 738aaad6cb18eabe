"""Commands: what people ask of a fight.

An accepted command is logged whole, as the first of its events. Commands are tagged in the
imperative (`declare`), and their consequences in the past tense (`rolled`).
"""

from typing import Annotated, Any, Literal

from msgspec import Meta

from affray.events.limits import (
    MAX_COMBATANTS,
    MAX_DICE,
    MAX_LIST,
    Digest,
    Labels,
    Name,
    Place,
    Points,
    RoundNumber,
    Stat,
    Text,
    Whole,
    Word,
)
from affray.events.sheets import Record, Sheet

FORMAT = 1

Giver = Literal["gm", "seat", "bot", "default"]
Source = Literal["seed", "entered", "committed", "borrowed"]


class Event(Record, frozen=True, tag_field="type"):
    """One line of a log."""

    @property
    def type(self) -> str:
        """Its name in the log, such as "rolled"."""
        return str(self.__struct_config__.tag)


class Command(Event, frozen=True, kw_only=True):
    """`seat`, `id` and `time` (milliseconds) are a host's: the rules never read them."""

    by: Giver
    seat: Word = ""
    id: Word = ""
    time: Whole | None = None


class Deed(Record, frozen=True):
    """One thing that a ruled action does (C11): damage, healing or an effect."""

    target: Name
    damage: Points | None = None
    heal: Points | None = None
    effect: Name | None = None


Deeds = Annotated[tuple[Deed, ...], Meta(max_length=MAX_COMBATANTS)]


class Declaration(Record, frozen=True):
    """What a combatant means to do this round (C6). With no `action` it attacks, or holds."""

    action: Word = ""
    targets: Annotated[tuple[Name, ...], Meta(max_length=MAX_COMBATANTS)] = ()
    weapon: Word = ""
    to: Place | None = None
    item: Word = ""
    note: Text = ""
    does: Deeds = ()
    modifier: Stat = 0
    # greatswords
    defend: bool | Stat = False
    beleaguer: bool = False
    interpose: bool = False
    disengage: bool = False
    force: bool = False
    maneuver: Word = ""
    on_critical: Word = ""
    direction: Word = ""
    # steps
    style: Word = ""
    goals: Annotated[tuple[Name, ...], Meta(max_length=MAX_LIST)] = ()
    defense: Word = ""


class Lent(Record, frozen=True):
    """The faces of one roll in a what-if's parent."""

    round: RoundNumber
    who: Name
    purpose: Name
    against: Name
    dice: Name
    faces: tuple[int, ...]
    die: Whole = 0


class Parent(Record, frozen=True):
    """The log that a what-if branched from, what was changed, and the dice it borrows."""

    head: Digest
    length: Whole
    change: Text
    fight: Word = ""
    keys: tuple[tuple[RoundNumber, Digest], ...] = ()  # each round with its dice key
    faces: tuple[Lent, ...] = ()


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


class Proceed(Command, frozen=True, tag="proceed"):
    """Play a round in which nobody is able to declare."""


class Choose(Command, frozen=True, tag="choose"):
    """Answer the choice that the fight is waiting for (C8)."""

    actor: Name
    answer: Name


class Roll(Command, frozen=True, tag="roll"):
    """Enter the faces that the fight is waiting for. With none, the seed rolls them."""

    actor: Name
    faces: Annotated[tuple[Stat, ...], Meta(max_length=MAX_DICE)] | None = None


class Rule(Command, frozen=True, tag="rule"):
    """Say what a player's `other` action does (C11)."""

    actor: Name
    does: Deeds = ()


class Concede(Command, frozen=True, tag="concede"):
    """A side gives up, and all of it who stand leave the fight (C9)."""

    side: Name


class Act(Command, frozen=True, tag="gm"):
    """The GM steps in (C12), with exactly one of the fields from `damage` to `rewind`."""

    author: Name
    reason: Text = ""
    target: Word = ""
    damage: Points | None = None
    heal: Points | None = None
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


AnyCommand = Start | Declare | Seal | Forfeit | Proceed | Choose | Roll | Rule | Concede | Act
