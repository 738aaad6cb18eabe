"""The rulesets that can be played, with their revisions side by side."""

from functools import lru_cache
from typing import TypeVar

import msgspec

from affray.engine.greatswords import Greatswords
from affray.engine.ruleset import Ruleset, word_of
from affray.engine.steps import Steps
from affray.events.codec import encode
from affray.events.commands import Start
from affray.events.errors import BadInput, located, quoted

R = TypeVar("R", bound=type[Ruleset])

RULESETS: dict[str, dict[int, type[Ruleset]]] = {}


def register(ruleset: R) -> R:
    """Make a ruleset, or a new revision of one, playable by name. Use it as a class decorator."""
    known = RULESETS.setdefault(ruleset.name, {}).setdefault(ruleset.revision, ruleset)
    if known is not ruleset:
        raise BadInput(f"{quoted(ruleset.name)} has a revision {ruleset.revision} already")
    return ruleset


def find_ruleset(name: str, revision: int | None = None) -> type[Ruleset]:
    """That revision of a ruleset, or its latest."""
    name = word_of(name, RULESETS, "ruleset")
    revisions = RULESETS[name]
    if revision is None:
        return revisions[max(revisions)]
    if revision not in revisions:
        raise BadInput(
            f"this Affray has no revision {quoted(revision)} of {name}, and its latest is "
            f"{max(revisions)}" + ("; upgrade Affray" if revision > max(revisions) else ""),
            "revision",
        )
    return revisions[revision]


def rules_of(start: Start) -> Ruleset:
    return _resolved(find_ruleset(start.ruleset, start.revision), encode(start.rules))


@lru_cache(maxsize=64)  # a server's many fights share a few sets of options
def _resolved(ruleset: type[Ruleset], options: bytes) -> Ruleset:
    with located("rules"):
        return ruleset.resolve(msgspec.json.decode(options))


register(Greatswords)
register(Steps)
