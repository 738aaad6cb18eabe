"""One seat's HTTP calls to a server. Each is safe to try again, and is tried again."""

import time
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import parse_qs, quote, urldefrag

import msgspec

from affray.events.codec import ILL_FORMED
from affray.events.errors import AffrayError, BadInput, Refused, import_extra
from affray.events.limits import MAX_LOG_BYTES
from affray.hosting.answers import Problem, View

if TYPE_CHECKING:
    import httpx2
else:
    httpx2 = import_extra("httpx2", "client")

T = TypeVar("T")

TIMEOUT_SECONDS = 20  # longer than a stream's heartbeat
_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 0.5  # a salt is awaited for only two seconds


class Unreachable(AffrayError):
    """The server has not answered in time. A command may or may not have landed."""

    code = "unreachable"


def parts_of(link: str) -> tuple[str, str, str]:
    """The server's URL, the fight and the token in a seat's link."""
    url, fragment = urldefrag(link.strip())
    given = parse_qs(fragment)
    if not given.keys() >= {"fight", "token"}:
        raise BadInput("give a seat's whole link, which ends in #fight=…&token=…", "link")
    return url.partition("?")[0], given["fight"][0], given["token"][0]


def decoded(data: bytes | str, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(data, type=kind)
    except ILL_FORMED as error:
        raise BadInput(f"this is not what an Affray server answers ({error})", "url") from None


class Connection:
    """It tries for `patience` seconds while the server is away or busy."""

    def __init__(
        self, url: str, fight: str, token: str, patience: float, http: "httpx2.Client | None"
    ) -> None:
        if not url.lower().startswith(("http://", "https://")):
            raise BadInput("give the server's address, which begins http:// or https://", "url")
        if not (token.isascii() and token.isalnum()):
            raise BadInput("this is not a seat's token; copy all of it, and nothing else", "token")
        self.patience = patience
        self._url = f"{url.rstrip('/')}/fights/{quote(fight, safe='')}"
        self._headers = {"Authorization": f"Bearer {token}"}
        self._http, self._owns_http = http or httpx2.Client(timeout=TIMEOUT_SECONDS), not http

    def call(self, path: str, body: bytes | None = None, **query: Any) -> bytes:
        """GET, or with a `body` POST. Raises Refused with the server's code."""
        end, pause = time.monotonic() + self.patience, _FIRST_PAUSE
        method, url = "POST" if body else "GET", self._url + path
        while True:
            try:
                answer = self._http.request(
                    method, url, content=body, params=query, headers=self._headers
                )
            except httpx2.InvalidURL as error:
                raise BadInput(str(error), "url") from None
            except httpx2.RequestError as error:
                trouble = str(error) or type(error).__name__
            else:
                if answer.is_success:
                    return answer.content
                if answer.status_code < 500 and answer.status_code not in (408, 429):
                    problem = decoded(answer.content, Problem)
                    raise Refused(problem.code, problem.message)
                trouble = f"status {answer.status_code}"
            if time.monotonic() + pause > end:
                raise Unreachable(f"{self._url} cannot be reached: {trouble}")
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)

    def view(self, after: int) -> View:
        return decoded(self.call("", after=after, prompt=True), View)

    def stream(self, after: int, quiet_seconds: float) -> Iterator[View]:
        """Views until the stream is quiet or ends. What went wrong is for the next call to find."""
        query = {"after": after, "prompt": True}
        with (
            suppress(httpx2.RequestError),
            self._http.sse(
                f"{self._url}/stream",
                params=query,
                headers=self._headers,
                timeout=httpx2.Timeout(TIMEOUT_SECONDS, read=quiet_seconds),
                max_event_size=MAX_LOG_BYTES,
            ) as events,
        ):
            for event in events if events.response.is_success else ():
                if event.event == "view":
                    yield decoded(event.data, View)

    def close(self) -> None:
        if self._owns_http:
            self._http.close()
