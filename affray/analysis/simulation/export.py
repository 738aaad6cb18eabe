"""Simulations as a CSV table and as a plot. Several are the steps of a sweep."""

import csv
import io
import warnings
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Any

from affray.analysis.simulation.figures import Estimate, Simulation
from affray.events.errors import BadInput, import_extra
from affray.events.text import inert

_PLOTS = ("png", "svg", "pdf")
_MOST_BARS = 40


def csv_of(runs: Sequence[Simulation]) -> bytes:
    """A row for each figure, after a column for each change."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    header = ("figure", "of", "value", "low", "high", "trials", "seed")
    writer.writerow(map(_cell, (*runs[0].changes, *header)))
    for run in runs:
        for figure, of, found in _figures(run):
            row = (figure, of, found.value, found.low, found.high, run.trials, run.seed)
            writer.writerow(map(_cell, (*map(str, run.changes.values()), *row)))
    return text.getvalue().encode()


def _figures(run: Simulation) -> Iterator[tuple[str, str, Estimate]]:
    for side, found in run.win_rates.items():
        yield "win", side, found
    yield "draw", "", run.draw_rate
    yield "rounds", "", run.rounds.mean
    for who, fate in run.combatants.items():
        yield "survival", who, fate.survival
    yield "swing", run.margin.side, run.margin.swing
    yield "rounds deviation", "", run.rounds.deviation


def _cell(value: object) -> object:
    """A spreadsheet takes what follows an apostrophe for text, never for a formula."""
    if not isinstance(value, str):
        return value
    text = inert(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def plot_format(path: str) -> str:
    """The format that a file's name asks for. It raises if no such plot can be made."""
    if (suffix := PurePath(path).suffix[1:].lower()) not in _PLOTS:
        raise BadInput(f"end a plot's name in .{', .'.join(_PLOTS)}", file=path)
    import_extra("matplotlib", "plot")
    return suffix


def plot_of(runs: Sequence[Simulation], swept: str, kind: str) -> bytes:
    """Win rates and length across a sweep, or one run's rates and lengths."""
    matplotlib, figures = (
        import_extra(name, "plot") for name in ("matplotlib", "matplotlib.figure")
    )
    style = {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = figures.Figure(figsize=(10, 4.5), layout="constrained")
        rates, lengths = figure.subplots(1, 2, width_ratios=(3, 2))
        if swept:
            _draw_sweep(runs, swept, rates, lengths)
        else:
            _draw_one(runs[0], rates, lengths)
        figure.suptitle(f"{runs[0].trials:,} trials, with 95% confidence intervals")
        picture = io.BytesIO()
        figure.savefig(picture, format=kind, dpi=150)
    return picture.getvalue()


def _label(text: object) -> str:
    return label if len(label := inert(str(text))) <= 30 else label[:29] + "…"


def _errors(estimates: Sequence[Estimate]) -> list[list[float]]:
    return [[e.value - e.low for e in estimates], [e.high - e.value for e in estimates]]


def _draw_sweep(runs: Sequence[Simulation], swept: str, rates: Any, lengths: Any) -> None:
    settings = [run.changes[swept] for run in runs]
    places = settings if all(type(one) is int for one in settings) else range(len(runs))

    def draw(axes: Any, estimates: list[Estimate], **style: str) -> Any:
        values = [estimate.value for estimate in estimates]
        return axes.errorbar(places, values, _errors(estimates), marker="o", capsize=3, **style)

    sides = list(runs[0].wins)
    lines = [draw(rates, [run.win_rates[side] for run in runs]) for side in sides]
    lines.append(draw(rates, [run.draw_rate for run in runs], color="grey", linestyle=":"))
    rates.legend(lines, [*(f"won by {_label(side)}" for side in sides), "draw"], frameon=False)
    rates.set(ylim=(-0.02, 1.02), ylabel="share of trials")
    rates.yaxis.set_major_formatter("{x:.0%}")
    draw(lengths, [run.rounds.mean for run in runs], color="black")
    lengths.set(ylim=(0, None), ylabel="mean rounds")
    every = 1 + len(runs) // 12
    for axes in rates, lengths:
        axes.set_xticks(places[::every], [_label(one) for one in settings[::every]])
        axes.set_xlabel(_label(swept))


def _draw_one(run: Simulation, rates: Any, lengths: Any) -> None:
    bars = [(f"won by {_label(side)}", found, "C0") for side, found in run.win_rates.items()]
    bars.append(("draw", run.draw_rate, "grey"))
    if len(bars) + len(run.combatants) <= _MOST_BARS:
        bars += [(f"{_label(who)} survives", f.survival, "C2") for who, f in run.combatants.items()]
    labels, estimates, colors = zip(*bars, strict=True)
    values = [estimate.value for estimate in estimates]
    rates.barh(range(len(bars)), values, xerr=_errors(estimates), color=colors, tick_label=labels)
    rates.invert_yaxis()
    rates.set(xlim=(0, 1), xlabel="share of trials")
    rates.xaxis.set_major_formatter("{x:.0%}")
    lengths.bar(list(run.rounds.counts), list(run.rounds.counts.values()), color="grey")
    lengths.xaxis.get_major_locator().set_params(integer=True)
    lengths.set(xlabel="rounds", ylabel="trials")
