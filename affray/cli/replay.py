"""`affray replay`: tell a fight from its log, or make a page of it."""

from pathlib import Path

import click

from affray.cli.options import check_distinct, read_rounds
from affray.cli.output import force_option, json_option, print_json, print_notes
from affray.cli.progress import progress
from affray.cli.telling import tell
from affray.events.commands import Act
from affray.events.errors import BadInput, UnsoundLog, located
from affray.events.files import write_whole
from affray.events.log import LogSource
from affray.replays import folding, posts
from affray.replays.explain.branches import beside_parent
from affray.replays.logfiles import mode_for
from affray.replays.standing import round_opened

CHAT_LIMIT = 2000


@click.command("replay")
@click.argument("log", type=click.Path(readable=False))
@click.option(
    "--round", "last_round", metavar="N", type=click.IntRange(0), help="Stop after round N."
)
@click.option("--line", "last_line", metavar="N", type=click.IntRange(1), help="Stop after line N.")
@click.option("--every-line", is_flag=True, help="Tell each miss and repeated plan on its own.")
@click.option(
    "--html",
    metavar="FILE",
    type=click.Path(readable=False),
    help="Write a page to send to others.",
)
@click.option(
    "--parent",
    metavar="LOG",
    type=click.Path(readable=False),
    help="For a what-if, the log that it branched from, to check what it says of that.",
)
@click.option(
    "--as",
    "side",
    metavar="SIDE",
    help="Only what this side, or a spectator, may know. With gm, everything.",
)
@click.option("--rounds", metavar="N-M", help="Only these, for play by post: 3, 3-5, 3- or -5.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["markdown", "text"]),
    help="Print rounds to paste into a chat, with the head to keep.",
)
@click.option(
    "--split",
    metavar="[SIZE]",
    type=click.IntRange(200),
    is_flag=False,
    flag_value=CHAT_LIMIT,
    help=f"Split them into messages of {CHAT_LIMIT:,} characters, or of SIZE.",
)
@force_option
@json_option
def replay(
    log: str,
    last_round: int | None,
    last_line: int | None,
    every_line: bool,
    html: str | None,
    parent: str | None,
    side: str | None,
    rounds: str | None,
    form: posts.Format | None,
    split: int | None,
    force: bool,
    as_json: bool,
) -> None:
    """Check the hash chain of LOG, and tell its fight.

    No rule is played: `affray audit` does that. The numbers in the margin are lines of the log, for
    `affray explain`. Of a round that was rewound, --round means the last playing. While a fight
    with secrets or a seed goes on, a post or a page is a spectator's, unless --as says otherwise.
    """
    is_post = (rounds, form, split) != (None, None, None)
    if [last_round, last_line, html].count(None) < 2:
        raise click.UsageError("give only one of --round, --line and --html")
    if is_post and (last_round, last_line, html, parent) != (None, None, None, None):
        raise click.UsageError(
            "--rounds, --format and --split do not go with --round, --line, --html or --parent"
        )
    if every_line and (is_post or html is not None or as_json):
        raise click.UsageError("--every-line does not go with a post, --html or --json")
    source: LogSource = log
    damage = None
    with located(file=log):
        if is_post or (last_round, last_line, html, parent, side) != (None,) * 5:
            source = _rereadable(log)
        if is_post or html is not None or side is not None:
            source = _for_sending(source, side)
        if is_post:
            _post(source, rounds, form or "text", split, as_json)
            return
        if html is not None:
            _write_page(source, log, html, parent, force)
        elif last_round is not None or last_line is not None:
            with progress("Reading"):
                last_line, damage = _stop(source, last_round, last_line)
        if as_json:
            with progress("Reading"):
                result = _result(source, last_line)
            print_json(result)
        elif html is None:
            tell(source, last_line, _beside_parent(source, parent), every_line=every_line)
        if damage:
            raise damage


def _post(
    source: LogSource, rounds: str | None, form: posts.Format, split: int | None, as_json: bool
) -> None:
    first, last = read_rounds(rounds)
    lines = [line for _, line, _ in folding.read_log(source)]
    messages = posts.messages(lines, first, last, form, split)
    if as_json:
        print_json({"messages": messages})
        return
    for number, message in enumerate(messages, 1):
        if number > 1:
            print(f"\n--- message {number} of {len(messages)} ---")
        print(message)


def _for_sending(source: LogSource, side: str | None) -> LogSource:
    known = posts.for_sending(source, side)
    if side is None and known is not source:
        print_notes("This is a spectator's view. For another, add --as SIDE or --as gm.")
    return known


def _rereadable(log: str) -> LogSource:
    """The lines of a pipe, which can be read only once, or else the file."""
    return [line for _, line, _ in folding.read_log(log)] if Path(log).is_fifo() else log


def _beside_parent(source: LogSource, parent: str | None) -> list[str]:
    is_pipe = isinstance(source, str) and not Path(source).is_file()
    return [] if is_pipe else beside_parent(source, parent)


def _write_page(source: LogSource, log: str, html: str, parent: str | None, force: bool) -> None:
    from affray.replays.page import page_chunks

    check_distinct(html, log, parent)
    with progress("Making the page"):
        mode = mode_for(source)
        write_whole(html, page_chunks(source, parent), overwrite=force, mode=mode)
    print_notes(f"Wrote {html}. It opens in any browser, offline.")


def _result(source: LogSource, last_line: int | None) -> object:
    if last_line is None:
        return folding.replay(source).result()
    return next(state for line, _, state in folding.states(source) if line == last_line).result()


def _stop(
    source: LogSource, last_round: int | None, last_line: int | None
) -> tuple[int, UnsoundLog | None]:
    """The last line to tell, and any damage beyond it, to be reported after the telling."""
    stop, line, playing, latest, damage = 0, 0, 0, 0, None
    try:
        for line, _, event in folding.read_log(source):
            if isinstance(event, Act) and event.rewind:
                playing = -1
            if playing == last_round or (last_line is not None and line <= last_line):
                stop = line
            if opened := round_opened(event):
                playing, latest = opened, max(latest, opened)
                stop = line if playing == last_round else stop
    except UnsoundLog as error:
        if not stop or (last_line is None and playing == last_round) or line < (last_line or 0):
            raise
        damage = error
    if last_round is not None and last_round > latest:
        raise BadInput(f"there is no round {last_round}; give one from 0 to {latest:,}")
    if last_line is not None and not (stop and last_line <= line):
        raise BadInput(f"there is no line {last_line}; give one from 1 to {line:,}")
    return stop, damage
