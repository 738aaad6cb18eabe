"""Bots that may be slow, or `async`. Each thinks on its own thread, while its fight goes on."""

import asyncio
import threading
import time
from collections.abc import Awaitable, Hashable
from concurrent.futures import Future, wait
from inspect import isawaitable
from typing import Any, NamedTuple

from affray.engine.bots import Bot, BotView
from affray.engine.commands.requests import Request

QUICK_SECONDS = 0.1  # a bot that answers within this is stored with the command that led to it
LONGEST_SECONDS = 60  # after which it has failed
MOST_AT_ONCE = 64


class StillThinking(Exception):
    """The bot's answer is taken at a later tick."""


class _Thought(NamedTuple):
    request: int
    began: float
    answer: Future[Any]


class Thinker:
    """One for each host. `loop` is its application's, on which an `async` bot is awaited."""

    def __init__(self) -> None:
        self.loop: asyncio.AbstractEventLoop | None = None
        self._lock = threading.Lock()
        self._thoughts: dict[Hashable, _Thought] = {}
        self._slow: set[int] = set()  # the `id` of each bot whose last answer was not quick

    def patient(self, bot: Bot, fight: Hashable) -> Bot:
        """The same bot, but it raises StillThinking in place of taking long."""

        def ask(view: BotView, request: Request) -> Any:
            key = fight, request.actor
            thought = self._thoughts.get(key)
            if not thought or thought.request != request.id:
                thought = self._begin(key, bot, view, request)
                if id(bot) not in self._slow and not wait([thought.answer], QUICK_SECONDS).done:
                    self._slow.add(id(bot))
            if not (thought.answer.done() or _is_overdue(thought)):
                raise StillThinking
            with self._lock:
                self._thoughts.pop(key, None)
            return thought.answer.result(timeout=0)

        return ask

    def _begin(self, key: Hashable, bot: Bot, view: BotView, request: Request) -> _Thought:
        with self._lock:
            # Nobody comes back for the answer in a fight that has ended or been deleted.
            kept = {k: one for k, one in self._thoughts.items() if not _is_overdue(one, 2)}
            if sum(not one.answer.done() for one in kept.values()) >= MOST_AT_ONCE:
                raise StillThinking
            kept[key] = thought = _Thought(request.id, time.monotonic(), Future())
            self._thoughts = kept
        arguments = thought, bot, view.detached(), request
        threading.Thread(None, self._think, "affray-bot", arguments, daemon=True).start()
        return thought

    def _think(self, thought: _Thought, bot: Bot, view: BotView, request: Request) -> None:
        try:
            answer: object = bot(view, request)
            if isawaitable(answer) and self.loop and self.loop.is_running():
                answer = asyncio.run_coroutine_threadsafe(_awaited(answer), self.loop).result()
            elif isawaitable(answer):
                answer = asyncio.run(_awaited(answer))
        except Exception as error:
            thought.answer.set_exception(error)
        except BaseException as error:  # a cancellation or an exit must not stop the host
            thought.answer.set_exception(RuntimeError(f"the bot was stopped by {error!r}"))
        else:
            if time.monotonic() < thought.began + QUICK_SECONDS:
                self._slow.discard(id(bot))
            thought.answer.set_result(answer)


def _is_overdue(thought: _Thought, times: int = 1) -> bool:
    return time.monotonic() > thought.began + times * LONGEST_SECONDS


async def _awaited(answer: Awaitable[object]) -> object:
    return await asyncio.wait_for(answer, LONGEST_SECONDS)
