"""The events that only a player's copy has. No rule gives one, so none is in a sound whole log."""

from typing import Any, Literal

from affray.events.commands import Event
from affray.events.limits import Name
from affray.events.outlines import Outline


class Partial(Event, frozen=True, tag="partial"):
    """An event of the type `of`, with only the fields that may be `shown`."""

    of: Name
    shown: dict[Name, Any]


class Outlined(Event, frozen=True, tag="outlined"):
    """How a hidden combatant now looks, and what has changed."""

    outline: Outline
    why: Literal["joined", "health", "weapon", "status", "restored"]


class Learned(Event, frozen=True, tag="learned"):
    """Abilities and effects that have come to light, as the whole log's first line has them."""

    abilities: dict[Name, Any] = {}
    effects: dict[Name, Any] = {}
