"""What the words in an attack name: a part of the body, a weapon, or a power."""

import re
from collections.abc import Sequence
from functools import lru_cache

BODY = (
    "beak bite butt claw fang fin fist foot gore hoof horn jaw kick mandible paw pincer punch "
    "slam sting tail talon tentacle tusk wing"
)
ARMS = (
    "arrow axe blade bow club cudgel dagger flail glaive halberd hammer javelin knife lance mace "
    "maul morningstar pike polearm rapier rock sabre scimitar sling spear staff sword trident "
    "weapon whip"
)
ORDINARY = f"{BODY} {ARMS}"
POWERS = "breath gaze magic poison special spell venom"
FOLLOW_UPS = "hug constrict swallow"  # after a plus, these wait on the other attacks
POISON = r"poison|venom"
DRAIN = r"(?:energy|level|life)[ -]drain|drains? (?:\w+ ){0,2}(?:energy|levels?)\b"
ON_A_HIT = rf"paraly|petrif|{POISON}|{DRAIN}"

# The longest shot, in feet.
RANGES = {"shortbow": 150, "longbow": 210, "crossbow": 240, "bow": 150, "arrow": 150, "sling": 160}

_COMPOUNDS = ("ax", "bit", "bow", "hammer", "staff", "sword")  # as in battleaxe and snakebite
_STEMS = {"hooves": "hoof", "feet": "foot", "knives": "knife", "stinger": "sting"}
_SMALL_WORDS = frozenset(
    {"a", "all", "attack", "attacks", "by", "damage", "dmg", "each", "hp", "of", "or", "per"}
    | {"melee", "point", "points", "ranged", "the", "with", "x"}
)


def words_of(text: str) -> list[str]:
    return [word for word in re.findall(r"\b[^\W\d_]+\b", text) if word not in _SMALL_WORDS]


@lru_cache(maxsize=1024)
def stem(word: str) -> str:
    word = _STEMS.get(word, word).removesuffix("s")
    return _STEMS.get(word, word).removesuffix("e")


def same(one: str, other: str) -> bool:
    """`claws` is `claw`, and a `snakebite` is a `bite`."""
    short, long = sorted((stem(one), stem(other)), key=len)
    return short == long or (short in _COMPOUNDS and long.endswith(short))


def missile(text: str) -> str:
    """The kind of bow or sling that the text names, if any."""
    found = re.search(rf"\b({'|'.join(RANGES)})s?\b", re.sub(r"(?<=long|hort|ross)[ -]", "", text))
    return found[1] if found else ""


def mentions(words: Sequence[str], kinds: str) -> bool:
    return any(same(word, kind) for word in words for kind in kinds.split())
