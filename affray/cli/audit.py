"""`affray audit`."""

import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack

import click
from msgspec.structs import asdict

from affray.analysis.workers import executor
from affray.cli.options import worker_options
from affray.cli.output import Rows, json_option, print_error, print_json, say
from affray.cli.progress import progress
from affray.engine.telling.words import counted
from affray.events.text import inert
from affray.replays.audit import Audit
from affray.replays.audit.batch import Unusable, audit_all, find_logs
from affray.replays.audit.kept import Kept
from affray.replays.audit.report import Finding
from affray.replays.diff import brief

_SECTIONS = {
    "shown": ("Shown", "✓", "green"),
    "note": ("Worth knowing", "•", "cyan"),
    "unshown": ("Not shown", "?", "yellow"),
}
_LONGEST_EVENT = 600


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--head", metavar="HASH", help="A line's hash that someone kept.")
@click.option("--receipt", metavar="FILE", help="A receipt that the host signed.")
@click.option("--copy", metavar="FILE", help="A copy of the log, or a proof, that a player saved.")
@click.option(
    "--full/--brief",
    default=None,
    help="A whole report on each log, or one line. By default, whole if there is one log.",
)
@worker_options
@json_option
def audit(
    paths: tuple[str, ...],
    head: str | None,
    receipt: str | None,
    copy: str | None,
    full: bool | None,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Check logs against their hash chain, the rules and the dice.

    Each log's commands are played again, and every event compared. The report names the first bad
    line, or says what was shown and what was not. Folders are searched for .jsonl files. Only
    --head, --receipt or --copy can catch a log that was cut short or written afresh. A proof is a
    log that brings its own receipt.

    The exit status is 1 if a log is unsound, and 2 if a file could not be audited.
    """
    kept, logs = Kept(head, receipt, copy), find_logs(paths)
    alone = len(logs) == 1
    if alone and scheduler is None:
        jobs = 1
    tally: Counter[bool | None] = Counter()
    with executor(jobs, scheduler) as pool, ExitStack() as showing:
        advance = showing.enter_context(progress("Auditing", None if alone else len(logs)))
        for outcome in audit_all(logs, pool, kept.head, kept.receipt, kept.copy):
            if alone or sys.stdout.isatty():  # from here the verdicts show the progress themselves
                showing.close()
            tally[outcome.sound] += 1
            advance(1)
            if isinstance(outcome, Unusable):
                print_error(f"{outcome.file}: {outcome.error}")
                if as_json:
                    print_json(outcome)
            elif as_json:
                print_json(asdict(outcome) | {"findings": outcome.findings()})
            elif alone if full is None else full:
                _print_report(outcome)
                if not alone:
                    say()
            else:
                _print_verdict(outcome, _caveats(outcome))
    if not (as_json or alone):
        unusable = f", {tally[None]:,} unusable" if tally[None] else ""
        total = counted(len(logs), "log")
        say(f"{total}: {tally[True]:,} sound, {tally[False]:,} unsound{unusable}")
    raise click.exceptions.Exit(2 if tally[None] else 1 if tally[False] else 0)


def _caveats(report: Audit) -> str:
    """What a one-line verdict must still mention, since the audit cannot check these things."""
    counts = {
        "unproved round": len(set().union(*report.unproved_rounds.values())),
        "unsigned command": len(report.for_seats),
        "entered roll": report.rolls.entered,
        "private roll": report.rolls.private,
        "unrevealed roll": report.rolls.unrevealed,
        "foreseeable roll": report.rolls.foreseeable,
        "unsalted round": len(report.unsalted_rounds),
        "redrawn round": len(report.redrawn_rounds),
        "takeover": len(report.taken_over),
        "concession": len(report.conceded),
        "unopened seal": len(report.unopened),
        "GM act": len(report.gm),
        "secret act": len(report.secret_acts),
    }
    caveats = ["a what-if"] if report.parent else []
    caveats += ["carried over, unchecked"] if report.follows and not report.joined else []
    caveats += [counted(number, what) for what, number in counts.items() if number]
    return f" ({', '.join(caveats)})" if caveats and report.sound else ""


def _print_verdict(report: Audit, caveats: str) -> None:
    style = "bold green" if report.complete else "bold yellow" if report.sound else "bold red"
    say(f"{report.file}: {report.verdict}{caveats}", style, wrap=False)


def _print_report(report: Audit) -> None:
    _print_verdict(report, " (a what-if)" if report.parent and report.sound else "")
    for label, event in ("recorded", report.recorded), ("the rules", report.expected):
        if event:
            say(f"  {label:<9}  {brief(event, _LONGEST_EVENT)}", wrap=False)
    summary = report.summary()
    _print_findings(summary)
    findings = [finding for finding in report.findings() if finding not in summary]
    for standing, (heading, _, _) in _SECTIONS.items():
        if section := [finding for finding in findings if finding.standing == standing]:
            say()
            say(heading, "bold")
            _print_findings(section)
    if report.sound:
        say()
        say(f"Head {report.head}", wrap=False)


def _print_findings(findings: Iterable[Finding]) -> None:
    rows = Rows()
    for finding in findings:
        _, mark, style = _SECTIONS[finding.standing]
        rows.row((f"  {mark} {finding.topic:<8} ", style), (inert(finding.text), ""), hang=True)
