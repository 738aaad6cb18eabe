"""Options of the form NAME=VALUE."""

import re
from collections.abc import Iterable
from typing import Any

from affray.engine.round.actions import ACTIONS
from affray.events.documents import parse_document
from affray.events.errors import BadInput, quoted
from affray.events.lenient import spelt
from affray.events.limits import MAX_NESTING

_NEXT_FIELD = re.compile(r",?\s(?=\w+ ?=)")


def parse_settings(pairs: Iterable[str], option: str) -> dict[str, Any]:
    """A table of them. A dotted name nests, and a value is TOML's, or else plain text."""
    settings: dict[str, Any] = {}
    for pair in pairs:
        name, equals, text = (part.strip() for part in pair.partition("="))
        *parents, key = (part.strip() for part in name.split(".", MAX_NESTING))
        if not (equals and text and key and all(parents)):
            raise BadInput(f"{quoted(pair)} is not of the form NAME=VALUE", option)
        table: Any = settings
        for parent in parents:
            table = table.setdefault(parent, {}) if isinstance(table, dict) else None
        if not isinstance(table, dict) or key in table:
            raise BadInput(f"{quoted(name)} is given twice; keep one", option)
        table[key] = parse_value(text)
    return settings


def parse_declaration(fields: str) -> dict[str, Any]:
    """The inside of a scenario's table, or more simply `targets=orc,wolf weapon=axe` or `hold`."""
    inside = fields.strip().removeprefix("{").removesuffix("}")
    if isinstance(table := parse_value(f"{{{inside}}}"), dict):
        return table
    first, *others = _NEXT_FIELD.split(inside.strip())
    if spelt(first, ACTIONS) in ACTIONS:
        first = f"action={first}"
    table = parse_settings([first, *others], "--declare")
    return {
        key: [item.strip() for item in value.strip("[]").split(",")]
        if isinstance(value, str) and _is_list(key, value)
        else value
        for key, value in table.items()
    }


def _is_list(key: str, text: str) -> bool:
    """Only a note and a name can have a comma of their own."""
    is_text = key.lower() in ("note", "weapon", "item", "ability")
    return not is_text and ("," in text or text.startswith("["))


def parse_value(text: str) -> Any:
    try:
        document = parse_document(f"value = {text}", "toml")
    except BadInput:
        return text
    return document["value"] if len(document) == 1 else text
