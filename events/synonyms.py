"""Other games' words for ours. They are never accepted, only answered with "did you mean"."""

_OTHER_WORDS = {
    "abilities": "spells powers",
    "ac": "armor armour armorclass armourclass",
    "at": "position pos square location",
    "burst": "radius",
    "combatants": "characters creatures fighters roster",
    "cr": "combatrating attack attackbonus tohit bab",
    "count": "number quantity",
    "dice": "rolls",
    "down": "dead dying killed slain unconscious",
    "ground": "map",
    "hit_dice": "hd",
    "hp": "hitpoints health",
    "items": "inventory equipment gear",
    "mage": "wizard magicuser",
    "meta": "notes description comment",
    "retreat": "flee run withdraw",
    "rounds": "duration",
    "side": "team faction",
    "speed": "move movement",
    "standing": "alive up",
    "targets": "attack attacks against sweep",
    "thief": "rogue",
    "n": "north",
    "ne": "northeast",
    "e": "east",
    "se": "southeast",
    "s": "south",
    "sw": "southwest",
    "w": "west",
    "nw": "northwest",
}


def our_words_for(word: str) -> list[str]:
    """Our own words that `word` may stand for."""
    letters = "".join(filter(str.isalnum, word.casefold()))
    return [own for own, others in _OTHER_WORDS.items() if letters in others.split()]
