"""`affray export` and `affray import`."""

import os
import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NoReturn

import click

from affray.cli.output import force_option, json_option, print_error, print_json, print_notes
from affray.events.errors import BadInput, Refused, UnsoundLog, located
from affray.events.files import read_text, using, write_whole
from affray.events.limits import MAX_LOG_BYTES
from affray.events.log import split_torn
from affray.events.stores import DEFAULT_STORE, Conflict, Filter, ManagedStore, Store, open_store
from affray.events.stores.base import file_stem
from affray.events.text import inert
from affray.hosting.answers import Tokens
from affray.hosting.moving import entry_to_import, export_fight, store_import
from affray.hosting.stored import all_listings

store_option = click.option(
    "--store",
    "url",
    metavar="URL",
    default=DEFAULT_STORE,
    envvar="AFFRAY_STORE",
    show_default=True,
    show_envvar=True,
    help="memory:, file:FOLDER, sqlite:FILE or postgresql://…",
)


@click.command()
@click.argument("fight", required=False)
@store_option
@click.option("--all", "everything", is_flag=True, help="Write every fight into the folder -o.")
@click.option("-o", "--output", metavar="PATH", help="Write the log here, not to stdout.")
@click.option("--private", metavar="FILE", help="Also write its secrets, to play on elsewhere.")
@force_option
@json_option
def export(
    fight: str | None,
    url: str,
    everything: bool,
    output: str | None,
    private: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Write a stored fight's whole log, hidden declarations included. With no FIGHT, list them."""
    if everything and (fight or private or not output):
        raise click.UsageError("--all goes with -o FOLDER, and with no FIGHT or --private")
    if not (fight or everything) and (output or private):
        raise click.UsageError("name the FIGHT to write, or give --all")
    if output and private and os.path.realpath(output) == os.path.realpath(private):
        raise click.UsageError("the log and the private file need different names")
    with open_store(url, create=False, or_copy=True) as store:
        if fight:
            _write(store, fight, output, private, force, as_json)
        elif output:
            _write_all(store, output, force, as_json)
        else:
            for listing in all_listings(store, Filter()):
                if as_json:
                    print_json(listing)
                else:
                    print(f"{listing.fight}  {'ended' if listing.ended else 'ongoing'}")


def _write(
    store: Store, fight: str, output: str | None, private: str | None, force: bool, as_json: bool
) -> None:
    lines, secrets = export_fight(store, fight)
    for path in filter(None, (output, private)):
        store.check_outside(path)
    if private is not None:
        write_whole(private, [secrets], overwrite=force, mode=0o600)
    if output is None:
        sys.stdout.buffer.writelines(lines)
        return
    write_whole(output, lines, overwrite=force, mode=0o600)
    if as_json:
        print_json({"fight": fight, "file": output, "length": len(lines)})
    else:
        print(f"Wrote {inert(output)}: {len(lines):,} events")


def _write_all(store: ManagedStore, folder: str, force: bool, as_json: bool) -> None:
    with using(folder):
        Path(folder).mkdir(exist_ok=True)

    def write(fight: str) -> None:
        _write(store, fight, str(Path(folder, f"{file_stem(fight)}.jsonl")), None, force, as_json)

    for_each((listing.fight for listing in all_listings(store, Filter())), write)


@click.command("import")
@click.argument("logs", metavar="LOG...", nargs=-1, required=True)
@store_option
@click.option("--id", "fight", default="", help="Store it under this id, not its own.")
@click.option("--private", metavar="FILE", help="Its secrets. By default, NAME.private beside it.")
@click.option("--drop-torn", is_flag=True, help="Leave out a last line that a crash cut short.")
@json_option
def import_(
    logs: list[str], url: str, fight: str, private: str | None, drop_torn: bool, as_json: bool
) -> None:
    """Audit logs and store them. A stored fight is never replaced."""
    if len(logs) > 1 and (fight or private):
        raise click.UsageError("--id and --private go with one LOG")
    status, store = 0, None
    with ExitStack() as stack:
        for log in logs:
            try:
                with located(file=log):
                    source = _without_torn(log) if drop_torn else log
                    name, entry, tokens = entry_to_import(source, fight, _secrets(log, private))
            except (BadInput, UnsoundLog) as error:
                if isinstance(error, UnsoundLog) and not drop_torn and _is_torn_at(log, error.line):
                    error.problem += "; --drop-torn leaves it out"
                status = max(status, _reported(error))
                continue
            if store is None:  # only now, so that an import that fails leaves no new store behind
                store = stack.enter_context(open_store(url))
            try:
                with located(file=log):
                    store_import(store, name, entry)
            except Conflict as error:
                status = _reported(BadInput(f"{error}; give another --id", file=log))
            except BadInput as error:
                status = _reported(error)
            else:
                _tell_imported(log, name, tokens, as_json)
    sys.exit(status)


def _secrets(log: str, private: str | None) -> bytes | None:
    """From --private, or else from where `delete --export` puts them."""
    beside = str(Path(log).parent / f"{Path(log).stem}.private")
    if private is None and not os.path.isfile(beside):  # noqa: PTH113  (it never raises)
        return None
    return read_text(beside if private is None else private, MAX_LOG_BYTES >> 5).encode()


def _is_torn_at(log: str, line: int) -> bool:
    if not Path(log).is_file():  # a pipe cannot be read again
        return False
    with suppress(BadInput, UnsoundLog):
        lines, torn = split_torn(log)
        return bool(torn) and line == len(lines) + 1
    return False


def _without_torn(log: str) -> list[bytes]:
    lines, torn = split_torn(log)
    if torn:
        print_notes(f"Warning: {log}: its last line is cut short, and left out.")
    return lines


def _tell_imported(log: str, name: str, tokens: Tokens | None, as_json: bool) -> None:
    if as_json:
        print_json(tokens or {"fight": name})
    elif tokens:
        print(f"Stored {inert(log)} as {name}. Its tokens are shown only now:")
        seats = [(f"seat {seat}", token) for seat, token in tokens.seats.items()]
        for who, token in ("gm", tokens.gm), ("spectator", tokens.spectator), *seats:
            print(f"  {token}  {inert(who)}")
    else:
        print(f"Stored {inert(log)} as {name}. Its tokens still work.")


def for_each(fights: Iterable[str], act: Callable[[str], None]) -> NoReturn:
    """Go on past a fight that is refused or damaged, and exit with the worst status."""
    status = 0
    for fight in fights:
        try:
            act(fight)
        except (BadInput, Refused, UnsoundLog) as error:
            status = max(status, _reported(error, fight))
    sys.exit(status)


def _reported(error: Exception, about: str = "") -> int:
    """Say what is wrong with one of several files or fights, and give the exit status for it."""
    print_error(f"{about}: {error}" if about else error)
    return 1 if isinstance(error, UnsoundLog) else 2
