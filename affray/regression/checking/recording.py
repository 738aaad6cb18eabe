"""A recorded fight, played to its end again under today's rules or changed ones."""

from typing import NamedTuple

from msgspec.structs import replace

from affray.engine.bots import cast_of
from affray.engine.commands.opening import restarted
from affray.engine.state import State
from affray.events.commands import Start
from affray.events.log import LogSource
from affray.replays.fight import Fight
from affray.replays.recorded import at_opening
from affray.replays.rerun import Change
from affray.replays.whatif.branch import Branch
from affray.replays.whatif.changes import Changes
from affray.replays.whatif.timeline import Timeline


class Recording(NamedTuple):
    """`was` is how the old log ends. From round `improvised_from`, a bot gave commands."""

    was: State
    fight: Fight
    improvised_from: int | None


def record_again(log: LogSource, change: Change | None = None) -> Recording:
    """With the same commands and dice. A bot and a seed give those that the log lacks."""
    timeline = Timeline(log, audit=False)
    start = (change or restarted)(timeline.state.start)
    if start.seed is None:
        start = replace(start, dice=("entered", "seed"), seed=timeline.head)
    if "committed" in timeline.state.start.dice:  # whose secret is not in the log
        start = replace(start, dice=("borrowed", "seed"), parent=timeline.as_parent("the rules"))
    fight = at_opening(start)
    branch = Branch(fight, cast_of(timeline.state, None), Changes(timeline))
    branch.play(timeline)
    return Recording(timeline.state, fight, branch.improvised_from)


def why_kept(start: Start) -> str:
    """Why a log must never be recorded again, or "" if it may be."""
    if start.fight or start.host_key or "committed" in start.dice:
        return "a hosted fight's log, or one with committed dice, is evidence"
    return "a what-if is made from its parent; run `affray whatif` again" if start.parent else ""
