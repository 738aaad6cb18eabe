"""YAML without its guesses: `no`, `007`, `1:30` and dates stay the text that was typed.

Values are built straight from the parser's events, so no tag can construct anything.
"""

import re
from copy import deepcopy
from typing import Any

import yaml

from affray.events.errors import BadInput, quoted
from affray.events.limits import MAX_NESTING
from affray.events.nesting import too_deep

MAX_ALIASED = 250_000  # values that aliases may repeat, in all

_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,29}")  # only those that print as they were typed
_CORE = "tag:yaml.org,2002:"
_TAGS = {None, "!", *(_CORE + name for name in ("str", "int", "bool", "null", "seq", "map"))}


def parse_yaml(text: str) -> Any:
    try:
        return _Builder(text).document()
    except yaml.MarkedYAMLError as error:
        if "nesting" in str(error.problem):  # libyaml scans ahead, and has a limit of its own
            raise too_deep(_place(error.problem_mark)) from error
        raise BadInput(
            f"this is not valid YAML ({error.problem}); indent evenly with spaces, close each "
            "bracket, and quote text that holds punctuation",
            _place(error.problem_mark),
        ) from error
    except (yaml.YAMLError, UnicodeError) as error:
        found = yaml.reader.Reader.NON_PRINTABLE.search(text)
        line = text.count("\n", 0, found.start() if found else 0) + 1
        raise BadInput("YAML cannot hold a control character; remove it", f"line {line}") from error


def _place(mark: Any) -> str:
    return f"line {mark.line + 1}, column {mark.column + 1}"


def _refusal(problem: str, event: Any) -> BadInput:
    return BadInput(problem, _place(event.start_mark))


class _Builder:
    def __init__(self, text: str) -> None:
        self.events = yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        self.anchors: dict[str, tuple[Any, int]] = {}  # each with how many values it holds
        self.values = 0
        self.aliased = 0

    def document(self) -> Any:
        documents = []
        for event in self.events:
            if isinstance(event, yaml.DocumentStartEvent):
                if (value := self.value(next(self.events), 0)) is not None:
                    documents.append(value)
                if len(documents) > 1:
                    raise _refusal("a second document begins here; give each its own file", event)
        return documents[0] if documents else None

    def value(self, event: Any, depth: int) -> Any:
        if depth > MAX_NESTING:
            raise too_deep(_place(event.start_mark))
        if isinstance(event, yaml.AliasEvent):
            return self.alias(event)
        if event.tag not in _TAGS:
            raise _refusal(f"the tag {quoted(event.tag)} has no meaning here; remove it", event)
        before = self.values
        self.values += 1
        value: Any
        if isinstance(event, yaml.MappingStartEvent):
            value = self.table(depth + 1)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = []
            while not isinstance(item := next(self.events), yaml.SequenceEndEvent):
                value.append(self.value(item, depth + 1))
        elif event.style or event.tag in ("!", _CORE + "str"):
            value = event.value
        elif re.match(r"[\w -]+:\xa0", event.value):  # which YAML takes for one text
            raise _refusal("a no-break space follows this key's colon; type a plain one", event)
        elif _INTEGER.fullmatch(event.value):
            value = int(event.value)
        else:
            value = _WORDS.get(event.value, event.value)
        if event.anchor:
            self.anchors[event.anchor] = value, self.values - before
        return value

    def alias(self, event: Any) -> Any:
        if event.anchor not in self.anchors:
            raise _refusal(f"no finished anchor is named {quoted(event.anchor)}; add it", event)
        value, size = self.anchors[event.anchor]
        self.values += size
        self.aliased += size
        if self.aliased > MAX_ALIASED:
            raise _refusal(f"aliases repeat more than {MAX_ALIASED:,} values; use fewer", event)
        return deepcopy(value)

    def table(self, depth: int) -> dict[str, Any]:
        table: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            key = self.value(event, depth)
            if isinstance(key, dict | list):
                raise _refusal("a key must be text; put it in quotes", event)
            key = event.value if isinstance(event, yaml.ScalarEvent) else str(key)
            if key in table:
                raise _refusal(f"{quoted(key)} is given twice; keep one", event)
            value = self.value(next(self.events), depth)
            if key == "<<" and not getattr(event, "style", None):
                for part in value if isinstance(value, list) else [value]:
                    if not isinstance(part, dict):
                        raise _refusal("<< merges tables; give it the alias of one", event)
                    merged = part | merged
            else:
                table[key] = value
        return merged | table
