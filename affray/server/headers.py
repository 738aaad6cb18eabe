"""What browsers and caches are told about every answer."""

from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LOCKED = "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
PAGE_POLICY = f"{_LOCKED}; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:"

_DEFAULTS = [
    (b"cache-control", b"no-store"),
    (b"content-security-policy", _LOCKED.encode()),
    (b"referrer-policy", b"no-referrer"),
    (b"x-content-type-options", b"nosniff"),
]


class DefaultHeaders:
    """Adds each of the defaults that an answer has not set for itself."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def add(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = message["headers"]
                named = dict(own)
                message["headers"] = [*own, *[pair for pair in _DEFAULTS if pair[0] not in named]]
            await send(message)

        await self._app(scope, receive, add)
