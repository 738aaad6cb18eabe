"""`--bot`, for the commands in which bots play a scenario."""

import click

from affray.replays.scenario import Scenario
from affray.replays.spelling import referred

bot_option = click.option(
    "--bot",
    "bots",
    metavar="[WHO=]BOT",
    multiple=True,
    help="The bot, sensible or random, for everyone or for one side or combatant.",
)


def casting(scenario: Scenario, given: tuple[str, ...]) -> dict[str, str]:
    """Each wish takes the place of the scenario's bots, and of the wishes before it."""
    sides = {sheet.side for sheet in scenario.combatants}
    bots = scenario.casting()
    for wish in given:
        who, _, bot = wish.rpartition("=")
        if who:
            who = referred(who, sides | scenario.ids)
            members = {sheet.id for sheet in scenario.combatants if sheet.side == who}
            bots = {name: bots[name] for name in bots if name not in members} | {who: bot}
        else:
            bots = dict.fromkeys(sides, bot)
    return bots
