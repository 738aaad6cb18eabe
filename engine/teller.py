"""How a ruleset's own events, rolls and options are put in words."""


class Teller:
    """This one tells any log, without its ruleset."""
