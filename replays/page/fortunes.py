"""The luck report as a page shows it."""

from msgspec import Struct

from affray.replays.luck import Fairness, Luck, Swing
from affray.replays.luck.tally import figures


class Row(Struct):
    """`dealt` and `taken` are each the damage, its expectation and its percentile, or all blank."""

    name: str
    side: str
    dealt: tuple[str, str, str]
    taken: tuple[str, str, str]
    verdict: str
    saves: str


class Fortunes(Struct):
    combatants: list[Row]
    swings: tuple[Swing, ...]
    dice: tuple[Fairness, ...]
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
    return Fortunes(rows, luck.swings, luck.dice, luck.unweighed, bool(luck.cannot_tell))
