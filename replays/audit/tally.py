"""What an audit counts and lists on its way: all that the rules allow but cannot vouch for."""

from collections.abc import Callable
from typing import Any

from affray.events.commands import (
    Act,
    Choose,
    Command,
    Declare,
    Event,
    Forfeit,
    Roll,
    Rule,
    Seal,
)
from affray.events.consequences import Mixed, Rolled, Unopened
from affray.replays.audit.report import Audit, Listed
from affray.replays.rerun import Rerun


def _rolled(report: Audit, rerun: Rerun, line: int, event: Rolled) -> None:
    rolls, state = report.rolls, rerun.state
    if event.source == "seed":
        rolls.seeded += 1
    elif event.source == "entered":
        rolls.entered += 1
    elif event.source == "borrowed":
        rolls.borrowed += 1
    elif state.round in state.reused_keys:
        rolls.foreseeable += 1
        if state.round not in report.foreseeable_rounds[-1:]:
            report.foreseeable_rounds.append(state.round)
    elif rerun.revealed and rerun.revealed.knows(state.round):
        rolls.verified += 1
    else:
        rolls.unrevealed += 1


def _mixed(report: Audit, rerun: Rerun, line: int, event: Mixed) -> None:
    declares = rerun.state.this_round.declares
    salters = [declare.by for declare in declares.values() if declare.salt]
    report.salts += len(salters)
    report.empty_salts += len(declares) - len(salters)
    if set(salters) <= {"bot"}:  # a bot is the host's own
        report.unsalted_rounds.append(rerun.state.round)


def _answered(report: Audit, rerun: Rerun, line: int, event: Command) -> None:
    report.defaults += event.by == "default"


def _declared(report: Audit, rerun: Rerun, line: int, event: Declare) -> None:
    state = rerun.state
    report.defaults += event.by == "default"
    report.replaced += event.actor not in state.awaited
    report.seals_opened += report.sealed
    if event.declaration.does or event.declaration.modifier:
        report.gm.append(Listed(line, state.round, event))


def _sealed(report: Audit, rerun: Rerun, line: int, event: Seal) -> None:
    report.replaced += event.actor in rerun.state.this_round.seals


def _unopened(report: Audit, rerun: Rerun, line: int, event: Unopened) -> None:
    report.unopened.append(Listed(line, rerun.state.round, event))


def _stepped_in(report: Audit, rerun: Rerun, line: int, event: Act | Rule) -> None:
    if event.by == "default":
        report.defaults += 1
    else:
        report.gm.append(Listed(line, rerun.state.round, event))


NOTES: dict[type[Event], Callable[[Audit, Rerun, int, Any], None]] = {
    Rolled: _rolled,
    Mixed: _mixed,
    Declare: _declared,
    Seal: _sealed,
    Unopened: _unopened,
    Act: _stepped_in,
    Rule: _stepped_in,
    Forfeit: _answered,
    Choose: _answered,
    Roll: _answered,
}
