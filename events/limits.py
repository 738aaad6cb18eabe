"""How large things may be, and the bounded types that every front end checks."""

from typing import Annotated

from msgspec import Meta

MAX_COMBATANTS = 10_000
MAX_ROUNDS = 20_000
MAX_LOG_BYTES = 8 << 30
MAX_LINE_BYTES = 16 << 20
MAX_SCENARIO_BYTES = 32 << 20
MAX_NESTING = 32
MAX_NAME = 200
MAX_TEXT = 4_000
MAX_LIST = 1_000
MAX_PARTS = 100  # of one ability, weapon or declaration
MAX_DICE = 100
MAX_SIDES = 10_000
MAX_MAP = 500  # squares each way
MAX_REACH = 30
MAX_SPEED = 1_000
MAX_STAT = 1_000_000
MAX_HP = 1_000_000_000
MAX_COORDINATE = 1_000_000_000

Name = Annotated[str, Meta(min_length=1, max_length=MAX_NAME)]
Names = Annotated[tuple[Name, ...], Meta(max_length=MAX_COMBATANTS)]  # of combatants or sides
Word = Annotated[str, Meta(max_length=MAX_NAME)]
Words = Annotated[tuple[Name, ...], Meta(max_length=MAX_PARTS)]
Text = Annotated[str, Meta(max_length=MAX_TEXT)]
Stat = Annotated[int, Meta(ge=-MAX_STAT, le=MAX_STAT)]
Count = Annotated[int, Meta(ge=0, le=MAX_STAT)]
Points = Annotated[int, Meta(ge=1, le=MAX_HP)]
Speed = Annotated[int, Meta(ge=0, le=MAX_SPEED)]
RoundNumber = Annotated[int, Meta(ge=1, le=MAX_ROUNDS)]
Whole = Annotated[int, Meta(ge=0, le=2**53 - 1)]
Coordinate = Annotated[int, Meta(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Place = tuple[Coordinate, Coordinate]
Digest = Annotated[str, Meta(pattern="^[0-9a-f]{64}$", max_length=64)]
Signature = Annotated[str, Meta(pattern="^[0-9a-f]{128}$", max_length=128)]
Labels = Annotated[dict[Name, Text], Meta(max_length=MAX_LIST)]
