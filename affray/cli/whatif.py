"""`affray whatif`."""

from typing import Any

import click
from msgspec.structs import asdict

from affray.cli.bots import bot_option, recast
from affray.cli.output import console, force_option, json_option, print_json
from affray.cli.paths import check_distinct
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
from affray.events.text import inert
from affray.replays import whatif as branching
from affray.replays.folding import replay
from affray.replays.logfiles import mode_for
from affray.replays.rerun.rereading import rereadable
from affray.replays.story import sentence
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
    out, state = console(), found.branch.state
    compared = found.comparison
    for line in compared.history():
        out.print(inert(line))
    out.print(inert(f"What if {found.change}?"), style="bold")
    for change in compared.changes:
        out.print(inert(f"  {change}"))
    if first := found.difference:
        out.print(f"\nThe first difference is in round {first.round}, at line {first.line}:")
        was, now = happening(first.was, state), happening(first.now, state)
        out.print(f"  was  {was}\n  now  {now}")
        for field in first.fields if was == now else ():
            out.print(inert(f"       {told_apart(field)}"))
    else:
        out.print("\nNothing happens otherwise.")
    out.print()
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
            out.print(f"\n{heading}:")
            for entry in entries[:_MOST_LISTED]:
                out.print(f"  {entry}")
            if len(entries) > _MOST_LISTED:
                out.print(f"  and {len(entries) - _MOST_LISTED:,} more; --json has them all")
    out.print()
    if not found.new_rolls:
        out.print("No roll is new.")
    if found.improvised:
        out.print(improvising(found.improvised, found.improvised_from))
    elif not found.misfits:
        out.print("Every recorded command that was reached still fits.")
    if output is not None:
        out.print(inert(f"Wrote {output}."))


def _print_endings(found: branching.WhatIf) -> None:
    from rich.cells import cell_len, set_cell_size

    everyone = found.branch.state.combatants
    rows = [("", "was", "now"), ("ending", _ending(found.was), _ending(found.now))]
    for who in found.was["combatants"] | found.now["combatants"]:
        name = everyone[who].name if who in everyone else who
        rows.append((name, fate(found.was, who), fate(found.now, who)))
    cells = [[inert(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    out = console()
    for row in cells:
        line = "   ".join(map(set_cell_size, row, widths)).rstrip()
        out.print(f"  {line}", style="dim" if row[1] == row[2] else "")


def _ending(result: dict[str, Any]) -> str:
    outcome = {"won": f"{result['winner']} won", "draw": "a draw", "ongoing": "not over"}
    return f"{outcome[result['outcome']]} after {counted(result['rounds'], 'round')}"
