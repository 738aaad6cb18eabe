"""A step that is called without `yield from` does nothing. In a plug-in, that is an error."""

from collections.abc import Callable
from inspect import GEN_CREATED, getgeneratorstate, isgenerator
from typing import Any

from affray.engine.kit.options import Events
from affray.engine.kit.unplayed import unplayed_helper
from affray.engine.round.table import Table
from affray.events.errors import AffrayError

_STEPS = (
    "roll roll_attack choose wound land outcomes heal inflict set_stat tell take_turn walk attack "
    "act push flee blow afresh ask remember slay"
)


class WatchedTable(Table):
    """The same table, but it records each step that it gives out, to check that all are played."""

    __slots__ = ("steps",)

    def __init__(self, table: Table) -> None:
        self.__dict__ = table.__dict__
        self.steps: list[tuple[str, Any]] = []

    def played(self, play_round: Callable[[Table], Events]) -> Events:
        """A round that the fight's end cuts short may leave steps unplayed, and is not checked."""
        rules = self.state.rules
        # A log of an older format was played with the mistake, and must audit with it.
        if self.state.start.format > 2 and (slip := unplayed_helper(type(rules))):
            raise AffrayError(
                f"in the ruleset {rules.name}, `{slip[0]}` calls `{slip[1]}` and never plays it; "
                f"write `yield from` before `{slip[1]}(…)`"
            )
        playing = play_round(self)
        self._check_given(playing, "play_round")
        yield from playing
        self._check_played()

    def _attack(self, *arguments: Any) -> Any:
        playing = super()._attack(*arguments)
        self._check_given(playing, getattr(arguments[-1], "__name__", "strike"))
        return playing

    def _check_given(self, playing: object, name: str) -> None:
        if playing is None:
            self._check_played()
            raise AffrayError(f"in the ruleset {self.state.rules.name}, `{name}` yields nothing")

    def _check_played(self) -> None:
        for name, step in self.steps:
            if isgenerator(step) and getgeneratorstate(step) == GEN_CREATED:
                raise AffrayError(
                    f"the ruleset {self.state.rules.name} called `table.{name}` and never played "
                    f"it; write `yield from table.{name}(…)`"
                )


def _kept(name: str) -> Callable[..., Any]:
    make = getattr(Table, name)

    def kept(table: WatchedTable, *arguments: Any, **keywords: Any) -> Any:
        if not isinstance(keywords.get("because", ()), tuple | None):
            raise AffrayError(f"`table.{name}` takes its causes as a tuple, as in because=(roll,)")
        step = make(table, *arguments, **keywords)
        table.steps.append((name, step))
        return step

    return kept


for _name in _STEPS.split():
    setattr(WatchedTable, _name, _kept(_name))
