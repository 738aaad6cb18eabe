"""Bestiaries: a GM's table of stat blocks, read into combatants for `greatswords`."""

from affray.bestiary.lookup import Bestiary, read_bestiary
from affray.bestiary.monsters import OVERRIDABLE, Monster, Unreadable

__all__ = ["OVERRIDABLE", "Bestiary", "Monster", "Unreadable", "read_bestiary"]
