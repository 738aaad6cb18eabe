"""A round's attacks as one weapon (G2): which attacks count, and what damage each one does."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from affray.bestiary.omissions import left_out
from affray.bestiary.phrases import Blow, Choice, Phrase
from affray.bestiary.words import (
    ARMS,
    FOLLOW_UPS,
    ORDINARY,
    POWERS,
    mentions,
    same,
    words_of,
)
from affray.engine.notation import Dice
from affray.events.errors import BadInput, quoted
from affray.events.limits import MAX_DICE, MAX_NAME


class Routine(NamedTuple):
    name: str
    damage: int | str
    natural: bool
    left_out: list[str]


def routine(attacks: list[Choice], damages: list[Choice]) -> Routine:
    """Either list may be empty: then the other's phrases say both things."""
    if attacks and damages:
        blows = _paired(attacks, damages)
    else:
        blows = _self_described(attacks or damages)
    for blow in blows:
        if blow.damage.damage is None and blow.damage.is_a("weapon"):
            raise BadInput("leaves the damage to a weapon; give dice, like 1d6 or by weapon")
    blows = [blow for blow in blows if blow.damage.damage is not None and blow.times]
    if not blows:
        raise BadInput("gives no dice for the damage of a blow; add some, like 1d6")
    only = blows[0].damage.damage
    damage: int | str = _total(blows)
    if len(blows) == blows[0].times == 1 and isinstance(only, Dice):
        damage = str(only)
    by_weapon = any(phrase.is_a("weapon") for choice in damages for phrase in choice)
    labels = [blow.attack.words or blow.damage.words for blow in blows]
    armed = all(mentions(words, ARMS) if words else by_weapon for words in labels)
    name = _listed(" ".join(words) for words in labels) or ("weapon" if armed else "attack")
    return Routine(name[:MAX_NAME], damage, not armed, left_out(attacks, damages, blows))


def _self_described(choices: list[Choice]) -> list[Blow]:
    def hurts(phrase: Phrase) -> bool:
        return phrase.damage is not None

    taken = _taken(choices, [phrase for choice in choices for phrase in choice if hurts(phrase)])
    for phrase in taken:
        if not hurts(phrase) and phrase.is_a(ORDINARY) and not phrase.remarks and phrase.count:
            raise BadInput(f"gives no damage for {quoted(phrase.text)}; add it, like (1d6)")
    return [Blow(phrase, phrase, _count(phrase)) for phrase in taken]


def _taken(choices: list[Choice], harmful: Sequence[Phrase]) -> list[Phrase]:
    """The attacks of an ordinary round: of each choice, the first that can do damage."""
    taken: list[Phrase] = []
    counted = choices[0][0].count is not None
    after_or = False
    for choice in choices:
        options = [phrase for phrase in choice if not phrase.spare] or choice
        usable = [one for one in options if one in harmful and not one.is_a(POWERS)]
        phrase = (usable or options)[0]
        if phrase.rider:
            incidental = phrase.count is None or phrase.is_a(FOLLOW_UPS)
        else:
            incidental = counted and phrase.count is None and phrase.damage is None
        # In `1 bite, 1 sting or 2 talons, 1 sting` the second sting goes with the talons.
        again = after_or and phrase.words and any(phrase.words == one.words for one in taken)
        if not again and (phrase.is_a(ORDINARY) or not incidental or not taken):
            taken.append(phrase)
        after_or = after_or or len(choice) > 1
    return [phrase for phrase in taken if not phrase.is_a(POWERS)] or taken[:1]


def _paired(attacks: list[Choice], damages: list[Choice]) -> list[Blow]:
    """Each attack with its damage: by name where the damage has one, and else by position."""
    every = [phrase for choice in attacks for phrase in choice]
    named = {attack: _named(attack, damages) for attack in every}
    harmful = [one for one in every if not named[one] or any(d.damage for d in named[one])]
    taken = _taken(attacks, harmful)
    claimed = {damage for one in every for damage in named[one] if damage.words or one in taken}
    free = [
        next((one for one in options if one.damage), options[0])
        for choice in damages
        if (options := _unclaimed(choice, claimed, alone=len(damages) == 1))
    ]
    nameless = [one for one in every if not claimed.intersection(named[one])]
    blows = [blow for one in taken for blow in _by_name(one, named[one])]
    if wanting := [one for one in taken if one in nameless]:
        firsts = [choice[0] for choice in attacks if choice[0] in nameless]
        blows += _by_position(wanting, [firsts, wanting, nameless], free, bool(blows))
    return sorted(blows, key=lambda blow: every.index(blow.attack))


def _unclaimed(choice: Choice, claimed: set[Phrase], *, alone: bool) -> list[Phrase]:
    """Where `1d6 poison` is all the damage there is, it is that of the bite."""
    powers = "breath gaze spell" if alone else POWERS
    return [
        phrase
        for phrase in choice
        if phrase not in claimed
        and not (phrase.rider or phrase.spare)
        and (phrase.damage or phrase is choice[0])
        and not (phrase.damage and phrase.is_a(powers))
    ]


def _named(attack: Phrase, damages: list[Choice]) -> list[Phrase]:
    """The damage phrases that name this attack: by its last word, and then by the most words."""

    def fit(damage: Phrase) -> tuple[bool, int]:
        # In `1d4 + poison sting` the name comes after the effect.
        words = damage.words or words_of(" ".join(damage.effects))[-1:]
        shared = [any(same(word, other) for other in words) for word in attack.words]
        strange = mentions(words[-1:], POWERS) != attack.is_a(POWERS)
        return (False, 0) if strange or not shared else (shared[-1], sum(shared))

    # `1d6 or by weapon` has one damage, and what follows its dice names nothing.
    best = [
        max((one for one in choice if one.damage or one is choice[0]), key=fit)
        for choice in damages
        if not (choice[0].is_a("weapon") and not choice[0].damage and len(choice) > 1)
    ]
    top = max(map(fit, best), default=(False, 0))
    return [damage for damage in best if top[1] and fit(damage) == top]


def _by_name(attack: Phrase, damages: list[Phrase]) -> list[Blow]:
    damages = [damage for damage in damages if damage.damage] or damages[:1]
    if len(damages) > 1 and len(damages) == _count(attack):
        return [Blow(attack, damage, 1) for damage in damages]
    if len({damage.damage for damage in damages}) > 1:
        raise BadInput(
            f"has {len(damages)} kinds of damage for {quoted(attack.text)}; "
            "say how many attacks there are of each"
        )
    return [Blow(attack, damage, _times(attack, damage)) for damage in damages[:1]]


def _by_position(
    wanting: list[Phrase], readings: list[list[Phrase]], free: list[Phrase], others: bool
) -> list[Blow]:
    """Tables list damage for each blow or for each kind, with or without the special attacks."""
    if not any(damage.damage for damage in free):
        for attack in wanting:
            if others and attack.is_a(ORDINARY) and not attack.alias:
                raise BadInput(f"gives no damage for {quoted(attack.text)}; add it")
        return [Blow(attack, damage, 1) for attack in wanting for damage in free]
    for damages in (free, [damage for damage in free if damage.damage]):
        fits = [
            blows
            for listed in readings
            if set(wanting) <= set(listed)
            for blows in _fits(listed, damages)
        ]
        best = [
            [blow for blow in blows if blow.attack in wanting]
            for blows in fits
            if _oddness(blows) == min(map(_oddness, fits))
        ]
        if len(set(map(_total, best))) > 1:
            raise BadInput("pairs off with the attacks in two ways; name each, like 1d4 claw")
        if best:
            return best[0]
    if len(free) == 1 and "each" in free[0].text:
        return [Blow(attack, free[0], _count(attack)) for attack in wanting]
    attacks = quoted(", ".join(attack.text for attack in wanting))
    raise BadInput(f"does not pair off with the attacks {attacks}; give the damage of each")


def _fits(attacks: list[Phrase], damages: list[Phrase]) -> Iterator[list[Blow]]:
    each = [damage for damage in damages for _ in range(min(_count(damage), MAX_DICE))]
    if sum(map(_count, attacks)) == len(each):
        swings = [attack for attack in attacks for _ in range(_count(attack))]
        yield [Blow(*pair, 1) for pair in zip(swings, each, strict=True)]
    elif len(attacks) == len(damages):
        pairs = list(zip(attacks, damages, strict=True))
        if all(
            not (one.count and damage.count) or one.count == damage.count for one, damage in pairs
        ):
            yield [Blow(one, damage, _times(one, damage)) for one, damage in pairs]


def _oddness(blows: list[Blow]) -> tuple[bool, bool]:
    """Two claws seldom differ, and a breath is seldom given dice among the blows."""
    kinds = {(blow.attack, blow.damage.damage) for blow in blows}
    return (
        len(kinds) > len({blow.attack for blow in blows}),
        any(damage and attack.is_a(POWERS) for attack, damage in kinds),
    )


def _count(phrase: Phrase) -> int:
    return 1 if phrase.count is None else phrase.count


def _times(attack: Phrase, damage: Phrase) -> int:
    if attack.count and damage.count and attack.count != damage.count:
        raise BadInput(f"has another number of attacks than {quoted(attack.text)}; make them agree")
    return _count(damage if attack.count is None else attack)


def _total(blows: list[Blow]) -> int:
    return sum(_maximum(blow.damage) * blow.times for blow in blows)


def _maximum(phrase: Phrase) -> int:
    return phrase.damage.maximum if isinstance(phrase.damage, Dice) else phrase.damage or 0


def _listed(names: Iterable[str]) -> str:
    *others, last = list(dict.fromkeys(filter(None, names))) or [""]
    return f"{', '.join(others)} and {last}" if others else last
