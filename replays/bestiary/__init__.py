"""Bestiaries: a GM's table of stat blocks, read into combatants for `greatswords`."""

from affray.replays.bestiary.lookup import Bestiary, read_bestiary
from affray.replays.bestiary.monsters import OVERRIDABLE, Monster, Unreadable

__all__ = ["OVERRIDABLE", "Bestiary", "Monster", "Unreadable", "read_bestiary"]
