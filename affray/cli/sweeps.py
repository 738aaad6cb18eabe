"""What `--sweep`, `--balance` and `--share` take."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from affray.cli.settings import parse_value
from affray.events.errors import BadInput, quoted

_MOST_STEPS = 200
_RANGE = re.compile(r"([+-]?[0-9]{1,9}) *\.\. *([+-]?[0-9]{1,9})(?: *: *([1-9][0-9]{0,8}))?")
_PIECE = re.compile(r""""[^"]*"|'[^']*'|.""", re.DOTALL)
_SHARE = re.compile(r"([0-9]{1,3}(?:\.[0-9]+)?|\.[0-9]+) *(%?)")


def read_sweep(sweep: str) -> tuple[str, list[Any]]:
    """Its name and values. A name may hold an equals sign, and a table or a list commas."""
    head = re.split(r"[{\[\"]", sweep, maxsplit=1)[0]
    name, _, written = head.rpartition("=")
    if not (name.strip() and (written := (written + sweep[len(head) :]).strip())):
        problem = f"write {quoted(sweep)} like ayla.ac=12..18 or rules.walking=false,true"
        raise BadInput(problem, "--sweep")
    values: list[Any] = []
    for part in _parts(written):
        if found := _RANGE.fullmatch(part):
            first, last, stride = int(found[1]), int(found[2]), int(found[3] or 1)
            way = 1 if first <= last else -1
            values += range(first, last + way, stride * way)[: _MOST_STEPS + 1]
        elif not part or (".." in part and part[0] not in "{[\"'"):
            raise BadInput(f"{quoted(part)} is no value or range, such as 12..18:2", "--sweep")
        else:
            values.append(parse_value(part))
        if len(values) > _MOST_STEPS:
            problem = f"the limit is {_MOST_STEPS} values; take larger steps, as in 10..900:50"
            raise BadInput(problem, "--sweep")
    return name.strip(), values


def _parts(written: str) -> Iterator[str]:
    part, depth = "", 0
    for piece in _PIECE.findall(written):
        depth += (piece in ("{", "[")) - (piece in ("}", "]"))
        if piece == "," and not depth:
            yield part.strip()
        part = "" if piece == "," and not depth else part + piece
    yield part.strip()


def read_balance(given: str) -> tuple[str, tuple[int, int] | None]:
    """Its name, and any range to search."""
    name, equals, written = given.rpartition("=")
    if not equals:
        return given, None
    if not (found := _RANGE.fullmatch(written.strip())) or found[3]:
        raise BadInput(f"write {quoted(given)} like orc.count or orc.count=2..40", "--balance")
    return name, (int(found[1]), int(found[2]))


def read_share(given: str) -> float:
    if found := _SHARE.fullmatch(given.strip()):
        share = float(found[1]) / (100 if found[2] or float(found[1]) > 1 else 1)
        if 0 < share < 1:
            return share
    raise BadInput(f"{quoted(given)} is no share between none and all, such as 75%", "--share")


def joined(one: Mapping[str, Any], other: Mapping[str, Any], name: str) -> dict[str, Any]:
    """Two tables of changes as one. Only `other` may change `name`."""
    both = dict(one)
    for key, value in other.items():
        if key in one and not (isinstance(value, Mapping) and isinstance(one[key], Mapping)):
            problem = f"{quoted(name)} is given twice, here and by --rule, --stat or --pack"
            raise BadInput(problem, "--sweep")
        both[key] = joined(one[key], value, name) if key in one else value
    return both
