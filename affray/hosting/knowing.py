"""What a viewer may know of a hosted fight. All that a host gives out is made from `known_to`."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

from affray.engine.commands.decide import awaiting
from affray.engine.commands.declarations import check_declaration
from affray.engine.hiding.blinds import starts_with_secrets
from affray.engine.state import State
from affray.events.codec import HASH
from affray.events.commands import Event
from affray.events.errors import AffrayError, Refused
from affray.hosting.commands import DeclareCommand
from affray.hosting.hosted import HostedFight
from affray.hosting.seating import GM, Who

logger = logging.getLogger("affray")

# Refusals that hang on nothing but the command and what all can see.
_PLAIN = frozenset({"bad_seal", "cannot_act", "fight_over", "malformed"})


class Known(NamedTuple):
    """The viewer may read `length` of `lines`, which are the log or a copy of it.

    `meanwhile` has happened in the open since. `request` is the number by which the viewer knows
    the present one. With `sees_all`, nothing is kept from the viewer.
    """

    state: State
    lines: list[bytes]
    length: int
    meanwhile: Sequence[Event]
    request: int
    sees_all: bool

    @property
    def head(self) -> str:
        return self.lines[self.length - 1][HASH].decode()


def known_to(hosted: HostedFight, who: Who) -> Known:
    state, lines = hosted.state, hosted.lines
    hosted.seating.require_present(who)
    if who is GM or hosted.settings.revealed:
        return Known(state, lines, len(lines), (), state.request, True)
    if not state.blind:
        public = hosted.public
        return Known(state, lines, public.length, public.meanwhile, state.request, False)
    sides = hosted.seating.sides_of(who, state)
    copy, seen = hosted.copy_for(sides), hosted.sights.of(state, sides)
    return Known(seen, copy.lines, copy.public.length, copy.public.meanwhile, copy.request, False)


def public_request(hosted: HostedFight) -> int:
    """Unlike the log's own, it stays as it is when the GM changes only secrets."""
    return hosted.copy_for(()).request if hosted.state.blind else hosted.state.request


def hides_seed(hosted: HostedFight, known: Known) -> bool:
    """A seed can be guessed against any hash, unless that is blinded from the first line on."""
    start = hosted.state.start
    is_in_use = start.seed is not None and not hosted.state.ended
    return is_in_use and not (known.sees_all or start.blind or starts_with_secrets(start))


def log_of(hosted: HostedFight, who: Who) -> list[bytes]:
    if hides_seed(hosted, known := known_to(hosted, who)):
        raise Refused("hidden", "this log holds the fight's seed, so it is hidden until the end")
    return known.lines[: known.length]


def log_to_explain(hosted: HostedFight, who: Who) -> list[bytes]:
    """An explanation holds no hash, so it can be made from a copy that lacks the seed."""
    known = known_to(hosted, who)
    lines = hosted.copy_for(()).lines if hides_seed(hosted, known) else known.lines
    return lines[: known.length]


def require_current(present: Known | State, request: int | None) -> None:
    """The fight checks its own number itself, for the commands that reach it."""
    if request not in (None, present.request):
        raise Refused("stale", f"request {request} is past; this is {present.request}")


def check_as_seen(known: Known, command: DeclareCommand) -> None:
    """So that what a seat is refused, and why, hangs on no secret."""
    if known.state.start.copy and known.state.phase == "declare":
        check_declaration(known.state, command.actor, command.declaration, "seat")


def as_seen(known: Known, error: AffrayError, declared: DeclareCommand | None) -> AffrayError:
    """What a viewer is told of an error that came from the whole fight."""
    if not known.state.start.copy or error.code in _PLAIN:
        return error
    if error.code == "not_asked":
        what = awaiting(known.state) if known.state.asked else "another side"
        return Refused("not_asked", f"that is not asked for: the fight waits for {what}")
    if isinstance(error, Refused) and not declared:
        return error
    try:
        if declared:
            check_as_seen(known, declared)
    except Refused as refusal:
        return refusal
    logger.warning("a player is not told why a command failed: %s", error)
    return Refused("hidden", "the rules refuse this, for a reason that is hidden from you")
