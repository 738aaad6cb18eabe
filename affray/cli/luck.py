"""`affray luck`: were my dice bad?"""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from affray.cli.figures import print_table, say
from affray.cli.output import json_option, print_json, progress
from affray.events.errors import BadInput
from affray.replays import luck as weighing
from affray.replays.luck import Luck, Tally
from affray.replays.story.words import counted


@click.command("luck")
@click.argument("logs", metavar="LOG…", nargs=-1, required=True)
@click.option(
    "--top",
    metavar="N",
    type=click.IntRange(0),
    default=5,
    show_default=True,
    help="How many of the rolls that mattered most to list.",
)
@json_option
def luck(logs: tuple[str, ...], top: int, as_json: bool) -> None:
    """Set the damage that each combatant dealt and took against its exact expectation.

    Give several logs, or a folder of them, to weigh a campaign: one id is taken to be one
    combatant. The faces are taken as they stand; `affray audit` says whether they are genuine.
    """
    found = weighing.luck(
        _with_progress([log for path in logs for log in _logs_in(path)]), swings=top
    )
    if as_json:
        print_json(found)
    else:
        _show(found)


def _logs_in(path: str) -> list[str]:
    return [path]


def _with_progress(logs: Sequence[str]) -> Iterator[str]:
    with progress("Reading", len(logs)) as advance:
        for log in logs:
            yield log
            advance(1)


def _figures(tally: Tally) -> tuple[str, str, str]:
    if tally.percentile is None:
        return "", "", ""
    place = f"{min(max(tally.percentile, 1), 99):.0f}"
    place = "<1" if tally.percentile < 1 else ">99" if tally.percentile > 99 else place
    return f"{tally.damage:,}", f"{tally.expected:,.1f}", place


def _show(found: Luck) -> None:
    uses = Counter(who.name for who in found.combatants)
    names = [f"{w.name} ({w.id})" if uses[w.name] > 1 else w.name for w in found.combatants]
    attacks = sum(who.dealt.attacks for who in found.combatants)
    say(f"{counted(attacks, 'attack')} in {counted(found.fights, 'fight')}", "bold")
    rows = [("", "dealt", "expected", "percentile", "taken", "expected", "percentile", "luck")]
    for name, who in zip(names, found.combatants, strict=True):
        rows.append((name, *_figures(who.dealt), *_figures(who.taken), who.verdict))
    print_table(rows, "<>>>>>><")
    if found.unweighed:
        say(f"{counted(found.unweighed, 'attack')} had too many dice to work out.")
    if found.swings:
        say()
        say("The rolls that mattered most", "bold")
        rows = [
            (f"{s.file + ', ' if found.fights > 1 else ''}line {s.line}", s.text)  # type: ignore[misc]
            for s in found.swings
        ]
        print_table(rows, "<<", heading=False)
    say()
    say("The dice", "bold")
    dice = [("everyone", test.text) for test in found.dice]
    for name, who in zip(names, found.combatants, strict=True):
        dice += [
            (name, test.text) for test in who.dice if test.sides == 20 or test.p_value is not None
        ]
    print_table(dice or [("None was rolled.", "")], "<<", heading=False)
