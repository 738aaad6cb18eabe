"""The verdict for each seat: which commands were its player's, and which rounds were fair to it.

A round is fair to a seat if each of its dice came from a fresh salt of that seat's, signed over all
that was decided before the die, and nobody could choose between two throws.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from typing import Any, get_args

from affray.engine.fair.checks import is_decision
from affray.engine.fair.salting import is_gathering
from affray.engine.state import State
from affray.events.codec import AnyEvent
from affray.events.commands import (
    Act,
    Attend,
    Command,
    Concede,
    Declare,
    Event,
    Forfeit,
    Rule,
    Salt,
    Seal,
    Signed,
    Start,
)
from affray.events.consequences import (
    Ended,
    Mixed,
    Partial,
    PhaseChanged,
    Rewound,
    Rolled,
    Salted,
    SaltsAsked,
)
from affray.replays.audit.report import Audit, Doubt, ForSeat, SeatCounts, Why


class _Player:
    """What is known of a seat once a device has attended it with a key."""

    def __init__(self, first_key: str, own: Collection[str] | None) -> None:
        self.endorsed = {first_key}  # and each key that one of these has endorsed
        self.own = {*own} if own else None  # with the player's proof, the keys that it vouches for
        self.strangers: set[str | None] = set()  # the other keys that have attended
        self.holds: set[str] = set()  # its combatants
        self.last_salt = ""
        self.fair: set[int] = set()  # the rounds whose dice all had its salt
        self.spoilt: set[int] = set()  # the rounds with a doubt, which overrides that
        # The rounds in which a host could have gained by dropping a command, in the log's order,
        # and the length of that list at each key's last command.
        self.chances: list[int] = []
        self.heard: dict[str | None, int] = {}

    def has(self, key: str | None) -> bool:
        """Whether a command signed with this key counts as the player's own."""
        return key in self.endorsed and (self.own is None or key in self.own)


class Seats:
    """`FOLLOWED` has the method for each type of event. Call it before the event is folded."""

    def __init__(self, report: Audit, state: State, seat: str, keys: Collection[str]) -> None:
        self._report, self._state, self._own = report, state, {seat: keys} if keys else {}
        self._players: dict[str, _Player] = {}
        self._holders: dict[str, str] = {}  # the seat that last gave a command for each combatant
        self._spoilt: set[int] = set()  # the rounds that are unproved for everyone
        self._open_round()

    def _open_round(self) -> None:
        self._fresh: set[str] = set()  # the seats whose sound salts are about to be mixed in
        self._covered: set[str] = set()  # those whose salts are in the next die
        self._proved: set[str] | None = None  # and in each of this round's so far
        self._stood_in_for: set[str] = set()
        self._bound: set[str | None] = set()  # the keys to which the host has fixed all decisions
        self._answered = defaultdict[str, set[str]](set)  # the sides for which each has declared
        self._shown = defaultdict[str, set[str]](set)  # and those for which it did so openly

    def _doubt(self, line: int, seat: str | None, why: Why, number: int = 0) -> None:
        number = number or self._state.round
        spoilt = self._players[seat].spoilt if seat else self._spoilt
        if self._players and number not in spoilt:
            spoilt.add(number)
            self._report.doubts.append(Doubt(line, number, seat, why))

    def command(self, line: int, command: Command) -> None:
        is_seats = command.by == "seat"
        self._report.withheld |= bool(command.signed and command.signed.withheld)
        if self._players or command.signed:
            self._protocol(line, command)
        elif actor := _actor_of(command):  # all that a log with no key needs
            if is_seats:
                self._holders[actor] = command.seat or self._state.combatants[actor].side
            if seat := self._holders.get(actor):
                self._counts(seat).unsigned += 1
        elif is_seats:
            self._counts(command.seat or getattr(command, "side", "")).unsigned += 1

    def _counts(self, seat: str) -> SeatCounts:
        seats = self._report.seats
        return seats.get(seat) or seats.setdefault(seat, SeatCounts())

    def _protocol(self, line: int, command: Command) -> None:
        """Follow a command in a log in which some seat has a key."""
        state, seat, signed = self._state, command.seat, command.signed
        if signed and signed.key and seat not in self._players:
            # Rolls before the log's first key were not followed, and had no signed salt.
            earlier = () if self._players else state.this_round.rolls.values()
            if any(roll.source != "private" for roll in earlier):
                self._proved = set()
            self._players[seat] = _Player(signed.key, self._own.get(seat))
            self._report.first_keys[seat] = signed.key
        player = self._players.get(seat)
        is_own = bool(signed and player and player.has(signed.key))
        if signed and player and isinstance(command, Attend):
            _attend(player, command, signed, is_own)
            if not is_own:
                player.strangers.add(signed.key)
            if command.endorses in player.strangers and player.has(command.endorses):
                self._count_as_own(seat, command.endorses)
        self._count(line, command, is_own)
        if is_decision(command):
            self._covered = set()
        if not is_gathering(state.asked):
            self._fresh, self._bound = set(), set()
            if state.phase == "declare" and isinstance(command, Declare | Seal):
                self._declared(line, command, is_own)
        elif isinstance(command, Forfeit) or (isinstance(command, Salt) and not signed):
            self._doubt(line, None, "missing")
        elif isinstance(command, Act) and (command.end or command.rewind):
            self._doubt(line, None, "stopped")
        if signed and player and is_own:
            self._signed(line, seat, signed, player)
            if isinstance(command, Declare) and is_gathering(state.asked) and state.commitment:
                self._opened(line, seat, signed)

    def _count_as_own(self, seat: str, key: str | None) -> None:
        """A key has been endorsed, so its earlier `attend` now counts as the player's own."""
        self._players[seat].strangers.remove(key)
        listed, counts = self._report.for_seats, self._counts(seat)
        rest = [one for one in listed if one.seat != seat or _attending_key(one.event) != key]
        counts.signed += len(listed) - len(rest)
        counts.unsigned -= len(listed) - len(rest)
        listed[:] = rest

    def _count(self, line: int, command: Command, is_own: bool) -> None:
        """Count a command for the seat that gave it, and for any whose combatant it is for."""
        state, actor = self._state, _actor_of(command)
        giver = command.seat if command.by == "seat" else ""
        if giver and actor:
            self._holders[actor] = giver
            if is_own:
                self._players[giver].holds.add(actor)
        actors = {actor}
        if isinstance(command, Concede):
            actors = {who.id for who in state.combatants.values() if who.side == command.side}
        seats = [name for name, player in self._players.items() if player.holds & actors]
        plain = self._holders.get(actor, "") if not seats else ""
        for seat in filter(None, dict.fromkeys([giver, *seats, plain])):
            if seat == giver and is_own:
                self._counts(seat).signed += 1
                continue
            self._counts(seat).unsigned += 1
            if seat in self._players:
                if not isinstance(command, Attend):
                    self._stood_in_for.add(seat)
                self._report.for_seats.append(ForSeat(line, state.round, seat, command))

    def _declared(self, line: int, command: Declare | Seal, is_own: bool) -> None:
        """Doubt the round for a seat whose declaration an opponent could have read first."""
        state, seat = self._state, command.seat
        side = state.combatants[command.actor].side
        if command.by == "seat":
            for other, sides in self._shown.items():
                if other != seat and side not in sides:
                    self._doubt(line, other, "read")
            self._answered[seat].add(side)
        if is_own and command.signed and isinstance(command, Declare):
            self._shown[seat].add(side)
            if command.actor in state.this_round.seals:
                self._doubt(line, seat, "early")
            # The host orders the lines, so only a `bound` shows that an opponent came first.
            rivals = (sides - {side} for other, sides in self._answered.items() if other != seat)
            if state.commitment and not command.signed.salt and any(rivals):
                self._doubt(line, seat, "read")

    def _opened(self, line: int, seat: str, signed: Signed) -> None:
        """A seal opened with no `bound` may have been read before the others had declared."""
        if signed.key not in self._bound:
            self._doubt(line, seat, "early")

    def _signed(self, line: int, seat: str, signed: Signed, player: _Player) -> None:
        """A gap in a key's numbers shows a lost command. A salt counts if it is new and bound."""
        salting = self._state.salting
        if signed.number > 1 + (salting.numbers.get((seat, signed.key or ""), 0) if salting else 0):
            since = player.chances[player.heard.get(signed.key, len(player.chances)) :]
            for number in sorted({*since, self._state.round}):
                self._doubt(line, seat, "lost", number)
        if signed.salt:
            player.chances.append(self._state.round)
        player.heard[signed.key] = len(player.chances)
        if signed.veil:
            self._bound.add(signed.key)
        if signed.salt and signed.veil and signed.salt != player.last_salt:
            self._fresh.add(seat)
        elif signed.salt:
            self._doubt(line, seat, "unbound")
        player.last_salt = signed.salt or player.last_salt

    def asked(self, line: int, event: SaltsAsked) -> None:
        self._covered = set()
        self._fresh.difference_update(event.seats)

    def salted(self, line: int, event: Salted) -> None:
        self._covered, self._fresh = self._fresh & {*event.seats}, set()
        if not self._report.replayed:  # a copy shows a hidden decision only by the pledges
            assert self._state.salting
            self._covered &= self._state.salting.pledges.keys()

    def mixed(self, line: int, event: Mixed) -> None:
        self._covered = set()

    def rolled(self, line: int, event: Rolled | Partial) -> None:
        if isinstance(event, Partial) and event.of != "rolled":
            return
        if (event.shown.get("source") if isinstance(event, Partial) else event.source) != "private":
            proved = self._proved
            self._proved = self._covered if proved is None else proved & self._covered

    def phase_changed(self, line: int, event: PhaseChanged | Ended) -> None:
        """A round with no dice is fair to a seat that made its own moves in it."""
        if isinstance(event, Ended) or event.phase == "declare":
            proved = self._proved
            for seat in self._players.keys() - self._stood_in_for if proved is None else proved:
                self._players[seat].fair.add(self._state.round)
                if proved is None:
                    self._players[seat].chances.append(self._state.round)
            self._open_round()

    def rewound(self, line: int, event: Rewound) -> None:
        state = self._state
        was_played = state.phase != "declare" or self._proved is not None
        self._spoilt.update(range(event.round, state.round + was_played))
        self._proved = set()
        for player in self._players.values():
            player.fair.discard(state.round)
            player.chances.append(state.round)

    def finish(self) -> None:
        state, report = self._state, self._report
        rounds: Iterable[int] = range(1, min(state.rounds, report.length) + 1)
        for seat, counts in report.seats.items():
            if (player := self._players.get(seat)) and "committed" in state.start.dice:
                fair = player.fair - player.spoilt - self._spoilt
                report.unproved_rounds[seat] = [one for one in rounds if one not in fair]
                counts.fair = state.rounds - len(report.unproved_rounds[seat])
            counts.unproved = state.rounds - counts.fair
        for seat, keys in self._own.items():
            player = self._players.get(seat)
            report.seat, report.key_counts = seat, bool(player and player.endorsed & {*keys})


def _actor_of(command: Command) -> str:
    """The combatant whose player would give it. A ruling is the GM's."""
    return "" if type(command) is Rule else getattr(command, "actor", "")


def _attending_key(event: Event) -> str | None:
    return event.signed.key if isinstance(event, Attend) and event.signed else None


def _attend(player: _Player, attend: Attend, signed: Signed, is_own: bool) -> None:
    if attend.endorses and signed.key in player.endorsed:
        player.endorsed.add(attend.endorses)
    if is_own:
        player.holds = set(attend.holds)
        if player.own and attend.endorses:
            player.own.add(attend.endorses)


_COMMANDS = [one for one in get_args(AnyEvent) if issubclass(one, Command) and one is not Start]
Follow = Callable[[Seats, int, Any], None]
# Until a command is signed no round can be proved fair, so only commands are followed.
FOLLOWED_UNSIGNED: dict[type[Event], Follow] = dict.fromkeys(_COMMANDS, Seats.command)
FOLLOWED: dict[type[Event], Follow] = {
    **FOLLOWED_UNSIGNED,
    SaltsAsked: Seats.asked,
    Salted: Seats.salted,
    Mixed: Seats.mixed,
    Rolled: Seats.rolled,
    Partial: Seats.rolled,
    PhaseChanged: Seats.phase_changed,
    Ended: Seats.phase_changed,
    Rewound: Seats.rewound,
}
