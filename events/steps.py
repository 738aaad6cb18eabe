"""The event of `steps`. `greatswords.py`, beside this, says why it is not in its folder."""

from typing import ClassVar

from affray.events.causes import Caused
from affray.events.disclosure import Fields, disclosed
from affray.events.record import Term


class Measured(Caused, frozen=True, tag="measured"):
    """An attack against a defense, in steps. The `rung` is the sum of `scale`.

    `damage` is what the rung does: 0, 1 point, or dice that slid from `base` and by the style's
    `size`. `passive` is the sum that a counter has in place of a roll.
    """

    told_by: ClassVar[str] = "steps"
    in_a_copy: ClassVar[Fields] = disclosed(
        "who against weapon defense step_size damage rule size goals free",
        who="total base",
        against="opposed passive",
        who_against="steps scale rung depth",
    )

    working: ClassVar[tuple[str, ...]] = ("step_size",)  # fields that regression tests ignore

    who: str
    against: str
    weapon: str
    total: int
    defense: str
    opposed: int
    step_size: int
    steps: int
    scale: tuple[Term, ...]
    rung: int
    base: str
    damage: int | str
    depth: int
    rule: str
    size: int = 0
    goals: tuple[str, ...] = ()
    passive: tuple[Term, ...] = ()
    free: bool = False

    @property
    def guard(self) -> tuple[Term, ...]:
        """The target's terms, whose origins an explanation looks up."""
        return self.passive
