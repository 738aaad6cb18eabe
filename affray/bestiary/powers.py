"""The powers that a block names, as tags and as abilities of the pack `basic`.

A power is mapped only where its name fits and nothing in the block says otherwise.
"""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from affray.bestiary import columns
from affray.bestiary.routine import Hit
from affray.bestiary.rows import Row
from affray.bestiary.words import BODY, DRAIN, ON_A_HIT, POISON, mentions, words_of

_MOST_TEXT = 20_000  # of a block's words, as many are searched
_LONGEST_SENTENCE = 600
_DENIED = (
    r"immun|resist|vulnerab|unaffected|unharmed"
    r"|\b(?:no|not|non|cannot|never|cures?|detects?|neutrali[sz]es?)\b"
)
_NOT_DENIED = r"(?<!not )(?<!n['’]t )(?<!never )(?<!no longer )"
_BEGINS_A_LIST = r"(?:immun|resist|vulnerab)\w*:? \w|unaffected|unharmed|\bvs\b|versus|against"
_NOT_BY_A_HIT = r"gaze|breath|spit|spray|gas\b|cloud|\bray|aura|spore|\bvs\b|versus|save drain"
_FROM_AFAR = r"gaze|\b(?:sees?|seeing|sight|hears?|hearing)\b"
_KILLS = (
    r"\b(?:dies?|dying|death(?! ray)|dead(?:ly)?|kill(?:s|ed|ing)?(?! small)|slain|fatal|lethal)\b"
)
_LINGERS = r"linger|(?:damage|hp|hit points?|d\d+) ?(?:per |each |every |a |/)(?:round|rd)"
_MILD = r"sleep|paraly|sick|confus|\bweak|mild|slow|blind|non-?lethal|non-?fatal"
_BLADES = (
    r"(?:half|½|1[/⁄]2) (?:normal )?(?:damage|dmg) from (?:\w+ (?:or|and) )?"
    r"(?:edged|blade|slashing|cutting)"
)
_IS_UNDEAD = (
    r"\b(?:(?:like|as with) (?:all|most|other)(?: other)?|being|^as) undead\b"
    r"|^(?:an? |the )?(?:[\w-]+ ){1,3}(?:is an?|are)(?: the)? (?!not |never )(?:\w+,? )?undead\b"
)
# Each finds the words for all that can harm a monster.
_HARMED = r"(?:harmed|hit|hurt|damaged|struck|wounded)"
_ONLY = (
    rf"(?:only (?:be )?{_HARMED}|{_HARMED} only) (?:by|with) ([^.;]+)",
    r"\bonly ([^.;,]+?) (?:can )?(?:harms?|hits?|hurts?)(?: it| them|$|[.;,])",
    r"(?:unharmed by|immune to) all (?:attacks |damage |weapons )?except ([^.;]+)",
    r"^([^.;,]+) weapons? (?:needed |required )?to (?:hit|harm)\b",
    rf"{_NOT_DENIED}(?:immune to|unharmed by) (normal|mundane|non-?magic\w*) "
    r"(?:weapons|attacks|damage)$",
)
_MEANS = {
    "silver": r"silver",
    "magic": r"magic|spell|enchant|\+1|^normal$|^mundane$",
    "fire": "fire",
}
_OTHER_MEANS = r"cold|iron|acid|lightning|holy|blunt|sleep|\+[2-9]"
_HARMED_ONLY_BY = {
    ("magic",): "only_magic",
    ("silver",): "silver_or_magic",
    ("silver", "magic"): "silver_or_magic",
    ("fire",): "only_fire",
}
_DRAINS = dict.fromkeys(("1", "one"), "energy_drain") | dict.fromkeys(
    ("2", "two"), "double_energy_drain"
)
_IMMUNE_TO = rf"{_NOT_DENIED}(?:immune(?: to)?|unharmed by) (?:\w++(?:,? (?:and |or )|, ?|/))*"
# For a part of an ability's name, what blocks call that power.
_NAMED_AS = {
    "poison": POISON,
    "paralysis": "paraly",
    "petrifying": "petrif",
    "drain": DRAIN,
    "regeneration": "regen",
    "healing": "regen",
    "heads": "disabling heads",
    "magic": r"mundane \w+ immunity|ac \([sm]\)",
    "undead": "undead",
}
_ELEMENTS = {"fire": "fire", "cold": "cold", "lightning": r"lightning|elec\w*"}


class Powers(NamedTuple):
    abilities: tuple[str, ...]
    tags: tuple[str, ...]
    by_blow: tuple[tuple[str, ...], ...]  # what each blow of its routine carries


def powers(row: Row, hits: Sequence[Hit], shared_prose: Collection[str]) -> Powers:
    attacks = f"{row.cells.get('attacks', '')}, {row.cells.get('damage', '')}"[:1000].lower()
    specials = list(_specials(row))
    told = [f"{name}: {text}" if text else name for name, text in specials]
    sentences = own = _sentences(prose := row.extra("prose"))
    if prose in shared_prose:  # only a sentence that names this monster is surely about it
        name = re.findall(r"\w+", row.cells.get("name", "").lower())
        own = [one for one in sentences if all(word in one for word in name)]
    abilities = (
        _regeneration(told, sentences * _any(r"troll.*regenerat", own)),
        _breath(attacks, told if prose else told + re.split("[,;]| or ", attacks)),
        _harmed_only_by(row, told + own),
        *_immunities(told),
        "blade_resistance" * _any(_BLADES, told + own),
        "hydra_heads" * _any(r"\b8 ?hp.* head.* (?:disabled|lost)", told),
    )
    undead = _any(
        r"^(?:(?:tiny|small|medium|large|huge|is|mindless) )?undead(?:$| ?[(.:]| imm| trait)",
        [name for name, _ in specials],
    )
    # A power that the attacks name belongs to the blow that they give it to, or to none.
    apart = [(name, text) for name, text in specials if name[:5] not in attacks]
    return Powers(
        tuple(filter(None, abilities)),
        ("undead",) if undead or _any(_IS_UNDEAD, sentences) else (),
        tuple(_on_a_hit([*hit.said, *_riding(apart, hit, hits)], told + sentences) for hit in hits),
    )


def is_among(entry: str, given: Collection[str]) -> bool:
    """Whether a block's words, as they are listed as left out, only name a power that it got."""
    names = "|".join(words for part, words in _NAMED_AS.items() if part in " ".join(given))
    pattern = rf"(?:all (?:plus|\+) )?(?:{names})\w*(?: touch| \(\d levels?\)|: .*)?"
    return bool(names and re.fullmatch(pattern, entry.lower()))


def _riding(specials: list[tuple[str, str]], hit: Hit, hits: Sequence[Hit]) -> Iterator[str]:
    """The special powers that a blow carries: `Paralysis` or `Poison bite`, but no wail."""
    for name, text in specials:
        found = re.match(rf"([a-z]+ )?(?:{ON_A_HIT})\w*( [a-z]+)?", name)
        if not found or re.search(_DENIED, name) or re.search(_FROM_AFAR, text):
            continue
        others = words_of(f"{found[1] or ''} {found[2] or ''}")
        if not all(mentions([word], f"{BODY} touch save deadly lethal") for word in others):
            continue
        words = words_of(f"{name} {text.partition('. ')[0]}")
        named = [one for one in hits if mentions(one.names[-1:], " ".join(words))]
        if named or mentions(others, BODY):
            carries = hit in named
        else:  # poison is seldom in every kind of blow
            carries = not re.search(POISON, name) or all(one.names == hit.names for one in hits)
        if carries:
            yield name


def _on_a_hit(said: list[str], details: list[str]) -> tuple[str, ...]:
    said = [text for text in said if not re.search(_NOT_BY_A_HIT, text)]
    abilities = (
        _paralysis(said, details),
        _poison(said, details),
        "petrifying_touch" * _any("petrif", said),
        _drain(said, details),
    )
    return tuple(filter(None, abilities))


def _harmed_only_by(row: Row, texts: list[str]) -> str:
    """Basic Fantasy marks the Armor Class, and other books say it in words."""
    if mark := re.search(r"\(([sm])\)", row.cells.get("ac", "")):
        return "silver_or_magic" if mark[1] == "s" else "only_magic"
    for text in texts:
        for found in filter(None, (re.search(pattern, text) for pattern in _ONLY)):
            means = tuple(kind for kind, words in _MEANS.items() if re.search(words, found[1]))
            if means == ("magic", "fire") and "half" in text:
                return "mummy_toughness"
            if means:
                return "" if re.search(_OTHER_MEANS, found[1]) else _HARMED_ONLY_BY.get(means, "")
    return ""


def _immunities(told: list[str]) -> Iterator[str]:
    for kind, words in _ELEMENTS.items():
        if _any(rf"{_IMMUNE_TO}(?:{words})\b|(?:^|,)(?:{words}) immun(?:e|ity$)", told):
            yield f"{kind}_immunity"


def _specials(row: Row) -> Iterator[tuple[str, str]]:
    """Each power's name with what is said of it: `Poison: kills`, or an item of a list."""
    left = _MOST_TEXT
    for heading, whole in row.extras:
        text = whole[: max(min(left, _LONGEST_SENTENCE), 0)]
        text = " ".join(unicodedata.normalize("NFKC", text).lower().split())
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


def _regeneration(told: list[str], sentences: list[str]) -> str:
    """A troll's is 3 hit points a round, and raises the fallen. A bare name is taken as that."""
    about = [one for one in told if one.startswith("regen")]
    about += [one for one in sentences if "regenerat" in one]
    if not about or _any(r"unlike|however|lack|\b(?:do|does) not", about):
        return ""
    text = " ".join(about)
    rate = re.search(r"(\d*d\d+|\d+|one) ?(?:hp|hit ?points?|points?|/|$)", text)
    points = rate[1].replace("one", "1") if rate else "3"
    if points == "3" and not re.search(r"alive|it lives|stays dead", text):
        return "regeneration"
    return "slow_healing" * (points == "1")


def _paralysis(said: list[str], details: list[str]) -> str:
    """The pack's lasts for turns. A bare name is taken as a ghoul's, which spares elves."""
    about = [text for text in said + details if "paraly" in text]
    for_turns = _any(r"\bturns?\b|\dturns", about)
    is_brief = _any(r"\d rounds?\b", about) and not for_turns
    if not _any("paraly", said) or is_brief or _any(r"per day|gaze", about):
        return ""
    is_ghouls = _any(r"\belves\b", details) or not for_turns
    return "paralysis" if is_ghouls else "crawler_paralysis"


def _drain(said: list[str], details: list[str]) -> str:
    if not _any(DRAIN, said):
        return ""
    about = " ".join(text for text in said + details if "drain" in text)
    levels = re.search(r"\b(\d*d?\d+|one|two|three) (?:\w+ )?levels?|\((\d)\)", about)
    return _DRAINS.get(levels[1] or levels[2], "") if levels else "energy_drain"


def _poison(said: list[str], details: list[str]) -> str:
    """The pack's poison that fits, if a blow carries one. A bare name is the deadly kind."""
    named = [text for text in said if re.search(POISON, text)]
    if not named or _any(_MILD, named):
        return ""
    about = [text for text in details if re.search(POISON, text) and "immun" not in text]
    if _any(_KILLS, about):
        return "slow_poison" if _any(r"(?:in|after) \w+ turn", about) else "poison"
    if _any(_LINGERS, about):
        return "lingering_poison"
    if _any(r"sick.* half speed", details):
        return "sickening_poison"
    explained = any(len(text.split()) > 4 or re.search(rf"{_MILD}|d\d", text) for text in about)
    return "" if explained else "poison"


def _breath(attacks: str, told: list[str]) -> str:
    """A breath with dice of its own is not the pack's, which does its bearer's hit points."""
    if re.search(r"d\d+[^,;/()]*breath|breath[^,;/]*\( ?\d*d\d", attacks.replace(" or ", ",")):
        return ""
    return "fire_breath" * any(
        re.search(r"\b(?:fire|fiery|flames?)\b", text)
        and ("cone" in text or ("breath" in text and not re.search(r"line|cloud", text)))
        and "breath" in f"{text} {attacks}"
        and not re.search(rf"{_DENIED}|\dd\d|sometimes", text)
        for text in told
    )


def _any(pattern: str, texts: list[str]) -> bool:
    return any(re.search(pattern, text) for text in texts)
