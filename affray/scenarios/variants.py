"""A scenario with other rule options or stats, to see what they do to the odds."""

from collections.abc import Iterator, Mapping
from typing import Any

from msgspec.structs import replace

from affray.engine.groups import stem_of
from affray.engine.opening import opening, restarted
from affray.events.errors import BadInput, located, quoted
from affray.events.lenient import convert, keyed
from affray.events.limits import Name
from affray.events.nesting import check_nesting
from affray.scenarios import Scenario, ScenarioSource, load_scenario
from affray.scenarios.restat import changeable, named, restat
from affray.scenarios.roster import Headcount, numbered

Rules = Mapping[str, Any] | None
Stats = Mapping[str, Mapping[str, Any]] | None


def variant(source: ScenarioSource, rules: Rules = None, stats: Stats = None) -> Scenario:
    """`stats` are by whatever `named` takes."""
    scenario = load_scenario(source)
    check_nesting([rules, stats])
    if rules:
        start = opening(*scenario.setup, dice=())
        given = convert(rules, dict[str, Any], "rules")
        scenario = replace(scenario, rules=restarted(start, rules=given).rules)
    for name, changes in convert(stats or {}, dict[Name, dict[str, Any]], "stats").items():
        with located(f"stats.{name}"):
            scenario = _restated(scenario, name, changes)
    if stats:  # a fault now is the change's, and not the file's
        load_scenario(replace(scenario, file=""))
    return scenario


def flattened(rules: Rules, stats: Stats) -> dict[str, Any]:
    """The changes by dotted names, such as `rules.criticals` and `ayla.ac`."""
    return dict([*_dotted("rules.", rules or {}), *_dotted("", stats or {})])


def _dotted(prefix: str, table: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from _dotted(f"{prefix}{key}.", value)
        else:
            yield f"{prefix}{key}", value


def _restated(scenario: Scenario, name: str, changes: Mapping[str, Any]) -> Scenario:
    rules = scenario.setup.rules
    given = keyed(changes, (*changeable(rules), "count"))
    if "count" in given:
        scenario = _recounted(scenario, name, given.pop("count"))
    ids = {sheet.id for sheet in named(scenario.combatants, name)}
    sheets = [restat(rules, one, given) if one.id in ids else one for one in scenario.combatants]
    return replace(scenario, combatants=tuple(sheets))


def _recounted(scenario: Scenario, name: str, count: object) -> Scenario:
    """Copies of the first, numbered as `count` numbers them, so that each keeps its dice."""
    group = named(scenario.combatants, name)
    first, gone = group[0], {one.id for one in group}
    if len({stem_of(one.id) or one.id for one in group}) > 1:
        raise BadInput(f"{quoted(name)} is of several kinds; name one of them", "count")
    stem = stem_of(first.id) or first.id
    called = first.name.removesuffix(" 1") if stem != first.id else first.name
    copies = numbered(replace(first, id=stem, name=called), convert(count, Headcount, "count"))
    sheets = [
        sheet
        for one in scenario.combatants
        for sheet in (copies if one is first else () if one.id in gone else (one,))
    ]
    bots = {who: bot for who, bot in scenario.bots.items() if who not in gone}
    if first.id in scenario.bots:
        bots |= {one.id: scenario.bots[first.id] for one in copies}
    return replace(scenario, combatants=tuple(sheets), bots=bots)
