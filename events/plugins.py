"""What other packages offer through entry points. Only they say which module a name stands for."""

from functools import cache
from typing import TYPE_CHECKING, Any, Literal

from affray.events.errors import BadInput, quoted

if TYPE_CHECKING:
    from importlib.metadata import EntryPoints

Group = Literal["affray.rulesets", "affray.bots"]


@cache
def _entry_points(group: Group) -> "EntryPoints":
    from importlib.metadata import entry_points  # slow to load, and most fights need none

    return entry_points(group=group)


def installed(group: Group) -> set[str]:
    """The names on offer. This imports none of them."""
    return _entry_points(group).names


def load(group: Group, name: str) -> list[Any]:
    """All that goes by that name, such as each revision of a ruleset."""
    found = []
    for point in _entry_points(group).select(name=name):
        try:
            found.append(point.load())
        except Exception as error:
            raise BadInput(
                f"the plug-in {quoted(name)} ({point.value}) cannot be loaded: {error!r}"
            ) from error
    return found
