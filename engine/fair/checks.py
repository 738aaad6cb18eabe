"""What the protocol refuses, as far as a fight's state tells. `signing.py` checks the rest."""

from affray.engine.fair.salting import Salting, is_gathering, pledge_of
from affray.engine.state import State
from affray.events.commands import (
    Act,
    Attend,
    Choose,
    Command,
    Concede,
    Declare,
    Salt,
    Seal,
    Signed,
)
from affray.events.consequences import SaltsAsked
from affray.events.errors import Refused, quoted

MAX_KEYS = 100  # of one seat

_NOBODY = Salting()


def check_protocol(state: State, command: Command) -> None:
    salting, signed = state.salting or _NOBODY, command.signed
    if signed:
        _check_signer(state, salting, command, signed)
        _check_salt(state, salting, command, signed)
    elif command.by == "seat" and command.seat in salting.signers:
        raise Refused(
            "unsigned",
            f"the seat {quoted(command.seat)} signs its commands. To go on without a key, which "
            'its player is told of, first send {"type": "attend", "signed": {}}',
        )
    if is_decision(command) and _must_wait(state, salting, command):
        advice = "try again when the dice are cast, or `forfeit` a seal that nobody opens"
        raise Refused("busy", f"the players' salts are coming in; {advice}")


def is_decision(command: Command) -> bool:
    """Whether it can change what the next dice are for. An end or a rewind casts none."""
    if isinstance(command, Act):
        return not (command.note is not None or command.private or command.end or command.rewind)
    return not isinstance(command, Attend | Salt)


def _must_wait(state: State, salting: Salting, command: Command) -> bool:
    """Once a salt is out, a host may know the coming dice, so only seals may still be opened."""
    is_out = bool(salting.given) and is_gathering(state.asked)
    return type(state.asked) is SaltsAsked or (is_out and isinstance(command, Act | Concede))


def _check_signer(state: State, salting: Salting, command: Command, signed: Signed) -> None:
    if state.start.format < 3:
        raise Refused("unsupported", "this fight's log is of an older format, with no signatures")
    if command.by != "seat" or not command.seat:
        raise Refused("malformed", "only a seat can attend, or sign a command")
    if signed.withheld:
        if not state.start.copy:
            raise Refused("malformed", "a signature is `withheld` only in a player's copy")
        return
    seat, last = command.seat, salting.numbers.get((command.seat, signed.key or ""))
    if bool(signed.key) != bool(signed.signature):
        raise Refused("bad_signature", "a `key` and a `signature` go together")
    if not isinstance(command, Attend) and last is None:
        raise Refused("bad_signature", f"this device has not attended the seat {quoted(seat)}")
    if not (signed.key or isinstance(command, Attend)) and seat in salting.signers:
        raise Refused("unsigned", f"the seat {quoted(seat)} now has a key; attend it again")
    if signed.key and signed.number <= (last or 0):
        problem = f"this is number {signed.number} of its key, which is past {last or 0}"
        raise Refused("bad_signature", f"{problem}: it is used again, or out of order")
    if last is None and sum(one == seat for one, _ in salting.numbers) >= MAX_KEYS:
        raise Refused("too_many_declarations", f"a seat has at most {MAX_KEYS} keys")


def _check_salt(state: State, salting: Salting, command: Command, signed: Signed) -> None:
    if not signed.salt:
        return
    if is_gathering(state.asked):
        if command.seat not in salting.due:
            raise Refused("not_asked", f"no salt is asked of the seat {quoted(command.seat)}")
        if pledge_of(signed.salt) != salting.due[command.seat]:
            raise Refused("bad_seal", "this is not the salt that the seat has pledged")
    elif not (signed.withheld or _is_last(state, command)):
        raise Refused("not_asked", "a salt goes only with the last answer that the fight waits for")


def _is_last(state: State, command: Command) -> bool:
    if isinstance(command, Declare | Seal):
        return state.awaited.keys() <= {command.actor}
    return isinstance(command, Choose)
