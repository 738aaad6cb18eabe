"""`affray simulate`: play a scenario many times, and count the results."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from affray.analysis import simulation
from affray.analysis.simulation import Simulation, export
from affray.analysis.simulation.trials import MAX_TRIALS, scenario_under, seed_for
from affray.analysis.workers import executor
from affray.cli.bots import bot_option, casting
from affray.cli.options import check_distinct, worker_options
from affray.cli.output import force_option, json_option, print_json, print_notes, say
from affray.cli.progress import progress
from affray.cli.simulation_tables import show, show_balance
from affray.cli.sweeps import joined, read_balance, read_share, read_sweep
from affray.cli.variants import (
    pack_option,
    parse_changes,
    revision_option,
    rule_option,
    ruleset_option,
    stat_option,
    with_pack,
)
from affray.engine.commands.opening import opening
from affray.engine.telling.words import counted
from affray.events.errors import BadInput
from affray.events.files import using, write_whole
from affray.events.lenient import loose
from affray.replays.logfiles import mode_for
from affray.replays.revisions import Revision, read_revision
from affray.replays.story import ending
from affray.replays.whatif.changes import written
from affray.scenarios import Scenario
from affray.scenarios.variants import Setting, variant

Step = dict[str, Any]  # the arguments of one simulation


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
@ruleset_option
@revision_option
@rule_option
@pack_option
@stat_option
@click.option(
    "--sweep",
    "sweeps",
    metavar="NAME=VALUES",
    multiple=True,
    help="Simulate each value of WHO.STAT, rules.OPTION or ruleset, on the same dice.",
)
@click.option(
    "--balance",
    "balanced",
    metavar="NAME[=LOW..HIGH]",
    help="Find the value of WHO.STAT or rules.OPTION at which a side wins a share of the fights.",
)
@click.option("--share", metavar="P", help="With --balance, such as 75%. By default half.")
@click.option("--side", metavar="SIDE", help="With --balance, whose share. By default the first.")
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
    ruleset: str | None,
    revision: str | None,
    rules: tuple[str, ...],
    pack: str | None,
    stats: tuple[tuple[str, str], ...],
    sweeps: tuple[str, ...],
    balanced: str | None,
    share: str | None,
    side: str | None,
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
      affray simulate spear-wall --sweep rules.walking=false,true
      affray simulate crypt --sweep rules.abilities.sleep.range=30,90
      affray simulate crypt --balance goblin.count
      affray simulate spear-wall --trial 12 -o trial.jsonl
    """
    if len(sweeps) > 1:
        raise click.UsageError("sweep one thing at a time; --rule and --stat change others")
    if (trial is None and output is not None) or (trial and (sweeps or table or plot)):
        raise click.UsageError("-o needs --trial, which goes without --sweep, --csv and --plot")
    if balanced is None and (share is not None or side is not None):
        raise click.UsageError("--share and --side go with --balance")
    if balanced is not None and (sweeps or trial or table or plot):
        raise click.UsageError("--balance goes without --sweep, --trial, --csv and --plot")
    wanted, base = read_revision(revision), parse_changes(rules, stats)
    if pack is not None:
        start = opening(*scenario_under(source, ruleset, wanted).setup, dice=())
        base["rules"] = with_pack(base["rules"], pack, start)
    swept, varied = _steps(source, base, ruleset, wanted, *sweeps)
    steps: list[Step] = [  # a mistake is better found before the long wait
        step
        | {"scenario": one, "bots": casting(variant(one, **step), bots)}
        | {"revision": wanted, "ruleset": ruleset and one.ruleset}
        for _, one, step in varied
    ]
    scenario = varied[0][1]
    print_notes(*scenario.notes)
    kind = "" if plot is None else export.plot_format(plot)
    _check_outputs([path for path in (table, plot) if path is not None], scenario, force)
    if trial:
        _one_trial(trial, seed, steps[0], output, force, as_json)
        return
    seed = seed_for(scenario, seed)
    if balanced is not None:
        name, within = read_balance(balanced)
        goal: Step = {
            "name": name,
            "within": within,
            "share": read_share(share or "50%"),
            "side": side,
        }
        with executor(jobs, scheduler) as pool:
            _balance(as_json, trials=trials, seed=seed, executor=pool, **goal, **steps[0])
        return
    with executor(jobs, scheduler) as pool, progress("Playing", trials * len(steps)) as advance:
        runs = [
            simulation.simulate(trials=trials, seed=seed, executor=pool, progress=advance, **step)
            for step in steps
        ]
    if swept:
        runs = [_labelled(run, swept, one[0]) for run, one in zip(runs, varied, strict=True)]
    if as_json:
        for run in runs:
            print_json(run)
    else:
        show(runs, swept, scripted=bool(scenario.rounds))
    if table is not None:
        _write(table, [export.csv_of(runs)], force)
    if plot is not None:
        _write(plot, [export.plot_of(runs, swept, kind)], force)


def _balance(as_json: bool, **search: Any) -> None:
    played: list[int] = []
    with progress("Playing", status=lambda: counted(sum(played), "trial")):
        found = simulation.balance(progress=played.append, **search)
    if as_json:
        print_json(found)
    else:
        show_balance(found, {one.id: one.name for one in search["scenario"].combatants})
    raise click.exceptions.Exit(0 if found.reached else 1)


def _steps(
    source: str, base: Step, ruleset: str | None, revision: Revision, sweep: str | None = None
) -> tuple[str, list[tuple[Any, Scenario, Step]]]:
    """The name that is swept, if any, and each of its values with its scenario and changes."""
    name, values = ("", [None]) if sweep is None else read_sweep(sweep)
    if loose(name) == "ruleset":
        if ruleset is not None:
            raise click.UsageError("give --ruleset or sweep it, not both")
        each = [scenario_under(source, str(value), revision) for value in values]
        return "ruleset", [(one.ruleset, one, base) for one in each]
    scenario = scenario_under(source, ruleset, revision)
    if not name:
        return "", [(None, scenario, base)]
    setting = Setting.find(scenario, name)
    steps = [(value, scenario, joined(base, setting.changes(value), name)) for value in values]
    return setting.name, steps


def _labelled(run: Simulation, swept: str, value: Any) -> Simulation:
    """A table that is swept is one change, whatever keys it has."""
    others = {key: old for key, old in run.changes.items() if not key.startswith(f"{swept}.")}
    label = written(value) if isinstance(value, dict | list) else value
    return replace(run, changes=others | {swept: "as written" if value == {} else label})


def _check_outputs(paths: Sequence[str], scenario: Scenario, force: bool) -> None:
    for path in paths:
        check_distinct(path, scenario.file)
        with using(path):
            Path(path).parent.stat()
            if Path(path).exists() and not force:
                raise BadInput("this file exists; name another, or replace it with --force")
    if len(set(map(os.path.realpath, paths))) < len(paths):
        raise BadInput("the table and the plot need a file each", file=paths[0])


def _write(path: str, chunks: Sequence[bytes], force: bool, mode: int = 0o666) -> None:
    write_whole(path, chunks, overwrite=force, mode=mode)
    print_notes(f"Wrote {path}.")


def _one_trial(
    number: int,
    seed: str | None,
    step: Step,
    output: str | None,
    force: bool,
    as_json: bool,
) -> None:
    scenario: Scenario = step["scenario"]
    if (known := scenario.seed if seed is None else seed) is None:
        raise BadInput("give the --seed that the simulation printed", "--trial")
    with progress("Playing"):
        fight = simulation.play_trial(number=number, seed=known, **step)
    if as_json:
        print_json(fight.result())
    else:
        say(f"Trial {number:,} of seed {known}: {ending(fight.state)}")
    if output is not None:
        check_distinct(output, scenario.file)
        _write(output, fight.lines, force, mode_for(fight.lines))
