"""Who plays each combatant: the people at the terminal, or a bot."""

from affray.cli.bots import read_wish, whom
from affray.engine.round.reserves import sides_in
from affray.engine.state import Combatant, State
from affray.engine.telling.words import listed
from affray.events.sheets import Sheet
from affray.replays.story.words import Cast

_USUAL = "sensible"


class Seats:
    """`casting` has the scenario's bots, which are used where `--bot` names none."""

    def __init__(self, casting: dict[str, str]) -> None:
        self._casting = casting
        # By side or id, so that one who joins a side is played as that is. None is a person.
        self._given: dict[str, str | None] = {}
        self._rest: str | None = None

    def bot_of(self, who: Combatant | Sheet) -> str | None:
        """The name of the bot that plays it, if one does."""
        given = self._bot_given(_played_as(who), who.side)
        return None if given is None else given or self.usual_bot(who)

    def usual_bot(self, who: Combatant | Sheet) -> str:
        return self._casting.get(_played_as(who)) or self._casting.get(who.side) or _USUAL

    def sides_of_people(self, state: State) -> set[str]:
        """The sides on which a person plays someone, even one who is in reserve or charmed."""
        summoned = {who.id for who in state.combatants.values() if who.summoner}
        return {
            side
            for who, side in sides_in(state).items()
            if who not in summoned and self._bot_given(who, side) is None
        }

    def _bot_given(self, who: str, side: str) -> str | None:
        return self._given.get(who, self._given.get(side, self._rest))

    def hand_over(self, state: State, wish: str) -> None:
        self._give(state, *read_wish(wish, sides_in(state)))

    def take_back(self, state: State, who: str) -> None:
        self._give(state, whom(who, sides_in(state)), None)

    def _give(self, state: State, name: str, bot: str | None) -> None:
        if not name:
            self._given, self._rest = {}, bot
            return
        for who, side in sides_in(state).items():
            if side == name:
                self._given.pop(who, None)
        self._given[name] = bot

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
        name = Cast(state)
        for who, bot in self.players(state).items():
            groups.setdefault(bot, []).append(name(who))
        return " ".join(
            f"{f'The {bot} bot plays' if bot else 'You play'} {listed(names)}."
            for bot, names in groups.items()
        )


def _played_as(who: Combatant | Sheet) -> str:
    return who.played_as if isinstance(who, Combatant) else who.id
