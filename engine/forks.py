"""Forks: a fight that goes on from some moment with fresh dice, and keeps no log.

Rules that wait in mid-round cannot be copied, so a fork plays the round again up to there, on the
faces that were rolled. A side's fork does so with stand-ins for those who are hidden from it. Then
not even a figure that a waiting rule has already read can get into the fork.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NoReturn, Self

from msgspec.structs import replace

from affray.engine.commands.decide import perform
from affray.engine.commands.listing import declarations_for
from affray.engine.commands.requests import default_for, first_request
from affray.engine.dice.notation import AnyDice
from affray.engine.dice.sources import DiceSource, Throw, seed_key
from affray.engine.fight import CoreFight, well_formed
from affray.engine.fold import evolve, unfold_round
from affray.engine.hiding.sight import declaration_seen, state_seen
from affray.engine.round.live_table import LiveTable
from affray.engine.round.phases import owing
from affray.engine.state import State
from affray.events.commands import (
    Act,
    Choose,
    Command,
    Concede,
    Declaration,
    Declare,
    Event,
    Forfeit,
    Proceed,
    Roll,
    Rule,
)
from affray.events.consequences import (
    DeclarationsAsked,
    PhaseChanged,
    RollAsked,
    Rolled,
    SaltsAsked,
    TurnAsked,
)
from affray.events.errors import BadInput, Refused

_PLAYED_AGAIN = (Declare, Proceed, Choose, Roll, Rule, Concede, Act)


class Snapshot:
    """A moment of a fight, to go on from as often as wanted.

    With `seen`, which is the fight as `side` sees it, it holds only what that side may know.
    """

    def __init__(self, whole: State, seen: State | None = None, side: str = "") -> None:
        now = whole.this_round
        self.state = _bare(seen or whole, is_whole=not seen)
        self._rolls = dict(now.rolls)
        self._commands: list[Command] = []
        if type(whole.asked) is DeclarationsAsked or whole.ended:
            self._opening = self.state
            if not whole.ended:
                _reopen(self.state, () if seen else now.declares.values())
            return
        commands = (
            Declare(c.actor, by=c.by) if isinstance(c, Forfeit) else c for c in now.commands
        )
        self._commands = [
            replace(one, signed=None) for one in commands if isinstance(one, _PLAYED_AGAIN)
        ]
        opening = whole.copy()
        unfold_round(opening)
        if seen:
            opening = state_seen(opening, [side])
            self._commands = list(self._commands_seen(whole))
        self._opening = _bare(opening, is_whole=not seen)
        _reopen(self._opening, ())

    def _commands_seen(self, whole: State) -> Iterable[Command]:
        state = self.state
        if state.start.copy and type(state.asked) is TurnAsked:
            return  # stand-ins would fight otherwise, and a turn comes though all before it hold
        for command in self._commands:
            actor = state.combatants.get(getattr(command, "actor", ""))
            if isinstance(command, Act) and (command.private or state.start.copy):
                continue
            if not (actor and actor.hidden):
                yield command
            elif isinstance(command, Declare):
                seen = declaration_seen(command.declaration, whole.rules)
                yield Declare(actor.id, seen, by="bot")

    def table(self, dice: DiceSource) -> LiveTable:
        """One that waits for what the fight does. It is refused if stand-ins cannot get there."""
        table = LiveTable(self._opening.copy(), _PastDice(self._rolls, dice))
        if self._opening is not self.state:
            self._play_again(table)
        table.dice_source = dice
        return table

    def _play_again(self, table: LiveTable) -> None:
        state, wanted = table.state, self.state.asked
        assert wanted
        for command in self._commands:
            if state.round == self.state.round:
                with suppress(Refused):
                    perform(table, command)
        if type(wanted) is SaltsAsked:  # which a fork does not wait for
            return
        while not (state.asked and replace(state.asked, request=wanted.request) == wanted):
            request = first_request(state)
            if not request or state.round != self.state.round:
                raise Refused("hidden", "how this round has gone depends on what is hidden")
            default = default_for(state, request)
            assert default
            perform(table, default)
        if state.start.copy or state.asked != wanted or state.combatants != self.state.combatants:
            present = self.state.copy()
            present.this_round = state.this_round
            state.become(present)
            table.waits_for = state.asked


def _bare(state: State, *, is_whole: bool) -> State:
    """A copy with no seed, key or seal. Unless it `is_whole`, it has no other secret either."""
    twin, start = state.copy(), state.start
    dice: Any = ("entered", "seed") if "entered" in start.dice else ("seed",)
    twin.start = replace(start, dice=dice, seed=None, sealed=False, parent=None)
    twin.commitment, twin.reused_keys, twin.reused_faces, twin.salting = "", {}, {}, None
    if not is_whole:
        twin.start, twin.blind = replace(twin.start, blind="", meta={}), ""
        twin.resisted = set()
    if not is_whole and start.copy:
        hidden = {who.side for who in twin.combatants.values() if who.hidden}
        twin.shaken = {side: by for side, by in twin.shaken.items() if side not in hidden}
        twin.memory = {}
        reaches = (one.reach for who in twin.combatants.values() for one in who.weapons)
        twin.longest_reach = max([5, *reaches])
    return twin


def _reopen(state: State, declares: Iterable[Declare]) -> None:
    """Open its round anew, with no seals, and with only these declarations."""
    evolve(state, PhaseChanged("declare", state.round))
    evolve(state, DeclarationsAsked(state.request, "declare", owing(state, "declare")))
    for declare in declares:
        evolve(state, declare)


class _PastDice(DiceSource):
    """The faces that the round has shown so far, and `fresh` ones for any other roll."""

    def __init__(self, rolls: dict[tuple[str, str, str, int], Rolled], fresh: DiceSource) -> None:
        super().__init__(b"")
        self._rolls, self._fresh = rolls, fresh

    def throw(
        self, state: State, who: str, purpose: str, against: str, dice: AnyDice, die: int
    ) -> Throw:
        roll = self._rolls.get((who, purpose, against, die))
        if roll and roll.dice == str(dice) and roll.source != "private":
            return roll.faces, roll.source
        return self._fresh.throw(state, who, purpose, against, dice, die)


def play_on(table: LiveTable, command: Command | None = None) -> list[Event]:
    """Give a command, and go on past each roll, and each round in which nobody declares."""
    state, events = table.state, perform(table, command) if command else []
    while True:
        if type(asked := state.asked) is RollAsked:
            events += perform(table, Roll(asked.actor, by="default"))
        elif type(asked) is DeclarationsAsked and not state.awaited:
            events += perform(table, Proceed(by="default"))
        else:
            return events


class Fork(CoreFight):
    """It takes a fight's commands, rolls every die itself, and asks for no seals.

    It has no log, so it cannot be saved or rewound, and `events` are those since it was made.
    """

    def __init__(self, snapshot: Snapshot, seed: str | int) -> None:
        self.lines = []
        self._table = snapshot.table(DiceSource(seed_key(f"fork {seed}")))
        self._since = play_on(self._table)

    def fork(self, *, seed: str | int) -> "Fork":
        return Fork(Snapshot(self.state), seed)

    def declarations(self, actor: str) -> list[Declaration]:
        return declarations_for(self.state, actor)

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.lines, twin._since = [], self._since[:]
        twin._table = Snapshot(self.state).table(self._table.dice_source)
        return twin

    @property
    def events(self) -> Sequence[Event]:
        return tuple(self._since)

    @property
    def head(self) -> NoReturn:
        raise BadInput("a fork has no log")

    def save(self, *_: object, **__: object) -> NoReturn:
        raise BadInput("a fork has no log; `copy.copy(fight)` keeps one, and the dice")

    def send(
        self, command: Command, *, request: int | None = None, proceed: bool = True
    ) -> list[Event]:
        if request not in (None, self.state.request):
            raise Refused("stale", f"that request is past; this is {self.state.request}")
        command = well_formed(command)
        if isinstance(command, Act) and command.rewind:
            raise Refused("not_asked", "a fork has no log to rewind")
        events = play_on(self._table, command)
        self._since += events
        return events
