"""Who may give which command, and checking a declaration without making it."""

from msgspec.structs import asdict

from affray.engine.commands.seals import seal_of
from affray.events.errors import AffrayError, Refused, quoted
from affray.hosting import commands as wire
from affray.hosting.answers import Checked
from affray.hosting.hosted import HostedFight
from affray.hosting.knowing import as_seen, check_as_seen, known_to, require_current
from affray.hosting.seating import GM, Who

MIN_SALT = 16
MAX_DECLARATIONS = 1000
# What one seat may add to a log by declaring again: this much, and a little more each round.
REPLACED_BYTES = 512 << 10
REPLACED_BYTES_A_ROUND = 256


def require_not_final(hosted: HostedFight) -> None:
    if hosted.settings.final:
        raise Refused("final", "this fight is final, and takes no more commands")


def require_entitled(hosted: HostedFight, who: Who, command: wire.BaseCommand) -> None:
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


def checked_declare(
    hosted: HostedFight, who: Who, command: wire.HostCommand
) -> wire.DeclareCommand:
    if not isinstance(command, wire.DeclareCommand):
        raise Refused("malformed", "only a `declare` command can be checked")
    state, actor, declaration = hosted.state, command.actor, command.declaration
    hosted.seating.require_holder(who, state, actor)
    require_not_final(hosted)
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
