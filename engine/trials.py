"""One fight played many times, each with a seed of its own and no log."""

from collections.abc import Callable

from msgspec.structs import replace

from affray.engine.commands.decide import perform
from affray.engine.commands.opening import dice_source_for
from affray.engine.fold import first_state
from affray.engine.round.live_table import LiveTable
from affray.engine.state import State
from affray.events.commands import Start


class Openings:
    """A fight is opened once and then copied, unless hit points are rolled as it opens.

    `prepare` may give it further commands, which must not depend on the seed.
    """

    def __init__(self, start: Start, prepare: Callable[[LiveTable], None] | None = None) -> None:
        self._start, self._prepare = start, prepare
        self._has_dice = any(sheet.hp_dice for sheet in start.roster)
        self._opened: State | None = None

    def table(self, seed: str) -> LiveTable:
        start = replace(self._start, seed=seed)
        dice = dice_source_for(start)
        if self._opened:
            return LiveTable(self._opened.copy(), dice)
        table = LiveTable(first_state(start), dice)
        perform(table, start)
        if not self._has_dice:
            if self._prepare:
                self._prepare(table)
            self._opened = table.state.copy()
        return table
