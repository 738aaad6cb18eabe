"""Telling a fight in the terminal, round by round. Piped, it is plain text."""

from collections.abc import Iterable, Iterator, Sequence

from affray.cli.output import console
from affray.engine.fold import evolve, first_state
from affray.engine.hiding.standins import health_of
from affray.engine.state import Combatant, State
from affray.engine.telling.words import (
    afflicted,
    counted,
    die_name,
    listed,
    number,
    plain,
    some,
    stat_name,
)
from affray.events import consequences as did
from affray.events.commands import Event, Start
from affray.events.log import LogSource
from affray.events.sheets import Weapon
from affray.events.text import inert
from affray.replays.folding import states
from affray.replays.story.abilities import MOST_NAMED
from affray.replays.story.maps import draw_map, legend, picture
from affray.replays.story.narrator import Narrator
from affray.replays.story.sentences import ending, standing
from affray.replays.story.words import Cast

Span = tuple[str, str]  # text and its style

_BAR = 12
_FEW = 8  # beyond this many, a round's bars are only for those whom it changed
_CROWD = 16  # and beyond this many, the last round's too
_WIDEST_NAME = 28
_ROOM = 20  # the narrowest that text is wrapped to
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


class Rows:
    """Text on its way to stdout, with at most one blank row between parts."""

    def __init__(self, begun: bool = False) -> None:
        self._out = console()
        self._plain = not self._out.is_terminal
        self._gap, self._begun = False, begun

    def gap(self) -> None:
        self._gap = self._begun

    def block(self, rows: Iterable[str], margin: str = "") -> None:
        """Rows that would lose their sense if they were wrapped."""
        for row in rows:
            self._out.file.write(("\n" if self._gap else "") + f"{margin}{row}\n")
            self._gap, self._begun = False, True

    def row(self, *spans: Span, margin: str = "", hang: bool = False) -> None:
        """A terminal wraps a long row after the `margin` or, with `hang`, under its last span."""
        file = self._out.file
        if self._gap:
            file.write("\n")
        self._gap, self._begun = False, True
        if self._plain:
            file.write((margin + "".join([text for text, _ in spans])).rstrip() + "\n")
            return
        from rich.text import Text

        lead, rest = Text.assemble((margin, "dim")), Text.assemble(*spans)
        if (
            hang
            and (columns := lead + Text.assemble(*spans[:-1])).cell_len <= self._out.width - _ROOM
        ):
            lead, rest = columns, Text.assemble(spans[-1])
        for part in rest.wrap(self._out, max(self._out.width - lead.cell_len, _ROOM)):
            part.rstrip()
            self._out.print(lead + part, soft_wrap=True)
            lead = Text(" " * lead.cell_len)


class StoryPrinter:
    """Tells a fight from its first event on. It holds one round at most.

    `whatif` is what to say of a branch beside its parent, in place of its own one line.
    """

    def __init__(self, whatif: Sequence[str] = ()) -> None:
        self._rows = Rows()
        self._state: State | None = None
        self._line = 0
        self._heading = ""  # held back until its round has something to tell
        self._changed: dict[str, None] = {}
        self._rounds: set[int] = set()
        self._tone = ""
        self._drawn: list[str] = []
        self._key: set[str] = set()
        self._whatif = whatif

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
            self._narrator = Narrator(self._cast)
            self._introduce(state)
        self._line = line
        self._cast.follow(event)
        if isinstance(event, did.Outlined):
            self._changed[event.outline.id] = None
        elif isinstance(event, _CHANGES):
            self._changed[event.who] = None
        self._narrator.hear(line, event)
        if isinstance(event, did.PhaseChanged) and event.phase == "declare":
            self._close_round()
            again = ", again" if event.round in self._rounds else ""
            self._rounds.add(event.round)
            self._heading = f"Round {event.round}{again}"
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
        for spans in _bars(self._cast, list(state.combatants.values()), stats=True):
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
            for spans in _bars(self._cast, shown):
                self._rows.row(*spans, margin=" " * 7, hang=True)
            if is_abridged:
                self._rows.row((standing(state), ""), margin=" " * 7)
            self._draw(state, margin=" " * 7)
        self._changed, self._tone = {}, ""


def tell(source: LogSource, last_line: int | None = None, whatif: Sequence[str] = ()) -> None:
    """Tell a log, as it is read, to its end or to `last_line`."""
    printer = StoryPrinter(whatif)
    for line, event, state in states(source):
        printer.hear(line, event, state)
        if line == last_line:
            break
    printer.close()


def print_standing(state: State) -> None:
    """Everyone's hit points, as bars."""
    rows = Rows()
    for spans in _bars(Cast(state), list(state.combatants.values())):
        rows.row(*spans, margin="  ", hang=True)


def print_map(state: State) -> None:
    Rows().block(draw_map(state), margin="  ")


def _bars(name: Cast, shown: Sequence[Combatant], stats: bool = False) -> Iterator[list[Span]]:
    if not shown:
        return
    sides: dict[str, int] = {}
    shown = sorted(shown, key=lambda who: sides.setdefault(who.side, len(sides)))
    columns = zip(
        shown,
        _padded([inert(name(who.id)) for who in shown]),
        _padded([inert(who.side) for who in shown]),
        strict=True,
    )
    width = max(len(_health(who)) for who in shown)
    for who, called, side in columns:
        share = min(max(who.hp / max(who.max_hp, 1), 0), 1)
        # Anyone with a point left shows some bar, and anyone hurt shows some gap.
        full = min(max(round(share * _BAR), share > 0), _BAR - (share < 1))
        colour = "green" if share > 0.5 else "yellow" if share > 0.25 else "red"
        yield [
            (f"{called}  ", "" if who.stands else "dim"),
            (f"{side}  ", "dim"),
            ("█" * full, colour if who.stands else "dim"),
            ("░" * (_BAR - full), "dim"),
            (f" {_health(who):>{width}}  ", ""),
            (inert(_figures(who)), "dim") if stats else (inert(_conditions(who)), "yellow"),
        ]


def _padded(cells: list[str]) -> list[str]:
    from rich.cells import cell_len

    width = min(max(map(cell_len, cells)), _WIDEST_NAME)
    return [cell + " " * (width - cell_len(cell)) for cell in cells]


def _health(who: Combatant) -> str:
    return health_of(who) if who.hidden else f"{who.hp}/{who.max_hp}"


def _figures(who: Combatant) -> str:
    if who.hidden:
        return who.weapon.name
    stats = [f"{stat_name(stat)} {number(value)}" for stat, value in who.stats.items() if value]
    return "; ".join(
        filter(
            None, [", ".join(stats), ", ".join(map(_weapon, who.weapons)), ", ".join(_powers(who))]
        )
    )


def _powers(who: Combatant) -> Iterator[str]:
    for ability in who.abilities:
        yield plain(ability) + (f" × {who.uses[ability]}" if who.uses.get(ability, 1) != 1 else "")
    if who.morale:
        yield f"morale {who.morale}"
    yield from map(afflicted, sorted(who.conditions))


def _weapon(weapon: Weapon) -> str:
    reach = f" ({weapon.reach} ft)" if weapon.reach > 5 else ""
    far = f" (range {weapon.range} ft)" if weapon.range else reach
    powers = f" with {listed(map(plain, weapon.abilities))}" if weapon.abilities else ""
    return f"{weapon.name} {die_name(weapon.damage)}{far}{powers}"


def _conditions(who: Combatant) -> str:
    if who.dying:
        return "dying"
    if who.hidden and who.rises:
        return "still stirring"
    if not who.stands:
        return f"down, to rise in round {who.rises}" if who.rises else who.status
    dropped = [f"{counted(len(who.dropped), 'weapon')} dropped"] if who.dropped else []
    return ", ".join([*map(afflicted, sorted(who.conditions)), *dropped])
