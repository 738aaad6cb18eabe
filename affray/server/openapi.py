"""The OpenAPI document and the JSON Schemas, generated from the routes and their types."""

import inspect
import re
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from typing import Any

import msgspec

from affray.events.codec import AnyEvent
from affray.events.receipts import Receipt
from affray.hosting.answers import Accepted, Problem, Tokens, View
from affray.hosting.commands import HostCommand, NewFight
from affray.server.endpoints import JSON, Endpoint
from affray.server.errors import CODES, REFUSED_BY_THE_RULES

Json = dict[str, Any]

DIALECT = "https://json-schema.org/draft/2020-12/schema"
SCHEMAS: dict[str, Any] = {
    "new-fight": NewFight,
    "tokens": Tokens,
    "command": HostCommand,
    "accepted": Accepted,
    "view": View,
    "event": AnyEvent,
    "receipt": Receipt,
    "problem": Problem,
}

_BEARERS = {
    "fight": "The token of one of the fight's seats, of its spectators or of its GM.",
    "operator": "The token of whoever runs the server.",
}
_SECURITY = {
    "nobody": [],
    "viewer": ["fight"],
    "manager": ["fight", "operator"],
    "operator": ["operator"],
}


@cache
def json_schema(name: str) -> Json:
    return {"$schema": DIALECT} | msgspec.json.schema(SCHEMAS[name])


def document(endpoints: Sequence[Endpoint]) -> Json:
    used = (kind for each in endpoints for kind in (each.body, each.answer) if kind)
    kinds = list(dict.fromkeys([Problem, *used]))
    found, components = msgspec.json.schema_components(
        kinds, ref_template="#/components/schemas/{name}"
    )
    schemas = dict(zip(kinds, found, strict=True))
    paths: dict[str, Json] = {}
    for each in sorted(endpoints, key=lambda each: each.path):
        paths.setdefault(each.path, {})[each.method.lower()] = _operation(each, schemas)
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "Affray",
            "summary": "A combat engine in which a fight is its log.",
            "version": version("affray"),
        },
        "paths": paths,
        "components": {
            "schemas": components,
            "responses": {
                "Problem": {"description": _codes(), "content": _content(JSON, schemas[Problem])}
            },
            "securitySchemes": {
                name: {"type": "http", "scheme": "bearer", "description": text}
                for name, text in _BEARERS.items()
            },
        },
    }


def _operation(endpoint: Endpoint, schemas: dict[Any, Json]) -> Json:
    summary, _, more = (inspect.getdoc(endpoint.handler) or "").partition("\n\n")
    answer = schemas[endpoint.answer] if endpoint.media == JSON else {"type": "string"}
    operation: Json = {
        "operationId": endpoint.handler.__name__,
        "summary": summary,
        "security": [{name: []} for name in _SECURITY[endpoint.needs]],
        "parameters": _parameters(endpoint),
        "responses": {
            str(endpoint.status): {
                "description": "Success.",
                "content": _content(endpoint.media, answer),
            },
            "default": {"$ref": "#/components/responses/Problem"},
        },
    }
    if more:
        operation["description"] = more
    if endpoint.body:
        body = _content(JSON, schemas[endpoint.body])
        operation["requestBody"] = {"required": True, "content": body}
    return operation


def _parameters(endpoint: Endpoint) -> list[Json]:
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        for name in re.findall(r"{(\w+)}", endpoint.path)
    ]
    if endpoint.query:
        query = msgspec.json.schema(endpoint.query)["$defs"][endpoint.query.__name__]
        parameters += [
            {"name": name, "in": "query", "required": name in query["required"], "schema": schema}
            for name, schema in query["properties"].items()
        ]
    return parameters


def _content(media: str, schema: Json) -> Json:
    return {media: {"schema": schema}}


def _codes() -> str:
    listed = {status: ", ".join(f"`{code}`" for code in codes) for status, codes in CODES.items()}
    listed[REFUSED_BY_THE_RULES] = "any other code, for a command that the rules refuse"
    return "An error.\n\n" + "\n".join(f"- {key}: {listed[key]}" for key in sorted(listed))
