"""The options that change a scenario's rules or stats."""

from collections.abc import Sequence
from typing import Any

import click

from affray.cli.whatif import _settings as parse_fields

rule_option = click.option(
    "--rule", "rules", metavar="KEY=VALUE", multiple=True, help="Change a rule option."
)
stat_option = click.option(
    "--stat",
    "stats",
    type=(str, str),
    metavar="WHO KEY=VALUE",
    multiple=True,
    help="Change a stat, or the first weapon's, of a combatant, a counted group or a side.",
)


def parse_rules(given: Sequence[str]) -> dict[str, Any]:
    return parse_fields(given, "--rule")


def parse_each(given: Sequence[tuple[str, str]], option: str) -> dict[str, dict[str, Any]]:
    """Settings by whom they are for."""
    return {who: parse_fields([text for w, text in given if w == who], option) for who, _ in given}
