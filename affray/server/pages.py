"""The play page's files. Its links are all relative, so it works under any prefix."""

from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from affray.replays.page import PARTS
from affray.server.headers import PAGE_POLICY

STATIC = Path(__file__).with_name("static")

# Not from `mimetypes`, which on Windows may call a script plain text. Browsers then refuse it.
_MEDIA = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def page_routes() -> list[Route]:
    """Only the files that are found here are served: no path from a request reaches the disk."""
    files = _read(STATIC, "") | _read(PARTS, "parts/")

    async def serve(request: Request) -> Response:
        name = request.path_params.get("file", "index.html")
        if name not in files:
            raise HTTPException(404)
        content, media = files[name]
        return Response(content, 200, {"Content-Security-Policy": PAGE_POLICY}, media)

    return [Route("/", serve, name="play"), Route("/static/{file:path}", serve, name="static")]


def _read(folder: Path, prefix: str) -> dict[str, tuple[bytes, str]]:
    return {
        prefix + path.relative_to(folder).as_posix(): (path.read_bytes(), _MEDIA[path.suffix])
        for path in folder.rglob("*")
        if path.suffix in _MEDIA
    }
