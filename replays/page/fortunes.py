"""The luck report as a page shows it. It has no float, whose last digits vary by platform."""

from msgspec import Struct

from affray.replays.luck import Luck
from affray.replays.luck.tally import figures


class Row(Struct):
    """`dealt` and `taken` are each the damage, its expectation and its percentile, or all blank."""

    name: str
    side: str
    dealt: tuple[str, str, str]
    taken: tuple[str, str, str]
    verdict: str
    saves: str


class Swung(Struct):
    text: str
    line: int


class Die(Struct):
    sides: int
    counts: tuple[int, ...]
    text: str


class Fortunes(Struct):
    combatants: list[Row]
    swings: list[Swung]
    dice: list[Die]
    unweighed: int
    cannot_tell: bool


def fortunes_of(luck: Luck) -> Fortunes:
    rows = [
        Row(
            who.name,
            who.side,
            figures(who.dealt),
            figures(who.taken),
            who.verdict,
            who.saves.text if who.saves else "",
        )
        for who in luck.combatants
    ]
    swings = [Swung(swing.text, swing.line) for swing in luck.swings]
    dice = [Die(die.sides, die.counts, die.text) for die in luck.dice]
    return Fortunes(rows, swings, dice, luck.unweighed, bool(luck.cannot_tell))
