"""The Starlette application."""

from collections.abc import Awaitable

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from affray.events.errors import AffrayError
from affray.hosting import Host
from affray.server.about import ENDPOINTS
from affray.server.endpoints import Endpoint, Resource, Services
from affray.server.errors import on_error
from affray.server.fights import COMMANDS
from affray.server.headers import DefaultHeaders
from affray.server.limits import Limits
from affray.server.pages import page_routes


def create_app(
    host: Host, *, operator_token: str | None = None, limits: Limits | None = None
) -> Starlette:
    """The HTTP API and the play page, to run or to mount in another ASGI application.

    It needs no lifespan: the host fires its own deadlines, and whoever opened the host closes it.
    With no `operator_token`, fights are created and managed only through `host`.
    """
    services = Services(host, operator_token, limits or Limits())
    by_path: dict[str, list[Endpoint]] = {}
    for endpoint in ENDPOINTS:
        by_path.setdefault(endpoint.path, []).append(endpoint)
    routes = []
    for path, endpoints in by_path.items():
        served = Resource(services, endpoints)
        routes.append(Route(path, served, methods=list(served.methods), name=path))
    app = Starlette(
        routes=[*routes, *page_routes()],
        middleware=[Middleware(DefaultHeaders)],
        exception_handlers=dict.fromkeys([AffrayError, HTTPException, Exception], on_error),
    )
    app.state.commands = next(route for route in routes if route.path == COMMANDS)
    app.state.streams = services.streams
    app.state.reads = services.reads
    return app


def with_shortcut(app: Starlette) -> ASGIApp:
    """For an application that runs alone and unchanged: commands skip Starlette's layers."""
    route: Route = app.state.commands

    async def command(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await route.app(scope, receive, send)
        except Exception as error:
            await (await on_error(Request(scope), error))(scope, receive, send)
            if not isinstance(error, AffrayError):
                raise  # for the server to log

    direct = DefaultHeaders(command)

    def serve(scope: Scope, receive: Receive, send: Send) -> Awaitable[None]:
        if scope["method"] == "POST" and (found := route.path_regex.match(scope["path"])):
            scope["path_params"] = found.groupdict()
            return direct(scope, receive, send)
        return app(scope, receive, send)

    return serve
