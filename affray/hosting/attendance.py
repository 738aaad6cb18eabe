"""A new fight that would roll before any player is asked first waits for its seats to attend.

Plain clients never wait: any other command, or a view with no prompt, begins the fight.
"""

from affray.engine.state import State
from affray.events.commands import Attend
from affray.events.consequences import DeclarationsAsked
from affray.hosting.hosted import DUE_NOW, HostedFight
from affray.hosting.seating import Seating


def absent_seats(state: State, seating: Seating) -> tuple[str, ...]:
    """The players' seats that have not attended, if only bots are asked and nothing is played."""
    commands, everyone = state.this_round.commands, state.combatants
    is_new = state.request == 1 and type(state.asked) is DeclarationsAsked
    if not (is_new and state.commitment and state.start.format > 2):
        return ()
    if not all(type(one) is Attend for one in commands):
        return ()
    if not all(seating.bot_of(everyone[who]) for who in state.awaited):
        return ()
    played = {seating.seat_of(who) for who in everyone.values() if not seating.bot_of(who)}
    return tuple(sorted(filter(None, played - {one.seat for one in commands})))


def waiting_for(hosted: HostedFight) -> tuple[str, ...]:
    """The seats for which a stored fight still waits."""
    if hosted.state.request > 1 or hosted.stored_deadline == DUE_NOW:  # its bots have begun
        return ()
    return absent_seats(hosted.state, hosted.seating)
