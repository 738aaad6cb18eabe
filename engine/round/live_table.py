"""The table as the engine sees it: with the rules that are waiting, and the fight's past."""

from affray.engine.commands.past import History, Past
from affray.engine.dice.sources import DiceSource
from affray.engine.kit.options import Events
from affray.engine.round.table import Table
from affray.engine.state import State
from affray.events.commands import Event


class LiveTable(Table):
    """`waiting` has the suspended rules, the innermost last. They hold for the ask `waits_for`.

    There are several when what the GM does at a pause must itself wait for a roll or a choice.
    """

    def __init__(
        self, state: State, dice_source: DiceSource, history: History = lambda _: ()
    ) -> None:
        super().__init__(state, dice_source)
        self.waiting: list[Events] = []
        self.waits_for: Event | None = None
        self.past = Past(history)

    def __reduce__(self) -> tuple[object, ...]:
        return LiveTable, (
            self.state,
            self.dice_source,
            self.past.history,
        )  # generators cannot be copied
