"""How much one client may ask of a server."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from math import ceil
from time import monotonic

from msgspec import Struct

from affray.events.errors import BadInput, quoted
from affray.server.errors import TooFast

BURST_SECONDS = 5
MAX_CLIENTS = 50_000


class Limits(Struct, frozen=True, kw_only=True):
    """`body` is in bytes. `rate` is requests a second, for each token and for each address that
    shows none; 0 lifts it. `streams` are those open in all, and `streams_each` those of one client.
    `workers` are the processes that make explanations and pages; with 0, one thread does.
    """

    body: int = 1 << 20
    rate: float = 50
    streams: int = 8_000
    streams_each: int = 100
    workers: int = 2

    def __post_init__(self) -> None:
        for name in self.__struct_fields__:
            value = getattr(self, name)
            if not isinstance(value, int | float) or not 0 <= value < float("inf"):
                raise BadInput(f"{quoted(value)} is not a number from 0 up", name)


class Throttle:
    """A token bucket for each client. The longest idle is forgotten first, so memory is bounded."""

    def __init__(self, rate: float, clock: Callable[[], float] = monotonic) -> None:
        self._cost = 1 / rate if rate else 0.0
        self._clock = clock
        self._full_at: OrderedDict[Hashable, float] = OrderedDict()

    def __contains__(self, client: Hashable) -> bool:
        return client in self._full_at

    def check(self, client: Hashable) -> None:
        """Raise TooFast if the client has nothing left to spend."""
        debt = self._full_at.get(client, 0.0) - self._clock()
        if debt >= BURST_SECONDS:
            raise TooFast(retry_after=max(1, ceil(debt - BURST_SECONDS)))

    def charge(self, client: Hashable, requests: int = 1) -> None:
        self.check(client)
        since = max(self._full_at.pop(client, 0.0), self._clock())
        self._full_at[client] = since + requests * self._cost
        if len(self._full_at) > MAX_CLIENTS:
            self._full_at.popitem(last=False)
