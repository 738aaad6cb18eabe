"""Telling a fight in the terminal, round by round. Piped, it is plain text."""

from collections.abc import Iterable, Sequence

from affray.cli.combatants import bars
from affray.cli.output import Rows
from affray.engine.fold import evolve, first_state
from affray.engine.state import State
from affray.engine.telling.words import (
    listed,
    plain,
    some,
)
from affray.events import consequences as did
from affray.events.commands import Event, Start
from affray.events.log import LogSource
from affray.events.text import inert
from affray.replays.folding import states
from affray.replays.standing import round_opened
from affray.replays.story.abilities import MOST_NAMED
from affray.replays.story.maps import legend, picture
from affray.replays.story.narrator import Narrator
from affray.replays.story.sentences import ending, standing
from affray.replays.story.words import Cast

_FEW = 8  # beyond this many, a round's bars are only for those whom it changed
_CROWD = 16  # and beyond this many, the last round's too
_STYLES = {
    "plan": "cyan",
    "quiet": "dim",
    "harm": "red",
    "fall": "bold",
    "heal": "green",
    "effect": "yellow",
    "gm": "magenta",
}
_CHANGES = (
    *(did.Damaged, did.Healed, did.StatusChanged, did.StatSet),
    *(did.ConditionGained, did.ConditionLost, did.SideChanged, did.Disarmed),
)
_DICE = {
    ("seed",): "dice from seed {}",
    ("entered",): "dice entered at the table",
    ("entered", "seed"): "dice entered at the table, or from seed {}",
    ("committed",): "committed dice",
    ("borrowed", "seed"): "dice borrowed from its parent",
}


class StoryPrinter:
    """Tells a fight from its first event on. It holds one round at most.

    `whatif` is what to say of a branch beside its parent, in place of its own one line.
    """

    def __init__(self, whatif: Sequence[str] = (), *, every_line: bool = False) -> None:
        self._rows = Rows()
        self._state: State | None = None
        self._line = 0
        self._heading = ""  # held back until its round has something to tell
        self._changed: dict[str, None] = {}
        self._rounds: set[int] = set()
        self._tone = ""
        self._drawn: list[str] = []
        self._key: set[str] = set()
        self._whatif, self._every_line = whatif, every_line
        self._standing = ""  # as it was last told

    def follow(self, events: Iterable[Event]) -> None:
        """Tell the next events of a fight in play. Declarations stay hidden until contest."""
        for event in events:
            if self._state is None:
                assert isinstance(event, Start)
                state = first_state(event)
            else:
                evolve(state := self._state, event)
            self.hear(self._line + 1, event, state)
        if self._state:
            self._tell()

    def hear(self, line: int, event: Event, state: State) -> None:
        """Take an event, with the state after it."""
        if self._state is None:
            self._state, self._cast = state, Cast(state)
            self._narrator = Narrator(self._cast, every_line=self._every_line)
            self._introduce(state)
        self._line = line
        self._cast.follow(event)
        if isinstance(event, did.Outlined):
            self._changed[event.outline.id] = None
        elif isinstance(event, _CHANGES):
            self._changed[event.who] = None
        self._narrator.hear(line, event)
        if opened := round_opened(event):
            self._close_round()
            again = ", again" if opened in self._rounds else ""
            self._rounds.add(opened)
            self._heading = f"Round {opened}{again}"
        elif isinstance(event, did.Ended):
            self._close_round(is_last=True)
            self._announce(state)

    def close(self) -> None:
        """Tell whatever is left of a fight that has not ended."""
        if state := self._state:
            self._narrator.open_plans()
            if state.ended:
                self._tell()
            else:
                self._close_round(is_last=True)
                self._announce(state)

    def _announce(self, state: State) -> None:
        self._rows.gap()
        self._rows.row((ending(state), "bold"))
        self._rows.gap()
        self._tone = ""

    def _introduce(self, state: State) -> None:
        start, rows = state.start, self._rows
        if title := start.meta.get("title"):
            rows.row((inert(title), "bold"))
        defaults = type(state.rules).resolve({})  # of a missing ruleset, only the common options
        options = [
            plain(option) if value is True else f"{plain(option)} = {plain(str(value).lower())}"
            for option, value in start.rules.items()
            if isinstance(value, int | str) and value != getattr(defaults, option, value)
        ]
        facts = [
            f"The {start.ruleset} rules" + (f" with {listed(options)}" if options else ""),
            "a player's copy" if start.copy else _DICE[start.dice].format(start.seed),
            *([f"{listed(start.hidden)} hidden from players"] if start.hidden else []),
            *(["sealed declarations"] if start.sealed else []),
        ]
        rows.row((inert("; ".join(facts) + "."), ""))
        if start.parent:
            for text in self._whatif or [f"A what-if: {start.parent.change}"]:
                rows.row((inert(text), "magenta"))
        if start.follows:
            carried = some(start.follows.carried, self._cast, MOST_NAMED)
            rows.row((inert(f"From an earlier fight ({start.follows.head[:12]}): {carried}."), ""))
        rows.gap()
        for spans in bars(self._cast, list(state.combatants.values()), stats=True):
            rows.row(*spans, margin="  ", hang=True)
        self._draw(state, margin="  ")

    def _draw(self, state: State, margin: str) -> None:
        """The map, unless it is as it was last drawn, with what is new in its legend."""
        rows, key = picture(state)
        if rows != self._drawn:
            self._rows.gap()
            self._rows.block(rows + legend(one for one in key if one not in self._key), margin)
            self._drawn, self._key = rows, set(key)

    def _tell(self) -> None:
        rows = self._rows
        for line, text, tone in self._narrator.take():
            if self._heading:
                rows.gap()
                rows.row((self._heading, "bold underline"))
                self._heading = ""
            elif (tone == "plan") != (self._tone == "plan"):
                rows.gap()
            self._tone = tone
            rows.row((text, _STYLES.get(tone, "")), margin=f"{line:>5}  ")

    def _close_round(self, *, is_last: bool = False) -> None:
        state = self._state
        assert state
        self._tell()
        if self._tone:
            shown = list(state.combatants.values())
            if is_abridged := len(shown) > (_CROWD if is_last else _FEW):
                shown = [who for who in shown if who.id in self._changed]
            self._rows.gap()
            for spans in bars(self._cast, shown):
                self._rows.row(*spans, margin=" " * 7, hang=True)
            if is_abridged and (is_last or standing(state) != self._standing):
                self._standing = standing(state)
                self._rows.row((self._standing, ""), margin=" " * 7)
            self._draw(state, margin=" " * 7)
        self._changed, self._tone = {}, ""


def tell(
    source: LogSource,
    last_line: int | None = None,
    whatif: Sequence[str] = (),
    *,
    every_line: bool = False,
) -> None:
    """Tell a log, as it is read, to its end or to `last_line`."""
    printer = StoryPrinter(whatif, every_line=every_line)
    for line, event, state in states(source):
        printer.hear(line, event, state)
        if line == last_line:
            break
    printer.close()
