"""A simulation's results. Trials are counted in whole numbers, so their order cannot matter."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate
from math import sqrt
from typing import Any

from msgspec import Struct, field

from affray.engine.bots import Default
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
    deviation: Estimate


class Margin(Struct, frozen=True):
    """How far ahead the first `side` ends, from -100 to 100, and how much that varies.

    A trial's margin is the percentage of that side's hit points that is left standing, less the
    same for all the others together. `swing` is its standard deviation.
    """

    side: str
    mean: Estimate
    swing: Estimate


class Fate(Struct, frozen=True):
    """In how many trials a combatant ended each way. To survive is to stand or to have fled."""

    side: str
    standing: int
    fled: int
    down: int
    survival: Estimate
    mean_hp: float
    name: str


class Simulation(Struct, frozen=True):
    """`unfinished` draws reached the round limit. `first_wins` and `first_draw` number a trial.

    `defaults` has the choices whose default a bot took without weighing it, as the odds list them.
    """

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
    margin: Margin
    defaults: tuple[dict[str, str], ...] = ()


class Count(Struct):
    """What a worker sends back. A draw's winner is None."""

    winners: Counter[str | None] = field(default_factory=Counter)
    lengths: Counter[int] = field(default_factory=Counter)
    statuses: Counter[tuple[str, str]] = field(default_factory=Counter)
    hp: Counter[str] = field(default_factory=Counter)
    margins: Counter[int] = field(default_factory=Counter)
    firsts: dict[str | None, int] = {}
    unfinished: int = 0
    defaults: set[Default] = set()

    def record(self, number: int, state: State) -> None:
        assert state.ended
        self.winners[state.winner] += 1
        self.lengths[state.rounds] += 1
        self.firsts.setdefault(state.winner, number)
        self.unfinished += state.ended.why == "max_rounds"
        first, left, whole = state.start.roster[0].side, [0, 0], [0, 0]
        for sheet in state.start.roster:
            if not (who := state.combatants.get(sheet.id)):  # it never left the reserve
                self.statuses[sheet.id, "standing"] += 1
                self.hp[sheet.id] += sheet.hp
                continue
            self.statuses[who.id, who.status] += 1
            self.hp[who.id] += who.hp
            left[who.side != first] += who.hp if who.stands else 0
            whole[who.side != first] += sheet.max_hp or sheet.hp
        self.margins[round(100 * (left[0] / (whole[0] or 1) - left[1] / (whole[1] or 1)))] += 1

    def add(self, later: "Count") -> None:
        self.winners.update(later.winners)
        self.lengths.update(later.lengths)
        self.statuses.update(later.statuses)
        self.hp.update(later.hp)
        self.margins.update(later.margins)
        self.firsts = later.firsts | self.firsts
        self.unfinished += later.unfinished
        self.defaults |= later.defaults


def summed_up(
    count: Count, roster: Sequence[Sheet], seed: str, changes: dict[str, Any]
) -> Simulation:
    trials = count.lengths.total()
    wins = {sheet.side: count.winners[sheet.side] for sheet in roster}
    fates = {}
    for sheet in roster:
        standing, fled, down = (count.statuses[sheet.id, s] for s in ("standing", "fled", "down"))
        survival = rate(standing + fled, trials)
        mean_hp, name = count.hp[sheet.id] / trials, sheet.name or sheet.id
        fates[sheet.id] = Fate(sheet.side, standing, fled, down, survival, mean_hp, name)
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
        margin=Margin(roster[0].side, *spread(count.margins)),
        defaults=tuple(
            {"who": who, "choice": choice, "answer": answer}
            for who, choice, answer in sorted(count.defaults)
        ),
    )


def rate(count: int, trials: int) -> Estimate:
    """With Wilson's interval, which holds near 0 and 1 too."""
    middle = (count + _Z**2 / 2) / (trials + _Z**2)
    reach = _Z * sqrt(count * (trials - count) / trials + _Z**2 / 4) / (trials + _Z**2)
    return Estimate(
        count / trials, middle - reach if count else 0.0, middle + reach if count < trials else 1.0
    )


def spread(counts: Mapping[int, int]) -> tuple[Estimate, Estimate]:
    """The mean and the standard deviation of values that came up so many times each."""
    pairs, trials = sorted(counts.items()), sum(counts.values())
    mean = sum(value * count for value, count in pairs) / trials
    squares, fourths = (sum((value - mean) ** n * count for value, count in pairs) for n in (2, 4))
    deviation = sqrt(squares / max(trials - 1, 1))
    reach = _Z * deviation / sqrt(trials)
    # The variance's own error follows from the fourth moment, whatever the curve's shape.
    error = _Z * sqrt(max(fourths / trials - (squares / trials) ** 2, 0) / trials)
    low, high = (sqrt(max(deviation**2 + way * error, 0)) for way in (-1, 1))
    return Estimate(mean, mean - reach, mean + reach), Estimate(deviation, low, high)


def _length(counts: dict[int, int], trials: int) -> Length:
    mean, deviation = spread(counts)
    so_far = zip(counts, accumulate(counts.values()), strict=True)
    median = next(rounds for rounds, count in so_far if 2 * count >= trials)
    return Length(Estimate(mean.value, max(mean.low, 1.0), mean.high), median, counts, deviation)
