"""A log as the rounds that stand: one that was rewound gives way to its last playing."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from affray.engine.commands.requests import first_request
from affray.engine.state import State
from affray.events.codec import HASH
from affray.events.commands import Act, Command, Concede, Event, Lent, Parent, Proceed
from affray.events.consequences import DeclarationsAsked, PhaseChanged, Revealed, Rolled
from affray.events.errors import UnsoundLog
from affray.events.log import LogSource
from affray.events.sheets import Sheet
from affray.replays.rerun import Rerun
from affray.replays.rerun.rereading import rereadable

# The commands that answer no request, and may come at any pause.
UNASKED = (Act, Concede)


class Wait(NamedTuple):
    """What a fight waits for. It finds a command's place when the round takes another course."""

    kind: str = ""  # or nothing, after the end
    actor: str = ""
    purpose: str = ""
    against: str = ""
    ability: str = ""
    is_declaring: bool = False  # as when a GM's act has set it off


def wait_of(state: State) -> Wait:
    if not (asked := first_request(state)):
        return Wait()
    is_declaring = state.phase == "declare"
    return Wait(asked.kind, asked.actor, asked.purpose, asked.against, asked.ability, is_declaring)


class Given(Struct, frozen=True):
    line: int
    command: Command


class Playing(Struct):
    """One round. Each stage of declare has, in order, commands by actor and the rest by line."""

    stages: dict[str, dict[str | int, Given]] = {}
    later: list[tuple[Wait, Given]] = []
    events: list[tuple[int, Event]] = []
    contested: bool = False


class Timeline:
    """Raises UnsoundLog unless the log passes its audit. `state` is the one that it ends in."""

    def __init__(self, source: LogSource) -> None:
        self.rounds: list[Playing] = []
        self._keys: dict[int, str] = {}
        self._length, self.head = 0, ""
        with rereadable(source) as log:
            rerun = Rerun(log)
            self.state = rerun.state
            for number, line, event in rerun:
                self._length, self.head = self._length + 1, line[HASH].decode()
                self._take(rerun.state, number, event)
            if found := rerun.difference:
                raise UnsoundLog(f"{found.problem}; a what-if needs a sound log", found.line)

    def _take(self, state: State, line: int, event: Event) -> None:
        if isinstance(event, PhaseChanged) and event.phase == "declare":
            self.rounds[event.round - 1 :] = [Playing()]
        if not self.rounds:
            return
        playing = self.rounds[-1]
        playing.events.append((line, event))
        if isinstance(event, PhaseChanged):
            playing.contested |= event.phase == "contest"
        elif isinstance(event, Revealed):
            self._keys[event.round] = event.dice_key
        elif isinstance(event, Proceed) or (isinstance(event, Act) and event.rewind):
            pass  # a round that was rewound is dropped, with the act that did it
        elif isinstance(event, Command) and isinstance(state.asked, DeclarationsAsked):
            stage = playing.stages.setdefault(state.asked.stage, {})
            place = getattr(event, "actor", line)
            stage.pop(place, None)  # a declaration that was replaced did nothing
            stage[place] = Given(line, event)
        elif isinstance(event, Command):
            playing.later.append((wait_of(state), Given(line, event)))

    @property
    def needs_entered_dice(self) -> bool:
        """Whether a branch must pause at rolls too, for one who stepped in at a roll.

        Or it must take a private roll's faces, which cannot be borrowed.
        """
        if any(isinstance(e, Act) and e.private and e.faces for _, _, e in self.events()):
            return True
        later = (entry for playing in self.rounds for entry in playing.later)
        return any(at.kind == "roll" and isinstance(given.command, UNASKED) for at, given in later)

    def events(self) -> Iterator[tuple[int, int, Event]]:
        """Each with its round and line."""
        for number, playing in enumerate(self.rounds, 1):
            for line, event in playing.events:
                yield number, line, event

    def newcomers(self) -> list[Sheet]:
        return [act.add for _, _, act in self.events() if isinstance(act, Act) and act.add]

    def as_parent(self, change: str) -> Parent:
        """It lends its revealed keys, and the faces that follow from no key or seed."""
        start = self.state.start
        keys, faces = tuple(sorted(self._keys.items())), tuple(self._own_faces())
        if start.parent:  # a what-if lends what it borrowed
            keys, faces = start.parent.keys, (*start.parent.faces, *faces)
        return Parent(self.head, self._length, change, start.fight, keys, faces)

    def _own_faces(self) -> Iterator[Lent]:
        for number, playing in enumerate(self.rounds, 1):
            has_key = False  # a revealed key is for the rolls made once the salts are in
            for _, event in playing.events:
                if isinstance(event, PhaseChanged) and event.phase == "contest":
                    has_key = number in self._keys
                elif isinstance(event, Rolled) and (
                    event.source == "entered" or (event.source == "committed" and not has_key)
                ):
                    who, purpose, against, die = event.label
                    yield Lent(number, who, purpose, against, event.dice, event.faces, die)
