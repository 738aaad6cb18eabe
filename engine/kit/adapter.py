"""Rulesets written for release 1.0.0, played as straight-line ones.

There a roll or choice unwinds `play(table, pause)`, which is called again to find its own place.
"""

import warnings
from collections.abc import Callable, Generator, Iterable, Mapping
from typing import Any

from affray.engine.dice.notation import AnyDice
from affray.engine.kit.options import Events, Option
from affray.engine.round.asking import PAUSES, Pause
from affray.engine.round.table import Table
from affray.events.commands import Event
from affray.events.consequences import Damaged, Term


class _Unwind(Exception):
    def __init__(self, pause: Any) -> None:
        self.pause: Pause = pause


class OldTable(Table):
    """Its `roll` returns the event for the caller to yield, and its `choose` the answer."""

    def __init__(self, table: Table) -> None:
        super().__init__(table.state, table.dice_source)
        self.plans = table.plans
        self._table = table
        self._inherited: Events | None = None
        self._passed: Event | None = None

    def played(self, play: Callable[[Table, Pause | None], Events]) -> Events:
        pause = None
        while True:
            try:
                for event in play(self, pause):
                    yield from self._with_abilities(event)
            except _Unwind as unwound:
                yield (pause := unwound.pause)
            else:
                return

    def _with_abilities(self, event: Event) -> Iterable[Event]:
        state = self.state
        if state.rules.abilities and type(event) is Damaged and event is not self._passed:
            victim, source = state.combatants[event.who], state.combatants.get(event.source)
            return self._table.wound(victim, event.amount, source, event.rule, event.cause)
        return (event,)

    def unwinding(self, play_round: Callable[[Table], Events], pause: Pause | None) -> Events:
        """For a subclass that calls `super().play`: the round goes on from where it unwound."""
        if not (pause and self._inherited):
            self._inherited = play_round(self._table)
        for event in self._inherited:
            if type(event) in PAUSES:
                raise _Unwind(event)
            self._passed = event
            yield event

    def roll(  # type: ignore[override]
        self,
        who: str,
        purpose: str,
        against: str,
        dice: AnyDice,
        terms: Iterable[Term],
        rule: str,
        die: int = 0,
    ) -> Any:
        rolled = _at_once(self._table.roll(who, purpose, against, dice, terms, rule, die))
        if rolled.label in self.state.this_round.rolls:
            warnings.warn(
                f"{self.state.rules.name} repeats the label of a {purpose!r} roll, and so its "
                "faces; give each repeat its own `die=`, or write the round as `play_round`",
                stacklevel=2,
            )
        return rolled

    def choose(  # type: ignore[override]
        self,
        who: str,
        purpose: str,
        against: str,
        options: tuple[str, ...],
        default: str,
        rule: str,
    ) -> Any:
        return _at_once(self._table.choose(who, purpose, against, options, default, rule))


def _at_once(asking: Generator[Event, None, Any]) -> Any:
    try:
        event = next(asking)
    except StopIteration as done:
        return done.value
    if type(event) in PAUSES:
        raise _Unwind(event)
    return event


def described(
    names: Iterable[str], inherited: Mapping[str, Option], own: Mapping[str, Any]
) -> dict[str, Option]:
    """Options that a ruleset only names, and leaves to its `offers` and `check`."""
    attacks = own.get("attack_options", ())
    return {
        name: inherited.get(name) or Option("", (), ("attack",) if name in attacks else ())
        for name in names
    }
