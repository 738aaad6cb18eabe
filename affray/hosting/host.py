"""The host: many fights in one store, for any number of threads."""

import asyncio
import math
import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from copy import copy
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self, TypeVar

from msgspec.structs import replace

from affray.engine.bots import Bot, bot_names
from affray.engine.requests import Menu, menu_for
from affray.events.codec import HASH
from affray.events.errors import BadInput, MissingExtra, Refused
from affray.events.files import StrPath
from affray.events.lenient import convert
from affray.events.limits import Name, Text, Whole, Word
from affray.events.receipts import HostKey, Receipt
from affray.events.stores import (
    DEFAULT_STORE,
    Filter,
    Listing,
    ManagedStore,
    Store,
    StoreUnavailable,
    open_store,
)
from affray.events.stores.base import DELETED, FIGHT_ID, managed, unknown_fight
from affray.events.stores.database import DatabaseStore
from affray.events.stores.forking import ForkAware, follow_forks
from affray.events.stores.listings import FightLabels
from affray.hosting import backups, play
from affray.hosting.aio import AsyncHost, Threads
from affray.hosting.answers import Accepted, Checked, Finalized, Tokens, View
from affray.hosting.batching import Batches
from affray.hosting.bots import Turn
from affray.hosting.cache import FightCache
from affray.hosting.commands import (
    BotCommand,
    CommandSource,
    CorrectCommand,
    GMCommand,
    NewFight,
    RuleCommand,
    Seat,
    SeatFields,
    read_command,
)
from affray.hosting.creating import create_fight
from affray.hosting.hosted import HostedFight
from affray.hosting.metrics import Metrics
from affray.hosting.notes import Note
from affray.hosting.previews import Preview, preview
from affray.hosting.results import Result, Tombstone, decode_result
from affray.hosting.seating import GM, Role, Who, key_of
from affray.hosting.subscriptions import Notifiers, Subscription, call_back
from affray.hosting.timer import Timer
from affray.hosting.views import log_of, view_of
from affray.replays.fight import DiceMode
from affray.scenarios import ScenarioSource

if TYPE_CHECKING:
    from prometheus_client import CollectorRegistry

T = TypeVar("T")

THREADS = 64
SMALL_COMMAND_BYTES = 8 << 10
SMALL_VIEW_EVENTS = 100
_MAY_BE_SLOW = GMCommand, BotCommand, CorrectCommand, RuleCommand
SWEEP_SECONDS = 2  # between looks for cached fights that have been deleted
UNHEALTHY_SECONDS = 5  # after a write has failed, unless another succeeds


def system_clock() -> int:
    return time.time_ns() // 1_000_000


class Host(ForkAware):
    """Hosts fights in a store, which other hosts may share. `aio` has the same for asyncio.

    `who` is a seat's name, `GM` or `SPECTATOR`, and is taken on trust: `identify` reads a token.
    `key` signs receipts, in place of one kept in the store. `clock` gives milliseconds. With
    `timer`, a thread calls `tick`. At most `cache` fights are held in memory. `bots` are
    your own, by the names that fights may ask for.
    """

    def __init__(
        self,
        store: Store | StrPath = DEFAULT_STORE,
        *,
        key: HostKey | None = None,
        clock: Callable[[], int] | None = None,
        timer: bool = True,
        cache: int = 2000,
        bots: Mapping[str, Bot] | None = None,
    ) -> None:
        cache = convert(cache, Whole, "cache")
        if not isinstance(key, HostKey | None):
            raise BadInput("give a HostKey, such as `HostKey.load(path)`", "key")
        if not (clock is None or callable(clock)):
            raise BadInput("give a function that returns milliseconds", "clock")
        self._own_bots = _checked_bots(bots)
        self.store = store if isinstance(store, Store) else open_store(store)
        self._owns_store = self.store is not store
        self._given_key = key
        self._clock = clock or system_clock
        self._cache_size, self._is_timed = cache, timer
        self._forked = False
        self._start()
        follow_forks(self)

    def _start(self) -> None:
        """Make all that has a thread or a lock."""
        self._cache = FightCache(self.store, self._cache_size)
        self._stop = threading.Event()
        self._notifiers = Notifiers(self.store, self._stop)
        self._pool = ThreadPoolExecutor(THREADS, "affray")
        self._failed_write: tuple[float, str] | None = None
        self._is_down = False
        self._swept = time.monotonic()
        self._metrics = Metrics(
            {
                "affray_open_fights": ("Stored fights that have not ended.", self._count_ongoing),
                "affray_cached_fights": ("Fights in memory.", lambda: len(self._cache.names())),
                "affray_streams": ("Open subscriptions.", self._notifiers.count),
            }
        )
        self._threads = Threads(self._pool)
        self._batches = Batches(self.store, self._cache, self._wrote)
        self.aio = AsyncHost(self, self._cache, self._threads, self._send_in_batch)
        self._timer = Timer(self.store, self._advance, self._stop)
        if self._is_timed:
            self._timer.start(self._now, self._drop_deleted)

    def _after_fork_in_child(self) -> None:
        if not self._stop.is_set():
            self._forked, aio = True, self.aio
            self._start()
            vars(aio).update(vars(self.aio))  # for whoever kept it

    def __repr__(self) -> str:
        return f"<Host of {self.store.name}>"

    def __enter__(self) -> Self:
        if self._forked:
            self.store.versions([])  # a store that cannot cross a fork stops a worker as it starts
        return self

    async def __aenter__(self) -> Self:
        return self.__enter__()

    async def __aexit__(self, *error: object) -> None:
        await asyncio.to_thread(self.close)

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """End subscriptions, finish the commands in hand, and close a store opened by URL."""
        self._stop.set()
        self._notifiers.close()
        self._timer.join()
        self._batches.close()
        self._pool.shutdown()
        if self._owns_store:
            self.store.close()

    @cached_property
    def _key(self) -> HostKey | None:
        with suppress(MissingExtra):
            return self._given_key or HostKey.derive(
                self.store.keep(backups.HOST_KEY, os.urandom(32))
            )
        return None

    def _now(self) -> int:
        return int(self._clock())

    def bot_names(self) -> list[str]:
        """The bots that its fights may ask for."""
        return list(dict.fromkeys([*bot_names(), *self._own_bots]))

    def _turn(self) -> Turn:
        return Turn(self._now(), self._own_bots)

    @contextmanager
    def _using_store(self, *, writing: bool = False) -> Iterator[None]:
        try:
            yield
        except StoreUnavailable as error:
            self._metrics.store_error()
            if writing:
                self._failed_write = time.monotonic(), str(error)
            raise

    @contextmanager
    def _reading(self, fight: str) -> Iterator[HostedFight]:
        with self._using_store(), self._cache.holding(fight) as hosted:
            hosted.refresh()
            yield hosted

    def _change(self, fight: str, work: Callable[[HostedFight], T], *, fresh: bool = False) -> T:
        with self._using_store(writing=True), self._cache.holding(fight) as hosted:
            before = hosted.version
            result = hosted.change(lambda: work(hosted), fresh=fresh)
            version = hosted.version
        if version != before:
            self._wrote(fight, version)
        return result

    def _wrote(self, fight: str, version: int) -> None:
        self._failed_write = None
        self._notifiers.notify(fight, version)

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
    ) -> Tokens:
        """Start a fight, as `NewFight` describes. Text is never a path: for a file give a Path."""
        given = locals() | {"scenario": ""}
        new = convert({name: given[name] for name in NewFight.__struct_fields__}, NewFight)
        with self._using_store(writing=True):
            hosted, tokens = create_fight(self.store, scenario, new, self._key, self._turn())
        self._cache.add(hosted)
        self._wrote(hosted.name, hosted.version)
        return tokens

    def fights(self, after: str = "", limit: int = 100, **filters: Any) -> list[Listing]:
        """A page of fights in order of id, from the first past `after`.

        `filters` are the fields of `Filter`, as in `labels={"account": "ann"}, final=True`.
        """
        after = convert(after, Word, "after").partition("\0")[0]  # PostgreSQL's text has no NUL
        limit, wanted = convert(limit, Whole, "limit"), convert(filters, Filter)
        with self._using_store():
            if wanted == Filter():
                return self.store.fights(after, limit)
            return managed(self.store, "filtering fights").find(wanted, after, limit)

    def label(self, fight: str, labels: Mapping[str, str | None]) -> dict[str, str]:
        """Set some private labels, or with None remove them. Returns all that the fight has."""
        managed(self.store, "labelling")
        changes = convert(labels, dict[Name, Text | None], "labels")

        def work(hosted: HostedFight) -> dict[str, str]:
            kept = {k: v for k, v in (hosted.settings.labels | changes).items() if v is not None}
            settings = replace(hosted.settings, labels=convert(kept, FightLabels, "labels"))
            hosted.commit([], Note(settings), hosted.deadline, self._now())
            return kept

        return self._change(fight, work)

    def finalize(self, fight: str, *, token: str | None = None) -> Finalized:
        """Make an ended fight final, and add it to `results`. Doing so again changes nothing.

        With a `token`, it is done only if that is still the GM's.
        """

        def work(hosted: HostedFight) -> Finalized:
            _require_token(hosted, GM, token)
            return play.finalize(hosted, self._now())

        return self._change(fight, work)

    def results(self, after: int = 0, limit: int = 100) -> list[Result | Tombstone]:
        """The final fights past a cursor, in the order in which they became so."""
        after, limit = convert(after, Whole, "after"), convert(limit, Whole, "limit")
        with self._using_store():
            items = managed(self.store, "the feed of results").results(after, limit)
        return list(map(decode_result, items))

    def delete(self, fight: str, *, export: StrPath | None = None) -> None:
        """Erase a fight for good, once it is written to the folder `export`, if that is given."""
        store = managed(self.store, "deleting")
        is_id = isinstance(fight, str) and FIGHT_ID.fullmatch(fight)
        with self._using_store(writing=True):
            if not (is_id and backups.delete_fight(store, fight, export)):
                raise unknown_fight(fight)
        self._forget(fight)

    def delete_matching(self, *, export: StrPath | None = None, **filters: Any) -> list[str]:
        """As `delete`, for each fight that `fights` would find. Returns their ids."""
        store, deleted = managed(self.store, "deleting"), []
        with self._using_store(writing=True):
            for fight in backups.delete_matching(store, convert(filters, Filter), export):
                self._forget(fight)
                deleted.append(fight)
        return deleted

    def _forget(self, fight: str) -> None:
        self._cache.drop(fight)
        self._notifiers.notify(fight, DELETED)

    def _drop_deleted(self) -> None:
        """Another process's erasure reaches this one's memory, even if nobody asks for it."""
        if isinstance(self.store, ManagedStore) and time.monotonic() > self._swept + SWEEP_SECONDS:
            self._swept = time.monotonic()
            for fight in self.store.deleted(self._cache.names()):
                self._forget(fight)

    def backup(self, path: StrPath, *, overwrite: bool = False) -> None:
        """Copy the whole store into a new SQLite file, while its fights go on."""
        with self._using_store():
            backups.back_up(managed(self.store, "a backup"), path, overwrite=overwrite)

    def health(self) -> None:
        """Raise StoreUnavailable unless the store can be read and written."""
        was_down, self._is_down = self._is_down, True
        with self._using_store():
            self.store.fights(limit=1)
            if isinstance(self.store, ManagedStore):
                self.store.probe()
        self._is_down = False
        if was_down:  # the outage that failed the probe is over
            self._failed_write = None
        # A disk that is nearly full may take the probe, and not a command.
        if (failed := self._failed_write) and time.monotonic() < failed[0] + UNHEALTHY_SECONDS:
            raise StoreUnavailable(failed[1])

    @property
    def registry(self) -> "CollectorRegistry":
        """This host's own Prometheus registry. It needs the `metrics` extra."""
        return self._metrics.registry

    def metrics(self) -> str:
        """What `registry` holds, as Prometheus reads it."""
        return self._metrics.text()

    def _count_ongoing(self) -> float:
        return self.store.count_ongoing() if isinstance(self.store, ManagedStore) else math.nan

    def identify(self, fight: str, token: str, *, cached: bool = False) -> Who:
        """Whose token this is.

        `cached` saves a read, and may take one that another process revoked five seconds ago.
        """
        if cached and (who := self._cache.bearer(fight, token)):
            return who
        with self._reading(fight) as hosted:
            if who := hosted.seating.bearer(token):
                return who
        raise _bad_token()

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

    def send(
        self, fight: str, who: Who, command: CommandSource, *, token: str | None = None
    ) -> Accepted:
        """Give a command: typed, a dict or JSON. It is durable when this returns.

        With a `token`, it lands only if that is still `who`'s, whichever process has replaced it.
        """

        def work(hosted: HostedFight) -> Accepted:
            _require_token(hosted, who, token)
            return play.apply_command(hosted, who, read, self._turn())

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
        """A batch goes past these methods, so there is none if a subclass has replaced one."""
        store = self.store
        return (
            getattr(store._append, "__func__", None) is DatabaseStore._append
            and getattr(store.append, "__func__", None) is Store.append
            and getattr(self.send, "__func__", None) is Host.send
        )

    async def _send_in_batch(
        self, fight: str, who: Who, command: CommandSource, token: str | None
    ) -> Accepted | None:
        """As `send`, or None for a command that is not sure to be quick and simple."""

        def work(hosted: HostedFight) -> Accepted | None:
            if hosted.seating.bots or isinstance(read := read_command(command), _MAY_BE_SLOW):
                return None
            _require_token(hosted, who, token)
            return play.apply_command(hosted, who, read, self._turn())

        is_long = isinstance(command, bytes | str) and len(command) > SMALL_COMMAND_BYTES
        if is_long or not self._may_batch():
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
            return play.check_command(hosted, who, read)

    def preview(self, fight: str, who: Who, command: CommandSource) -> Preview:
        """Check a declaration, and work out its path, reach and area as all now stand."""
        read = read_command(command)
        with self._reading(fight) as hosted:
            declare = play.checked_declare(hosted, who, read)
            return preview(hosted.state, declare.actor, declare.declaration)

    def view(self, fight: str, who: Who, after: int | None = 0) -> View:
        """The fight as `who` may see it, with the events past line `after`, or with none."""
        after = _position(after)
        with self._reading(fight) as hosted:
            return view_of(hosted, who, after)

    def menu(self, fight: str, who: Who, actor: str, weapon: str = "") -> Menu:
        """What `actor` may declare, with the weapon in its hand or another."""
        actor, weapon = convert(actor, Name, "actor"), convert(weapon, Word, "weapon")
        with self._reading(fight) as hosted:
            hosted.seating.require_holder(who, hosted.state, actor)
            return menu_for(hosted.state, actor, weapon)

    def export(self, fight: str, who: Who) -> list[bytes]:
        """The lines of the log that `who` may read. For the GM that is all of them."""
        with self._reading(fight) as hosted:
            return log_of(hosted, who)

    def receipt(self, fight: str, who: Who) -> Receipt:
        """The host's signature over what `export` gives."""
        with self._reading(fight) as hosted:
            lines, start = log_of(hosted, who), hosted.state.start
        if not self._key:
            raise Refused("no_receipt", 'to sign receipts, the host needs pip install ".[sign]"')
        if start.host_key != self._key.public:
            raise Refused("no_receipt", "this fight's log does not name this host's key")
        return self._key.sign(start.fight, len(lines), lines[-1][HASH].decode())

    def subscribe(
        self,
        fight: str,
        who: Who,
        after: int | None = 0,
        callback: Callable[[View], object] | None = None,
    ) -> Subscription:
        """Follow a fight from line `after`, whichever process moves it on.

        Read the subscription, or give a `callback`, which is called on a thread of its own.
        """
        after = _position(after)
        with self._cache.holding(fight) as hosted:
            notifier = self._notifiers.of(fight)  # before reading, so that no change falls between
            hosted.refresh()
            hosted.seating.require_present(who)
            token = hosted.seating.tokens.get(key_of(who))

        def see(hosted: HostedFight, position: int | None, version: int) -> tuple[View, int]:
            if hosted.seating.tokens.get(key_of(who)) != token:
                raise Refused("bad_token", "this viewer's token has been replaced")
            return view_of(hosted, who, position), max(hosted.version, version)

        def look(position: int | None, version: int) -> tuple[View, int]:
            with self._cache.holding(fight) as hosted:
                if hosted.version < max(version, 1):
                    hosted.refresh()
                return see(hosted, position, version)

        async def look_soon(position: int | None, version: int) -> tuple[View, int]:
            """A small view costs less to make here than to hand to a thread."""
            if position and (hosted := self._cache.take_if_small(fight)):
                try:
                    unread = len(hosted.lines) - position
                    if hosted.version >= version and unread <= SMALL_VIEW_EVENTS:
                        return see(hosted, position, version)
                finally:
                    hosted.lock.release()
            return await self._threads.run(fight, partial(look, position, version))

        subscription = Subscription(look, look_soon, after, notifier, self._stop)
        self._notifiers.add(subscription)
        if callback is not None:
            call_back(subscription, callback)
        return subscription

    def tick(self, now: int | None = None) -> list[str]:
        """Have every late seat take its default, as of `now`. Returns the fights moved on."""
        when = self._now() if now is None else convert(now, Whole, "now")
        return self._timer.tick(when)

    def _advance(self, fight: str, now: int, seconds: float) -> bool:
        def work(hosted: HostedFight) -> bool:
            deadline = hosted.deadline
            moved = play.advance(hosted, Turn(now, self._own_bots, seconds))
            if moved and deadline:
                self._metrics.deadline(now - deadline)
            return moved

        try:
            return self._change(
                fight, work, fresh=True
            )  # another process may have set its deadline
        except Refused as refusal:
            if refusal.code != "unknown_fight":  # deleted since it was found due
                raise
            return False


def _checked_bots(bots: Mapping[str, Bot] | None) -> dict[str, Bot]:
    named = convert(bots or {}, dict[Name, Any], "bots")
    if not all(map(callable, named.values())):
        raise BadInput('give each bot a name, as in {"coward": coward}', "bots")
    return named


def _require_token(hosted: HostedFight, who: Who, token: str | None) -> None:
    if token is not None and not hosted.seating.is_token_of(who, token):
        raise _bad_token()


def _bad_token() -> Refused:
    return Refused("bad_token", "this is not a token of this fight")


def _position(after: int | None) -> int | None:
    return None if after is None else convert(after, Whole, "after")
