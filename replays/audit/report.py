"""What an audit found."""

from typing import Literal

from msgspec import Struct, field
from msgspec.structs import asdict

from affray.events.commands import Act, Command, Event, Source

Check = Literal["chain", "rules", "signature", "receipt", "copy"]
Topic = Literal[
    "secrets",
    "copy",
    "roster",
    "chain",
    "rules",
    "dice",
    "seals",
    "players",
    "gm",
    "end",
    "signature",
    "receipt",
]
Standing = Literal["shown", "note", "unshown", "failed"]
Why = Literal["missing", "stopped", "lost", "unbound", "early", "read"]

MOST_NAMED = 12  # rounds or lines, in one sentence


class Finding(Struct, frozen=True):
    """One sentence of a report: something that was shown, is worth knowing, was not, or failed."""

    topic: Topic
    standing: Standing
    text: str
    line: int | None = None

    def __str__(self) -> str:
        return self.text


class Listed(Struct, frozen=True):
    """An event that a report lists, with its place."""

    line: int
    round: int
    event: Event


class SeatCounts(Struct):
    """A seat's commands, `signed` by its player or not, and its rounds, proved `fair` or not."""

    signed: int = 0
    unsigned: int = 0
    fair: int = 0
    unproved: int = 0

    def __getitem__(self, name: str) -> int:
        """`counts["fair"]` works too, as in the output of `--json`."""
        return asdict(self)[name]  # type: ignore[no-any-return]


class ForSeat(Struct, frozen=True):
    """A command for a seat that has a key, given by anyone but its player."""

    line: int
    round: int
    seat: str
    event: Command


class Doubt(Struct, frozen=True):
    """Why a round is unproved for a `seat`, or with none for everyone."""

    line: int
    round: int
    seat: str | None
    why: Why


class SecretAct(Struct, frozen=True):
    """A GM's act that some players were not shown. `changes` tell what came of it."""

    line: int
    round: int
    event: Act
    changes: list[str]


class Rolls(Struct):
    """How many rolls there were of each kind. Each is counted once."""

    verified: int = 0  # from a committed key that the log reveals
    unrevealed: int = 0  # from a committed key that it does not
    foreseeable: int = 0  # from a committed key that was public already, after a rewind
    seeded: int = 0
    entered: int = 0
    borrowed: int = 0
    private: int = 0  # the GM's, from the log's blind


class Audit(Struct, kw_only=True):
    """`line` is the first bad line, from 1. Counts and lists cover the lines before it.

    A `sound` log is one that the rules and the dice give, and a `complete` one also reaches the
    fight's end. `findings()` says what that proves, and what it does not.
    """

    file: str = ""
    sound: bool = True
    complete: bool = False
    line: int | None = None
    problem: str | None = None
    failed: Check | None = None
    recorded: Event | None = None  # what the bad line holds,
    expected: Event | None = None  # and what the rules give there

    ruleset: str = ""
    revision: int = 0
    fight: str = ""
    host_key: str | None = None
    parent: str | None = None  # for a what-if, the head of the log that it branched from
    follows: str | None = None  # the head of the log from which its roster was carried over
    joined: bool = False  # whether it was checked against that log
    length: int = 0
    head: str = ""
    round: int = 0
    ended: bool = False
    mid_command: bool = False
    reformatted: bool = False
    names: dict[str, str] = {}  # by id, of those who have one

    sources: tuple[Source, ...] = ()
    rolls: Rolls = field(default_factory=Rolls)
    salts: int = 0
    empty_salts: int = 0
    repeated_salts: int = 0  # the same as that combatant's last
    unsalted_rounds: list[int] = []  # with no salt that the host could not have known
    foreseeable_rounds: list[int] = []
    redrawn_rounds: list[int] = []  # rewound during declare, which gives them other dice

    sealed: bool = False
    seals_opened: int = 0
    unopened: list[Listed] = []
    replaced: int = 0  # declarations and seals that took the place of an earlier one
    defaults: int = 0
    default_lines: list[int] = []  # the first few
    taken_over: list[Listed] = []  # where someone else began to decide for a player's combatant
    gm: list[Listed] = []  # acts, rulings, and declarations with `does` or a `modifier`

    head_line: int | None = None  # the last line that a kept head vouches for,
    receipt_line: int | None = None  # and that a receipt does
    signer: str | None = None
    vouched: int = 0  # how many events either covers

    conceded: list[Listed] = []
    early_rolls: int = 0  # from a committed key, before any salt was mixed in

    hidden: tuple[str, ...] = ()  # sides
    reserves: tuple[str, ...] = ()
    replayed: bool = True  # whether the rules could be played, which hidden figures prevent
    copy: bool = False  # whether it is a player's copy, which is never `complete`
    copy_line: int | None = None  # the last line that agrees with a copy that someone saved
    unseen_acts: list[int] = []  # the lines of the GM's acts that it leaves out
    secret_acts: list[SecretAct] = []

    seats: dict[str, SeatCounts] = {}
    first_keys: dict[str, str] = {}  # by seat
    unproved_rounds: dict[str, list[int]] = {}  # of each seat that has a key
    doubts: list[Doubt] = []
    for_seats: list[ForSeat] = []
    withheld: bool = False  # whether this copy lacks signatures of seats that know other sides
    seat: str | None = None  # whose proof was given,
    key_counts: bool = False  # and whether its key is that seat's first, or endorsed by it

    def __bool__(self) -> bool:
        """So that `assert audit(log)` means what it says."""
        return self.sound

    def __repr__(self) -> str:
        return f"<Audit: {self.verdict}>"

    @property
    def verdict(self) -> str:
        if self.sound and not self.replayed:
            return "a player's copy, and sound as far as it can be checked"
        if self.sound:
            return "sound and complete" if self.complete else "sound, but not complete"
        return f"unsound at line {self.line}: {self.problem}" if self.line else str(self.problem)

    def summary(self) -> list[Finding]:
        """What a player most needs to know: of the dice, of their moves, and of the GM."""
        from affray.replays.audit.summary import summary

        return list(summary(self))

    def findings(self) -> list[Finding]:
        """Any failure, the `summary`, and then the rest. They hold users' text as it is."""
        from affray.replays.audit.findings import findings  # most audits are never put in words

        return list(findings(self))

    def fail(self, check: Check, line: int | None, problem: str) -> None:
        self.sound, self.failed, self.line, self.problem = False, check, line, problem
