"""A host's part in protecting a seat: what its client is told, and the check of what it signs."""

import os
from collections.abc import Callable

from msgspec.structs import replace

from affray.engine.fair.salting import Salting, is_gathering
from affray.engine.fair.signing import TICKET, Seen, anchor_of, bound_of, check_signature, veil_of
from affray.engine.hiding.blinds import binding_key
from affray.engine.hiding.copies import Copy
from affray.engine.hiding.copying import sides_of_copy
from affray.engine.state import State
from affray.events.commands import Command, Declare, Forfeit, Seal
from affray.events.consequences import ChoiceAsked, TurnAsked
from affray.events.receipts import HostKey
from affray.hosting.answers import Prompt, View
from affray.hosting.attendance import waiting_for
from affray.hosting.hosted import HostedFight
from affray.hosting.knowing import known_to
from affray.hosting.seating import Who
from affray.hosting.views import view_of


def prompted_view(
    key: HostKey | None, clock: Callable[[], int], hosted: HostedFight, who: Who, after: int | None
) -> View:
    """A view with its prompt. The GM and spectators get only `fight` and `waiting_for` in it."""
    view = view_of(hosted, who, after)
    prompt = Prompt(hosted.state.start.fight, waiting_for(hosted))
    if isinstance(who, str):
        prompt.time_left = view.deadline and max(view.deadline - clock(), 0)
        _fill_in(prompt, hosted, who, view, key)
    return replace(view, prompt=prompt)


def _fill_in(
    prompt: Prompt, hosted: HostedFight, who: str, view: View, key: HostKey | None
) -> None:
    state, log = hosted.state, known_to(hosted, who).log()
    if view.head:
        page = log.lines[view.position - len(view.events) : view.position]
        prompt.lines = [line.decode() for line in page]
        if key and key.public == state.start.host_key:
            sides = sides_of_copy(log.lines)
            prompt.receipt = key.sign(state.start.fight, log.length, log.head, sides)
    prompt.signs = state.start.format > 2
    if state.ended or not prompt.signs:
        return
    salting = state.salting or Salting()
    if standing := salting.pledges.get(who):
        prompt.pledge, prompt.pledger = standing.pledge, standing.key
    opens = any(one.kind == "open" for one in view.yours)
    if state.commitment and is_gathering(state.asked) and (opens or not state.awaited):
        prompt.due = salting.due.get(who)
    prompt.last = _is_last(hosted, who)
    prompt.seal = state.start.sealed or _has_rival(hosted, who)
    if state.commitment and (prompt.due or prompt.last or opens):
        prompt.bound = _commitment(state, _copy(hosted, who), os.urandom(TICKET // 2).hex())[1]
    prompt.commands = [
        command if command.seat == who else replace(command, id="")
        for command in (state.this_round.commands if log.length < len(log.lines) else ())
        if isinstance(command, Declare | Seal | Forfeit) and _holds(hosted, who, command.actor)
    ]


def checked(hosted: HostedFight, seat: str, command: Command) -> Command:
    """A signed command as it is to be logged. It has a `veil` only if its `bound` still holds."""
    state, signed, copy = hosted.state, command.signed, _copy(hosted, seat)
    assert signed
    veil, bound = _commitment(state, copy, signed.bound[:TICKET]) if signed.bound else ("", "")
    signed = replace(signed, veil=veil if bound == signed.bound else None, sides=copy.sides)
    command = replace(command, signed=signed)
    check_signature(state, command, Seen(copy.lines, copy.request))
    return command


def _copy(hosted: HostedFight, seat: str) -> Copy:
    return hosted.copy_for(hosted.seating.sides_of(seat, hosted.state))


def _commitment(state: State, copy: Copy, ticket: str) -> tuple[str, str]:
    veil = veil_of(binding_key(state), ticket, anchor_of(state, copy.revealed))
    return veil, bound_of(ticket, veil, anchor_of(state, copy.lines))


def _holds(hosted: HostedFight, seat: str, actor: str) -> bool:
    who = hosted.state.combatants.get(actor)
    return who is not None and hosted.seating.seat_of(who) == seat


def _is_last(hosted: HostedFight, seat: str) -> bool:
    state = hosted.state
    if isinstance(state.asked, ChoiceAsked | TurnAsked):
        return _holds(hosted, seat, state.asked.actor)
    is_one = len(state.awaited) == 1 and not is_gathering(state.asked)
    return is_one and _holds(hosted, seat, next(iter(state.awaited)))


def _has_rival(hosted: HostedFight, seat: str) -> bool:
    """Whether a player plays an enemy: one that has a seat, no bot, and no GM declaring for it."""
    state, seating = hosted.state, hosted.seating
    own = seating.sides_of(seat, state)
    enemies = (who for side, ids in state.sides.items() if side not in own for who in ids)
    return any(
        seating.seat_of(who) and not seating.bot_of(who) and who.id not in hosted.played_by_gm
        for who in map(state.combatants.__getitem__, enemies)
    )
