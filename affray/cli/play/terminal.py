"""Asking and saying, at a terminal or through pipes."""

import io
import re
import select
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from affray.cli.output import console, hanging
from affray.engine.telling.words import plain
from affray.events.text import inert

_WIDEST = 100
_QUOTED_ID = re.compile(r"'[a-z]+(?:_[a-z]+)+'")


class Terminal:
    """What is given as `str` is made inert here. Whoever builds a `Text` does that first."""

    def __init__(self) -> None:
        self.console = console()
        self.completions: Callable[[], Iterable[str]] = tuple
        self._said: set[str] = set()
        self._fits: list[str] = []
        self._prompt = ""  # while it waits for a line
        self._typing: Callable[[], str] = str
        self.is_live = bool(sys.stdin and sys.stdin.isatty())
        if isinstance(sys.stdin, io.TextIOWrapper):
            sys.stdin.reconfigure(errors="replace")
        if self.is_live and sys.stdout.isatty():
            self._edit_lines()

    @property
    def width(self) -> int:
        return min(self.console.width, _WIDEST)

    @property
    def is_asking(self) -> bool:
        return bool(self._prompt)

    def say(self, text: str | Text = "", style: str = "") -> None:
        self.console.print(text if isinstance(text, Text) else Text(inert(text), style))

    def interject(self, text: str) -> None:
        """A warning, from any thread. A line that is being typed is shown again under it."""
        with suppress(OSError):  # the terminal may be gone
            self.say(Text("\n" * self.is_asking + inert(text), "yellow"))
            print(self._prompt and self._prompt + self._typing(), end="", flush=True)

    def is_new(self, text: str) -> bool:
        """True the first time only."""
        is_new = text not in self._said
        self._said.add(text)
        return is_new

    def hint(self, text: str) -> None:
        if self.is_new(text):
            self.say(text, "dim")

    def hang(self, head: str | Text, text: str, style: str = "") -> None:
        """`text` after `head`, with its further lines in the same column."""
        head = Text(inert(head)) if isinstance(head, str) else head
        for line in hanging(self.console, head, Text(inert(text), style), self.width):
            self.say(line)

    def note(self, text: str) -> None:
        """Under a menu's entries."""
        self.hang(" " * 15, text.strip(), "dim")

    def describe(self, entries: Sequence[tuple[int, str, str]], heading: str = "") -> None:
        """Entries with their numbers, and each with its line of help."""
        width = max(cell_len(inert(label)) for _, label, _ in entries)
        margin = _margin(heading)
        for number, label, about in entries:
            padded = set_cell_size(inert(label), width + 2)
            self.hang(Text.assemble(margin, (f"{number:>4} ", "bold cyan"), padded), about, "dim")
            margin = Text(" " * margin.cell_len)

    def complain(self, problem: object) -> None:
        """The engine quotes ids, such as 'healing_potion'. Here they can be typed with spaces."""
        self.say("Refused: " + _QUOTED_ID.sub(lambda word: plain(word[0]), str(problem)), "red")

    def offer(self, entries: Iterable[tuple[int, str]], heading: str = "") -> None:
        """Entries with their numbers, as many to a line as fit."""
        line = _margin(heading)
        indent = line.cell_len
        for number, entry in entries:
            cell = Text.assemble((f"{number:>4} ", "bold cyan"), inert(entry))
            if line.cell_len > indent and line.cell_len + cell.cell_len > self.width:
                self.say(line)
                line = Text(" " * indent)
            line += cell
        self.say(line)

    def ask(self, prompt: str) -> str:
        """A line. It raises EOFError at the end of input."""
        prompt = inert(prompt) + " "
        while True:
            try:
                self._prompt = prompt
                line = input(prompt) if self.is_live else _piped(prompt)
            except (EOFError, KeyboardInterrupt):
                print()
                raise
            finally:
                self._prompt = ""
            if "\ufffd" not in line:  # or a garbled note would be in the log for good
                return line.strip()
            self.complain(f"this is not {sys.stdin.encoding} text; type it again")

    def typed(self) -> str | None:
        """A whole line that was typed unasked. It never waits, and on Windows it finds none."""
        is_watched = self.is_live and sys.platform != "win32"
        if not (is_watched and select.select([sys.stdin], [], [], 0)[0]):
            return None
        if not (line := sys.stdin.readline()):
            raise EOFError
        return line.strip()

    def _edit_lines(self) -> None:
        """Arrow keys, history and Tab, where the platform has them."""
        with suppress(ImportError):
            import readline

            self._typing = readline.get_line_buffer
            readline.set_completer(self._complete)
            readline.set_completer_delims(" ,=")
            is_editline = "libedit" in (readline.__doc__ or "")
            readline.parse_and_bind("bind ^I rl_complete" if is_editline else "tab: complete")

    def _complete(self, start: str, index: int) -> str | None:
        if not index:
            words = {word for word in self.completions() if word.isprintable()}
            self._fits = sorted(one for one in words if one.casefold().startswith(start.casefold()))
        return self._fits[index] + " " if index < len(self._fits) else None


def _margin(heading: str) -> Text:
    return Text.assemble((inert(f"  {heading:<8}") if heading else "", "dim"))


def _piped(prompt: str) -> str:
    """The line is echoed, so that the output reads as the terminal would."""
    print(prompt, end="", flush=True)
    if not (line := sys.stdin.readline() if sys.stdin else ""):
        raise EOFError
    line = line.removeprefix("\ufeff")
    print(inert(line.strip()))
    return line
