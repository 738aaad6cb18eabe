"""A round's attacks as one weapon, with its name, its damage and its range."""

import re
from itertools import chain
from typing import NamedTuple

from affray.bestiary.omissions import left_out
from affray.bestiary.pairing import blows_of, most_damage, or_by_weapon
from affray.bestiary.phrases import Blow, Choice
from affray.bestiary.words import (
    ARMS,
    ON_A_HIT,
    ORDINARY,
    POWERS,
    RANGES,
    mentions,
    missile,
)
from affray.engine.dice.notation import Dice
from affray.engine.telling.words import listed
from affray.events.errors import BadInput
from affray.events.limits import MAX_NAME, MAX_PARTS

_ONLY_A_POWER = rf"(?:{ON_A_HIT})(?!\w* \d+$)"  # the 2 of `poison 2` may be damage


class Hit(NamedTuple):
    """One blow of a routine: the words that name it, and all that its cells say of it."""

    names: list[str]
    said: list[str]


class Routine(NamedTuple):
    """`damage` is that of the whole round, and `each` that of each blow."""

    name: str
    damage: int | str
    natural: bool
    left_out: list[str]
    each: tuple[int | str, ...]
    range: int
    hits: list[Hit]  # one for each of `each`


HARMLESS = Routine("no attack", 0, True, [], (0,), 0, [Hit([], [""])])


def routine(attacks: list[Choice], damages: list[Choice]) -> Routine:
    damages = or_by_weapon([*chain(*attacks)], damages)
    blows = blows_of(attacks, damages)
    for blow in blows:
        if blow.damage.damage is None and blow.damage.is_a("weapon"):
            raise BadInput("leaves the damage to a weapon; give dice, like 1d6 or by weapon")
    # A monster whose blows only carry a power, as a wight's do, strikes for no damage.
    blows = [blow for blow in blows if blow.damage.damage is not None and blow.times] or [
        blow
        for blow in blows
        if blow.times
        and re.search(_ONLY_A_POWER, blow.damage.text)
        and not blow.attack.is_a(POWERS)
    ]
    if not blows:
        raise BadInput("gives no dice for the damage of a blow; add some, like 1d6")
    if any(re.search(r"(?:per |/ ?)(?:hd|hit di|level)", blow.damage.text) for blow in blows):
        raise BadInput("depends on the monster's size; give the dice for this one")
    damage: int | str = most_damage(blows)
    if len(blows) == blows[0].times == 1 and isinstance(blows[0].deals, Dice):
        damage = str(blows[0].deals)
    by_weapon = any(phrase.is_a("weapon") for phrase in chain(*damages))
    labels = [blow.attack.words or blow.damage.words for blow in blows]
    armed = all(mentions(words, ARMS) if words else by_weapon for words in labels)
    names = dict.fromkeys(filter(None, map(" ".join, labels)))
    name = listed(names) if names else "weapon" if armed else "attack"
    omitted = left_out(attacks, damages, blows)
    if sum(blow.times for blow in blows) > MAX_PARTS:
        raise BadInput(f"makes more than {MAX_PARTS} attacks")
    swings = [blow for blow in blows for _ in range(blow.times)]
    each = tuple(one.deals if isinstance(one.deals, int) else str(one.deals) for one in swings)
    hits = [
        Hit(one.attack.words or one.damage.words, _said(one, attacks, damages)) for one in swings
    ]
    return Routine(name[:MAX_NAME], damage, not armed, omitted, each, _range(blows), hits)


def _range(blows: list[Blow]) -> int:
    """How far it shoots, if every blow is from a bow or a sling."""
    ranges = []
    for blow in blows:
        text = f"{blow.attack.text} {blow.damage.text}"
        # What follows `or`, as in `weapon (sword or bow)`, is an alternative.
        if not (kind := missile(text.split(" or ")[0])):
            return 0
        stated = re.search(
            r"(?:range:? ?|(?=[\d/]+ ?(?:'|ft|feet)))((?:\d+'?/)*\d+)(?![\d\"])", text
        )
        feet = int(re.findall(r"\d+", stated[1])[-1]) if stated else 0
        ranges.append(feet if 30 <= feet <= 1000 else RANGES[kind])
    return min(ranges)


def _said(blow: Blow, *cells: list[Choice]) -> list[str]:
    """Its own phrases, those that ride on them, and what is said of all blows."""
    texts = []
    for choices in cells:
        counts = False
        for phrase in chain(*choices):
            rides = counts and phrase.rider and not phrase.is_a(ORDINARY)
            counts = rides or phrase in (blow.attack, blow.damage)
            if counts or re.search(r"^(?:all|each)\b|\(all \+", phrase.text):
                texts += [phrase.text, *phrase.effects]
    return texts
