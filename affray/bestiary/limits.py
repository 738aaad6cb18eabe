"""How large a bestiary may be. A line or a cell takes far more memory and time than its bytes."""

from collections.abc import Iterable
from itertools import islice

from affray.bestiary.rows import Row
from affray.events.errors import BadInput

MAX_BLOCKS = 10_000
MAX_LINES = 100_000
MAX_CELLS = 1_000_000


def check_length(text: str, *, is_json: bool = False) -> None:
    if not is_json:
        _check(text.count("\n"), MAX_LINES, "lines")
    _check(sum(map(text.count, ",{[" if is_json else ",;\t|")), MAX_CELLS, "cells")


def check_blocks(count: int) -> None:
    _check(count, MAX_BLOCKS, "stat blocks")


def limited(rows: Iterable[Row]) -> list[Row]:
    """The rows, of which no more are made once they are too many."""
    taken = list(islice(rows, MAX_BLOCKS + 1))
    check_blocks(len(taken))
    return taken


def _check(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise BadInput(f"this is beyond a bestiary's limit of {limit:,} {things}; split it")
