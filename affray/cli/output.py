"""What every command prints with.

Users' text must pass through `inert` on its way to a terminal. `say` and the `print_` functions do
that themselves, and `Rows` leaves it to its caller.
"""

import codecs
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from affray.events.text import inert

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

Span = tuple[str, str]  # text and its style

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, an object a line.")
force_option = click.option("--force", is_flag=True, help="Replace an output file that exists.")

_UNWRAPPED = 10_000
_NARROWEST = 20  # that text is wrapped to
_PLAINER = dict(zip("−–—×·•’‘“”█░─│", "---x**''\"\"#.-|", strict=True)) | {
    "→": "->",
    "←": "<-",
    "≥": ">=",
    "≤": "<=",
    "±": "+/-",
    "…": "...",
    "✓": "ok",
    "✗": "x",
}


def console(*, stderr: bool = False) -> "Console":
    """A console that reads no markup in what it is given. Piped, it is plain and never wraps.

    Style with `rich.text.Text` or `style=`.
    """
    from rich.console import Console

    class Plain(Console):
        def on_broken_pipe(self) -> None:
            raise BrokenPipeError  # rich would exit with 1, which here means a finding

    made = Plain(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not made.is_terminal:
        made.soft_wrap, made.width = True, _UNWRAPPED
    return made


def say(text: str = "", style: str = "", *, wrap: bool = True) -> None:
    """Without `wrap`, a path or a hash stays in one piece, to be copied."""
    console().print(inert(text), style=style, soft_wrap=None if wrap else True)


def hanging(out: "Console", lead: "Text", text: "Text", width: int) -> Iterator["Text"]:
    """`text` after `lead`, wrapped so that its further lines start in the same column."""
    from rich.text import Text

    for number, part in enumerate(text.wrap(out, max(width - lead.cell_len, _NARROWEST))):
        line = Text.assemble(" " * lead.cell_len if number else lead, part)
        line.rstrip()
        yield line


class Rows:
    """Text on its way to stdout, with at most one blank row between parts."""

    def __init__(self, begun: bool = False) -> None:
        self._out = console()
        self._plain = not self._out.is_terminal
        self._gap, self._begun = False, begun

    def gap(self) -> None:
        self._gap = self._begun

    def block(self, rows: Iterable[str], margin: str = "") -> None:
        """Rows that must not be wrapped, such as a map's."""
        for row in rows:
            self._begin_row()
            self._out.file.write(f"{margin}{row}\n")

    def row(self, *spans: Span, margin: str = "", hang: bool = False) -> None:
        """A terminal wraps a long row after the `margin` or, with `hang`, under its last span."""
        out = self._out
        self._begin_row()
        if self._plain:
            out.file.write((margin + "".join([text for text, _ in spans])).rstrip() + "\n")
            return
        from rich.text import Text

        lead, rest = Text.assemble((margin, "dim")), Text.assemble(*spans)
        columns = lead + Text.assemble(*spans[:-1])
        if hang and columns.cell_len <= out.width - _NARROWEST:
            lead, rest = columns, Text.assemble(spans[-1])
        for line in hanging(out, lead, rest, out.width):
            out.print(line, soft_wrap=True)

    def _begin_row(self) -> None:
        if self._gap:
            self._out.file.write("\n")
        self._gap, self._begun = False, True


def print_notes(*notes: str) -> None:
    """On stderr, after all that has been printed on stdout."""
    with suppress(OSError):  # the terminal may be gone, and the exit reports a closed pipe
        sys.stdout.flush()
    for note in notes:
        print(inert(note), file=sys.stderr)


def print_json(value: object) -> None:
    """Print a value or Struct on one line, in ASCII: valid and inert whatever stdout's encoding."""
    import json

    import msgspec

    print(json.dumps(msgspec.to_builtins(value)))


def print_error(error: object) -> None:
    print(f"Error: {inert(str(error))}", file=sys.stderr)


def tolerate_any_encoding() -> None:
    """Where a stream lacks a character, write a plainer one or its escape."""
    codecs.register_error("affray.plainer", _plainer)
    for name in "stdout", "stderr":
        if getattr(sys, name) is None:  # closed by the caller, who wants only the exit status
            setattr(sys, name, Path(os.devnull).open("w"))  # noqa: SIM115
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="affray.plainer")


def _plainer(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    lacking = error.object[error.start]
    return _PLAINER.get(lacking) or ascii(lacking)[1:-1], error.start + 1
