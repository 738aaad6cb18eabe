"""What if: the same fight with the same dice, and something changed."""

from affray.replays.whatif.comparison import compare
from affray.replays.whatif.outcome import WhatIf, whatif

__all__ = ["WhatIf", "compare", "whatif"]
