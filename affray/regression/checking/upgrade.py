"""Other rules to try recorded fights under: another revision, or changed options."""

from collections.abc import Collection, Mapping
from typing import Any, Self

from msgspec import Struct

from affray.engine.commands.opening import restarted
from affray.engine.kit.registry import every_ruleset, rules_of
from affray.events.commands import Start
from affray.events.errors import located
from affray.events.lenient import keyed
from affray.replays.revisions import Revision, read_revision, revised_scenario, revised_start
from affray.scenarios import Scenario
from affray.scenarios.variants import variant


class Upgrade(Struct, frozen=True):
    """Each fight takes those of `rules` that its ruleset has, so a folder may mix rulesets."""

    revision: Revision = None
    rules: dict[str, Any] = {}

    @classmethod
    def parse(cls, revision: str | None, rules: Mapping[str, Any]) -> Self | None:
        """None if nothing is to change."""
        rulesets = every_ruleset() if rules else ()  # which imports every plug-in
        known = {option for ruleset in rulesets for option in ruleset.__struct_fields__}
        with located("rules"):
            options = keyed(rules, sorted(known))
        return cls(read_revision(revision), options) if options or revision is not None else None

    def of_start(self, start: Start) -> Start:
        revised = revised_start(start, self.revision)
        return restarted(revised, rules=self._among(rules_of(revised).__struct_fields__))

    def of_scenario(self, scenario: Scenario) -> Scenario:
        with located(file=scenario.file):
            revised = revised_scenario(scenario, self.revision)
            return variant(revised, self._among(revised.setup.rules.__struct_fields__))

    def _among(self, options: Collection[str]) -> dict[str, Any]:
        return {name: value for name, value in self.rules.items() if name in options}
