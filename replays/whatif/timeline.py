"""A log's events and commands by round. Of a round that was rewound, the last playing counts."""

from collections.abc import Iterator

from msgspec import Struct

from affray.engine.commands.past import lent
from affray.engine.fold import fold
from affray.events.codec import HASH
from affray.events.commands import Act, Declare, Event, Lent, Parent
from affray.events.consequences import PhaseChanged, Revealed, Rolled, Salted, TurnAsked
from affray.events.errors import UnsoundLog
from affray.events.log import LogSource
from affray.events.sheets import Sheet
from affray.replays.folding import UNFOLDABLE, read_log, unfoldable
from affray.replays.recorded import UNASKED, Given, commands_in, question_of
from affray.replays.rerun import Rerun
from affray.replays.rerun.rereading import rereadable
from affray.replays.standing import StandingRounds


class Playing(Struct):
    """One round. `stages` has the commands of each stage of declare, and `later` the rest.

    A stage's commands are in the log's order, keyed by their actor or else by their line.
    """

    events: list[tuple[int, Event]] = []
    stages: dict[str, dict[str | int, Given]] = {}
    later: list[Given] = []

    @property
    def contested(self) -> bool:
        return any(isinstance(e, PhaseChanged) and e.phase == "contest" for _, e in self.events)

    def as_blind(self) -> "Playing":
        """For rules without own turns: each declares at the opening what it first did."""
        turns = [one for one in self.later if isinstance(one.command, Declare)]
        first: dict[str | int, Given] = {one.question.actor: one for one in turns[::-1]}
        later = [one for one in self.later if one is not first.get(one.question.actor)]
        stages = {stage: self.stages.get(stage, {}) | first for stage in ("declare", "open")}
        return Playing(self.events, stages, later)

    def as_turns(self) -> "Playing":
        """For rules without opening declarations: each waits for its combatant's turn."""
        given = [one for stage in self.stages.values() for one in stage.values()]
        acts = {
            name: {at: one for at, one in stage.items() if isinstance(one.command, UNASKED)}
            for name, stage in self.stages.items()
        }
        turns = [
            one._replace(question=question_of(TurnAsked(0, one.command.actor), "contest"))
            for one in given
            if isinstance(one.command, Declare)
        ]
        return Playing(self.events, acts, turns + self.later)

    def sort_commands(self, number: int) -> None:
        for given in commands_in(number, self.events):
            if given.question.is_stage:
                stage = self.stages.setdefault(given.question.kind, {})
                place = getattr(given.command, "actor", given.line)
                stage.pop(place, None)  # a declaration that was replaced did nothing
                stage[place] = given
            else:
                self.later.append(given)


class Timeline:
    """`state` is the one that the log ends in.

    With `audit`, it raises UnsoundLog unless the rules give the log. Without, the rules may have
    changed since, and only the chain is checked.
    """

    def __init__(self, source: LogSource, *, audit: bool = True) -> None:
        self.rounds = StandingRounds(lambda _: Playing())
        self._keys: dict[int, str] = {}
        self._salted: set[int] = set()  # the rounds that may have had several keys
        self._length, self.head = 0, ""
        with rereadable(source) as log:
            rerun = Rerun(log) if audit else None
            playing = 0
            for number, line, event in rerun or read_log(log, to_play=True):
                self._length, self.head = self._length + 1, line[HASH].decode()
                self.rounds.follow(event)
                self.rounds.current.events.append((number, event))
                if isinstance(event, Revealed):
                    self._keys[event.round] = event.dice_key
                elif isinstance(event, PhaseChanged):
                    playing = event.round
                elif isinstance(event, Salted):
                    self._salted.add(playing)
            if rerun and (found := rerun.difference):
                raise UnsoundLog(f"{found.problem}; a what-if needs a sound log", found.line)
            try:
                self.state = rerun.state if rerun else fold(event for *_, event in read_log(log))
            except UNFOLDABLE as error:
                raise unfoldable(self._length) from error
        for number, played in self.rounds.items():
            played.sort_commands(number)

    @property
    def needs_entered_dice(self) -> bool:
        """Whether a branch must pause at rolls, because the GM stepped in at one.

        It must also if a private roll's faces were entered, since those cannot be borrowed.
        """
        if any(isinstance(e, Act) and e.private and e.faces for _, _, e in self.events()):
            return True
        later = (given for playing in self.rounds.values() for given in playing.later)
        return any(given.dice and isinstance(given.command, UNASKED) for given in later)

    def events(self) -> Iterator[tuple[int, int, Event]]:
        """Each with its round and line."""
        for number, playing in self.rounds.items():
            for line, event in playing.events:
                yield number, line, event

    def newcomers(self) -> list[Sheet]:
        return [act.add for _, _, act in self.events() if isinstance(act, Act) and act.add]

    def as_parent(self, change: str) -> Parent:
        """What a branch borrows: the revealed keys, and the faces that no key or seed gives."""
        start = self.state.start
        keys, faces = tuple(sorted(self._keys.items())), tuple(self._own_faces())
        if start.parent:  # a what-if lends what it borrowed
            keys, faces = start.parent.keys, (*start.parent.faces, *faces)
        return Parent(self.head, self._length, change, start.fight, keys, faces)

    def _own_faces(self) -> Iterator[Lent]:
        for number, playing in self.rounds.items():
            has_key = False  # a revealed key is for the rolls made once the salts are in
            for _, event in playing.events:
                if isinstance(event, PhaseChanged) and event.phase == "contest":
                    has_key = number in self._keys and number not in self._salted
                elif isinstance(event, Rolled) and (
                    event.source == "entered"
                    or (event.source == "committed" and not has_key)
                    or (event.source == "private" and event.who)  # a hidden side's hit points
                ):
                    yield lent(number, event)
