"""`affray bestiary`: how each row of a table of monsters is read."""

import click
import msgspec

from affray.bestiary import Bestiary, Monster, read_bestiary
from affray.cli.output import console, json_option, print_json
from affray.events.text import inert

_WIDEST_NAME = 36  # a longer one pushes its own figures along, and nobody else's


@click.command("bestiary")
@click.argument("file", type=click.Path(readable=False))
@json_option
def bestiary(file: str, as_json: bool) -> None:
    """Show how each row of FILE, a CSV or JSON table of monsters, is read.

    A greatswords scenario takes one with `bestiary = "FILE"` and `from = "NAME"`. A row that cannot
    be read is listed with its cause, and does not stop the others.
    """
    read = read_bestiary(file)
    if as_json:
        for reference, row in zip(read.references(), read.rows, strict=True):
            print_json(msgspec.structs.asdict(row) | {"from": reference})
    else:
        _show(read)


def _show(read: Bestiary) -> None:
    from rich.cells import cell_len

    out = console()
    names = [inert(reference) or "(no name)" for reference in read.references()]
    width = min(max(map(cell_len, [*names, "Name"])), _WIDEST_NAME)

    def line(name: str, rest: str, style: str = "") -> None:
        out.out(name + " " * (width - cell_len(name)), rest, sep="  ", style=style)

    line("Name", _figures("AC", "CR", "HP", "Speed", "Damage"), "bold")
    for name, row in zip(names, read.rows, strict=True):
        if isinstance(row, Monster):
            damage = f"{row.damage} ({inert(row.weapon)})"
            line(name, _figures(row.ac, row.cr, row.hp, row.speed, damage))
            details = {"left out": row.left_out, "note": row.notes}
            for label, texts in details.items():
                if texts:
                    out.out(f"  {label}: {inert('; '.join(texts))}", style="dim")
        else:
            line(name, f"cannot be read ({row.place})", "red")
            out.out(f"  {inert(row.error)}", style="red")
    ready = sum(isinstance(row, Monster) for row in read.rows)
    out.out(f"\n{ready:,} of {len(names):,} {'row' if len(names) == 1 else 'rows'} can fight.")


def _figures(ac: object, cr: object, hp: object, speed: object, damage: str) -> str:
    return f"{ac:>2}  {cr:>2}  {hp:>4}  {speed:>5}  {damage}"
