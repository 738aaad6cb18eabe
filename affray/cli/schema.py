"""`affray schema`."""

import json

import click

from affray.scenarios.schema import scenario_schema


@click.command()
def schema() -> None:
    """Print the JSON Schema of scenarios.

    Save it beside them, and an editor can complete and check their keys.
    """
    print(json.dumps(scenario_schema(), indent=2))
