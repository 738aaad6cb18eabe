"""Scenarios and recorded logs as regression tests, for `affray test` and the pytest plugin."""

from contextlib import suppress
from typing import Literal

from msgspec import Struct

from affray.engine.commands.opening import opening
from affray.events.errors import AffrayError, BadInput, Refused, UnsoundLog
from affray.events.log import LogSource
from affray.events.text import inert
from affray.regression.checking.departure import Departure, rerun_departure
from affray.regression.checking.recording import record_again
from affray.regression.checking.upgrade import Upgrade
from affray.regression.run import Run, run, run_script
from affray.regression.script import Script, ScriptMisfit, has_entered_dice
from affray.replays.explain.citations import cite
from affray.replays.folding import states
from affray.replays.logfiles import is_log
from affray.replays.rerun import Change
from affray.replays.revisions import is_latest
from affray.scenarios import Scenario, load_scenario
from affray.scenarios.expectations import read_expect

Status = Literal["passed", "failed", "changed", "updated", "skipped", "unusable"]

_MISFIT = "The script no longer fits the fight"
_SEED = "0"  # for a scenario that has neither dice nor a seed, so that its test is repeatable


class Shift(Struct, frozen=True):
    """How a fight's ending has changed: whether its winner has, and by how many rounds."""

    winner: bool
    rounds: int


class Check(Struct, frozen=True):
    """How one file fared. It has `changed` if it passes under its own rules, but not an upgrade.

    A scenario that expects nothing is `skipped`. Those that fail or change alike have one `cause`.
    `shift` is None unless such a fight could be played to its end.
    """

    file: str
    status: Status
    report: tuple[str, ...] = ()
    departure: Departure | None = None
    cause: str = ""
    shift: Shift | None = None


def check(file: str, upgrade: Upgrade | None = None) -> Check:
    try:
        if is_log(file):
            return _check_log(file, upgrade)
        return _check_scenario(load_scenario(file), upgrade)
    except ScriptMisfit as error:
        return Check(file, "failed", (without_file(file, error),), cause=_MISFIT)
    except UnsoundLog as error:
        return Check(file, "failed", (without_file(file, error),), cause="The log is unsound")
    except AffrayError as error:
        return Check(file, "unusable", (without_file(file, error),))


def passes_only_as_pinned(file: str) -> bool:
    """Whether a test that passes would not under the latest revision of its rules."""
    with suppress(AffrayError):
        rules = next(states(file))[2].rules if is_log(file) else load_scenario(file).setup.rules
        if not is_latest(rules):
            return check(file, Upgrade("latest")).status != "passed"
    return False


def has_test(file: str) -> bool:
    """Whether it is a log, a scenario with `expect`, or a file that `check` will report."""
    try:
        return is_log(file) or _expects(load_scenario(file))
    except AffrayError:
        return True


def _expects(scenario: Scenario) -> bool:
    return bool(scenario.expect) or any(scripted.expect for scripted in scenario.rounds or ())


def _check_log(file: str, upgrade: Upgrade | None) -> Check:
    status: Status = "failed"
    change = None
    if not (found := rerun_departure(file)) and upgrade:
        status, change = "changed", upgrade.of_start
        found = rerun_departure(file, change)
    if not found:
        return Check(file, "passed")
    report = found.place, *found.report()
    return Check(file, status, report, found, _cited(found), _shift_of(file, change))


def _check_scenario(scenario: Scenario, upgrade: Upgrade | None) -> Check:
    file, seed = scenario.file, _seed_for(scenario)
    if not _expects(scenario):
        return Check(file, "skipped", ("it has no `expect`, so there is nothing to check",))
    try:
        played = run(scenario, seed=seed)
    except Refused as refusal:
        return Check(file, "failed", (_refused(file, refusal),), cause=_MISFIT)
    if report := played.report():
        cause = f"`{played.mismatches[0].figure}` is not as expected"
        return Check(file, "failed", tuple(report), None, cause, _shift_from_expected(scenario))
    if not upgrade:
        return Check(file, "passed")
    upgraded = upgrade.of_scenario(scenario)
    try:
        report = run(upgraded, seed=seed).report()
    except Refused as refusal:
        report = [_refused(file, refusal)]
    except BadInput as error:  # the script's dice or choices no longer fit
        report = [without_file(file, error)]
    if not report:
        return Check(file, "passed")
    start, log = played.fight.state.start, played.fight.lines
    changed = opening(*upgraded.setup, dice=start.dice, seed=start.seed, sealed=start.sealed)
    if found := rerun_departure(log, lambda _: changed):
        report = [f"round {found.round}", *found.report(), report[0]]
    shift = _shift_from_expected(upgraded) or _shift_of(log, lambda _: changed)
    return Check(file, "changed", tuple(report), found, _cited(found), shift)


def _seed_for(scenario: Scenario) -> str | None:
    return _SEED if scenario.seed is None and not has_entered_dice(scenario) else None


def played_through(scenario: Scenario) -> Run:
    """As a test plays it, but on past each `expect` that fails."""
    return run_script(Script(scenario, _seed_for(scenario)), False, None, go_on=True)


def _cited(found: Departure | None) -> str:
    return cite(found.rule) if found and found.rule else "Under no one rule"


def _shift_of(log: LogSource, change: Change | None) -> Shift | None:
    with suppress(AffrayError):
        was, fight, _ = record_again(log, change)
        return Shift(fight.state.winner != was.winner, fight.state.rounds - was.rounds)
    return None


def _shift_from_expected(scenario: Scenario) -> Shift | None:
    expected = read_expect(scenario.expect, scenario.ids).keys()
    if not ("rounds" in expected and expected & {"winner", "outcome"}):
        return None
    with suppress(AffrayError):
        missed = {one.figure: one for one in played_through(scenario).mismatches if not one.round}
        rounds = missed.get("rounds")
        return Shift(
            bool(missed.keys() & {"winner", "outcome"}),
            rounds.found - rounds.expected if rounds else 0,
        )
    return None


def _refused(file: str, refusal: Refused) -> str:
    return f"the script is refused ({refusal.code}): {without_file(file, refusal)}"


def without_file(file: str, error: AffrayError) -> str:
    return str(error).removeprefix(f"{inert(file)}: ")
