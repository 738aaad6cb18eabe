"""Bestiaries: a GM's stat blocks, read into combatants."""

from affray.bestiary.lookup import Bestiary, parse_bestiary, read_bestiary
from affray.bestiary.monsters import OVERRIDABLE, Monster, Unreadable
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
