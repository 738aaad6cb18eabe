"""Rulesets and bots that installed packages offer through entry points.

A name in a log or a scenario is only looked up among these, and never imported as a module.
"""

from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any, Literal
from warnings import warn

from affray.events.errors import BadInput, quoted

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint, EntryPoints

Group = Literal["affray.rulesets", "affray.bots"]


@cache
def _entry_points(group: Group) -> "list[tuple[str, EntryPoint]]":
    """The group's entry points, each with its package's name.

    Packages are read one by one, since `entry_points()` fails whole if any has a malformed file.
    """
    from importlib.metadata import distributions  # slow to load, and most fights need none

    offers: dict[str, EntryPoints] = {}
    for package in distributions():
        try:
            if points := package.entry_points.select(group=group):
                offers.setdefault(package.name, points)  # the first on the path is the one imported
        except (TypeError, ValueError):
            with suppress(ValueError):
                if group in (package.read_text("entry_points.txt") or ""):
                    warn(f"{package.name} has a malformed entry_points.txt", stacklevel=1)
    return [(package, point) for package, points in offers.items() for point in points]


def installed(group: Group) -> set[str]:
    """The names on offer. This imports none of them."""
    return {point.name for _, point in _entry_points(group)}


def rivalry(group: Group, name: str) -> str:
    """The end of an error message, if several packages offer this name."""
    packages = sorted({package for package, point in _entry_points(group) if point.name == name})
    return f"; {' and '.join(packages)} each offer it, so keep one" if packages[1:] else ""


def load(group: Group, name: str) -> list[Any]:
    """Import every plug-in of that name."""
    found = []
    for point in (point for _, point in _entry_points(group) if point.name == name):
        try:
            found.append(point.load())
        except Exception as error:
            raise BadInput(
                f"the plug-in {quoted(name)} ({point.value}) cannot be loaded: {error!r}"
            ) from error
    return found


def load_siblings(group: Group, name: str) -> list[Any]:
    """Import the other plug-ins of the packages that offer this name, skipping any that fail."""
    packages = {package for package, point in _entry_points(group) if point.name == name}
    found = []
    for package, point in _entry_points(group):
        if package in packages and point.name != name:
            with suppress(Exception):  # `load` reports it, if that one is asked for
                found.append(point.load())
    return found
