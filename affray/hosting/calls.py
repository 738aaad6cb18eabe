"""A host's methods as JSON calls, for a program that runs Affray beside itself.

That program is the operator, and needs no token. A call that it makes for a player carries that
player's.
"""

import asyncio
import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from msgspec.structs import asdict

from affray.events.errors import AffrayError, BadInput, quoted, suggest
from affray.events.lenient import convert
from affray.events.limits import Name, Text, Whole, Word
from affray.events.nesting import check_nesting
from affray.events.record import Record
from affray.events.stores import Filter, StoreUnavailable
from affray.hosting.answers import Problem
from affray.hosting.commands import Invitation, NewFight, SeatChanges, parse_json
from affray.hosting.host import Host
from affray.hosting.subscriptions import RETRY_SECONDS, Subscription

logger = logging.getLogger("affray")

Ref = str | int | None


class _Page(Filter, frozen=True):
    after: Word = ""
    limit: Whole = 100


class _Invitation(Invitation, frozen=True):
    fight: Name


class _Reseating(Record, frozen=True):
    fight: Name
    seats: SeatChanges


class _Cursor(Record, frozen=True):
    after: Whole = 0
    limit: Whole = 100


class _Labelling(Record, frozen=True):
    fight: Name
    labels: dict[Name, Text | None]


class _Finalizing(Record, frozen=True):
    fight: Name
    token: Name | None = None


class _Deletion(Record, frozen=True):
    fight: Name
    export: Text | None = None


class _Purge(Filter, frozen=True):
    export: Text | None = None


class _Backup(Record, frozen=True):
    path: Text
    overwrite: bool = False


class _Caller(Record, frozen=True):
    fight: Name
    token: Name


class _Command(_Caller, frozen=True):
    command: dict[str, Any]


class _Look(_Caller, frozen=True):
    after: Whole = 0
    prompt: bool = False


class _Line(_Caller, frozen=True):
    line: Whole


class _Menu(_Caller, frozen=True):
    actor: Name
    weapon: Word = ""


# Each is the host's method of that name, given the call's fields. A `_Caller`'s token says `who`.
OPS: dict[str, type[Record]] = {
    "create": NewFight,
    "fights": _Page,
    "seat": _Reseating,
    "label": _Labelling,
    "finalize": _Finalizing,
    "reveal": _Finalizing,
    "results": _Cursor,
    "delete": _Deletion,
    "delete_matching": _Purge,
    "backup": _Backup,
    "health": Record,
    "metrics": Record,
    "invite": _Invitation,
    "send": _Command,
    "check": _Command,
    "view": _Look,
    "menu": _Menu,
    "export": _Caller,
    "receipt": _Caller,
    "proof": _Caller,
    "explain": _Line,
    "subscribe": _Look,
    "unsubscribe": Record,
}


class Calls:
    """Answers calls in order. All subscriptions `write` from one other thread."""

    def __init__(self, host: Host, write: Callable[[object], None]) -> None:
        self._host = host
        self._write = write
        self._following: dict[Ref, tuple[Subscription, Future[None]]] = {}
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._loop = self._runner.get_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def answer(self, line: bytes) -> None:
        ref: Ref = None
        try:
            fields = parse_json(line)
            if not isinstance(fields, dict):
                raise BadInput('a call is an object, such as {"op": "fights"}')
            if not isinstance(given := fields.pop("ref", None), Ref):
                raise BadInput("give text or a whole number", "ref")
            ref = given
            check_nesting(fields)
            op = convert(fields.pop("op", ""), Word, "op")
            if op not in OPS:
                raise BadInput(f"{quoted(op)} is not a call{suggest(op, OPS)}", "op")
            call: Any = convert(fields, OPS[op])
            if op == "subscribe":
                self._subscribe(ref, call)
            else:
                self._write({"ref": ref, "result": self._result(op, ref, call)})
        except AffrayError as error:
            self._write({"ref": ref, "error": Problem.of(error)})
        except Exception as error:
            if isinstance(error, OSError):  # nobody reads the answers
                raise
            logger.exception("a call failed")  # the other fights go on
            self._write({"ref": ref, "error": Problem("internal", "Affray failed; see its stderr")})

    def _result(self, op: str, ref: Ref, call: Any) -> object:
        host, fields = self._host, asdict(call)
        if op == "unsubscribe":
            self._unsubscribe(ref)
            return None
        if op == "invite":
            return {"token": host.invite(call.fight, call.who, call.holds)}
        if op == "send":  # which checks the token again, as the command lands
            fields["who"] = host.identify(call.fight, call.token, cached=True)
        elif isinstance(call, _Caller):
            fields["who"] = host.identify(call.fight, fields.pop("token"))
        result = getattr(host, op)(**fields)
        return b"".join(result).decode() if op in ("export", "proof") else result

    def _subscribe(self, ref: Ref, call: _Look) -> None:
        if ref is None or (ref in self._following and not self._following[ref][0].closed):
            raise BadInput("a subscription needs a `ref` that no other has", "ref")
        who = self._host.identify(call.fight, call.token)
        subscription = self._host.subscribe(call.fight, who, call.after, prompt=call.prompt)
        # Again, since the token may have been replaced before the subscription took note of it.
        self._host.identify(call.fight, call.token, cached=True)
        first = subscription.get()
        self._write({"ref": ref, "result": None})
        self._write({"ref": ref, "view": first})
        relay = asyncio.run_coroutine_threadsafe(self._relay(ref, subscription), self._loop)
        self._following[ref] = subscription, relay

    async def _relay(self, ref: Ref, subscription: Subscription) -> None:
        while not subscription.closed:
            try:
                async for view in subscription:
                    self._write({"ref": ref, "view": view})
            except StoreUnavailable:
                await asyncio.sleep(RETRY_SECONDS)
            except AffrayError as error:
                subscription.close()
                self._write({"ref": ref, "error": Problem.of(error)})

    def _unsubscribe(self, ref: Ref) -> None:
        if ref not in self._following:
            raise BadInput(f"there is no subscription {quoted(ref)}", "ref")
        subscription, relay = self._following.pop(ref)
        subscription.close()
        relay.result()

    def close(self) -> None:
        """Stop following, once each subscriber has been told all that has happened."""
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._runner.close()
        for ref, (subscription, _) in self._following.items():
            with subscription, suppress(AffrayError):
                while view := subscription.get(0):
                    self._write({"ref": ref, "view": view})
