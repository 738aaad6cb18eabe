"""The rules, the state and the fold, with no I/O. The names here are for writing a ruleset."""

from affray.engine.abilities.using import Outcome
from affray.engine.asking import D20, Playing
from affray.engine.claims import Claims
from affray.engine.effects import Blame, heal, inflict, wound
from affray.engine.greatswords import Greatswords
from affray.engine.hiding.disclosing import Discloses
from affray.engine.notation import Dice
from affray.engine.oldschool import OldSchool
from affray.engine.rules import Events, Option, about
from affray.engine.ruleset import Situation
from affray.engine.state import Combatant
from affray.engine.steps import Steps
from affray.engine.table import Table

__all__ = [
    "D20",
    "Blame",
    "Claims",
    "Combatant",
    "Dice",
    "Discloses",
    "Events",
    "Greatswords",
    "OldSchool",
    "Option",
    "Outcome",
    "Playing",
    "Situation",
    "Steps",
    "Table",
    "about",
    "heal",
    "inflict",
    "wound",
]
