"""The rules, the state and the fold, with no I/O. The names here are for writing a ruleset."""

from affray.engine.abilities.kinds import Outcome
from affray.engine.dice.notation import Dice
from affray.engine.hiding.disclosing import Discloses
from affray.engine.kit.claims import Claims
from affray.engine.kit.oldschool import OldSchool
from affray.engine.kit.options import Events, Option, about
from affray.engine.kit.ruleset import Situation
from affray.engine.round.asking import D20, Playing
from affray.engine.round.table import Table
from affray.engine.rulesets.greatswords import Greatswords
from affray.engine.rulesets.steps import Steps
from affray.engine.state import Combatant

__all__ = [
    "D20",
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
]


def __getattr__(name: str) -> object:
    if name in ("Blame", "heal", "inflict", "wound"):
        raise ImportError(
            f"`{name}` went with `play(table, pause)`: write `play_round`, as Affray's changelog "
            "shows under 2.0.0"
        )
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
