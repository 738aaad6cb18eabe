"""`affray odds`: exact odds of a round, of a combatant's options, or of a duel."""

from collections.abc import Collection, Mapping, Sequence
from decimal import ROUND_UP, Context
from fractions import Fraction
from typing import Any

import click

from affray.analysis import odds as exact
from affray.cli.figures import bar, percent, print_defaults, print_table
from affray.cli.output import json_option, print_json, print_notes, say
from affray.cli.progress import progress
from affray.cli.settings import parse_declaration
from affray.cli.variants import parse_changes, rule_option, ruleset_option, stat_option
from affray.engine.kit.ruleset import ruleset_of
from affray.engine.odds import DuelOdds, Option, Prospect, RoundOdds
from affray.engine.odds.plans import Default
from affray.engine.round.conditions import can_declare
from affray.engine.state import State
from affray.engine.telling.words import afflicted
from affray.events.commands import Declaration
from affray.events.errors import BadInput
from affray.replays.logfiles import begins_as_log
from affray.replays.story.commands import intent
from affray.replays.story.words import Cast
from affray.scenarios import load_scenario
from affray.scenarios.samples import find_scenario
from affray.scenarios.variants import variant

_MOST_ROWS = 20
_SHORT = 10**5  # a fraction with a larger denominator tells a reader nothing
_WORDS = {
    "down": "falls",
    "fled": "flees",
    "standing": "rises",
    "disarm": "disarmed",
    "snatch": "robbed",
}


@click.command("odds")
@click.argument("source", metavar="SCENARIO")
@click.argument("actor", required=False)
@click.option(
    "--against", metavar="ID", help="The opponent. By default its target, or the nearest."
)
@click.option(
    "--declare",
    "declares",
    type=(str, str),
    metavar="ID FIELDS",
    multiple=True,
    help="Give a declaration. Without an action or targets, it is an attack on the other.",
)
@click.option("--rank", is_flag=True, help="Rank the actor's options.")
@click.option("--duel", is_flag=True, help="Fight to the end, with the same declarations.")
@click.option("--round", "number", metavar="N", type=click.IntRange(1), help="Start at round N.")
@ruleset_option
@rule_option
@stat_option
@json_option
def odds(
    source: str,
    actor: str | None,
    against: str | None,
    declares: tuple[tuple[str, str], ...],
    rank: bool,
    duel: bool,
    number: int | None,
    ruleset: str | None,
    rules: tuple[str, ...],
    stats: tuple[tuple[str, str], ...],
    as_json: bool,
) -> None:
    """Work out the exact odds of one round between ACTOR and an opponent, or of a duel.

    SCENARIO is a scenario, a sample's name or a log, and ACTOR is by default its first combatant.
    The two declare as the script or log has it, or else attack each other. Everyone else holds.

    \b
      affray odds fighter --declare ayla defend=true
      affray odds troll bob --rank
      affray odds fighter --duel --rule criticals=true
    """
    if duel and (rank or actor or against):
        raise click.UsageError("--duel goes without ACTOR, --against and --rank")
    found: exact.OddsSource = (path := find_scenario(source))
    if not begins_as_log(path):
        found = variant(load_scenario(path, ruleset=ruleset), **parse_changes(rules, stats))
        print_notes(*found.notes)
    elif ruleset or rules or stats:
        raise BadInput("a log cannot change; `affray whatif -o` makes a changed one", file=source)
    declare = {who: parse_declaration(fields) for who, fields in declares}
    if len(declare) < len(declares):
        raise BadInput("a combatant is given twice; put its fields in one text", "--declare")
    with progress("Reading"):
        at = exact.position(found, number)
    if duel:
        with progress("Working out the duel"):
            fought = exact.duel_odds(at, declare=declare)
        print_json(_duel_json(fought)) if as_json else _show_duel(at.state, fought)
    elif rank:
        options = _ranked(at, actor, against=against, declare=declare)
        if as_json:
            for option in options:
                print_json(_option_json(option))
        else:
            actor, _, plans = exact.matchup(at, actor, against, declare)
            _show_options(at.state, actor, plans, options)
    else:
        with progress("Working out the round"):
            one = exact.round_odds(at, actor, against=against, declare=declare)
        print_json(_round_json(one)) if as_json else _show_round(at.state, one)


def _ranked(at: exact.Position, actor: str | None, **matchup: Any) -> list[Option]:
    how_far = ""

    def weighed(done: int, total: int) -> None:
        nonlocal how_far
        how_far = f"{done:,} of {total:,}"

    with progress("Ranking the options", status=lambda: how_far):
        return exact.rank_options(at, actor, progress=weighed, **matchup)


def _json(figures: Mapping[str, Any], odds: RoundOdds | DuelOdds) -> dict[str, Any]:
    """The figures as numbers, again under `fractions` as text, and the defaults that were taken."""

    def written(value: Any, form: type) -> Any:
        if isinstance(value, Mapping):
            return {key: written(item, form) for key, item in value.items()}
        return form(value) if isinstance(value, Fraction) else value

    defaults = [default._asdict() for default in odds.defaults]
    return {**written(figures, float), "fractions": written(figures, str), "defaults": defaults}


def _duel_json(duel: DuelOdds) -> dict[str, Any]:
    keys = "win", "draw", "unfinished", "rounds", "left_out"
    figures = {key: getattr(duel, key) for key in keys}
    return _json(figures, duel) | {"declarations": duel.declarations}


def _round_figures(odds: RoundOdds) -> dict[str, Any]:
    combatants = {
        who: {"expected": one.expected(), "damage": one.damage, "effects": one.effects}
        for who, one in odds.combatants.items()
    }
    return {"combatants": combatants, "left_out": odds.left_out}


def _round_json(odds: RoundOdds) -> dict[str, Any]:
    return _json(_round_figures(odds), odds) | {"declarations": odds.declarations}


def _option_json(option: Option) -> dict[str, Any]:
    if not option.odds:
        return {"declaration": option.declaration, "error": "too many dice to work out"}
    figures = {"dealt": option.dealt, "taken": option.taken, **_round_figures(option.odds)}
    return {"declaration": option.declaration} | _json(figures, option.odds)


def _show_plans(heading: str, state: State, plans: Mapping[str, Declaration]) -> None:
    name = Cast(state)
    say(heading, "bold")
    for who, plan in plans.items():
        doing = (
            intent(plan, name) if can_declare(state, state.combatants[who]) else "loses the round"
        )
        say(f"  {name(who)} ({state.combatants[who].hp} hp) {doing}.")
    say()


def _worded(state: State, effect: str) -> str:
    return (
        _WORDS.get(effect) or ruleset_of(state).claims.effect_words.get(effect) or afflicted(effect)
    )


def _chance(chance: Fraction) -> tuple[str, str]:
    return percent(chance, 2), str(chance) if 1 < chance.denominator < _SHORT else ""


def _show_defaults(state: State, defaults: Collection[Default]) -> None:
    print_defaults("These odds take the default of each choice", defaults, Cast(state))


def _show_left_out(left_out: Fraction, why: str) -> None:
    if left_out:
        say()
        most = Context(prec=2, rounding=ROUND_UP).divide(*left_out.as_integer_ratio())
        say(f"Left out: at most {most:e} of the probability, {why}.", "dim")


def _show_duel(state: State, duel: DuelOdds) -> None:
    _show_plans(f"A duel, from round {state.round}", state, duel.declarations)
    limit = state.rules.max_rounds
    ends = {f"won by {side}": chance for side, chance in duel.win.items()}
    ends["both fall or flee"] = duel.draw - duel.unfinished
    if duel.unfinished:
        ends[f"undecided after round {limit:,}" if limit else "never decided"] = duel.unfinished
    rows = [(end, percent(p, 2), bar(p)) for end, p in ends.items()]
    print_table(rows, "<><", heading=False)
    say()
    if duel.rounds is None:
        say("It may last for ever.")
    else:
        say(f"It lasts {float(duel.rounds):.2f} rounds on average.")
    _show_defaults(state, duel.defaults)
    _show_left_out(duel.left_out, f"for {'the round limit or ' if limit else ''}rounding")


def _show_round(state: State, odds: RoundOdds) -> None:
    _show_plans(f"Round {state.round}", state, odds.declarations)
    name = Cast(state)
    for number, (who, prospect) in enumerate(odds.combatants.items()):
        if number:
            say()
        say(f"{name(who)} takes {float(prospect.expected()):.2f} damage on average.", "bold")
        print_table(_rows_of(state, prospect), "<><<", heading=False)
    _show_defaults(state, odds.defaults)
    _show_left_out(odds.left_out, "for long runs of exploding dice")


def _rows_of(state: State, prospect: Prospect) -> list[tuple[str, ...]]:
    amounts = list(prospect.damage)
    tail = amounts[_MOST_ROWS - 1 :] if len(amounts) > _MOST_ROWS else []
    chances = [(f"{n or 'no'} damage", prospect.damage[n]) for n in amounts]
    if tail:
        rest = sum((prospect.damage[amount] for amount in tail), Fraction())
        chances[_MOST_ROWS - 1 :] = [(f"{tail[0]} or more", rest)]
    chances += [(_worded(state, effect), p) for effect, p in prospect.effects.items()]
    return [(what, *_chance(chance), bar(chance)) for what, chance in chances]


def _show_options(
    state: State, actor: str, plans: Mapping[str, Declaration], options: Sequence[Option]
) -> None:
    name = Cast(state)
    others = {who: plan for who, plan in plans.items() if who != actor}
    _show_plans(f"Options for {name(actor)} in round {state.round}", state, others)
    rows = [("", "deals", "takes", "net", "chances")]
    for option in options:
        doing = intent(option.declaration, name)
        if not option.odds:
            rows.append((doing, "", "", "", "too many dice to work out"))
            continue
        chances = [
            f"{name(who)} {_worded(state, effect)} {percent(chance, 0)}"
            for who, prospect in option.odds.combatants.items()
            for effect, chance in prospect.effects.items()
        ]
        dealt, taken = float(option.dealt), float(option.taken)
        rows.append(
            (doing, f"{dealt:.2f}", f"{taken:.2f}", f"{dealt - taken:+.2f}", ", ".join(chances))
        )
    print_table(rows, "<>>><")
    say()
    say("Ranked by the hit points lost in this round. Options that change nothing are not shown.")
    _show_defaults(
        state, {one for option in options if option.odds for one in option.odds.defaults}
    )
    left_out = max(option.odds.left_out for option in options if option.odds)
    _show_left_out(left_out, "for long runs of exploding dice")
