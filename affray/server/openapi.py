"""The OpenAPI document, generated from the routes and their types."""

import inspect
import re
from collections.abc import Sequence
from importlib.metadata import version
from types import UnionType
from typing import Any, get_args, get_origin

import msgspec

from affray.hosting.answers import Problem
from affray.scenarios.schema import Json
from affray.server.endpoints import JSON, Endpoint
from affray.server.errors import CODES, REFUSED_BY_THE_RULES
from affray.server.schemas import describe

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


def document(endpoints: Sequence[Endpoint]) -> Json:
    taken = [each.body for each in endpoints if each.body]
    given = [Problem, *(kind for each in endpoints for kind in _kinds(each.answer))]
    schemas, components = describe(taken, given, "#/components/schemas/")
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
    success: Json = {"description": "Success."}
    if endpoint.media != JSON:
        success["content"] = _content(endpoint.media, {"type": "string"})
    elif endpoint.answer:
        success["content"] = _content(JSON, _answer(endpoint.answer, schemas))
    operation: Json = {
        "operationId": endpoint.handler.__name__,
        "summary": summary,
        "security": [{name: []} for name in _SECURITY[endpoint.needs]],
        "parameters": _parameters(endpoint),
        "responses": {
            str(endpoint.status): success,
            "default": {"$ref": "#/components/responses/Problem"},
        },
    }
    if more:
        operation["description"] = more
    if endpoint.body:
        body = _content(JSON, schemas[endpoint.body])
        operation["requestBody"] = {"required": True, "content": body}
    return operation


def _kinds(answer: Any) -> tuple[Any, ...]:
    """msgspec describes no union of structs without tags, so a list of one is taken apart."""
    if get_origin(answer) is list and isinstance(items := get_args(answer)[0], UnionType):
        return get_args(items)
    return (answer,) if answer else ()


def _answer(answer: Any, schemas: dict[Any, Json]) -> Json:
    if answer in schemas:
        return schemas[answer]
    return {"type": "array", "items": {"anyOf": [schemas[kind] for kind in _kinds(answer)]}}


def _parameters(endpoint: Endpoint) -> list[Json]:
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        for name in re.findall(r"{(\w+)}", endpoint.path)
    ]
    if endpoint.query:
        query = msgspec.json.schema(endpoint.query)["$defs"][endpoint.query.__name__]
        for name, schema in query["properties"].items():
            parameter = {"name": name, "in": "query", "required": name in query["required"]}
            if "default" in schema and schema["default"] is None:
                del schema["default"]  # a query has no null: the parameter is left out
                schema |= next(one for one in schema.pop("anyOf") if one != {"type": "null"})
            if schema.get("type") == "object":
                parameter |= {"style": "deepObject", "explode": True}
            parameters.append(parameter | {"schema": schema})
    return parameters


def _content(media: str, schema: Json) -> Json:
    return {media: {"schema": schema}}


def _codes() -> str:
    listed = {status: ", ".join(f"`{code}`" for code in codes) for status, codes in CODES.items()}
    listed[REFUSED_BY_THE_RULES] = "any other code, for a command that the rules refuse"
    return "An error.\n\n" + "\n".join(f"- {key}: {listed[key]}" for key in sorted(listed))
