"""What a ruleset claims of its rules, so that exact odds can take shortcuts."""


class Claims:
    """With none, the odds play every face."""
