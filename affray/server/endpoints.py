"""A route is described once. The description serves its requests and writes its OpenAPI."""

from collections.abc import Awaitable, Callable
from typing import Any

import msgspec
from msgspec import Struct
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from affray.events.errors import BadInput, Refused
from affray.events.lenient import convert
from affray.hosting import Host, Who
from affray.server.access import Access, Needs
from affray.server.health import Health
from affray.server.limits import Limits
from affray.server.reads import Reads
from affray.server.streams import Streams

JSON = "application/json"


class Services:
    """What the requests of one application share."""

    def __init__(self, host: Host, operator_token: str | None, limits: Limits) -> None:
        self.host = host
        self.limits = limits
        self.access = Access(host, operator_token, limits.rate)
        self.streams = Streams(host, limits)
        self.reads = Reads(host, int(limits.workers))
        self.health = Health(host.store)


class Call(Struct, frozen=True):
    """A request that has been admitted, with its query read and its body received."""

    services: Services
    request: Request
    fight: str
    who: Who
    query: Any
    body: bytes

    @property
    def host(self) -> Host:
        return self.services.host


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

    @property
    def reads(self) -> bool:
        return self.needs == "viewer" and not self.changes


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
        who = await services.access.admit(request, endpoint.needs, endpoint.cost)
        query = endpoint.query and convert(dict(request.query_params), endpoint.query)
        body = await _body(request, services.limits.body) if endpoint.body else b""
        fight = scope["path_params"].get("fight", "")
        try:
            answer = await endpoint.handler(Call(services, request, fight, who, query, body))
        except (BadInput, Refused):  # even a refusal can tell something of the fight
            if endpoint.reads:
                await services.access.confirm(request)
            raise
        if endpoint.reads:
            await services.access.confirm(request)
        if not callable(answer):
            answer = Response(msgspec.json.encode(answer), endpoint.status, media_type=JSON)
        await answer(scope, receive, send)


async def _body(request: Request, limit: int) -> bytes:
    chunks, size = [], 0
    try:
        async for chunk in request.stream():
            size += len(chunk)
            if size > limit:
                raise Refused("too_large", f"the body is over the limit of {limit:,} bytes")
            chunks.append(chunk)
    except ClientDisconnect:
        raise BadInput("the body was cut short") from None
    return b"".join(chunks)
