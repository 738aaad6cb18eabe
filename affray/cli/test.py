"""`affray test`."""

import os
from collections import Counter
from collections.abc import Iterable

import click

from affray.cli.output import json_option, print_error, print_json, say
from affray.cli.progress import progress
from affray.cli.settings import parse_settings
from affray.cli.variants import pack_option, with_pack
from affray.engine.telling.words import counted
from affray.events.errors import BadInput
from affray.regression.checking import Check, Shift, check, passes_only_as_pinned
from affray.regression.checking.search import search
from affray.regression.checking.upgrade import Upgrade
from affray.regression.updating import NOT_UPDATED, update

_IN_FULL = 2  # failures of each cause
_NOTHING = "no log, and no scenario with `expect`, was found; `affray extract` makes one"


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--revision", metavar="N|latest", help="Preview this revision of the rules.")
@click.option(
    "--rule",
    "rules",
    metavar="OPTION=VALUE",
    multiple=True,
    help="Preview a changed option, such as max_rounds=10. Repeat it for more.",
)
@pack_option
@click.option(
    "--update", "updates", is_flag=True, help="Accept: record logs again, and rewrite `expect`."
)
@click.option(
    "-v",
    "--verbose",
    is_flag=True,
    help="Show every failure in full, and list what passed or was skipped.",
)
@json_option
def test(
    paths: tuple[str, ...],
    revision: str | None,
    rules: tuple[str, ...],
    pack: str | None,
    updates: bool,
    verbose: bool,
    as_json: bool,
) -> None:
    """Check scenarios against their `expect`, and play recorded logs' commands again.

    Folders are searched. A log is played under its own revision and options. With --revision,
    --rule or --pack, the report says which fights would change and where. It is grouped by cause.

    The exit status is 1 if a fight fails or would change, and 2 if a file cannot be used.
    """
    upgrade = Upgrade.parse(revision, with_pack(parse_settings(rules, "--rule"), pack))
    files = _files(paths)
    tally: Counter[str] = Counter()
    tested: set[str] = set()
    differing: list[Check] = []
    listed: list[Check] = []
    pinned = 0
    with progress("Testing", len(files)) as advance:
        for file, found_in in files.items():
            checked = (update if updates else check)(file, upgrade)
            advance(1)
            tally[checked.status] += 1
            tested.update(found_in if checked.status != "skipped" else ())
            if checked.status == "unusable":
                print_error(f"{file}: {checked.report[0]}")
            if as_json:
                print_json(checked)
            elif checked.status in ("failed", "changed", "updated"):
                differing.append(checked)
            elif verbose and checked.status != "unusable":
                listed.append(checked)
            if checked.status == "passed" and not (as_json or upgrade):
                pinned += passes_only_as_pinned(file)
    for checked in listed:  # only now, or they would be printed into the progress bar
        _print_check(checked)
    untested = [path for path in dict.fromkeys(paths) if path not in tested]
    if tested and not as_json:
        _print_causes(differing, verbose)
        _print_shifts([one.shift for one in differing if one.shift])
        _print_summary(tally, upgrade is not None)
        if pinned:
            verb = "passes only because it pins" if pinned == 1 else "pass only because they pin"
            told = f"{pinned:,} {verb} an older revision; --revision latest shows what changes"
            say(told, "yellow", wrap=False)
    # A pattern such as *.toml may well take in a scenario that is no test.
    lacking = [path for path in untested if not tested or path not in files]
    for path in lacking:
        print_error(BadInput(_NOTHING, file=path))
    found = tally["failed"] or tally["changed"]
    raise click.exceptions.Exit(2 if lacking or tally["unusable"] else 1 if found else 0)


def _files(paths: tuple[str, ...]) -> dict[str, list[str]]:
    """Each file once, with the paths that led to it."""
    files: dict[str, list[str]] = {}
    for path in paths:
        # Unlike `Path.is_dir`, this never raises, and does not take "" for ".".
        for file in search(path) if os.path.isdir(path) else [path]:  # noqa: PTH112
            files.setdefault(file, []).append(path)
    return files


def _print_check(checked: Check) -> None:
    style = "green" if checked.status == "passed" else "yellow"
    say(f"{checked.status} {checked.file}", style, wrap=False)
    _print_report(checked.report, "  ")


def _print_causes(checks: list[Check], verbose: bool) -> None:
    """The first few of each cause in full, and then a line for each."""
    groups: dict[tuple[str, str], list[Check]] = {}
    for checked in checks:
        groups.setdefault((checked.cause, checked.status), []).append(checked)
    for (cause, status), group in sorted(groups.items(), key=lambda one: (-len(one[1]), one[0])):
        heading = f"{cause}: {counted(len(group), 'fight')}"
        heading += "" if status == "changed" else f" {status}"
        say(heading, "bold red" if status == "failed" else "bold yellow")
        for number, checked in enumerate(group):
            first, *rest = checked.report
            if number >= _IN_FULL and not verbose:
                rest = [line for line in rest if line.startswith(NOT_UPDATED)]
            say(f"  {checked.file}: {first}", wrap=False)
            _print_report(rest, "    ")
        say()


def _print_shifts(shifts: list[Shift]) -> None:
    if shifts:
        winners = sum(one.winner for one in shifts)
        longer, shorter = (sum(sign * one.rounds > 0 for one in shifts) for sign in (1, -1))
        told = f"{winners:,} with another winner, {longer:,} longer, {shorter:,} shorter"
        say(f"Of {counted(len(shifts), 'fight')} played on: {told}", wrap=False)


def _print_report(lines: Iterable[str], indent: str) -> None:
    for line in lines:
        say((indent + line).rstrip(), wrap=False)


def _print_summary(tally: Counter[str], is_preview: bool) -> None:
    words = {
        "passed": "unchanged" if is_preview else "passed",
        "changed": "would change",
        "updated": "updated",
        "failed": "failed",
        "unusable": "unusable",
        "skipped": "skipped for lack of `expect`",
    }
    is_clean = not (tally["changed"] or tally["failed"] or tally["unusable"])
    summary = ", ".join(f"{tally[status]:,} {words[status]}" for status in words if tally[status])
    say(summary, "bold green" if is_clean else "bold red")
