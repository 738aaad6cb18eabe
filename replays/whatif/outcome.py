"""Playing a what-if, and setting it beside its parent."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from affray.engine.bots import Bots, cast_of
from affray.engine.commands.opening import restarted
from affray.events.codec import chain, encode
from affray.events.commands import Source, Start
from affray.events.errors import BadInput
from affray.events.limits import MAX_LINE_BYTES, MAX_TEXT
from affray.events.log import LogSource
from affray.replays.fight import Fight
from affray.replays.recorded import at_opening
from affray.replays.revisions import Revision
from affray.replays.whatif.branch import Branch, Misfit
from affray.replays.whatif.changes import Changes
from affray.replays.whatif.comparison import Comparison, compared, own_meta, with_record
from affray.replays.whatif.differences import Branching, NewRoll, branching, new_rolls
from affray.replays.whatif.timeline import Timeline
from affray.scenarios import seed_text
from affray.scenarios.carry_over import still_carried

_MISFITS_TOLD = 8
_SPARE_BYTES = 1 << 20  # of the first line, for its hash and its record


class WhatIf(Struct, frozen=True):
    """`was` and `now` are the two results. `branch.save(path)` writes a log that names its parent.

    `improvised` counts the commands that a bot gave, for want of a recorded one that fitted,
    and `improvised_from` is the round of the first. `comparison` is what the branch carries.
    """

    change: str
    difference: Branching | None
    was: dict[str, Any]
    now: dict[str, Any]
    new_rolls: tuple[NewRoll, ...]
    misfits: tuple[Misfit, ...]
    improvised: int
    improvised_from: int | None
    branch: Fight
    comparison: Comparison


def whatif(
    log: LogSource,
    *,
    rules: Mapping[str, Any] | None = None,
    stats: Mapping[str, Mapping[str, Any]] | None = None,
    declare: Mapping[int, Mapping[str, Any]] | None = None,
    choose: Mapping[int, Mapping[str, Any]] | None = None,
    bots: Bots = None,
    seed: str | int | None = None,
    revision: Revision = None,
) -> WhatIf:
    """Play a sound log again with the same dice, and with other options, stats or commands.

    As in `stats={"ayla": {"ac": 16}}`, `declare={2: {"ayla": {"targets": "orc"}}}` or
    `choose={2: {"ayla": "use"}}`. `bots` play where no recorded command fits, and `seed`
    rolls what neither the log's seed nor its revealed keys can. `revision` may be "latest".
    """
    timeline = Timeline(log)
    changes = Changes(timeline, rules, stats, declare, choose, revision)
    fight = at_opening(_start(timeline, changes, seed))
    branch = Branch(fight, cast_of(timeline.state, bots), changes)
    branch.play(timeline)
    played = Timeline(fight.lines)
    misfits = [one.told(fight.state) for one in branch.misfits[:_MISFITS_TOLD]]
    if more := branch.misfits[_MISFITS_TOLD:]:
        misfits[-1] += f" Nor did {len(more):,} more."
    found = replace(compared(timeline, played), misfits=tuple(misfits))
    # No face or seal depends on a line's hash, so the first line can be rewritten afterwards.
    recorded = with_record(fight.state.start, found), *fight.events[1:]
    return WhatIf(
        change=str(changes),
        difference=branching(timeline.events(), played.events()),
        was=timeline.state.result(),
        now=fight.result(),
        new_rolls=tuple(new_rolls(timeline.events(), played.events())),
        misfits=tuple(branch.misfits),
        improvised=found.improvised,
        improvised_from=found.improvised_from,
        branch=Fight.take_up(zip(chain(recorded), recorded, strict=True)),
        comparison=found,
    )


def _start(timeline: Timeline, changes: Changes, seed: str | int | None) -> Start:
    start = changes.start
    if seed is not None and start.seed is not None:
        raise BadInput("this log has a seed, and another would change its dice; drop it", "seed")
    roster = [changes.sheet(sheet) for sheet in start.roster]
    changed = restarted(start, rules=changes.rules, roster=roster)
    own_seed = timeline.head if start.seed is None else start.seed
    change = f"{start.parent.change}; and then {changes}" if start.parent else str(changes)
    if len(change) > MAX_TEXT:
        change = f"…{change[1 - MAX_TEXT :]}"
    entered: tuple[Source, ...] = ("entered",) if timeline.needs_entered_dice else ()
    branched = replace(
        changed,
        follows=still_carried(start.follows, start.roster, roster),
        dice=("borrowed", *entered, "seed"),
        seed=own_seed if seed is None else seed_text(seed),
        parent=timeline.as_parent(change),
        meta=own_meta(start),
        # It is not the host's fight, and must not pass for it.
        fight="",
        host_key=None,
    )
    if len(encode(branched)) + _SPARE_BYTES > MAX_LINE_BYTES:
        raise BadInput("this log has more entered faces than a branch's first line can borrow")
    return branched
