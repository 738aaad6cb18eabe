"""An operator's commands on a store: fights, finalize, results, delete, backup and restore."""

import re
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import click

from affray.cli.options import F
from affray.cli.output import force_option, json_option, print_json, print_notes
from affray.cli.stores import for_each, store_option
from affray.engine.telling.words import counted
from affray.events.errors import BadInput, quoted
from affray.events.lenient import convert
from affray.events.limits import Whole
from affray.events.stores import Filter, Listing, open_store, open_to_restore, whole
from affray.events.stores.base import unknown_fight
from affray.events.stores.sqlite import SQLiteStore
from affray.events.text import inert
from affray.hosting import Host, Result, Tombstone, backups, deleting, stored
from affray.hosting.results import note_read, results_after

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 24 * 3600, "w": 7 * 24 * 3600}


def filter_options(command: F) -> F:
    options = [
        click.option(
            "--label", "labels", metavar="NAME=VALUE", multiple=True, help="Has this label."
        ),
        click.option("--title", metavar="TEXT", help="Has exactly this title."),
        click.option("--ruleset", metavar="NAME", help="Is played by these rules."),
        click.option("--outcome", metavar="WORD", help="Is ongoing, won or a draw."),
        click.option("--winner", metavar="SIDE", help="Was won by this side."),
        click.option("--final/--not-final", default=None, help="Is final, or is not."),
        click.option(
            "--older-than", metavar="AGE", help="Unchanged for 90d, 12h, 30m or the like."
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def _filter(labels: list[str], older_than: str | None, **given: Any) -> Filter:
    table: dict[str, str] = {}
    for label in labels:
        name, equals, value = label.partition("=")
        if not equals or table.setdefault(name, value) != value:
            raise BadInput(f"write each label once, as NAME=VALUE; not {quoted(label)}", "--label")
    if older_than is not None:
        if not (age := re.fullmatch(r"([0-9]{1,9}) ?([smhdw])", older_than.strip())):
            raise BadInput("give a number and s, m, h, d or w, as in 90d", "--older-than")
        since = time.time() - int(age[1]) * _SECONDS[age[2]]
        given["updated_before"] = max(int(since * 1000), 0)
    return convert(given | {"labels": table}, Filter)


def _print_row(*cells: str) -> None:
    print(inert("  ".join(filter(None, cells))))


def _outcome(of: Listing | Result) -> str:
    return f"won by {of.winner}" if of.winner else of.outcome or "damaged"


def _labels(of: Listing | Result) -> str:
    return " ".join(f"{name}={value}" for name, value in of.labels.items())


def _tell(listing: Listing, as_json: bool) -> None:
    if as_json:
        return print_json(listing)
    when = listing.updated and datetime.fromtimestamp(listing.updated / 1000, UTC)
    return _print_row(
        listing.fight,
        f"{when:%Y-%m-%d %H:%M}Z" if when else "",
        listing.ruleset,
        _outcome(listing) + ", final" * listing.final,
        listing.title,
        _labels(listing),
    )


@click.command()
@store_option
@filter_options
@json_option
def fights(url: str, as_json: bool, **filters: Any) -> None:
    """List a store's fights, or those that match all that is given."""
    wanted = _filter(**filters)
    with open_store(url, create=False, or_copy=True) as store:
        for listing in stored.all_listings(store, wanted):
            _tell(listing, as_json)


@click.command()
@click.argument("names", metavar="FIGHT...", nargs=-1, required=True)
@store_option
@json_option
def finalize(names: list[str], url: str, as_json: bool) -> None:
    """Make ended fights final, and so add them to the results."""

    def make_final(fight: str) -> None:
        final = host.finalize(fight)
        print_json(final) if as_json else print(f"{final.fight} is final, at {final.head}")

    with open_store(url, create=False) as store, Host(store, timer=False) as host:
        for_each(names, make_final)


@click.command()
@store_option
@click.option(
    "--after", metavar="CURSOR", type=click.IntRange(0), default=0, help="Start after it."
)
@json_option
def results(url: str, after: int, as_json: bool) -> None:
    """List the final fights, in the order in which they became so."""
    after = convert(after, Whole, "--after")
    with open_store(url, create=False, or_copy=True) as store:
        cursor = after
        while page := results_after(store, cursor, stored.PAGE):
            for one in page:
                if as_json:
                    print_json(one)
                elif isinstance(one, Tombstone):
                    _print_row(str(one.cursor), one.fight, "deleted")
                else:
                    rounds = counted(one.rounds, "round")
                    _print_row(str(one.cursor), one.fight, _outcome(one), rounds, _labels(one))
            cursor = page[-1].cursor
        if as_json and after:  # a program that follows the feed, and not someone who looks at it
            note_read(store, after)


@click.command()
@click.argument("names", metavar="[FIGHT]...", nargs=-1)
@store_option
@filter_options
@click.option("--export", "folder", metavar="FOLDER", help="Write each log and its secrets first.")
@json_option
def delete(names: list[str], url: str, folder: str | None, as_json: bool, **filters: Any) -> None:
    """Erase fights for good: those named, or those that `affray fights` finds the same way.

    By --older-than alone, it takes only final fights. Unless it is named or picked by --label, a
    fight is kept until its result has been read by the program that follows the results.
    """
    wanted = _filter(**filters)
    if bool(names) == (wanted != Filter()):
        raise click.UsageError("either name the FIGHTs, or pick them, as with --label")

    def erase(fight: str) -> None:
        if deleting.delete_fight(store, fight, folder, only):
            print_json({"fight": fight}) if as_json else print(f"Deleted {fight}")
        elif names:  # otherwise it changed meanwhile, and no longer matches
            raise unknown_fight(fight)

    with open_store(url, create=False) as store:
        chosen, only = (names, None) if names else deleting.to_delete(store, wanted)
        if not chosen:
            which = "fight" if only == wanted else "final fight"
            print_notes(f"No {which} matches, so none was deleted.")
        try:
            for_each(dict.fromkeys(chosen), erase)
        finally:
            store.purge()


@click.command()
@click.argument("file")
@store_option
@force_option
def backup(file: str, url: str, force: bool) -> None:
    """Copy a whole store into a new SQLite FILE, while its game runs."""
    with open_store(url, create=False, or_copy=True) as store:
        backups.back_up(store, file, overwrite=force)
    print(f"Wrote {inert(file)}")


@click.command()
@click.argument("file")
@store_option
def restore(file: str, url: str) -> None:
    """Copy a backup into a new store of any kind. If it is stopped, run it again."""
    path = Path(file)
    source = whole(SQLiteStore.copy_to_read(path) or SQLiteStore(path, create=False))
    with source, open_to_restore(url) as target:
        backups.copy_store(source, target)
        print(f"Restored {inert(file)} into {inert(target.name)}")
