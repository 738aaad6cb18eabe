"""`affray run`: play a scenario, and tell the fight."""

from contextlib import suppress
from functools import partial

import click
from msgspec.structs import replace

from affray.cli.bots import bot_option, casting
from affray.cli.options import check_distinct
from affray.cli.output import Rows, force_option, json_option, print_json, print_notes
from affray.cli.progress import progress
from affray.cli.telling import tell
from affray.cli.variants import ruleset_option
from affray.engine.telling.words import counted
from affray.events.commands import Start
from affray.events.errors import AffrayError, BadInput
from affray.events.files import write_whole
from affray.events.limits import MAX_ROUNDS
from affray.events.log import LogReader
from affray.regression import run as running
from affray.regression.script import Script
from affray.replays.fight import Fight
from affray.replays.logfiles import begins_as_log, mode_for
from affray.scenarios import load_scenario
from affray.scenarios.samples import SAMPLES


@click.command("run", epilog=f"The samples are {', '.join(SAMPLES)}.")
@click.argument("source", metavar="SCENARIO", type=click.Path(readable=False))
@click.option("--seed", metavar="S", help="Roll from this seed, and not the scenario's.")
@ruleset_option
@click.option(
    "-o", "--output", metavar="LOG", type=click.Path(readable=False), help="Write the log."
)
@force_option
@click.option("--finish", is_flag=True, help="Let bots go on after the script.")
@bot_option
@json_option
def run(
    source: str,
    seed: str | None,
    ruleset: str | None,
    output: str | None,
    force: bool,
    finish: bool,
    bots: tuple[str, ...],
    as_json: bool,
) -> None:
    """Play SCENARIO, a TOML, JSON or YAML file or a sample's name, and tell the fight.

    Its `rounds` are played as written; with none, bots play the fight out. Where a figure differs
    from an `expect`, the arithmetic behind it is shown, and the exit status is 1. The numbers in
    the margin are lines of the log, for `affray explain`.
    """
    scenario = load_scenario(source, ruleset=ruleset)
    print_notes(*scenario.notes)
    if bots and scenario.rounds is not None and not finish:
        raise BadInput("this has a script, so no bot would play; add --finish", file=source)
    if output is not None:
        check_distinct(output, scenario.file)
    cast, script = casting(scenario, bots), Script(scenario, seed, finish)
    if output is not None:
        script.fight = _with_the_blind_of(output, script.fight)
    with progress("Playing", status=partial(_how_far, script.fight)):
        played = running.run_script(script, finish, cast)
    if output is not None:
        lines = played.fight.lines
        write_whole(output, lines, overwrite=force, mode=mode_for(lines))
    if as_json:
        print_json(played.fight.result())
        print_notes(*played.report())
    else:
        tell(played.fight.lines)
        _print_checks(played)
    if output is not None:
        print_notes(f"Wrote {output} ({counted(len(played.fight.lines), 'line')}).")
    if played.mismatches:
        raise click.exceptions.Exit(1)


def _with_the_blind_of(log: str, fight: Fight) -> Fight:
    """Reuse the random `blind` of an earlier run's log, so that heads already posted stay valid."""
    with suppress(AffrayError):
        start = fight.state.start
        if start.blind and begins_as_log(log):
            _, _, was = next(iter(LogReader(log)))
            if isinstance(was, Start) and was.blind and was == replace(start, blind=was.blind):
                return Fight.open(was)
    return fight


def _how_far(fight: Fight) -> str:
    last = fight.state.rules.max_rounds or MAX_ROUNDS
    return f"round {fight.state.round:,} of at most {last:,}, {counted(len(fight.lines), 'line')}"


def _print_checks(played: running.Run) -> None:
    rows = Rows(begun=True)
    rows.gap()
    if played.mismatches:
        first, *rest = played.report()
        rows.row((first, "bold red"))
        for line in rest:
            rows.row((line, ""))
    elif played.refusal:
        rows.row((f"Refused as expected ({played.refusal.code}): {played.refusal}", "green"))
    elif played.checked:
        rows.row(("Every figure is as expected.", "green"))
