"""One event without the figures of those who are hidden."""

from collections.abc import Callable, Collection
from functools import cache
from typing import Any

from msgspec.structs import fields, replace

from affray.engine.hiding.fields import ASIDES, FIELDS, WORKINGS
from affray.events import consequences as did
from affray.events.causes import CAUSE_FIELDS
from affray.events.commands import Event
from affray.events.copies import Partial

Names = tuple[str, ...]

# Of saves, morale, abilities, ruled actions and the GM. No ruleset has a hand in these rolls.
_COMMON_RULES = frozenset({"A5", "A6", "A8", "C11", "C12"})
_REQUIRED = object()


def withheld(event: Any, hidden: Collection[str], *, is_promised: bool) -> Names:
    """The fields that hold a hidden figure or, without the ruleset's promise, that might."""
    kind: type[Event] = type(event)
    roles = _roles(kind)
    if kind is did.Rolled and event.rule in _COMMON_RULES:
        return _owned(kind, (event.who in hidden,) * len(roles))
    if kind in WORKINGS and not is_promised:
        return (*FIELDS[kind].figures, "success")
    if kind is did.Rolled and not (event.needs and event.against):
        return _owned(kind, (event.who in hidden,) * len(roles))
    if kind is did.Ordered:
        is_known = is_promised and not any(who in hidden for who in event.order)
        return () if is_known else ("initiative",)
    if kind is did.StatusChanged and event.rises in (0, did.DYING):
        return ()
    return _owned(kind, tuple([getattr(event, role) in hidden for role in roles]))


@cache
def _roles(kind: type[Event]) -> Names:
    return tuple(dict.fromkeys(role for roles in FIELDS[kind].figures.values() for role in roles))


@cache
def _owned(kind: type[Event], are_hidden: tuple[bool, ...]) -> Names:
    hidden = {role for role, is_hidden in zip(_roles(kind), are_hidden, strict=True) if is_hidden}
    return tuple(name for name, owners in FIELDS[kind].figures.items() if hidden & {*owners})


def without(event: Event, names: Names) -> Event:
    """The event without these fields, or any that is unlisted. If it has none, `event` itself."""
    return _cutter(type(event), names)(event)


@cache
def _cutter(kind: type[Event], names: Names) -> Callable[[Any], Event]:
    if not ASIDES.issuperset(names):
        return lambda event: partial(event, names)
    listed = {*FIELDS[kind].public, *FIELDS[kind].figures, *CAUSE_FIELDS} - {*names}
    defaults = _defaults(kind)
    blanks = {name: defaults[name] for name in kind.__struct_fields__ if name not in listed}
    return (lambda event: replace(event, **blanks)) if blanks else lambda event: event


def partial(event: Event, names: Names = ()) -> Partial:
    shown = {
        name: value
        for name, default in _shown(type(event), names)
        if (value := getattr(event, name)) != default
    }
    return Partial(event.type, shown)


@cache
def _shown(kind: type[Event], names: Names) -> list[tuple[str, object]]:
    listed, defaults = (*FIELDS[kind].public, *FIELDS[kind].figures), _defaults(kind)
    return [(name, defaults.get(name, _REQUIRED)) for name in listed if name not in names]


def _defaults(kind: type[Event]) -> dict[str, Any]:
    return {
        one.name: one.default_factory() if callable(one.default_factory) else one.default
        for one in fields(kind)
        if not one.required
    }


@cache
def always_whole() -> frozenset[type[Event]]:
    """The types that have nothing but public fields."""
    return frozenset(
        kind
        for kind, listed in FIELDS.items()
        if {*listed.public, *CAUSE_FIELDS} >= {*kind.__struct_fields__}
    )
