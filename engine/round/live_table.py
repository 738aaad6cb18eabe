"""The table as the engine sees it: with the rules that are waiting, and the fight's past."""

from collections.abc import Iterable

from affray.engine.commands.past import History, Past
from affray.engine.dice.sources import DiceSource
from affray.engine.kit.options import Events
from affray.engine.round.causes import Linker
from affray.engine.round.table import Table
from affray.engine.state import State
from affray.events.commands import Event


class LiveTable(Table):
    """`waiting` has the suspended rules, the innermost last. They hold for the ask `waits_for`.

    There are several when what the GM does at a pause must itself wait for a roll or a choice.
    Only a table with a log's `history` links events to their causes. `latest` then has that log's
    events backward, if its round has opened.
    """

    def __init__(
        self,
        state: State,
        dice_source: DiceSource,
        history: History | None = None,
        latest: Iterable[Event] = (),
    ) -> None:
        super().__init__(state, dice_source)
        self.waiting: list[Events] = []
        self.waits_for: Event | None = None
        self.past = Past(history or (lambda _: ()))
        if history and state.start.format >= 3:
            self.linker = Linker(state, latest)

    def __reduce__(self) -> tuple[object, ...]:
        """Generators cannot be copied, and a linker knows events by their `id`."""
        linker = self.linker and self.linker.declarations_only(self.state)
        return LiveTable, (self.state, self.dice_source, self.past.history), {"linker": linker}
