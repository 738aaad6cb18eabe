"""The powers that a block names, as tags and as abilities of the pack `basic`.

A power is mapped only where its name fits and nothing in the block says otherwise.
"""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from affray.bestiary import columns
from affray.bestiary.rows import Row

_MOST_TEXT = 20_000  # of a block's words, as many are searched
_LONGEST_SENTENCE = 600
_DENIED = (
    r"immun|resist|vulnerab|unaffected|unharmed"
    r"|\b(?:no|not|non|cannot|never|cures?|detects?|neutrali[sz]es?)\b"
)
_BEGINS_A_LIST = r"(?:immun|resist|vulnerab)\w*:? \w|unaffected|unharmed|\bvs\b|versus|against"
_NOT_BY_A_WOUND = r"gaze|breath|spit|spray|gas\b|cloud|\bray|aura|spore|\bvs\b|versus"
_POISON = r"poison|venom"
_KILLS = (
    r"\b(?:dies?|dying|death(?! ray)|dead(?:ly)?|kill(?:s|ed|ing)?(?! small)|slain|fatal|lethal)\b"
)
_LINGERS = r"linger|(?:damage|hp|hit points?|d\d+) ?(?:per |each |every |a |/)(?:round|rd)"
_MILD = r"sleep|paraly|sick|confus|\bweak|mild|slow|blind|non-?lethal|non-?fatal"
_DRAIN = r"(?:energy|level|life)[ -]drain|drains? (?:\w+ ){0,2}(?:energy|levels?)\b"
_ON_A_WOUND = rf"(?:\w+ )?(?:paraly|{_POISON}|{_DRAIN})"
_BLADES = (
    r"(?:half|½|1/2) (?:normal )?(?:damage|dmg) from (?:\w+ (?:or|and) )?"
    r"(?:edged|blade|slashing|cutting)"
)
_SILVER = r"silver\w*(?: weapons?)?(?: ?/ ?| or | and )magic|magic\w*(?: ?/ ?| or | and )silver"
_IS_UNDEAD = (
    r"\b(?:(?:like|as with) (?:all|most|other)(?: other)?|being|^as) undead\b"
    r"|^(?:an? |the )?(?:[\w-]+ ){1,3}(?:is an?|are)(?: the)? (?:\w+,? )?undead\b"
)


class Powers(NamedTuple):
    abilities: tuple[str, ...]
    tags: tuple[str, ...]


def powers(row: Row, on_a_hit: list[str] | None, shared_prose: Collection[str]) -> Powers:
    """`on_a_hit` is what the blows that count say. Without it, all the attacks are heard."""
    attacks = f"{row.cells.get('attacks', '')}, {row.cells.get('damage', '')}"[:1000].lower()
    hits = re.split("[,;]", attacks) if on_a_hit is None else on_a_hit
    specials = list(_specials(row))
    names = [name for name, _ in specials if not re.search(rf"{_DENIED}|^save", name)]
    told = [f"{name} {text}" for name, text in specials]
    sentences = _sentences(prose := row.extra("prose"))
    own = sentences
    if prose in shared_prose:  # only a sentence that names this monster is surely about it
        name = re.findall(r"\w+", row.cells.get("name", "").lower())
        own = [one for one in sentences if all(word in one for word in name[:1])]
    # A power that the attacks name belongs to a blow that counts, or to none.
    apart = [name for name in names if re.match(_ON_A_WOUND, name) and name[:5] not in attacks]
    wounds = [text for text in hits + apart if not re.search(_NOT_BY_A_WOUND, text)]
    poison = _poison(wounds, told + sentences)
    fits = {
        "paralysis": _any(r"paraly", wounds),
        "poison": poison == "poison",
        "lingering_poison": poison == "lingering_poison",
        "regeneration": _any(r"^regen", names) or _regenerates_as_a_troll(own),
        "fire_breath": _breathes_fire(
            attacks, told if prose else told + re.split("[,;]| or ", attacks)
        ),
        "drain": _any(_DRAIN, wounds),
        "silver_or_magic": "(s)" in row.cells.get("ac", "")
        or any(_any(_SILVER, [text]) and _any(r"only|need|requir|to hit", [text]) for text in told),
        "blade_resistance": _any(_BLADES, told + own),
    }
    undead = _any(
        r"^(?:(?:tiny|small|medium|large|huge|is|mindless) )?undead(?:$| ?[(.:]| imm| trait)",
        [name for name, _ in specials],
    )
    return Powers(
        tuple(ability for ability, fit in fits.items() if fit),
        ("undead",) if undead or _any(_IS_UNDEAD, sentences) else (),
    )


def _specials(row: Row) -> Iterator[tuple[str, str]]:
    """Each power's name with what is said of it: `Poison: kills`, or an item of a list."""
    left = _MOST_TEXT
    for heading, whole in row.extras:
        text = " ".join(whole[: max(min(left, _LONGEST_SENTENCE), 0)].lower().split())
        kind = columns.kind(heading)
        if kind == "special":
            yield from ((item, "") for item in _items(text))
        elif not kind and not re.fullmatch(r"[\d\W]*|no?|none|nil|n/a|false", text):
            yield heading[:100].lower(), text
        left -= len(text)


def _items(text: str) -> Iterator[str]:
    """`immune to sleep, poison` is one item, and `paralysis, poison` two."""
    for clause in re.split(r";(?![^()]*\))|\. ", text):
        items = [item.strip() for item in re.split(r",(?![^()]*\))", clause)]
        lists = (
            n for n, item in enumerate(items) if re.search(_BEGINS_A_LIST, item.partition("(")[0])
        )
        end = next(lists, len(items))
        yield from filter(None, [*items[:end], ", ".join(items[end:])])


def _sentences(prose: str) -> list[str]:
    text = " ".join(prose[:_MOST_TEXT].lower().split())
    return [one[:_LONGEST_SENTENCE] for one in re.split(r"(?<!\bvs)\.,? ", text)]


def _regenerates_as_a_troll(sentences: list[str]) -> bool:
    about = [one for one in sentences if "regenerat" in one]
    return _any(r"troll.*regenerat", about) and not _any(
        r"unlike|however|lack|\b(?:do|does) not", about
    )


def _poison(wounds: list[str], details: list[str]) -> str:
    """The pack's poison that fits, if the wounds carry one. A bare name is the deadly kind."""
    named = [text for text in wounds if re.search(_POISON, text)]
    if not named or _any(_MILD, named):
        return ""
    about = [text for text in details if re.search(_POISON, text) and "immun" not in text]
    if _any(_LINGERS, about) and not _any(_KILLS, about):
        return "lingering_poison"
    explained = any(len(text.split()) > 4 or re.search(rf"{_MILD}|d\d", text) for text in about)
    return "poison" if _any(_KILLS, about) or not explained else ""


def _breathes_fire(attacks: str, told: list[str]) -> bool:
    """A breath with dice of its own is not the pack's, which does its bearer's hit points."""
    if re.search(r"d\d+[^,;/()]*breath|breath[^,;/]*\( ?\d*d\d", attacks.replace(" or ", ",")):
        return False
    return any(
        re.search(r"\b(?:fire|fiery|flames?)\b", text)
        and ("cone" in text or ("breath" in text and not re.search(r"line|cloud", text)))
        and "breath" in f"{text} {attacks}"
        and not re.search(rf"{_DENIED}|\dd\d|sometimes", text)
        for text in told
    )


def _any(pattern: str, texts: list[str]) -> bool:
    return any(re.search(pattern, text) for text in texts)
