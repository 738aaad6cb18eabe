"""What changes a hosted fight: a command, or a deadline, and then its bots' answers.

Each function here makes one entry in the store, so a crash cannot leave a bot unasked.
"""

from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from typing import Any, cast

from msgspec.structs import asdict, replace

from affray.engine.commands.requests import default_for, first_request
from affray.engine.commands.seals import seal_of
from affray.engine.fair.salting import is_gathering
from affray.engine.fight import CoreFight
from affray.engine.state import State
from affray.events.codec import event_of
from affray.events.commands import Act, Attend, Command, Event, Proceed, Salt, Seal
from affray.events.consequences import DeclarationsAsked, SaltsAsked
from affray.events.errors import AffrayError, BadInput, Refused, quoted
from affray.hosting import commands as wire
from affray.hosting import prompts
from affray.hosting.answers import Accepted, Checked, Finalized
from affray.hosting.bots import Turn, asked_of_bots, bots_answer, bots_seal_again, missing_bot
from affray.hosting.corrections import correct, give_again
from affray.hosting.holding import absent_seats, waiting_for
from affray.hosting.hosted import DUE_NOW, HostedFight
from affray.hosting.knowing import as_seen, check_as_seen, known_to, public_request, require_current
from affray.hosting.notes import Answer, Note, Settings
from affray.hosting.seating import GM, Seating, Who, key_of
from affray.replays.fight import fresh_blind
from affray.scenarios.roster import newcomers

MIN_SALT = 16
SALT_MILLISECONDS = 2000  # for which a missing salt holds up a fight, whatever its clock says
OPENING_MILLISECONDS = 60_000  # and a seal that a client was to open at once, unless it is paused
MAX_DECLARATIONS = 1000
# What one seat may add to a log by declaring again: this much, and a little more each round.
REPLACED_BYTES = 512 << 10
REPLACED_BYTES_A_ROUND = 256
# These leave a new fight waiting for its seats.
_BEFORE_PLAY = (wire.AttendCommand, wire.BotCommand, wire.ClockCommand)


def begin(
    hosted: HostedFight, fight: CoreFight, settings: Settings, seating: Seating, turn: Turn
) -> None:
    if fight.state.request > 1 and settings.secret:  # it has played on, as nobody could declare
        fight = CoreFight.take_up([(fight.lines[0], fight.state.start)], settings.secret)
    hosted.begin(fight)
    events, is_held = list(fight.events), bool(absent_seats(fight.state, seating))
    if not is_held:
        _play_automatic(fight, events, settings, seating, _with_copy(turn, hosted))
    deadline = _deadline(fight, settings, seating, turn.now, is_held=is_held)
    hosted.commit(events, Note(settings, seating), deadline, turn.now)


def stop_waiting(hosted: HostedFight, turn: Turn) -> None:
    """Begin a fight that waits for its seats to attend, without them."""
    if waiting_for(hosted):
        fight, settings, seating = hosted.fight, hosted.settings, hosted.seating
        events: list[Event] = []
        _play_automatic(fight, events, settings, seating, _with_copy(turn, hosted))
        hosted.commit(events, Note(), _deadline(fight, settings, seating, turn.now), turn.now)


def apply_command(hosted: HostedFight, who: Who, command: wire.HostCommand, turn: Turn) -> Accepted:
    state, seating, settings, now = hosted.state, hosted.seating, hosted.settings, turn.now
    seating.require_present(who)
    sender = key_of(who)
    if earlier := hosted.answers.get((sender, command.id)):
        if earlier.digest != wire.digest(command) and not _is_logged(hosted, who, command):
            raise Refused("id_reused", f"the id {quoted(command.id)} was another command's")
        return earlier.accepted
    _require_open(hosted)
    _require_entitled(hosted, who, command)

    fight, request, round_, running = hosted.fight, state.request, state.round, hosted.deadline
    turn = _with_copy(turn, hosted)
    before_act = isinstance(command, wire.GMCommand) and public_request(hosted)
    events: list[Event] = []
    is_held, was_salting = bool(waiting_for(hosted)), _is_salting(fight)
    if is_held and not isinstance(command, _BEFORE_PLAY):
        _play_automatic(fight, events, settings, seating, turn)
    if isinstance(command, wire.BotCommand):
        seating = _with_bot(seating, state, command, turn)
    elif isinstance(command, wire.ClockCommand):
        settings, running = _with_clock(hosted, command, now)
    elif isinstance(command, wire.CorrectCommand):
        require_current(state, command.request)
        rewind = Act(command.author, command.reason, by="gm", id=command.id, time=now)
        events, again = correct(fight, command.line, command.faces, rewind, settings.again)
        settings = replace(settings, again=again)
    else:
        if (settings.again or settings.joining) and getattr(command, "rewind", None):
            settings = replace(settings, again=(), joining=())
        sent, joining = _send(hosted, who, command, now)
        events += sent
        settings = replace(settings, joining=joining) if joining else settings
    settings = _join(fight, events, settings)
    is_gms = was_salting or isinstance(command, wire.GMCommand | wire.CorrectCommand)
    if isinstance(command, wire.BotCommand) or (is_gms and state.request != request):
        events += bots_seal_again(fight, seating, turn)
    attended = min(round_, state.round)  # which is earlier after a rewind
    is_held = is_held and bool(absent_seats(state, seating))
    if not is_held:
        settings = _play_automatic(fight, events, settings, seating, turn)
    is_by_hand = not isinstance(command, wire.AttendCommand | wire.SaltCommand)

    accepted = Accepted(state.round, state.phase, known_to(hosted, who).request)
    answered = command.id and Answer(sender, command.id, wire.digest(command), accepted)
    note = Note(
        settings=None if settings is hosted.settings else settings,
        seating=None if seating is hosted.seating else seating,
        answers=[answered] if answered else (),
        attended=attended if settings.abandon_after and is_by_hand else None,
    )
    # If the clock began afresh, it would show that the GM has done something in secret.
    is_quiet = before_act and public_request(hosted) == before_act
    is_same = state.request == request or is_quiet
    running = running if is_same else None
    deadline = _deadline(fight, settings, seating, now, running, is_held=is_held)
    hosted.commit(events, note, deadline, now)
    return accepted


def _is_logged(hosted: HostedFight, who: Who, command: wire.HostCommand) -> bool:
    """Release 1.0.0's digests depend on how a command was spelt, so in its fights the log tells."""
    if hosted.state.start.format > 1 or type(command) not in wire.LOGGED_AS:
        return False
    sent = _as_logged(hosted.state, who, command, 0)[0]
    logged = (event for event in map(event_of, hosted.lines) if isinstance(event, Command))
    return any(replace(event, time=0) == sent for event in logged)


def _play_automatic(
    fight: CoreFight, events: list[Event], settings: Settings, seating: Seating, turn: Turn
) -> Settings:
    """Add to `events` all that needs nobody: commands that wait to be given again, and bots'."""
    while type(fight.state.asked) is DeclarationsAsked and not fight.state.awaited:
        events += fight.send(Proceed(by="default"))
    while True:
        if settings.again:
            given, again = give_again(fight, settings.again, turn.now)
            events += given
            settings = replace(settings, again=again)
        events += (answers := bots_answer(fight, seating, turn))
        if not (answers and settings.again):
            return settings


def _is_salting(fight: CoreFight) -> bool:
    return type(fight.state.asked) is SaltsAsked


def _join(fight: CoreFight, events: list[Event], settings: Settings) -> Settings:
    """Add to `events` the next of a group, once the last one's hit points are rolled."""
    while settings.joining and not _is_salting(fight):
        with suppress(Refused):  # as when the GM has ended the fight meanwhile
            events += fight.send(settings.joining[0])
        settings = replace(settings, joining=settings.joining[1:])
    return settings


def _up_to_salts(
    fight: CoreFight, commands: Sequence[Command]
) -> tuple[list[Event], Sequence[Command]]:
    """Their events, and the commands that must wait because salts are asked for."""
    events: list[Event] = []
    for count, one in enumerate(commands, 1):
        events += fight.send(one, proceed=type(one) is not Attend)
        if _is_salting(fight):
            return events, commands[count:]
    return events, ()


def finalize(hosted: HostedFight, now: int, *, reveal: bool = False) -> Finalized:
    if not hosted.state.ended:
        done = "revealed" if reveal else "made final"
        raise Refused("not_ended", f"only a fight that has ended can be {done}")
    settings = replace(hosted.settings, final=True, revealed=reveal or hosted.settings.revealed)
    if settings != hosted.settings:
        hosted.commit([], Note(settings), None, now)
    return Finalized(hosted.name, hosted.head)


def _with_copy(turn: Turn, hosted: HostedFight) -> Turn:
    is_needed = hosted.state.start.sealed
    return turn._replace(shown=lambda: hosted.copy_for(()).lines) if is_needed else turn


def _require_open(hosted: HostedFight) -> None:
    if hosted.settings.final:
        raise Refused("final", "this fight is final, and takes no more commands")


def _require_entitled(hosted: HostedFight, who: Who, command: wire.BaseCommand) -> None:
    """A command for an `actor` or a `side` is its seat's to give. Any other is the GM's."""
    actor, side = getattr(command, "actor", None), getattr(command, "side", None)
    if actor and not isinstance(command, wire.RuleCommand):
        hosted.seating.require_holder(who, hosted.state, actor)
        if isinstance(who, str) and isinstance(command, wire.DeclareCommand | wire.SealCommand):
            _require_room(hosted, who, actor)
    elif side:
        hosted.seating.require_whole_side(who, hosted.state, side)
    elif isinstance(who, str) and isinstance(command, wire.AttendCommand | wire.SaltCommand):
        if isinstance(command, wire.AttendCommand) and _has_filled_log(hosted, who):
            problem = f"the seat {quoted(who)} has attended as often as a log has room for"
            raise Refused("too_many_declarations", problem)
    elif who is not GM:
        message = "only the GM may rule, step in, call in a bot or set the clock (C11, C12)"
        raise Refused("gm_only", message)


def _with_clock(
    hosted: HostedFight, command: wire.ClockCommand, now: int
) -> tuple[Settings, int | None]:
    """The new settings, and the deadline that goes on running. A new limit starts afresh."""
    settings, request = hosted.settings, public_request(hosted)
    require_current(hosted.state, command.request)
    if command.paused is None and command.time_limit is None:
        raise Refused("malformed", "give the clock `paused`, a `time_limit`, or both")
    left = max(hosted.deadline - now, 0) if hosted.deadline else None
    if settings.paused:
        left = settings.time_left if settings.paused_at == request else None
    if command.time_limit is not None:
        settings, left = replace(settings, time_limit=command.time_limit or None), None
    paused = settings.paused if command.paused is None else command.paused
    settings = replace(settings, paused=paused, paused_at=request, time_left=left)
    return settings, None if left is None else now + left


def checked_declare(
    hosted: HostedFight, who: Who, command: wire.HostCommand
) -> wire.DeclareCommand:
    if not isinstance(command, wire.DeclareCommand):
        raise Refused("malformed", "only a `declare` command can be checked")
    state, actor, declaration = hosted.state, command.actor, command.declaration
    hosted.seating.require_holder(who, state, actor)
    _require_open(hosted)
    require_current(known := known_to(hosted, who), command.request)
    check_as_seen(known, command)
    try:
        hosted.fight.check(actor, by="gm" if who is GM else "seat", **asdict(declaration))
    except AffrayError as error:
        raise as_seen(known, error, command) from None
    return command


def check_command(hosted: HostedFight, who: Who, command: wire.HostCommand) -> Checked:
    """Check a declaration, and change nothing."""
    command = checked_declare(hosted, who, command)
    state, actor, declaration = hosted.state, command.actor, command.declaration
    if not state.start.sealed or state.phase != "declare":  # an own turn is declared openly
        return Checked(None)
    if len(command.salt) < MIN_SALT:
        message = f"a seal could be guessed without a `salt` of {MIN_SALT} random characters"
        raise Refused("malformed", message)
    return Checked(seal_of(state.start.fight, state.round, actor, declaration, command.salt))


def _require_room(hosted: HostedFight, seat: str, actor: str) -> None:
    """Every declaration stays in the log, so one seat could otherwise swell it without end."""
    if hosted.declared[actor] >= MAX_DECLARATIONS:
        problem = f"{actor} has declared {MAX_DECLARATIONS:,} times for this request"
    elif hosted.declared[actor] and _has_filled_log(hosted, seat):
        problem = f"the seat {quoted(seat)} has replaced as many declarations as a log has room for"
    else:
        return
    raise Refused("too_many_declarations", f"{problem}; the last stands")


def _has_filled_log(hosted: HostedFight, seat: str) -> bool:
    return hosted.replaced[seat] >= REPLACED_BYTES + REPLACED_BYTES_A_ROUND * hosted.state.round


def advance(hosted: HostedFight, turn: Turn) -> bool:
    """Have whoever is late take the default, and the bots play. Returns whether any was due."""
    now, settings, seating = turn.now, hosted.settings, hosted.seating
    if (deadline := hosted.deadline) is None or deadline > now:
        if deadline != hosted.stored_deadline:  # or the store would go on calling it due
            hosted.commit([], Note(), deadline, now)
        return False
    fight, events, turn = hosted.fight, [], _with_copy(turn, hosted)
    if deadline != DUE_NOW:
        was_salting = _is_salting(fight)
        for request in () if waiting_for(hosted) else fight.pending:
            if default := default_for(fight.state, request):
                events += fight.send(replace(default, time=now))
        if was_salting:
            settings = _join(fight, events, settings)
            events += bots_seal_again(fight, seating, turn)
        unattended = fight.state.rounds - hosted.attended
        if settings.abandon_after and unattended >= settings.abandon_after and not fight.over:
            events += fight.send(Act("host", "everyone has left", end=True, by="gm", time=now))
    elif not turn.seconds:
        return False
    settings = _play_automatic(fight, events, settings, seating, turn)
    if not events and asked_of_bots(fight, seating):
        if name := missing_bot(fight, seating, turn):
            raise BadInput(f"this host has no bot {quoted(name)}; give it in `Host(bots=…)`")
        return False  # it is still thinking
    note = Note(None if settings is hosted.settings else settings)
    hosted.commit(events, note, _deadline(fight, settings, seating, now), now)
    return True


def _as_logged(state: State, who: Who, command: wire.BaseCommand, now: int) -> list[Command]:
    """One command, or one act for each of a `count` who join."""
    kind = wire.LOGGED_AS[type(command)]
    fields: dict[str, Any] = asdict(command) | {"time": now}
    del fields["request"]
    fields |= {"by": "seat", "seat": who} if isinstance(who, str) else {"by": "gm"}
    if fields.get("private") and not state.blind:
        fields["blind"] = fresh_blind()
    if fields.get("add") is None:
        return [kind(**fields)]
    sheets = newcomers(state, fields.pop("add"))
    return [Act(**fields, add=sheet) for sheet in sheets]


def _send(
    hosted: HostedFight, who: Who, command: wire.BaseCommand, now: int
) -> tuple[list[Event], tuple[Act, ...]]:
    """The events, and the acts for those of a group who have yet to join.

    If one of several is refused, the hosted fight takes back those before it.
    """
    fight, known = hosted.fight, known_to(hosted, who)
    logged = _as_logged(fight.state, who, command, now)
    require_current(known, command.request)
    if command.signed and isinstance(who, str):
        logged = [prompts.checked(hosted, who, logged[0])]
    declared = command if isinstance(command, wire.DeclareCommand) else None
    # What was legal when it was sealed stands, so an opening is checked only by the fight.
    if declared and not is_gathering(fight.state.asked):
        check_as_seen(known, declared)
    try:
        events, rest = _up_to_salts(fight, logged)
    except AffrayError as error:
        raise as_seen(known, error, declared) from None
    if rest:
        _require_all_can_join(copy(fight), rest)
    return events, cast("tuple[Act, ...]", tuple(rest))


def _require_all_can_join(trial: CoreFight, acts: Sequence[Command]) -> None:
    while acts:
        trial.send(Salt(by="default"))
        acts = _up_to_salts(trial, acts)[1]


def _with_bot(seating: Seating, state: State, command: wire.BotCommand, turn: Turn) -> Seating:
    require_current(state, command.request)
    try:
        return seating.with_bots(state, {command.target: command.bot}, turn.own_bots)
    except BadInput as error:
        raise Refused("unknown_option", str(error)) from None


def _deadline(
    fight: CoreFight,
    settings: Settings,
    seating: Seating,
    now: int,
    running: int | None = None,
    *,
    is_held: bool = False,
) -> int | None:
    if not is_held and asked_of_bots(fight, seating):
        return DUE_NOW
    if _is_salting(fight):
        return min(running or now + SALT_MILLISECONDS, now + SALT_MILLISECONDS)
    if settings.paused:
        return None
    timed = settings.time_limit and now + settings.time_limit * 1000
    if _waits_for_clients_to_open(fight.state):
        latest = now + OPENING_MILLISECONDS
        return min(running or timed or latest, latest)
    request = first_request(fight.state) if timed else None
    if not request or not default_for(fight.state, request):
        return None
    return running or timed


def _waits_for_clients_to_open(state: State) -> bool:
    """A plain seat opens its seal by hand, and may take as long as it had to make it."""
    if not (state.salting and is_gathering(state.asked)):
        return False
    seals = {one.actor: one for one in state.this_round.commands if isinstance(one, Seal)}
    return all(seals[who].signed for who in state.awaited)
