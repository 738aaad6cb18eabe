"""The options that change a scenario's rules or stats."""

from collections.abc import Sequence
from typing import Any

import click

from affray.cli.settings import parse_settings

rule_option = click.option(
    "--rule", "rules", metavar="NAME=VALUE", multiple=True, help="Change a rule option."
)
revision_option = click.option(
    "--revision", metavar="N|latest", help="Play under this revision of the rules."
)
ruleset_option = click.option(
    "--ruleset", metavar="NAME", help="Play the roster under this ruleset, and not its own."
)
stat_option = click.option(
    "--stat",
    "stats",
    type=(str, str),
    metavar="WHO NAME=VALUE",
    multiple=True,
    help="Change a stat, or the first weapon's, of a combatant, a counted group or a side.",
)


def parse_changes(rules: Sequence[str], stats: Sequence[tuple[str, str]]) -> dict[str, Any]:
    """The `rules` and `stats` of a variant."""
    each = {
        who: parse_settings([text for name, text in stats if name == who], "--stat")
        for who, _ in stats
    }
    return {"rules": parse_settings(rules, "--rule"), "stats": each}
