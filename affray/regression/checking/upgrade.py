"""Other rules to try recorded fights under: another revision, or changed options."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from msgspec import Struct
from msgspec.structs import replace

from affray.engine.opening import opening, restarted
from affray.engine.rulesets import RULESETS, find_ruleset
from affray.events.commands import Start
from affray.events.errors import BadInput, located, quoted
from affray.events.lenient import convert, keyed, loose
from affray.scenarios import Scenario


class Upgrade(Struct, frozen=True):
    """Each fight takes those of `rules` that its ruleset has, so a folder may mix rulesets."""

    revision: int | Literal["latest"] | None = None
    rules: dict[str, Any] = {}

    @classmethod
    def parse(cls, revision: str | None, rules: Mapping[str, Any]) -> Self | None:
        """None if nothing is to change."""
        known = {
            option
            for revisions in RULESETS.values()
            for ruleset in revisions.values()
            for option in ruleset.__struct_fields__
        }
        with located("rules"):
            options = keyed(rules, sorted(known))
        if revision is None:
            return cls(None, options) if options else None
        if loose(revision) == "latest":
            return cls("latest", options)
        try:
            return cls(convert(revision, int), options)
        except BadInput:
            raise BadInput(f"give a number or latest, not {quoted(revision)}", "revision") from None

    def of_start(self, start: Start) -> Start:
        wanted = start.revision if self.revision is None else self.revision
        ruleset = find_ruleset(start.ruleset, None if wanted == "latest" else wanted)
        rules = {
            key: value for key, value in self.rules.items() if key in ruleset.__struct_fields__
        }
        return restarted(start, revision=ruleset.revision, rules=rules)

    def of_scenario(self, scenario: Scenario) -> Scenario:
        with located(file=scenario.file):
            start = self.of_start(opening(*scenario.setup, dice=()))
        return replace(scenario, revision=start.revision, rules=start.rules)
