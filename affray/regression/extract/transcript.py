"""A log read as a script's rounds: what was declared, rolled, chosen and ruled in each."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from affray.engine.state import HOLD, Combatant, State
from affray.events import commands as asks
from affray.events import consequences as did
from affray.events.commands import Act, Concede, Declaration, Deeds, Event
from affray.events.log import LogSource
from affray.events.sheets import HIT_POINTS, Sheet
from affray.replays.folding import only_a_copy, states, unfoldable
from affray.replays.standing import StandingRounds, round_opened
from affray.scenarios import Interruption

Result = dict[str, Any]
Unasked = Act | Concede  # what a script lists under `gm` and `interrupt`


class Played(Struct):
    """A round's last playing. Only the first round that is kept has an `opening` and `rows`."""

    number: int
    line: int = 0
    opening: list[Combatant] = []
    rows: tuple[str, ...] = ()  # of the map at its opening
    before: Result = {}
    after: Result = {}
    last_line: int = 0
    # In order: who declared or sealed, the GM's acts meanwhile, and those made at a pause.
    course: list[str | Unasked | Interruption] = []
    declared: dict[str, Declaration] = {}  # as the round opened
    turns: dict[str, list[Declaration]] = {}  # and on its own turns
    rolls: list[did.Rolled] = []
    choices: dict[str, list[str]] = {}
    rulings: dict[str, list[Deeds]] = {}
    to_rule: str = ""  # whose action awaits a ruling
    answered: int = 0  # its turns, rolls, choices and rulings
    is_blind: bool = True  # whether it opens with declarations
    contested: bool = False
    is_paused: bool = False  # for a turn, a roll, a choice or a ruling
    finished: bool = False

    @property
    def has_acts(self) -> bool:
        return not all(isinstance(entry, str) for entry in self.course)

    def acts_in_order(self) -> tuple[list[Unasked], list[Interruption]]:
        """The GM's acts before any declaration that stood, and the others.

        Declarations that were never opened changed nothing, and do not count.
        """
        last = {entry: at for at, entry in enumerate(self.course) if isinstance(entry, str)}
        first: list[Unasked] = []
        later: list[Interruption] = []
        since: list[str] = []
        has_begun = False
        for at, entry in enumerate(self.course):
            if isinstance(entry, str):
                if self.contested and last[entry] == at:
                    since, has_begun = [*since, entry], True
            elif not isinstance(entry, Interruption):
                if has_begun:
                    later.append(Interruption(entry, after=tuple(since)))
                    since = []
                else:
                    first.append(entry)
            elif entry.pause or self.contested:
                later.append(entry)
            else:
                first.append(entry.act)
        return first, later

    def declarations(self, who: str) -> list[Declaration]:
        """In the order in which it was asked, without the holds at the end."""
        listed = [self.declared.get(who, HOLD)] * self.is_blind + self.turns.get(who, [])
        while listed and listed[-1] == HOLD:
            listed.pop()
        return listed

    def enter_faces(self, faces: tuple[int, ...]) -> None:
        """The GM's own dice go with the act that rolled them, which is the last."""
        match entry := self.course[-1] if self.course else None:
            case Act():
                self.course[-1] = replace(entry, faces=faces)
            case Interruption(Act() as act):
                self.course[-1] = replace(entry, act=replace(act, faces=faces))

    def settle_hp(self, who: str, hp: int) -> None:
        """One whom the last act added has the hit points that it rolled."""
        entry = self.course[-1] if self.course else None
        act = entry.act if isinstance(entry, Interruption) else entry
        if isinstance(act, Act) and act.add and act.add.id == who:
            act = replace(act, add=with_hp(act.add, hp))
            self.course[-1] = replace(entry, act=act) if isinstance(entry, Interruption) else act


def with_hp(sheet: Sheet, hp: int) -> Sheet:
    return replace(sheet, hp=hp, max_hp=hp, hp_dice="") if sheet.hp_dice else sheet


class Transcript:
    """A log's `rounds` from `first` to `last`, of the `length` that it has in all.

    Playings that were rewound are left out, and `rewinds` has the lines that did it.
    """

    def __init__(self, log: LogSource, first: int, last: int) -> None:
        self._standing = StandingRounds(Played)
        self.rewinds: list[int] = []
        self.acts_after_end: list[Act] = []
        self._kept = range(first, last + 1)
        self._opening_seals = False
        self._rolled_hp: dict[str, int] = {}
        for line, event, state in states(log):
            if state.start.copy:
                raise only_a_copy()
            self._read(line, event, state)
        roster = (with_hp(one, self._rolled_hp.get(one.id, one.hp)) for one in state.start.roster)
        self.start = replace(state.start, roster=tuple(roster))
        self.ended, self.length = state.ended, state.round
        # Whether the log stops among a command's events.
        self.is_cut = not (state.ended or _is_at_rest(event, state))
        if not state.ended:
            now = self._standing.current
            now.after, now.last_line = state.result(), line
            if self.is_cut or not (now.contested or now.has_acts):
                self.length -= 1
        stand = self._standing.values()
        self.rounds = [
            one for one in stand if one.number in self._kept and one.number <= self.length
        ]

    def _read(self, line: int, event: Event, state: State) -> None:
        now = self._standing.current
        self._standing.follow(event)
        match event:
            case did.PhaseChanged(_, number) if round_opened(event) or number < 1:
                if state.ended or not 1 <= number <= now.number + 1:
                    raise unfoldable(line)
                if now.number == number - 1:
                    self._finish(now, line - 1, state)
                self._open(self._standing.current, line, state)
            case did.Ended():
                self._finish(now, line, state)
            case did.Rolled() if event.purpose == HIT_POINTS and event.rule == "C1":
                self._rolled_hp[event.who] = hp = max(event.total, 1)
                now.settle_hp(event.who, hp)
            case did.Joined() | did.StatSet() if _is_arrival(event, state):
                # From the reserve. A script's round is over only once the next has opened.
                if (played := self._standing.get(now.number - 1)) and played.number in self._kept:
                    played.after = state.result()
            case Act(rewind=int()):
                self.rewinds.append(line)
                self.acts_after_end.clear()
            case Act() if state.ended:
                self.acts_after_end.append(event)
            case did.DeclarationsAsked(stage=stage):
                self._opening_seals, now.is_paused = stage == "open", False
            case _:
                self._note(event, now)

    def _open(self, played: Played, line: int, state: State) -> None:
        played.line, played.is_blind = line, state.rules.blind_declarations
        if played.number == self._kept.start:
            played.opening = list(state.copy().combatants.values())
            played.rows, played.before = state.map.rows if state.map else (), state.result()
        elif played.number in self._kept:
            played.before = self._standing[played.number - 1].after

    def _finish(self, played: Played, line: int, state: State) -> None:
        if played.number in self._kept:
            played.after, played.last_line, played.finished = state.result(), line, True
        elif played.number:  # so that a long log takes little memory
            self._standing[played.number] = Played(played.number)

    def _note(self, event: Event, now: Played) -> None:
        match event:
            case Act() | Concede() if now.is_paused:
                now.course.append(Interruption(event, pause=now.answered + 1))
            case Act() | Concede() if self._opening_seals:
                now.course.append(Interruption(event, pause=0))
            case Act() | Concede():
                now.course.append(event)
            case asks.Declare(actor, declaration) if now.is_paused:
                now.turns.setdefault(actor, []).append(declaration)
                now.answered += 1
            case asks.Declare(actor, declaration):
                now.declared[actor] = declaration
                if not self._opening_seals:
                    now.course.append(actor)
            case asks.Seal(actor) | asks.Forfeit(actor) if not self._opening_seals:
                now.course.append(actor)
            case did.PhaseChanged("contest"):
                now.contested = True
            case did.RollAsked() | did.ChoiceAsked() | did.TurnAsked():
                now.is_paused = True
            case did.RulingAsked(actor=actor):
                if now.to_rule != actor:  # it is asked anew after a GM's act
                    now.rulings.setdefault(actor, []).append(())
                now.to_rule, now.is_paused = actor, True
            case asks.Rule(actor, does):
                now.rulings[actor][-1], now.to_rule = does, ""
                now.answered += 1
            case asks.Choose(actor, answer):
                now.choices.setdefault(actor, []).append(answer)
                now.answered += 1
            case did.Rolled(who=""):
                now.rolls.append(event)
                now.enter_faces(event.faces)
            case did.Rolled():
                now.rolls.append(event)
                now.answered += 1


def _is_arrival(event: did.Joined | did.StatSet, state: State) -> bool:
    """Committed dice roll a newcomer's hit points just after the round has opened."""
    now = state.this_round
    is_rolled = event.rule == "C1" and not any(isinstance(one, Act) for one in now.commands)
    return is_rolled or not now.opening


def _is_at_rest(last: Event, state: State) -> bool:
    """Whether a command's events can end with this one, in a fight that goes on."""
    if isinstance(last, asks.Declare | asks.Seal | asks.Forfeit):
        return bool(state.awaited)
    if isinstance(last, did.Rolled):  # the GM's, on which nothing follows
        return last.purpose in ("gm", "private") and not last.who
    is_idle = isinstance(last, did.Asked | asks.Attend | asks.Salt)
    return is_idle or (isinstance(last, Act) and last.note is not None)
