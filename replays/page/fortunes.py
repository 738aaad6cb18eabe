"""The luck report as a page shows it. Figures are rounded here, as those in its sentences are."""

from msgspec import Struct

from affray.replays.luck import Fairness, Luck, Swing, Tally


class Row(Struct):
    """`dealt` and `taken` are each the damage, its expectation and its percentile, or all blank."""

    name: str
    side: str
    dealt: tuple[str, str, str]
    taken: tuple[str, str, str]
    verdict: str


class Fortunes(Struct):
    combatants: list[Row]
    swings: tuple[Swing, ...]
    dice: tuple[Fairness, ...]
    unweighed: int
    cannot_tell: bool


def fortunes_of(luck: Luck) -> Fortunes:
    rows = [
        Row(who.name, who.side, figures(who.dealt), figures(who.taken), who.verdict)
        for who in luck.combatants
    ]
    return Fortunes(rows, luck.swings, luck.dice, luck.unweighed, bool(luck.cannot_tell))


def figures(tally: Tally) -> tuple[str, str, str]:
    if (percentile := tally.percentile) is None:
        return "", "", ""
    place = "<1" if percentile < 1 else ">99" if percentile > 99 else f"{percentile:.0f}"
    return f"{tally.damage:,}", f"{tally.expected:,.1f}", place
