"""The routes that need no token: health, samples, bots, and the API's own description."""

from functools import cache
from typing import Any, Literal

from msgspec import Struct
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from affray.engine.kit.registry import every_ruleset
from affray.scenarios import load_scenario
from affray.scenarios.samples import SAMPLES, sample_path
from affray.server.endpoints import Call, Endpoints
from affray.server.fights import FIGHTS
from affray.server.lifecycle import LIFECYCLE
from affray.server.lobby import LOBBY, TOML
from affray.server.openapi import document
from affray.server.schemas import SCHEMAS, json_schema


class Healthy(Struct, frozen=True):
    status: Literal["ok"]


class Sample(Struct, frozen=True):
    """Give its `name` as a new fight's `scenario`."""

    name: str
    description: str
    ruleset: str
    sides: tuple[str, ...]


ABOUT = Endpoints()
route = ABOUT.route


# It has no rate limit, or a flood through a proxy would fail the proxy's own health checks.
@route("GET", "/health", "nobody", answer=Healthy, cost=0)
async def check_health(call: Call) -> object:
    """Learn whether the server can write to its store."""
    await call.services.health.check()
    return Healthy("ok")


@route("GET", "/samples", "nobody", answer=list[Sample])
async def list_samples(call: Call) -> object:
    """List the sample scenarios."""
    return [_sample(name) for name in SAMPLES]


@route("GET", "/samples/{name}", "nobody", media=TOML)
async def get_sample(call: Call) -> object:
    """Read a sample scenario."""
    return Response(sample_path(call.named(SAMPLES, "sample")).read_bytes(), media_type=TOML)


@route("GET", "/bots", "nobody", answer=list[str])
async def list_bots(call: Call) -> object:
    """List the bots that can take a side."""
    return call.host.bot_names()


@route("GET", "/openapi.json", "nobody", answer=dict[str, Any])
async def get_openapi(call: Call) -> object:
    """Read this document."""
    described = await run_in_threadpool(_schema_or_api, None, _rulesets())
    return described | {"servers": [{"url": call.request.scope.get("root_path") or "/"}]}


@route("GET", "/schemas", "nobody", answer=list[str])
async def list_schemas(call: Call) -> object:
    """List the names of the JSON Schemas."""
    return list(SCHEMAS)


@route("GET", "/schemas/{name}.json", "nobody", answer=dict[str, Any])
async def get_schema(call: Call) -> object:
    """Read a JSON Schema that stands alone."""
    return await run_in_threadpool(_schema_or_api, call.named(SCHEMAS, "schema"), _rulesets())


ENDPOINTS = *FIGHTS, *LIFECYCLE, *LOBBY, *ABOUT


@cache
def _sample(name: str) -> Sample:
    scenario = load_scenario(sample_path(name))
    sides = dict.fromkeys(sheet.side for sheet in scenario.combatants)
    return Sample(name, SAMPLES[name], scenario.ruleset, tuple(sides))


def _rulesets() -> tuple[object, ...]:
    return tuple(every_ruleset())


@cache
def _schema_or_api(schema: str | None, rulesets: tuple[object, ...]) -> dict[str, Any]:
    """A schema, or else the whole API. A ruleset that is registered later changes either."""
    return json_schema(schema) if schema else document(ENDPOINTS)
