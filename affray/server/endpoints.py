"""A route is described once. The description serves its requests and writes its OpenAPI."""

import re
from collections.abc import Awaitable, Callable, Collection
from typing import Any, TypeVar

import msgspec
from msgspec import Struct
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from affray.events.errors import BadInput, Refused, quoted, suggest
from affray.events.lenient import convert
from affray.hosting import Host, Who
from affray.hosting.commands import parse_json
from affray.server.access import Access, Needs, bearer
from affray.server.health import Health
from affray.server.limits import Limits
from affray.server.reads import Reads
from affray.server.streams import Streams

T = TypeVar("T")

JSON = "application/json"
_IS_JSON = b"content-type", JSON.encode()


class Services:
    """What the requests of one application share."""

    def __init__(self, host: Host, operator_token: str | None, limits: Limits) -> None:
        self.host = host
        self.limits = limits
        self.access = Access(host, operator_token, limits.rate)
        self.streams = Streams(host, limits)
        self.reads = Reads(host, int(limits.workers))
        self.health = Health(host.health, host.store.name)


class Call(Struct, frozen=True):
    """A request that has been admitted, with its query read and its body received."""

    services: Services
    request: Request
    fight: str
    token: str
    who: Who
    query: Any
    body: bytes

    @property
    def host(self) -> Host:
        return self.services.host

    def read(self, kind: type[T]) -> T:
        """The body, which is JSON."""
        return convert(parse_json(self.body), kind)

    def named(self, known: Collection[str], what: str) -> str:
        """The `name` in the path, which must be one of these."""
        name: str = self.request.path_params["name"]
        if name not in known:
            raise Refused("not_found", f"there is no {what} {quoted(name)}{suggest(name, known)}")
        return name

    @property
    def gm_token(self) -> str | None:
        """The token for the host to check as it makes a change, or None for the operator."""
        return None if self.services.access.is_operator(self.token) else self.token


Handler = Callable[[Call], Awaitable[object]]


class Endpoint(Struct, frozen=True):
    """`handler` returns an `answer`, to be sent as JSON, or an ASGI application that answers.

    `query`, `body` and `answer` are types. `cost` is in requests, against the limit on their rate.
    """

    handler: Handler
    method: str
    path: str
    needs: Needs
    query: Any = None
    body: Any = None
    answer: Any = None
    media: str = JSON
    status: int = 200
    cost: int = 1
    changes: bool = False  # then its handler checks the token, as the change is made


class Endpoints(list[Endpoint]):
    def route(
        self, method: str, path: str, needs: Needs, **more: Any
    ) -> Callable[[Handler], Handler]:
        def add(handler: Handler) -> Handler:
            self.append(Endpoint(handler, method, path, needs, **more))
            return handler

        return add


class Resource:
    """The ASGI application of the endpoints that share a path."""

    def __init__(self, services: Services, endpoints: list[Endpoint]) -> None:
        self._services = services
        self.methods = {endpoint.method: endpoint for endpoint in endpoints}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        services, request = self._services, Request(scope, receive)
        endpoint = self.methods.get(scope["method"]) or self.methods["GET"]  # for HEAD
        token, fight = bearer(scope), scope["path_params"].get("fight", "")
        who = await services.access.admit(
            request, token, endpoint.needs, endpoint.cost, changes=endpoint.changes
        )
        if endpoint.method == "DELETE" and not endpoint.query and request.query_params:
            raise BadInput("this takes no query, so nothing was deleted")  # as of ?export=
        query = endpoint.query and convert(_query(request), endpoint.query)
        body = await _body(receive, services.limits.body) if endpoint.body else b""
        if endpoint.body and not body and "upgrade" in request.headers:
            raise BadInput("no body came, as when uvicorn meets `Upgrade`; run it with --http h11")
        confirms = endpoint.needs == "viewer" and not endpoint.changes
        try:
            answer = await endpoint.handler(Call(services, request, fight, token, who, query, body))
        except (BadInput, Refused):  # even a refusal can tell something of the fight
            if confirms:
                await services.access.confirm(fight, token)
            raise
        if confirms:
            await services.access.confirm(fight, token)
        if callable(answer):
            await answer(scope, receive, send)
        else:
            content = msgspec.json.encode(answer)
            headers = [(b"content-length", b"%d" % len(content)), _IS_JSON]
            await send(
                {"type": "http.response.start", "status": endpoint.status, "headers": headers}
            )
            await send({"type": "http.response.body", "body": content})


def _query(request: Request) -> dict[str, Any]:
    """`labels[account]=7` is an entry of the table `labels`."""
    query: dict[str, Any] = {}
    tables: dict[str, dict[str, str]] = {}
    for name, value in request.query_params.multi_items():
        table, key = query, name
        if entry := re.fullmatch(r"(\w+)\[(.*)\]", name, re.DOTALL):
            table, key = tables.setdefault(entry[1], {}), entry[2]
        # To take the last of two filters would widen what is found, or deleted.
        if table.get(key, value) != value and (entry or request.method == "DELETE"):
            raise BadInput(f"{quoted(name)} is given twice; keep one")
        table[key] = value
    return tables | query


async def _body(receive: Receive, limit: int) -> bytes:
    chunks, size, more = [], 0, True
    while more:
        message = await receive()
        if message["type"] != "http.request":
            raise BadInput("the body was cut short")
        chunks.append(message.get("body", b""))
        size, more = size + len(chunks[-1]), message.get("more_body", False)
        if size > limit:
            raise Refused("too_large", f"the body is over the limit of {limit:,} bytes")
    return b"".join(chunks)
