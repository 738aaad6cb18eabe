"""Committed dice without the host's secret: rolled again from the keys that a log reveals."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from msgspec import Struct, json

from affray.engine.dice.notation import AnyDice
from affray.engine.dice.sources import CommittedDice, Throw, commitment_to
from affray.engine.state import State
from affray.events.codec import ILL_FORMED, AnyEvent
from affray.events.commands import Event
from affray.events.consequences import Committed, Revealed, Rolled
from affray.events.errors import UnsoundLog
from affray.events.log import LogSource
from affray.replays.folding import read_log

is_digest = re.compile("[0-9a-f]{64}").fullmatch


class Unfounded(Exception):
    """The log lacks a commitment, a key or a roll that is due here, or has a false one."""


class _Line(Struct):
    event: AnyEvent


def unchained(line: bytes) -> Event | None:
    """The event in a line, if it has one, with no check of its hash."""
    with suppress(*ILL_FORMED):
        return json.decode(line, type=_Line).event
    return None


def _reveals_in(source: LogSource) -> Iterator[Revealed]:
    """Also those after a break in the chain, since a key is checked against its commitment."""
    reader = read_log(source)
    try:
        yield from (event for _, _, event in reader if isinstance(event, Revealed))
    except UnsoundLog as error:
        later = islice(reader.raw_lines(), error.line, None)
        events = (unchained(line) for line in later if b'"revealed"' in line)
        yield from (event for event in events if isinstance(event, Revealed))


class RevealedDice(CommittedDice):
    """The caller must set `recorded` to the log's next event before the rules are asked for it.

    A round whose key the log does not reveal has the faces that were recorded, if its dice can
    show them. The line that should have revealed the key is then the one that fails.
    """

    def __init__(self, source: LogSource) -> None:
        self.recorded: Event | None = None
        self._keys: dict[str, bytes] = {}  # by their commitment
        self._commitments: dict[int, str] = {}  # by round
        self._rounds: dict[str, int] = {}  # by commitment
        for event in _reveals_in(source):
            self._learn(event)

    def _learn(self, revealed: Revealed) -> None:
        if is_digest(revealed.key):
            key = bytes.fromhex(revealed.key)
            self._keys[commitment_to(key)] = key

    def knows(self, number: int) -> bool:
        """Whether the log reveals the key that this round was committed to."""
        return self._commitments.get(number) in self._keys

    def commitment(self, number: int) -> str:
        # A round that was rewound before its contest keeps its key, so it is bound already.
        if number not in self._commitments:
            recorded = self.recorded
            if not isinstance(recorded, Committed) or not is_digest(recorded.commitment):
                raise Unfounded(f"the host must commit to a key for round {number} here")
            if (first := self._rounds.setdefault(recorded.commitment, number)) != number:
                raise Unfounded(f"round {number} is committed to the key of round {first} again")
            self._commitments[number] = recorded.commitment
        return self._commitments[number]

    def round_key(self, number: int) -> bytes:
        if not self.knows(number):
            if not isinstance(self.recorded, Revealed):
                raise Unfounded(f"the host must reveal its key for round {number} here")
            self._learn(self.recorded)  # a live log may have grown since the keys were collected
            if not self.knows(number):
                raise Unfounded(
                    f"this is not the key that the host committed to for round {number}"
                )
        return self._keys[self._commitments[number]]

    def throw(
        self, state: State, who: str, purpose: str, against: str, dice: AnyDice, die: int
    ) -> Throw:
        if state.round in state.reused_keys or self.knows(state.round):
            return super().throw(state, who, purpose, against, dice, die)
        if not isinstance(self.recorded, Rolled):
            raise Unfounded(f"the rules give {who}'s {purpose} roll of {dice} here")
        if not dice.can_show(self.recorded.faces):
            raise Unfounded(f"{who} rolls {dice} here, which cannot show these faces")
        return self.recorded.faces, "committed"
