"""Causes for a log of format 1 or 2, which has none: the rules are played again beside it."""

from collections.abc import Iterator

from msgspec.structs import replace

from affray.engine.commands.decide import decide
from affray.engine.dice.notation import AnyDice
from affray.engine.dice.sources import CommittedDice, DiceSource, Throw
from affray.engine.kit.registry import StandIn
from affray.engine.round.causes import Linker
from affray.engine.round.live_table import LiveTable
from affray.engine.state import State
from affray.events.causes import Caused
from affray.events.commands import Act, Command, Event
from affray.events.consequences import Committed, Revealed, Rolled


class _LoggedDice(DiceSource):
    """Gives whatever the line that is being read has, so it needs no seed."""

    def __init__(self) -> None:
        self.logged: Event | None = None

    def throw(
        self, state: State, who: str, purpose: str, against: str, dice: AnyDice, die: int
    ) -> Throw:
        assert isinstance(self.logged, Rolled)
        return self.logged.faces, self.logged.source


class _LoggedKeys(_LoggedDice, CommittedDice):
    def commitment(self, number: int) -> str:
        assert isinstance(self.logged, Committed)
        return self.logged.commitment

    def round_key(self, number: int) -> bytes:
        assert isinstance(self.logged, Revealed)
        return bytes.fromhex(self.logged.key)


class Replayer:
    """Give `linked` each event before it is folded. It returns the event with its causes.

    Where the rules are missing or give something else, the rest of that round has no causes.
    """

    def __init__(self) -> None:
        self.has_failed = False  # whether the last event was left without its causes
        self._table: LiveTable | None = None
        self._happening: Iterator[Event] = iter(())
        self._since_rewind = 0  # while a rewind's events go by, how many lines back it is

    def linked(self, state: State, event: Event) -> Event:
        if isinstance(event, Command):
            self._since_rewind = int(isinstance(event, Act) and bool(event.rewind))
            if not (self._table or state.this_round.commands) and _can_play(state):
                self._dice = _LoggedKeys() if "committed" in state.start.dice else _LoggedDice()
                self._table = LiveTable(state, self._dice)
                self._table.linker = Linker(state)
        elif self._since_rewind:
            # To play a rewind would take the whole past. It is simply the cause of all it restores.
            self._since_rewind += 1
            back = (self._since_rewind - 1,)
            return replace(event, because=back) if isinstance(event, Caused) else event
        played = self._played(self._table, event) if self._table else None
        self.has_failed = played != event and not self._since_rewind
        if played is None or played != event:
            self._table, self._happening = None, iter(())
            return event
        return played

    def _played(self, table: LiveTable, event: Event) -> Event | None:
        self._dice.logged = event
        try:
            played = next(self._happening, None)
            if played is None and isinstance(event, Command) and not self._since_rewind:
                self._happening = decide(table, event)
                played = next(self._happening)
        except Exception:  # an unsound log, or a plug-in, may make the rules raise anything
            return None
        return played


def _can_play(state: State) -> bool:
    is_missing = isinstance(state.rules, StandIn)
    return not is_missing and not any(who.hidden for who in state.combatants.values())
