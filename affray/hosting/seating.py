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
from affray.scenarios.seats import Seat, holders_of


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
        return cls({}).with_seats(state, usual_seats(state) if seats is None else seats)

    def with_seats(self, state: State, seats: Mapping[str, Seat]) -> Self:
        sides = _sides(state)
        for name, seat in seats.items():
            with located(f"seats.{name}"):
                _require("side", seat.sides, sides)
                _require("combatant", seat.combatants, sides_in(state))
        seating = replace(self, seats={**self.seats, **seats})
        seating._holders  # noqa: B018  (it refuses two seats that claim the same)
        return seating

    def reseated(
        self, state: State, changes: Mapping[str, Seat | None]
    ) -> tuple[Self, dict[str, str]]:
        """With these seats made, changed or removed, and the tokens that this makes.

        A token lasts while its seat sees the same sides, since they decide its copy of the log.
        """
        for name in changes.keys() - self.seats.keys():
            if changes[name] is None:
                self.require_present(name)
        given = {name: seat for name, seat in changes.items() if seat is not None}
        others = {name: seat for name, seat in self.seats.items() if name not in changes}
        seating = replace(self, seats=_without(others, given.values())).with_seats(state, given)
        gone = {key_of(name) for name in self.seats.keys() - seating.seats.keys()}
        kept = {key: hashed for key, hashed in self.tokens.items() if key not in gone}
        invited = [
            name
            for name in seating.seats
            if name not in self.seats
            or {*self.sides_of(name, state)} != {*seating.sides_of(name, state)}
        ]
        seating, tokens = replace(seating, tokens=kept).with_tokens(invited)
        return seating, {name: tokens[name] for name in invited}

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
        return holders_of(self.seats)

    def seat_of(self, who: Combatant) -> str | None:
        holder = self._holders.get(("combatant", who.played_as))
        return holder or self._holders.get(("side", who.side))

    def sides_of(self, who: Who, state: State) -> Collection[str]:
        """Those of which it holds anyone."""
        if isinstance(who, Role):
            return ()
        seat = self.seats[who]
        everyone = sides_in(state) if seat.combatants else {}
        return (*seat.sides, *(everyone[one] for one in seat.combatants if one in everyone))

    def bot_of(self, who: Combatant) -> str | None:
        return self.bots.get(who.played_as, self.bots.get(who.side)) or None

    def bearer(self, token: str) -> Who | None:
        return self._bearers.get(_hashed(str(token)))  # hashed, so its timing tells nothing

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


def usual_seats(
    state: State, given: Mapping[str, Seat] = {}, earlier: Mapping[str, Seat] = {}
) -> dict[str, Seat]:
    """The seats that a scenario has `given`. Anyone else keeps its seat of the `earlier` fight if
    it is carried over, and otherwise has its side's.
    """
    carried = {*state.start.follows.carried} if state.start.follows else ()
    seats, claimed, before = dict(given), holders_of(given), holders_of(earlier)
    for who, side in sides_in(state).items():
        if ("combatant", who) in claimed or ("side", side) in claimed:
            continue
        own = before.get(("combatant", who)) if who in carried else None
        seat = seats.get(name := own or before.get(("side", side), side), Seat())
        if own:
            seats[name] = replace(seat, combatants=(*seat.combatants, who))
        elif side not in seat.sides:
            seats[name] = replace(seat, sides=(*seat.sides, side))
    return seats


def _without(seats: Mapping[str, Seat], taken: Collection[Seat]) -> dict[str, Seat]:
    """Less what the seats `taken` name. A seat that this leaves with nothing is dropped."""
    sides = {side for other in taken for side in other.sides}
    combatants = {who for other in taken for who in other.combatants}
    left = {
        name: Seat(
            tuple(side for side in seat.sides if side not in sides),
            tuple(who for who in seat.combatants if who not in combatants),
        )
        for name, seat in seats.items()
    }
    return {name: seat for name, seat in left.items() if seat != Seat() or seat == seats[name]}


def _sides(state: State) -> Collection[str]:
    return dict.fromkeys(sides_in(state).values())


def _require(kind: str, names: Collection[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise BadInput(f"there is no {kind} {quoted(name)}{suggest(name, known)}")
