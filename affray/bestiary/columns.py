"""The columns of a bestiary, by the names that GMs give them."""

import re
from collections.abc import Iterable
from functools import lru_cache

from affray.events.errors import BadInput, quoted
from affray.events.lenient import loose

# Where a table has two names for one column, the earlier in this list is read.
_HEADINGS = {
    "name": "name, monster name, creature name, monster, creature, npc",
    "ascending_ac": "aac, ascending ac, ac ascending, ascending armor class, armor class ascending",
    "ac": "ac, armor class, ac aac, armor",
    "descending_ac": "dac, descending ac, ac descending, descending armor class, "
    "armor class descending",
    "hit_dice": "hit dice, hd, hit die",
    "hp": "hp, hit points, average hp, avg hp, max hp, health",
    "cr": "combat rating, cr",
    "attack_bonus": "attack bonus, ab, bab, atk bonus, to hit",
    "attacks": "no of attacks, number of attacks, no attacks, num attacks, of attacks, attacks, "
    "attacks per round, att, atts, atks, at, attack, atk",
    "damage": "damage, dmg, dam, damage attack, damage per attack, attack damage",
    "speed": "movement, move, mv, speed, movement rate, mov, spd",
}
# What a block says besides. These may come twice, and never make a row unreadable.
_EXTRAS = {
    "morale": "morale, ml, mor, morale score",
    "saves": "saves, save, sv, saving throws, saving throw, save as, saves as",
    "thac0": "thac0, thaco, to hit ac 0",
    "special": "special, specials, sa, sd, sq, sp, special attacks, special attack, "
    "special defenses, special defences, special abilities, special qualities, abilities, powers, "
    "traits, notes, note, type, category, tags, keywords",
    "prose": "description, desc, text",
    "xp": "xp, xp value, xpv, exp, experience, cl xp, level xp value",
    "no_part_in_a_fight": "al, align, alignment, "
    "na, no appearing, number appearing, no enc, no encountered, number encountered, "
    "tt, treasure, treasure type, hoard class, in lair, frequency, int, intelligence, size, sz, "
    "terrain, climate terrain, habitat, environment, source, page, id, url, image",
}
_LONGEST = 100  # characters of a heading that are read
_NEEDED = {
    "Name": {"name"},
    "Armor Class": {"ac", "ascending_ac", "descending_ac"},
    "Hit Dice or HP": {"hit_dice", "hp"},
    "Damage or Attacks": {"damage", "attacks"},
}


def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", loose(heading)).replace("armour", "armor")


# By heading: its column or kind of extra, and its place among that one's names.
_KINDS = {
    _key(heading): (kind, rank)
    for kind, headings in (_EXTRAS | _HEADINGS).items()
    for rank, heading in enumerate(headings.split(", "))
}


def kind(heading: str) -> str:
    """The column or the kind of extra that a heading names, or nothing."""
    return _look_up(heading[:_LONGEST])[0]


def is_column(heading: str) -> bool:
    return kind(heading) in _HEADINGS


@lru_cache(maxsize=1024)
def _look_up(heading: str) -> tuple[str, int]:
    """A column may be named by the whole heading, as in `AC (ascending)`, or before a bracket."""
    if (whole := _KINDS.get(_key(heading))) and whole[0] in _HEADINGS:
        return whole
    return _KINDS.get(_key(re.split(r"[(\[]", heading)[0]), ("", 0))


def named(headings: Iterable[str]) -> set[str]:
    """The columns that these headings name."""
    return _HEADINGS.keys() & set(map(kind, headings))


def positions(headings: Iterable[str]) -> dict[str, int]:
    """Where each column stands among the headings."""
    best: dict[str, tuple[int, int]] = {}
    for position, heading in enumerate(headings):
        column, rank = _look_up(heading[:_LONGEST])
        if column in _HEADINGS:
            if column in best and best[column][0] == rank:
                raise BadInput(f"{quoted(heading.strip())} is given twice; keep one")
            best[column] = min(best.get(column, (rank, position)), (rank, position))
    return {column: position for column, (_, position) in best.items()}


def lacking(columns: set[str]) -> list[str]:
    """The columns to add before any row could be read."""
    return [heading for heading, any_of in _NEEDED.items() if not any_of & columns]
