"""`affray luck`: were my dice bad?"""

from collections import Counter
from collections.abc import Iterator, Sequence

import click

from affray.cli.figures import print_table
from affray.cli.output import json_option, print_json, say
from affray.cli.progress import Advance, progress
from affray.engine.telling.words import counted
from affray.events.errors import BadInput
from affray.replays import luck as weighing
from affray.replays.audit.batch import Unusable, find_logs
from affray.replays.luck import Fortune, Luck
from affray.replays.luck.tally import figures


@click.command("luck")
@click.argument("logs", metavar="LOG...", nargs=-1, required=True)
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
    """Compare the damage that each combatant dealt and took with the exact average.

    Give several logs, or a folder of them, to weigh a campaign: one id is taken to be one
    combatant. The faces are taken as they stand; `affray audit` says whether they are genuine.
    """
    files = find_logs(logs)
    with progress("Weighing", len(files)) as advance:
        found = weighing.luck(_with_progress(files, advance), top=top)
    if as_json:
        print_json(found)
    else:
        _show(found)


def _with_progress(logs: Sequence[str | Unusable], advance: Advance) -> Iterator[str]:
    for log in logs:
        if isinstance(log, Unusable):
            raise BadInput(log.error, file=log.file)
        yield log
        advance(1)


def _show(found: Luck) -> None:
    uses = Counter(who.name for who in found.combatants)
    names = [f"{w.name} ({w.id})" if uses[w.name] > 1 else w.name for w in found.combatants]
    attacks = sum(who.dealt.attacks for who in found.combatants)
    say(f"{counted(attacks, 'attack')} in {counted(found.fights, 'fight')}", "bold")
    rows = [
        ("", "mean d20", "dealt", "expected", "percentile", "taken", "expected", "percentile", "")
    ]
    for name, who in zip(names, found.combatants, strict=True):
        rows.append((name, _mean_d20(who), *figures(who.dealt), *figures(who.taken), who.verdict))
    print_table(rows, "<>>>>>>><")
    if found.unweighed:
        say(f"{counted(found.unweighed, 'attack')} had too many dice to work out.")
    for ruleset in found.cannot_tell:
        say(
            f"Cannot tell how lucky attacks under {ruleset} were: that ruleset is not installed, "
            "or does not say how to weigh one."
        )
    if found.swings:
        say()
        say("The rolls that mattered most", "bold")
        files = [f"{swing.file}, " if found.fights > 1 else "" for swing in found.swings]
        swings = [(f"{f}line {s.line}", s.text) for f, s in zip(files, found.swings, strict=True)]
        print_table(swings, "<<", heading=False)
    saves = [(n, w.saves.text) for n, w in zip(names, found.combatants, strict=True) if w.saves]
    if saves:
        say()
        say("Saves", "bold")
        print_table(saves, "<<", heading=False)
    say()
    say("The dice", "bold")
    dice = [("everyone", test.text) for test in found.dice]
    for name, who in zip(names, found.combatants, strict=True):
        dice += [(name, test.text) for test in who.dice if test.verdict != "too_few"]
    print_table(dice or [("None was rolled.", "")], "<<", heading=False)


def _mean_d20(who: Fortune) -> str:
    return next((f"{test.mean:.1f}" for test in who.dice if test.sides == 20), "")
