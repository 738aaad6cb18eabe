"""Were my dice bad? Each attack of a log is set against its exact odds."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from heapq import nlargest
from itertools import chain, islice
from typing import Any

from msgspec import Struct

from affray.events.errors import BadInput
from affray.events.log import LogSource
from affray.replays.luck.fairness import Fairness, fairness
from affray.replays.luck.reading import Attack, Reading, read_fight, short_hash
from affray.replays.luck.tally import Saves, Tally, saves_of, tally

__all__ = ["Fairness", "Fortune", "Luck", "Swing", "luck"]

_VERDICTS = ((5, "very unlucky"), (20, "unlucky"), (80, "about as expected"), (95, "lucky"))


class Fortune(Struct, frozen=True):
    """One combatant's luck. Its `verdict` weighs what it dealt less what it took."""

    id: str
    name: str
    side: str
    dealt: Tally
    taken: Tally
    dice: tuple[Fairness, ...]
    verdict: str
    saves: Saves | None = None


class Swing(Struct, frozen=True):
    """An attack that began at `line`, with the `faces` of all its rolls.

    `swing` is its damage less what was expected, counting none past the target's hit points.
    """

    file: str
    line: int
    round: int
    who: str
    against: str
    faces: tuple[int, ...]
    damage: int
    expected: float
    swing: float
    text: str


class Luck(Struct, frozen=True):
    """`dice` are everyone's together, the GM's too. `unweighed` attacks had too many to work out.

    Under the rulesets in `cannot_tell` only faces are counted, as they are not installed or do not
    say how to weigh an attack.
    """

    fights: int
    combatants: tuple[Fortune, ...]
    swings: tuple[Swing, ...]
    dice: tuple[Fairness, ...]
    unweighed: int
    cannot_tell: tuple[str, ...] = ()


def luck(logs: LogSource | Iterable[LogSource], *, top: int = 5) -> Luck:
    """The luck of one log or several, in which one id is taken to be one combatant.

    Rounds that were rewound do not count. Nor does a log that another of them goes on from, or a
    what-if whose parent is among them, since their dice would be counted twice.
    """
    fights = _distinct(map(read_fight, _each(logs)))
    if not fights:
        raise BadInput("give at least one log")
    dealt, taken = defaultdict[str, list[Attack]](list), defaultdict[str, list[Attack]](list)
    saves = defaultdict[str, list[Attack]](list)
    faces = defaultdict[str, Counter[tuple[int, int]]](Counter)
    for fight in fights:
        for attack in fight.attacks():
            if attack.who != attack.against:  # as when it rolls for its own burns
                dealt[attack.who].append(attack)
            for who in (attack.against, *attack.others):
                taken[who].append(attack)
        for save in fight.saves():
            saves[save.who].append(save)
        for (who, sides, face), count in fight.faces().items():
            faces[who][sides, face] += count
    everyone = {who.id: who for fight in fights for who in fight.combatants}
    *own, together = fairness([*(faces[who] for who in everyone), sum(faces.values(), Counter())])
    fortunes = [
        Fortune(
            who.id,
            who.name,
            who.side,
            tally(dealt[who.id]),
            tally(taken[who.id]),
            dice,
            _verdict(tally(dealt[who.id], less=taken[who.id]).percentile),
            saves_of(saves[who.id]),
        )
        for who, dice in zip(everyone.values(), own, strict=True)
    ]
    largest = nlargest(
        top,
        ((fight, attack) for fight in fights for attack in fight.attacks() if attack.swing),
        key=lambda found: abs(found[1].swing),
    )
    return Luck(
        len(fights),
        tuple(fortunes),
        tuple(_swing(fight, attack) for fight, attack in largest),
        together,
        sum(fight.unweighed for fight in fights),
        tuple(sorted({fight.ruleset for fight in fights if not fight.can_tell})),
    )


def _distinct(readings: Iterable[Reading]) -> list[Reading]:
    by_head = {fight.hashes[-1]: fight for fight in readings}
    earlier = {line for fight in by_head.values() for line in fight.hashes[:-1]}
    parents = by_head.keys() | earlier
    return [
        fight
        for head, fight in by_head.items()
        if head not in earlier and not (fight.parent and short_hash(fight.parent.head) in parents)
    ]


def _each(sources: Any) -> Iterable[Any]:
    """Each log of several, or the one: a path, or lines of bytes."""
    if isinstance(sources, str | bytes | os.PathLike) or not isinstance(sources, Iterable):
        return [sources]
    rest = iter(sources)
    first = list(islice(rest, 1))
    return [chain(first, rest)] if first and isinstance(first[0], bytes) else chain(first, rest)


def _verdict(percentile: float | None) -> str:
    if percentile is None:
        return "untried"
    return next((words for below, words in _VERDICTS if percentile < below), "very lucky")


def _swing(fight: Reading, attack: Attack) -> Swing:
    names = {who.id: who.name for who in fight.combatants}
    fatal = ", enough to fell it" if attack.damage >= attack.hp else ""
    text = (
        f"Round {attack.round}: {names[attack.who]} did {attack.damage or 'no'} damage to "
        f"{names[attack.against]}{fatal}, where {attack.odds.mean:.1f} was expected "
        f"(rolled {', '.join(map(str, attack.faces))})."
    )
    return Swing(
        fight.file,
        attack.line,
        attack.round,
        attack.who,
        attack.against,
        attack.faces,
        attack.damage,
        attack.odds.mean,
        attack.swing,
        text,
    )
