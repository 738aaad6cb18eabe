"""Trials, and how they are shared out. Each has a seed of its own, whoever plays it."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from functools import partial
from itertools import islice
from typing import Annotated, Any

from msgspec import Meta

from affray.analysis.simulation.figures import Count, Simulation, summed_up
from affray.analysis.workers import Here
from affray.engine.bots import Bots, declare_ahead, play_out, play_table
from affray.engine.trials import Openings
from affray.events.commands import Start
from affray.events.errors import located
from affray.events.lenient import convert
from affray.replays.fight import Fight, fresh_seed
from affray.replays.revisions import Revision, revised_scenario
from affray.scenarios import Scenario, ScenarioSource, load_scenario, seed_text
from affray.scenarios.variants import Rules, Stats, flattened, variant

MAX_TRIALS = 1_000_000_000
_MOST_QUEUED = 4_000
_Trials = Annotated[int, Meta(ge=1, le=MAX_TRIALS)]


def simulate(
    scenario: ScenarioSource,
    trials: int = 1000,
    *,
    seed: str | int | None = None,
    rules: Rules = None,
    stats: Stats = None,
    bots: Bots = None,
    revision: Revision = None,
    ruleset: str | None = None,
    executor: Executor | None = None,
    progress: Callable[[int], object] | None = None,
) -> Simulation:
    """Let bots play a scenario from its start, without its script, in `executor` or else here.

    `rules` and `stats` change it, as in `stats={"ayla": {"ac": 16}}`. Runs with one seed share
    their dice, whatever is changed. `progress` is called with each number of trials done.
    `revision` is a number, or "latest", and `ruleset` takes the place of the scenario's.
    """
    played = variant(scenario_under(scenario, ruleset, revision), rules, stats)
    trials = convert(trials, _Trials, "trials")
    seed = seed_for(played, seed)
    start = Fight.start(played, seed=_trial_seed(seed, trials)).state.start
    play = partial(_play_batch, start, bots or played.casting(), seed)
    count, batches = Count(), _batches(trials, len(start.roster))
    with located(file=played.file):
        while some := list(islice(batches, _MOST_QUEUED)):
            for batch in (executor or Here()).map(play, some):
                count.add(batch)
                if progress:
                    progress(batch.lengths.total())
    changes: dict[str, Any] = {} if ruleset is None else {"ruleset": start.ruleset}
    changes |= {} if revision is None else {"revision": start.revision}
    return summed_up(count, start.roster, seed, changes | flattened(rules, stats))


def play_trial(
    scenario: ScenarioSource,
    number: int,
    *,
    seed: str | int,
    rules: Rules = None,
    stats: Stats = None,
    bots: Bots = None,
    revision: Revision = None,
    ruleset: str | None = None,
) -> Fight:
    """One trial of a simulation, counted from 1, as a whole fight with its log."""
    played = variant(scenario_under(scenario, ruleset, revision), rules, stats)
    number = convert(number, _Trials, "trial")
    fight = Fight.start(played, seed=_trial_seed(seed_text(seed), number))
    play_out(fight, bots or played.casting())
    return fight


def scenario_under(source: ScenarioSource, ruleset: str | None, revision: Revision) -> Scenario:
    is_so = isinstance(source, Scenario) and source.ruleset == ruleset
    return revised_scenario(load_scenario(source, ruleset=None if is_so else ruleset), revision)


def seed_for(scenario: Scenario, seed: str | int | None) -> str:
    """The one given, the scenario's, or a fresh one."""
    return seed_text(next(one for one in (seed, scenario.seed, fresh_seed()) if one is not None))


def _trial_seed(seed: str, number: int) -> str:
    return f"{seed}/{number}"


def _batches(trials: int, combatants: int) -> Iterator[range]:
    """So small that workers finish together and stop soon, and so large that traffic is nothing."""
    size = max(min(trials // 64, 400 // combatants), 1)
    return (range(first, min(first + size, trials + 1)) for first in range(1, trials + 1, size))


def _play_batch(start: Start, bots: Bots, seed: str, numbers: range) -> Count:
    openings, count = Openings(start, partial(declare_ahead, bots=bots)), Count()
    for number in numbers:
        table = openings.table(_trial_seed(seed, number))
        count.defaults |= play_table(table, bots)
        count.record(number, table.state)
    return count
