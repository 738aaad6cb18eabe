"""Bestiaries: a GM's stat blocks, read into combatants.

`table` and `blocks` cut a text into `rows` of cells. `style` finds what the whole file says about
its ambiguous cells, `reading` makes each row a `Monster`, and `lookup` finds one by name.
"""

from affray.bestiary.lookup import Bestiary, parse_bestiary, read_bestiary
from affray.bestiary.monsters import Monster, Unreadable
from affray.bestiary.reading import OVERRIDABLE
from affray.bestiary.style import STYLES, Style

__all__ = [
    "OVERRIDABLE",
    "STYLES",
    "Bestiary",
    "Monster",
    "Style",
    "Unreadable",
    "parse_bestiary",
    "read_bestiary",
]
