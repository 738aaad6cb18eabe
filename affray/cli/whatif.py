"""`affray whatif`."""

from typing import Any

import click
from msgspec.structs import asdict

from affray.cli.bots import bot_option, recast
from affray.cli.figures import table_lines
from affray.cli.options import check_distinct
from affray.cli.output import force_option, json_option, print_json, say
from affray.cli.progress import progress
from affray.cli.settings import parse_declaration
from affray.cli.variants import (
    pack_option,
    parse_changes,
    revision_option,
    rule_option,
    stat_option,
    with_pack,
)
from affray.engine.round.reserves import sides_in
from affray.engine.telling.words import counted
from affray.events.files import write_whole
from affray.replays import whatif as branching
from affray.replays.folding import replay
from affray.replays.logfiles import mode_for
from affray.replays.rerun.rereading import rereadable
from affray.replays.story import sentence
from affray.replays.story.words import Cast
from affray.replays.whatif.comparison import fate, happening, improvising, told_apart

_MOST_LISTED = 8


@click.command()
@click.argument("log")
@revision_option
@rule_option
@pack_option
@stat_option
@click.option(
    "--declare",
    "declares",
    type=(int, str, str),
    metavar="ROUND ID FIELDS",
    multiple=True,
    help="Replace a declaration, whole. Repeat it for a move and an action.",
)
@click.option(
    "--choose",
    "chooses",
    type=(int, str, str),
    metavar="ROUND ID ANSWER",
    multiple=True,
    help="Change the first choice that offers this answer.",
)
@bot_option
@click.option("--seed", metavar="S", help="For new rolls, where the log has no seed.")
@click.option("-o", "--output", metavar="LOG", help="Write the branch, which names its parent.")
@force_option
@json_option
def whatif(
    log: str,
    revision: str | None,
    rules: tuple[str, ...],
    pack: str | None,
    stats: tuple[tuple[str, str], ...],
    declares: tuple[tuple[int, str, str], ...],
    chooses: tuple[tuple[int, str, str], ...],
    bots: tuple[str, ...],
    seed: str | None,
    output: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Play a log again with the same dice and one thing changed.

    It shows the first difference and both endings, which rolls are new, and where a recorded
    command no longer fits: there a bot plays. Settings are written as in a scenario, or simply:

    \b
      affray whatif fight.jsonl --rule max_rounds=10
      affray whatif fight.jsonl --stat ayla ac=17
      affray whatif fight.jsonl --rule abilities.fireball.does.1.damage=6d6
      affray whatif fight.jsonl --declare 2 ayla "targets=orc weapon=dagger"
      affray whatif fight.jsonl --choose 3 brand splinter
    """
    if revision is None and pack is None and not (rules or stats or declares or chooses):
        raise click.UsageError(
            "say what to change, with --rule, --pack, --stat, --declare, --choose or --revision"
        )
    declare: dict[int, dict[str, Any]] = {}
    for number, who, fields in declares:
        declare.setdefault(number, {}).setdefault(who, []).append(parse_declaration(fields))
    choose: dict[int, dict[str, list[str]]] = {}
    for number, who, answer in chooses:
        choose.setdefault(number, {}).setdefault(who, []).append(answer)
    changes = parse_changes(rules, stats)
    changes["revision"] = revision
    with progress("Playing"), rereadable(log) as source:
        cast = recast({}, sides_in(replay(source)), bots) if bots else None
        if pack is not None:
            changes["rules"] = with_pack(changes["rules"], pack, replay(source).start)
        found = branching.whatif(
            source, **changes, declare=declare, choose=choose, bots=cast, seed=seed
        )
    if output is not None:
        check_distinct(output, log)
        write_whole(output, found.branch.lines, overwrite=force, mode=mode_for(found.branch.lines))
    if as_json:
        print_json(asdict(found) | {"branch": output})
    else:
        _print(found, output)


def _print(found: branching.WhatIf, output: str | None) -> None:
    state, compared = found.branch.state, found.comparison
    for line in compared.history():
        say(line)
    say(f"What if {found.change}?", "bold")
    for change in compared.changes:
        say(f"  {change}")
    if first := found.difference:
        say()
        say(f"The first difference is in round {first.round}, at line {first.line}:")
        was, now = happening(first.was, state), happening(first.now, state)
        say(f"  was  {was}")
        say(f"  now  {now}")
        for field in first.fields if was == now else ():
            say(f"       {told_apart(field)}")
    else:
        say()
        say("Nothing happens otherwise.")
    say()
    _print_endings(found)
    lists = {
        counted(len(found.new_rolls), "new roll"): [
            f"Round {new.round}: {sentence(new.roll, state)}" for new in found.new_rolls
        ],
        f"{counted(len(found.misfits), 'recorded command')} that did not fit": [
            one.told(state) for one in found.misfits
        ],
    }
    for heading, entries in lists.items():
        if entries:
            say()
            say(f"{heading}:")
            for entry in entries[:_MOST_LISTED]:
                say(f"  {entry}")
            if len(entries) > _MOST_LISTED:
                say(f"  and {len(entries) - _MOST_LISTED:,} more; --json has them all")
    say()
    if not found.new_rolls:
        say("No roll is new.")
    if found.improvised:
        say(improvising(found.improvised, found.improvised_from))
    elif not found.misfits:
        say("Every recorded command that was reached still fits.")
    if output is not None:
        say(f"Wrote {output}.")


def _print_endings(found: branching.WhatIf) -> None:
    name = Cast(found.branch.state)
    rows = [("", "was", "now"), ("ending", _ending(found.was), _ending(found.now))]
    for who in found.was["combatants"] | found.now["combatants"]:
        rows.append((name(who), fate(found.was, who), fate(found.now, who)))
    for (_, was, now), line in zip(rows, table_lines(rows, "<<<"), strict=True):
        say(line, "dim" if was == now else "")


def _ending(result: dict[str, Any]) -> str:
    outcome = {"won": f"{result['winner']} won", "draw": "a draw", "ongoing": "not over"}
    return f"{outcome[result['outcome']]} after {counted(result['rounds'], 'round')}"
