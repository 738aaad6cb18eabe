"""Scenarios and recorded logs as regression tests, for `affray test` and the pytest plugin."""

from typing import Literal

from msgspec import Struct

from affray.engine.commands.opening import opening
from affray.events.errors import AffrayError, BadInput, Refused, UnsoundLog
from affray.events.text import inert
from affray.regression.checking.departure import Departure, rerun_departure
from affray.regression.checking.upgrade import Upgrade
from affray.regression.run import run
from affray.regression.script import ScriptMisfit, has_entered_dice
from affray.replays.logfiles import is_log
from affray.scenarios import Scenario, load_scenario

Status = Literal["passed", "failed", "changed", "skipped", "unusable"]

SEED = "0"  # for a scenario that has neither dice nor a seed, so that its test is repeatable


class Check(Struct, frozen=True):
    """How one file fared. It has `changed` if it passes under its own rules, but not an upgrade.

    A scenario that expects nothing is `skipped`.
    """

    file: str
    status: Status
    report: tuple[str, ...] = ()
    departure: Departure | None = None


def check(file: str, upgrade: Upgrade | None = None) -> Check:
    try:
        if is_log(file):
            return _check_log(file, upgrade)
        return _check_scenario(load_scenario(file), upgrade)
    except (ScriptMisfit, UnsoundLog) as error:
        return Check(file, "failed", (_without(file, error),))
    except AffrayError as error:
        return Check(file, "unusable", (_without(file, error),))


def has_test(file: str) -> bool:
    """Whether `check` would do more than skip it."""
    try:
        return is_log(file) or _expects(load_scenario(file))
    except AffrayError:
        return True


def _expects(scenario: Scenario) -> bool:
    return bool(scenario.expect) or any(scripted.expect for scripted in scenario.rounds or ())


def _check_log(file: str, upgrade: Upgrade | None) -> Check:
    if found := rerun_departure(file):
        return Check(file, "failed", (found.place, *found.report()), found)
    if upgrade and (found := rerun_departure(file, upgrade.of_start)):
        return Check(file, "changed", (found.place, *found.report()), found)
    return Check(file, "passed")


def _check_scenario(scenario: Scenario, upgrade: Upgrade | None) -> Check:
    file = scenario.file
    if not _expects(scenario):
        return Check(file, "skipped", ("it has no `expect`, so there is nothing to check",))
    seed = SEED if scenario.seed is None and not has_entered_dice(scenario) else None
    try:
        played = run(scenario, seed=seed)
    except Refused as refusal:
        return Check(file, "failed", (_refused(file, refusal),))
    if report := played.report():
        return Check(file, "failed", tuple(report))
    if not upgrade:
        return Check(file, "passed")
    upgraded = upgrade.of_scenario(scenario)
    try:
        report = run(upgraded, seed=seed).report()
    except Refused as refusal:
        report = [_refused(file, refusal)]
    except BadInput as error:  # the script's dice or choices no longer fit
        report = [_without(file, error)]
    if not report:
        return Check(file, "passed")
    start = played.fight.state.start
    changed = opening(*upgraded.setup, dice=start.dice, seed=start.seed, sealed=start.sealed)
    if found := rerun_departure(played.fight.lines, lambda _: changed):
        report = [f"round {found.round}", *found.report(), report[0]]
    return Check(file, "changed", tuple(report), found)


def _refused(file: str, refusal: Refused) -> str:
    return f"the script is refused ({refusal.code}): {_without(file, refusal)}"


def _without(file: str, error: AffrayError) -> str:
    return str(error).removeprefix(f"{inert(file)}: ")
