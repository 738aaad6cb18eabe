"""A fight in memory: commands go in, and events come out. Its log is all that it keeps."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Self, TypeVar, Unpack, cast, overload

import msgspec

from affray.engine.commands.decide import check_declare, decide, enact
from affray.engine.commands.declarations import check_declaration
from affray.engine.commands.opening import dice_source_for
from affray.engine.commands.requests import Menu, Pending, Request, default_for, menu_for
from affray.engine.commands.seals import seal_of
from affray.engine.dice.sources import CommittedDice, DiceSource
from affray.engine.fold import evolve, first_state, fold
from affray.engine.kit.options import Events
from affray.engine.kit.readback import check_readable
from affray.engine.round.live_table import LiveTable
from affray.engine.state import HOLD, State
from affray.events.codec import HASH, ILL_FORMED, chain, decode, encode, event_of
from affray.events.commands import (
    Act,
    Choose,
    Command,
    Concede,
    Declaration,
    DeclarationFields,
    Declare,
    Event,
    Giver,
    Proceed,
    Roll,
    Rule,
    Seal,
    Start,
)
from affray.events.consequences import Committed, DeclarationsAsked
from affray.events.errors import BadInput, Refused, UnknownKey, UnsoundLog, quoted
from affray.events.lenient import convert
from affray.events.limits import MAX_LINE_BYTES

T = TypeVar("T")


class EventList(Sequence[Event]):
    """A log's events as they stood, decoded when read."""

    def __init__(self, lines: list[bytes]) -> None:
        self._lines, self._length = lines, len(lines)

    def __len__(self) -> int:
        return self._length

    @overload
    def __getitem__(self, index: int) -> Event: ...
    @overload
    def __getitem__(self, index: slice) -> list[Event]: ...
    def __getitem__(self, index: int | slice) -> Event | list[Event]:
        if isinstance(index, slice):
            return [event_of(self._lines[each]) for each in range(self._length)[index]]
        return event_of(self._lines[range(self._length)[index]])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"<{self._length} events>"


class CoreFight:
    """The fight without files or fresh randomness, which `affray.Fight` adds.

    A refusal or any other exception leaves state and log as they were. It is not thread-safe.
    """

    def __init__(self, lines: list[bytes], state: State, secret: bytes | None = None) -> None:
        self.lines = lines
        self._table = _table_for(lines, state, dice_source_for(state.start, secret))

    @classmethod
    def open(cls, start: Start, secret: bytes | None = None) -> Self:
        """Begin from a first event, such as `opening` makes."""
        fight = cls([], first_state(start), secret)
        fight.send(start)
        return fight

    @classmethod
    def take_up(cls, log: Iterable[tuple[bytes, Event]], secret: bytes | None = None) -> Self:
        """Resume from a log's lines and events. A last command that was cut short is finished."""
        lines: list[bytes] = []
        last: list[Event] = []  # the last command's events, not folded yet
        state = None
        for line, event in log:
            if isinstance(event, Command):
                state = state or first_state(cast("Start", event))
                for earlier in last:
                    evolve(state, earlier)
                last.clear()
            lines.append(line)
            last.append(event)
        assert state
        assert isinstance(last[0], Command)
        fight = cls(lines[: -len(last)], state, secret)
        fight._check_secret(state.commitment, state.round)
        fight.send(last[0], proceed=False)
        for number in range(len(lines) - len(last), len(lines)):
            if fight.lines[number : number + 1] != [lines[number]]:
                if isinstance(differing := event_of(lines[number]), Committed):
                    fight._check_secret(differing.commitment, differing.round)
                raise UnsoundLog("this is not what the rules give; audit the log", number + 1)
        return fight

    def _check_secret(self, commitment: str, number: int) -> None:
        dice_source = self._table.dice_source
        if (
            commitment
            and isinstance(dice_source, CommittedDice)
            and dice_source.commitment(number) != commitment
        ):
            raise BadInput("this is not the secret that the fight's dice were committed to")

    def __repr__(self) -> str:
        state = self.state
        return f"<Fight of {state.rules.name}: round {state.round}, {state.phase}>"

    def __copy__(self) -> Self:
        """A fight that goes on from here by itself, to try something out."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), lines=self.lines[:])
        twin._table = _table_for(twin.lines, self.state.copy(), self._table.dice_source)
        return twin

    @property
    def state(self) -> State:
        """The fold of the log. Read it, and never change it."""
        return self._table.state

    @property
    def events(self) -> Sequence[Event]:
        return EventList(self.lines)

    @property
    def head(self) -> str:
        return self.lines[-1][HASH].decode()

    @property
    def over(self) -> bool:
        return self._table.state.ended is not None

    @property
    def pending(self) -> Sequence[Request]:
        """Who must declare, choose or roll, and among what. It is empty once the fight is over."""
        return Pending(self.state)

    def result(self) -> dict[str, Any]:
        return self.state.result()

    def menu(self, actor: str, weapon: str = "") -> Menu:
        """What `actor` may declare, with the weapon in its hand or another."""
        return menu_for(self.state, actor, weapon)

    def key_for(self, *use: object) -> bytes:
        """A key that follows from the seed or secret, and tells nothing about the dice."""
        return self._table.dice_source.key_for(*use)

    def send(
        self, command: Command, *, request: int | None = None, proceed: bool = True
    ) -> list[Event]:
        """Give any command. With `proceed`, a round in which nobody can declare is played too."""
        table = self._table
        state, lines = table.state, self.lines
        if request is not None and type(request) is not int:
            raise Refused("malformed", f"`request` takes a request's `id`, not {quoted(request)}")
        if request is not None and request != state.request:
            raise Refused("stale", f"request {quoted(request)} is past; this is {state.request}")
        command, length, accepted = well_formed(command), len(lines), None
        try:
            happening = decide(table, command)
            accepted = next(happening)  # any refusal has come by now
            events = self._record(itertools.chain((accepted,), happening))
            while proceed and not state.awaited and type(state.asked) is DeclarationsAsked:
                events += self._record(decide(table, Proceed(by="default")))
            if max(map(len, lines[length:])) > MAX_LINE_BYTES:  # which no reader would take
                limit = f"{MAX_LINE_BYTES >> 20} MiB"
                raise Refused("malformed", f"this is beyond the limit of {limit} for a log's line")
        except BaseException as error:
            del lines[length:]
            if lines and (accepted or not isinstance(error, Refused)):
                state.become(fold(_events(lines, 0)))
                self._table = _table_for(lines, state, table.dice_source)
            raise
        return events

    def _record(self, happening: Events) -> list[Event]:
        state, lines = self._table.state, self.lines
        if not self._table.is_bundled:
            happening = check_readable(state, happening)
        events = enact(state, happening)
        lines += chain(events, lines[-1][HASH] if lines else b"")
        return events

    def check(
        self,
        actor: str,
        declaration: Declaration = HOLD,
        *,
        by: Giver = "gm",
        **fields: Unpack[DeclarationFields],
    ) -> None:
        """Raise Refused if this declaration would be. Nothing is declared."""
        command = well_formed(Declare(actor, declared(declaration, fields), by=by))
        if self.over:
            raise Refused("fight_over", "the fight is over")
        if self.state.start.sealed and self.state.phase == "declare":
            check_declaration(self.state, command.actor, command.declaration, by)
        else:
            check_declare(self._table, command)

    def declare(
        self,
        actor: str,
        declaration: Declaration = HOLD,
        *,
        request: int | None = None,
        by: Giver = "gm",
        salt: str = "",
        **fields: Unpack[DeclarationFields],
    ) -> list[Event]:
        """Declare for this round, or replace a declaration. In a sealed fight, open the seal.

        Give a `Declaration`, or its fields by name.
        """
        command = Declare(actor, declared(declaration, fields), salt, by=by)
        return self.send(command, request=request)

    def seal(
        self,
        actor: str,
        declaration: Declaration = HOLD,
        *,
        salt: str,
        request: int | None = None,
        by: Giver = "gm",
        **fields: Unpack[DeclarationFields],
    ) -> list[Event]:
        """Post the seal of a legal declaration. `declare` opens it, with the same `salt`."""
        self.check(actor, declaration, by=by, **fields)
        state = self.state
        opening = well_formed(Declare(actor, declared(declaration, fields), salt, by=by))
        actor, salt = opening.actor, opening.salt
        if not salt:
            raise Refused("bad_seal", "a seal with no salt can be guessed; give a random one")
        seal = seal_of(state.start.fight, state.round, actor, opening.declaration, salt)
        return self.send(Seal(actor, seal, by=by), request=request)

    def choose(
        self, actor: str, answer: str, *, request: int | None = None, by: Giver = "gm"
    ) -> list[Event]:
        return self.send(Choose(actor, answer, by=by), request=request)

    def roll(
        self,
        actor: str,
        faces: Sequence[int] | int | None = None,
        *,
        request: int | None = None,
        by: Giver = "gm",
    ) -> list[Event]:
        """Enter a roll's faces, one for each die. With none, the fight's seed rolls them."""
        return self.send(_typed({"actor": actor, "faces": faces, "by": by}, Roll), request=request)

    def rule(self, actor: str, does: object = (), *, request: int | None = None) -> list[Event]:
        """Say what a player's `other` action does (C11)."""
        return self.send(_typed({"actor": actor, "does": does, "by": "gm"}, Rule), request=request)

    def concede(self, side: str, *, request: int | None = None, by: Giver = "gm") -> list[Event]:
        """Give up for a whole side (C9)."""
        return self.send(Concede(side, by=by), request=request)

    def gm(self, *, author: str = "GM", request: int | None = None, **act: Any) -> list[Event]:
        """Step in (C12), as in `gm(heal=4, target="ayla", reason="a potion")`."""
        return self.send(_typed({"by": "gm", "author": author, **act}, Act), request=request)

    def default(self, request: Request) -> list[Event]:
        """Answer a request as when time runs out."""
        command = default_for(self.state, request)
        if command is None:
            raise Refused("bad_faces", "this fight has no seed, so the roll must be entered")
        return self.send(command, request=request.id)


def _table_for(lines: list[bytes], state: State, dice_source: DiceSource) -> LiveTable:
    return LiveTable(state, dice_source, partial(_events, lines), map(event_of, reversed(lines)))


def _events(lines: list[bytes], first: int) -> Iterable[Event]:
    return map(event_of, lines[first:])


def declared(declaration: Declaration, fields: Mapping[str, Any]) -> Declaration:
    """A declaration with these fields put in, as people may type them."""
    if declaration is HOLD:
        return _typed(fields, Declaration)
    if not isinstance(declaration, Declaration):
        problem = f"{quoted(declaration)} is not a Declaration; name its fields, as in action=…"
        raise Refused("malformed", problem)
    return _typed(msgspec.structs.asdict(declaration) | dict(fields), Declaration)


def _typed(fields: Mapping[str, Any], kind: type[T]) -> T:
    try:
        return msgspec.convert(fields, kind)
    except ILL_FORMED:
        pass  # the slower reader takes what people type, and says what is wrong with the rest
    try:
        return convert(fields, kind)
    except BadInput as error:
        code = "unknown_option" if isinstance(error, UnknownKey) else "malformed"
        raise Refused(code, str(error)) from None


def well_formed(command: T) -> T:
    """The command as it will read back, since msgspec checks nothing on the way in."""
    if not isinstance(command, Command):
        raise Refused("malformed", f"{quoted(command)} is not a command")
    try:
        return decode(encode(command))  # type: ignore[return-value]
    except ILL_FORMED:
        pass  # as in `_typed`: an id may be a number, and one target needs no list
    try:
        return decode(encode(convert(command, type(command))))  # type: ignore[return-value]
    except BadInput as error:
        raise Refused("malformed", str(error)) from None
    except ILL_FORMED as error:
        raise Refused("malformed", f"this command cannot be logged: {error}") from None
