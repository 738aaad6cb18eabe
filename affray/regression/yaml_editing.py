"""Changing values in a YAML text, while its comments and layout stay."""

import math
import re
from collections.abc import Iterator
from typing import Any

import yaml

from affray.events.errors import BadInput
from affray.events.plain_yaml import parse_yaml

Edit = tuple[int, int, str]  # from where to where, and what goes there

_SHARED = "an alias shares a figure that differs; change `expect` by hand"


def edited(text: str, new: Any) -> str:
    """The text, changed so that it reads as `new`."""
    edits = _edits(text, yaml.compose(text, yaml.SafeLoader), parse_yaml(text), new)
    for start, end, words in sorted(edits, reverse=True):
        text = text[:start] + words + text[end:]
    if parse_yaml(text) != new:
        raise BadInput(_SHARED)
    return text


def _edits(text: str, node: Any, old: Any, new: Any) -> Iterator[Edit]:
    if isinstance(node, yaml.SequenceNode):
        for item, was, now in zip(node.value, old, new, strict=True):
            yield from _edits(text, item, was, now)
        return
    written = {key.value: (key, value) for key, value in node.value}
    for name in old | new:
        was, now = old.get(name), new.get(name)
        if was == now:
            continue
        if name not in written:
            first = node.value[0][0].start_mark
            newline = "\r\n" if "\r\n" in text else "\n"
            gap = ", " if node.flow_style else newline + " " * first.column
            yield first.index, first.index, f"{name}: {_inline(now)}{gap}"
            continue
        key, value = written[name]
        if (end := _end(value)) < key.end_mark.index:  # an alias has its anchor's place
            raise BadInput(_SHARED)
        if name not in new:
            comma = re.match(r"\s*,", text[end:])
            yield key.start_mark.index, end + (comma.end() if comma else 0), ""
        elif was and now and isinstance(now[0] if isinstance(now, list) else now, dict):
            yield from _edits(text, value, was, now)
        else:
            yield key.end_mark.index, end, f": {_inline(now)}"


def _end(node: Any) -> int:
    """A block's own end is past the comments that follow it."""
    if isinstance(node, yaml.ScalarNode) or node.flow_style:
        return int(node.end_mark.index)
    last = node.value[-1]
    return _end(last[1] if isinstance(node, yaml.MappingNode) else last)


def _inline(value: Any) -> str:
    as_list = yaml.safe_dump([value], default_flow_style=True, width=math.inf, allow_unicode=True)
    return as_list[1:-2]
