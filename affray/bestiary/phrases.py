"""The Attacks and Damage cells cut into phrases, such as `2 claws` or `1d4 + poison sting`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from affray.bestiary.cells import DICE, any_dice, dice_of
from affray.bestiary.words import ORDINARY, mentions, words_of
from affray.engine.dice.notation import AnyDice, Dice
from affray.events.errors import BadInput, quoted

# What follows a figure that is not the damage of one blow.
_NOT_A_BLOW = (
    r" ?(?:hp ?)?(?:/ ?|per |a |each |every )(?:round|rd|turn|day)"
    r"| ?(?:round|rd|turn|minute|min|hour|hr|day|week|year)s?\b"
    r"| ?(?:(?:points?|pts?\.?) (?:of )?)?(?:levels?|energy"
    r"|str|strength|con|constitution|dex|dexterity|wis|wisdom|int|intelligence|cha|charisma)\b"
    r"| ?(?:'|%|ft\b|feet\b)"
)
_MODIFIER = rf" ?[+-] ?\d+(?!\d|d\d|{_NOT_A_BLOW})"
_DICE = re.compile(rf"(?<![\w.])(?:\d*d\d+(?:{_MODIFIER})?|\d+ ?- ?\d+)(?!\w|\.\d)")
_NUMBER = re.compile(r"(?:^|(?<=\()|(?<=: ))\d{1,3}(?=$|[ )*/])|(?<=[a-z] )\d{1,3}$")
_LASTING = re.compile(_NOT_A_BLOW)
# The `+1d4+3` of `2d6+1d4+3`. With a word after it, as in `+1d4 fire`, it rides on the blow.
_TERM = r"\d*d\d+(?:[+-]\d++(?!d))?"
_MORE_DICE = re.compile(rf"(?<=\d)(?:\+{_TERM})++(?=$|[,;)]|/\d| or )")
_JOINT = re.compile(
    r"(?P<otherwise>[,;] ?or\b)|(?P<or>(?<!natural \d\d )\bor\b)"
    r"|(?P<comma>[,;&])|(?P<and>\band\b)"
    r"|(?P<slash>/(?! ?(?:round|rd|turn|day|touch|hit|attack)\b))"
    rf"|(?P<plus>\bplus\b|(?!{_MORE_DICE.pattern})"
    rf"\+(?! ?\d+(?!\d|d\d|{_NOT_A_BLOW}| ?x\b)))"
)
_NEXT_ATTACK = re.compile(
    r"(?<=[a-z)])(?<!\bor)(?<!\band) ?\+ ?(?=\d+ (?!to hit|melee|ranged|missile|attack|bonus)[a-z])"
)
_NUMERALS = "one two three four five six seven eight nine ten eleven twelve"
_SPELT = {word: str(n) for n, word in enumerate(_NUMERALS.split(), 1)} | {
    "a pair of": "2",
    "up to": "1 to",
}
_COUNT = re.compile(r"(\d+)( ?(?:to|-) ?\d+)?(?: ?x(?![a-z]) ?| |$|(?=\())")
_LEADING_TIMES = re.compile(rf"(\d+)(?: ?x(?![a-z]) ?| (?=[a-z][a-z ]*[ (:]+(?:{DICE})))")
_TRAILING_TIMES = re.compile(r"\(? ?(?<![a-z])x ?(\d+) ?\)?|(?<=[a-z]) \((\d+)\)")
_ROLLED_COUNT = re.compile(rf"(?:{DICE}) (?:x [a-z]|[a-z ]+[^s ]s(?<!points)(?<!pts)(?: ?\(|$))")
_BRACKETS = re.compile(r"[(\[]((?:[^()\[\]]|\([^()]*\))*)[)\]]")
_FACTOR = re.compile(r"(?<![\w.])(\d*d\d+(?:[+-]\d+)?) ?x ?(\d+)\b")
_EITHER_COUNT = re.compile(r"(?:^|(?<=[,;] )|(?<=\[))(\d+) or (\d+)(?= (?:x )?[a-z])")
# Where a line break was lost: `1 biteor2 claws`, `1d4 butt2d4 trample`, `1d6+1sword`.
_RUN_TOGETHER = (
    (re.compile(rf"\b((?:{ORDINARY.replace(' ', '|')}|round)s?)or(?=[ \d])"), r"\1 or"),
    (re.compile(r"\bor(?=\d|by )"), "or "),
    (re.compile(r", \+ (?=[a-z])"), ", all + "),
    (re.compile(r"(?<=\)) ?(?=\d+ (?:x )?[a-z][a-z ]*\()"), ", "),
    (re.compile(r"(?<=[a-z]{3})(?=\d+d\d)"), ", "),
    (re.compile(rf"(?<=\d)(?=(?:{ORDINARY.replace(' ', '|')}|breath)s?\b)"), " "),
)
_FILLER = re.compile(r"(?:,? ?(?:and )?)(?:see|as given) (?:below|text|above)|\*")


@dataclass(eq=False)
class Phrase:
    """One attack, or the damage of one.

    A `rider` came after a plus. `effects` are the riders without dice that a damage phrase has.
    """

    text: str
    words: list[str]
    count: int | None = None
    damage: Dice | int | None = None
    more: str = ""  # the `+1d4` of `2d6+1d4`
    factor: int = 1  # the 10 of `1d6 x 10`
    rider: bool = False
    tied: bool = False  # by a plus or an `and`, to the phrase before it
    remarks: list[str] = field(default_factory=list)
    effects: list[str] = field(default_factory=list)
    spare: bool = False  # it belongs to a whole other routine, which is never taken
    alias: bool = False  # the next phrase may be another name for it: `1 horn/head butt`

    def is_a(self, kinds: str) -> bool:
        """By its last word: `poison bite` is a bite. A `breath weapon` is still breath."""
        return mentions(["breath"] if "breath" in self.words else self.words[-1:], kinds)


Choice = list[Phrase]  # alternatives, in the order written


class Blow(NamedTuple):
    attack: Phrase
    damage: Phrase
    times: int

    @property
    def deals(self) -> AnyDice | int:
        """The damage of one of its hits."""
        phrase = self.damage
        if not isinstance(phrase.damage, Dice):
            return phrase.damage or 0
        # For ten tentacles, `1d4 x 10` only says again how many there are.
        factor = 1 if phrase.factor == self.times else phrase.factor
        return any_dice(f"({phrase.damage}{phrase.more})x{factor}")


def attack_phrases(text: str, *, with_damage: bool) -> list[Choice]:
    """`with_damage` says that no other cell gives the damage, as in `2 x claw (1d4)`."""
    text = re.sub(r"\b(?:two|2)[- ]?h(?:anded)?\b", "two-handed", _apart(text))
    text = re.sub(rf"\b({'|'.join(_SPELT)})\b(?!-)", lambda word: _SPELT[word[0]], text)
    text = _EITHER_COUNT.sub(_as_range, re.sub(r"^att(?:acks?)?:? (?=\d+ x)", "", text))
    text = re.sub(r"\b([a-z]+): (\d+ x) ", r"\2 \1 ", text)  # `goat: 2 x gore`
    # In `3 (2 claws, 1 bite)` the first figure is only the total.
    if found := re.fullmatch(r"\d+ ?\(((?:\d+ )?[a-z][^()]*[,/][^()]*)\)", text):
        text = text if _DICE.search(text) or " or " in text else found[1]
    # `dragon: (bite (3d4) or breath (3d6))` is one head's choice, as it would be unbracketed.
    text = re.sub(r": ?\(([^()]+\([^()]*\) or [^()]+(?:\([^()]*\))?)\)", r": \1", text)
    text = _NEXT_ATTACK.sub(" plus ", _DICE.sub(_unbroken, text))
    choices: list[Choice] = []
    for joint, part, spare in _pieces(text):
        phrase = _attack(part, with_damage)
        if choices and joint == "slash" and phrase.count is None:
            choices[-1][-1].alias = choices[-1][-1].count == 1
        _add(choices, phrase, joint, spare)
    return choices


def damage_phrases(text: str) -> list[Choice]:
    choices: list[Choice] = []
    for joint, part, spare in _pieces(_DICE.sub(_unbroken, _apart(text))):
        phrase = _damage(part)
        # In `1d4 + poison 2d6 sting` the name is of the first dice, and the others ride on them.
        names_the_last = (
            choices and not choices[-1][-1].words and phrase.words[1:] and phrase.is_a(ORDINARY)
        )
        if joint == "plus" and choices and (phrase.damage is None or names_the_last):
            choices[-1][-1].effects.append(phrase.text)
        else:
            _add(choices, phrase, joint, spare)
    return choices


def split_damage(attacks: str) -> tuple[str, str]:
    """`2 claws/1 bite (1d4/1d4/1d8)` is two cells in one. Any other is all attacks."""
    found = re.fullmatch(r"([^()]+)\(([^()]+)\)", attacks)
    if found and not _DICE.search(found[1]):
        joints = {joint for joint, part in list(_cut(found[2]))[1:] if _DICE.match(part)}
        if joints & {"slash", "comma", "and"}:
            return found[1].strip(), found[2]
    return attacks, ""


def _apart(text: str) -> str:
    for pattern, apart in _RUN_TOGETHER:
        text = pattern.sub(apart, text)
    return text


def _as_range(counts: re.Match[str]) -> str:
    """`2 or 4 weapons` is one kind of attack, and `2 or 1 weapon` is two."""
    return f"{counts[1]} to {counts[2]}" if int(counts[1]) < int(counts[2]) else counts[0]


def _unbroken(dice: re.Match[str]) -> str:
    return dice[0].replace(" ", "")


def _add(choices: list[Choice], phrase: Phrase, joint: str, spare: bool) -> None:
    phrase.rider, phrase.tied, phrase.spare = joint == "plus", joint in ("plus", "and"), spare
    if choices and (joint == "or" or spare):
        choices[-1].append(phrase)
    else:
        choices.append([phrase])


def _pieces(text: str) -> Iterator[tuple[str, str, bool]]:
    """Each phrase, with the joint before it and whether it is part of a spare routine.

    `or` joins only its neighbours, unless the writer grouped a routine after it: with a comma
    before the `or`, with slashes, or with square brackets.
    """
    spare = rival = grouped = False
    for joint, part in _cut(text):
        spare = spare or (grouped and joint == "or")
        grouped = part.startswith("[") and part.endswith("]")
        spare = spare or joint == "otherwise" or (rival and joint == "slash")
        rival = joint == "or" and part[:1].isdecimal()
        if grouped:
            spare = spare or joint == "or"
            for n, (inner, piece, inner_spare) in enumerate(_pieces(part[1:-1])):
                yield inner if n else joint, piece, spare or inner_spare
        elif part := _FILLER.sub("", part).replace("()", "").strip(" ."):
            yield joint, part, spare


def _cut(text: str) -> Iterator[tuple[str, str]]:
    """Split at the joints that are outside all brackets."""
    joint, start = "comma", 0
    if _depth(text):
        raise BadInput("has a bracket without its pair")
    for found in _JOINT.finditer(text):
        if not _depth(text[: found.start()]):
            yield joint, text[start : found.start()].strip()
            joint, start = str(found.lastgroup), found.end()
    yield joint, text[start:].strip()


def _depth(text: str) -> int:
    return sum(map(text.count, "([")) - sum(map(text.count, ")]"))


def _attack(text: str, with_damage: bool) -> Phrase:
    count, rest, varies = None, text, False
    if (found := _COUNT.match(text)) and not (with_damage and _DICE.fullmatch(text)):
        count, rest, varies = int(found[1]), text[found.end() :], bool(found[2])
    elif (found := _DICE.match(text)) and (not with_damage or _ROLLED_COUNT.match(text)):
        count, rest, varies = dice_of(found[0]).number, text[found.end() :], True
    elif text[0].isdecimal() and not _DICE.match(text):
        raise BadInput(f"has {quoted(text)}, which is not a number of attacks")
    phrase = _damage(rest) if with_damage else _labelled(*_times(rest))
    phrase.text = text
    if count is not None:
        if phrase.count and phrase.count != count and _FACTOR.search(rest):
            phrase.factor = phrase.count
        phrase.count = count
    if varies:
        phrase.remarks.append(f"all but {count} of {text.partition('(')[0].strip()}")
    return phrase


def _times(text: str) -> tuple[str, int | None]:
    """The text without its `2 x` or `(x2)`, and that number."""
    found = _LEADING_TIMES.match(text) or _TRAILING_TIMES.search(text)
    if not found or (found.lastindex == 2 and not _DICE.search(text)):
        return text, None
    return f"{text[: found.start()]} {text[found.end() :]}".strip(), int(
        found[found.lastindex or 1]
    )


def _damage(text: str) -> Phrase:
    rest, factor = text, 1
    # A round figure after dice multiplies them. Any other is a number of attacks.
    if (scaled := _FACTOR.search(text)) and int(scaled[2]) and int(scaled[2]) % 10 == 0:
        rest, factor = text[: scaled.end(1)] + text[scaled.end() :], int(scaled[2])
    rest, count = _times(rest)
    # `5 (1d6+2)` gives the average first.
    rest = re.sub(r"^\d+ ?\((\d*d\d+[^()]*)\)", r"\1", rest)
    found = _DICE.search(rest) or _number(rest)
    damage: Dice | int | None = None
    more = ""
    if found and "d" in found[0] and (added := _MORE_DICE.match(rest, found.end())):
        more = added[0]
        rest = rest[: added.start()] + rest[added.end() :]
    if found and not _LASTING.match(rest, found.end()):
        damage = (int(found[0]) or None) if found[0].isdecimal() else dice_of(found[0])
        rest = rest[: found.start()] + rest[found.end() :]
    elif not found and re.match(r"\d|d\d", rest) and not _LASTING.match(rest.lstrip("0123456789")):
        raise BadInput(f"has {quoted(text)}, which is not dice; write it like 1d6 or 2d4+1")
    if damage and _DICE.search(_BRACKETS.sub("", rest)):
        raise BadInput(f"has several dice in {quoted(text)}; put a comma between attacks")
    phrase = _labelled(rest, count)
    phrase.text, phrase.damage, phrase.factor, phrase.more = text, damage, factor, more
    return phrase


def _number(text: str) -> re.Match[str] | None:
    """Fixed damage: `talon (1)` has some, and `energy drain (1)` has none."""
    found = _NUMBER.search(text)
    label = words_of(text[: found.start()]) if found else []
    return found if not label or mentions(label, ORDINARY) else None


def _labelled(text: str, count: int | None) -> Phrase:
    text = re.sub(r"\bper (?:pack|swarm|head|day)\b", r"(\g<0>)", text).replace("per round", "")
    remarks = [
        remark
        for inside in _BRACKETS.findall(text)
        if (remark := re.sub(r"^(?:[ ,]|\+(?!\d)|or\b|each\b)+", "", inside).strip())
    ]
    label = _BRACKETS.sub(" ", text)
    if mentions(re.findall(r"[a-z] \d+ (?:x )?([a-z]+)", label), ORDINARY):
        raise BadInput(f"runs two attacks together in {quoted(label)}; put a comma between them")
    if figure := re.search(r"[+-]?\d.*", label):
        remarks.append(figure[0].strip())
    return Phrase(text, words_of(label), count, remarks=remarks)
