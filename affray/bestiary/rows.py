"""One monster as it was written: what every form of bestiary is cut into."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from affray.bestiary import columns
from affray.bestiary.cells import untagged

_ONE_SAVE = re.compile(
    r"(?:save[ _](?:vs\.? )?)?(death|poison|wands?|paralysis|breath|spells?|[dwpbs])(?:[ _/].*)?",
    re.IGNORECASE,
)


class Row(NamedTuple):
    """`cells` are keyed by column. A `fault` means that they cannot be trusted.

    `extras` are the other cells, each with its heading.
    """

    place: str
    cells: dict[str, str]
    fault: str = ""
    extras: tuple[tuple[str, str], ...] = ()

    def extra(self, kind: str) -> str:
        """The first extra of this kind, or nothing."""
        text = next((text for heading, text in self.extras if columns.kind(heading) == kind), "")
        return "" if is_blank(text) else text


def row_of(
    place: str, pairs: Sequence[tuple[str, str]], where: Mapping[str, int], fault: str = ""
) -> Row:
    """`pairs` are headings with their cells, and `where` says which of them is each column."""
    cells = {column: pairs[at][1] for column, at in where.items() if at < len(pairs)}
    extras = tuple(
        (heading.strip(), untagged(text).strip())
        for heading, text in pairs
        if not columns.is_column(heading)
    )
    return Row(place, cells, fault, _with_saves_joined(extras))


def _with_saves_joined(extras: tuple[tuple[str, str], ...]) -> tuple[tuple[str, str], ...]:
    """A column for each of the five saves becomes one cell."""
    saves = {
        (heading, text): found[1]
        for heading, text in extras
        if text.isdecimal() and (found := _ONE_SAVE.fullmatch(heading))
    }
    if len(saves) != 5:
        return extras
    joined = " ".join(f"{kind} {text}" for (_, text), kind in saves.items())
    return (("Saves", joined), *(extra for extra in extras if extra not in saves))


def is_blank(text: str) -> bool:
    return text.strip(" .-–—").lower() in ("", "none", "nil", "n/a", "na", "null")
