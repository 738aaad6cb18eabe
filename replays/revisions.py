"""A recorded fight or a scenario, moved to another revision of its ruleset."""

from collections.abc import Mapping
from typing import Any, Literal

from msgspec.structs import replace

from affray.engine.commands.opening import options_of, restarted
from affray.engine.kit.registry import find_ruleset, rules_of
from affray.engine.kit.ruleset import Ruleset
from affray.events.commands import Start
from affray.events.errors import BadInput, quoted
from affray.events.lenient import convert, keyed, loose
from affray.events.sheets import Sheet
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


def _wanted(old: type[Ruleset], revision: Revision) -> type[Ruleset]:
    number = read_revision(revision)
    return old if number is None else find_ruleset(old.name, None if number == "latest" else number)


def revised_start(start: Start, revision: Revision) -> Start:
    """A log spells out its defaults, so an option or stat at the old default takes the new one."""
    old = find_ruleset(start.ruleset, start.revision)
    if (new := _wanted(old, revision)) is old:
        return start
    common = {"common_revision": rules_of(start).common_revision}
    chosen = _apart_from(options_of(old.resolve(common)), start.rules)
    return restarted(
        replace(start, rules=options_of(new.resolve(common))),
        revision=new.revision,
        rules=_known_to(new, chosen),
        roster=[_following(sheet, old) for sheet in start.roster],
    )


def revised_scenario(source: ScenarioSource, revision: Revision) -> Scenario:
    """What a scenario sets, it keeps. What it leaves out takes the new default."""
    scenario = load_scenario(source)
    old = type(scenario.setup.rules)
    if (new := _wanted(old, revision)) is old:
        return scenario
    rules = _known_to(new, keyed(scenario.rules, old.__struct_fields__))
    rules["common_revision"] = scenario.setup.rules.common_revision
    return load_scenario(replace(scenario, revision=new.revision, rules=rules))


def _known_to(ruleset: type[Ruleset], options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in ruleset.__struct_fields__}


def _apart_from(defaults: Any, given: Any) -> Any:
    if not (isinstance(defaults, Mapping) and isinstance(given, Mapping)):
        return given
    return {
        name: _apart_from(defaults.get(name), value)
        for name, value in given.items()
        if name not in defaults or value != defaults[name]
    }


def _following(sheet: Sheet, old: type[Ruleset]) -> Sheet:
    return replace(sheet, stats=_apart_from(old.stats, sheet.stats))
