"""TOML, JSON and YAML as people save them, read into plain tables, lists and values."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any, Literal

from affray.events.errors import BadInput, import_extra, quoted, suggest
from affray.events.files import StrPath, read_text, using
from affray.events.limits import MAX_NESTING, MAX_SCENARIO_BYTES
from affray.events.log import looks_like_log
from affray.events.nesting import check_nesting, too_deep

Kind = Literal["toml", "json", "yaml"]

SUFFIXES: dict[str, Kind] = {".toml": "toml", ".json": "json", ".yaml": "yaml", ".yml": "yaml"}

_IS_A_LOG = "this is a log, not a scenario; `affray replay` tells it and `affray audit` checks it"
_FENCE = re.compile(r"\s*+```\w*+[ \t]*+(?=\n)")
_FIRST_LINE = re.compile(r"^[ \t]*+([^#\s].*)", re.MULTILINE)
_JSON_TOKEN = re.compile(r'("(?:[^"\\]++|\\.)*+")(\s*+:)?|[{}]')
# tomllib takes quadratic time over a dotted key, so a very long one must not reach it.
_TOML_DEEP_KEY = re.compile(
    r"""(?:^|[{,])[ \t]*+\[{0,2}[ \t]*+"""
    r"""(?:(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+)"""
    f"{{{MAX_NESTING * 8}}}",
    re.MULTILINE,
)
_TOML_HINTS = {
    "Cannot": "this is given twice, so keep one; a list's entries have [[two]] brackets",
    "Duplicate": "keep one",
    "Invalid value": 'put text in straight "quotes", and write true and false in lower case',
    "Expected '='": 'write key = value, with the key in "quotes" unless it is plain ASCII',
    "Expected newline": 'give one key a line, and put text and dice in quotes, as in "1d8"',
    "Unclosed": 'close the bracket, part its items with commas, and quote dice, as in "1d8"',
    "Illegal character": "close the quotes on the same line",
    "Unescaped": "write a backslash twice",
}
_JSON_HINTS = {
    "Expecting property name": "put keys in double quotes, with no comment or comma before a }",
    "Expecting value": "put text in double quotes, with no comment or comma before a ]",
    "Expecting ','": 'add the comma or closing bracket, and quote dice, as in "1d8"',
    "Illegal trailing comma": "remove it",
    "Extra data": "a file holds one object, so remove what follows it",
}


def read_document(path: StrPath) -> Any:
    """The contents of a file. Its suffix says which kind it is, or else its first line does."""
    with using(path):
        suffix = Path(path).suffix.lower()
        if suffix == ".jsonl":
            raise BadInput(_IS_A_LOG)
        text = _unfenced(read_text(path, MAX_SCENARIO_BYTES))
        return parse_document(text, SUFFIXES.get(suffix))


def parse_document(text: str, kind: Kind | None = None) -> Any:
    kind = kind or kind_of(text.removeprefix("\ufeff"))
    if kind not in _PARSERS:
        raise BadInput(f"{quoted(kind)} is not a kind of document{suggest(kind, _PARSERS)}")
    if len(text) > MAX_SCENARIO_BYTES:
        raise BadInput(f"this is larger than the limit of {MAX_SCENARIO_BYTES >> 20} MiB")
    text = text.removeprefix("\ufeff")
    if not _FIRST_LINE.search(text):
        raise BadInput("this is empty; a scenario needs `combatants`, and a pack `abilities`")
    if looks_like_log(text[:200].encode(errors="replace")):
        raise BadInput(_IS_A_LOG)
    try:
        document = _PARSERS[kind](text)
    except RecursionError as error:
        raise too_deep() from error
    except BadInput as error:
        _blame_no_break_space(text, error)
        raise
    except ValueError as error:  # from int(), which neither parser gives a place
        raise BadInput("a number has thousands of digits; shorten it") from error
    check_nesting(document)
    return document


def _unfenced(text: str) -> str:
    """Without the fence of the Markdown block that it was copied from. Lines keep their place."""
    opening = _FENCE.match(text)
    if opening and (rest := text[opening.end() :].rstrip()).endswith("\n```"):
        return "\n" * opening[0].count("\n") + rest.removesuffix("```")
    return text


def _blame_no_break_space(text: str, error: BadInput) -> None:
    """Point a syntax error at a no-break space, which looks like any other space."""
    if found := re.search(r"(?m)^[\w -]++:\xa0", text):  # YAML stumbles on a later line
        error.place = _place(text, found.end() - 1)
    if found := re.match(r"line (\d+)", error.place):
        line = text.split("\n", int(found[1]))[int(found[1]) - 1 :][:1]
        if "\xa0" in "".join(line) and "no-break" not in error.problem:
            error.problem += ". This line has a no-break space; type a plain one"


def kind_of(text: str) -> Kind:
    """Judged by the first line that is not blank or a comment."""
    found = _FIRST_LINE.search(text)
    first = found[1][:1000] if found else "{"
    if first.startswith("{"):
        return "json"
    if re.match(r"\[|[^:]*=", first):
        return "toml"
    if re.match(r"---|%YAML|[\w\"' -]+:(\s|$)", first):
        return "yaml"
    raise BadInput("this is not TOML, JSON or YAML; give a .toml, .json or .yaml file")


def _place(text: str, offset: int) -> str:
    line, column = text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)
    return f"line {line}, column {column}"


def _invalid(kind: str, cause: str, hints: dict[str, str], place: str) -> BadInput:
    hint = next(
        (hint for start, hint in hints.items() if cause.startswith(start)),
        "check the quotes, commas and brackets here",
    )
    return BadInput(f"this is not valid {kind} ({cause[:200]}); {hint}", place)


def _toml(text: str) -> Any:
    if found := _TOML_DEEP_KEY.search(text):
        raise too_deep(_place(text, found.start()))
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        cause, _, place = str(error).removesuffix(")").rpartition(" (at ")
        if not place.startswith("line"):
            place = _place(text, len(text))
        raise _invalid("TOML", cause, _TOML_HINTS, place) from error


def _json(text: str) -> Any:
    def table(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found = dict(pairs)
        if len(found) < len(pairs):
            _refuse_repeated_key(text)
        return found

    try:
        return json.loads(text, object_pairs_hook=table)
    except json.JSONDecodeError as error:
        raise invalid_json(error) from error


def invalid_json(error: json.JSONDecodeError) -> BadInput:
    cause = error.msg.removesuffix(" at").removesuffix(" starting")
    return _invalid("JSON", cause, _JSON_HINTS, _place(error.doc, error.pos))


def _refuse_repeated_key(text: str) -> None:
    """Find the repeated key again in the text, since the parser gives no place for it."""
    tables: list[set[str]] = []
    for token in _JSON_TOKEN.finditer(text):
        if token[0] == "{":
            tables.append(set())
        elif token[0] == "}":
            tables.pop()
        elif token[2]:
            if (key := json.loads(token[1])) in tables[-1]:
                place = _place(text, token.start())
                raise BadInput(f"{quoted(key)} is given twice; keep one", place)
            tables[-1].add(key)


def _yaml(text: str) -> Any:
    import_extra("yaml", "yaml")
    from affray.events.plain_yaml import parse_yaml

    return parse_yaml(text)


_PARSERS = {"toml": _toml, "json": _json, "yaml": _yaml}
