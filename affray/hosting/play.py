"""What changes a hosted fight: a command, or a deadline, and then its bots' answers.

Each function here makes one entry in the store, so a crash cannot leave a bot unasked.
"""

from hashlib import sha256

from msgspec.structs import asdict, replace

from affray.engine.bots import command_for, find_bot
from affray.engine.conditions import can_declare
from affray.engine.fight import CoreFight
from affray.engine.requests import Request, default_for, first_request
from affray.engine.seals import seal_of
from affray.engine.state import State
from affray.events.codec import encode
from affray.events.commands import Act, Choose, Command, Declare, Event, Forfeit, Roll, Rule, Seal
from affray.events.consequences import DeclarationsAsked
from affray.events.errors import BadInput, Refused, quoted
from affray.hosting import commands as wire
from affray.hosting.answers import Accepted, Checked
from affray.hosting.hosted import Answer, HostedFight, Note, Terms
from affray.hosting.seating import GM, Seating, Who, key_of
from affray.scenarios.roster import read_newcomer

# Bots that are left alone play this many commands at a time, and go on at the next tick.
BOT_COMMANDS = 1000
AT_ONCE = 0  # the deadline of a fight that waits for them
MIN_SALT = 16
MAX_DECLARATIONS = 1000

_LOGGED_AS: dict[type[wire.BaseCommand], type[Command]] = {
    wire.DeclareCommand: Declare,
    wire.SealCommand: Seal,
    wire.ForfeitCommand: Forfeit,
    wire.ChooseCommand: Choose,
    wire.RollCommand: Roll,
    wire.RuleCommand: Rule,
    wire.GMCommand: Act,
}


def begin(hosted: HostedFight, fight: CoreFight, terms: Terms, seating: Seating, now: int) -> None:
    hosted.begin(fight)
    events = [*fight.events, *_bots_answer(fight, seating, now)]
    hosted.commit(events, Note(terms, seating), _deadline(fight, terms, seating, now))


def obey(hosted: HostedFight, who: Who, command: wire.HostCommand, now: int) -> Accepted:
    state, seating = hosted.state, hosted.seating
    seating.require_present(who)
    sender, digest = key_of(who), sha256(encode(command)).digest()[:16]
    if earlier := hosted.answers.get((sender, command.id)):
        if earlier.digest != digest:
            raise Refused("id_reused", f"the id {quoted(command.id)} was another command's")
        return earlier.accepted
    if not isinstance(command, wire.RuleCommand | wire.GMCommand | wire.BotCommand):
        seating.require_holder(who, state, command.actor)
    elif who is not GM:
        raise Refused("gm_only", "only the GM may rule, step in, or call in a bot (C11, C12)")

    fight, request = hosted.fight, state.request
    if who is not GM and isinstance(command, wire.DeclareCommand | wire.SealCommand):
        _require_room(hosted, command.actor)
    if isinstance(command, wire.BotCommand):
        events = []
        seating = _recast(seating, state, command)
    else:
        events = fight.send(_as_logged(state, who, command, now), request=command.request)
    if isinstance(command, wire.BotCommand) or (
        isinstance(command, wire.GMCommand) and state.request != request
    ):
        events += _bots_seal_again(fight, seating, now)
    events += _bots_answer(fight, seating, now)

    accepted = Accepted(state.round, state.phase, state.request)
    note = Note(
        seating=None if seating is hosted.seating else seating,
        answers=[Answer(sender, command.id, digest, accepted)] if command.id else (),
    )
    running = hosted.deadline if state.request == request else None
    hosted.commit(events, note, _deadline(fight, hosted.terms, seating, now, running))
    return accepted


def rehearse(hosted: HostedFight, who: Who, command: wire.HostCommand) -> Checked:
    """Check a declaration, and change nothing."""
    if not isinstance(command, wire.DeclareCommand):
        raise Refused("malformed", "only a `declare` command can be checked")
    state, actor, declaration = hosted.state, command.actor, command.declaration
    hosted.seating.require_holder(who, state, actor)
    _require_current(state, command)
    hosted.fight.check(actor, by="gm" if who is GM else "seat", **asdict(declaration))
    if not state.start.sealed:
        return Checked(None)
    if len(command.salt) < MIN_SALT:
        message = f"a seal could be guessed without a `salt` of {MIN_SALT} random characters"
        raise Refused("malformed", message)
    return Checked(seal_of(state.start.fight, state.round, actor, declaration, command.salt))


def _require_room(hosted: HostedFight, actor: str) -> None:
    """Every declaration stays in the log, so one seat could otherwise fill the host's memory."""
    if hosted.declared[actor] >= MAX_DECLARATIONS:
        message = (
            f"{actor} has declared {MAX_DECLARATIONS:,} times for this request; the last stands"
        )
        raise Refused("too_many_declarations", message)


def _require_current(state: State, command: wire.BaseCommand) -> None:
    """The fight checks this itself, for the commands that reach it."""
    if command.request not in (None, state.request):
        raise Refused("stale", f"request {command.request} is past; this is {state.request}")


def meet_deadline(hosted: HostedFight, now: int) -> bool:
    """Have whoever is late take the default. Returns whether the fight was due."""
    if hosted.deadline is None or hosted.deadline > now:
        return False
    fight, events = hosted.fight, []
    for request in fight.pending if hosted.deadline != AT_ONCE else ():
        if default := default_for(fight.state, request):
            events += fight.send(replace(default, time=now))
    events += _bots_answer(fight, hosted.seating, now)
    hosted.commit(events, Note(), _deadline(fight, hosted.terms, hosted.seating, now))
    return True


def _as_logged(state: State, who: Who, command: wire.BaseCommand, now: int) -> Command:
    fields = asdict(command)
    del fields["request"]
    if fields.get("add") is not None:
        fields["add"] = read_newcomer(type(state.rules), fields["add"])
    if isinstance(who, str):
        return _LOGGED_AS[type(command)](by="seat", seat=who, time=now, **fields)
    return _LOGGED_AS[type(command)](by="gm", time=now, **fields)


def _recast(seating: Seating, state: State, command: wire.BotCommand) -> Seating:
    _require_current(state, command)
    try:
        return seating.with_bots(state, {command.target: command.bot})
    except BadInput as error:
        raise Refused("unknown_option", str(error)) from None


def _deadline(
    fight: CoreFight, terms: Terms, seating: Seating, now: int, running: int | None = None
) -> int | None:
    if _asked_of_bots(fight, seating):
        return AT_ONCE
    if not terms.time_limit:
        return None
    request = first_request(fight.state)
    if not request or not default_for(fight.state, request):
        return None
    return running or now + terms.time_limit * 1000


def _asked_of_bots(fight: CoreFight, seating: Seating) -> list[Request]:
    state = fight.state
    first = first_request(state) if seating.bots else None
    # A bot makes no rulings, and cannot throw real dice.
    if not first or first.kind == "rule" or (first.kind == "roll" and state.start.seed is None):
        return []
    actors = state.awaited or [first.actor]
    return [replace(first, actor=one) for one in actors if seating.bot_of(state.combatants[one])]


def _bots_answer(fight: CoreFight, seating: Seating, now: int) -> list[Event]:
    events, left = [], BOT_COMMANDS
    while left and (requests := _asked_of_bots(fight, seating)[:left]):
        left -= len(requests)
        events += _ask_bots(fight, seating, requests, now)
    return events


def _bots_seal_again(fight: CoreFight, seating: Seating, now: int) -> list[Event]:
    """A bot opens a seal by deciding again, so it must have sealed on what the GM has changed."""
    state = fight.state
    first = first_request(state)
    if not first or first.kind != "seal":
        return []
    sealers = [state.combatants[one] for one in state.this_round.seals]
    able = [who.id for who in sealers if seating.bot_of(who) and can_declare(state, who)]
    return _ask_bots(fight, seating, [replace(first, actor=one) for one in able], now)


def _ask_bots(fight: CoreFight, seating: Seating, requests: list[Request], now: int) -> list[Event]:
    key, events = _bots_key(fight), []
    for request in requests:
        bot = find_bot(seating.bot_of(fight.state.combatants[request.actor]) or "")
        events += fight.send(replace(command_for(bot, fight.state, key, request), time=now))
    return events


def _bots_key(fight: CoreFight) -> bytes:
    """Each call for seals has its own, and so its own salts.

    With the same salt, a second seal would show whether the bot had changed its mind. After a
    rewind that salt would be public, and the seal could be guessed against.
    """
    if not fight.state.start.sealed:
        return fight.key_for("bots")
    calls = (event for event in reversed(fight.events) if isinstance(event, DeclarationsAsked))
    return fight.key_for("bots", next(call.request for call in calls if call.stage == "seal"))
