"""Standing orders: how a bot is to play a combatant, as far as the rules allow."""

from typing import Annotated

from msgspec import Meta, field

from affray.events.abilities import Feet, Tests
from affray.events.limits import MAX_PARTS, Name, Place, Points, Stat, Word, Words
from affray.events.record import Record

OptionValue = bool | Stat | Word | Words


class Cue(Record, frozen=True):
    """Use this ability on a target that passes these tests, and at no other time."""

    ability: Name
    if_: Tests = field(default=(), name="if")
    unless: Tests = ()


class Orders(Record, frozen=True):
    """`hold` is a square, or true for wherever it stands. `prefer` has the best first."""

    always: Annotated[dict[Name, OptionValue], Meta(max_length=MAX_PARTS)] = {}
    hold: bool | Place = False
    keep_at: Feet = 0
    prefer: Tests = ()
    use: Annotated[tuple[Cue, ...], Meta(max_length=MAX_PARTS)] = ()
    retreat_below: Points | None = None
