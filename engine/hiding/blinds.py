"""A fight's blind: a random secret in the whole log, which keeps its commitments unguessable."""

from hashlib import sha256

from affray.engine.dice.notation import AnyDice
from affray.engine.dice.sources import DiceSource, Throw, keyed_hash
from affray.engine.state import State
from affray.events.codec import encode
from affray.events.commands import Act, Command, Start


def starts_with_secrets(start: Start) -> bool:
    return start.format > 1 and bool(start.hidden or any(one.reserve for one in start.roster))


def needs_blind(state: State, command: Command) -> bool:
    """Whether this would be the first secret in a log that has no blind yet."""
    return isinstance(command, Act) and command.private and not (state.blind or command.blind)


def blind_of(start: Start, command: Command) -> str:
    """The blind that a log's first secret brings. Before format 3 the seed could serve."""
    return command.blind or f"seed {start.seed}"


def blind_key(blind: str) -> bytes:
    return sha256(encode(("affray blind", blind))).digest()


def binding_key(state: State) -> bytes:
    """From the log's first blind. While it has none it has no secret, and the seed serves."""
    return blind_key(state.start.blind or state.blind or blind_of(state.start, state.start))


def binding(key: bytes, head: bytes) -> str:
    """A commitment to the whole log up to the line with this hash."""
    return keyed_hash(key, head).hex()


class PrivateDice(DiceSource):
    """The GM's private rolls, which no round's key gives away."""

    def __init__(self, state: State) -> None:
        super().__init__(blind_key(state.blind))

    def throw(
        self, state: State, who: str, purpose: str, against: str, dice: AnyDice, die: int
    ) -> Throw:
        return super().throw(state, who, purpose, against, dice, die)[0], "private"
