"""Whom a word stands for: one combatant, a counted group such as `orc-1` and `orc-2`, or a side."""

import re
from collections.abc import Sequence
from typing import TypeVar

from affray.engine.state import Combatant
from affray.events.sheets import Sheet

Someone = TypeVar("Someone", Sheet, Combatant)

_NUMBERED = re.compile(r"(.+)-[0-9]+", re.DOTALL)


def stem_of(who: str) -> str:
    """The id that a counted group shares, if this is a member's."""
    return found[1] if (found := _NUMBERED.fullmatch(who)) else ""


def group_words(everyone: Sequence[Someone]) -> set[str]:
    return {word for one in everyone for word in (one.id, stem_of(one.id), one.side) if word}


def members(everyone: Sequence[Someone], word: str) -> list[Someone]:
    """Those whom a word names. It is tried as an id, then as a group, and then as a side."""
    return (
        [one for one in everyone if one.id == word]
        or [one for one in everyone if stem_of(one.id) == word]
        or [one for one in everyone if one.side == word]
    )
