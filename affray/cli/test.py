"""`affray test`."""

import os
from collections import Counter
from typing import TYPE_CHECKING

import click

from affray.cli.output import console, json_option, print_error, print_json
from affray.cli.progress import progress
from affray.cli.settings import parse_settings
from affray.engine.telling.words import counted
from affray.events.errors import BadInput
from affray.events.text import inert
from affray.regression.checking import Check, check
from affray.regression.checking.search import search
from affray.regression.checking.upgrade import Upgrade
from affray.replays.explain.citations import cite

if TYPE_CHECKING:
    from rich.console import Console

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
@click.option("-v", "--verbose", is_flag=True, help="Also list what passed or was skipped.")
@json_option
def test(
    paths: tuple[str, ...],
    revision: str | None,
    rules: tuple[str, ...],
    verbose: bool,
    as_json: bool,
) -> None:
    """Check scenarios against their `expect`, and play recorded logs' commands again.

    Folders are searched. A log is played under its own revision and options. With --revision or
    --rule, the report says which fights would change and where, grouped by rule id.

    The exit status is 1 if a fight fails or would change, and 2 if a file cannot be used.
    """
    upgrade = Upgrade.parse(revision, parse_settings(rules, "--rule"))
    files = _files(paths)
    out = None if as_json else console()
    tally: Counter[str] = Counter()
    tested: set[str] = set()
    changed: dict[str, list[Check]] = {}
    with progress("Testing", len(files)) as advance:
        for file, found_in in files.items():
            checked = check(file, upgrade)
            advance(1)
            tally[checked.status] += 1
            tested.update(found_in if checked.status != "skipped" else ())
            if checked.status == "unusable":
                print_error(f"{file}: {checked.report[0]}")
            if out is None:
                print_json(checked)
            elif checked.status == "changed":
                rule = checked.departure.rule if checked.departure else ""
                changed.setdefault(rule, []).append(checked)
            elif checked.status == "failed" or (verbose and checked.status != "unusable"):
                _print_check(out, checked)
    untested = [path for path in dict.fromkeys(paths) if path not in tested]
    if out and tested:
        _print_changes(out, changed)
        _print_summary(out, tally, upgrade is not None)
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


def _print_check(out: "Console", checked: Check) -> None:
    style = {"passed": "green", "failed": "bold red"}.get(checked.status, "yellow")
    out.print(inert(f"{checked.status} {checked.file}"), style=style, soft_wrap=True)
    _print_report(out, checked.report, "  ")
    if checked.status == "failed":
        out.print()


def _print_changes(out: "Console", changed: dict[str, list[Check]]) -> None:
    for rule, checks in sorted(changed.items(), key=lambda group: (-len(group[1]), group[0])):
        heading = f"{cite(rule) or 'Under no one rule'}: {counted(len(checks), 'fight')}"
        out.print(inert(heading), style="bold yellow")
        for checked in checks:
            out.print(inert(f"  {checked.file}: {checked.report[0]}"), soft_wrap=True)
            _print_report(out, checked.report[1:], "    ")
        out.print()


def _print_report(out: "Console", lines: tuple[str, ...], indent: str) -> None:
    for line in lines:
        out.print(inert(indent + line).rstrip(), soft_wrap=True)


def _print_summary(out: "Console", tally: Counter[str], is_preview: bool) -> None:
    words = {
        "passed": "unchanged" if is_preview else "passed",
        "changed": "would change",
        "failed": "failed",
        "unusable": "unusable",
        "skipped": "skipped for lack of `expect`",
    }
    is_clean = not (tally["changed"] or tally["failed"] or tally["unusable"])
    summary = ", ".join(f"{tally[status]:,} {words[status]}" for status in words if tally[status])
    out.print(summary, style="bold green" if is_clean else "bold red")
