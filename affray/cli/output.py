"""What every command prints with. Pass users' text through `inert` on its way to a terminal."""

import codecs
import io
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from affray.events.text import inert

if TYPE_CHECKING:
    from rich.console import Console

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, an object a line.")
force_option = click.option("--force", is_flag=True, help="Replace an output file that exists.")

_UNWRAPPED = 10_000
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


def print_notes(notes: Iterable[str]) -> None:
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
