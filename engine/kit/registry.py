"""The rulesets that can be played, with their revisions side by side.

One is loaded when its name is first asked for. A log names a ruleset, and never a module.
"""

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from typing import Any, NoReturn, TypeVar

import msgspec

from affray.engine.kit.options import Rules, is_bundled
from affray.engine.kit.ruleset import Ruleset
from affray.engine.kit.slips import slips
from affray.events import plugins
from affray.events.codec import encode
from affray.events.commands import Start
from affray.events.errors import BadInput, located, quoted, suggest
from affray.events.lenient import spelt

R = TypeVar("R", bound=type[Ruleset])

RULESETS: dict[str, dict[int, type[Ruleset]]] = {}
# Those of format 1 are found without a search of what is installed, which takes a while.
_BUNDLED = {"greatswords": "Greatswords", "steps": "Steps"}


class MissingRuleset(BadInput):
    """No such ruleset or revision can be played here. Its logs can still be read."""


def register(ruleset: R) -> R:
    """Make a ruleset playable by name, with the earlier revisions that it is a subclass of.

    Use it as a class decorator.
    """
    if not (isinstance(ruleset, type) and issubclass(ruleset, Ruleset)):
        raise BadInput(f"{quoted(ruleset)} is not a subclass of affray.Ruleset")
    if slip := next(slips(ruleset), None):
        raise MissingRuleset(f"in the ruleset {ruleset.__name__}, {slip}")
    name, revision = getattr(ruleset, "name", None), getattr(ruleset, "revision", None)
    if not (name and isinstance(name, str) and type(revision) is int):
        raise BadInput(f"give {ruleset.__name__} a `name`, and a whole number as its `revision`")
    known = _revisions(name).setdefault(revision, ruleset)
    if known is not ruleset:
        raise BadInput(f"{quoted(name)} has a revision {revision} already")
    for base in reversed(ruleset.__mro__):  # so a revision is the class that first has its number
        if _is_named(base, name) and getattr(base, "revision", revision) not in RULESETS[name]:
            register(base)
    return ruleset


def _is_named(found: object, name: str) -> bool:
    return (
        isinstance(found, type)
        and issubclass(found, Ruleset)
        and getattr(found, "name", "") == name
    )


def _revisions(name: str) -> dict[int, type[Ruleset]]:
    revisions = RULESETS.setdefault(name, {})
    if name in _BUNDLED and 1 not in revisions:
        revisions[1] = getattr(import_module(f"affray.engine.rulesets.{name}"), _BUNDLED[name])
    return revisions


def ruleset_names() -> list[str]:
    """All that can be asked for. This loads none."""
    return sorted({*_BUNDLED, *RULESETS, *plugins.installed("affray.rulesets")})


def every_ruleset() -> list[type[Ruleset]]:
    """Each revision of each. This loads them all, and passes over a plug-in that is broken."""
    found = []
    for name in ruleset_names():
        with suppress(BadInput):
            find_ruleset(name)
            found += [RULESETS[name][revision] for revision in sorted(RULESETS[name])]
    return found


def find_ruleset(name: str, revision: int | None = None) -> type[Ruleset]:
    """That revision of a ruleset, or its latest."""
    if name not in RULESETS and name not in _BUNDLED:
        name = spelt(name, known := ruleset_names())
        if name not in known:
            raise MissingRuleset(
                f"the ruleset {quoted(name)} is not installed{suggest(name, known)}", "ruleset"
            )
    revisions = _revisions(name) if name in _BUNDLED else RULESETS.get(name, {})
    if not revisions or (revision is not None and revision not in revisions):
        with located("ruleset"):
            _register_installed(name)
        revisions = RULESETS[name]
    if revision is None:
        return revisions[max(revisions)]
    if revision not in revisions:
        whose = "Affray" if is_bundled(revisions[max(revisions)]) else "its package"
        raise MissingRuleset(
            f"this Affray has no revision {quoted(revision)} of {name}, and its latest is "
            f"{max(revisions)}" + (f"; upgrade {whose}" if revision > max(revisions) else ""),
            "revision",
        )
    return revisions[revision]


def _register_installed(name: str) -> None:
    """Register all that packages offer under this name, or on a fault none, so it shows again."""
    before = dict(RULESETS.get(name, {}))
    try:
        for ruleset in _loaded(name):
            if register(ruleset).name != name:
                raise BadInput(f"the plug-in {quoted(name)} calls itself {quoted(ruleset.name)}")
    except BadInput as error:
        RULESETS[name] = before
        error.problem += plugins.rivalry("affray.rulesets", name)
        raise


def _loaded(name: str) -> list[Any]:
    """One that is installed but broken is as good as missing: its logs can still be read."""
    try:
        named = plugins.load("affray.rulesets", name)
    except BadInput as error:
        raise MissingRuleset(error.problem) from error
    # Its package may list another revision under another key.
    others = plugins.load_siblings("affray.rulesets", name)
    return [*named, *(other for other in others if _is_named(other, name))]


def options_in(start: Start) -> dict[str, Any]:
    """A log's options. One from before format 3 does not name its `common_revision`, of 1."""
    return start.rules if start.format > 2 else start.rules | {"common_revision": 1}


def rules_of(start: Start) -> Ruleset:
    """A log's ruleset. If that is missing, a stand-in, with which the log can only be read."""
    options = options_in(start)
    try:
        return _resolved(find_ruleset(start.ruleset, start.revision), encode(options))
    except MissingRuleset:
        stats = dict.fromkeys(start.roster[0].stats if start.roster else (), 0)
        common = {key: value for key, value in options.items() if key in _COMMON}
        return _resolved(_stand_in(start.ruleset, start.revision, stats), encode(common))


def sharing_options(start: Start) -> Start:
    """An equal event. With a pack, a copy of its options would be most of a fight's memory."""
    return msgspec.structs.replace(start, rules=_decoded(encode(start.rules)))


_decoded = lru_cache(maxsize=64)(msgspec.json.decode)
_COMMON = Rules.__struct_fields__


class StandIn(Ruleset, frozen=True):
    """It has the common options of a ruleset that is missing, and says so if it is to play."""

    def _refuse(self, *_: object) -> NoReturn:
        find_ruleset(self.name, self.revision)
        raise MissingRuleset(f"{quoted(self.name)} was missing when this fight was opened")

    check = play_round = _refuse  # type: ignore[assignment]


def _stand_in(name: str, revision: int, stats: Mapping[str, int]) -> Any:
    described = {"name": name, "revision": revision, "stats": stats}
    return msgspec.defstruct("StandIn", [], bases=(StandIn,), namespace=described, frozen=True)


@lru_cache(maxsize=64)  # a server's many fights share a few sets of options
def _resolved(ruleset: type[Ruleset], options: bytes) -> Ruleset:
    with located("rules"):
        return ruleset.resolve(msgspec.json.decode(options))
