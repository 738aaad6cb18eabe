"""What `affray simulate` prints."""

from collections.abc import Mapping, Sequence

from affray.analysis.simulation import Balance, Estimate, Simulation
from affray.cli.figures import bar, percent, print_defaults, print_table
from affray.cli.output import say
from affray.engine.telling.words import counted, listed, number
from affray.replays.story.words import Cast
from affray.replays.whatif.changes import written


def _interval(found: Estimate) -> str:
    return f"{percent(found.low)} to {percent(found.high)}"


def show(runs: Sequence[Simulation], swept: str, scripted: bool) -> None:
    first = runs[0]
    fixed = [f"{name} = {written(value)}" for name, value in first.changes.items() if name != swept]
    heading = f"{counted(first.trials, 'trial')}{' each' if swept else ''}, from seed {first.seed}"
    say(heading + (f", with {listed(fixed)}" if fixed else ""), "bold")
    if scripted:
        say("Bots play from the start, without the script.")
    say()
    if swept:
        _show_sweep(runs, swept)
    else:
        _show_run(first)
    _show_defaults([one for run in runs for one in run.defaults], _names(runs))


def _names(runs: Sequence[Simulation]) -> Cast:
    return Cast(names={who: fate.name for run in runs for who, fate in run.combatants.items()})


def _show_defaults(defaults: Sequence[Mapping[str, str]], name: Cast) -> None:
    taken = [(one["who"], one["choice"], one["answer"]) for one in defaults]
    print_defaults("At least once, bots took these defaults unweighed", taken, name)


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
    if run.trials > 1:
        say(
            f"{run.margin.side}'s margin is {_points(run.margin.mean)} on average, "
            f"with a swing of {_points(run.margin.swing)}."
        )
    if run.unfinished:
        say(f"The round limit ended {counted(run.unfinished, 'trial')} in a draw.")
    say()
    rows = [("", "side", "survives", "95% interval", "flees", "mean hp")]
    name = _names([run])
    for who, fate in run.combatants.items():
        survival = percent(fate.survival.value), _interval(fate.survival)
        flees = percent(fate.fled / run.trials)
        rows.append((name(who), fate.side, *survival, flees, f"{fate.mean_hp:.1f}"))
    print_table(rows, "<<>>>>")


def _show_sweep(runs: Sequence[Simulation], swept: str) -> None:
    rows = [(swept, *(f"won by {side}" for side in runs[0].wins), "draw", "rounds")]
    for run in runs:
        rates = (f"{percent(e.value)} ({_interval(e)})" for e in run.win_rates.values())
        rest = percent(run.draw_rate.value), f"{run.rounds.mean.value:.2f}"
        rows.append((written(run.changes[swept]), *rates, *rest))
    print_table(rows, ">" * len(rows[0]))
    say()
    if swept == "ruleset":
        _show_swings(runs, swept)
    say("In brackets are 95% intervals. --csv and --json have each combatant's survival.")


def _points(found: Estimate, places: int = 1) -> str:
    value, low, high = (f"{one:.{places}f}" for one in (found.value, found.low, found.high))
    return f"{value} ({low} to {high})".replace("-", "−")


def _show_swings(runs: Sequence[Simulation], swept: str) -> None:
    say("How swingy each is", "bold")
    rows = [(swept, "mean margin", "swing", "deviation in rounds")]
    for run in runs:
        figures = _points(run.margin.mean), _points(run.margin.swing)
        rows.append((written(run.changes[swept]), *figures, _points(run.rounds.deviation, 2)))
    print_table(rows, ">>>>")
    say()
    say(
        f"The margin is the percentage of hit points that {runs[0].margin.side} has left standing, "
        "less its enemies'. The swing is its standard deviation."
    )


def show_balance(found: Balance, names: Mapping[str, str]) -> None:
    name, side, share = found.name, found.side, percent(found.share).replace(".0%", "%")
    say(f"{counted(found.trials, 'trial')} each, from seed {found.seed}", "bold")
    say()
    rows = [(name, f"won by {side}", "95% interval", "")]
    for value, rate in found.rates.items():
        rows.append((number(value), percent(rate.value), _interval(rate), bar(rate.value)))
    print_table(rows, ">>><")
    _show_defaults(found.defaults, Cast(names=names))
    say()
    at = f"{name} = {found.value}"
    wins = f"{side} wins {percent(found.rate.value)} ({_interval(found.rate)})"
    if not found.reached:
        low, high = number(min(found.rates)), number(max(found.rates))
        say(f"No value of {name} from {low} to {high} gives {side} {share}.", "bold")
        say(f"The nearest that was tried is {at}, where {wins}.")
        say(f"To look further, give a range, as in --balance {name}=LOW..HIGH.")
        return
    if not found.rate.low <= found.share <= found.rate.high:
        say(f"No value of {name} gives {side} {share}: its wins jump past that in one step.")
    say(f"Nearest to {share} is {at}, where {wins}.", "bold")
    if found.low is None or found.high is None:
        say("That is not sure: on one side of it, no rate clearly differs. Try more trials.")
        return
    more = " More trials would narrow that." if found.high - found.low > 2 else ""
    say(f"With 95% confidence, the balance lies between {found.low} and {found.high}.{more}")
