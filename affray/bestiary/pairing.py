"""Which attacks count in an ordinary round, and which damage goes with each."""

from collections.abc import Iterator, Sequence
from itertools import chain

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
from affray.events.errors import BadInput, quoted
from affray.events.limits import MAX_DICE


def blows_of(attacks: list[Choice], damages: list[Choice]) -> list[Blow]:
    """Either list may be empty: then the other's phrases say both things."""
    return _paired(attacks, damages) if attacks and damages else _self_described(attacks or damages)


def or_by_weapon(attacks: list[Phrase], damages: list[Choice]) -> list[Choice]:
    """`1d8, by weapon` is `1d8 or by weapon`, unless each is the damage of an attack."""
    every = [*chain(*damages)]
    pairs = zip(attacks, every, strict=False)
    if len(attacks) == len(every) and all(
        attack.is_a(ARMS) for attack, damage in pairs if damage.text.startswith("by weapon")
    ):
        return damages
    lone = len(attacks) == 1 and attacks[0].is_a("weapon") and len(damages) == 2
    joined: list[Choice] = []
    for choice in sorted(damages, key=lambda one: not one[0].damage) if lone else damages:
        before = joined[-1][-1] if joined else None
        by_weapon = choice[0].damage is None and choice[0].text.startswith("by weapon")
        if by_weapon and before and before.damage and (lone or _is_unnamed(before)):
            joined[-1] = joined[-1] + choice
        else:
            joined.append(choice)
    return joined


def _is_unnamed(damage: Phrase) -> bool:
    return not damage.words or damage.is_a("weapon")


def _self_described(choices: list[Choice]) -> list[Blow]:
    """The blows of one cell that gives both attacks and damage, as in `2 x claw (1d3)`."""
    taken = _taken(choices, [phrase for phrase in chain(*choices) if phrase.damage is not None])
    for phrase in taken:
        explained = phrase.remarks or phrase.alias or not phrase.count
        if phrase.damage is None and phrase.is_a(ORDINARY) and not explained:
            raise BadInput(f"gives no damage for {quoted(phrase.text)}; add it, like (1d6)")
    return [Blow(phrase, phrase, _count(phrase)) for phrase in taken]


def _taken(choices: list[Choice], harmful: Sequence[Phrase]) -> list[Phrase]:
    """The attacks of an ordinary round: of each choice, the first that can do damage."""
    taken: list[Phrase] = []
    counted = choices[0][0].count is not None
    blows = {one for one in harmful if not one.is_a(POWERS)}
    after_or = passed_over = False
    for choice in choices:
        options = [phrase for phrase in choice if not phrase.spare] or choice
        usable = [one for one in options if one in blows]
        phrase = (usable or options)[0]
        # In `1 punch, 1 weapon or 1 trample`, a weapon without dice adds no trample to the punch.
        lacks_dice = choice[0] not in harmful and not choice[0].is_a(POWERS) and len(choice) > 1
        if lacks_dice and (phrase.count or phrase is choice[0]) and set(taken) & blows:
            continue
        # In `1 tail or 1 tail + bite`, the bite goes with the second tail.
        if phrase.tied and passed_over:
            continue
        passed_over = phrase in blows - {choice[-1]} and not choice[-1].is_a(POWERS)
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
    every = [*chain(*attacks)]
    named = _shared_out({attack: _named(attack, damages) for attack in every})
    # An attack that no damage names may still get some by position, if any is left over.
    spoken_for = {damage for found in named.values() for damage in found if damage.words}
    spare = any(one.damage and one not in spoken_for for one in chain(*damages))
    harmful = [
        one for one in every if any(d.damage for d in named[one]) or (spare and not named[one])
    ]
    harmful = harmful or [one for one in every if not named[one]]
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


def _shared_out(named: dict[Phrase, list[Phrase]]) -> dict[Phrase, list[Phrase]]:
    """Each attack's damage, where the names fit several attacks."""
    shares = {}
    for attack, found in named.items():
        twins = [one for one in named if named[one] == found]
        if len(twins) == len(found):  # `2 bites or 1 bite`, with `1d10 bite, 1d4 bite`
            shares[attack] = [found[twins.index(attack)]]
        else:  # `1d3 hind claw` is not for `2 claws` if there are `2 hind claws` too
            others = {one for rival in named.values() if rival != found for one in rival}
            shares[attack] = [one for one in found if one not in others] or found
    return shares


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
    """Pair the attacks `wanting` damage with the `free` damage, in order.

    Tables list damage for each blow or for each kind, with or without the special attacks, so
    each of the `readings` is tried. `others` says that some attacks were paired by name.
    """
    if not any(damage.damage for damage in free):
        for attack in wanting:
            if others and attack.is_a(ORDINARY) and not attack.alias:
                raise BadInput(f"gives no damage for {quoted(attack.text)}; add it")
        return [Blow(attack, damage, _count(attack)) for attack in wanting for damage in free[:1]]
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
        if len(set(map(most_damage, best))) > 1:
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
    """How unlikely a pairing is: two claws seldom differ, and a breath seldom has dice here."""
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


def most_damage(blows: list[Blow]) -> int:
    each = ((blow.deals, blow.times) for blow in blows)
    return sum((dice if isinstance(dice, int) else dice.maximum) * times for dice, times in each)
