"""The host: many fights in one store, for any number of threads and for asyncio."""

import asyncio
import inspect
import time
from collections.abc import Callable, Coroutine, Mapping, Sequence
from copy import copy
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar

from affray.engine.commands.requests import Menu, menu_for
from affray.engine.hiding.copying import sides_of_copy
from affray.engine.preview import Preview, preview
from affray.engine.previews import Previews, previews
from affray.events.codec import HASH
from affray.events.errors import BadInput, Refused
from affray.events.lenient import convert
from affray.events.limits import Name, Whole, Word
from affray.events.receipts import Receipt, proof_of
from affray.events.stores import Store
from affray.events.stores.database import DatabaseStore
from affray.hosting import permissions, play
from affray.hosting.answers import Accepted, Checked, Tokens, View
from affray.hosting.attendance import waiting_for
from affray.hosting.commands import CommandSource, NewFight, SeatChanges, SeatFields, read_command
from affray.hosting.core import bad_token, require_token
from affray.hosting.creating import create_fight
from affray.hosting.hosted import HostedFight
from affray.hosting.knowing import known_to, log_of, log_to_explain
from affray.hosting.notes import Note
from affray.hosting.operating import Operating
from affray.hosting.prompts import prompted_view
from affray.hosting.seating import SPECTATOR, Role, Who
from affray.hosting.subscriptions import Subscription, call_back
from affray.hosting.views import view_of
from affray.hosting.watching import Show, Watcher
from affray.replays.explain import Explanation, explain
from affray.replays.fight import DiceMode
from affray.scenarios import ScenarioSource
from affray.scenarios.seats import Seat

P = ParamSpec("P")
T = TypeVar("T")


class Host(Operating):
    """Hosts fights in a store, which other hosts may share. `aio` has the same for asyncio.

    `who` is a seat's name, `GM` or `SPECTATOR`, and is taken on trust: `identify` reads a token.
    `key` signs receipts, in place of one kept in the store. `clock` gives milliseconds. With
    `timer`, a thread calls `tick`. At most `cache` fights are held in memory. `bots` are
    your own, by the names that fights may ask for.
    """

    def _start(self) -> None:
        super()._start()
        aio = AsyncHost(self)
        if self._forked:
            vars(self.aio).update(vars(aio))  # in place, as the application may hold `host.aio`
        else:
            self.aio: AsyncHost = aio

    def create(
        self,
        scenario: ScenarioSource,
        *,
        fight: str = "",
        dice: DiceMode = "committed",
        seed: str | int | None = None,
        sealed: bool = False,
        seats: Mapping[str, Seat | SeatFields] | None = None,
        bots: Mapping[str, str] | None = None,
        time_limit: int | None = None,
        paused: bool = False,
        abandon_after: int | None = None,
        labels: Mapping[str, str] | None = None,
        auto_finalize: bool = False,
        carry_over: str = "",
        hidden: Sequence[str] | None = None,
        auto_reveal: bool = False,
        carry_over_again: bool = False,
    ) -> Tokens:
        """Start a fight, as `NewFight` describes. Text is never a path: for a file give a Path."""
        given = locals() | {"scenario": ""}
        new = convert({name: given[name] for name in NewFight.__struct_fields__}, NewFight)
        with self._using_store(writing=True):
            hosted, tokens = create_fight(
                self.store, self._uptime, scenario, new, self._key, self._context()
            )
        self._cache.add(hosted)
        self._wrote(hosted.name, hosted.version)
        return tokens

    def identify(self, fight: str, token: str, *, cached: bool = False) -> Who:
        """Whose token this is.

        `cached` saves a read, and may take one that another process revoked five seconds ago.
        """
        if cached and (who := self._cache.bearer(fight, token)):
            return who
        with self._reading(fight) as hosted:
            if who := hosted.seating.bearer(token):
                return who
        raise bad_token()

    def invite(self, fight: str, who: Who, seat: Seat | SeatFields | None = None) -> str:
        """A new token, which replaces any that `who` had.

        With `seat`, that seat is made or changed. A side that joined later needs only its name.
        """
        if isinstance(who, Role) and seat is not None:
            raise BadInput("a seat needs a name", "seat")
        who = who if isinstance(who, Role) else convert(who, Name, "who")
        holds = None if seat is None else convert(seat, Seat, "seat")

        def work(hosted: HostedFight) -> str:
            seating = hosted.seating
            if isinstance(who, str) and (holds or who not in seating.seats):
                seating = seating.with_seats(hosted.state, {who: holds or Seat(sides=(who,))})
            seating, tokens = seating.with_tokens([who])
            hosted.commit([], Note(seating=seating), hosted.deadline, self._now())
            return tokens[who]

        return self._change(fight, work)

    def seat(self, fight: str, seats: Mapping[str, Seat | SeatFields | None]) -> dict[str, str]:
        """Make or change seats, or remove them with None. What they name leaves any other seat.

        Returns a new token for each seat that is new, or that now holds other sides' combatants.
        """
        changes: dict[str, Seat | None] = convert(seats, SeatChanges, "seats")

        def work(hosted: HostedFight) -> dict[str, str]:
            seating, tokens = hosted.seating.reseated(hosted.state, changes)
            hosted.commit([], Note(seating=seating), hosted.deadline, self._now())
            return tokens

        return self._change(fight, work)

    def send(
        self, fight: str, who: Who, command: CommandSource, *, token: str | None = None
    ) -> Accepted:
        """Give a command: typed, a dict or JSON. It is durable when this returns.

        With a `token`, it lands only if that is still `who`'s, whichever process has replaced it.
        """

        def work(hosted: HostedFight) -> Accepted:
            require_token(hosted, who, token)
            return play.apply_command(hosted, who, read, self._context())

        began = time.perf_counter()
        try:
            read = read_command(command)
            accepted = self._change(fight, work)
        except Exception as error:
            self._metrics.command(time.perf_counter() - began, error)
            raise
        self._metrics.command(time.perf_counter() - began)
        return accepted

    def _may_batch(self) -> bool:
        """A batch does not call these methods, so there is none if a subclass overrides one."""
        store = self.store
        return (
            getattr(store._append, "__func__", None) is DatabaseStore._append
            and getattr(store.append, "__func__", None) is Store.append
            and getattr(self.send, "__func__", None) is Host.send
        )

    async def _send_in_batch(
        self, fight: str, who: Who, command: CommandSource, token: str | None
    ) -> Accepted | None:
        """As `send`, or None for a command that a batch declines."""

        def work(hosted: HostedFight) -> Accepted | None:
            if hosted.seating.bots:
                return None
            require_token(hosted, who, token)
            return play.apply_command(hosted, who, read_command(command), self._context())

        if not self._may_batch():
            return None
        began = time.perf_counter()
        answer = await self._batches.submit(fight, work)
        if isinstance(answer, Exception):
            self._metrics.command(time.perf_counter() - began, answer)
            with self._using_store(writing=True):
                raise copy(answer)  # the whole batch has the same one
        if answer:
            self._metrics.command(time.perf_counter() - began)
        return answer

    def check(self, fight: str, who: Who, command: CommandSource) -> Checked:
        """Raise Refused if this declaration would be. In a sealed fight, work out its seal."""
        read = read_command(command)
        with self._reading(fight) as hosted:
            return permissions.check_command(hosted, who, read)

    def preview(self, fight: str, who: Who, command: CommandSource) -> Preview:
        """Check a declaration, and work out its path, reach and area if everyone else holds."""
        read = read_command(command)
        with self._reading(fight) as hosted:
            declare = permissions.checked_declare(hosted, who, read)
            played, seen = copy(hosted.fight), known_to(hosted, who).state.copy()
        # One at a time, and on a copy, so that slow previews do not hold up their own fight.
        with hosted.preview_lock:
            return preview(played, declare.actor, declare.declaration, seen)

    def previews(self, fight: str, who: Who, actor: str, draw: bool = True) -> Previews:
        """Check and preview all that `actor` may declare, for a player who will not show which."""
        actor = convert(actor, Name, "actor")
        with self._reading(fight) as hosted:
            hosted.seating.require_holder(who, hosted.state, actor)
            played, seen = copy(hosted.fight), known_to(hosted, who).state.copy()
        with hosted.preview_lock:
            return previews(played, actor, seen, draw=draw)

    def view(self, fight: str, who: Who, after: int | None = 0, *, prompt: bool = False) -> View:
        """The fight as `who` may see it, with the events past line `after`, or with none.

        With `prompt`, it has what a client needs to protect its seat.
        """
        after = _position(after)
        with self._reading(fight) as hosted:
            if not _would_begin(hosted, who, prompt):
                return self._show(prompt)(hosted, who, after)
        self._stop_waiting(fight)
        with self._reading(fight) as hosted:
            return view_of(hosted, who, after)

    def _show(self, prompt: bool) -> Show:
        return partial(prompted_view, self._key, self._now) if prompt else view_of

    def _stop_waiting(self, fight: str) -> None:
        self._change(fight, lambda hosted: play.stop_waiting(hosted, self._context()))

    def menu(self, fight: str, who: Who, actor: str, weapon: str = "") -> Menu:
        """What `actor` may declare, with the weapon in its hand or another."""
        actor, weapon = convert(actor, Name, "actor"), convert(weapon, Word, "weapon")
        with self._reading(fight) as hosted:
            hosted.seating.require_holder(who, hosted.state, actor)
            return menu_for(known_to(hosted, who).state, actor, weapon)

    def export(self, fight: str, who: Who) -> list[bytes]:
        """The lines of the log that `who` may read. For the GM that is all of them."""
        with self._reading(fight) as hosted:
            return log_of(hosted, who)

    def receipt(self, fight: str, who: Who) -> Receipt:
        """The host's signature over what `export` gives."""
        return self._signed(fight, who)[1]

    def proof(self, fight: str, who: Who) -> list[bytes]:
        """What `export` gives, and its receipt as one more line. `audit` checks both."""
        return proof_of(*self._signed(fight, who))

    def _signed(self, fight: str, who: Who) -> tuple[list[bytes], Receipt]:
        with self._reading(fight) as hosted:
            lines, start = log_of(hosted, who), hosted.state.start
        if not self._key:
            raise Refused("no_receipt", 'to sign receipts, the host needs pip install ".[sign]"')
        if start.host_key != self._key.public:
            raise Refused("no_receipt", "this fight's log does not name this host's key")
        head = lines[-1][HASH].decode()
        return lines, self._key.sign(start.fight, len(lines), head, sides_of_copy(lines))

    def explain(self, fight: str, who: Who, line: int) -> Explanation:
        """Why a line of `who`'s views came out as it did. It holds no seed and no secret."""
        return explain(lines_to_explain(self, fight, who), line)

    def subscribe(
        self,
        fight: str,
        who: Who,
        after: int | None = 0,
        callback: Callable[[View], object] | None = None,
        *,
        prompt: bool = False,
    ) -> Subscription:
        """Follow a fight from line `after`, whichever process moves it on.

        Read the subscription, or give a `callback`, which is called on a thread of its own.
        """
        after = _position(after)
        with self._cache.holding(fight) as hosted:
            notifier = self._notifiers.of(fight)  # before reading, so that no change falls between
            hosted.refresh()
            hosted.seating.require_present(who)
            watcher = Watcher(hosted, who, self._cache, self._threads, self._show(prompt))
            begins = _would_begin(hosted, who, prompt)
        if begins:
            self._stop_waiting(fight)
        subscription = Subscription(watcher, after, notifier, self._stop)
        notifier.add(subscription, who if prompt else None)
        if callback is not None:
            call_back(subscription, callback)
        return subscription


class AsyncHost:
    """`Host`'s methods, to be awaited. A command that is cancelled may still land."""

    def __init__(self, host: Host) -> None:
        def awaitable(method: Callable[P, T]) -> Callable[P, Coroutine[Any, Any, T]]:
            is_of_a_fight = list(inspect.signature(method).parameters)[:1] == ["fight"]

            @wraps(method)
            async def call(*args: P.args, **kwargs: P.kwargs) -> T:
                fight = (args[0] if args else kwargs.get("fight")) if is_of_a_fight else None
                host._thinker.loop = asyncio.get_running_loop()
                return await host._threads.run(fight, partial(method, *args, **kwargs))

            return call

        self._send_in_batch = host._send_in_batch
        self._cache = host._cache
        self._identify = awaitable(host.identify)
        self.create = awaitable(host.create)
        self.fights = awaitable(host.fights)
        self.invite = awaitable(host.invite)
        self.seat = awaitable(host.seat)
        self._send = awaitable(host.send)
        self.check = awaitable(host.check)
        self.preview = awaitable(host.preview)
        self.previews = awaitable(host.previews)
        self.view = awaitable(host.view)
        self.menu = awaitable(host.menu)
        self.export = awaitable(host.export)
        self.receipt = awaitable(host.receipt)
        self.proof = awaitable(host.proof)
        self.explain = awaitable(host.explain)
        self.reveal = awaitable(host.reveal)
        self.subscribe = awaitable(host.subscribe)
        self.tick = awaitable(host.tick)
        self.finalize = awaitable(host.finalize)
        self.results = awaitable(host.results)
        self.label = awaitable(host.label)
        self.delete = awaitable(host.delete)
        self.delete_matching = awaitable(host.delete_matching)
        self.backup = awaitable(host.backup)
        self.health = awaitable(host.health)
        self.metrics = awaitable(host.metrics)

    async def send(
        self, fight: str, who: Who, command: CommandSource, *, token: str | None = None
    ) -> Accepted:
        accepted = isinstance(fight, str) and await self._send_in_batch(fight, who, command, token)
        return accepted or await self._send(fight, who, command, token=token)

    async def identify(self, fight: str, token: str, *, cached: bool = False) -> Who:
        who = self._cache.bearer(fight, token) if cached else None
        return who or await self._identify(fight, token)


def presumed_bearer(aio: AsyncHost, fight: str, token: str) -> Who | None:
    """Whose token this was when the fight was last read: enough for `send`, which checks it."""
    return aio._cache.bearer(fight, token, however_old=True)


def lines_to_explain(host: Host, fight: str, who: Who) -> list[bytes]:
    """For a server to explain in another process. No player may be sent these lines."""
    with host._reading(fight) as hosted:
        return log_to_explain(hosted, who)


def _would_begin(hosted: HostedFight, who: Who, prompt: bool) -> bool:
    """A view with no prompt begins a fight that waits for its seats: it could not say why."""
    return not prompt and who is not SPECTATOR and bool(waiting_for(hosted))


def _position(after: int | None) -> int | None:
    return None if after is None else convert(after, Whole, "after")
