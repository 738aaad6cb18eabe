"""Values as people type them, read into typed ones.

Keys may differ in case and spacing, numbers may be text with a unit, and one item may stand for a
list of one. Whatever does not fit is a BadInput that names its place.
"""

import re
import unicodedata
from collections.abc import Collection, KeysView, Mapping, ValuesView
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar, cast

import msgspec
from msgspec import inspect as kinds

from affray.events.errors import BadInput, UnknownKey, located, quoted, suggest

T = TypeVar("T")

# "1.000" is a thousand in much of the world, so it is not read as 1.
_WHOLE = re.compile(r"([+-]?) ?([0-9]{1,30})(?:\.0{0,2})?")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
# By key: the unit that may follow its figure, or each figure of its table.
_UNITS = {
    key: re.compile(rf"(?<=\d)\s?(?:{unit})\s*$", re.IGNORECASE)
    for keys, unit in {
        "speed range reach burst cone line width distance": r"ft\.?|feet|foot|['’′]",
        "rounds max_rounds conditions": r"rounds?|rds?\.?",
        "uses abilities": r"(?:x|×|times)? ?(?:/|a|per) ?day|uses?",
        "hp max_hp": "hp",
    }.items()
    for key in keys.split()
}
# The keys of lists whose words hold no comma, so that one text may give several.
_WORD_LISTS = frozenset(
    {"tags", "tag", "kind", "except", "abilities", "items", "conditions", "condition", "when"}
)
_LISTS = (list, tuple, KeysView, ValuesView)
_SURROGATE = re.compile("[\ud800-\udfff]")
_tuples_read: ContextVar[dict[tuple[int, int], tuple[object, tuple[Any, ...]]]] = ContextVar("read")


def loose(word: str) -> str:
    """What two spellings share if they differ only in case, spacing or Unicode form."""
    return "".join(unicodedata.normalize("NFKC", word).casefold().split())


def loose_key(word: str) -> str:
    """As `loose`, for the project's own words, where `max_hp` may be `Max HP` or `max-hp`."""
    return loose(word).replace("_", "").replace("-", "")


def spelt(word: str, known: Collection[str]) -> str:
    """`word` as `known` spells it, where exactly one fits; otherwise `word` unchanged."""
    if word in known:
        return word
    wanted = loose_key(word)
    fits = [name for name in known if loose_key(name) == wanted]
    return fits[0] if len(fits) == 1 else word


def convert(value: object, target: type[T], place: str = "") -> T:
    """`value` as the type `target`. `place` is its key, and begins the place in any error."""
    token = _tuples_read.set({})
    try:
        with located(place):
            return cast("T", _read(value, _kind_of(cast("Any", target)), place))
    finally:
        _tuples_read.reset(token)


def keyed(value: object, known: Collection[str]) -> dict[str, Any]:
    """A table with its keys spelt as in `known`. Any other key, or one given twice, is an error."""
    table = {}
    for written, item in _table(value, known).items():
        key = spelt(str(written), known)
        if key not in known:
            error = UnknownKey(f"unknown key {quoted(written)}{suggest(key.strip(), known)}")
            error.key = key
            raise error
        if key in table:
            raise BadInput(f"{quoted(key)} is given twice; keep one")
        table[key] = item
    return table


_kind_of = cache(kinds.type_info)


def _read(value: object, kind: kinds.Type, key: str = "") -> Any:
    """`value` as that type. `key` is the one that it was given under, which decides its unit."""
    match kind:
        case kinds.Metadata():
            return _read(value, kind.type, key)
        case kinds.StrType():
            return _text(_without_unit(value, key) if kind.pattern else value, kind)
        case kinds.IntType():
            return _whole(_without_unit(value, key), kind)
        case kinds.BoolType():
            return _boolean(value)
        case kinds.LiteralType():
            return _word(value, [str(word) for word in kind.values])
        case kinds.UnionType():
            return _union(value, kind, key)
        case kinds.StructType():
            return _struct(value, kind)
        case kinds.DictType():
            return _mapping(value, kind, key)
        case kinds.ListType():
            return _items(value, kind)
        case kinds.VarTupleType():
            return _tuple(_split_list(value) if key in _WORD_LISTS else value, kind)
        case kinds.TupleType():
            return _fixed_tuple(_split_list(value), kind)
        case _:
            return value


def _without_unit(value: object, key: str) -> object:
    """Drop the unit from text such as `60 ft`, `1 round` or `2/day`."""
    return _UNITS[key].sub("", value) if isinstance(value, str) and key in _UNITS else value


def _split_list(value: object) -> object:
    """The items of a list that was typed as one text, such as `undead, evil` or `(1, 2)`."""
    if not isinstance(value, str) or ("," not in value and value.strip()):
        return value
    text = value.strip()
    text = text[1:-1] if text[:1] + text[-1:] in ("()", "[]") else text
    return [item.strip() for item in text.split(",") if item.strip()]


def _mismatch(wanted: str, value: object) -> BadInput:
    if isinstance(value, Mapping | list | tuple):
        found = "a table" if isinstance(value, Mapping) else f"a list of {len(value)}"
    else:
        found = "nothing" if value is None else quoted(value)
    return BadInput(f"expected {wanted}, but found {found}")


def _text(value: object, kind: kinds.StrType) -> str:
    if type(value) is int and value.bit_length() < 1024:
        value = str(value)
    if not isinstance(value, str):
        raise _mismatch("text (put it in quotes)", value)
    if kind.min_length and not value.strip():
        raise BadInput("this cannot be empty")
    if kind.max_length is not None and len(value) > kind.max_length:
        raise BadInput(f"{quoted(value)} is too long; the limit is {kind.max_length:,} characters")
    if _SURROGATE.search(value):
        raise BadInput(f"{quoted(value)} holds half of a Unicode character; type it again")
    if kind.pattern and not re.search(kind.pattern, value):
        raise _mismatch(f"text that matches {kind.pattern}", value)
    return str(value)


def _whole(value: object, kind: kinds.IntType) -> int:
    if isinstance(value, str):
        text = unicodedata.normalize("NFKC", value).replace("−", "-").strip()
        if found := _WHOLE.fullmatch(text):
            value = int(found[1] + found[2])
    elif isinstance(value, float) and value.is_integer():
        value = int(value)
    if not isinstance(value, int) or isinstance(value, bool):
        raise _mismatch("a whole number", value)
    low = 1 - 2**53 if kind.ge is None else kind.ge
    high = 2**53 - 1 if kind.le is None else kind.le
    if not low <= value <= high:
        shown = value if value.bit_length() < 128 else "this number"
        raise BadInput(f"{shown} is out of range; give from {low:,} to {high:,}")
    return int(value)


def _boolean(value: object) -> bool:
    truth = _BOOLEANS.get(loose(value)) if isinstance(value, str) else value
    if not isinstance(truth, bool):
        raise _mismatch("true or false", value)
    return truth


def _word(value: object, known: list[str]) -> str:
    if not isinstance(value, str):
        raise _mismatch(" or ".join(known), value)
    if (word := spelt(value, known)) not in known:
        raise BadInput(f"{quoted(value)} is not on offer{suggest(value, known)}")
    return word


def _union(value: object, kind: kinds.UnionType, key: str) -> Any:
    if value is None and kind.includes_none:
        return None
    errors: list[BadInput] = []
    is_list = isinstance(value, _LISTS)
    for option in kind.types:
        # A number that is out of range must not slip through as text.
        as_text = errors and isinstance(option, kinds.StrType) and not isinstance(value, str)
        as_list = errors and isinstance(option, kinds.VarTupleType) and not is_list
        if not (as_text or as_list or isinstance(option, kinds.NoneType)):
            try:
                return _read(value, option, key)
            except BadInput as error:
                errors.append(error)
    is_number = isinstance(value, str) and _WHOLE.fullmatch(value.strip())
    raise errors[0 if is_number and isinstance(kind.types[0], kinds.IntType) else -1]


def _table(value: object, keys: Collection[str] = ()) -> Mapping[Any, Any]:
    if isinstance(value, msgspec.Struct):
        return msgspec.structs.asdict(value)
    if not isinstance(value, Mapping):
        like = f" (such as {' and '.join(map(quoted, list(keys)[:2]))})" if keys else ""
        raise _mismatch(f"a table of keys{like} and values", value)
    return value


def _struct(value: object, kind: kinds.StructType) -> Any:
    fields = {field.encode_name: field for field in kind.fields}
    if spare := getattr(kind.cls, "spare_keys_go_in", ""):
        value = _with_spare_keys_moved(_table(value, fields), fields, spare)
    given = keyed(value, fields)
    values = {}
    for name, field in fields.items():
        if given.get(name) is not None:
            with located(name):
                values[field.name] = _read(given[name], field.type, name)
        elif field.required:
            raise BadInput(f"{quoted(name)} is missing; add it")
    return kind.cls(**values)


def _with_spare_keys_moved(
    table: Mapping[Any, Any], known: Collection[str], spare: str
) -> dict[Any, Any]:
    """With the keys that are not `known` moved into the table under `spare`."""
    own = {key: item for key, item in table.items() if spelt(str(key), known) in known}
    others = {key: item for key, item in table.items() if key not in own and item is not None}
    if others:
        own = keyed(own, known)
        with located(spare):
            inner = _table(own.get(spare) or {})
        if twice := others.keys() & inner.keys():
            raise BadInput(f"{quoted(twice.pop())} is given twice; keep one")
        own[spare] = {**inner, **others}
    return own


def _check_size(size: int, limit: int | None) -> None:
    if limit is not None and size > limit:
        raise BadInput(f"there are {size:,} entries; the limit is {limit:,}")


def _mapping(value: object, kind: kinds.DictType, under: str) -> dict[Any, Any]:
    takes_booleans = any(
        isinstance(one, kinds.BoolType) for one in getattr(kind.value_type, "types", ())
    )
    if takes_booleans and isinstance(value, str | list | tuple):  # a list of those that are true
        value = dict.fromkeys(convert(value, tuple[str, ...]), True)
    given = _table(value)
    _check_size(len(given), kind.max_length)
    table = {}
    for written, item in given.items():
        key = _read(written, kind.key_type)
        if key in table:
            raise BadInput(f"{quoted(key)} is given twice; keep one")
        if item is None and isinstance(kind.value_type, kinds.StrType):
            continue  # as YAML reads a blank `title:`
        with located(str(key)):
            table[key] = _read(item, kind.value_type, key if key in _UNITS else under)
    return table


def _items(value: object, kind: kinds.VarTupleType | kinds.ListType) -> list[Any]:
    listed = list(value) if isinstance(value, _LISTS) else [value]
    _check_size(len(listed), kind.max_length)
    items = []
    for number, item in enumerate(listed, 1):
        with located(str(number)):
            items.append(_read(item, kind.item_type))
    return items


def _tuple(value: object, kind: kinds.VarTupleType) -> tuple[Any, ...]:
    """A tuple that many share, as a counted group shares its weapons, is read only once."""
    if type(value) is not tuple:
        return tuple(_items(value, kind))
    read, key = _tuples_read.get(), (id(value), id(kind))
    if key not in read:
        read[key] = value, tuple(_items(value, kind))  # with `value`, so that its id is not reused
    return read[key][1]


def _fixed_tuple(value: object, kind: kinds.TupleType) -> tuple[Any, ...]:
    if not isinstance(value, list | tuple) or len(value) != len(kind.item_types):
        raise _mismatch(f"a list of {len(kind.item_types)}", value)
    return tuple(_read(item, part) for item, part in zip(value, kind.item_types, strict=True))
