"""What to say of a what-if, beside the fight that it branched from."""

from affray.events.commands import Start
from affray.events.errors import BadInput, UnsoundLog
from affray.events.log import LogSource
from affray.replays.folding import read_log


def beside_parent(log: LogSource, parent: LogSource | None = None) -> list[str]:
    """Nothing for a fight that is no what-if. `log` is read more than once."""
    try:
        _, _, start = next(iter(read_log(log)))
        is_branch = isinstance(start, Start) and start.parent
        if not is_branch and parent is not None:
            raise BadInput("this is no what-if, so it has no parent")
        if not is_branch:
            return []
        from affray.replays.whatif import compare  # slow to load, and seldom needed

        comparison = compare(log, parent)
    except UnsoundLog:
        if parent is None:
            return []  # whoever tells the log will come to the damage
        raise
    return comparison.lines() if comparison else []
