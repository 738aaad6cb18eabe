"""Regression tests with pytest, and property tests with Hypothesis."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from affray.testing.regression import FightRegression
    from affray.testing.rulesets import RulesetFault, check_ruleset
    from affray.testing.strategies import fights, scenarios

__all__ = ["FightRegression", "RulesetFault", "check_ruleset", "fights", "scenarios"]

HEADING = "# The smallest fight that fails. Save it as a .toml file for `affray test`."

# Every run of pytest imports this package, so each name is loaded when it is first used.
_HOMES = {
    "FightRegression": "regression",
    "RulesetFault": "rulesets",
    "check_ruleset": "rulesets",
    "fights": "strategies",
    "scenarios": "strategies",
}

if not TYPE_CHECKING:  # or a checker would take any misspelt name for one of these

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'affray.testing' has no attribute {name!r}")
        if _HOMES[name] != "regression":
            import_module("affray.events.errors").import_extra("hypothesis", "hypothesis")
        return getattr(import_module(f"affray.testing.{_HOMES[name]}"), name)
