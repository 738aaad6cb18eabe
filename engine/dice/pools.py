"""Dice of one size, and how their faces are read: added, kept, exploded or counted."""

from collections.abc import Sequence
from math import comb
from typing import Literal, NamedTuple

MAX_EXPLOSIONS = 9  # of one die, so it shows at most ten faces


class Pool(NamedTuple):
    """Such as 2d6, 2d20kh1, 4d6kl3, 1d6! or 5d6>=6. With a `sign` of -1 it is taken away."""

    number: int
    sides: int
    reading: Literal["", "kh", "kl", "!", ">="] = ""
    mark: int = 0  # how many are kept, or the least face that counts
    sign: int = 1

    def counted(self, faces: Sequence[int]) -> Sequence[int]:
        """The numbers that its faces add to the total."""
        if self.reading == ">=":
            return [sum(face >= self.mark for face in faces)]
        if self.reading in ("kh", "kl"):
            return sorted(faces, reverse=self.reading == "kh")[: self.mark]
        return faces

    def explodes(self, run: Sequence[int]) -> bool:
        """Whether a die that has shown these faces is thrown again."""
        return self.reading == "!" and run[-1] == self.sides and len(run) <= MAX_EXPLOSIONS

    def faces_taken(self, faces: Sequence[int]) -> int:
        """How many faces it needs, if they begin with these."""
        taken = 0
        for _ in range(self.number):
            first, taken = taken, taken + 1
            while taken <= len(faces) and self.explodes(faces[first:taken]):
                taken += 1
        return taken

    def all_showing(self, face: int) -> int:
        """What it adds if each die shows this face, and none explodes."""
        return self.sign * sum(self.counted([face] * self.number))

    @property
    def mean(self) -> float:
        number, sides, reading, mark, sign = self
        if reading == ">=":
            return sign * number * (sides + 1 - mark) / sides
        if reading in ("kh", "kl"):
            # The kept dice add up to the sum, over each face, of how many of them reach it.
            kept = sum(
                min(reach, mark)
                * comb(number, reach)
                * share**reach
                * (1 - share) ** (number - reach)
                for share in (faces / sides for faces in range(1, sides + 1))
                for reach in range(1, number + 1)
            )
            return sign * (kept if reading == "kh" else mark * (sides + 1) - kept)
        throws = sum(1 / sides**again for again in range(MAX_EXPLOSIONS + 1)) if reading else 1
        return float(sign * number * throws * (sides + 1) / 2)

    def working(self, faces: Sequence[int]) -> list[str]:
        """Its parts of a sum, such as "6!" and "3", or "18 (highest of 1, 18)"."""
        each = ", ".join(map(str, faces))
        if self.reading == "!":
            return [f"{face}{'!' * (face == self.sides)}" for face in faces]
        parts = list(map(str, self.counted(faces)))
        if self.reading == ">=":
            parts[-1] += f" (how many of {each} reach {self.mark})"
        elif self.reading:
            which = "highest" if self.reading == "kh" else "lowest"
            parts[-1] += f" ({which}{f' {self.mark}' * (self.mark > 1)} of {each})"
        return parts

    def __str__(self) -> str:
        return f"{self.number}d{self.sides}{self.reading}{self.mark or ''}"
