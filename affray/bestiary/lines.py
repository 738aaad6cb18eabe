"""One line of a stat block cut into labelled fields, such as `AC 6; HD 1-1; D 1-6`."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from affray.bestiary import columns
from affray.bestiary.cells import untagged

Field = tuple[str, str]  # a label and its text

MAX_LINE = 2000  # a longer line is prose
UNLABELLED = "Attacks "  # the label of attacks that were known only by their place

_LINK = re.compile(r"\[([^\[\]]*)\]\((?=[/#.]|https?:)(?:[^()]|\([^()]*\))*\)")
_EMPHASIS = re.compile(r"(?<!\d)\*+|\*\*+|\*(?!\d)|(?<!\w)_+|(?<!_)_+(?!\w)|`|\\(?=\W)")
_FIGURE = r"[-+−–]{0,2} ?[\d½¼]"
# The labels that are known wherever they stand, and not only after a separator.
_CLEAR_LABEL = re.compile(
    rf"(?<![\w#])(?<!CL/)(?:(?:[AD]?AC|HD|THAC[0O]|MV|ML|XP|hp|HP)(?=[:.]? ?{_FIGURE}|--)"
    rf"|(?i:armou?r class|hit dice|ac|hd|move(?:ment)?|morale|damage|dmg)(?=[:.]? {_FIGURE})"
    r"|(?:Att|Atk|SV|AL)(?=:? \w))|#AT"
)
_LEADING = re.compile(r"(?:thac0|[#%]? ?[a-z][a-z./]*)(?: [a-z][a-z./]*){0,3}", re.IGNORECASE)
_WITH_COLON = re.compile(r"(?:(?<=\s)|^)((?:[A-Z#%][\w./]* (?:of |in )?){0,2}[A-Z#][\w./]*):")
_SEPARATOR = re.compile(r"[,;|•·]|(?<=[\d)\]'’])\.(?= [A-Z])")
_SAVE_AS = re.compile(r"(?:[A-Z][A-Za-z]?\d{1,2}|N[HM]|by HD)")
_ALIGNMENT = re.compile(r"(?:[LNC][GE]?|(?i:any|law\w*|neutral\w*|chao\w*|good|evil)|[ /.])+")
_NEXT_SENTENCE = re.compile(r"\. (?=[A-Z])")
_ONE_SENTENCE = {"no_part_in_a_fight", "saves", "morale", "xp"}
_ARMOR_OR_DICE = {"ac", "ascending_ac", "descending_ac", "hit_dice"}


class Line(NamedTuple):
    name: str  # what stands before the first label
    fields: list[Field]

    @property
    def columns(self) -> set[str]:
        return columns.named(label for label, _ in self.fields) - {"name"}

    @property
    def has_armor_or_dice(self) -> bool:
        return bool(self.columns & _ARMOR_OR_DICE)


def unmarked(line: str) -> str:
    """Without Markdown's links and emphasis. The star of `1d6*2` stays."""
    return _EMPHASIS.sub("", _LINK.sub(r"\1", untagged(line))).strip()


def cut(text: str) -> Line:
    """The fields of a line. It has none if it has no known label."""
    if len(text) > MAX_LINE:
        return Line(text, [])
    if _labelled(text):
        return Line("", _fields(text))
    for label in _CLEAR_LABEL.finditer(text):
        start = label.start()
        # In `Imp: Init +1; Atk bite (1d3); AC 14`, the fields begin at the colon.
        if 0 < (colon := text.find(":")) < start and ";" in text[colon:start]:
            start = colon + 1
        name, body = text[:start].rstrip(), text[start:].strip()
        if name.endswith(("(", "[")):  # `Two rats (AC 7; HD 1) hide here.`
            body = body[: _closing(body)]
            if len(_CLEAR_LABEL.findall(body)) < 2:  # `Rat (hp 3): AC 7; HD 1`
                continue
        name = re.sub(r" ?\(\d+\)$", "", name.rstrip(" \t:;,.([-–—"))  # how many there are
        return Line(name, _fields(body))
    return Line(text, [])


def _closing(text: str) -> int:
    return next((at for at, depth in enumerate(_depths(text)) if depth < 0), len(text))


def _depths(text: str) -> Iterator[int]:
    """How many brackets are open after each character."""
    return accumulate((mark in "([") - (mark in ")]") for mark in text)


def _labelled(piece: str) -> Field | None:
    """The longest known label that the piece begins with, and the rest."""
    label, colon, rest = piece.partition(":")
    if colon and columns.kind(label) and not re.search(r"\d.", label):
        return label.strip(), rest.strip()
    if found := re.match(r"D:? ?(?=\d|d\d|by |[Ww]eapon|[Ss]pecial)(?!\d+ ?,? ?W ?\d)", piece):
        return "Damage", piece[found.end() :]
    words = found[0].split(" ") if (found := _LEADING.match(piece)) else []
    for count in range(len(words), 0, -1):
        label = " ".join(words[:count])
        rest = piece[len(label) :].strip()
        # `Damage is doubled` is a sentence, and `Att bite (1d6)` a field.
        short = len(label) <= 5 and (label.isupper() or label in ("Att", "Atk", "Dmg", "Save"))
        is_value = re.match(rf"{_FIGURE}|--|[DF]\d|Fighter", rest) or (short and rest)
        if is_value and columns.kind(label) not in ("", "name"):
            return label, rest
    return None


def _pieces(body: str) -> Iterator[tuple[str, str]]:
    """The text between separators and before labels, each with the separator before it."""
    depths = list(_depths(body))
    cuts = {found.start(): found[0] for found in _SEPARATOR.finditer(body)}
    for found in _CLEAR_LABEL.finditer(body):
        cuts.setdefault(found.start(), "")
    for found in _WITH_COLON.finditer(body):
        words = [word.start() for word in re.finditer(r"\S+", found[1])]
        if (at := next((at for at in words if columns.kind(found[1][at:])), None)) is not None:
            for place in range(found.start() + at, found.end()):
                cuts.pop(place, None)
            cuts[found.start() + at] = ""
    start, separator = 0, ""
    for at in sorted(at for at in cuts if depths[at] <= 0):
        if piece := body[start:at].strip():
            yield separator, piece
        if piece or cuts[at]:
            separator = cuts[at]
        start = at + len(cuts[at])
    if piece := body[start:].strip():
        yield separator, piece


def _fields(body: str) -> list[Field]:
    pieces = [(separator, piece, _labelled(piece)) for separator, piece in _pieces(body)]
    labelled = [field for _, _, field in pieces if field]
    if len(labelled) < 2 and (field := _labelled(body)):
        return [field]
    attacks_named = "attacks" in columns.named(label for label, _ in labelled)
    fields: list[Field] = []
    seen = set()
    for separator, piece, field in pieces:
        label, text = fields[-1] if fields else ("", "")
        last = columns.kind(label)
        kind = columns.kind(field[0]) if field else ""
        is_whole = last in ("morale", "saves") or (
            label.lower().startswith("al") and not _ALIGNMENT.fullmatch(piece)
        )
        goes_on = not separator or (separator == "," and not is_whole)
        # Among the words of a special power, `damage 2d6` is no second Damage.
        if field and not (last == "special" and kind in seen and columns.is_column(field[0])):
            # In `AL Chaotic. Undead.`, the second sentence is no part of the alignment.
            value, *more = (
                _NEXT_SENTENCE.split(field[1], 1) if kind in _ONE_SENTENCE else [field[1]]
            )
            fields += [(field[0], value), *(("Special", words) for words in more)]
            seen.add(kind)
        elif last in ("hit_dice", "hp") and not attacks_named and re.search("[a-z]{3}", piece):
            fields.append((UNLABELLED, piece))
            attacks_named = True
        elif last == "speed" and _SAVE_AS.fullmatch(piece):
            fields.append(("Save as", piece))
        elif separator == "," and last in ("morale", "saves") and _ALIGNMENT.fullmatch(piece):
            fields.append(("Alignment", piece))
        elif fields and (goes_on or _more_of(last, piece)):
            fields[-1] = label, f"{text}{separator} {piece}"
        else:
            fields.append(("Special", piece))
    return [(label, text.removesuffix(".")) for label, text in fields]


def _more_of(kind: str, piece: str) -> bool:
    """Whether a piece without a label goes on with a field of this kind."""
    pattern = {
        "attacks": r"(?:or )?(?:\d+ ?[x×]? ?[a-z]+$|\d+ ?[x×]? ?[a-z ]+\(|[a-z ]+\(\d*d\d)",
        "damage": r"(?:or )?(?:[a-z]+:? )?(?:\d*d\d|\d+ ?[-–] ?\d)",
        "saves": r"[A-Za-z]+ ?\d+$",
        "special": ".",
    }.get(kind)
    return bool(pattern and re.match(pattern, piece))
