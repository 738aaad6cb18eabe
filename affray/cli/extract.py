"""`affray extract`."""

import sys
from pathlib import Path

import click

from affray.cli.options import check_distinct, read_rounds
from affray.cli.output import force_option
from affray.cli.progress import progress
from affray.events.errors import BadInput
from affray.events.files import write_whole
from affray.events.text import inert
from affray.regression.extract import extract as scenario_of
from affray.replays.logfiles import mode_for
from affray.replays.rerun.rereading import rereadable


@click.command()
@click.argument("log")
@click.option("--rounds", "--round", metavar="N-M", help="Only these rounds: 3, 3-5, 3- or -5.")
@click.option("-o", "--output", metavar="FILE", help="Write the scenario here, not to stdout.")
@force_option
def extract(log: str, rounds: str | None, output: str | None, force: bool) -> None:
    """Turn a log into a TOML scenario, with its dice, GM acts and `expect`.

    The scenario is played before it is written, and gives the log's rolls and results. Keep it
    where `affray test` or pytest will find it.
    """
    first, last = read_rounds(rounds)
    if output is not None:
        check_distinct(output, log)
        if Path(output).suffix.lower() in (".json", ".jsonl", ".yaml", ".yml"):
            raise BadInput("the scenario is written in TOML; name a .toml file", file=output)
    with progress("Extracting"), rereadable(log) as lines:
        text, mode = scenario_of(lines, first, last).encode(), mode_for(lines)
    if output is None:
        sys.stdout.buffer.write(text)  # TOML is UTF-8, whatever the terminal's encoding
    else:
        write_whole(output, [text], overwrite=force, mode=mode)
        print(f"Wrote {inert(output)}. `affray test` checks it, and `affray run` tells it.")
