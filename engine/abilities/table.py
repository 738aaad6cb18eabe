"""The part of a table that abilities need."""

from typing import TYPE_CHECKING

from affray.engine.dice.sources import DiceSource
from affray.engine.round.asking import Asker
from affray.engine.state import State

if TYPE_CHECKING:
    from affray.engine.abilities.kinds import Outcome


class AbilityTable(Asker):
    """What it records lasts for one round, and is built anew when that round is played again."""

    def __init__(self, state: State, dice_source: DiceSource) -> None:
        super().__init__(state, dice_source)
        rules = state.rules
        # Without this, a fight takes short cuts past everything that abilities can do.
        self.has_content = bool(
            rules.abilities
            or rules.zones
            or any(one.needs_upkeep for one in rules.effects.values())
        )
        self.forget_deeds()

    def forget_deeds(self) -> None:
        self.is_opening = False  # whether the round's first triggers are landing
        self.further: list[Outcome] = []  # attacks that wait for the end of this step
        self.hurt: set[str] = set()  # who has taken damage
        self.halted: set[str] = set()  # whose move a zone has ended
        self.walked: dict[str, int] = {}  # in feet
