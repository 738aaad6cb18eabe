"""What if: the same fight with the same dice, and something changed."""

from affray.replays.whatif.branch import Misfit
from affray.replays.whatif.comparison import Comparison, compare
from affray.replays.whatif.differences import Branching, NewRoll
from affray.replays.whatif.outcome import WhatIf, whatif

__all__ = ["Branching", "Comparison", "Misfit", "NewRoll", "WhatIf", "compare", "whatif"]
