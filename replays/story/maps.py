"""The map as rows of text, with everyone on it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, product
from string import ascii_lowercase, ascii_uppercase
from textwrap import wrap
from unicodedata import normalize

from affray.engine.maps import Map
from affray.engine.state import Combatant, State
from affray.engine.telling.words import listed, square
from affray.events.consequences import Square
from affray.events.ground import FLOOR, MARKS, WALL
from affray.events.text import inert
from affray.replays.story.words import Cast

WIDEST, TALLEST = 30, 24  # in squares. Of a larger map, the part where most stand is drawn.
MOST_LABELLED = 60  # beyond so many, a label is a side's
_CELL = 3
_CROWD = "**"


def draw_map(state: State) -> list[str]:
    """North is up. It is safe to print, and empty for a fight with no map."""
    rows, key = picture(state)
    return rows + legend(key)


def legend(key: Iterable[str]) -> list[str]:
    joined = ", ".join(inert(entry).replace(" ", "\0") for entry in key)  # so that none breaks
    return [row.replace("\0", " ") for row in wrap(joined, 72, break_on_hyphens=False)]


def picture(state: State) -> tuple[list[str], list[str]]:
    """The map's rows, and the entries for its legend."""
    if not (ground := state.map):
        return [], []
    present = [who for who in state.combatants.values() if who.in_fight]
    columns = _window([who.at[0] for who in present], ground.width, WIDEST)
    rows = _window([who.at[1] for who in present], ground.height, TALLEST)
    crowds: dict[Square, list[Combatant]] = {}
    for who in present:
        if who.at[0] in columns and who.at[1] in rows:
            crowds.setdefault(who.at, []).append(who)
    labels, called = _labels(state)

    def cell(at: Square) -> str:
        if found := {labels[who.id] for who in crowds.get(at, ())}:
            return _CROWD if len(found) > 1 else found.pop()
        return WALL * _CELL if (mark := ground.mark(at)) == WALL else mark

    drawn = [
        f"{y:>3} " + "".join(f"{cell((x, y)):^{_CELL}}" for x in columns) for y in reversed(rows)
    ]
    step = 1 if columns.stop <= 100 else 2  # so that long numbers keep apart
    axis = "    " + "".join(f"{x:^{_CELL}}".ljust(_CELL * step) for x in columns[::step])
    key = [*_who(crowds, labels, called), *_marks(ground, columns, rows)]
    if unseen := len(present) - sum(map(len, crowds.values())):
        key.append(f"{unseen:,} more beyond this part of the map")
    return [row.rstrip() for row in (*drawn, axis)], key


def _window(places: Sequence[int], size: int, most: int) -> range:
    ordered = sorted(places) or [0]
    fits = ordered[-1] - ordered[0] < most
    middle = (ordered[0] + ordered[-1] + 1) // 2 if fits else ordered[len(ordered) // 2]
    first = max(min(middle - most // 2, size - most), 0)
    return range(first, min(first + most, size))


def _labels(state: State) -> tuple[dict[str, str], dict[str, str]]:
    """Each combatant's label, which it keeps as others fall, and what each label stands for."""
    name, by_side = Cast(state), len(state.combatants) > MOST_LABELLED
    labels: dict[str, str] = {}
    given: dict[str, str] = {}
    called: dict[str, str] = {}
    for who in state.combatants.values():
        text = who.side if by_side else name(who.id)
        if text not in given:
            given[text] = next((one for one in _candidates(text) if one not in called), _CROWD)
            called[given[text]] = text
        labels[who.id] = given[text]
    return labels, called


def _candidates(text: str) -> Iterator[str]:
    """Ayla is Ay, Orc 2 is O2, and Orc 12 is 12, unless those are taken."""
    letters = [
        letter for letter in normalize("NFKD", text) if letter.isascii() and letter.isalpha()
    ]
    initial = letters[0].upper() if letters else "X"
    digits = text[len(text.rstrip("0123456789")) :]
    if len(digits) == 1:
        yield from (initial + digits, initial.lower() + digits)
    elif digits:
        yield digits[-2:]
    yield from (initial + letter.lower() for letter in chain(letters[1:], ascii_lowercase))
    yield from map("".join, product(ascii_uppercase, ascii_lowercase))


def _who(
    crowds: dict[Square, list[Combatant]], labels: dict[str, str], called: dict[str, str]
) -> Iterator[str]:
    there = {
        at: list(dict.fromkeys(labels[who.id] for who in crowd)) for at, crowd in crowds.items()
    }
    for label in sorted({label for found in there.values() for label in found}):
        yield f"{label} {called[label]}"
    for at, found in there.items():
        if found[1:]:
            yield f"{_CROWD} at {square(at)} {listed(found)}"


def _marks(ground: Map, columns: range, rows: range) -> Iterator[str]:
    seen = {ground.mark(at) for at in product(columns, rows)} - {FLOOR, WALL}
    return (f"{mark} {what}" for mark, what in MARKS.items() if mark in seen)
