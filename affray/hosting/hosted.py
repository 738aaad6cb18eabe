"""One stored fight, held in memory. The store has the truth, and this follows it."""

import os
import time
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from copy import copy
from threading import Lock
from typing import NamedTuple, TypeVar

import msgspec
from msgspec.structs import replace

from affray.engine.fight import CoreFight
from affray.engine.fold import evolve, fold
from affray.engine.hiding.copies import Copy
from affray.engine.hiding.sight import Sights
from affray.engine.hiding.withholding import PublicLines
from affray.engine.state import State
from affray.events.codec import BODY, HASH, LINE, event_of, link
from affray.events.commands import Attend, Declare, Event, Seal
from affray.events.consequences import DeclarationsAsked, TurnAsked
from affray.events.errors import BadInput, Refused, UnsoundLog, located, quoted
from affray.events.stores import Conflict, Entry, Store, StoreUnavailable
from affray.events.stores.base import unknown_fight
from affray.hosting.checking import fault_in, plays_on_to
from affray.hosting.notes import Answer, Note, Settings, decode_note
from affray.hosting.results import claim_result, encode_result, identity_of, summary_of
from affray.hosting.seating import Seating
from affray.hosting.uptime import Uptime
from affray.replays.folding import UNFOLDABLE, replay, unfoldable

T = TypeVar("T")

DUE_NOW = 0  # the deadline of a fight that waits for its bots


class Staged(NamedTuple):
    """An entry that the store does not have yet, and what it was made from."""

    entry: Entry
    events: Sequence[Event]
    note: Note


class HostedFight:
    """Whoever uses it holds its `lock`. Another process may have moved the fight on."""

    state: State
    settings: Settings
    seating: Seating

    def __init__(self, store: Store, name: str, uptime: Uptime | None = None) -> None:
        self.name = name
        self.lock = Lock()
        self.preview_lock = Lock()
        self._store, self._uptime = store, uptime
        self._contended = False  # whether another writer is suspected, so that each change reads
        self._staged: list[Staged] | None = None
        self._forget()

    def _forget(self) -> None:
        self.version = 0
        self._digest = b""  # of the last entry, which the store must still have
        self.lines: list[bytes] = []
        self._stored = 0  # how many of them the store has; any more are not yet committed
        self._is_checked = False  # whether the installed rules are known to give them all
        self._last_checked: CoreFight | None = None  # the fight before other hosts' lines
        self._fault = ""
        self.public = PublicLines()
        self.sights = Sights()
        self._copies: dict[tuple[str, ...], Copy] = {}
        self.answers: dict[tuple[str, str], Answer] = {}
        self.declared: Counter[str] = Counter()  # by combatant: its answers to this request
        self.replaced: Counter[str] = Counter()  # by seat: bytes of repeats, and of `attend`
        self.played_by_gm: set[str] = set()  # those for whom the GM gave the last declaration
        self.attended = 0
        self.stored_deadline: int | None = None
        self._since: int | None = None
        self._ended: object = None  # as of the last entry
        self.confirmed = 0.0  # when the store last agreed, by the monotonic clock
        self._fight: CoreFight | None = None

    @property
    def fight(self) -> CoreFight:
        """The fight to play. What it is sent must then be committed, within `change`."""
        self.require_sound()
        if self._fight is None:
            if "committed" in self.state.start.dice and not self.settings.secret:
                message = "this fight was imported without its dice secret, so it cannot go on"
                raise Refused("read_only", message)
            self._fight = CoreFight(self.lines, self.state, self.settings.secret)
        return self._fight

    def require_sound(self) -> None:
        """Refuse the fight unless the installed rules give its whole log."""
        if not self._is_checked:
            earlier, self._last_checked = self._last_checked, None
            if not (self._fault or (earlier and plays_on_to(earlier, self.lines))):
                self._fault = fault_in(self.lines)
            self._is_checked = True
        if self._fault:
            raise Refused("rules_changed", self._fault)

    @property
    def deadline(self) -> int | None:
        """The stored one, put off by any time in which no host ran."""
        deadline = self.stored_deadline
        if not (deadline and self._uptime):
            return deadline
        began = deadline - (self.settings.time_limit or 0) * 1000
        return self._uptime.extended(deadline, began if self._since is None else self._since)

    @property
    def head(self) -> str:
        return self.lines[-1][HASH].decode()

    def copy_for(self, sides: Collection[str]) -> Copy:
        """The copy of a viewer who holds these sides. Those who know the same sides share one."""
        key = self._hidden_among(sides)
        copy = self._copies.pop(key, None) or Copy(self.state.start, key)
        copy.catch_up(self.lines)  # if that fails, it is made anew
        self._copies[key] = copy
        return copy

    def has_copy_for(self, sides: Collection[str]) -> bool:
        """Whether that viewer can be answered without copying the whole log."""
        return self._hidden_among(sides) in self._copies

    def _hidden_among(self, sides: Collection[str]) -> tuple[str, ...]:
        return tuple([side for side in self.state.start.hidden if side in sides])

    def begin(self, fight: CoreFight, settings: Settings, seating: Seating) -> None:
        """Take a fight that the first commit is to create."""
        self.lines, self.state, self._fight = fight.lines, fight.state, fight
        self.settings, self.seating, self._is_checked = settings, seating, True

    def refresh(self) -> bool:
        """Catch up with the store. Returns whether there was anything new."""
        try:
            entries = self._store.read_on(self.name, self.version, self._digest)
        except Conflict:  # it has lost entries, as in a failover
            self._forget()
            return self.refresh()
        except Refused:  # it has been deleted
            self._forget()
            raise
        if not entries and not self.version:
            raise unknown_fight(self.name)
        self._contended |= bool(entries and self.version)
        try:
            if self._is_checked and any(entry.lines for entry in entries):
                self._is_checked = False  # another host may have other rules
                self._last_checked, self._fight = self._fight and copy(self._fight), None
            with located(file=self.name):
                for entry in entries:
                    self._absorb(entry, self._fold(entry.lines), self._note_in(entry))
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
            note = decode_note(entry.note or b"{}")
            if self.version or (note.settings and note.seating):
                return note
        except (msgspec.DecodeError, UnicodeError):
            pass  # its message could quote a secret
        problem = "what the host keeps beside this line is damaged; restore the store from a backup"
        raise UnsoundLog(problem, len(self.lines))

    def _absorb(self, entry: Entry, events: Sequence[Event], note: Note) -> None:
        self.public.follow(events)
        for number, event in enumerate(events, self._stored):
            if isinstance(event, Declare | Seal):
                if self.declared[event.actor]:
                    self.replaced[event.seat] += len(self.lines[number])
                self.declared[event.actor] += 1
                if event.by == "gm":
                    self.played_by_gm.add(event.actor)
                elif event.by == "seat":
                    self.played_by_gm.discard(event.actor)
            elif isinstance(event, Attend):
                self.replaced[event.seat] += len(self.lines[number])
            elif isinstance(event, DeclarationsAsked | TurnAsked):
                self.declared.clear()
        if note.settings:
            self.settings = note.settings
        if note.seating:
            self.seating = note.seating
        for answer in note.answers:
            self.answers[answer.sender, answer.id] = answer
        if note.attended is not None:
            self.attended = note.attended
        self.stored_deadline, self._since = entry.deadline, note.since
        self._ended, self._digest = self.state.ended, entry.digest()
        self._stored += len(events)
        self.version += 1

    def commit(self, events: Sequence[Event], note: Note, deadline: int | None, now: int) -> None:
        """Store the events that the fight has just played, or raise Conflict."""
        state, settings = self.state, note.settings or self.settings
        if state.ended and (settings.auto_finalize or settings.auto_reveal) and not settings.final:
            settings = replace(settings, final=True, revealed=settings.auto_reveal)
            note = replace(note, settings=settings)
        is_result = settings.final and not (self.version and self.settings.final)
        if is_result:
            self.require_sound()
            is_result = claim_result(self._store, identity_of(self.lines), self.name)
        since = self._uptime.mark(now) if deadline and self._uptime else None
        note = replace(note, since=since, stamp=os.urandom(9))
        entry = Entry(
            self.lines[len(self.lines) - len(events) :],
            msgspec.json.encode(note),
            deadline,
            ended=state.ended is not None,
            time=now,
            created=settings.created,
            summary=summary_of(state, settings)
            if note.settings or state.ended != self._ended
            else None,
            result=encode_result(state, settings, self.head) if is_result else b"",
            follows=self._digest,
        )
        if self._staged is None:
            self._store.append(self.name, self.version, entry)
            self.settle(Staged(entry, events, note))
        else:
            self._staged.append(Staged(entry, events, note))

    def stage(self, work: Callable[["HostedFight"], T | None]) -> tuple[Staged, T] | None:
        """As `change`, for a caller who stores the entry and then calls `settle`.

        It returns None, with nothing changed, if the work fails, makes no entry or needs a refresh.
        """
        if self._contended:
            return None
        staged: list[Staged] = []
        self._staged = staged
        try:
            result = work(self)
        except Exception as error:
            if not (isinstance(error, Refused | BadInput) and self._is_as_stored()):
                self._roll_back()
            return None
        finally:
            self._staged = None
        return (staged[0], result) if staged and result else None

    def settle(self, landed: Staged | None) -> None:
        """Take in an entry that the store has accepted. None means that the append failed."""
        try:
            if landed:
                self._absorb(*landed)
                self.confirmed = time.monotonic()
            else:
                self._contended = True
                self._forget()  # to fold it again now would hold up the rest of a batch
        except BaseException:
            self._forget()
            raise

    def change(self, work: Callable[[], T], *, fresh: bool = False) -> T:
        """Run `work`, which commits at most once, until it has been done on the latest state.

        Unless it must be `fresh`, a fight that only this host writes to is never read back.
        """
        fresh = fresh or self._contended or not self.version
        if fresh:
            self.refresh()
        while True:
            try:
                version, result = self.version, work()
            except BaseException as error:
                refused = isinstance(error, Refused | BadInput)
                if self.version and not (refused and self._is_as_stored()):
                    self._roll_back()
                # It tries again only after another writer's commit, so this loop ends.
                lost = isinstance(error, Conflict)
                if not ((lost or (refused and not fresh)) and self.refresh()):
                    if not lost:
                        raise
                    problem = f"the store refused to add to the fight {quoted(self.name)}"
                    raise StoreUnavailable(problem) from None
            else:
                # An answer from memory alone, as to a retry, may be of a fight that is deleted.
                if fresh or self.version != version or not self.refresh():
                    return result
            fresh = True

    def _is_as_stored(self) -> bool:
        # A fight that fails inside a command folds a new state, and leaves the old half changed.
        whole = not self._fight or self._fight.state is self.state
        return whole and len(self.lines) == self._stored

    def _roll_back(self) -> None:
        self._contended = True  # an append that failed may yet have landed
        self._fight, self._copies = None, {}
        del self.lines[self._stored :]
        self.state = fold(map(event_of, self.lines))
