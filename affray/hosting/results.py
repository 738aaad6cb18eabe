"""What a fight is listed as, and what the feed says of it once it is final."""

from collections.abc import Sequence
from typing import Literal

import msgspec
from msgspec import Struct

from affray.engine.state import State
from affray.events.codec import HASH
from affray.events.consequences import Square, Status
from affray.events.stores.base import FeedItem, Store
from affray.events.stores.listings import Summary
from affray.hosting.notes import Settings


class EndState(Struct, frozen=True):
    """A combatant as the fight left it."""

    side: str
    hp: int
    status: Status
    at: Square
    weapon: str
    conditions: list[str]
    items: list[str]


class Result(Struct, frozen=True):
    """A final fight. Give `cursor` back as `after` for those that follow."""

    cursor: int
    fight: str
    labels: dict[str, str]
    outcome: Literal["won", "draw"]
    winner: str | None
    rounds: int
    combatants: dict[str, EndState]
    head: str


class Tombstone(Struct, frozen=True):
    """The place in the feed of a fight that has been deleted."""

    cursor: int
    fight: str


def summary_of(state: State, settings: Settings) -> Summary:
    title, ruleset = state.start.meta.get("title", ""), state.start.ruleset
    return Summary(title, ruleset, state.outcome, state.winner, settings.final, settings.labels)


def identity_of(state: State, lines: Sequence[bytes]) -> str:
    """What an ended fight has in common with its imported copies, and with no other fight.

    A first line that no host wrote has no id, and may be that of many fights.
    """
    return lines[0 if state.start.fight else -1][HASH].decode()


def claim_result(store: Store, identity: str, fight: str) -> bool:
    """Of a fight and its copies in one store, only the first to be made final gives a result."""
    return store.keep(f"result of {identity}", fight.encode()) == fight.encode()


def encode_result(state: State, settings: Settings, head: str) -> bytes:
    result = state.result()
    for who, end in result["combatants"].items():
        end["side"] = state.combatants[who].side
    return msgspec.json.encode(result | {"labels": settings.labels, "head": head})


def decode_result(item: FeedItem) -> Result | Tombstone:
    if not item.result:
        return Tombstone(item.cursor, item.fight)
    place = {"cursor": item.cursor, "fight": item.fight}
    return msgspec.convert(msgspec.json.decode(item.result) | place, Result)
