"""Seats' keys, pledges and salts: the part of a fight's state that signed commands change."""

from hashlib import sha256
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from affray.events.codec import encode
from affray.events.commands import Command, Event, Salt, Signed
from affray.events.consequences import DeclarationsAsked, SaltsAsked

T = TypeVar("T")


class Salting(Struct, frozen=True):
    """It is replaced and never changed, so states can share one.

    `due` is fixed by the last decision, so that no pledge can be changed once a salt is out.
    """

    pledges: dict[str, Signed] = {}  # by seat: the command that made its standing pledge
    due: dict[str, str] = {}  # by seat: the pledge that it must open before the next die
    given: dict[str, str] = {}  # by seat: the salts that are to be mixed in before that die
    numbers: dict[tuple[str, str], int] = {}  # by seat and key: that of its last command
    signers: frozenset[str] = frozenset()  # the seats that take no unsigned command

    def after(self, command: Command, asked: Event | None) -> "Salting":
        """`asked` is what the fight was waiting for."""
        seat, signed, now = command.seat, command.signed, self
        if signed:
            now = replace(
                self,
                pledges=_without(self.pledges, seat) | ({seat: signed} if signed.pledge else {}),
                numbers=self.numbers | {(seat, signed.key or ""): signed.number},
                signers=self.signers | {seat} if signed.key else self.signers - {seat},
            )
        given = {seat: signed.salt} if signed and signed.salt else {}
        if not is_gathering(asked):
            return replace(now, given=given).owed_by_all()
        if type(command) is Salt and not signed:  # the rest are given up on, until they attend
            return replace(now, pledges=_without(now.pledges, *now.due), due={})
        return replace(now, due=_without(now.due, *given), given=now.given | given)

    def owed_by_all(self) -> "Salting":
        """With a salt due from each seat that has pledged one, and has given none."""
        pledges = _without(self.pledges, *self.given)
        return replace(self, due={seat: signed.pledge or "" for seat, signed in pledges.items()})

    def asking(self, asked: SaltsAsked) -> "Salting":
        """This changes something only in a copy, which may lack the decision that led to it."""
        pledges = {seat: signed.pledge or "" for seat, signed in self.pledges.items()} | self.due
        due = {seat: pledges.get(seat, "") for seat in asked.seats}
        return replace(self, due=due, given=_without(self.given, *due))

    def mixed(self) -> "Salting":
        return replace(self, due={}, given={})


def _without(table: dict[str, T], *keys: str) -> dict[str, T]:
    return {key: value for key, value in table.items() if key not in keys}


def is_gathering(asked: Event | None) -> bool:
    """Whether all is decided, and the fight waits only for salts, or for seals to be opened."""
    return type(asked) is SaltsAsked or (type(asked) is DeclarationsAsked and asked.stage == "open")


def pledge_of(salt: str) -> str:
    return sha256(salt.encode()).hexdigest()


def salted(earlier: str, salts: dict[str, str]) -> str:
    """The digest of a round's salts, once these are mixed in with the `earlier` one."""
    return sha256(encode((earlier, sorted(salts.items())))).hexdigest()
