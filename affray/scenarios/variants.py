"""A scenario with other rule options or stats, to see what they do to the odds."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from msgspec import to_builtins
from msgspec.structs import asdict, replace

from affray.engine.commands.groups import stem_of
from affray.engine.commands.opening import WholeTable, opening, options_of, restarted
from affray.events.errors import BadInput, located, quoted
from affray.events.lenient import convert, keyed, loose, spelt
from affray.events.limits import Name
from affray.events.nesting import check_nesting
from affray.scenarios import Scenario, ScenarioSource, load_scenario
from affray.scenarios.carry_over import still_carried
from affray.scenarios.restat import changeable, check_uses, is_none, named, restat
from affray.scenarios.roster import Headcount, numbered

Rules = Mapping[str, Any] | None
Stats = Mapping[str, Mapping[str, Any]] | None


def variant(source: ScenarioSource, rules: Rules = None, stats: Stats = None) -> Scenario:
    """The scenario with these changes. `stats` are by id, counted group, side or name."""
    scenario = load_scenario(source)
    check_nesting([rules, stats])
    if rules:
        start = opening(*scenario.setup, dice=())
        scenario = replace(scenario, rules=restarted(start, rules=rule_changes(rules)).rules)
    written = scenario.combatants
    for name, changes in convert(stats or {}, dict[Name, dict[str, Any]], "stats").items():
        with located(f"stats.{name}"):
            scenario = _restated(scenario, name, changes)
    if stats:  # checked without the file's name, since an error would be the change's
        follows = still_carried(scenario.follows, written, scenario.combatants)
        scenario = replace(scenario, follows=follows)
        load_scenario(replace(scenario, file=""))
    return scenario


def rule_changes(rules: object) -> dict[str, Any]:
    """`ground = "none"` takes the map away."""
    given = convert(rules, dict[str, Any], "rules")
    return {
        option: None if loose(option) == "ground" and is_none(value) else value
        for option, value in given.items()
    }


class Setting(NamedTuple):
    """One thing that can be varied: a rule option or, with `who`, a figure of some combatants."""

    who: str
    path: tuple[str, ...]

    @classmethod
    def find(cls, scenario: Scenario, name: str) -> "Setting":
        """As in `ayla.ac`, `mira.uses.fireball` or `rules.max_rounds`. An id may have dots too."""
        parts = tuple(part.strip() for part in convert(name, Name, "name").split("."))
        if parts[0] == "rules" and parts[1:]:
            return cls("", parts[1:])
        for length in range(len(parts) - 1, 0, -1):
            with suppress(BadInput):
                named(scenario.combatants, who := ".".join(parts[:length]))
                return cls(who, parts[length:])
        options = scenario.setup.rules.__struct_fields__
        if spelt(parts[0], options) in options:
            return cls("", parts)
        if parts[1:]:
            with located(f"stats.{parts[0]}"):
                named(scenario.combatants, parts[0])  # for its error
        raise BadInput(f"write {quoted(name)} like ayla.ac or rules.max_rounds")

    @property
    def name(self) -> str:
        return ".".join((self.who or "rules", *self.path))

    def changes(self, value: object) -> dict[str, Any]:
        """The `rules` or `stats` of the variant in which it has that value."""
        for key in reversed(self.path):
            value = {key: value}
        return {"stats": {self.who: value}} if self.who else {"rules": value}

    def number_in(self, scenario: Scenario) -> int:
        """Its value, or the first combatant's. Raises BadInput unless that is a whole number."""
        value: Any = _figures(scenario, self.who) if self.who else options_of(scenario.setup.rules)
        for key in self.path:
            if isinstance(value, list | tuple):
                value = {str(number): entry for number, entry in enumerate(value, 1)}
            value = value.get(spelt(key, value)) if isinstance(value, Mapping) else None
        if value is None:
            variant(scenario, **self.changes(2))  # for its error, if there is no such thing
            raise BadInput("it has no value to start from; give a range, as in =2..12", self.name)
        if type(value) is not int:
            raise BadInput(f"this is {quoted(value)}, and no whole number", self.name)
        return value


def _figures(scenario: Scenario, who: str) -> dict[str, Any]:
    group, known = named(scenario.setup.roster, who), scenario.setup.rules.abilities
    sheet = group[0]
    written = next(one for one in scenario.combatants if one.id == sheet.id)
    uses = {name: known[name].uses for name in sheet.abilities} | sheet.uses
    return {
        **(asdict(sheet.weapons[0]) if sheet.weapons else {}),
        **to_builtins(asdict(sheet)),
        **written.stats,
        **sheet.stats,
        "count": len(group),
        "items": Counter(sheet.items),
        "abilities": uses,
        "uses": uses,
        "saves": sheet.saves["any"] if list(sheet.saves) == ["any"] else sheet.saves,
    }


def flattened(rules: Rules, stats: Stats) -> dict[str, Any]:
    """The changes by dotted names, such as `rules.max_rounds` and `ayla.ac`."""
    return dict([*_dotted("rules.", rules or {}), *_dotted("", stats or {})])


def _dotted(prefix: str, table: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, Mapping) and not isinstance(value, WholeTable):
            yield from _dotted(f"{prefix}{key}.", value)
        else:
            yield f"{prefix}{key}", value


def _restated(scenario: Scenario, name: str, changes: Mapping[str, Any]) -> Scenario:
    rules = scenario.setup.rules
    # A stat that only serves to work out others counts where the scenario has given it.
    written = {stat for sheet in named(scenario.combatants, name) for stat in sheet.stats}
    given = keyed(changes, (*changeable(rules), *sorted(written & {*rules.sheet_only}), "count"))
    if "count" in given:
        scenario = _recounted(scenario, name, given.pop("count"))
    ids = {sheet.id for sheet in named(scenario.combatants, name)}
    check_uses(rules, [one for one in scenario.setup.roster if one.id in ids], given)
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
