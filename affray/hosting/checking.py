"""Checking that the installed rules give a stored log, before a host adds to it."""

import logging
from collections.abc import Sequence

from affray.engine.fight import CoreFight
from affray.events.codec import event_of
from affray.events.commands import Command
from affray.events.errors import Refused, quoted
from affray.replays.rerun import Rerun

logger = logging.getLogger("affray")


def fault_in(lines: Sequence[bytes]) -> str:
    """Why the installed rules do not give this log, if they do not, in words for any player."""
    rerun = Rerun(lines)
    for _ in rerun:
        pass
    if not (rerun.difference or rerun.mid_command):
        return ""
    start, found = rerun.state.start, rerun.difference
    where = f"line {found.line}: {found.problem}" if found else "its end: the rules give more"
    # The difference may quote a hidden figure, so only the operator is told it.
    logger.error("the fight %s is refused at %s", quoted(start.fight), where)
    return (
        f"the installed rules of {quoted(start.ruleset)}, revision {start.revision}, do not give "
        f"round {rerun.state.round} of this fight's log, so they have changed with no new "
        "revision. Install the version that it was played under; `affray audit` shows the line"
    )


def plays_on_to(fight: CoreFight, lines: Sequence[bytes]) -> bool:
    """Whether a fight that has the first of these lines gives the rest from their commands."""
    first = len(fight.lines)
    try:
        for event in map(event_of, lines[first:]):
            if isinstance(event, Command):
                fight.send(event, proceed=False)
    except Refused:
        return False
    return fight.lines[first:] == lines[first:]
