"""Seats: which player acts for whom, when a fight is hosted."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from msgspec import Meta

from affray.engine.commands.groups import group_words, members
from affray.events.errors import BadInput, located, quoted
from affray.events.lenient import convert
from affray.events.limits import MAX_COMBATANTS, Name, Names
from affray.events.record import Record
from affray.events.sheets import Sheet
from affray.scenarios.spelling import known_name

_Written = Annotated[dict[Name, Any], Meta(max_length=MAX_COMBATANTS)]


class Seat(Record, frozen=True):
    """A player's place. It holds these combatants, and those of these sides that no seat names."""

    sides: Names = ()
    combatants: Names = ()


def holders_of(seats: Mapping[str, Seat]) -> dict[tuple[str, str], str]:
    """The seat that names each ("side", name) and ("combatant", id). No two may name the same."""
    holders: dict[tuple[str, str], str] = {}
    for name, seat in seats.items():
        for kind, claimed in ("side", seat.sides), ("combatant", seat.combatants):
            for one in claimed:
                if (other := holders.setdefault((kind, one), name)) != name:
                    problem = f"the {kind} {quoted(one)} is in the seat {quoted(other)} too"
                    raise BadInput(f"{problem}; give it to one", f"seats.{name}")
    return holders


def read_seats(written: object, roster: Sequence[Sheet]) -> dict[str, Seat]:
    """Each is written as a `Seat`, or as the ids, counted groups and sides that it holds."""
    seats = {}
    for name, held in convert(written, _Written, "seats").items():
        with located(f"seats.{name}"):
            seats[name] = _read_seat(held, roster)
    holders_of(seats)
    return seats


def _read_seat(held: object, roster: Sequence[Sheet]) -> Seat:
    sides, words = {one.side for one in roster}, group_words(roster)
    if isinstance(held, Mapping | Seat):
        seat = convert(held, Seat)
    else:
        given = [
            known_name(word, words, "combatant, group or side") for word in convert(held, Names)
        ]
        whole = {word for word in given if word in sides - {one.id for one in roster}}
        seat = Seat(tuple(sorted(whole)), tuple(word for word in given if word not in whole))
    groups = (members(roster, known_name(word, words, "combatant")) for word in seat.combatants)
    return Seat(
        sides=tuple(known_name(side, sides, "side") for side in seat.sides),
        combatants=tuple(one.id for group in groups for one in group),
    )
