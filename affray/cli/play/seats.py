"""Who plays each combatant: the people at the terminal, or a bot."""

from affray.engine.bots import BOTS
from affray.engine.ruleset import word_of
from affray.engine.state import Combatant, State
from affray.events.errors import BadInput, quoted, suggest
from affray.events.lenient import loose
from affray.replays.spelling import referred
from affray.replays.story.words import listed

EVERYONE = "all"
_USUAL = "sensible"


class Seats:
    """`casting` is a scenario's: which bot it is, where one is asked for without a name."""

    def __init__(self, casting: dict[str, str]) -> None:
        self._casting = casting
        # By side or id, so that one who joins a side is played as that is. None is a person.
        self._given: dict[str, str | None] = {}
        self._rest: str | None = None

    def bot_of(self, who: Combatant) -> str | None:
        """The name of the bot that plays it, if one does."""
        given = self._given.get(who.id, self._given.get(who.side, self._rest))
        return None if given is None else given or self.stand_in(who)

    def stand_in(self, who: Combatant) -> str:
        return self._casting.get(who.id) or self._casting.get(who.side) or _USUAL

    def hand_over(self, state: State, wish: str) -> None:
        """`wish` is a side, an id or `all`, and perhaps `=` and a bot's name."""
        who, _, bot = wish.rpartition("=")
        if not who or referred(wish, _names(state)) in _names(state):
            who, bot = wish, ""
        self._give(state, who, bot.strip() and word_of(bot, BOTS, "bot"))

    def take_back(self, state: State, who: str) -> None:
        self._give(state, who, None)

    def _give(self, state: State, reference: str, bot: str | None) -> None:
        names = _names(state)
        if (name := referred(reference, names)) in names:
            for who in state.combatants.values():
                if who.side == name:
                    self._given.pop(who.id, None)
            self._given[name] = bot
        elif loose(reference) == EVERYONE:
            self._given, self._rest = {}, bot
        else:
            sides = {who.side for who in state.combatants.values()}
            near = suggest(reference, names)
            mend = near if "did you mean" in near else suggest(reference, {*sides, EVERYONE})
            raise BadInput(f"there is no side or combatant {quoted(reference)}{mend}")

    def players(self, state: State) -> dict[str, str | None]:
        """The bot of each side or, where a side is not all played alike, of each of its members."""
        sides: dict[str, dict[str, str | None]] = {}
        for who in state.combatants.values():
            sides.setdefault(who.side, {})[who.id] = self.bot_of(who)
        players: dict[str, str | None] = {}
        for side, members in sides.items():
            bots = set(members.values())
            players |= members if len(bots) > 1 else {side: bots.pop()}
        return players

    def summary(self, state: State) -> str:
        groups: dict[str | None, list[str]] = {}
        for name, bot in self.players(state).items():
            groups.setdefault(bot, []).append(name)
        return " ".join(
            f"{f'The {bot} bot plays' if bot else 'You play'} {listed(names)}."
            for bot, names in groups.items()
        )


def _names(state: State) -> set[str]:
    return {name for who in state.combatants.values() for name in (who.id, who.side)}
