"""What a what-if changes, checked and put into the fight's own spelling."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from affray.engine.kit.registry import rules_of
from affray.events.commands import Declaration
from affray.events.errors import BadInput, located, quoted, suggest
from affray.events.lenient import convert, keyed
from affray.events.limits import MAX_TEXT, Name, RoundNumber
from affray.events.nesting import check_nesting
from affray.events.sheets import Sheet
from affray.replays.diff import clipped
from affray.replays.revisions import Revision, revised_start
from affray.replays.story.commands import intent
from affray.replays.story.words import Cast
from affray.replays.whatif.timeline import Timeline
from affray.scenarios.restat import changeable, check_uses, named, restat
from affray.scenarios.rounds import one_or_more
from affray.scenarios.variants import flattened, rule_changes

T = TypeVar("T")


class Changes:
    """`declare` and `choose` are by round, and then by combatant. `start` is revised."""

    def __init__(
        self,
        timeline: Timeline,
        rules: object = None,
        stats: object = None,
        declare: object = None,
        choose: object = None,
        revision: Revision = None,
    ) -> None:
        rules, stats, declare, choose = rules or {}, stats or {}, declare or {}, choose or {}
        check_nesting([rules, stats, declare, choose])
        self.start = revised_start(timeline.state.start, revision)
        self._was = timeline.state.rules
        self._ruleset = rules_of(self.start)
        joined = timeline.newcomers()
        self._cast = cast = Cast(timeline.state)
        self.rules = rule_changes(rules)
        self._stats: dict[str, list[dict[str, Any]]] = {}
        self._groups: list[tuple[str, dict[str, Any]]] = []
        self.reordered: set[str] = set()  # who has other orders
        sheets = [*timeline.state.start.roster, *joined]
        for name, given in convert(stats, dict[Name, dict[str, Any]], "stats").items():
            with located(f"stats.{name}"):
                group, changes = named(sheets, name), keyed(given, changeable(self._ruleset))
                check_uses(self._ruleset, group, changes)
            self._groups.append(
                (cast(group[0].id) if len(group) == 1 else f"each of {name}", changes)
            )
            self.reordered |= {sheet.id for sheet in group if "orders" in changes}
            for sheet in group:
                self._stats.setdefault(sheet.id, []).append(changes)
        for sheet in joined:
            self.sheet(sheet)  # to report a mistake even if the fight ends before it joins
        with located("declare"):
            declared = convert(declare, dict[RoundNumber, dict[Name, Any]])
            self.declare = {
                number: _declarations(number, declared[number], cast) for number in declared
            }
        with located("choose"):
            chosen = convert(choose, dict[RoundNumber, dict[Name, tuple[Name, ...]]])
            self.choose = {number: _by_id(given, cast) for number, given in chosen.items()}

    def sheet(self, sheet: Sheet) -> Sheet:
        """A combatant as it enters the changed fight."""
        with located(f"stats.{sheet.id}"):
            for changes in self._stats.get(sheet.id, ()):
                sheet = restat(self._ruleset, sheet, changes)
        return sheet

    def __str__(self) -> str:
        return clipped("; ".join(self._told()) or "nothing", MAX_TEXT)

    def _told(self) -> Iterator[str]:
        name = self._cast
        if self._ruleset.revision != self._was.revision:
            yield f"the rules are revision {self._ruleset.revision}"
        if self._ruleset.common_revision != self._was.common_revision:
            yield f"the common rules are revision {self._ruleset.common_revision}"
        if self.rules:
            yield f"the rules have {_settings(self.rules)}"
        for called, stats in self._groups:
            yield f"{called} has {_settings(stats)}"
        for number, declarations in self.declare.items():
            for who, listed in declarations.items():
                told = " and then ".join(intent(declaration, name) for declaration in listed)
                yield f"in round {number}, {name(who)} {told}"
        for number, choices in self.choose.items():
            for who, answers in choices.items():
                yield f"in round {number}, {name(who)} chooses {' and then '.join(answers)}"


def _settings(given: Mapping[str, Any]) -> str:
    return ", ".join(f"{key} = {written(value)}" for key, value in flattened(None, given).items())


def written(value: object) -> str:
    """A value as a scenario writes it, but without quotes."""
    if value is None:
        return "none"
    if isinstance(value, Mapping):
        return f"{{ {_settings(value)} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(written, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value)


def _declarations(
    number: int, given: Mapping[str, Any], cast: Cast
) -> dict[str, tuple[Declaration, ...]]:
    table = {}
    for who, written in given.items():
        with located(f"{number}.{who}"):
            table[who] = one_or_more(written)
    return _by_id(table, cast)


def _by_id(given: Mapping[str, T], cast: Cast) -> dict[str, T]:
    table = {}
    for reference, value in given.items():
        if (who := cast.find(reference)) not in cast.ids:
            raise BadInput(f"there is no combatant {quoted(who)}{suggest(who, cast.ids)}")
        if who in table:
            raise BadInput(f"{quoted(who)} is given twice; keep one")
        table[who] = value
    return table
