"""The rules, the state and the fold, with no I/O. The names here are for writing a ruleset."""

from affray.engine.effects import Blame, heal, inflict, wound
from affray.engine.greatswords import Greatswords
from affray.engine.notation import Dice
from affray.engine.steps import Steps
from affray.engine.table import D20, Table

__all__ = ["D20", "Blame", "Dice", "Greatswords", "Steps", "Table", "heal", "inflict", "wound"]
