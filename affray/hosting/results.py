"""What a fight is listed as, and what the feed says of it once it is final."""

import json
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from itertools import takewhile
from typing import Any, Literal

import msgspec
from msgspec import Struct

from affray.engine.abilities.carrying import uses_left
from affray.engine.state import State
from affray.events.codec import BODY
from affray.events.consequences import Square, Status
from affray.events.errors import BadInput, Refused
from affray.events.stores import StoreUnavailable
from affray.events.stores.base import FeedItem, Store
from affray.events.stores.listings import Summary
from affray.hosting.notes import Settings
from affray.hosting.stored import all_results

READ_UP_TO = "results read"


class EndState(Struct, frozen=True):
    """A combatant as the fight left it. `uses` are those left of each ability that counts them."""

    side: str
    hp: int
    status: Status
    at: Square
    weapon: str
    conditions: list[str]
    items: list[str]
    stats: dict[str, int] = {}
    uses: dict[str, int] = {}


class Result(Struct, frozen=True):
    """A final fight. Give `cursor` back as `after` for those that follow.

    `why` is that of its `ended` event, or None if release 1.x stored the result.
    """

    cursor: int
    fight: str
    labels: dict[str, str]
    outcome: Literal["won", "draw"]
    winner: str | None
    rounds: int
    combatants: dict[str, EndState]
    head: str
    why: Literal["last_standing", "max_rounds", "gm"] | None = None
    conceded: list[str] = []


class Tombstone(Struct, frozen=True):
    """The place in the feed of a fight that has been deleted."""

    cursor: int
    fight: str


def summary_of(state: State, settings: Settings) -> Summary:
    title, ruleset = state.start.meta.get("title", ""), state.start.ruleset
    return Summary(title, ruleset, state.outcome, state.winner, settings.final, settings.labels)


def identity_of(lines: Sequence[bytes]) -> str:
    """What an ended fight has in common with its imported copies, and with no other fight.

    The log that is revealed to players lacks all `meta` but the title. A first line that no host
    wrote has no id, and may be that of many fights.
    """

    def without_meta(fields: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in fields.items() if key != "meta"}

    start = json.loads(lines[0][BODY])
    named = lines[:1] if start.get("fight") else lines
    events = [json.loads(line[BODY], object_hook=without_meta) for line in named]
    title = start.get("meta", {}).get("title", "")
    return sha256(msgspec.json.encode([title, events], order="sorted")).hexdigest()


def claim_result(store: Store, identity: str, fight: str) -> bool:
    """Whether this fight gives the result: of its copies in a store, the first made final does."""
    return store.keep(f"result of {identity}", fight.encode()) == fight.encode()


def note_read(store: Store, cursor: int) -> None:
    """Record the furthest cursor from which a reader has gone on. A full disk stops no read."""
    with suppress(Refused, StoreUnavailable):
        read = store.swap(READ_UP_TO, b"", b"")
        while int(read or 0) < cursor:
            read = store.swap(READ_UP_TO, read, b"%d" % cursor)


def unread_results(store: Store) -> set[str]:
    """The fights past that cursor. There are none in a store whose feed nobody follows."""
    with suppress(Refused):
        if read := store.swap(READ_UP_TO, b"", b""):
            return {item.fight for item in all_results(store, int(read))}
    return set()


def results_after(store: Store, after: int, limit: int) -> list[Result | Tombstone]:
    """A cursor that is not in the feed is of a result that has been lost, and is refused."""
    items = store.results(max(after - 1, 0), limit + bool(after))
    if after and not (items and items.pop(0).cursor == after):
        before = takewhile(lambda item: item.cursor < after, all_results(store))
        last = max((item.cursor for item in before), default=0)
        raise BadInput(
            f"the feed has no cursor {after}: this is another store, or a restore or a failover "
            f"has lost that result. Read on from {last}, and skip the fights that you have had",
            "after",
        )
    return list(map(decode_result, items))


def encode_result(state: State, settings: Settings, head: str) -> bytes:
    result = state.result()
    for who, end in result["combatants"].items():
        one = state.combatants[who]
        left = {name: uses_left(one, name, state.rules.abilities[name]) for name in one.abilities}
        uses = {name: count for name, count in left.items() if count is not None}
        end |= {"side": one.side, "stats": one.stats, "uses": uses}
    assert state.ended
    result |= {"why": state.ended.why, "conceded": list(state.conceded)}
    return msgspec.json.encode(result | {"labels": settings.labels, "head": head})


def decode_result(item: FeedItem) -> Result | Tombstone:
    if not item.result:
        return Tombstone(item.cursor, item.fight)
    place = {"cursor": item.cursor, "fight": item.fight}
    return msgspec.convert(msgspec.json.decode(item.result) | place, Result)
