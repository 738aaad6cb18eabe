"""The state from which odds play a round, and a key that tells such states apart."""

from collections.abc import Hashable

from msgspec.structs import replace

from affray.engine.commands.decide import enact
from affray.engine.dice.sources import DiceSource
from affray.engine.fold import unfold_round
from affray.engine.kit.claims import Claims
from affray.engine.round.course import open_round
from affray.engine.round.live_table import LiveTable
from affray.engine.round.reserves import waiting
from affray.engine.state import State
from affray.events.commands import Proceed, Roll
from affray.events.consequences import FOR_GOOD
from affray.events.errors import BadInput


def at_round_start(state: State) -> State:
    """The state as its round opened. On own turns, a fight goes straight on to its first ask."""
    if any(who.hidden for who in state.combatants.values()):
        raise BadInput("some figures are hidden, and the odds would give them away")
    if state.phase == "declare":
        return state
    is_begun = any(type(one) not in (Proceed, Roll) for one in state.this_round.commands)
    if state.ended or state.rules.blind_declarations or is_begun:
        when = "is over" if state.ended else "is in the middle of a round"
        raise BadInput(f"the fight {when}, and odds are worked out from a round's start")
    unfold_round(opened := state.copy())
    return opened


def round_opened(state: State) -> State:
    """A copy that rolls its own dice and takes open declarations, of which none is in yet."""
    state = at_round_start(state).copy()
    # Only the reserves that are still to come matter, as they keep their sides in the fight.
    coming = tuple(sheet for sheet in waiting(state) if sheet.reserve > state.round)
    state.start = replace(state.start, dice=("seed",), sealed=False, roster=coming)
    state.commitment = ""
    enact(state, open_round(LiveTable(state, DiceSource(b"")), state.round, state.phase))
    return state


def state_key(
    state: State,
    claims: Claims,
    *,
    with_hp: bool,
    anywhere: bool,
    with_ages: bool,
    horizon: int = FOR_GOOD,
) -> Hashable:
    """All that the rest of the fight can depend on, but for the round's number and its course.

    `with_ages` adds how long ago a condition began, or a combatant disengaged. Conditions that
    last for `horizon` more rounds count as equally long.
    """
    now, everyone, keys = state.round, state.combatants.values(), []
    x, y = next(iter(everyone)).at if anywhere else (0, 0)
    oldest = now if with_ages else 0 if claims.rounds_are_alike else 1
    for who in everyone:
        conditions: Hashable = ()
        if who.conditions:
            spent = claims.spent_conditions(state)
            conditions = tuple(
                (name, min(now - first, oldest), min(last - now, horizon))
                for name, (first, last) in sorted(who.conditions.items())
                if not (name in spent and last == now)
            )
        since = None if who.disengaged is None else min(now - who.disengaged, max(oldest, 2))
        if since == 2 and claims.rounds_are_alike:
            since = None
        keys.append(
            (
                (who.id, who.status, who.at[0] - x, who.at[1] - y, with_hp and who.hp, who.max_hp),
                (who.speed, who.slot, who.dropped, who.items, *who.stats.values()),
                (conditions, since),
                (who.scars, who.dying, who.rises - now if who.rises > 0 else None),
                (frozenset(who.uses.items()), frozenset(who.memory.items())),
                (who.fate, *who.figures.items(), *who.boosts.items(), *who.sources.items()),
            )
        )
    return *keys, frozenset(state.shaken.items()), frozenset(state.memory.items()), state.map
