"""Lines of TOML. General writers give each table a header, and a script wants one to a line."""

import json
import re
from collections.abc import Mapping

from affray.events.text import inert

_WIDTH = 100
_BARE = re.compile(r"[A-Za-z0-9_-]+")


def assignment(*path: str, value: object, remark: str = "") -> str:
    """`a.b = value`. A long list has an entry a line, and a remark stays only if it fits."""
    name = ".".join(map(_key, path))
    line = f"{name} = {_value(value)}"
    if len(line) > _WIDTH and isinstance(value, list | tuple) and isinstance(value[0], Mapping):
        return "\n".join([f"{name} = [", *(f"    {_value(entry)}," for entry in value), "]"])
    remarked = f"{line}  {comment(remark)}"
    return remarked if remark and len(remarked) <= _WIDTH else line


def comment(text: str) -> str:
    return f"# {inert(text)}"


def _key(key: str) -> str:
    return key if _BARE.fullmatch(key) else _value(key)


def _value(value: object) -> str:
    if isinstance(value, Mapping):
        pairs = ", ".join(f"{_key(key)} = {_value(item)}" for key, item in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_value, value))}]"
    # JSON's numbers, truths and escapes are all TOML's too.
    text = json.dumps(value, ensure_ascii=False)
    if text.isprintable():
        return text
    return "".join(char if inert(char) == char else f"\\u{ord(char):04x}" for char in text)
