"""A bestiary's monsters, found by name."""

import os
import re
from collections.abc import Mapping
from typing import Any

from affray.bestiary.monsters import (
    Monster,
    Unreadable,
    read_despite,
    read_monsters,
    unstarred,
)
from affray.bestiary.table import Row, read_rows
from affray.events.errors import BadInput, quoted, suggest
from affray.events.files import StrPath, using
from affray.events.lenient import loose


class Bestiary:
    """Every row of a file, in order."""

    def __init__(self, file: str, written: list[Row]) -> None:
        self.file = file
        self.rows = read_monsters(written)
        self._written = written
        self._named: dict[str, list[Monster | Unreadable]] = {}
        for row in self.rows:
            self._named.setdefault(_key(row.name), []).append(row)

    def fields(self, name: str, overrides: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """The scenario fields of the monster so named. `Name #2` is the second of that name.

        A cell that cannot be read is no error if `overrides` has its field.
        """
        row = self._find(name)
        if isinstance(row, Unreadable) and overrides:
            row = read_despite(self._written, self.rows.index(row), overrides)
        if isinstance(row, Unreadable):
            raise BadInput(
                f"{quoted(row.name)} ({self.file}, {row.place}) cannot be read: {row.error}"
            )
        return {**row.fields(), **(overrides or {})}

    def references(self) -> list[str]:
        """What a scenario's `from` says to take each row."""
        seen: dict[str, int] = {}
        references = []
        for row in self.rows:
            key = _key(row.name)
            seen[key] = seen.get(key, 0) + 1
            shared = key and len(self._named[key]) > 1
            references.append(f"{row.name} #{seen[key]}" if shared else row.name)
        return references

    def _find(self, name: str) -> Monster | Unreadable:
        if rows := self._named.get(_key(name)):
            if all(_alike(row, rows[0]) for row in rows[1:]):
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


def read_bestiary(path: StrPath) -> Bestiary:
    """Read a CSV or JSON table. A row that cannot be read is kept with its cause."""
    with using(path):
        rows = read_rows(path)
    return Bestiary(os.fspath(path), rows)


def _key(name: str) -> str:
    return loose(unstarred(name)).replace("’", "'")


def _words(name: str) -> set[str]:
    return set(re.findall(r"\w+", name.casefold()))


def _alike(one: Monster | Unreadable, other: Monster | Unreadable) -> bool:
    return (
        isinstance(one, Monster) and isinstance(other, Monster) and one.fields() == other.fields()
    )
