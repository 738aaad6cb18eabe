"""Answers that read a whole log: explanations and replay pages. None may hold up another fight."""

import asyncio
from collections import OrderedDict
from threading import Lock
from weakref import WeakValueDictionary

from affray.events.errors import Refused
from affray.hosting import SPECTATOR, Host, Who
from affray.hosting.host import lines_to_explain
from affray.server import worker as tasks
from affray.server.turns import Turns
from affray.server.worker import ProcessWorker, Worker

MAX_PAGES_EACH = 3
MAX_PAGE_BYTES = 256 << 20
MAX_EXPLANATION_BYTES = 4 << 20


class Page:
    """All who download one version of a fight's page share this, and it goes with the last."""

    def __init__(self, html: bytes) -> None:
        self.html = html


class Reads:
    """A read holds nothing while it waits: it takes its log from the host when its turn comes.

    An answer is remembered by the last line that it was made from, whose hash stands for them all.
    """

    def __init__(self, host: Host, workers: int) -> None:
        self._host = host
        self._turns = Turns(workers, ProcessWorker) if workers else Turns(1, Worker)
        self._lock = Lock()
        self._pages: WeakValueDictionary[tuple[str, bytes], Page] = WeakValueDictionary()
        self._explanations: OrderedDict[tuple[bytes, int], bytes] = OrderedDict()
        self._explanation_bytes = 0

    def refuse_waiting(self) -> None:
        self._turns.refuse_waiting()

    def forget(self) -> None:
        """Drop every remembered explanation, since some may be of a fight that is deleted."""
        with self._lock:
            self._explanations.clear()
            self._explanation_bytes = 0

    async def explanation(self, fight: str, who: Who, line: int) -> bytes:
        """As JSON."""

        def job(worker: Worker) -> bytes:
            lines = lines_to_explain(self._host, fight, who)
            if not (found := self._explanations.get(key := (lines[-1], line))):
                self._remember(key, found := worker.run(tasks.explanation, lines, line))
            return found

        return await asyncio.wrap_future(self._turns.submit(fight, job))

    def _remember(self, key: tuple[bytes, int], explanation: bytes) -> None:
        with self._lock:
            self._explanations[key] = explanation
            self._explanation_bytes += len(key[0]) + len(explanation)
            while self._explanation_bytes > MAX_EXPLANATION_BYTES and self._explanations:
                (last, _), oldest = self._explanations.popitem(last=False)
                self._explanation_bytes -= len(last) + len(oldest)

    async def page(self, fight: str) -> Page:
        """Of the public log."""

        def job(worker: Worker) -> Page:
            lines = self._host.export(fight, SPECTATOR)
            if not (page := self._pages.get(key := (fight, lines[-1]))):
                self._require_room(fight)
                page = Page(worker.run(tasks.page, lines))
                with self._lock:
                    self._pages[key] = page
            return page

        return await asyncio.wrap_future(self._turns.submit(fight, job))

    def _require_room(self, fight: str) -> None:
        with self._lock:
            held = [(of, len(page.html)) for (of, _), page in self._pages.items()]
        if sum(of == fight for of, _ in held) >= MAX_PAGES_EACH:
            raise Refused("busy", "this fight's earlier pages are still being sent; try again")
        if sum(size for _, size in held) >= MAX_PAGE_BYTES:
            raise Refused("busy", "the server is sending all the pages that it may; try again")
