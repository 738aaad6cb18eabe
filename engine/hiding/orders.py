"""Standing orders as players see them. An order to prefer a reserve would give the reserve away."""

from typing import TypeVar

from msgspec.structs import replace

from affray.engine.commands.groups import group_words
from affray.engine.state import State
from affray.events import consequences as did
from affray.events.abilities import Test, Tests
from affray.events.commands import Act, Event, Start
from affray.events.lenient import loose_key
from affray.events.orders import Orders
from affray.events.sheets import Sheet

E = TypeVar("E", bound=Event)


class OrdersSeen:
    """Takes out of orders the name of anyone who is not in the fight now."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._present: set[str] = set()

    def orders(self, orders: Orders | None) -> Orders | None:
        if not orders:
            return orders
        cues = (
            replace(cue, if_=self._tests(cue.if_), unless=self._tests(cue.unless))
            for cue in orders.use
            if all(map(self._can_pass, cue.if_))
        )
        seen = replace(orders, prefer=self._tests(orders.prefer), use=tuple(cues))
        return None if seen == Orders() != orders else seen

    def sheet(self, sheet: Sheet) -> Sheet:
        return replace(sheet, orders=self.orders(sheet.orders))

    def event(self, event: E) -> E:
        match event:
            case Start():
                return replace(event, roster=tuple(map(self.sheet, event.roster)))
            case Act(add=sheet) if sheet:
                return replace(event, add=self.sheet(sheet))
            case did.Joined():
                return replace(event, sheet=self.sheet(event.sheet))
            case Act(orders=orders) if orders:
                return replace(event, orders=self.orders(orders) or Orders())
            case did.OrdersChanged() | did.Restored():
                return replace(event, orders=self.orders(event.orders))
        return event

    def _tests(self, tests: Tests) -> Tests:
        return tuple(replace(one, who=self._names(one)) for one in tests if self._can_pass(one))

    def _can_pass(self, test: Test) -> bool:
        return not test.who or bool(self._names(test))

    def _names(self, test: Test) -> tuple[str, ...]:
        if test.who and not self._present:
            self._present = {*map(loose_key, group_words([*self._state.combatants.values()]))}
        return tuple(name for name in test.who if loose_key(name) in self._present)
