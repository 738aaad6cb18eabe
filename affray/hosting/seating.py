"""Who is at a fight: its seats, the bots that play for some, and the hashes of their tokens."""

import hmac
import secrets
from collections.abc import Collection, Mapping
from enum import Enum
from functools import cached_property
from hashlib import sha256
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from affray.engine.bots import bot_names
from affray.engine.commands.declarations import combatant
from affray.engine.kit.options import word_of
from affray.engine.round.reserves import sides_in
from affray.engine.state import Combatant, State
from affray.events.errors import BadInput, Refused, located, quoted, suggest
from affray.hosting.answers import Tokens
from affray.hosting.commands import Seat


class Role(Enum):
    """Those who have no seat. These are not text, so that no seat's name can pass for one."""

    GM = "gm"
    SPECTATOR = "spectator"


GM = Role.GM
SPECTATOR = Role.SPECTATOR
Who = str | Role


def key_of(who: Who) -> str:
    """`who` as the store spells it."""
    return who.value if isinstance(who, Role) else f"seat {who}"


def _hashed(token: str) -> str:
    return sha256(token.encode(errors="replace")).hexdigest()


class Seating(Struct, frozen=True, dict=True):
    """`bots` is by combatant or side, and `tokens` by `key_of`."""

    seats: dict[str, Seat]
    bots: dict[str, str] = {}
    tokens: dict[str, str] = {}

    @classmethod
    def around(cls, state: State, seats: Mapping[str, Seat] | None = None) -> Self:
        """These seats, or else one for each side."""
        if seats is None:
            seats = {side: Seat(sides=(side,)) for side in _sides(state)}
        return cls({}).with_seats(state, seats)

    def with_seats(self, state: State, seats: Mapping[str, Seat]) -> Self:
        sides = _sides(state)
        for name, seat in seats.items():
            with located(f"seats.{name}"):
                _require("side", seat.sides, sides)
                _require("combatant", seat.combatants, sides_in(state))
        seating = replace(self, seats={**self.seats, **seats})
        seating._holders  # noqa: B018  (it refuses two seats that claim the same)
        return seating

    def with_bots(self, state: State, bots: Mapping[str, str], own: Collection[str] = ()) -> Self:
        """An empty name takes a combatant or a side back."""
        sides = _sides(state)
        _require("combatant or side", bots, {*sides_in(state), *sides})
        known = {*bot_names(), *own} if bots else ()
        named = {target: bot and word_of(bot, known, "bot") for target, bot in bots.items()}
        whole_sides = named.keys() & sides
        members = {who for who, side in sides_in(state).items() if side in whole_sides}
        kept = {target: bot for target, bot in self.bots.items() if target not in members}
        cast = kept | named
        return replace(self, bots=cast if any(cast.values()) else {})

    def with_tokens(self, invited: Collection[Who]) -> tuple[Self, dict[Who, str]]:
        tokens = {who: secrets.token_hex(24) for who in invited}
        hashes = {key_of(who): _hashed(token) for who, token in tokens.items()}
        return replace(self, tokens=self.tokens | hashes), tokens

    def inviting_all(self, fight: str) -> tuple[Self, Tokens]:
        seating, tokens = self.with_tokens([GM, SPECTATOR, *self.seats])
        seats = {name: tokens[name] for name in self.seats}
        return seating, Tokens(fight, tokens[GM], tokens[SPECTATOR], seats)

    @cached_property
    def _holders(self) -> dict[tuple[str, str], str]:
        holders: dict[tuple[str, str], str] = {}
        for name, seat in self.seats.items():
            for kind, claimed in ("side", seat.sides), ("combatant", seat.combatants):
                for one in claimed:
                    if (other := holders.setdefault((kind, one), name)) != name:
                        problem = f"the {kind} {quoted(one)} is in the seat {quoted(other)} too"
                        raise BadInput(f"{problem}; give it to one", f"seats.{name}")
        return holders

    def seat_of(self, who: Combatant) -> str | None:
        return self._holders.get(("combatant", who.id)) or self._holders.get(("side", who.side))

    def sides_of(self, who: Who, state: State) -> Collection[str]:
        """Those of which it holds anyone."""
        if isinstance(who, Role):
            return ()
        seat = self.seats[who]
        everyone = sides_in(state) if seat.combatants else {}
        return (*seat.sides, *(everyone[one] for one in seat.combatants if one in everyone))

    def bot_of(self, who: Combatant) -> str | None:
        return self.bots.get(who.id, self.bots.get(who.side)) or None

    def bearer(self, token: str) -> Who | None:
        return self._bearers.get(_hashed(str(token)))  # timing could tell only of a hash

    @cached_property
    def _bearers(self) -> dict[str | None, Who]:
        everyone: list[Who] = [GM, SPECTATOR, *self.seats]
        return {self.tokens.get(key_of(who)): who for who in everyone}

    def is_token_of(self, who: Who, token: str) -> bool:
        return hmac.compare_digest(_hashed(str(token)), self.tokens.get(key_of(who), ""))

    def require_present(self, who: Who) -> None:
        if not isinstance(who, Role) and not (isinstance(who, str) and who in self.seats):
            message = f"this fight has no seat {quoted(who)}{suggest(str(who), self.seats)}"
            raise Refused("unknown_seat", message)

    def require_holder(self, who: Who, state: State, actor: str) -> None:
        self.require_present(who)
        if who is SPECTATOR:
            raise Refused("not_yours", "a spectator acts for nobody")
        if who is not GM and self.seat_of(combatant(state, actor)) != who:
            raise Refused("not_yours", f"the seat {quoted(who)} does not hold {quoted(actor)}")

    def require_whole_side(self, who: Who, state: State, side: str) -> None:
        members = [one for one in state.combatants.values() if one.side == side]
        if who is SPECTATOR or (who is not GM and any(self.seat_of(m) != who for m in members)):
            message = f"only the GM, or a seat that holds all of {quoted(side)}, may speak for it"
            raise Refused("not_yours", message)


def _sides(state: State) -> Collection[str]:
    return dict.fromkeys(sides_in(state).values())


def _require(kind: str, names: Collection[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise BadInput(f"there is no {kind} {quoted(name)}{suggest(name, known)}")
