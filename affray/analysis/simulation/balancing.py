"""The value of one figure at which a side wins a given share, found by bisection."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from itertools import pairwise

from msgspec import Struct

from affray.analysis.simulation.figures import Estimate
from affray.analysis.simulation.trials import scenario_under, seed_for, simulate
from affray.engine.bots import Bot, Bots
from affray.engine.commands.groups import stem_of
from affray.engine.kit.options import word_of
from affray.events.errors import BadInput, quoted
from affray.events.lenient import convert
from affray.replays.revisions import Revision
from affray.scenarios import Scenario, ScenarioSource
from affray.scenarios.variants import Rules, Setting, Stats, variant

_LEAST_REACH = 32  # how far from the scenario's value the search may always go
_SCOUTS = 100  # trials, for a first look at the ends of that reach


class Balance(Struct, frozen=True):
    """`value` is that of `name` at which `side` comes nearest to winning `share` of the trials.

    The share is `reached` if it lies between the `rates` of the values tried. At `low` and `high`,
    the 95% intervals lie on either side of it, so the true balance is between them. Either is None
    if no value that was tried is so sure.
    """

    name: str
    side: str
    share: float
    value: int
    rate: Estimate
    reached: bool
    low: int | None
    high: int | None
    rates: dict[int, Estimate]
    defaults: tuple[dict[str, str], ...]  # as in a `Simulation`
    trials: int
    seed: str


def balance(
    scenario: ScenarioSource,
    name: str,
    trials: int = 1000,
    *,
    share: float = 0.5,
    side: str | None = None,
    within: tuple[int, int] | None = None,
    seed: str | int | None = None,
    rules: Rules = None,
    stats: Stats = None,
    bots: Bots = None,
    ruleset: str | None = None,
    revision: Revision = None,
    executor: Executor | None = None,
    progress: Callable[[int], object] | None = None,
) -> Balance:
    """Search a whole number such as "goblin.count", with `trials` on the same dice at each value.

    `side` is by default the first. The search takes it that a side's wins only rise, or only
    fall, with the value. It starts from the scenario's own, or from the ends of `within`.
    """
    base = variant(scenario_under(scenario, ruleset, revision), rules, stats)
    setting, seed = Setting.find(base, name), seed_for(base, seed)
    sides = list(dict.fromkeys(sheet.side for sheet in base.combatants))
    side = sides[0] if side is None else word_of(side, sides, "side")
    if isinstance(share, bool) or not isinstance(share, int | float) or not 0 < share < 1:
        raise BadInput(f"give a share between 0 and 1, not {quoted(share)}", "share")

    defaults: list[dict[str, str]] = []

    def rate_at(value: int, trials: int = trials) -> Estimate:
        changed = variant(base, **setting.changes(value))
        cast = _recast(bots, changed) if isinstance(bots, Mapping) else bots
        run = simulate(changed, trials, seed=seed, bots=cast, executor=executor, progress=progress)
        defaults.extend([one for one in run.defaults if one not in defaults])
        return run.win_rates[side]

    def is_valid(value: int) -> bool:
        try:
            variant(base, **setting.changes(value))
        except BadInput:
            return False
        return True

    search = _Search(rate_at, is_valid, share)
    if within is None:
        start = setting.number_in(base)
        if not search.is_hopeless(start, lambda value: rate_at(value, min(trials, _SCOUTS))):
            search.widen(start)
    else:
        for end in convert(within, tuple[int, int], "within"):
            search.rate(end)
    low, high = search.narrow()
    rates = dict(sorted(search.rates.items()))
    best = search.nearest()
    return Balance(
        setting.name,
        side,
        share,
        best,
        rates[best],
        search.has_crossed,
        low,
        high,
        rates,
        tuple(defaults),
        trials,
        seed,
    )


def _recast(bots: Mapping[str, Bot | str], scenario: Scenario) -> dict[str, Bot | str]:
    """For a group that has grown or shrunk. Its new members are played as its first is."""
    cast = {side: bots[side] for side in scenario.sides.values() if side in bots}
    for who in scenario.sides:
        if bot := bots.get(who) or bots.get(f"{stem_of(who)}-1") or bots.get(stem_of(who)):
            cast[who] = bot
    return cast


class _Search:
    def __init__(
        self, rate_at: Callable[[int], Estimate], is_valid: Callable[[int], bool], share: float
    ) -> None:
        self.rates: dict[int, Estimate] = {}
        self._rate_at, self._is_valid, self._share = rate_at, is_valid, share
        self._crossing: int | None = None

    def rate(self, value: int) -> Estimate:
        if value not in self.rates:
            self.rates[value] = self._rate_at(value)
        return self.rates[value]

    @property
    def has_crossed(self) -> bool:
        found = [rate.value for rate in self.rates.values()]
        return min(found) <= self._share <= max(found)

    def _sureness(self, value: int) -> int:
        return self._side_of(self.rate(value))

    def _side_of(self, rate: Estimate) -> int:
        """1 if it is surely above the share, -1 if surely below, and otherwise 0."""
        return (rate.low > self._share) - (rate.high < self._share)

    def is_hopeless(self, start: int, scout: Callable[[int], Estimate]) -> bool:
        """Whether the share is surely missed, and alike, here and at both ends of the reach."""
        if not (sign := self._sureness(start)):
            return False
        ends = [self._towards(start, start + way * _farthest(start)) for way in (-1, 1)]
        return all(self._side_of(scout(end)) == sign for end in ends) and all(
            self._sureness(end) == sign for end in ends
        )

    def _towards(self, valid: int, wanted: int) -> int:
        """`wanted`, or the nearest to it that the scenario allows."""
        return wanted if self._is_valid(wanted) else _edge(valid, wanted, self._is_valid)[0]

    def widen(self, start: int) -> None:
        """Go both ways in doubling steps, until there is a sure rate on each side of the share."""
        first, reach = self.rate(start), _farthest(start)
        ends, step = {-1: start, 1: start}, 1
        while ends and step < 2 * reach and not {-1, 1} <= set(map(self._sureness, self.rates)):
            for way, last in list(ends.items()):
                wanted = start + way * min(step, reach)
                value = self._towards(last, wanted)
                ends[way], rate = value, self.rate(value)
                is_worse = (
                    rate.low > first.high if first.value > self._share else rate.high < first.low
                )
                is_past = self._sureness(value) not in (0, self._sureness(start))
                if value != wanted or is_past or (is_worse and self._sureness(value)):
                    del ends[way]
                if is_past and self._sureness(start):
                    return
            step *= 2

    def narrow(self) -> tuple[int | None, int | None]:
        """Find the crossing, and the nearest value on each side whose rate is sure."""
        pairs = pairwise(sorted(self.rates))
        if not (pair := next((p for p in pairs if self._is_over(p[0]) != self._is_over(p[1])), ())):
            return None, None
        below, above = pair
        is_over = self._is_over(below)
        below, above = _edge(below, above, lambda value: self._is_over(value) == is_over)
        self._crossing, sign = below, 1 if is_over else -1
        return self._last_sure(below, -1, sign), self._last_sure(above, 1, -sign)

    def _is_over(self, value: int) -> bool:
        return self.rate(value).value >= self._share

    def _last_sure(self, value: int, way: int, sign: int) -> int | None:
        """The nearest value, from this one on that `way`, whose sureness is `sign`."""
        beyond = [one for one in self.rates if (one - value) * way >= 0]
        sure = [one for one in beyond if self._sureness(one) == sign]
        if not sure:
            return None
        nearest = min(sure, key=lambda one: abs(one - value))
        return _edge(nearest, value, lambda one: self._sureness(one) == sign)[0]

    def nearest(self) -> int:
        at = self._crossing
        values = self.rates if at is None else (at, at + 1)
        return min(values, key=lambda value: abs(self.rates[value].value - self._share))


def _farthest(start: int) -> int:
    """How far from `start` the search goes: to 8 times it, or else the least reach."""
    return max(_LEAST_REACH, 7 * abs(start))


def _edge(inside: int, outside: int, holds: Callable[[int], bool]) -> tuple[int, int]:
    """The neighbours between which `holds`, which is true `inside`, stops being so."""
    while abs(outside - inside) > 1:
        middle = (inside + outside) // 2
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return inside, outside
