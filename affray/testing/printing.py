"""A fight that has failed a test, as a scenario that `affray test` runs."""

from collections.abc import Iterator
from contextlib import suppress

from affray.engine.commands.decide import decide
from affray.engine.commands.opening import dice_source_for
from affray.engine.fold import evolve
from affray.engine.kit.readback import check_readable
from affray.engine.round.live_table import LiveTable
from affray.events.codec import HASH, chain, event_of
from affray.events.commands import Command, Event, Start
from affray.events.consequences import RollAsked
from affray.regression.extract import layout, transcribe
from affray.regression.extract.toml import assignment
from affray.replays.fight import Fight
from affray.testing import HEADING
from affray.testing.plans import Player


class Printout:
    """A failed fight's scenario. It is slow to write, so that waits for `repr`."""

    def __init__(self, player: Player) -> None:
        self._fight, self._failed = player.fight, player.failed
        self._lines = player.fight.lines[:]

    def __repr__(self) -> str:
        lines, start = self._lines, self._fight.state.start
        if self._failed:
            lines = lines + chain(_until_failure(self._fight, self._failed), lines[-1][HASH])
        body = transcribe(lines) or "".join(f"{line}\n" for line in _unplayed(start))
        how = f"# It was played with {' and '.join(start.dice)} dice{', sealed' * start.sealed}."
        return "\n".join([HEADING, how, body])


def _unplayed(start: Start) -> Iterator[str]:
    yield assignment("ruleset", value=start.ruleset)
    yield assignment("revision", value=start.revision)
    yield assignment("rounds", value=[])
    yield assignment("expect", "rounds", value=0)
    yield from layout.setup(start)


def _until_failure(fight: Fight, command: Command) -> list[Event]:
    """The events of a command up to its error, and then a pause, at which a script can stop."""
    state = fight.state.copy()
    dice_source, events = dice_source_for(state.start, fight.secret), []
    table = LiveTable(state, dice_source, lambda first: map(event_of, fight.lines[first:]))
    with suppress(Exception):
        for event in check_readable(state, decide(table, command)):
            evolve(state, event)
            events.append(event)
    return [*events, RollAsked(state.request + 1, state.ids[0], "", "", "1d2")]
