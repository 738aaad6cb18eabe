"""A typed line, read a word at a time. What it leaves out is asked for."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import islice
from typing import NoReturn, TypeVar

from affray.cli.play.terminal import Terminal
from affray.engine.commands.groups import group_words
from affray.engine.dice.notation import parse_dice
from affray.engine.state import Combatant, State
from affray.engine.telling.words import plain
from affray.events.errors import BadInput, nearest, quoted, suggest
from affray.events.lenient import convert, loose, loose_key, spelt
from affray.replays.story.words import Cast
from affray.scenarios.spelling import referred

T = TypeVar("T")

MOST_LISTED = 12  # a longer list is cut short, and the rest go by name

_WORD = re.compile(r'["“]([^"”]*)["”]|[^\s,;:=()\[\]]+')
_NUMBER = re.compile(r"[+−-]?\d+")
_DICE = re.compile(r"\d*d[\d%]", re.IGNORECASE)
_LONGEST_NAME = 8  # in words; a longer one goes in quotes


class Abandoned(Exception):
    """A question was left unanswered. `line` is a command that was typed in its place."""

    def __init__(self, line: str = "") -> None:
        self.line = line


def table_of(words: Iterable[str]) -> dict[str, str]:
    return {word: word for word in words}


def ids_by_name(state: State) -> dict[str, str]:
    """Each combatant by its id, and by its name if nobody else goes by that."""
    everyone = state.combatants.values()
    uses = Counter(word for who in everyone for word in {loose(who.id), loose(who.name)})
    named = (who for who in everyone if uses[loose(who.name)] == 1)
    names = {who.name: who.id for who in named if loose(who.name) != loose(who.id)}
    return names | table_of(state.combatants)


def groups_of(state: State) -> dict[str, str]:
    """All that the GM can aim at: combatants, counted groups and sides."""
    return table_of(sorted(group_words(list(state.combatants.values())))) | ids_by_name(state)


def sides_of(state: State) -> dict[str, str]:
    return table_of(who.side for who in state.combatants.values())


def _trimmed(text: str) -> str:
    return text.lstrip(":=").strip().strip(",").strip()


class Words:
    """Case and spacing are forgiven as in a scenario, and a name may span several words.

    A method with a `question` asks it if the line has run out.
    """

    def __init__(self, line: str, terminal: Terminal) -> None:
        self._terminal = terminal
        self._load(line)

    def _load(self, line: str) -> None:
        self._line, self._words = line, list(_WORD.finditer(line))
        self._read = 0  # characters

    def _drop(self, length: int = 1) -> None:
        self._read = self._words[length - 1].end()
        del self._words[:length]

    def __bool__(self) -> bool:
        return bool(self._words)

    def peek(self, ahead: int = 0) -> str:
        if ahead >= len(self._words):
            return ""
        word = self._words[ahead]
        return word[0] if word[1] is None else word[1]

    @property
    def at_number(self) -> bool:
        return bool(self._words and _NUMBER.fullmatch(self._words[0][0]))

    @property
    def at_square(self) -> bool:
        return self.at_number and bool(_NUMBER.fullmatch(self.peek(1)))

    @property
    def at_amount(self) -> bool:
        return self.at_number or bool(_DICE.match(self.peek()))

    @property
    def at_reason(self) -> bool:
        return loose(self.peek()) in ("because", "reason")

    def skip(self, *fillers: str) -> bool:
        """Pass over the next word, if it is one of these."""
        if found := bool(self._words) and loose(self._words[0][0]) in fillers:
            self._drop()
        return found

    def take(self, *tables: Mapping[str, T]) -> T | None:
        """What the longest name that comes next stands for, in the first table that has it."""
        for length in range(min(len(self._words), _LONGEST_NAME), 0, -1):
            parts = [self.peek(each) for each in range(length)]
            typed = self._line[self._words[0].start() : self._words[length - 1].end()]
            for table in tables:
                name = spelt(referred(typed if length > 1 else parts[0], table), table)
                # "1 2" is two names, even where there is a "12".
                are_several = length > 1 and name.isalnum() and all(one in table for one in parts)
                if name in table and not are_several:
                    self._drop(length)
                    return table[name]
        return None

    def take_entry(self, entries: list[T]) -> T:
        """What the number that comes next stands for in a menu."""
        number = self.number()
        if not 1 <= number <= len(entries):
            raise BadInput(f"the menu has no {number}; it goes from 1 to {len(entries)}")
        return entries[number - 1]

    def text(self, until: Callable[[], bool] = bool) -> str:
        """A phrase in quotes, or else the line as typed, up to its end or `until`."""
        if self and self._words[0][1] is not None:
            return self.word()
        start = self._read
        while self and not until():
            self._drop()
        return _trimmed(self._line[start : self._words[0].start() if self else None])

    def rest(self) -> str:
        """All that is left, as typed, but for quotes around the whole of it."""
        if len(self._words) == 1:
            return self.text()
        start, self._words, self._read = self._read, [], len(self._line)
        return _trimmed(self._line[start:])

    def finish(self, mend: str = "drop it") -> None:
        if self:
            raise BadInput(f"{quoted(self.rest())} is left over; {mend}")

    def reject(self, what: str, known: Iterable[str], hint: str = "") -> NoReturn:
        """Refuse the next word. Of `Orc 1` and `orc-1`, only the first is suggested."""
        offered = {loose_key(word): plain(word) for word in reversed([*known])}.values()
        word = self.peek()
        mend = f"; {hint}" if hint and not nearest(word, offered) else suggest(word, offered)
        raise BadInput(f"there is no {what} {quoted(word)}{mend}")

    def word(self, question: str = "") -> str:
        def read() -> str:
            word = self.peek()
            self._drop()
            return word

        return self._needed(question, read)

    def number(self, question: str = "") -> int:
        return self._needed(question, lambda: convert(self.word(question), int))

    def amount(self, question: str = "") -> int | str:
        """A number, or dice, which may span several words, as in `2d6 + 1`."""

        def read() -> int | str:
            if not _DICE.match(self.peek()):
                return self.number()
            for length in range(min(len(self._words), _LONGEST_NAME), 1, -1):
                typed = _trimmed(self._line[self._read : self._words[length - 1].end()])
                with suppress(BadInput):
                    parse_dice(typed)
                    self._drop(length)
                    return typed
            parse_dice(self.peek())  # for its error
            return self.word()

        return self._needed(question, read)

    def faces(self) -> list[int]:
        faces = []
        while self and not self.at_reason:
            faces.append(self.number())
            self.skip("+", "and")
        return faces

    def square(self, question: str = "") -> tuple[int, int]:
        self.skip("to", "at")
        return self.number(f"{question} (x y)"), self.number("And its y?")

    def pick(
        self,
        question: str,
        what: str,
        table: Mapping[str, T],
        listed: Mapping[str, T] | None = None,
    ) -> T:
        """One of `table`. If it has to be asked for, `listed` are numbered."""
        menu = {} if self else dict(table if listed is None else listed)
        if menu:
            self._terminal.offer(enumerate(map(plain, menu), 1))

        def read() -> T:
            if menu and self.at_number:
                return self.take_entry(list(menu.values()))
            if (found := self.take(table, menu)) is None:
                self.reject(what, table)
            return found

        return self._needed(question, read)

    def combatant(
        self,
        question: str,
        state: State,
        likely: Iterable[Combatant],
        names: Mapping[str, str] | None = None,
    ) -> str:
        name = Cast(state)
        listed = {name(who.id): who.id for who in islice(likely, MOST_LISTED * 3)}
        return self.pick(question, "combatant", names or ids_by_name(state), listed)

    def ask_line(self, question: str) -> "Words":
        """Another line, apart from this one."""
        (other := Words("", self._terminal)).ask_more(question)
        return other

    def ask_more(self, question: str) -> None:
        """Go on with another line, which may be empty."""
        line = self._terminal.ask(f"  {question}")
        first = Words(line, self._terminal)
        if first.skip("gm") or (first.skip("quit") and not first):
            raise Abandoned(line)
        self._load(line)

    def ask_text(self, question: str) -> str:
        """Free text, in which no word is a command."""
        return self._terminal.ask(f"  {question}")

    def _needed(self, question: str, read: Callable[[], T]) -> T:
        if self:
            return read()
        while True:
            self.ask_more(question)
            if not self:
                raise Abandoned
            try:
                return read()
            except BadInput as error:
                self._terminal.complain(error)
