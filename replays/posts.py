"""Play by post: some rounds as a side may know them, to paste into a chat or a forum."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from affray.engine.hiding.blinds import starts_with_secrets
from affray.engine.hiding.copying import Copier
from affray.engine.hiding.meta import RevealedLog
from affray.engine.hiding.standins import health_of
from affray.engine.hiding.withholding import PublicLines
from affray.engine.kit.registry import MissingRuleset, find_ruleset
from affray.engine.state import Combatant, State
from affray.engine.telling.words import afflicted, listed
from affray.events import consequences as did
from affray.events.codec import HASH
from affray.events.commands import Command, Start
from affray.events.errors import BadInput, UnsoundLog, quoted, suggest
from affray.events.log import LogSource
from affray.events.text import inert
from affray.replays.audit import audit
from affray.replays.folding import UNPLAYABLE, opened, read_log, replay, states, unfoldable
from affray.replays.logfiles import has_secrets
from affray.replays.standing import StandingRounds, round_opened
from affray.replays.story.narrator import Narrator
from affray.replays.story.sentences import ending, standing
from affray.replays.story.words import Cast
from affray.scenarios.spelling import referred

Format = Literal["markdown", "text"]

SPECTATOR, GM = "spectator", "gm"  # a side that is called so can be written in capitals
_CROWD = 16  # of more than these, only the sides' numbers are given
# After one of these, a chat finds a mention, a channel, an emoji or a link.
_LINK_MARK = re.compile(r"[@#:./](?=[\w/&!])")
# Plain text has no escapes, so there the marks of a tag, of a link and of emphasis are parted.
_TAGS = re.compile(r"[<\[](?=[^\W\d]|[/@#!])|\](?=\()|([*_~|`])(?=\1)")
_MARKUP = re.compile(r"[\\`*_~|<>\[\]#&$^]|^[-+=]")
_NUMBERED = re.compile(r"^\s*\d+(?=[.)])")  # which would begin a list


def known_to(log: LogSource, side: str) -> LogSource:
    """The lines that a side or a spectator may read: no secret, seed or undisclosed declaration."""
    reader, public, lines = read_log(log), PublicLines(), []
    entries = list(reader)
    number, _, first = entries[0]
    start = opened(first, number, reader.name).start
    if starts_with_secrets(start):
        find_ruleset(start.ruleset, start.revision)  # whose promise says what may be shown
    joined = (event.sheet for _, _, event in entries if isinstance(event, did.Joined))
    sides = {sheet.side for sheet in (*start.roster, *joined)}
    if (side := referred(side, sides)) not in {*sides, SPECTATOR}:
        raise BadInput(f"there is no side {quoted(side)}{suggest(side, [*sides, SPECTATOR, GM])}")
    if start.copy and (others := [one for one in start.copy.sides if one != side]):
        raise BadInput(
            f"this is the copy of {listed(others)}, whose figures {side} may not know; give the "
            "whole log"
        )
    copier = None if start.binds and start.seed is None else Copier(start, [side], seedless=True)
    for number, line, event in entries:
        try:
            shown = copier.take(line, event) if copier else [(line, event)]
        except UNPLAYABLE as error:
            raise unfoldable(number, reader.name) from error
        lines += [copied for copied, _ in shown]
        public.follow(seen for _, seen in shown)
    return lines[: public.length]


def for_sending(log: LogSource, side: str | None) -> LogSource:
    """What a post or a page is made from. `log` must be rereadable.

    With no `side` it is a spectator's while a fight with secrets or a seed goes on. Otherwise it is
    the log up to any declaration that is yet to be disclosed. Only the GM's has `meta`.
    """
    if side == GM:
        return log
    if side is None and not has_secrets(log):
        return _disclosed(log)
    if side is not None or _is_going_on(log):
        log = known_to(log, side or SPECTATOR)
    return _without_meta(log)


def _disclosed(log: LogSource) -> LogSource:
    """Of a log with no secrets. An unsound one stays whole, so that its page shows the fault."""
    try:
        state = replay(log)
    except UnsoundLog:
        return log
    if state.ended:
        return log
    # A seed tells the dice to come, unless it is the head that a what-if was lent.
    if state.start.seed not in (None, state.start.parent and state.start.parent.head):
        return log if _fails_audit(log) else known_to(log, SPECTATOR)
    public, entries = PublicLines(), list(read_log(log))
    public.follow(event for _, _, event in entries)
    if public.length == len(entries) or _fails_audit(log):
        return log
    return [line for _, line, _ in entries[: public.length]]


def _fails_audit(log: LogSource) -> bool:
    try:
        return not audit(log).sound
    except MissingRuleset:
        return False


def _is_going_on(log: LogSource) -> bool:
    """A damaged log may be of a fight that is going on, and a copy is its player's to send."""
    try:
        state = replay(log)
    except UnsoundLog as error:
        error.problem += f". It has secrets, so to send it as it is, ask for it as `{GM}`"
        raise
    return not (state.ended or state.start.copy)


def _without_meta(log: LogSource) -> LogSource:
    """The log as a reveal gives it, or `log` itself if that is the same.

    A host of 1.x has given its players `meta`, under receipts that no other lines would match.
    """
    revealed, lines = RevealedLog(), []
    for _, line, event in read_log(log):
        if isinstance(event, Command) and event.binds:  # a copy
            return log
        if isinstance(event, Start) and event.host_key and event.format < 3:
            return log
        lines.append(revealed.take(line, event))
    return lines if revealed.own_head else log


class Row(NamedTuple):
    kind: Literal["heading", "item", "plain", "head"]
    text: str


class _Told(NamedTuple):
    rows: list[Row]
    last_line: int


def messages(
    lines: list[bytes], first: int, last: int | None, format: Format, most: int | None = None
) -> list[str]:
    """The rounds from `first` to `last` as last played, in messages of at `most` so many units."""
    told = _rounds(lines)
    for number in first, last or first:
        if number not in told:
            raise BadInput(f"there is no round {number}; give one from 1 to {len(told):,}")
    wanted = [told[number] for number in range(first, (last or len(told)) + 1)]
    head = lines[wanted[-1].last_line - 1][HASH].decode()
    rows = [*(row for one in wanted for row in one.rows), Row("head", head)]
    parts = [part for row in rows for part in _written(row, format, most)]
    return [message.strip("\n") for message in _packed(parts, most)]


def _rounds(lines: list[bytes]) -> dict[int, _Told]:
    told = StandingRounds(lambda _: _Told([], 0))
    cast = narrator = None
    number = 0
    for line, event, state in states(lines):
        if not (cast and narrator):
            narrator = Narrator(cast := Cast(state))
        cast.follow(event)
        narrator.hear(line, event)
        if next_round := round_opened(event):
            if number:
                told[number] = _Told(_rows(number, narrator, state, cast), line - 1)
            number = next_round
            told.follow(event)
    if cast and narrator and number:
        narrator.open_plans()
        rows = [*_rows(number, narrator, state, cast), Row("plain", ending(state))]
        told[number] = _Told(rows, line)
    return told


def _rows(number: int, narrator: Narrator, state: State, cast: Cast) -> list[Row]:
    beats = [Row("item", beat.text) for beat in narrator.take()]
    if len(state.combatants) > _CROWD:
        summary = standing(state)
    else:
        summary = inert("; ".join(_status(who, cast) for who in state.combatants.values()) + ".")
    return [Row("heading", f"Round {number}"), *beats, Row("plain", summary)]


def _status(who: Combatant, cast: Cast) -> str:
    health = health_of(who) if who.hidden else f"{who.hp} of {who.max_hp} hp"
    words = [health if who.stands else who.status, *map(afflicted, sorted(who.conditions))]
    return f"{cast(who.id)}: {', '.join(words)}"


def _written(row: Row, format: Format, most: int | None) -> Iterator[str]:
    is_markdown = format == "markdown"
    if row.kind == "heading":
        yield f"\n**{row.text}**\n" if is_markdown else f"\n{row.text}"
    elif row.kind == "head":
        yield f"\nHead to keep: `{row.text}`" if is_markdown else f"\nHead to keep: {row.text}"
    else:
        # Escaping can make a piece three times as long, and an emoji counts twice.
        size = most // 3 - 2 if most and _units(_escaped(row.text, format)) > most - 3 else 0
        for piece in _pieces(row.text, size) if size else [row.text]:
            text = _escaped(piece, format)
            yield f"\n{text}" if row.kind == "plain" else f"- {text}"


def _pieces(text: str, size: int) -> list[str]:
    return re.findall(rf"\S.{{0,{size - 1}}}(?=\s|$)|\S{{1,{size}}}", text)


def _escaped(text: str, format: Format) -> str:
    """A space of no width leaves a name looking as it did, and no chat acts on it."""
    text = _LINK_MARK.sub("\\g<0>\N{ZERO WIDTH SPACE}", text)
    if format == "text":
        return _TAGS.sub("\\g<0>\N{ZERO WIDTH SPACE}", text)
    return _NUMBERED.sub(r"\g<0>\\", _MARKUP.sub(r"\\\g<0>", text.lstrip()))


def _units(text: str) -> int:
    """As the strictest chats count: in UTF-16."""
    return len(text.encode("utf-16-le")) // 2


def _packed(parts: list[str], most: int | None) -> Iterator[str]:
    held: list[str] = []
    size = 0
    for part in parts:
        if most and held and size + _units(part) > most:
            yield "\n".join(held)
            held, size = [], 0
        held.append(part)
        size += _units(part) + 1
    yield "\n".join(held)
