"""The host: many fights in one store, for any number of threads."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Self, TypeVar

from affray.engine.requests import Menu, menu_for
from affray.events.codec import HASH
from affray.events.errors import BadInput, MissingExtra, Refused
from affray.events.files import StrPath
from affray.events.lenient import convert
from affray.events.limits import Name, Whole, Word
from affray.events.receipts import HostKey, Receipt
from affray.events.stores import DEFAULT_STORE, Listing, Store, open_store
from affray.hosting import play
from affray.hosting.aio import AsyncHost
from affray.hosting.answers import Accepted, Checked, Tokens, View
from affray.hosting.commands import CommandSource, NewFight, Seat, read_command
from affray.hosting.creating import create_fight
from affray.hosting.hosted import HostedFight, Note
from affray.hosting.seating import Role, Who, key_of
from affray.hosting.shelf import Shelf
from affray.hosting.subscriptions import Bells, Subscription, call_back
from affray.hosting.timer import Timer
from affray.hosting.views import log_of, view_of
from affray.replays.fight import DiceMode
from affray.scenarios import ScenarioSource

T = TypeVar("T")

THREADS = 64


def system_clock() -> int:
    return time.time_ns() // 1_000_000


class Host:
    """Hosts fights in a store, which other hosts may share. `aio` has the same for asyncio.

    `who` is a seat's name, `GM` or `SPECTATOR`, and is taken on trust: `identify` reads a token.
    `key` signs receipts, in place of one kept in the store. `clock` gives milliseconds. With
    `timer`, a thread calls `tick`. At most `cache` fights are held in memory.
    """

    def __init__(
        self,
        store: Store | StrPath = DEFAULT_STORE,
        *,
        key: HostKey | None = None,
        clock: Callable[[], int] | None = None,
        timer: bool = True,
        cache: int = 2000,
    ) -> None:
        cache = convert(cache, Whole, "cache")
        if not isinstance(key, HostKey | None):
            raise BadInput("give a HostKey, such as `HostKey.load(path)`", "key")
        if not (clock is None or callable(clock)):
            raise BadInput("give a function that returns milliseconds", "clock")
        self.store = store if isinstance(store, Store) else open_store(store)
        self._owns_store = self.store is not store
        self._given_key = key
        self._clock = clock or system_clock
        self._shelf = Shelf(self.store, cache)
        self._stop = threading.Event()
        self._bells = Bells(self.store, self._stop)
        self._pool = ThreadPoolExecutor(THREADS, "affray")
        self.aio = AsyncHost(self, self._shelf, self._pool)
        self._timer = Timer(self.store, self._hurry, self._stop)
        if timer:
            self._timer.start(self._now)

    def __repr__(self) -> str:
        return f"<Host of {self.store.name}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """End subscriptions, finish the commands in hand, and close a store opened by URL."""
        self._stop.set()
        self._bells.close()
        self._timer.join()
        self._pool.shutdown()
        if self._owns_store:
            self.store.close()

    @cached_property
    def _key(self) -> HostKey | None:
        with suppress(MissingExtra):
            return self._given_key or HostKey.derive(self.store.keep("host key", os.urandom(32)))
        return None

    def _now(self) -> int:
        return int(self._clock())

    @contextmanager
    def _reading(self, fight: str) -> Iterator[HostedFight]:
        with self._shelf.holding(fight) as hosted:
            hosted.refresh()
            yield hosted

    def _change(self, fight: str, work: Callable[[HostedFight], T], *, fresh: bool = False) -> T:
        with self._shelf.holding(fight) as hosted:
            result = hosted.change(lambda: work(hosted), fresh=fresh)
            version = hosted.version
        self._bells.ring(fight, version)
        return result

    def create(
        self,
        scenario: ScenarioSource,
        *,
        fight: str = "",
        dice: DiceMode = "committed",
        seed: str | int | None = None,
        sealed: bool = False,
        seats: Mapping[str, Seat] | None = None,
        bots: Mapping[str, str] | None = None,
        time_limit: int | None = None,
    ) -> Tokens:
        """Start a fight, as `NewFight` describes. Text is never a path: for a file give a Path."""
        options = {"fight": fight, "dice": dice, "seed": seed, "sealed": sealed, "seats": seats}
        new = convert(options | {"scenario": "", "bots": bots, "time_limit": time_limit}, NewFight)
        hosted, tokens = create_fight(self.store, scenario, new, self._key, self._now())
        self._shelf.add(hosted)
        return tokens

    def fights(self, after: str = "", limit: int = 100) -> list[Listing]:
        """A page of fights in order of id, from the first past `after`."""
        after = convert(after, Word, "after").partition("\0")[0]  # PostgreSQL's text has no NUL
        return self.store.fights(after, convert(limit, Whole, "limit"))

    def identify(self, fight: str, token: str, *, cached: bool = False) -> Who:
        """Whose token this is.

        `cached` saves a read, and may take one that another process revoked five seconds ago.
        """
        if cached and (who := self._shelf.bearer(fight, token)):
            return who
        with self._reading(fight) as hosted:
            if who := hosted.seating.bearer(token):
                return who
        raise _bad_token()

    def invite(self, fight: str, who: Who, seat: Seat | None = None) -> str:
        """A new token, which replaces any that `who` had.

        With `seat`, that seat is made or changed. A side that joined later needs only its name.
        """
        if isinstance(who, Role) and seat is not None:
            raise BadInput("a seat needs a name", "seat")
        who = who if isinstance(who, Role) else convert(who, Name, "who")
        seat = None if seat is None else convert(seat, Seat, "seat")

        def work(hosted: HostedFight) -> str:
            seating = hosted.seating
            if isinstance(who, str) and (seat or who not in seating.seats):
                seating = seating.with_seats(hosted.state, {who: seat or Seat(sides=(who,))})
            seating, tokens = seating.with_tokens([who])
            hosted.commit([], Note(seating=seating), hosted.deadline)
            return tokens[who]

        return self._change(fight, work)

    def send(
        self, fight: str, who: Who, command: CommandSource, *, token: str | None = None
    ) -> Accepted:
        """Give a command: typed, a dict or JSON. It is durable when this returns.

        With a `token`, it lands only if that is still `who`'s, whichever process has replaced it.
        """
        read = read_command(command)

        def work(hosted: HostedFight) -> Accepted:
            if token is not None and not hosted.seating.is_token_of(who, token):
                raise _bad_token()
            return play.obey(hosted, who, read, self._now())

        return self._change(fight, work)

    def check(self, fight: str, who: Who, command: CommandSource) -> Checked:
        """Raise Refused if this declaration would be. In a sealed fight, work out its seal."""
        read = read_command(command)
        with self._reading(fight) as hosted:
            return play.rehearse(hosted, who, read)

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
        with self._shelf.holding(fight) as hosted:
            bell = self._bells.of(fight)  # before reading, so that no change falls between
            hosted.refresh()
            hosted.seating.require_present(who)
            token = hosted.seating.tokens.get(key_of(who))

        def look(position: int | None, version: int) -> tuple[View, int]:
            with self._shelf.holding(fight) as hosted:
                if hosted.version < max(version, 1):
                    hosted.refresh()
                if hosted.seating.tokens.get(key_of(who)) != token:
                    raise Refused("bad_token", "this viewer's token has been replaced")
                return view_of(hosted, who, position), max(hosted.version, version)

        subscription = Subscription(look, after, bell, self._stop, self._pool)
        if callback is not None:
            call_back(subscription, callback)
        return subscription

    def tick(self, now: int | None = None) -> list[str]:
        """Have every late seat take its default, as of `now`. Returns the fights moved on."""
        when = self._now() if now is None else convert(now, Whole, "now")
        return self._timer.tick(when)

    def _hurry(self, fight: str, now: int) -> bool:
        # Another process may have set this deadline.
        return self._change(fight, lambda hosted: play.meet_deadline(hosted, now), fresh=True)


def _bad_token() -> Refused:
    return Refused("bad_token", "this is not a token of this fight")


def _position(after: int | None) -> int | None:
    return None if after is None else convert(after, Whole, "after")
