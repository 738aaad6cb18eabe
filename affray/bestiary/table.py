"""A bestiary's text as rows, whatever its form. What the cells mean is not decided here."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from affray.bestiary import columns
from affray.bestiary.blocks import block_rows
from affray.bestiary.limits import check_blocks, check_length, limited
from affray.bestiary.rows import Row, row_of
from affray.events.documents import invalid_json, parse_document
from affray.events.errors import BadInput, located, quoted

_SEPARATORS = ",;\t|"
_TITLE_LINES = 100
_JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*[\[\]{"])')
_FENCE = re.compile(r"^```\w*$", re.MULTILINE)  # around a table pasted from a chat or a wiki
_FRONT_MATTER = re.compile(r'(\s*+--- *+\n\s*+[\w" -]++:(?:.*+\n)+?)--- *+$', re.MULTILINE)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")  # around text that was copied from a terminal
_SPACE = re.compile(r"\s*")
_RULE = re.compile(r"[\s:=-]*")


class _Line(NamedTuple):
    place: str
    cells: list[str]
    fault: str = ""


class _Object(tuple[tuple[str, Any], ...]):
    """A JSON object as its pairs, so that a name given twice loses neither entry."""


# Numbers stay as they were typed: they are cells like any other.
_DECODER = json.JSONDecoder(
    object_pairs_hook=_Object, parse_int=str, parse_float=str, parse_constant=str
)


class NoStatBlocks(BadInput):
    """The text may be sound, but it is no bestiary."""


def read_rows(text: str, *, is_json: bool = False) -> list[Row]:
    if "\0" in text:
        raise BadInput("this is not text; from a spreadsheet, save the sheet as CSV")
    text = _COLOUR.sub("", _FENCE.sub("", text))
    if not text.strip():
        raise NoStatBlocks("the file is empty")
    is_json = is_json or bool(_JSON_START.match(text))
    check_length(text, is_json=is_json)
    rows = limited(_json_rows(text) if is_json else _text_rows(text))
    if not rows:
        raise NoStatBlocks("there are no stat blocks in it; add a row for each monster")
    return rows


def _text_rows(text: str) -> Iterable[Row]:
    if front := _FRONT_MATTER.match(text):
        # As JSON, its lists and tables become cells in the same way.
        pairs = _pairs(_DECODER.decode(json.dumps(parse_document(front[1], "yaml"))))
        text = "\n" * front[0].count("\n") + text[front.end() :]
        if rows := block_rows(text, [(key, _cell(value)) for key, value in pairs]):
            return rows
    lines = [line + "\n" for line in text.split("\n")]

    def headings_found(separator: str) -> int:
        top = _split(lines[:_TITLE_LINES], separator)
        return max(len(columns.named(line.cells)) for line in top)

    records = list(_split(lines, max(_SEPARATORS, key=headings_found)))
    if not any(_is_header(record.cells) for record in records) and (rows := block_rows(text)):
        return rows
    return _under_header(records)


def _split(lines: list[str], separator: str) -> Iterator[_Line]:
    """The records. Each has a reader of its own, so that a stray quote spoils only one."""
    # Spaces after a separator are dropped so that `a, "b, c"` has two cells.
    dialect: dict[str, Any] = {"delimiter": separator, "skipinitialspace": True}
    at = 0
    while at < len(lines):
        reader = csv.reader((lines[n] for n in range(at, len(lines))), strict=True, **dialect)
        place = f"line {at + 1}"
        try:
            yield _Line(place, next(reader))
            at += reader.line_num
        except csv.Error:
            line = lines[at][: csv.field_size_limit()]
            if line != lines[at]:
                fault = "the line is too long"
            else:
                fault = "a quotation mark is never closed" if line.count('"') % 2 else ""
            cells = line.split(separator) if fault else next(csv.reader([line], **dialect))
            yield _Line(place, cells, fault)
            at += 1


def _under_header(lines: list[_Line]) -> Iterator[Row]:
    """The rows below the header. A later header starts another table."""
    where: dict[str, int] = {}
    header: list[str] = []
    for place, cells, fault in lines:
        if _is_header(cells):
            with located(place):
                where = columns.positions(cells)
            header = cells
        elif where and not _is_filler(cells):
            if not fault and any(cell.strip() for cell in cells[len(header) :]):
                fault = (
                    f"it has {len(cells)} cells under {len(header)} headings; "
                    "put quotes around a cell that holds the separator"
                )
            yield row_of(place, list(zip(header, cells, strict=False)), where, fault)
    if not where:
        raise _no_header(islice(lines, _TITLE_LINES))


def _is_header(cells: Sequence[str]) -> bool:
    return not columns.lacking(columns.named(cells))


def _is_filler(cells: Sequence[str]) -> bool:
    """A blank row, a ruled line or a comment."""
    return all(_RULE.fullmatch(cell) for cell in cells) or cells[0].startswith("# ")


def _no_header(lines: Iterable[_Line]) -> BadInput:
    nearest = max(lines, key=lambda line: len(columns.named(line.cells)))
    found = columns.named(nearest.cells)
    wanted = ", ".join(map(quoted, columns.lacking(found)))
    if not found:
        return NoStatBlocks(
            f"there is no header, and no stat block; add a first row with the columns {wanted}, "
            "or write a line like 'Rat: AC 12; HD 1; D 1d3'"
        )
    return NoStatBlocks(f"the header lacks {wanted}; add or rename a column", nearest.place)


def _json_rows(text: str) -> Iterator[Row]:
    documents = []
    at = 0
    try:
        while (space := _SPACE.match(text, at)) and space.end() < len(text):
            document, at = _DECODER.raw_decode(text, space.end())
            documents.append(document)
            check_blocks(len(documents))
        top = documents[0] if len(documents) == 1 else documents
        if grid := _grid(top):
            return _under_header(grid)
        return iter(limited(_entry(n, *one) for n, one in enumerate(_entries(top), 1)))
    except json.JSONDecodeError as error:
        raise invalid_json(error) from error
    except RecursionError as error:
        raise BadInput("this is nested too deeply to be a bestiary") from error


def _grid(value: object) -> list[_Line]:
    """A list of lists is a spreadsheet's rows."""
    if not isinstance(value, list) or not all(isinstance(row, list) for row in value):
        return []
    return [_Line(f"entry {n}", [_cell(cell) for cell in row]) for n, row in enumerate(value, 1)]


def _is_block(value: object, least: int = 2) -> bool:
    return isinstance(value, _Object) and len(columns.named(key for key, _ in value)) >= least


def _entries(value: object, key: str = "") -> Iterator[tuple[str, object]]:
    """Each stat block with the key it is under, however it is wrapped or grouped."""
    if _is_block(value) and not any(_wraps(item) for _, item in _pairs(value)):
        yield key, value
        return
    pairs = _pairs(value)
    # Among stat blocks, a damaged one is reported; beside a wrapper, a title is passed over.
    among_blocks = any(_is_block(item) for _, item in pairs)
    for name, item in pairs:
        if found := list(_entries(item, name)):
            yield from found
        elif among_blocks and (isinstance(value, list) or isinstance(item, _Object)):
            yield name, item


def _wraps(value: object) -> bool:
    return any(_is_block(item, least=4) for _, item in _pairs(value))


def _pairs(value: object) -> Sequence[tuple[str, Any]]:
    if isinstance(value, list):
        return [("", item) for item in value]
    return value if isinstance(value, _Object) else ()


def _entry(number: int, key: str, value: object) -> Row:
    place = f"entry {number}"
    if not isinstance(value, _Object):
        return Row(place, {"name": _cell(value)}, "it is not an object with stats")
    try:
        where = columns.positions(heading for heading, _ in value)
    except BadInput as error:
        names = (_cell(item) for heading, item in value if columns.kind(heading) == "name")
        return Row(place, {"name": next(names, key)}, error.problem)
    row = row_of(place, [(_cell(heading), _cell(item)) for heading, item in value], where)
    return row._replace(cells={"name": _cell(key)} | row.cells)


def _cell(value: object) -> str:
    """A JSON value as a GM would have typed it in a cell."""
    if isinstance(value, list):
        return ", ".join(map(_cell, value))
    if not isinstance(value, _Object):
        return "" if value is None else str(value).encode(errors="replace").decode()
    parts = {key.lower(): _cell(item) for key, item in value}
    if "damage" in parts:
        times = parts.get("count") or parts.get("number") or parts.get("times") or "1"
        return f"{times} x {parts.get('name', '')} ({parts['damage']})"
    plain = parts.get("value") or parts.get("average") or parts.get("walk")
    return plain or ", ".join(f"{key} {item}" for key, item in parts.items())
