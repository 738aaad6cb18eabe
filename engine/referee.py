"""The table as the engine sees it: with the rules that are waiting, and the fight's past."""

from affray.engine.dice import Cup
from affray.engine.past import History, Past
from affray.engine.rules import Events
from affray.engine.state import State
from affray.engine.table import Table
from affray.events.commands import Event


class Referee(Table):
    """`waiting` has the suspended rules, the innermost last. They hold while state has their `ask`.

    There are several when what the GM does at a pause must itself wait for a roll or a choice.
    """

    def __init__(self, state: State, cup: Cup, history: History = lambda _: ()) -> None:
        super().__init__(state, cup)
        self.waiting: list[Events] = []
        self.ask: Event | None = None
        self.past = Past(history)

    def __reduce__(self) -> tuple[object, ...]:
        return Referee, (self.state, self.cup, self.past.history)  # generators cannot be copied
