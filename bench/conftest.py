"""After pytest-benchmark's tables, each figure is shown with its target. A miss fails nothing."""

import pytest

_SECONDS = {}
_RATIOS = {}
_FIGURES = {}


class Report:
    def __init__(self, benchmark):
        self._benchmark = benchmark

    def time(self, name, work, *, setup=None, rounds=9, per=None):
        """Time `work`, and keep its median under `name`. `per` is how much it does, and of what."""
        self._benchmark.name = name
        prepare = setup and (lambda: ((setup(),), {}))
        result = self._benchmark.pedantic(work, setup=prepare, rounds=rounds, warmup_rounds=1)
        if self._benchmark.stats:
            _SECONDS[name] = self._benchmark.stats.stats.median
            if per:
                _FIGURES[name] = f"{per[0] / _SECONDS[name]:,.0f} {per[1]} a second"
        return result

    def ratio(self, title, numerator, denominator, target):
        """Report one named time over another. `target` is as in ">= 10"."""
        _RATIOS[title] = (numerator, denominator, target)


@pytest.fixture
def report(benchmark):
    return Report(benchmark)


@pytest.fixture
def figure():
    """Report something that is not a time."""
    return _FIGURES.__setitem__


def pytest_terminal_summary(terminalreporter):
    terminalreporter.section("figures")
    for name, text in _FIGURES.items():
        terminalreporter.line(f"{name:64} {text}")
    terminalreporter.section("against the targets (medians)")
    for title, (numerator, denominator, target) in _RATIOS.items():
        if {numerator, denominator} <= _SECONDS.keys():
            ratio = _SECONDS[numerator] / _SECONDS[denominator]
            sign, bound = target.split()
            met = ratio >= float(bound) if sign == ">=" else ratio <= float(bound)
            terminalreporter.line(f"{title:64} {ratio:6.2f}  {target:7} {'' if met else 'MISSED'}")
