"""`affray bestiary`: how each stat block of a file is read."""

import sys

import click
import msgspec

from affray.bestiary import STYLES, Bestiary, Monster, Style, parse_bestiary, read_bestiary
from affray.cli.figures import padded
from affray.cli.output import console, json_option, print_json
from affray.engine.telling.words import counted, plain
from affray.events.limits import MAX_SCENARIO_BYTES
from affray.events.text import inert

_WIDEST_NAME = 36


@click.command("bestiary")
@click.argument("file", type=click.Path(readable=False))
@click.option(
    "--style",
    type=click.Choice(STYLES, case_sensitive=False),
    help="For blocks that do not show it. In old, AC descends and feet are a turn's move.",
)
@json_option
def bestiary(file: str, style: Style | None, as_json: bool) -> None:
    """Show how each stat block in FILE is read.

    FILE is CSV, JSON, text or Markdown, a folder of Markdown pages, or - for standard input. A
    scenario takes a monster with `bestiary = "FILE"` and `from = "NAME"`. A row that cannot be read
    is listed with its cause, and does not stop the others.
    """
    if file == "-":
        read = parse_bestiary(sys.stdin.buffer.read(MAX_SCENARIO_BYTES + 1), style=style)
    else:
        read = read_bestiary(file, style=style)
    if as_json:
        for reference, row in zip(read.references(), read.rows, strict=True):
            print_json(msgspec.structs.asdict(row) | {"from": reference})
    else:
        _show(read)


def _show(read: Bestiary) -> None:
    out = console()
    heading, *names = padded(["Name", *(n or "(no name)" for n in read.references())], _WIDEST_NAME)
    out.out(heading, _figures("AC", "CR", "HP", "Speed", "Damage"), sep="  ", style="bold")
    for name, row in zip(names, read.rows, strict=True):
        if isinstance(row, Monster):
            damage = f"{row.damage} ({inert(row.weapon)})"
            out.out(name, _figures(row.ac, row.cr, row.hp, row.speed, damage), sep="  ")
            details = {"also": _more(row), "left out": row.omissions(), "note": row.notes}
            for label, texts in details.items():
                if texts:
                    out.out(f"  {label}: {inert('; '.join(texts))}", style="dim")
        else:
            problem = f"cannot be read ({inert(row.place)})\n  {inert(row.error)}"
            out.out(name, problem, sep="  ", style="red")
    ready = sum(isinstance(row, Monster) for row in read.rows)
    out.out(f"\n{ready:,} of {counted(len(names), 'row')} can fight.")


def _more(row: Monster) -> tuple[str, ...]:
    """What it has besides the figures in the columns."""
    saves = " ".join(f"{kind[0].upper()}{target}" for kind, target in (row.saves or {}).items())
    saves = saves.removeprefix("A")  # one for any
    routine = "/".join(map(str, row.routine))
    parts = {
        "attack bonus": row.attack_bonus is not None and f"{row.attack_bonus:+}",
        "morale": row.morale,
        "saves": saves,
        "routine": routine if routine != str(row.damage) else "",
        "tags": ", ".join(row.tags),
        "abilities": ", ".join(map(plain, row.powers())),
    }
    return tuple(f"{label} {value}" for label, value in parts.items() if value)


def _figures(ac: object, cr: object, hp: object, speed: object, damage: str) -> str:
    return f"{ac:>2}  {cr:>2}  {hp:>4}  {speed:>5}  {damage}"
