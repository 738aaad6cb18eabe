"""The events of `greatswords`, whose `Teller` has their words.

They are here and not in its folder because they are part of the log's format: one decoder reads
every log, and is built before any ruleset is loaded. A plug-in's own event is a `Fact`.
"""

from typing import ClassVar, Literal

from affray.events.causes import Caused
from affray.events.disclosure import Fields, disclosed
from affray.events.record import Term

ContestKind = Literal["interpose", "disengage", "force", "maneuver"]
Bar = Literal["", "fumble", "fended_off", "maneuver", "beyond_reach"]


class _Own(Caused, frozen=True):
    told_by: ClassVar[str] = "greatswords"


class Beleaguered(_Own, frozen=True, tag="beleaguered"):
    in_a_copy: ClassVar[Fields] = disclosed("who side group rule")

    who: str
    side: str
    group: tuple[str, ...]
    rule: str

    @property
    def filing_key(self) -> tuple[str, str]:
        """The fold keeps it under this for the round, in `Round.filed`."""
        return self.who, self.side


class Contested(_Own, frozen=True, tag="contested"):
    """`who` challenged, with `total` against `opposed`. `winner` is empty if neither won."""

    in_a_copy: ClassVar[Fields] = disclosed(
        "who kind against winner rule helpless", who="total", against="opposed"
    )

    who: str
    kind: ContestKind
    against: str
    total: int
    opposed: int
    winner: str
    rule: str
    helpless: bool = False  # the opponent is helpless, and so makes no roll


class Judged(_Own, frozen=True, tag="judged"):
    """A combat roll against AC, which is the sum of `armor`.

    `damage` is the margin up to the `cap`, or 0 if `barred`. A critical adds `extra`.
    """

    in_a_copy: ClassVar[Fields] = disclosed(
        "who against weapon damage rule barred critical extra", who="total cap", against="armor ac"
    )

    who: str
    against: str
    weapon: str
    total: int
    armor: tuple[Term, ...]
    ac: int
    cap: int
    damage: int
    rule: str
    barred: Bar = ""
    critical: bool = False
    extra: int = 0

    @property
    def guard(self) -> tuple[Term, ...]:
        """The target's terms, whose origins an explanation looks up."""
        return self.armor


class Disengaged(_Own, frozen=True, tag="disengaged"):
    in_a_copy: ClassVar[Fields] = disclosed("who rule")

    who: str
    rule: str


class Chased(_Own, frozen=True, tag="chased"):
    """A runner's direction (empty if it has none), and who may follow it."""

    in_a_copy: ClassVar[Fields] = disclosed("who direction pursuers rule")

    who: str
    direction: str
    pursuers: tuple[str, ...]
    rule: str
