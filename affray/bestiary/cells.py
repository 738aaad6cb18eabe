"""A cell's text, cleaned before it is read: no HTML, and one spelling of each mark and of dice."""

import html
import re
import unicodedata
from functools import lru_cache
from typing import cast

from affray.engine.dice.notation import AnyDice, Dice, parse_dice
from affray.events.errors import BadInput

MAX_CELL = 500
IS_A_DATE = "is a date, which a spreadsheet makes of 1-1 or 1/2; type it again as text"

# Dice such as `2d4+1`, or the range that older books print for them, `3-9`.
DICE = r"\d*d\d+(?: ?[+-] ?\d+)?|\d+ ?- ?\d+"

_MARKS = str.maketrans(
    dict.fromkeys("’‘′´`ʼ", "'")
    | dict.fromkeys("”“″", '"')
    | dict.fromkeys("−–—‐‑‒", "-")
    | dict.fromkeys("†‡", "*")
    | {"×": " x "}
    # Unicode's own folding would make eleven halves of `1½`, and 142 of a footnoted `14²`.
    | {vulgar: f" {vulgar}" for vulgar in "½⅓¼⅛"}
    | dict.fromkeys("⁰¹²³⁴⁵⁶⁷⁸⁹\u200b\ufeff\u00ad", "")
)
_BLANK = ("", "-", "--", "n/a", "na", "null")
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATE = re.compile(rf"\d+[-. ]+{_MONTH}\b|{_MONTH}[-. ]+\d|\d{{4}}-\d+-\d|\d+[/.]\d+[/.]\d{{4}}")
# A line that starts with a figure starts an item, unless the one before it is unfinished.
_NEXT_LINE = re.compile(r"(?<=[\w)])(?<!\bor)(?<!\bto)(?<!\bx)(?<!\band)(?<!\bplus) *\n\s*(?=\d)")
_TAG = re.compile(r"</?[a-z][a-z0-9]*(?: [^<>]*)?/?>", re.IGNORECASE)
_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{2,8};")


def untagged(text: str) -> str:
    """Without the HTML that comes along from a web page."""
    text = _TAG.sub("", _BREAK.sub("\n", text))
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


@lru_cache(maxsize=1024)
def normalized(cell: str) -> str:
    """The cell in lower case with plain marks, or nothing if it only stands for a blank."""
    if len(cell) > MAX_CELL:
        raise BadInput(f"is longer than {MAX_CELL} characters")
    text = unicodedata.normalize("NFKC", untagged(cell).translate(_MARKS)).replace("⁄", "/")
    text = " ".join(_NEXT_LINE.sub(", ", text.lower()).split()).removeprefix("'")
    text = re.sub(r'^="(.*)"$', r"\1", text)  # how a spreadsheet is told to keep text as text
    text = re.sub(r"^- (.+) -$", r"\1", text)  # a book's mark on a cell that spans columns
    text = re.sub(r"\bwpn(s?)\b", r"weapon\1", text)
    text = re.sub(r"\bd%", "d100", re.sub(r"(?<=\d)d%", "d100", text))
    text = re.sub(r"\b(\d+) ?d ?(?=\d)", r"\1d", text)
    text = re.sub(r"(?<=\d) ?\* ?(?=\d)", " x ", text)
    text = re.sub(r"^([+-]?\d+)\.0+$", r"\1", text)
    if _DATE.match(text):
        raise BadInput(IS_A_DATE)
    return "" if text in _BLANK else text


def any_dice(written: str) -> AnyDice:
    try:
        dice = parse_dice(written)
    except BadInput as error:
        raise BadInput(f"has impossible dice: {error.problem}") from error
    if dice.maximum < 1:
        raise BadInput(f"has impossible dice: {dice} never comes to 1")
    return dice


def dice_of(written: str) -> Dice:
    return cast(Dice, any_dice(written))  # `DICE` matches dice of one kind only
