"""Zeroing the stray copies of rows that an SQLite file keeps even with `secure_delete`.

When SQLite lays out a page afresh, it leaves the old bytes in the unused gap between the page's
pointers and its rows. So a row that has moved outlasts its deletion. VACUUM would remove that, but
holds up every fight while it rewrites the file. Nothing reads a gap, so zeroing one is safe even if
it is cut short. See https://sqlite.org/fileformat2.html#b_tree_pages.
"""

import os
from collections.abc import Iterable, Iterator
from typing import BinaryIO

# Other pages begin with a page's number, so below this size their first byte is 0 or 1.
MAX_PAGES = 2**25
_HEADER_BYTES = {2: 12, 5: 12, 10: 8, 13: 8}  # of each kind of b-tree page, by its first byte
_LOCK_PAGE_AT = 2**30  # it holds nothing, and Windows refuses to read it


def pages_with_remains(file: BinaryIO, size: int) -> Iterator[int]:
    """Their offsets. The file may change meanwhile, since what outlasts that stays in its gap."""
    for offset in range(size, file.seek(0, os.SEEK_END), size):  # the first has only the schema
        if offset != _LOCK_PAGE_AT and _remains(file, offset, size):
            yield offset


def zero_remains(file: BinaryIO, size: int, offsets: Iterable[int]) -> None:
    """Nothing else may write to the file meanwhile."""
    for offset in offsets:
        if gap := _remains(file, offset, size):
            file.seek(offset + gap.start)
            file.write(bytes(len(gap)))
    os.fsync(file.fileno())


def _remains(file: BinaryIO, offset: int, size: int) -> range | None:
    """A page's gap, unless that is all zeros."""
    file.seek(offset)
    page = file.read(size)
    if len(page) < size or page[0] not in _HEADER_BYTES:
        return None
    start = _HEADER_BYTES[page[0]] + 2 * int.from_bytes(page[3:5])
    gap = page[start : int.from_bytes(page[5:7]) or 2**16]
    return None if gap == bytes(len(gap)) else range(start, start + len(gap))
