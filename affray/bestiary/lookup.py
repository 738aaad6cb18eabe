"""A bestiary's monsters, found by name."""

import os
import re
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from affray.bestiary.limits import check_length, limited
from affray.bestiary.monsters import Monster, Unreadable, unstarred
from affray.bestiary.reading import read_monster, read_overridden
from affray.bestiary.rows import Row
from affray.bestiary.style import Style, checked, habits_of
from affray.bestiary.table import NoStatBlocks, read_rows
from affray.events.errors import BadInput, quoted, suggest
from affray.events.files import StrPath, decode_text, read_bytes, using
from affray.events.lenient import loose
from affray.events.limits import MAX_SCENARIO_BYTES


class Bestiary:
    """Every row of a file, in order."""

    def __init__(self, file: str, written: list[Row], style: Style | None = None) -> None:
        self.file = file
        self._habits = habits_of(written, checked(style))
        self.rows = [read_monster(row, self._habits) for row in written]
        self._written = written
        self._named: dict[str, list[Monster | Unreadable]] = {}
        for row in self.rows:
            self._named.setdefault(_key(row.name), []).append(row)

    def fields(
        self, name: str, overrides: Mapping[str, Any] | None = None, *, full: bool = True
    ) -> dict[str, Any]:
        """The scenario fields of the monster so named. `Name #2` is the second of that name.

        A cell that cannot be read is no error if `overrides` has its field. `full=False` leaves
        out morale, saves, tags and abilities, and gives a routine as the sum of its blows.
        """
        given = dict(overrides or {})
        return self.monster(name, given, full=full).fields(full=full) | given

    def monster(self, name: str, overrides: Collection[str] = (), *, full: bool = True) -> Monster:
        row = self._find(name, full)
        if isinstance(row, Unreadable) and overrides:
            row = read_overridden(self._written[self.rows.index(row)], self._habits, overrides)
        if isinstance(row, Unreadable):
            raise BadInput(
                f"{quoted(row.name)} ({self.file}, {row.place}) cannot be read: {row.error}"
            )
        return row

    def references(self) -> list[str]:
        """What a scenario's `from` says to take each row."""
        seen: Counter[str] = Counter()
        references = []
        for row in self.rows:
            key = _key(row.name)
            seen[key] += 1
            shared = key and len(self._named[key]) > 1
            references.append(f"{row.name} #{seen[key]}" if shared else row.name)
        return references

    def _find(self, name: str, full: bool) -> Monster | Unreadable:
        if rows := self._named.get(_key(name)):
            if all(_alike(row, rows[0], full) for row in rows[1:]):
                return rows[0]
            raise self._several(rows)
        numbered = re.fullmatch(r"(.*)#(\d{1,9})", _key(name))
        if numbered and (rows := self._named.get(numbered[1])):
            if not 1 <= int(numbered[2]) <= len(rows):
                raise self._several(rows)
            return rows[int(numbered[2]) - 1]
        names = {row.name for row in self.rows if row.name}
        # A GM says "Giant Ant" for the book's "Ant, Giant", and "Ant" for any of them.
        words = _words(name)
        fuller = [known for known in names if words and words <= _words(known)]
        if fuller:
            ending = f"; did you mean {quoted(min(sorted(fuller), key=len))}?"
        else:
            ending = suggest(name, names)
        raise BadInput(f"there is no {quoted(name)} in {self.file}{ending}")

    def _several(self, rows: list[Monster | Unreadable]) -> BadInput:
        options = [
            f"{quoted(f'{row.name} #{number}')} ({row.place}"
            + (f", CR {row.cr}, {row.hp} hp)" if isinstance(row, Monster) else ", unreadable)")
            for number, row in enumerate(rows[:20], 1)
        ]
        count = f"{len(rows)} rows are" if len(rows) > 1 else "one row is"
        return BadInput(
            f"in {self.file}, {count} named {quoted(rows[0].name)}; choose from "
            + ", ".join(options + ["…"] * (len(rows) > 20))
        )


def read_bestiary(path: StrPath, *, style: Style | None = None) -> Bestiary:
    """Read a file of stat blocks, or a folder of Markdown pages.

    A row that cannot be read is kept with its cause. `style` is that of the blocks that do not
    show theirs: in the "old" one a bare AC descends and bare feet are a turn's move.
    """
    with using(path):
        rows = _pages(Path(path)) if Path(path).is_dir() else _file(path)
    return Bestiary(os.fspath(path), rows, style)


def parse_bestiary(text: str | bytes, *, style: Style | None = None) -> Bestiary:
    """Read pasted text, in any form that a file may have."""
    data = text.encode(errors="replace") if isinstance(text, str) else text
    if len(data) > MAX_SCENARIO_BYTES:
        raise BadInput(f"the text is larger than the limit of {MAX_SCENARIO_BYTES >> 20} MiB")
    return Bestiary("the text", read_rows(_text(data)), style)


def _text(data: bytes) -> str:
    try:
        return decode_text(data)
    except BadInput as error:
        error.problem += ", and from a spreadsheet, save the sheet as CSV"
        raise


def _file(path: StrPath) -> list[Row]:
    text = _text(read_bytes(path, MAX_SCENARIO_BYTES))
    return read_rows(text, is_json=Path(path).suffix.lower() in (".json", ".jsonl"))


def _pages(folder: Path) -> list[Row]:
    pages = [page for page in folder.iterdir() if page.suffix.lower() == ".md" and page.is_file()]
    if sum(page.stat().st_size for page in pages) > MAX_SCENARIO_BYTES:
        raise BadInput(f"its pages are larger than the limit of {MAX_SCENARIO_BYTES >> 20} MiB")
    check_length("".join(page.read_text("latin-1") for page in pages))
    pages.sort(key=lambda page: page.name)
    if not (rows := limited(row for page in pages for row in _page(page))):
        raise BadInput("this folder has no Markdown page (.md) with a stat block")
    return rows


def _page(page: Path) -> list[Row]:
    try:
        return [row._replace(place=f"{page.name}, {row.place}") for row in _file(page)]
    except NoStatBlocks:
        return []  # an index or a licence
    except BadInput as error:
        return [Row(page.name, {"name": page.stem}, error.problem)]


def _key(name: str) -> str:
    return loose(unstarred(name)).replace("’", "'")


def _words(name: str) -> set[str]:
    return set(re.findall(r"\w+", name.casefold()))


def _alike(one: Monster | Unreadable, other: Monster | Unreadable, full: bool) -> bool:
    return (
        isinstance(one, Monster)
        and isinstance(other, Monster)
        and one.fields(full=full) == other.fields(full=full)
    )
