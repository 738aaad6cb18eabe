"""What a client may ask of a host, and reading it. The host adds who is asking, and when."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, reduce
from hashlib import sha256
from operator import or_
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypedDict, get_args

import msgspec
from msgspec import Meta
from msgspec.structs import FieldInfo, fields, replace

from affray.events import commands as logs
from affray.events.codec import ILL_FORMED, encode
from affray.events.commands import Act, AnyCommand, Command, Giver, Proceed, Signed, Start
from affray.events.errors import BadInput, Refused, UnknownKey, quoted, suggest
from affray.events.lenient import convert
from affray.events.limits import (
    MAX_COMBATANTS,
    MAX_DICE,
    Name,
    Names,
    RoundNumber,
    Stat,
    Text,
    Whole,
    Word,
)
from affray.events.nesting import check_nesting
from affray.events.record import Record
from affray.events.stores.listings import FightLabels
from affray.hosting.seating import Role, Who
from affray.scenarios.seats import Seat

MAX_SECONDS = 366 * 24 * 3600

Seconds = Annotated[int, Meta(ge=1, le=MAX_SECONDS)]


class SeatFields(TypedDict, total=False):
    """A `Seat`, written as a dict."""

    sides: Sequence[str]
    combatants: Sequence[str]


SeatChanges = Annotated[dict[Name, Seat | None], Meta(max_length=MAX_COMBATANTS)]


class NewFight(Record, frozen=True):
    """`scenario` is a table, a sample's name, or TOML, JSON or YAML text. It is never a path.

    `seats` take the place of the scenario's. `bots` gives sides or combatants to bots, by name.
    `time_limit` is the seconds allowed for each request, on a clock that may start `paused`.
    `abandon_after` ends the fight once that many rounds in a row have passed with no command.
    `labels` are private. With `auto_finalize`, the fight is final as soon as it ends.
    `carry_over` is the id of a final fight, whose survivors the scenario starts from. Each is
    carried over only once, unless `carry_over_again` is set.
    `hidden` takes the place of the scenario's: the sides whose figures other seats may not know.
    With `auto_reveal`, the fight is final and its whole log open as soon as it ends.
    """

    scenario: dict[str, Any] | str
    fight: Word = ""
    dice: Literal["committed", "seed", "entered"] = "committed"
    seed: Text | int | None = None
    sealed: bool = False
    seats: Annotated[dict[Name, Seat], Meta(max_length=MAX_COMBATANTS)] | None = None
    bots: dict[Name, Name] = {}
    time_limit: Seconds | None = None
    paused: bool = False
    abandon_after: RoundNumber | None = None
    labels: FightLabels = {}
    auto_finalize: bool = False
    carry_over: Word = ""
    hidden: Names | None = None
    auto_reveal: bool = False
    carry_over_again: bool = False


class Invitation(Record, frozen=True, kw_only=True):
    """Whose token to make. `holds` makes a new seat, or changes what a seat holds."""

    role: Literal["seat", "spectator", "gm"] = "seat"
    seat: Name | None = None
    holds: Seat | None = None

    @property
    def who(self) -> Who:
        if (self.role == "seat") != bool(self.seat) or (self.holds and not self.seat):
            raise BadInput('give a `seat`, or else only the `role` "spectator" or "gm"')
        return self.seat or Role(self.role)


class BaseCommand(Record, frozen=True, kw_only=True, tag_field="type"):
    """An `id` makes a retry harmless. With `request`, a stale answer is refused.

    A protected seat's commands are `signed`.
    """

    id: Word = ""
    request: Whole | None = None
    signed: Signed | None = None


class BotCommand(BaseCommand, frozen=True, tag="bot"):
    """The GM gives a side or a combatant to a bot, or with no `bot` takes it back."""

    target: Name
    bot: Word = ""


class ClockCommand(BaseCommand, frozen=True, tag="clock"):
    """The GM pauses or resumes the clock, or sets the seconds for each request: 0 is no limit."""

    paused: bool | None = None
    time_limit: Annotated[int, Meta(ge=0, le=MAX_SECONDS)] | None = None


class CorrectCommand(BaseCommand, frozen=True, tag="correct"):
    """The GM corrects the entered `faces` of the roll at a `line`.

    It is logged as a rewind and the same commands again. Any new roll or choice is asked for.
    """

    line: Annotated[int, Meta(ge=1)]
    faces: Annotated[tuple[Stat, ...], Meta(max_length=MAX_DICE)]
    reason: Text = ""
    author: Name = "GM"


# Where a client's field is not the log's. `add` is one combatant, written as in a scenario.
_AS_SENT: dict[tuple[type, str], tuple[Any, ...]] = {
    (Act, "author"): (Name, "GM"),
    (Act, "add"): (dict[str, Any] | None, None),
}


def _as_sent(logged: type[Command]) -> type[BaseCommand]:
    """A command of the log, without the fields that the host fills in."""
    own = [one for one in fields(logged) if one.name not in Command.__struct_fields__]
    specs: list[Any] = [
        (one.name, *(_AS_SENT.get((logged, one.name)) or (one.type, _default_of(one))))
        for one in own
    ]
    name = "GM" if logged is Act else logged.__name__
    return msgspec.defstruct(  # type: ignore[return-value]
        f"{name}Command",
        specs,
        bases=(BaseCommand,),
        module=__name__,
        namespace={"__doc__": logged.__doc__},
        tag=logged.__struct_config__.tag,
        frozen=True,
    )


def _default_of(one: FieldInfo) -> object:
    if one.default_factory is msgspec.NODEFAULT:
        return one.default
    return msgspec.field(default_factory=one.default_factory)


LOGGED_AS: dict[type[BaseCommand], type[Command]] = {
    _as_sent(logged): logged for logged in get_args(AnyCommand) if logged not in (Start, Proceed)
}

if TYPE_CHECKING:
    # A type checker cannot follow `_as_sent`, so it is told the same by inheritance.
    class DeclareCommand(logs.Declare, BaseCommand, frozen=True, kw_only=True):
        by: Giver = "seat"

    class SealCommand(logs.Seal, BaseCommand, frozen=True, kw_only=True):
        by: Giver = "seat"

    class ForfeitCommand(logs.Forfeit, BaseCommand, frozen=True, kw_only=True):
        by: Giver = "seat"

    class ChooseCommand(logs.Choose, BaseCommand, frozen=True, kw_only=True):
        by: Giver = "seat"

    class RollCommand(logs.Roll, BaseCommand, frozen=True, kw_only=True):
        by: Giver = "seat"

    class RuleCommand(logs.Rule, BaseCommand, frozen=True, kw_only=True):
        by: Giver = "gm"

    class ConcedeCommand(logs.Concede, BaseCommand, frozen=True, kw_only=True):
        by: Giver = "seat"

    class AttendCommand(logs.Attend, BaseCommand, frozen=True, kw_only=True):
        by: Giver = "seat"

    class SaltCommand(logs.Salt, BaseCommand, frozen=True, kw_only=True):
        by: Giver = "seat"

    class GMCommand(Act, BaseCommand, frozen=True, kw_only=True):
        by: Giver = "gm"
        author: Name = "GM"
        add: dict[str, Any] | None = None  # type: ignore[assignment]

    HostCommand = BaseCommand
else:
    globals().update({kind.__name__: kind for kind in LOGGED_AS})
    HostCommand = reduce(or_, [*LOGGED_AS, BotCommand, ClockCommand, CorrectCommand])

CommandSource = HostCommand | Mapping[str, Any] | bytes | str

_KINDS = {kind.__struct_config__.tag: kind for kind in get_args(HostCommand)}
_decode: Callable[[bytes], HostCommand] = msgspec.json.Decoder(HostCommand).decode


def read_command(source: CommandSource) -> HostCommand:
    """A checked command, from one that is typed, a dict, or JSON."""
    try:
        source = source.encode() if isinstance(source, str) else source
        try:
            command = _read_strictly(source)
        except ILL_FORMED:
            # The slower reader takes what people type, and says what is wrong with the rest.
            plain = parse_json(source) if isinstance(source, bytes) else source
            command = _read_strictly(_read_leniently(plain))
        if isinstance(command, GMCommand):
            check_nesting(command.add)
    except ILL_FORMED as error:
        is_option = isinstance(error, UnknownKey) and error.place.startswith("declaration")
        raise Refused("unknown_option" if is_option else "malformed", str(error)) from None
    return command


def _read_strictly(source: object) -> HostCommand:
    """Even a typed command goes through JSON, since constructors check nothing."""
    return _decode(source if isinstance(source, bytes) else msgspec.json.encode(source))


def _read_leniently(source: object) -> HostCommand:
    if isinstance(source, BaseCommand):
        return convert(source, type(source))
    if not isinstance(source, Mapping):
        raise BadInput('a command is a table, such as {"type": "declare", "actor": "ayla"}')
    given = dict(source)
    kind = given.pop("type", "")
    if not isinstance(kind, str) or kind not in _KINDS:
        known = [str(name) for name in _KINDS]
        word = kind if isinstance(kind, str) else ""
        raise BadInput(f"{quoted(kind)} is not a command{suggest(word, known)}", "type")
    return convert(given, _KINDS[kind])  # type: ignore[no-any-return]


def digest(command: HostCommand) -> bytes:
    """It tells a retry from another command. A default that is spelt out changes nothing."""
    # msgspec leaves a default out only if it is the very same object.
    same = {name: d for name, d in _spellable(type(command)) if getattr(command, name) == d}
    return sha256(encode(replace(command, **same))).digest()[:16]


@cache
def _spellable(kind: type[BaseCommand]) -> list[tuple[str, Any]]:
    """The defaults of which an equal value can be another object."""
    defaults = ((one.name, one.default) for one in fields(kind))
    return [(name, d) for name, d in defaults if d and isinstance(d, str | msgspec.Struct)]


def parse_json(data: bytes) -> object:
    try:
        return msgspec.json.decode(data)
    except RecursionError:
        raise BadInput("this JSON nests too deep") from None
    except ILL_FORMED as error:
        raise BadInput(f"this is not JSON in UTF-8 ({error})") from None
