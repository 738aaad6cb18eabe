"""A game's own application, with Affray mounted deep inside it, on uvicorn's defaults."""

import socket

import uvicorn
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Mount, Route

from affray.hosting import Host
from affray.server import create_app


async def start(request):
    tokens = await host.aio.create("troll", time_limit=1)
    return JSONResponse({field: getattr(tokens, field) for field in tokens.__struct_fields__})


if __name__ == "__main__":
    with Host("memory:") as host, socket.create_server(("127.0.0.1", 0)) as listener:
        routes = [Route("/start", start, methods=["POST"]), Mount("/game/combat", create_app(host))]
        print(f"Serving on http://127.0.0.1:{listener.getsockname()[1]}/game/combat/", flush=True)
        uvicorn.Server(uvicorn.Config(Starlette(routes=routes), access_log=False)).run([listener])
