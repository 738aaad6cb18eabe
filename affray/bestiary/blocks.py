"""Stat blocks as GMs paste them: one line each, a line for each label, or Markdown pages."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from affray.bestiary import columns
from affray.bestiary.limits import check_blocks
from affray.bestiary.lines import MAX_LINE, UNLABELLED, Field, Line, cut, unmarked
from affray.bestiary.rows import Row, row_of
from affray.bestiary.words import ARMS, POWERS, mentions, words_of
from affray.events.errors import BadInput

_HEADING = re.compile(r"(#{1,6}) +(?![Aa][Tt][Tt]?\w*:? ?\d)(.*)")
_RUN_ON_HEADING = re.compile(r"(?<=\w)# [A-Z][\w -]*$")  # where two files were joined
_BULLET = re.compile(r"(?:[-+*•]|\d{1,3}[.)]) +")
_RULE = re.compile(r"[\s|:=*_-]*")
_NOTE = re.compile(r"([^:.]{1,60}): *(\S.*)")
_NO_NAME = re.compile(r"(?:game |combat )?(?:stats|statistics|stat ?block)|combat", re.IGNORECASE)
_UNFINISHED = re.compile(r"(?:[,;/+(]|\b(?:or|and))$")
_GOES_ON = re.compile(r"[\d(+/]|(?:or|and|plus) ")
_LONGEST_NAME = 60
_MOST_WRAPPED = 10  # lines
_MOST_SHARED = 50  # notes that a page's introduction gives to each block below it


@dataclass
class _Block:
    """What stands under one name. `level` is that of its heading, or 0."""

    name: str
    line: int
    level: int = 0
    fields: list[Field] = field(default_factory=list)
    prose: list[str] = field(default_factory=list)
    columns: set[str] = field(default_factory=set)
    first: str = ""  # the column that came first, which begins the next block if it comes again
    is_one_line: bool = False
    fault: str = ""

    @property
    def has_stats(self) -> bool:
        return self.is_one_line or len(self.columns) > 1

    def add(self, label: str, text: str) -> None:
        column = columns.kind(label) if columns.is_column(label) else ""
        if column in self.columns:
            label, text = "Special", f"{label.strip()}: {text}"
        elif column:
            self.columns.add(column)
            self.first = self.first or column
        self.fields.append((label, text))


def block_rows(text: str, front_matter: Sequence[Field] = ()) -> list[Row]:
    """A page's front matter is its stat block, or else has notes for the blocks below."""
    parts = _Reader(text).blocks
    front = _Block("", 1)
    for label, value in front_matter:
        if columns.kind(label) == "name" or label.lower() == "title":
            front.name = front.name or value
        else:
            front.add(label, value)
    if front.has_stats and not any(part.has_stats for part in parts):
        front.name = front.name or next((part.name for part in parts if part.level), "")
        blocks = list(_with_their_notes([front, *(replace(part, level=0) for part in parts)]))
    else:
        blocks = list(_with_their_notes(parts))
        for block in blocks:
            block.name = block.name or front.name
            for label, value in front.fields[:_MOST_SHARED]:
                block.add(label, value)
    joins_by_plus = any(
        label == UNLABELLED and re.search(r"\)\+", attacks)
        for block in blocks
        for label, attacks in block.fields
    )
    return [_row(block, joins_by_plus) for block in blocks]


class _Reader:
    """Cuts a text at each name. Which of the parts are stat blocks is decided afterwards."""

    def __init__(self, text: str) -> None:
        self.blocks = [_Block("", 1)]
        lines = _unwrapped(text)
        # Beside blocks of many lines, a few figures in a line are only a remark.
        self._has_long_blocks = any(
            not line.name and line.has_armor_or_dice and len(line.columns) == 1
            for *_, line in lines
        ) or any(plain.startswith("|") for _, _, plain, _ in lines)
        self._line_numbers = {number for number, *_ in lines}
        for line in lines:
            self._take(*line)

    def _take(self, number: int, raw: str, plain: str, line: Line) -> None:
        block = self.blocks[-1]
        listed = bool(_BULLET.match(raw))
        if self._is_one_line_block(line, listed):
            self._one_line_block(number, line)
        elif heading := _HEADING.match(raw):
            name = unmarked(heading[2]).strip("# ")
            if not _NO_NAME.fullmatch(name):
                self.blocks.append(_Block(name, number, len(heading[1])))
        elif plain.startswith("|") or (not line.fields and " | " in plain):
            self._table_row(number, [cell.strip() for cell in plain.strip("|").split("|")])
        elif line.fields and not line.name:
            # A note such as `- Armour: never worn` begins no block.
            if listed and not block.columns and not re.search(r"\d", plain) and line.columns:
                block.add("Special", plain)
            else:
                self._fields(number, line.fields)
        elif note := _NOTE.fullmatch(plain):
            block.add("Special" if columns.is_column(note[1]) else note[1], note[2])
        elif _is_name(raw, plain) and not self._is_subtitle(block, number, plain):
            self.blocks.append(_Block(plain.removesuffix(":"), number))
        elif listed:
            block.add("Special", plain)
        else:
            block.prose.append(plain)

    def _is_subtitle(self, block: _Block, number: int, plain: str) -> bool:
        """Whether a short line is about the name above it, and not a name itself."""
        if not _is_bare(block):
            return False
        if not block.level:
            return number - 1 in self._line_numbers
        is_title = all(word[0].isupper() for word in plain.split() if len(word) > 3)
        return not is_title and number + 1 not in self._line_numbers

    def _is_one_line_block(self, line: Line, listed: bool) -> bool:
        if not line.has_armor_or_dice or len(line.name) > MAX_LINE // 10:
            return False
        if self._has_long_blocks:
            return len(line.columns) > 2 and ("speed" in line.columns or not listed)
        return len(line.columns) > 1 or ":" in line.name

    def _one_line_block(self, number: int, line: Line) -> None:
        name = line.name.lstrip("# ").partition(":")[0]
        if name or self.blocks[-1].columns:
            self.blocks.append(_Block(name, number))
        block = self.blocks[-1]
        block.is_one_line = True
        self._fields(number, line.fields, may_begin=False)

    def _table_row(self, number: int, cells: list[str]) -> None:
        while cells and not cells[-1]:
            cells.pop()
        labels = [cell.removesuffix(":") for cell in cells[::2]]
        if len(cells) % 2 == 0 and all(map(columns.kind, labels[1:])):
            if labels and labels[0] and (columns.kind(labels[0]) or self.blocks[-1].columns):
                self._fields(number, list(zip(labels, cells[1::2], strict=True)))
        elif len(cells) > 2 and columns.is_column(labels[0]):
            self._fields(number, [(labels[0], cells[1])])
            block = self.blocks[-1]
            block.fault = "it has a column for each of several monsters; give each a block"

    def _fields(self, number: int, fields: list[Field], *, may_begin: bool = True) -> None:
        for label, text in fields:
            block, kind = self.blocks[-1], columns.kind(label)
            if kind == "name":
                if block.name and not block.level and not block.columns and _is_bare(block):
                    self.blocks.pop()
                if may_begin and (block.name or not block.columns):
                    self.blocks.append(_Block(text, number))
                else:
                    block.name = text
                continue
            if may_begin and kind == block.first != "" and re.search(r"\d", text):
                self.blocks.append(block := _Block("", number))
            block.add(label, text)


def _is_name(raw: str, plain: str) -> bool:
    is_italic = re.fullmatch(r"([*_])[^*_].*\1", raw)
    short = 0 < len(plain) <= _LONGEST_NAME and plain[-1] not in ".!?,;"
    return short and not (is_italic or _BULLET.match(raw) or _NO_NAME.fullmatch(plain))


def _is_bare(block: _Block) -> bool:
    """A name with nothing under it yet."""
    return bool(block.name) and not (block.fields or block.prose)


def _unwrapped(text: str) -> list[tuple[int, str, str, Line]]:
    """Each line with its number, as written, as plain text, and cut. Wrapped lines are joined."""
    lines: list[tuple[int, str, str, Line]] = []
    open_line: Line | None = None
    one_liners = 0
    for number, written in enumerate(text.split("\n"), 1):
        raw = written.replace("\xa0", " ").strip().lstrip("> ")[: MAX_LINE * 10]
        if _RULE.fullmatch(raw):
            open_line = None
            continue
        raw = _RUN_ON_HEADING.sub("", raw)
        bullet = _BULLET.match(raw)
        plain = unmarked(raw[bullet.end() :] if bullet else raw)
        line = cut(plain)
        is_near = bool(lines) and number - lines[-1][0] < _MOST_WRAPPED
        if open_line and is_near and not bullet and _goes_on(lines[-1][2], open_line, plain, line):
            first, before, start, _ = lines.pop()
            number, raw, plain = first, before, f"{start} {plain}"
            line = cut(plain)
        elif line.name and line.has_armor_or_dice:
            check_blocks(one_liners := one_liners + 1)
        lines.append((number, raw, plain, line))
        is_stats = len(line.columns) > 1 or (line.fields and not line.name)
        open_line = line if is_stats else None
    return lines


def _goes_on(start: str, opened: Line, plain: str, line: Line) -> bool:
    if plain.startswith(("|", "# ", "##")) or opened.columns & line.columns:
        return False
    if len(opened.columns) > 1 and opened.name:  # of a block in one line, the rest is wrapped
        unended = not start.endswith(".") and (line.fields or ";" in plain or plain[:1].islower())
        return bool(unended or _UNFINISHED.search(start) or _GOES_ON.match(plain))
    return bool(_UNFINISHED.search(start) or _GOES_ON.match(plain)) and not line.fields


def _with_their_notes(parts: list[_Block]) -> Iterator[_Block]:
    """The stat blocks, each with the notes below it and those of the headings above it."""
    above: list[_Block] = []
    last: _Block | None = None
    for part in parts:
        if part.level:
            above = [outer for outer in above if outer.level < part.level]
            if last and not 0 < last.level < part.level:
                yield last
                last = None
        if part.has_stats:
            if last:
                yield last
            last = part
            if part.level:
                notes = [note for outer in above for note in outer.fields[:_MOST_SHARED]]
                part.fields += [note for note in notes if not columns.kind(note[0])]
            elif above and (above[-1].fields or above[-1].prose):
                # Lines that are about something else often follow under the same heading.
                part.fields.append(("", f"the text under {above[-1].name}"))
        elif last:
            last.fields += [
                ("Special", f"{label}: {text}") if columns.is_column(label) else (label, text)
                for label, text in part.fields
            ]
            last.prose += (
                part.prose if part.level or not part.name else [f"{part.name}.", *part.prose]
            )
        elif part.level:
            above.append(part)
    if last:
        yield last


def _row(block: _Block, joins_by_plus: bool) -> Row:
    place, fault = f"line {block.line}", block.fault
    pairs = [("Name", block.name)]
    for label, text in block.fields:
        if label == UNLABELLED:
            try:
                text = _with_joining_words(text, joins_by_plus)
            except BadInput as error:
                fault = error.problem
        if not text.lower().startswith("see main entry"):
            pairs.append((label, text))
    if block.prose:
        pairs.append(("Description", " ".join(block.prose)))
    return row_of(place, pairs, columns.positions(label for label, _ in pairs), fault)


def _with_joining_words(attacks: str, joins_by_plus: bool) -> str:
    """In the tersest lines, as in `claw(1d4)+bite(1d6)/rock(2d6)`, a slash is an `or`."""
    attacks = re.sub(r"(?<=[)\]]) ?\+ ?", ", ", attacks)
    parts = re.split(r"(?<=[)\]]) ?/ ?", attacks)
    names = [tuple(words_of(part.lower().partition("(")[0])) for part in parts]
    if len(set(names)) < len(names):  # claw(1d3)/claw(1d3)/bite(1d6)
        return attacks
    apart = all(mentions(name, f"{ARMS} {POWERS} boulder wpn") for name in names[1:])
    if not (joins_by_plus or apart or ", " in attacks):
        raise BadInput("a slash between its attacks may mean 'and' or 'or'; write the word")
    return " or ".join(parts)
