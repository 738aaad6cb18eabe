"""Timing one thing beside another, and the report of each figure with its target.

A shared machine's speed drifts by a third within a minute. So the two take turns, and the ratio is
the median over those pairs. A miss is reported, and fails nothing.
"""

from statistics import median
from time import perf_counter

import pytest

_REPORT = []


@pytest.fixture
def beside(benchmark):
    def compare(title, work, other, target, *, rounds=15, count=None):
        """Time both, and return their results. `count` is how many things each does.

        With a target such as ">= 10", the figure is how many times faster `work` is than `other`.
        With "<= 12", it is how many times longer it takes.
        """
        theirs, results = [], []

        def take_a_turn():
            results.clear()
            started = perf_counter()
            results.append(other())
            theirs.append(perf_counter() - started)

        result = benchmark.pedantic(work, setup=take_a_turn, rounds=rounds, warmup_rounds=1)
        if benchmark.stats:
            _REPORT.append(_row(title, benchmark.stats.stats.data, theirs[1:], target, count))
        return result, results[0]

    return compare


def _row(title, ours, theirs, target, count):
    sign, bound = target.split()
    speedup = median(their / our for our, their in zip(ours, theirs, strict=True))
    ratio = speedup if sign == ">=" else 1 / speedup
    met = ratio >= float(bound) if sign == ">=" else ratio <= float(bound)
    shown = [
        f"{count / median(times):,.0f}/s" if count else f"{median(times) * 1000:,.1f} ms"
        for times in (ours, theirs)
    ]
    return (
        f"{title:58}{shown[0]:>12}{shown[1]:>12}{ratio:8.2f}  {target:7}{'' if met else 'MISSED'}"
    )


@pytest.fixture
def figure():
    """Report something that is not a time."""
    return lambda title, text: _REPORT.append(f"{title:58}{text}")


def pytest_terminal_summary(terminalreporter):
    terminalreporter.section("against the targets")
    terminalreporter.line(f"{'':58}{'this':>12}{'beside':>12}{'ratio':>8}  target")
    for row in _REPORT:
        terminalreporter.line(row)
