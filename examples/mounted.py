from contextlib import asynccontextmanager

from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Mount, Route

from affray.hosting import Host
from affray.server import create_app

host = Host("sqlite:fights.db?shared=true")  # shared, so that there can be several workers


async def enter_cave(request):
    """Your game decides when a fight starts, and hands the player a seat."""
    tokens = await host.aio.create("troll", bots={"monsters": "sensible"})
    return JSONResponse({"url": f"/combat/fights/{tokens.fight}", "token": tokens.seats["party"]})


@asynccontextmanager
async def lifespan(app):
    async with host:
        yield


app = Starlette(
    routes=[Route("/cave", enter_cave, methods=["POST"]), Mount("/combat", create_app(host))],
    lifespan=lifespan,
)
