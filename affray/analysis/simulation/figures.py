"""Counting trials in whole numbers, so that their order cannot matter, and what the counts say."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from math import sqrt
from typing import Any

from msgspec import Struct, field

from affray.engine.state import State
from affray.events.sheets import Sheet

_Z = 1.959963984540054  # 95% of a normal curve lies within this many deviations


class Estimate(Struct, frozen=True):
    """A figure, and its 95% confidence interval."""

    value: float
    low: float
    high: float


class Length(Struct, frozen=True):
    """In rounds. `counts` has how many trials took each number."""

    mean: Estimate
    median: int
    counts: dict[int, int]


class Fate(Struct, frozen=True):
    """In how many trials a combatant ended each way. To survive is to stand or to have fled."""

    side: str
    standing: int
    fled: int
    down: int
    survival: Estimate
    mean_hp: float


class Simulation(Struct, frozen=True):
    """`unfinished` draws reached the round limit. `first_wins` and `first_draw` number a trial."""

    wins: dict[str, int]
    draws: int
    trials: int
    seed: str
    changes: dict[str, Any]
    win_rates: dict[str, Estimate]
    draw_rate: Estimate
    unfinished: int
    rounds: Length
    combatants: dict[str, Fate]
    first_wins: dict[str, int]
    first_draw: int | None


class Count(Struct):
    """What a worker sends back. A draw's winner is None."""

    winners: Counter[str | None] = field(default_factory=Counter)
    lengths: Counter[int] = field(default_factory=Counter)
    statuses: Counter[tuple[str, str]] = field(default_factory=Counter)
    hp: Counter[str] = field(default_factory=Counter)
    firsts: dict[str | None, int] = {}
    unfinished: int = 0

    def record(self, number: int, state: State) -> None:
        assert state.ended
        self.winners[state.winner] += 1
        self.lengths[state.rounds] += 1
        self.firsts.setdefault(state.winner, number)
        self.unfinished += state.ended.why == "max_rounds"
        for who in state.combatants.values():
            self.statuses[who.id, who.status] += 1
            self.hp[who.id] += who.hp

    def add(self, later: "Count") -> None:
        self.winners.update(later.winners)
        self.lengths.update(later.lengths)
        self.statuses.update(later.statuses)
        self.hp.update(later.hp)
        self.firsts = later.firsts | self.firsts
        self.unfinished += later.unfinished


def summed_up(
    count: Count, roster: Sequence[Sheet], seed: str, changes: dict[str, Any]
) -> Simulation:
    trials = count.lengths.total()
    wins = {sheet.side: count.winners[sheet.side] for sheet in roster}
    fates = {}
    for sheet in roster:
        standing, fled, down = (count.statuses[sheet.id, s] for s in ("standing", "fled", "down"))
        survival = rate(standing + fled, trials)
        fates[sheet.id] = Fate(
            sheet.side, standing, fled, down, survival, count.hp[sheet.id] / trials
        )
    return Simulation(
        wins=wins,
        draws=count.winners[None],
        trials=trials,
        seed=seed,
        changes=changes,
        win_rates={side: rate(won, trials) for side, won in wins.items()},
        draw_rate=rate(count.winners[None], trials),
        unfinished=count.unfinished,
        rounds=_length(dict(sorted(count.lengths.items())), trials),
        combatants=fates,
        first_wins={side: count.firsts[side] for side in wins if side in count.firsts},
        first_draw=count.firsts.get(None),
    )


def rate(count: int, trials: int) -> Estimate:
    """With Wilson's interval, which holds near 0 and 1 too."""
    middle = (count + _Z**2 / 2) / (trials + _Z**2)
    reach = _Z * sqrt(count * (trials - count) / trials + _Z**2 / 4) / (trials + _Z**2)
    return Estimate(
        count / trials, middle - reach if count else 0.0, middle + reach if count < trials else 1.0
    )


def _length(counts: dict[int, int], trials: int) -> Length:
    mean = sum(rounds * count for rounds, count in counts.items()) / trials
    squares = sum((rounds - mean) ** 2 * count for rounds, count in counts.items())
    reach = _Z * sqrt(squares / max(trials - 1, 1) / trials)
    so_far = zip(counts, accumulate(counts.values()), strict=True)
    median = next(rounds for rounds, count in so_far if 2 * count >= trials)
    return Length(Estimate(mean, max(mean - reach, 1.0), mean + reach), median, counts)
