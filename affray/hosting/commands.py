"""What a client may ask of a host. Who is asking is never the client's to say."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta

from affray.events.codec import ILL_FORMED
from affray.events.commands import Declaration, Deeds
from affray.events.errors import BadInput, Refused, UnknownKey, quoted, suggest
from affray.events.lenient import convert
from affray.events.limits import (
    MAX_COMBATANTS,
    MAX_DICE,
    Digest,
    Name,
    Place,
    Points,
    RoundNumber,
    Stat,
    Text,
    Whole,
    Word,
)
from affray.events.nesting import check_nesting
from affray.events.sheets import Record

Names = Annotated[tuple[Name, ...], Meta(max_length=MAX_COMBATANTS)]
Seconds = Annotated[int, Meta(ge=1, le=366 * 24 * 3600)]


class Seat(Record, frozen=True):
    """A player's place. It holds these combatants, and those of these sides that no seat names."""

    sides: Names = ()
    combatants: Names = ()


class NewFight(Record, frozen=True):
    """`scenario` is a table, a sample's name, or TOML, JSON or YAML text. It is never a path.

    With no `seats`, each side has one. `bots` gives sides or combatants to bots, by name.
    `time_limit` is the seconds allowed for each request.
    """

    scenario: dict[str, Any] | str
    fight: Word = ""
    dice: Literal["committed", "seed", "entered"] = "committed"
    seed: Text | int | None = None
    sealed: bool = False
    seats: Annotated[dict[Name, Seat], Meta(max_length=MAX_COMBATANTS)] | None = None
    bots: dict[Name, Name] = {}
    time_limit: Seconds | None = None


class BaseCommand(Record, frozen=True, kw_only=True, tag_field="type"):
    """An `id` makes a retry harmless. With `request`, a stale answer is refused."""

    id: Word = ""
    request: Whole | None = None


class DeclareCommand(BaseCommand, frozen=True, tag="declare"):
    """Make or replace a declaration, or open a seal. The client's random `salt` enters the dice."""

    actor: Name
    declaration: Declaration = Declaration()
    salt: Word = ""


class SealCommand(BaseCommand, frozen=True, tag="seal"):
    """Post the salted hash of a declaration, to be opened once all have posted."""

    actor: Name
    seal: Digest


class ForfeitCommand(BaseCommand, frozen=True, tag="forfeit"):
    """Post no seal, or leave it unopened. The combatant holds."""

    actor: Name


class ChooseCommand(BaseCommand, frozen=True, tag="choose"):
    """Answer a choice with one of its options."""

    actor: Name
    answer: Name


class RollCommand(BaseCommand, frozen=True, tag="roll"):
    """Enter a roll's faces. With none, the fight's seed rolls them."""

    actor: Name
    faces: Annotated[tuple[Stat, ...], Meta(max_length=MAX_DICE)] | None = None


class RuleCommand(BaseCommand, frozen=True, tag="rule"):
    """The GM says what a player's `other` action does (C11)."""

    actor: Name
    does: Deeds = ()


class GMCommand(BaseCommand, frozen=True, tag="gm"):
    """The GM steps in (C12), with one of the fields from `damage` to `rewind`.

    `add` is one combatant, written as in a scenario.
    """

    author: Name = "GM"
    reason: Text = ""
    target: Word = ""
    damage: Points | None = None
    heal: Points | None = None
    set: dict[Name, int] | None = None
    place: Place | None = None
    effect: Name | None = None
    lift: Name | None = None
    add: dict[str, Any] | None = None
    remove: bool = False
    note: Text | None = None
    end: bool = False
    rewind: RoundNumber | None = None
    rounds: RoundNumber | None = None
    winner: Name | None = None


class BotCommand(BaseCommand, frozen=True, tag="bot"):
    """The GM gives a side or a combatant to a bot, or with no `bot` takes it back."""

    target: Name
    bot: Word = ""


HostCommand = (
    DeclareCommand
    | SealCommand
    | ForfeitCommand
    | ChooseCommand
    | RollCommand
    | RuleCommand
    | GMCommand
    | BotCommand
)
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
        return convert(source, type(source))  # type: ignore[return-value]
    if not isinstance(source, Mapping):
        raise BadInput('a command is a table, such as {"type": "declare", "actor": "ayla"}')
    fields = dict(source)
    kind = fields.pop("type", "")
    if not isinstance(kind, str) or kind not in _KINDS:
        known = [str(name) for name in _KINDS]
        word = kind if isinstance(kind, str) else ""
        raise BadInput(f"{quoted(kind)} is not a command{suggest(word, known)}", "type")
    return convert(fields, _KINDS[kind])  # type: ignore[no-any-return]


def parse_json(data: bytes) -> object:
    try:
        return msgspec.json.decode(data)
    except RecursionError:
        raise BadInput("this JSON nests too deep") from None
    except ILL_FORMED as error:
        raise BadInput(f"this is not JSON in UTF-8 ({error})") from None
