"""What changes a hosted fight: a command, or a deadline, and then its bots' answers.

Each function here makes one entry in the store, so a crash cannot leave a bot unasked.
"""

from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from typing import Any, cast

from msgspec.structs import asdict, replace

from affray.engine.commands.requests import default_for, first_request
from affray.engine.fair.salting import is_gathering
from affray.engine.fight import CoreFight
from affray.engine.state import State
from affray.events.codec import event_of
from affray.events.commands import Act, Attend, Command, Event, Proceed, Salt, Seal
from affray.events.consequences import DeclarationsAsked, SaltsAsked
from affray.events.errors import AffrayError, BadInput, Refused, quoted
from affray.hosting import commands as wire
from affray.hosting import prompts
from affray.hosting.answers import Accepted, Finalized
from affray.hosting.attendance import absent_seats, waiting_for
from affray.hosting.bots import Context, asked_of_bots, bots_answer, bots_seal_again, missing_bot
from affray.hosting.corrections import correct, give_again
from affray.hosting.hosted import DUE_NOW, HostedFight
from affray.hosting.knowing import as_seen, check_as_seen, known_to, public_request, require_current
from affray.hosting.notes import Answer, Note, Settings
from affray.hosting.permissions import require_entitled, require_not_final
from affray.hosting.seating import Seating, Who, key_of
from affray.replays.fight import fresh_blind
from affray.scenarios.roster import newcomers

SALT_MILLISECONDS = 2000  # for which a missing salt holds up a fight, whatever its clock says
STREAMING_FACTOR = 5  # times as long for a seat whose stream is open, which is slow and not away
OPENING_MILLISECONDS = 60_000  # for a client to open its seal, unless the clock is paused
# These leave a new fight waiting for its seats.
_BEFORE_PLAY = (wire.AttendCommand, wire.BotCommand, wire.ClockCommand)


class _Change:
    """One entry in the making: the events so far, and the settings and seating that go with them.

    `awaits_seats` is whether a new fight is still to wait for its seats to attend.
    """

    def __init__(self, hosted: HostedFight, context: Context) -> None:
        self.hosted, self.context, self.fight = hosted, context, hosted.fight
        self.settings, self.seating = hosted.settings, hosted.seating
        self.events: list[Event] = []
        self.awaits_seats = False

    def send(self, command: Command) -> None:
        self.events += self.fight.send(command)

    def play_automatic(self) -> None:
        """Play all that needs nobody: commands that wait to be given again, and bots' answers."""
        fight = self.fight
        if self.awaits_seats:
            return
        while type(fight.state.asked) is DeclarationsAsked and not fight.state.awaited:
            self.send(Proceed(by="default"))
        while True:
            if self.settings.again:
                given, again = give_again(fight, self.settings.again, self.context.now)
                self.events += given
                self.settings = replace(self.settings, again=again)
            self.events += (answers := bots_answer(self.hosted, self.seating, self.context))
            if not (answers and self.settings.again):
                return

    def add_rest_of_group(self) -> None:
        """Each of a group that the GM adds joins once the last one's hit points are rolled."""
        while (joining := self.settings.joining) and not _is_salting(self.fight):
            with suppress(Refused):  # as when the GM has ended the fight meanwhile
                self.send(joining[0])
            self.settings = replace(self.settings, joining=joining[1:])

    def commit(
        self,
        running: int | None = None,
        answers: Sequence[Answer] = (),
        attended: int | None = None,
    ) -> None:
        """`running` is a deadline that goes on running. The rest is as in `Note`."""
        hosted, is_first = self.hosted, not self.hosted.version
        settings = self.settings if is_first or self.settings is not hosted.settings else None
        seating = self.seating if is_first or self.seating is not hosted.seating else None
        note = Note(settings, seating, answers, attended)
        hosted.commit(self.events, note, self._deadline(running), self.context.now)

    def _deadline(self, running: int | None) -> int | None:
        state, settings, now = self.fight.state, self.settings, self.context.now
        if not self.awaits_seats and asked_of_bots(state, self.seating):
            return DUE_NOW
        if state.salting and _is_salting(self.fight):
            is_streaming = state.salting.due.keys() & self.context.streaming(self.hosted.name)
            latest = now + SALT_MILLISECONDS * (STREAMING_FACTOR if is_streaming else 1)
            return min(running or latest, latest)
        if settings.paused:
            return None
        timed = settings.time_limit and now + settings.time_limit * 1000
        if _waits_for_clients_to_open(state):
            latest = now + OPENING_MILLISECONDS
            return min(running or timed or latest, latest)
        request = first_request(state) if timed else None
        return (running or timed) if request and default_for(state, request) else None


def begin(
    hosted: HostedFight, fight: CoreFight, settings: Settings, seating: Seating, context: Context
) -> None:
    if fight.state.request > 1 and settings.secret:  # it has played on, as nobody could declare
        fight = CoreFight.take_up([(fight.lines[0], fight.state.start)], settings.secret)
    hosted.begin(fight, settings, seating)
    change = _Change(hosted, context)
    change.events += fight.events
    change.awaits_seats = bool(absent_seats(fight.state, seating))
    change.play_automatic()
    change.commit()


def stop_waiting(hosted: HostedFight, context: Context) -> None:
    """Begin a fight that waits for its seats to attend, without them."""
    if waiting_for(hosted):
        change = _Change(hosted, context)
        change.play_automatic()
        change.commit()


def apply_command(
    hosted: HostedFight, who: Who, command: wire.HostCommand, context: Context
) -> Accepted:
    hosted.seating.require_present(who)
    state, sender, now = hosted.state, key_of(who), context.now
    if earlier := hosted.answers.get((sender, command.id)):
        if earlier.digest != wire.digest(command) and not _is_logged(hosted, who, command):
            raise Refused("id_reused", f"the id {quoted(command.id)} was another command's")
        return earlier.accepted
    require_not_final(hosted)
    require_entitled(hosted, who, command)

    change = _Change(hosted, context)
    request, round_, running = state.request, state.round, hosted.deadline
    public_before = isinstance(command, wire.GMCommand) and public_request(hosted)
    was_waiting, was_salting = bool(waiting_for(hosted)), _is_salting(change.fight)
    if was_waiting and not isinstance(command, _BEFORE_PLAY):
        change.play_automatic()
    if isinstance(command, wire.BotCommand):
        change.seating = _with_bot(hosted, command, context)
    elif isinstance(command, wire.ClockCommand):
        change.settings, running = _with_clock(hosted, command, now)
    elif isinstance(command, wire.CorrectCommand):
        _correct(change, command)
    else:
        _send(change, who, command)
    change.add_rest_of_group()
    is_gms = was_salting or isinstance(command, wire.GMCommand | wire.CorrectCommand)
    if isinstance(command, wire.BotCommand) or (is_gms and state.request != request):
        change.events += bots_seal_again(hosted, change.seating, context)
    attended = min(round_, state.round)  # which is earlier after a rewind
    change.awaits_seats = was_waiting and bool(absent_seats(state, change.seating))
    change.play_automatic()

    accepted = Accepted(state.round, state.phase, known_to(hosted, who).request)
    is_by_hand = not isinstance(command, wire.AttendCommand | wire.SaltCommand)
    # If the clock began afresh, it would show that the GM has done something in secret.
    is_secret = public_before and public_request(hosted) == public_before
    change.commit(
        running if state.request == request or is_secret else None,
        [Answer(sender, command.id, wire.digest(command), accepted)] if command.id else (),
        attended if change.settings.abandon_after and is_by_hand else None,
    )
    return accepted


def advance(hosted: HostedFight, context: Context) -> bool:
    """Have whoever is late take the default, and the bots play. Returns whether any was due."""
    now = context.now
    if (deadline := hosted.deadline) is None or deadline > now:
        if deadline != hosted.stored_deadline:  # or the store would go on calling it due
            hosted.commit([], Note(), deadline, now)
        return False
    change = _Change(hosted, context)
    if deadline != DUE_NOW:
        _take_defaults(change)
    elif not context.seconds:
        return False
    change.play_automatic()
    if not change.events and asked_of_bots(hosted.state, hosted.seating):
        if name := missing_bot(hosted, context):
            raise BadInput(f"this host has no bot {quoted(name)}; give it in `Host(bots=…)`")
        return False  # it is still thinking
    change.commit()
    return True


def _take_defaults(change: _Change) -> None:
    hosted, fight, now = change.hosted, change.fight, change.context.now
    was_salting = _is_salting(fight)
    for request in () if waiting_for(hosted) else fight.pending:
        if default := default_for(fight.state, request):
            change.send(replace(default, time=now))
    if was_salting:
        change.add_rest_of_group()
        change.events += bots_seal_again(hosted, change.seating, change.context)
    most = change.settings.abandon_after
    if most and fight.state.rounds - hosted.attended >= most and not fight.over:
        change.send(Act("host", "everyone has left", end=True, by="gm", time=now))


def finalize(hosted: HostedFight, now: int, *, reveal: bool) -> Finalized:
    if not hosted.state.ended:
        done = "revealed" if reveal else "made final"
        raise Refused("not_ended", f"only a fight that has ended can be {done}")
    settings = replace(hosted.settings, final=True, revealed=reveal or hosted.settings.revealed)
    if settings != hosted.settings:
        hosted.commit([], Note(settings), None, now)
    return Finalized(hosted.name, hosted.head)


def _is_logged(hosted: HostedFight, who: Who, command: wire.HostCommand) -> bool:
    """Whether a 1.0.0 fight's log has this command. Its stored digests depend on spelling."""
    if hosted.state.start.format > 1 or type(command) not in wire.LOGGED_AS:
        return False
    sent = _as_logged(hosted.state, who, command, 0)[0]
    logged = (event for event in map(event_of, hosted.lines) if isinstance(event, Command))
    return any(replace(event, time=0) == sent for event in logged)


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


def _send(change: _Change, who: Who, command: wire.BaseCommand) -> None:
    """If one of a group's acts is refused, the hosted fight takes back those before it."""
    hosted, fight, settings = change.hosted, change.fight, change.settings
    if (settings.again or settings.joining) and getattr(command, "rewind", None):
        change.settings = replace(settings, again=(), joining=())
    known = known_to(hosted, who)
    logged = _as_logged(fight.state, who, command, change.context.now)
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
    change.events += events
    if rest:
        _require_all_can_join(copy(fight), rest)
        change.settings = replace(change.settings, joining=cast("tuple[Act, ...]", tuple(rest)))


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


def _require_all_can_join(trial: CoreFight, acts: Sequence[Command]) -> None:
    while acts:
        trial.send(Salt(by="default"))
        acts = _up_to_salts(trial, acts)[1]


def _correct(change: _Change, command: wire.CorrectCommand) -> None:
    require_current(change.fight.state, command.request)
    rewind = Act(command.author, command.reason, by="gm", id=command.id, time=change.context.now)
    earlier = change.settings.again
    events, again = correct(change.fight, command.line, command.faces, rewind, earlier)
    change.events += events
    change.settings = replace(change.settings, again=again)


def _with_bot(hosted: HostedFight, command: wire.BotCommand, context: Context) -> Seating:
    require_current(state := hosted.state, command.request)
    try:
        return hosted.seating.with_bots(state, {command.target: command.bot}, context.own_bots)
    except BadInput as error:
        raise Refused("unknown_option", str(error)) from None


def _is_salting(fight: CoreFight) -> bool:
    return type(fight.state.asked) is SaltsAsked


def _waits_for_clients_to_open(state: State) -> bool:
    """A plain seat opens its seal by hand, and may take as long as it had to make it."""
    if not (state.salting and is_gathering(state.asked)):
        return False
    seals = {one.actor: one for one in state.this_round.commands if isinstance(one, Seal)}
    return all(seals[who].signed for who in state.awaited)
