"""`affray simulate`: play a scenario many times, and count the results."""

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from affray.analysis import simulation
from affray.analysis.simulation import Estimate, Simulation, export
from affray.analysis.simulation.trials import MAX_TRIALS, seed_for
from affray.analysis.workers import executor
from affray.cli.bots import bot_option, casting
from affray.cli.figures import bar, percent, print_table, say
from affray.cli.output import force_option, json_option, print_json
from affray.cli.paths import check_distinct
from affray.cli.progress import progress
from affray.cli.variants import parse_changes, revision_option, rule_option, stat_option
from affray.cli.workers import worker_options
from affray.events.errors import BadInput, quoted
from affray.events.files import using, write_whole
from affray.events.text import inert
from affray.replays.revisions import read_revision, revised_scenario
from affray.replays.story import ending
from affray.replays.story.words import counted, listed
from affray.scenarios import Scenario
from affray.scenarios.variants import flattened, variant

_MOST_STEPS = 200
_RANGE = re.compile(r"([+-]?[0-9]{1,9}) *\.\. *([+-]?[0-9]{1,9})(?: *: *([1-9][0-9]{0,8}))?")

Step = dict[str, Any]  # the `rules`, `stats`, `bots` and `revision` of one simulation


@click.command("simulate")
@click.argument("source", metavar="SCENARIO")
@click.option(
    "-n",
    "--trials",
    metavar="N",
    type=click.IntRange(1, MAX_TRIALS),
    default=1000,
    help="How many fights to play. By default 1,000.",
)
@click.option("--seed", metavar="S", help="By default the scenario's, or a fresh one.")
@revision_option
@rule_option
@stat_option
@click.option(
    "--sweep",
    "sweeps",
    metavar="NAME=VALUES",
    multiple=True,
    help="Simulate each value of WHO.STAT or rules.OPTION, on the same dice.",
)
@bot_option
@click.option("--csv", "table", metavar="FILE", help="Write the figures as a table.")
@click.option("--plot", metavar="FILE", help="Draw them, as PNG, SVG or PDF.")
@click.option("--trial", metavar="N", type=click.IntRange(1), help="Play only this trial.")
@click.option("-o", "--output", metavar="LOG", help="With --trial, write its log.")
@force_option
@worker_options
@json_option
def simulate(
    source: str,
    trials: int,
    seed: str | None,
    revision: str | None,
    rules: tuple[str, ...],
    stats: tuple[tuple[str, str], ...],
    sweeps: tuple[str, ...],
    bots: tuple[str, ...],
    table: str | None,
    plot: str | None,
    trial: int | None,
    output: str | None,
    force: bool,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Let bots play SCENARIO many times from its start, and count the results.

    The figures follow from the seed, whichever workers play the trials. A script is not played.

    \b
      affray simulate spear-wall -n 10000
      affray simulate spear-wall --sweep rioter.count=2..10:2 --plot mob.png
      affray simulate spear-wall --sweep rules.criticals=false,true
      affray simulate spear-wall --trial 12 -o trial.jsonl
    """
    if len(sweeps) > 1:
        raise click.UsageError("sweep one thing at a time; --rule and --stat change others")
    if (trial is None and output is not None) or (trial and (sweeps or table or plot)):
        raise click.UsageError("-o needs --trial, which goes without --sweep, --csv and --plot")
    scenario = revised_scenario(source, wanted := read_revision(revision))
    swept, steps = _steps(rules, stats, *sweeps)
    for step in steps:  # a mistake is better found before the long wait
        step["bots"] = casting(variant(scenario, **step), bots)
        step["revision"] = wanted
    kind = "" if plot is None else export.plot_format(plot)
    _check_outputs([path for path in (table, plot) if path is not None], scenario, force)
    if trial:
        _one_trial(scenario, trial, seed, steps[0], output, force, as_json)
        return
    seed = seed_for(scenario, seed)
    with executor(jobs, scheduler) as pool, progress("Playing", trials * len(steps)) as advance:
        runs = [
            simulation.simulate(
                scenario, trials, seed=seed, executor=pool, progress=advance, **step
            )
            for step in steps
        ]
    if as_json:
        for run in runs:
            print_json(run)
    else:
        _show(runs, swept, scripted=bool(scenario.rounds))
    if table is not None:
        _write(table, [export.csv_of(runs)], force)
    if plot is not None:
        _write(plot, [export.plot_of(runs, swept, kind)], force)


def _steps(
    rules: Sequence[str], stats: Sequence[tuple[str, str]], sweep: str | None = None
) -> tuple[str, list[Step]]:
    """The name that is swept, if any, and the changes for each of its values."""
    if sweep is None:
        return "", [parse_changes(rules, stats)]
    name, _, written = (part.strip() for part in sweep.rpartition("="))
    who, _, stat = name.rpartition(".")
    if not (who and stat and written):
        problem = f"write {quoted(sweep)} like ayla.ac=12..18 or rules.criticals=false,true"
        raise BadInput(problem, "--sweep")
    if name.startswith("rules."):
        option = name.removeprefix("rules.")
        steps = [parse_changes([*rules, f"{option}={value}"], stats) for value in _values(written)]
    else:
        steps = [
            parse_changes(rules, [*stats, (who, f"{stat}={value}")]) for value in _values(written)
        ]
    added = flattened(**steps[0]).keys() - flattened(**parse_changes(rules, stats)).keys()
    if not all(len(added) == 1 and added <= flattened(**one).keys() for one in steps):
        raise BadInput("give plain values, with commas between them", "--sweep")
    return added.pop(), steps


def _values(written: str) -> list[object]:
    values: list[object] = []
    for part in map(str.strip, written.split(",")):
        if found := _RANGE.fullmatch(part):
            first, last, stride = int(found[1]), int(found[2]), int(found[3] or 1)
            way = 1 if first <= last else -1
            values += range(first, last + way, stride * way)[: _MOST_STEPS + 1]
        elif not part or ".." in part:
            raise BadInput(f"{quoted(part)} is no value or range, such as 12..18:2", "--sweep")
        else:
            values.append(part)
    if len(values) > _MOST_STEPS:
        raise BadInput(
            f"the limit is {_MOST_STEPS} values; take larger steps, as in 10..900:50", "--sweep"
        )
    return values


def _check_outputs(paths: Sequence[str], scenario: Scenario, force: bool) -> None:
    for path in paths:
        check_distinct(path, scenario.file)
        with using(path):
            Path(path).parent.stat()
            if Path(path).exists() and not force:
                raise BadInput("this file exists; name another, or replace it with --force")
    if len(set(map(os.path.realpath, paths))) < len(paths):
        raise BadInput("the table and the plot need a file each", file=paths[0])


def _write(path: str, chunks: Sequence[bytes], force: bool) -> None:
    write_whole(path, chunks, overwrite=force)
    sys.stdout.flush()
    print(f"Wrote {inert(path)}.", file=sys.stderr)


def _one_trial(
    scenario: Scenario,
    number: int,
    seed: str | None,
    step: Step,
    output: str | None,
    force: bool,
    as_json: bool,
) -> None:
    if (known := scenario.seed if seed is None else seed) is None:
        raise BadInput("give the --seed that the simulation printed", "--trial")
    with progress("Playing"):
        fight = simulation.play_trial(scenario, number, seed=known, **step)
    if as_json:
        print_json(fight.result())
    else:
        say(f"Trial {number:,} of seed {known}: {ending(fight.state)}")
    if output is not None:
        check_distinct(output, scenario.file)
        _write(output, fight.lines, force)


def _interval(found: Estimate) -> str:
    return f"{percent(found.low)} to {percent(found.high)}"


def _written(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _show(runs: Sequence[Simulation], swept: str, scripted: bool) -> None:
    first = runs[0]
    fixed = [
        f"{name} = {_written(value)}" for name, value in first.changes.items() if name != swept
    ]
    heading = f"{counted(first.trials, 'trial')}{' each' if swept else ''}, from seed {first.seed}"
    say(heading + (f", with {listed(fixed)}" if fixed else ""), "bold")
    if scripted:
        say("Bots play from the start, without the script.")
    say()
    if swept:
        _show_sweep(runs, swept)
    else:
        _show_run(first)


def _show_run(run: Simulation) -> None:
    ends = [
        (f"won by {side}", won, run.win_rates[side], run.first_wins.get(side))
        for side, won in run.wins.items()
    ]
    rows = [("", "trials", "rate", "95% interval", "first in trial", "")]
    for end, count, rate, first in [*ends, ("draw", run.draws, run.draw_rate, run.first_draw)]:
        rows.append(
            (
                end,
                f"{count:,}",
                percent(rate.value),
                _interval(rate),
                str(first or ""),
                bar(rate.value),
            )
        )
    print_table(rows, "<>>>><")
    say()
    mean, counts = run.rounds.mean, run.rounds.counts
    # One trial has no spread to go by.
    interval = f" ({mean.low:.2f} to {mean.high:.2f})" if run.trials > 1 else ""
    say(
        f"A fight lasts {mean.value:.2f} rounds on average{interval}. "
        f"The median is {run.rounds.median:,}, and the longest took {max(counts):,}."
    )
    if run.unfinished:
        say(f"The round limit ended {counted(run.unfinished, 'trial')} in a draw.")
    say()
    rows = [("", "side", "survives", "95% interval", "flees", "mean hp")]
    for who, fate in run.combatants.items():
        survival = percent(fate.survival.value), _interval(fate.survival)
        rows.append(
            (who, fate.side, *survival, percent(fate.fled / run.trials), f"{fate.mean_hp:.1f}")
        )
    print_table(rows, "<<>>>>")


def _show_sweep(runs: Sequence[Simulation], swept: str) -> None:
    rows = [(swept, *(f"won by {side}" for side in runs[0].wins), "draw", "rounds")]
    for run in runs:
        rates = (f"{percent(e.value)} ({_interval(e)})" for e in run.win_rates.values())
        rest = percent(run.draw_rate.value), f"{run.rounds.mean.value:.2f}"
        rows.append((_written(run.changes[swept]), *rates, *rest))
    print_table(rows, ">" * len(rows[0]))
    say()
    say("In brackets are 95% intervals. --csv and --json have each combatant's survival.")
