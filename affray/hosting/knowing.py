"""What a viewer may know of a hosted fight. All that a host gives out is made from `known_to`."""

import logging
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from affray.engine.commands.decide import awaiting
from affray.engine.commands.declarations import check_declaration
from affray.engine.hiding.blinds import starts_with_secrets
from affray.engine.hiding.copying import copy_of
from affray.engine.state import State
from affray.events.codec import HASH, event_of
from affray.events.commands import Event
from affray.events.consequences import TurnAsked
from affray.events.errors import AffrayError, Refused
from affray.hosting.commands import DeclareCommand
from affray.hosting.hosted import HostedFight
from affray.hosting.seating import GM, Who

logger = logging.getLogger("affray")

# Refusals that depend only on the command and on what everyone can see.
_PLAIN = frozenset(
    {"bad_seal", "bad_signature", "busy", "unsigned", "cannot_act", "fight_over", "malformed"}
)


class Readable(NamedTuple):
    """The viewer may read `length` of `lines`. `meanwhile` has happened in the open since."""

    lines: list[bytes]
    length: int
    meanwhile: Sequence[Event]

    @property
    def head(self) -> str:
        return self.lines[self.length - 1][HASH].decode()


class Known(NamedTuple):
    """`request` is the number by which the viewer knows the present one.

    With `sees_all`, no secret is kept from the viewer. `log` gives the log or the viewer's copy,
    which a command has no need to make.
    """

    state: State
    request: int
    sees_all: bool
    log: Callable[[], Readable]


def known_to(hosted: HostedFight, who: Who) -> Known:
    state = hosted.state
    hosted.seating.require_present(who)
    if who is GM or hosted.settings.revealed:
        return Known(state, state.request, True, lambda: _whole(hosted, who))
    if not state.blind:
        return Known(state, state.request, False, lambda: _public(hosted, ()))
    sides = hosted.seating.sides_of(who, state)
    seen, request = hosted.sights.of(state, sides), hosted.copy_for(sides).request
    return Known(seen, request, False, lambda: _public(hosted, sides))


def _whole(hosted: HostedFight, who: Who) -> Readable:
    lines = hosted.lines if who is GM else hosted.copy_for(()).revealed
    return Readable(lines, len(lines), ())


def _public(hosted: HostedFight, sides: Collection[str]) -> Readable:
    """Before format 3, players of a fight with no secret got the log itself, and no copy."""
    is_copied = hosted.state.blind or hosted.state.start.format > 2
    log = hosted.copy_for(sides) if is_copied else hosted
    return Readable(log.lines, log.public.length, log.public.meanwhile)


def public_request(hosted: HostedFight) -> int:
    """The request's number in a spectator's copy, which a secret act does not change."""
    return hosted.copy_for(()).request if hosted.state.blind else hosted.state.request


def hides_seed(hosted: HostedFight, known: Known) -> bool:
    """Whether the viewer's log holds a seed that is in use. Its hashes are then secret too."""
    start = hosted.state.start
    is_in_use = start.seed is not None and not hosted.state.ended
    return is_in_use and not (known.sees_all or starts_with_secrets(start))


def log_of(hosted: HostedFight, who: Who) -> list[bytes]:
    if hides_seed(hosted, known := known_to(hosted, who)):
        raise Refused("hidden", "this log holds the fight's seed, so it is hidden until the end")
    log = known.log()
    return log.lines[: log.length]


def log_to_explain(hosted: HostedFight, who: Who) -> list[bytes]:
    """An explanation holds no hash, so it can be made from a copy that lacks the seed."""
    known = known_to(hosted, who)
    lines, length, _ = known.log()
    if hides_seed(hosted, known):
        whole = ((line, event_of(line)) for line in hosted.lines)
        lines = list(copy_of(whole, (), seedless=True))
    return lines[:length]


def require_current(present: Known | State, request: int | None) -> None:
    """Refuse a command that answers an earlier request."""
    if request not in (None, present.request):
        raise Refused("stale", f"request {request} is past; this is {present.request}")


def check_as_seen(known: Known, command: DeclareCommand) -> None:
    """Check a declaration against the viewer's state, so that a refusal tells no secret."""
    state = known.state
    if state.start.copy and (state.phase == "declare" or isinstance(state.asked, TurnAsked)):
        check_declaration(state, command.actor, command.declaration, "seat")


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
