"""What if: the same fight with the same dice, and something changed."""

from affray.replays.whatif.branch import Misfit
from affray.replays.whatif.outcome import Branching, NewRoll, WhatIf, whatif

__all__ = ["Branching", "Misfit", "NewRoll", "WhatIf", "whatif"]
