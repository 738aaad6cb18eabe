"""Lines of TOML, with each table inline, since a script reads best with one to a line."""

from collections.abc import Mapping, Sequence
from typing import Any

import tomlkit
from tomlkit.container import Container
from tomlkit.items import InlineTable, Item, Trivia

from affray.events.text import inert

_WIDTH = 100


def assignment(*path: str, value: object, remark: str = "") -> str:
    """`a.b = value`. A long list has an entry a line, and a remark stays only if it fits."""
    line = _written(path, _item(value))
    if len(line) > _WIDTH and isinstance(value, list | tuple) and _has_tables(value):
        return column(*path, entries=value)
    remarked = f"{line}  {comment(remark)}"
    return remarked if remark and len(remarked) <= _WIDTH else line


def column(*path: str, entries: Sequence[object]) -> str:
    """`a.b = [...]`, with an entry a line."""
    array = tomlkit.array()
    array.extend(map(_item, entries))
    return _written(path, array.multiline(True))


def comment(text: str) -> str:
    return f"# {inert(text)}"


def _has_tables(entries: Sequence[object]) -> bool:
    return any(isinstance(entry, Mapping) for entry in entries)


def _item(value: Any) -> Item:
    if isinstance(value, Mapping):
        # A `parsed` container keeps the order given. Any other searches itself for each new key.
        table = InlineTable(Container(parsed=True), Trivia(), new=True)
        items = list(map(_item, value.values()))
        table.update(zip(value, items, strict=True))
        if items:  # padded, as in { a = 1 }
            items[0].trivia.indent = items[-1].trivia.trail = " "
        return table
    if isinstance(value, list | tuple):
        array = tomlkit.array()
        array.extend(map(_item, value))
        return array
    item: Item = tomlkit.item(value)
    return item


def _written(path: Sequence[str], item: Item) -> str:
    text = f"{tomlkit.key(path).as_string()} = {item.as_string()}"
    if text.isprintable():
        return text
    # TOML allows some characters that a terminal would obey, such as direction overrides.
    return "".join(c if c == "\n" or inert(c) == c else f"\\u{ord(c):04x}" for c in text)
