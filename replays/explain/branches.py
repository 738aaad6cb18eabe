"""What to say of a what-if, beside the fight that it branched from."""

from affray.events.commands import Start
from affray.events.errors import BadInput, UnsoundLog
from affray.events.log import LogSource
from affray.replays.folding import read_log


def beside_parent(log: LogSource, parent: LogSource | None = None) -> list[str]:
    """The comparison in sentences, or nothing if it is no what-if. `log` must be rereadable."""
    try:
        _, _, start = next(iter(read_log(log)))
        if not (isinstance(start, Start) and start.parent):
            if parent is not None:
                raise BadInput("this is no what-if, so it has no parent")
            return []
        from affray.replays.whatif import compare  # slow to load, and seldom needed

        comparison = compare(log, parent)
    except UnsoundLog:
        if parent is None:
            return []  # the damage is reported when the story reaches it
        raise
    return comparison.lines() if comparison else []
