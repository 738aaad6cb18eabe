"""The bots of a hosted fight: whose turn it is, and their answers, a slice at a time."""

import logging
import time
from collections.abc import Callable, Mapping, Set
from typing import NamedTuple

from msgspec.structs import replace

from affray.engine.bots import BOTS, Bot, bot_names, command_for, find_bot
from affray.engine.commands.requests import Request, default_for, first_request
from affray.engine.fight import CoreFight
from affray.engine.hiding.sight import Sights
from affray.engine.round.conditions import can_declare
from affray.engine.state import State
from affray.events.codec import HASH, event_of
from affray.events.commands import Event, Seal
from affray.events.consequences import DeclarationsAsked
from affray.hosting.hosted import HostedFight
from affray.hosting.seating import Seating, Who
from affray.hosting.thinking import StillThinking, Thinker

logger = logging.getLogger("affray")

# The most that bots play in one entry. They go on from there at a tick.
BOT_COMMANDS = 1000
_QUICK = ("sensible", "random")  # Affray's own, which need no thread


class Context(NamedTuple):
    """What a change to a fight takes from its host.

    `streaming` gives a fight's seats that read prompts from an open subscription. `seconds` is the
    processor time that bots may take.
    """

    now: int
    own_bots: Mapping[str, Bot]
    thinker: Thinker
    streaming: Callable[[str], Set[Who]]
    seconds: float


def asked_of_bots(state: State, seating: Seating) -> list[Request]:
    first = first_request(state) if seating.bots else None
    # A bot makes no rulings, and cannot throw real dice.
    if not first or first.kind in ("rule", "salt", "proceed"):
        return []
    if first.kind == "roll" and state.start.seed is None:
        return []
    actors = state.awaited or [first.actor]
    return [replace(first, actor=one) for one in actors if seating.bot_of(state.combatants[one])]


def bots_answer(hosted: HostedFight, seating: Seating, context: Context) -> list[Event]:
    events: list[Event] = []
    if not (seating.bots and context.seconds):
        return events
    # A bot that waits, as on a network, uses no processor time, so real time is limited too.
    spent, waited = time.thread_time() + context.seconds, time.monotonic() + 25 * context.seconds
    fight, left, sights = hosted.fight, BOT_COMMANDS, Sights()
    while requests := _answerable(fight, seating, asked_of_bots(fight.state, seating), context):
        key, before = _key(hosted), len(events)
        for request, bot in requests:
            events += _answer(fight, bot, key, request, context.now, sights)
            left -= 1
            if not left or time.thread_time() > spent or time.monotonic() > waited:
                return events
        if len(events) == before:  # all are still thinking
            break
    return events


def missing_bot(hosted: HostedFight, context: Context) -> str:
    """The name of a bot that the fight waits for, if this host has none of those."""
    waiting = asked_of_bots(hosted.state, seating := hosted.seating)
    if not waiting or _answerable(hosted.fight, seating, waiting, context):
        return ""
    return seating.bot_of(hosted.state.combatants[waiting[0].actor]) or ""


def bots_seal_again(hosted: HostedFight, seating: Seating, context: Context) -> list[Event]:
    """A bot opens its seal by deciding again, so it seals anew when the GM changes the fight."""
    fight = hosted.fight
    first = first_request(state := fight.state)
    if not first or first.kind != "seal":
        return []
    sealers = [state.combatants[one] for one in state.this_round.seals]
    able = [replace(first, actor=who.id) for who in sealers if can_declare(state, who)]
    key, events, sights = _key(hosted), [], Sights()
    for request, bot in _answerable(fight, seating, able, context):
        events += _answer(fight, bot, key, request, context.now, sights)
    return events


def _answerable(
    fight: CoreFight, seating: Seating, requests: list[Request], context: Context
) -> list[tuple[Request, Bot]]:
    """A bot that this host lacks is left for a host that has it."""
    named = ((one, seating.bot_of(fight.state.combatants[one.actor]) or "") for one in requests)
    return [
        (request, _bot(fight, name, context))
        for request, name in named
        if name in context.own_bots or name in BOTS or (name and name in bot_names())
    ]


def _bot(fight: CoreFight, name: str, context: Context) -> Bot:
    bot = context.own_bots.get(name) or find_bot(name)
    is_quick = name in _QUICK and name not in context.own_bots
    return bot if is_quick else context.thinker.patient(bot, fight.lines[0][HASH])


def _answer(
    fight: CoreFight, bot: Bot, key: bytes, request: Request, now: int, sights: Sights
) -> list[Event]:
    """A bot's fault must not fail the command of the player whom it was answering."""
    state = fight.state
    try:
        command = command_for(bot, state, key, request, sights.of_actor(state, request.actor))
        posted = state.this_round.seals.get(request.actor)
        if state.blind and isinstance(command, Seal) and command.seal == posted:
            return []  # or it would show that the GM has done something in secret
        return fight.send(replace(command, time=now))
    except StillThinking:
        return []
    except Exception:
        logger.exception("the bot of %r failed in the fight %r", request.actor, state.start.fight)
        default = default_for(fight.state, request)
        is_open = request.kind != "seal" or request.actor in fight.state.awaited
        return fight.send(replace(default, by="bot", time=now)) if default and is_open else []


def _key(hosted: HostedFight) -> bytes:
    """The key of the bots' dice and salts. Each call for seals has its own.

    With the same salt, a second seal would show whether the bot had changed its mind. After a
    rewind that salt would be public, and the seal could be guessed against.
    """
    fight = hosted.fight
    if not (fight.state.start.sealed and fight.state.rules.blind_declarations):
        return fight.key_for("bots")
    # The copy's numbers, since the log's own would show a secret act.
    lines = hosted.copy_for(()).lines if fight.state.blind else fight.lines
    events = map(event_of, reversed(lines))
    calls = (event for event in events if isinstance(event, DeclarationsAsked))
    return fight.key_for("bots", next(call.request for call in calls if call.stage == "seal"))
