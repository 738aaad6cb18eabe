"""JSON Schemas of what the server takes and gives, exact enough to generate types from."""

from collections.abc import Collection, Iterator
from typing import Any

import msgspec
from msgspec import inspect as kinds

from affray.events.codec import AnyEvent
from affray.events.receipts import Receipt
from affray.events.stores.listings import Outcome
from affray.hosting.answers import Accepted, Problem, Tokens, View
from affray.hosting.commands import HostCommand, NewFight
from affray.hosting.results import Result
from affray.scenarios import schema as written
from affray.scenarios.schema import DIALECT, Json, scenario_schema
from affray.server.errors import ALL_CODES

SCHEMAS: dict[str, Any] = {
    "scenario": None,
    "new-fight": NewFight,
    "tokens": Tokens,
    "command": HostCommand,
    "accepted": Accepted,
    "view": View,
    "event": AnyEvent,
    "receipt": Receipt,
    "result": Result,
    "problem": Problem,
}


def json_schema(name: str) -> Json:
    """One that stands alone."""
    if (kind := SCHEMAS[name]) is None:
        return scenario_schema()
    taken = [kind] if kind in (NewFight, HostCommand) else []
    found, definitions = describe(taken, [kind], "#/$defs/")
    return {"$schema": DIALECT, **found[kind], "$defs": definitions}


def describe(
    taken: Collection[Any], given: Collection[Any], at: str
) -> tuple[dict[Any, Json], dict[str, Json]]:
    """The schema of each type that the server takes or gives, and definitions to put `at` a place.

    A field may be absent from what is taken, and from what is given by one that omits defaults.
    """
    every = list(dict.fromkeys([*taken, *given]))
    found, definitions = msgspec.json.schema_components(every, ref_template=at + "{name}")
    partial = {struct.__name__ for struct in _structs(taken)}
    partial |= {one.__name__ for one in _structs(given) if one.__struct_config__.omit_defaults}
    for name, definition in definitions.items():
        if name not in partial and "properties" in definition:
            definition["required"] = list(definition["properties"])
    definitions |= _narrow(definitions, at)
    for schema in _within([found, definitions]):
        _for_generators(schema)
    return dict(zip(every, found, strict=True)), definitions


def _structs(types: Collection[Any]) -> set[type[msgspec.Struct]]:
    """Those that these types are made of."""
    found: set[type[msgspec.Struct]] = set()
    pending: list[object] = list(kinds.multi_type_info(types))
    while pending:
        match part := pending.pop():
            case kinds.StructType() if part.cls in found:
                pass
            case kinds.StructType():
                found.add(part.cls)
                pending += [field.type for field in part.fields]
            case kinds.Type():
                pending += msgspec.structs.astuple(part)
            case tuple():
                pending += part
    return found


def _narrow(definitions: dict[str, Json], at: str) -> dict[str, Json]:
    """Say more of the fields whose Python types are wide. Returns further definitions."""
    more: dict[str, Json] = {}
    if problem := definitions.get("Problem"):
        more["ErrorCode"] = {"type": "string", "enum": list(ALL_CODES)}
        problem["properties"]["code"] = {"$ref": at + "ErrorCode"}
    outcome = msgspec.json.schema(Outcome)
    for schema in list(_within(definitions)):
        if schema == outcome:
            more["Outcome"] = {"type": "string", "enum": schema.pop("enum")}
            schema["$ref"] = at + "Outcome"
    if definitions.keys() & {"NewFight", "GMCommand"}:
        # Their names are set apart, since a weapon as it is written is not one as it is logged.
        (scenario, combatant), parts = written.schemas(at + "scenario.{name}", files=False)
        more |= {f"scenario.{name}": part for name, part in parts.items()}
        more |= {"Scenario": scenario, "Combatant": combatant}
    for name, field, kind, other in _WRITTEN:
        if name in definitions:
            either = [{"$ref": at + kind}, {"type": other}]
            definitions[name]["properties"][field] = {"anyOf": either}
    return more


_WRITTEN = ("NewFight", "scenario", "Scenario", "string"), ("GMCommand", "add", "Combatant", "null")


def _within(value: object) -> Iterator[Json]:
    """Every schema in these."""
    if isinstance(value, dict):
        if value.keys() & {"anyOf", "$ref", "enum"} or isinstance(value.get("type"), str):
            yield value
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from _within(item)


def _for_generators(schema: Json) -> None:
    """openapi-typescript reads a default as `required`, and a bare object as empty."""
    if schema.get("type") == "object" and "properties" not in schema:
        schema.setdefault("additionalProperties", True)
    for field in schema.get("properties", {}).values():
        if (default := field.pop("default", None)) not in (None, "", [], (), {}):
            said = f"The default is `{msgspec.json.encode(default).decode()}`."
            field["description"] = f"{field.get('description', '')} {said}".strip()
