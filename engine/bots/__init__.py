"""Bots: functions that answer a combatant's requests from what it can see."""

from collections import defaultdict
from collections.abc import Callable, Mapping

from affray.engine.bots.erratic import erratic
from affray.engine.bots.sensible import Unweighed, sensible
from affray.engine.bots.tactician import tactician
from affray.engine.bots.view import BotView
from affray.engine.commands.decide import perform
from affray.engine.commands.requests import Request, default_for, first_request
from affray.engine.commands.seals import seal_of
from affray.engine.dice.sources import keyed_hash
from affray.engine.fight import CoreFight
from affray.engine.hiding.sight import Sights, state_seen
from affray.engine.kit.options import word_of
from affray.engine.round.live_table import LiveTable
from affray.engine.round.reserves import sides_in
from affray.engine.state import HOLD, State
from affray.events import plugins
from affray.events.codec import encode
from affray.events.commands import Choose, Command, Declaration, Declare, Forfeit, Roll, Seal
from affray.events.errors import BadInput, located, quoted, suggest
from affray.events.lenient import convert

__all__ = [
    "BOTS",
    "Bot",
    "BotView",
    "Bots",
    "bot_names",
    "cast_of",
    "command_for",
    "declare_ahead",
    "find_bot",
    "play_out",
    "play_table",
    "sensible",
    "tactician",
]

# A declaration for a request to declare, and one of its `options` for a choice.
Bot = Callable[[BotView, Request], Declaration | str]
# One for everybody, or some by combatant or side. Whoever is left out is played sensibly.
Bots = Bot | str | Mapping[str, Bot | str] | None

Default = tuple[str, str, str]  # who, the choice, and the answer

BOTS: dict[str, Bot] = {"sensible": sensible, "random": erratic, "tactician": tactician}


def find_bot(bot: Bot | str) -> Bot:
    if callable(bot):
        return bot
    name = bot if bot in BOTS else word_of(str(bot), bot_names(), "bot")
    if name not in BOTS:
        with located("bot"):
            found, *others = plugins.load("affray.bots", name)
            if others or not callable(found):
                rivals = plugins.rivalry("affray.bots", name)
                raise BadInput(f"the plug-in {quoted(name)} must be one function{rivals}")
        BOTS[name] = found
    return BOTS[name]


def bot_names() -> list[str]:
    """Affray's own, and those that are installed. This loads none."""
    return list(dict.fromkeys([*BOTS, *sorted(plugins.installed("affray.bots"))]))


def command_for(
    bot: Bot,
    state: State,
    key: bytes,
    request: Request,
    seen: State | None = None,
    defaults: set[Default] | None = None,
) -> Command:
    """The bot's answer to any request. A bot makes no rulings, and rolls only from a seed.

    It sees only what its side may. A caller who has that state at hand gives it as `seen`.
    A default that is taken without being weighed is added to `defaults`.
    """
    actor = request.actor
    if request.kind == "roll":
        return Roll(actor, by="bot")
    if request.kind in ("rule", "proceed"):
        default = default_for(state, request)
        assert default
        return default
    seen = seen or state_seen(state, [state.combatants[actor].side])
    view = BotView(seen, key, request, state)
    is_lull = request.kind != "choose" and not view.has_enemies  # all are still on their way
    answer = HOLD if is_lull else bot(view, request)
    if request.kind == "choose" and isinstance(answer, str):
        if defaults is not None and isinstance(answer, Unweighed):
            defaults.add((actor, request.ability or request.purpose, str(answer)))
        return Choose(actor, str(answer), by="bot")
    if request.kind == "choose" or not isinstance(answer, Declaration):
        raise BadInput(f"a bot that was asked to {request.kind} for {actor} gave {quoted(answer)}")
    if request.kind == "declare" and not state.commitment:
        return Declare(actor, answer, by="bot")
    answer = convert(answer, Declaration)  # the seal is of what the log will hold
    salt = keyed_hash(key, encode(("salt", state.round, actor)))[:16].hex()
    seal = seal_of(state.start.fight, state.round, actor, answer, salt)
    if request.kind == "seal":
        return Seal(actor, seal, by="bot")
    if request.kind == "open" and seal != state.this_round.seals[actor]:
        return Forfeit(actor, by="bot")  # the GM has changed what it saw when it sealed
    return Declare(actor, answer, salt, by="bot")


def play_out(fight: CoreFight, bots: Bots = None) -> None:
    """Let bots play a fight to its end."""
    _play(fight.state, fight.key_for("bots"), bots, fight.send)


def play_table(table: LiveTable, bots: Bots = None) -> set[Default]:
    """The same fight as `play_out` plays, with no log. Gives the defaults that were not weighed."""
    return _play(
        table.state,
        table.dice_source.key_for("bots"),
        bots,
        lambda command: perform(table, command),
    )


def declare_ahead(table: LiveTable, bots: Bots = None) -> None:
    """Begin `play_table`, as far as no seed can matter: `sensible` declares without luck.

    The last declaration is left, since it would start the round.
    """
    state, cast = table.state, cast_of(table.state, bots)
    while len(state.awaited) > 1 and (request := first_request(state)):
        if cast[state.combatants[request.actor].played_as] is not sensible:
            return
        perform(table, command_for(sensible, state, b"", request))


def _play(state: State, key: bytes, bots: Bots, send: Callable[[Command], object]) -> set[Default]:
    cast, sights, defaults = cast_of(state, bots), Sights(), set[Default]()
    while request := first_request(state):
        seen = sights.of_actor(state, request.actor)
        bot = cast[request.actor and state.combatants[request.actor].played_as]
        send(command_for(bot, state, key, request, seen, defaults))
    return defaults


def cast_of(state: State, bots: Bots) -> dict[str, Bot]:
    """Each combatant's bot. Anyone else is played sensibly."""
    return defaultdict(lambda: sensible, _chosen(state, bots))


def _chosen(state: State, bots: Bots) -> dict[str, Bot]:
    sides = sides_in(state)
    if not isinstance(bots, Mapping):
        return dict.fromkeys(sides, find_bot(bots or sensible))
    known = {*sides, *sides.values()}
    if unknown := bots.keys() - known:
        name = min(map(str, unknown))
        raise BadInput(f"there is no combatant or side {quoted(name)}{suggest(name, known)}", "bot")
    return {who: find_bot(bots.get(who) or bots.get(sides[who]) or sensible) for who in sides}
