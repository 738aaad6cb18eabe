"""One stored fight, held in memory. The store has the truth, and this follows it."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from threading import Lock
from typing import TypeVar

import msgspec
from msgspec import Struct

from affray.engine.fight import CoreFight
from affray.engine.fold import evolve, fold
from affray.engine.state import State
from affray.events.codec import BODY, HASH, LINE, event_of, link
from affray.events.commands import Declare, Event, Seal
from affray.events.consequences import DeclarationsAsked
from affray.events.errors import BadInput, Refused, UnsoundLog, located, quoted
from affray.events.stores import Conflict, Entry, Store, StoreUnavailable
from affray.hosting.answers import Accepted
from affray.hosting.curtain import Curtain
from affray.hosting.seating import Seating
from affray.replays.folding import UNFOLDABLE, replay, unfoldable

T = TypeVar("T")


class Terms(Struct, frozen=True, omit_defaults=True):
    """What is settled when a fight is created, and is not in its log."""

    secret: bytes | None = None
    time_limit: int | None = None

    def __repr__(self) -> str:
        return "<Terms>"


class Answer(Struct, frozen=True, array_like=True):
    """What a command with an id was told. `digest` tells a retry from another command."""

    sender: str
    id: str
    digest: bytes
    accepted: Accepted


class Note(Struct, frozen=True, omit_defaults=True):
    """What an entry keeps apart from the log. The first has terms and seating."""

    terms: Terms | None = None
    seating: Seating | None = None
    answers: Sequence[Answer] = ()


_decode_note = msgspec.json.Decoder(Note).decode


class HostedFight:
    """Whoever uses it holds its `lock`. Another process may have moved the fight on."""

    state: State
    terms: Terms
    seating: Seating

    def __init__(self, store: Store, name: str) -> None:
        self.name = name
        self.lock = Lock()
        self._store = store
        self._contended = False
        self._forget()

    def _forget(self) -> None:
        self.version = 0
        self.lines: list[bytes] = []
        self._stored = 0  # how many of them the store has; any more are not yet committed
        self.curtain = Curtain()
        self.answers: dict[tuple[str, str], Answer] = {}
        self.declared: Counter[str] = Counter()  # how often each has answered this request
        self.deadline: int | None = None
        self.confirmed = 0.0  # when the store last agreed, by the monotonic clock
        self._fight: CoreFight | None = None

    @property
    def fight(self) -> CoreFight:
        """The fight to play. What it is sent must then be committed, within `change`."""
        if self._fight is None:
            if "committed" in self.state.start.dice and not self.terms.secret:
                message = "this fight was imported without its dice secret, so it cannot go on"
                raise Refused("read_only", message)
            self._fight = CoreFight(self.lines, self.state, self.terms.secret)
        return self._fight

    def begin(self, fight: CoreFight) -> None:
        """Take a fight that the first commit is to create."""
        self.lines, self.state, self._fight = fight.lines, fight.state, fight

    def refresh(self) -> bool:
        """Catch up with the store. Returns whether there was anything new."""
        entries = self._store.read(self.name, self.version)
        if not entries and not self.version:
            raise Refused("unknown_fight", f"there is no fight {quoted(self.name)}")
        self._contended |= bool(entries and self.version)
        try:
            with located(file=self.name):
                for entry in entries:
                    self._absorb(self._fold(entry.lines), self._note_in(entry), entry.deadline)
        except BaseException:
            self._forget()
            raise
        self.confirmed = time.monotonic()
        return bool(entries)

    def _fold(self, lines: Sequence[bytes]) -> list[Event]:
        if not self.version:
            self.state = replay(lines[:1])
        events = []
        head = self.lines[-1][HASH] if self.lines else b""
        for number, line in enumerate(lines, len(self.lines) + 1):
            head = link(head, line[BODY])
            if line != LINE % (head, line[BODY]):
                raise UnsoundLog("this line is damaged; restore the store from a backup", number)
            try:
                events.append(event_of(line))
                evolve(self.state, events[-1])
            except UNFOLDABLE as error:
                raise unfoldable(number) from error
        self.lines += lines
        return events

    def _note_in(self, entry: Entry) -> Note:
        try:
            note = _decode_note(entry.note or b"{}")
            if self.version or (note.terms and note.seating):
                return note
        except (msgspec.DecodeError, UnicodeError):
            pass  # its message could quote a secret
        problem = "what the host keeps beside this line is damaged; restore the store from a backup"
        raise UnsoundLog(problem, len(self.lines))

    def _absorb(self, events: Sequence[Event], note: Note, deadline: int | None) -> None:
        self.curtain.follow(events)
        for event in events:
            if isinstance(event, Declare | Seal):
                self.declared[event.actor] += 1
            elif isinstance(event, DeclarationsAsked):
                self.declared.clear()
        if note.terms:
            self.terms = note.terms
        if note.seating:
            self.seating = note.seating
        for answer in note.answers:
            self.answers[answer.sender, answer.id] = answer
        self.deadline = deadline
        self._stored += len(events)
        self.version += 1

    def commit(self, events: Sequence[Event], note: Note, deadline: int | None) -> None:
        """Store the events that the fight has just played, or raise Conflict."""
        lines = self.lines[len(self.lines) - len(events) :]
        entry = Entry(lines, msgspec.json.encode(note), deadline, self.state.ended is not None)
        self._store.append(self.name, self.version, entry)
        try:
            self._absorb(events, note, deadline)
        except BaseException:
            self._forget()
            raise
        self.confirmed = time.monotonic()

    def change(self, work: Callable[[], T], *, fresh: bool = False) -> T:
        """Run `work`, which commits at most once, until it has been done on the latest state.

        Unless it must be `fresh`, a fight that only this host writes to is never read back.
        """
        fresh = fresh or self._contended or not self.version
        if fresh:
            self.refresh()
        while True:
            try:
                return work()
            except BaseException as error:
                refused = isinstance(error, Refused | BadInput)
                if self.version and not (refused and self._is_as_stored()):
                    self._take_back()
                # Each new try follows somebody's success, so this ends.
                lost = isinstance(error, Conflict)
                if not ((lost or (refused and not fresh)) and self.refresh()):
                    if not lost:
                        raise
                    self._forget()  # as after a torn write is set aside, or a backup restored
                    problem = f"the store has less of the fight {quoted(self.name)} than it had"
                    raise StoreUnavailable(problem) from None
                fresh = True

    def _is_as_stored(self) -> bool:
        # A fight that fails inside a command folds a new state, and leaves the old half changed.
        whole = not self._fight or self._fight.state is self.state
        return whole and len(self.lines) == self._stored

    def _take_back(self) -> None:
        self._contended = True  # an append that failed may yet have landed
        self._fight = None
        del self.lines[self._stored :]
        self.state = fold(map(event_of, self.lines))
