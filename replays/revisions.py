"""A recorded fight or a scenario, moved to another revision of its rules."""

from collections.abc import Mapping
from typing import Any, Literal

from msgspec.structs import replace

from affray.engine.commands.opening import options_of, restarted
from affray.engine.kit.options import COMMON_REVISION, Rules
from affray.engine.kit.registry import find_ruleset, rules_of
from affray.engine.kit.ruleset import Ruleset
from affray.events.commands import Start
from affray.events.errors import BadInput, quoted
from affray.events.lenient import convert, keyed, loose
from affray.scenarios import Scenario, ScenarioSource, load_scenario

Revision = int | Literal["latest"] | None  # None keeps the fight's own


def read_revision(given: object) -> Revision:
    if given is None:
        return None
    if isinstance(given, str) and loose(given) == "latest":
        return "latest"
    try:
        return convert(given, int)
    except BadInput:
        raise BadInput(f"give a number or latest, not {quoted(given)}", "revision") from None


def _wanted(old: Rules, revision: Revision) -> tuple[type[Ruleset], int]:
    """The ruleset, and the revision of the common rules. Only "latest" moves that."""
    if (number := read_revision(revision)) == "latest":
        return find_ruleset(old.name), COMMON_REVISION
    return find_ruleset(old.name, old.revision if number is None else number), old.common_revision


def is_latest(rules: Rules) -> bool:
    return _wanted(rules, "latest") == (type(rules), rules.common_revision)


def revised_start(start: Start, revision: Revision) -> Start:
    """A log's start under `revision`. An option or stat at the old default takes the new one."""
    old = rules_of(start)
    new, common = _wanted(old, revision)
    if (new, common) == (type(old), old.common_revision):
        return start
    old_defaults = options_of(old.resolve({"common_revision": old.common_revision}))
    chosen = _known_to(new, _apart_from(old_defaults, start.rules))
    return restarted(
        replace(start, rules=options_of(new.resolve({"common_revision": common}))),
        revision=new.revision,
        rules=chosen | {"common_revision": common},
        roster=[replace(one, stats=_apart_from(old.stats, one.stats)) for one in start.roster],
    )


def revised_scenario(source: ScenarioSource, revision: Revision) -> Scenario:
    """What a scenario sets, it keeps. What it leaves out takes the new default."""
    scenario = load_scenario(source)
    old = scenario.setup.rules
    new, common = _wanted(old, revision)
    if (new, common) == (type(old), old.common_revision):
        return scenario
    rules = _known_to(new, keyed(scenario.rules, old.__struct_fields__))
    pinned = scenario.revision if new is type(old) else new.revision
    return load_scenario(
        replace(scenario, revision=pinned, rules=rules | {"common_revision": common})
    )


def _known_to(ruleset: type[Ruleset], options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in ruleset.__struct_fields__}


def _apart_from(defaults: Any, given: Any) -> Any:
    """`given`, without the values that equal their defaults, at any depth."""
    if not (isinstance(defaults, Mapping) and isinstance(given, Mapping)):
        return given
    return {
        name: _apart_from(defaults.get(name), value)
        for name, value in given.items()
        if name not in defaults or value != defaults[name]
    }
