"""`--bot`, which every command reads alike: WHO=BOT, or either half."""

from collections.abc import Collection, Mapping, Sequence

import click

from affray.engine.bots import bot_names
from affray.engine.kit.options import word_of
from affray.events.errors import BadInput, nearest, quoted, suggest
from affray.events.lenient import loose, spelt
from affray.scenarios import Scenario
from affray.scenarios.spelling import referred

EVERYONE = "all"

Sides = Mapping[str, str]  # each combatant's

bot_option = click.option(
    "--bot",
    "bots",
    metavar="WHO=BOT",
    multiple=True,
    help="Give a side, a combatant or `all` to a bot: sensible, random or a plug-in's. WHO alone "
    "gets the usual bot, and BOT alone plays all.",
)


def _name_in(sides: Sides, reference: str) -> str:
    """The side or id that `reference` fits, or "" if none does."""
    names = {*sides, *sides.values()}
    return name if (name := referred(reference, names)) in names else ""


def whom(reference: str, sides: Sides, others: Collection[str] = ()) -> str:
    """The side or id that is meant, or "" for everyone. `others` may be suggested too."""
    if (name := _name_in(sides, reference)) or loose(reference) == EVERYONE:
        return name
    names = {*sides, *sides.values()}
    few = {*sides.values(), EVERYONE, *others}  # to list, where nothing is near
    mend = suggest(reference, names | few if nearest(reference, names) else few)
    what = "side, combatant or bot" if others else "side or combatant"
    raise BadInput(f"there is no {what} {quoted(reference)}{mend}")


def read_wish(wish: str, sides: Sides) -> tuple[str, str]:
    """Who, as `whom` gives it, and the bot, or "" for the usual one."""
    if name := _name_in(sides, wish):
        return name, ""
    who, _, bot = wish.rpartition("=")
    bots = bot_names()
    if not who and spelt(bot, bots) not in bots:
        return whom(wish, sides, bots), ""
    return who and whom(who, sides), bot.strip() and word_of(bot, bots, "bot")


def recast(bots: Mapping[str, str], sides: Sides, wishes: Sequence[str]) -> dict[str, str]:
    """Each wish for a bot takes the place of `bots`, and of the wishes before it."""
    cast = dict(bots)
    for who, bot in (read_wish(wish, sides) for wish in wishes):
        if bot and who:
            cast = {name: cast[name] for name in cast if sides.get(name) != who} | {who: bot}
        elif bot:
            cast = dict.fromkeys(sides.values(), bot)
    return cast


def casting(scenario: Scenario, wishes: Sequence[str]) -> dict[str, str]:
    return recast(scenario.casting(), scenario.sides, wishes)
