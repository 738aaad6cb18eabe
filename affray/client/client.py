"""A seat's part in the protocol of docs/trust.md: it signs, seals, salts and checks."""

import atexit
import logging
import secrets
import time
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

import msgspec
from msgspec.structs import replace

from affray.client.connection import TIMEOUT_SECONDS, Connection, decoded, parts_of
from affray.client.device import Device, Opening, Sent, default_path, fresh
from affray.client.witness import Departure, Witness, fingerprint_of
from affray.engine.commands.declarations import require_offered
from affray.engine.commands.requests import Menu, Request
from affray.engine.commands.seals import seal_of
from affray.engine.fair.salting import pledge_of
from affray.engine.fair.signing import message_of
from affray.engine.fight import declared, well_formed
from affray.engine.state import HOLD
from affray.events.codec import encode
from affray.events.commands import (
    AnyCommand,
    Attend,
    Choose,
    Concede,
    Declaration,
    DeclarationFields,
    Declare,
    Forfeit,
    Roll,
    Salt,
    Seal,
    Signed,
)
from affray.events.errors import AffrayError, BadInput, Refused
from affray.events.files import StrPath
from affray.events.log import is_receipt
from affray.events.receipts import HostKey
from affray.events.text import inert
from affray.hosting.answers import EventView, Prompt, View

if TYPE_CHECKING:
    import httpx2

logger = logging.getLogger("affray.client")

NEAR_SECONDS = 2  # to a deadline, or a quarter of the time limit if that is less
OTHER_DEVICE_SECONDS = 5  # for which a seal of another device's is left to that device
OLD_OPENINGS = 20  # that are kept, since a failover may ask for one
MOST_TRIES = 20  # of a command that the fight keeps overtaking
_OVERTAKEN = ("stale", "not_asked", "busy", "fight_over", "final")


class Client:
    """Plays one seat of a hosted fight. Give the server's `url`, the `fight` and the seat's
    `token`, or else only the seat's link.

    It takes its seat at once, and leaves it on `close` or when the program exits. Its key and its
    proof are kept in `file` and beside it. `notify` is called with each of its `notices`. It tries
    a server that is away for `patience` seconds. `http` is an `httpx2.Client` of your own.

    Any method raises `Departure` if the host's log is not what this seat sent or saw.
    """

    def __init__(
        self,
        url: str,
        fight: str | None = None,
        token: str | None = None,
        *,
        file: StrPath | None = None,
        notify: Callable[[str], object] | None = None,
        patience: float = 60,
        http: "httpx2.Client | None" = None,
    ) -> None:
        if fight is None or token is None:
            url, fight, token = parts_of(url)
        self.notices: list[str] = []
        self._connection = Connection(url.strip(), fight, token.strip(), patience, http)
        self._tell = notify or (lambda text: logger.warning("%s", text))
        self._is_closed = self._is_over = False
        self._events: list[EventView] = []  # since the last view that was given out
        self._position = 0  # in a fight whose lines are hidden, as they hold its seed
        self._looks = 0  # counts reads and sends: a streamed view from before one is stale
        self._round = 0  # of the view that the player is answering
        self._revealed: list[bytes] = []
        self._departure: Departure | None = None  # found while taking the seat
        first = self._connection.view(0)
        if first.role != "seat" or not first.prompt:
            raise BadInput("this is not a player's seat on a server of Affray 2 or later", "token")
        self._device = Device(Path(file) if file else default_path(fight, token.strip()))
        if not (file or self._device.path.exists()):
            self._device.adopt(
                first.seat or "", fingerprint_of([*map(str.encode, first.prompt.lines)])
            )
        self._witness = Witness(self._device, lambda: self.key, self._notify)
        try:
            with self._device.holding():
                self._send_all_due(self._look())
        except Departure as departure:
            if not departure.lost:
                raise
            self._departure = departure  # so that there is a client to go on with
        if not first.prompt.signs:
            self._notify("This fight was begun by an older release, so its seats are unprotected.")
        atexit.register(self.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @property
    def key(self) -> str:
        """This device's public key."""
        return _key_of(self._device.kept.secret).public

    @property
    def file(self) -> Path:
        return self._device.path

    @property
    def lines(self) -> list[bytes]:
        """The lines that this seat has checked. After the reveal they are the whole log's."""
        with self._device.holding():
            return [line for line in self._revealed or self._device.lines if not is_receipt(line)]

    def _notify(self, text: str) -> None:
        self.notices.append(inert(text))
        self._tell(self.notices[-1])

    # What the player does

    def declare(
        self,
        actor: str,
        declaration: Declaration = HOLD,
        *,
        request: int | None = None,
        **fields: Unpack[DeclarationFields],
    ) -> None:
        """Declare, or replace a declaration. It is sealed where another player could gain by it."""
        declare = well_formed(Declare(actor, declared(declaration, fields), by="seat"))

        def give(view: View, prompt: Prompt) -> None:
            if self._round not in (0, view.round):
                self._round = 0
                raise Refused("stale", f"the fight has gone on to round {view.round}")
            is_last = prompt.last and view.yours[0].actor == declare.actor
            is_sealed = prompt.seal and view.phase == "declare" and not is_last
            _require_declarable(view, declare.actor)
            if not (self._witness.check(view, declare.actor, declare.declaration) or is_sealed):
                self._connection.call("/check", _as_sent(replace(declare, salt=fresh())))
            if is_sealed:
                self._send(view, self._sealed(view, declare))
            else:
                plain = declare if prompt.signs else replace(declare, salt=fresh())
                self._send(view, plain, with_salt=is_last)

        self._answer(give, request)

    def choose(self, actor: str, answer: str, *, request: int | None = None) -> None:
        choose = well_formed(Choose(actor, answer, by="seat"))

        def give(view: View, _: Prompt) -> None:
            require_offered("answer", choose.answer, _asked(view, choose.actor, "choose").options)
            self._send(view, choose, with_salt=True)

        self._answer(give, request)

    def roll(self, actor: str, faces: tuple[int, ...], *, request: int | None = None) -> None:
        """Enter the faces of real dice."""
        self._give(Roll(actor, faces, by="seat"), request)

    def forfeit(self, actor: str) -> None:
        """Give up a seal that was made on a device that is lost."""
        self._give(Forfeit(actor, by="seat"))

    def concede(self, side: str) -> None:
        self._give(Concede(side, by="seat"))

    def endorse(self, key: str) -> None:
        """Say that another device's `key` is this player's too."""
        self._give(Attend(self._device.kept.holds or (), key, by="seat"))
        with self._device.holding():
            self._device.kept.endorsed.append(key)

    def menu(self, actor: str, weapon: str = "") -> Menu:
        return decoded(self._connection.call("/menu", actor=actor, weapon=weapon), Menu)

    def _give(self, command: AnyCommand, request: int | None = None) -> None:
        self._answer(lambda view, _: self._send(view, well_formed(command)), request)

    def _answer(self, give: Callable[[View, Prompt], None], request: int | None) -> None:
        """Call `give` with a view that has just been read, since a salt is signed over it."""
        views = self._views()
        while True:
            with self._device.holding():
                view = self._send_all_due(self._look())
                assert view.prompt
                if request not in (None, view.request):
                    raise Refused("stale", f"request {request} is past; this is {view.request}")
                if not _is_rolling(view):
                    give(view, view.prompt)
                    self._round = 0
                    return
            next(one for one in views if not _is_rolling(one))

    def _sealed(self, view: View, declare: Declare) -> Seal:
        assert view.prompt
        opening = Opening(declare.actor, declare.declaration, fresh())
        openings = self._device.kept.openings
        seal = seal_of(
            view.prompt.fight, view.round, opening.actor, opening.declaration, opening.salt
        )
        wanted = {*view.seals.values(), *list(openings)[-OLD_OPENINGS:]}
        self._device.kept.openings = {one: openings[one] for one in openings if one in wanted}
        self._device.kept.openings[seal] = opening
        return Seal(declare.actor, seal, by="seat")

    # Following the fight

    def view(self) -> View:
        """The fight as it is now, with the events since the last view that this client gave."""
        with self._device.holding():
            return self._with_events(self._send_all_due(self._look()))

    def wait(self, timeout: float | None = None) -> View:
        """Do the protocol's part until something is asked of this seat, or the fight has ended.

        After `timeout` seconds it gives the view as it is.
        """
        began = time.monotonic()
        end, unopened = began + (float("inf") if timeout is None else timeout), (0, began)
        for view in self._views(end):
            now, kinds = time.monotonic(), {one.kind for one in view.yours}
            unopened = unopened if unopened[0] == view.request else (view.request, now)
            is_stuck = kinds and now >= unopened[1] + OTHER_DEVICE_SECONDS
            if kinds - {"open"} or is_stuck or view.outcome != "ongoing" or now >= end:
                with self._device.holding():
                    return self._with_events(view)
        raise Refused("closed", "this client is closed")

    def views(self) -> Iterator[View]:
        """Do the protocol's part, and give a view after each change, until this is closed.

        Another thread may declare and choose meanwhile.
        """
        last = None
        for view in self._views():
            with self._device.holding():
                shown, before = self._with_events(view), last
            last = replace(view, events=[], prompt=None)
            if shown.events or last != before:
                yield shown

    def proof(self) -> list[bytes]:
        """This seat's lines, with the host's receipt and this player's keys, for `affray.audit`.

        It is the latest that the host has borne out, and after the reveal it is the whole log.
        """
        with self._device.holding():
            patience, self._connection.patience = self._connection.patience, 0
            try:
                if not self._is_closed:
                    self._look()
            except Departure as departure:
                self._notify(str(departure))
            except AffrayError:
                pass  # a host that is gone leaves what was kept
            finally:
                self._connection.patience = patience
            return self._revealed[:] or self._witness.proof()

    def close(self) -> None:
        """Open any seal early, so that it is not lost, and leave, so that nobody waits."""
        atexit.unregister(self.close)
        if self._is_closed:
            return
        self._connection.patience = min(self._connection.patience, 2)
        try:
            with self._device.holding():
                self._send_all_due(self._look(), is_leaving=True)
        except Departure as departure:
            self._notify(str(departure))
        except AffrayError as error:
            if self._device.kept.openings and not self._is_over:
                self._notify(f"A sealed declaration may be left unopened: {error}")
        finally:
            self._is_closed = True
            self._connection.close()

    def _with_events(self, view: View) -> View:
        events, self._events, self._round = self._events, [], view.round if view.yours else 0
        return replace(view, events=events)

    def _views(self, end: float = float("inf")) -> Iterator[View]:
        """Views in which the protocol needs nothing of this device."""
        while not self._is_closed:
            with self._device.holding():
                view = self._send_all_due(self._look())
                changes, after = self._moment(), view.position
            yield view
            quiet, began = self._quiet_seconds(view, end), time.monotonic()
            for pushed in () if self._is_closed else self._connection.stream(after, quiet):
                with self._device.holding():
                    is_next = pushed.position - len(pushed.events) == after
                    if self._moment() != changes or not (is_next and self._took(pushed)):
                        break
                    view, after = self._send_all_due(pushed), pushed.position
                yield view
                # A read's timeout starts again at each view, and cannot be shortened.
                if self._moment() != changes or self._quiet_seconds(view, end) < quiet - 0.25:
                    break
            else:
                time.sleep(max(began + min(quiet, 0.25) - time.monotonic(), 0))

    def _moment(self) -> tuple[int, int]:
        """A value that changes with each read, and each command from a process sharing the file."""
        return self._looks, self._device.kept.number

    def _quiet_seconds(self, view: View, end: float) -> float:
        """How long this device can go without a look. A heartbeat restarts a longer timeout."""
        moments = [TIMEOUT_SECONDS / 2, end - time.monotonic()]
        if self._unopened(view):
            moments.append(_seconds_to_spare(view))
        if any(one.kind == "open" for one in view.yours):
            moments.append(OTHER_DEVICE_SECONDS)
        return max(min(moments), 0.01)

    def _look(self) -> View:
        """Read and check all that is new."""
        if self._is_closed:
            raise Refused("closed", "this client is closed")
        if departure := self._departure:
            self._departure = None
            raise departure
        self._looks += 1
        while True:
            view = self._connection.view(self._position or len(self._device.lines))
            if view.revealed:
                if not self._revealed:
                    proof = self._whole_log()
                    self._revealed = self._witness.take_revealed(proof, view)
                    self._events += view.events
                return view
            if view.head and self._position:
                self._position, self._events = 0, []
            elif not self._took(view):
                self._witness.take_up(self._connection.call("/log").splitlines(keepends=True))
            elif view.position >= view.length:
                return view

    def _whole_log(self) -> list[bytes]:
        path = "/proof" if self._device.kept.receipt else "/log"
        return self._connection.call(path).splitlines(keepends=True)

    def _took(self, view: View) -> bool:
        """Check a view and keep its lines. Returns False if they do not follow this seat's."""
        if not view.prompt or (view.position < view.length and not view.events):
            raise Departure("the host's view lacks its prompt, or its lines")
        if view.revealed or not self._witness.goes_on(view):
            return False
        self._events += view.events
        self._position = 0 if view.head else view.position
        self._is_over = view.outcome != "ongoing"
        self._witness.take(view)
        return True

    # The protocol's part

    def _send_all_due(self, view: View, *, is_leaving: bool = False) -> View:
        """Send all that is due, and give the view after it."""
        refusals = 0
        while view.position < view.length and not view.revealed:
            view = self._look()
        while view.outcome == "ongoing":
            try:
                if not self._send_what_is_due(view, is_leaving):
                    break
            except Refused as refusal:
                refusals += 1
                if refusal.code not in _OVERTAKEN or refusals > MOST_TRIES:
                    raise
            view = self._look()
        return view

    def _send_what_is_due(self, view: View, is_leaving: bool) -> bool:
        prompt, kept = view.prompt, self._device.kept
        assert prompt
        pledge, kinds = pledge_of(kept.salt), {one.kind for one in view.pending}
        holds = tuple(who.id for who in view.combatants.values() if who.yours)
        is_mine = prompt.pledger == self.key or kept.has_gap
        is_due = "open" in kinds or is_leaving or _seconds_to_spare(view) <= 0
        if is_due and (unopened := self._unopened(view)):
            self._open(view, unopened[0], with_salt=prompt.due == pledge)
        elif not prompt.signs:
            return False
        elif "salt" in kinds and prompt.due == pledge:
            self._send(view, Salt(by="seat"), with_salt=True)
        elif is_leaving:
            if is_mine:
                self._send(view, Attend(holds, by="seat"), pledges=False)
            return is_mine
        elif kept.holds != holds or not prompt.pledge or (is_mine and prompt.pledge != pledge):
            self._send(view, Attend(holds, by="seat"))
            if gone := [
                who for who in kept.holds or () if who in view.combatants and who not in holds
            ]:
                self._notify(f"This seat no longer holds {', '.join(gone)}.")
            kept.holds = holds
        else:
            return False
        return True

    def _unopened(self, view: View) -> list[Opening]:
        """This device's seals that can be opened now. An older log takes none early."""
        assert view.prompt
        openings, kinds = self._device.kept.openings, {one.kind for one in view.pending}
        if "open" in kinds:
            actors = [one.actor for one in view.yours]
        elif kinds & {"declare", "seal"} and view.phase == "declare" and view.prompt.signs:
            actors = [
                who.id for who in view.combatants.values() if who.yours and who.status == "standing"
            ]
        else:
            return []
        return [openings[view.seals[who]] for who in actors if view.seals.get(who) in openings]

    def _open(self, view: View, opening: Opening, *, with_salt: bool) -> None:
        declare = Declare(opening.actor, opening.declaration, opening.salt, by="seat")
        try:
            self._send(view, declare, with_salt=with_salt, is_opening=True)
        except Refused as refusal:
            if refusal.code in _OVERTAKEN:
                raise
            self._notify(f"The sealed declaration of {opening.actor} is refused: {refusal}")
            del self._device.kept.openings[view.seals[opening.actor]]
            if any(one.kind == "open" for one in view.yours):
                self._send(view, Forfeit(opening.actor, by="seat"))

    def _send(
        self,
        view: View,
        command: AnyCommand,
        *,
        with_salt: bool = False,
        is_opening: bool = False,
        pledges: bool = True,
    ) -> None:
        """Sign a command, save it in the seat's file, and only then send it."""
        device, kept, prompt = self._device, self._device.kept, view.prompt
        assert prompt
        self._looks += 1
        command = replace(command, seat=kept.seat, id=secrets.token_hex(8))
        if not prompt.signs:
            device.save()
            self._connection.call("/commands", _as_sent(command, request=view.request))
            return
        salt = kept.salt if with_salt and prompt.bound else ""
        kept.salt, kept.number = fresh() if salt else kept.salt, kept.number + 1
        signed = Signed(
            key=self.key,
            number=kept.number,
            request=view.request,
            head=view.head,
            pledge=pledge_of(kept.salt) if pledges else None,
            salt=salt,
            bound=prompt.bound if salt or is_opening else None,
        )
        message = message_of(prompt.fight, replace(command, signed=signed))
        signed = replace(signed, signature=_key_of(kept.secret).signature(message))
        kept.sent.append(sent := Sent(replace(command, signed=signed)))
        device.save()
        try:
            self._connection.call("/commands", _as_sent(sent.command))
        except Refused as refusal:
            kept.sent.remove(sent)
            if salt or is_opening:  # the gap in its numbers tells an audit so
                kept.has_gap = True
                self._notify(
                    f"The host refused a command that had a secret in it ({refusal.code}), so "
                    f"round {view.round} is unproved."
                )
            else:
                kept.number -= 1
            raise
        sent.is_accepted, kept.has_gap = True, False


@lru_cache(maxsize=16)
def _key_of(secret: str) -> HostKey:
    return HostKey.derive(bytes.fromhex(secret))


def _as_sent(command: AnyCommand, **more: Any) -> bytes:
    fields = msgspec.to_builtins(command) | more
    return encode({name: fields[name] for name in fields if name not in ("by", "seat")})


def _is_rolling(view: View) -> bool:
    """Whether the fight waits only for salts, or for seats to attend."""
    assert view.prompt
    return bool(view.prompt.waiting_for) or any(one.kind == "salt" for one in view.pending)


def _seconds_to_spare(view: View) -> float:
    """The time left until the deadline is so near that a seal must be opened early."""
    assert view.prompt
    if view.prompt.time_left is None:
        return float("inf")
    return view.prompt.time_left / 1000 - min(NEAR_SECONDS, (view.time_limit or 0) / 4)


def _asked(view: View, actor: str, *kinds: str) -> Request:
    if view.outcome != "ongoing":
        raise Refused("fight_over", "the fight is over")
    if asked := next((one for one in view.yours if one.actor == actor and one.kind in kinds), None):
        return asked
    raise Refused("not_asked", f"this seat is not asked to {kinds[0]} for {actor}")


def _require_declarable(view: View, actor: str) -> None:
    """A declaration that was made already can be replaced while others still declare."""
    is_open = view.phase == "declare" and any(
        one.kind in ("declare", "seal") for one in view.pending
    )
    if not is_open:
        _asked(view, actor, "declare")
