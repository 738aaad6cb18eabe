"""What `look` shows: a combatant's sheet, and who stands where."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import zip_longest
from string import ascii_uppercase

from rich.text import Text

from affray.cli.combatants import circumstances, hit_points, weapon_text
from affray.cli.output import Rows
from affray.cli.play.terminal import Terminal
from affray.engine.abilities.carrying import uses_left
from affray.engine.state import Combatant, State
from affray.engine.telling.words import (
    listed,
    number,
    plain,
    square,
    stat_name,
)
from affray.events.consequences import Square
from affray.events.orders import Orders
from affray.events.text import inert
from affray.replays.story.maps import draw_map
from affray.replays.story.standing_orders import standing_orders
from affray.replays.story.words import Cast

_COLOURS = ("bold blue", "bold red", "bold green", "bold yellow")
_MOST_ROWS = 16
_MOST_COLUMNS = 20


def show_sheet(terminal: Terminal, state: State, who: Combatant) -> None:
    terminal.say(f"{Cast(state)(who.id)}, of {who.side}", "bold")
    if who.hidden:
        facts = [hit_points(who), f"at {square(who.at)}", *circumstances(who)]
        terminal.hang("  ", ", ".join(dict.fromkeys(facts)))
        terminal.hang("  In hand: ", who.weapon.name)
        return
    stats = (f"{stat_name(stat)} {number(value)}" for stat, value in who.stats.items())
    facts = [hit_points(who), f"at {square(who.at)}", f"speed {who.speed} ft", *stats]
    facts += [f"morale {who.morale}"] * bool(who.morale)
    terminal.hang("  ", ", ".join([*facts, *map(plain, who.tags), *circumstances(who)]))
    carried = [one for slot, one in enumerate(who.weapons) if slot not in (who.slot, *who.dropped)]
    others = [weapon_text(weapon, who) for weapon in carried]
    others += [
        plain(item) + f" ×{count}" * (count > 1) for item, count in Counter(who.items).items()
    ]
    carries = f"; carries {listed(others)}" if others else ""
    terminal.hang("  In hand: ", f"{weapon_text(who.weapon, who)}{carries}")
    if who.saves:
        terminal.hang("  Saves: ", ", ".join(f"{plain(kind)} {n}" for kind, n in who.saves.items()))
    for name in who.abilities:
        ability = state.rules.abilities[name]
        left = "" if (uses := uses_left(who, name, ability)) is None else f" ×{uses}"
        terminal.hang(f"  {plain(name)}{left}  ", ability.about, "dim")
    if who.orders and who.orders != Orders():
        terminal.hang("  Orders: ", standing_orders(who.orders, Cast(state)))


def show_ground(terminal: Terminal, state: State) -> None:
    """The map, or else a letter for each square that someone stands on. North is up."""
    if state.map:
        Rows().block(draw_map(state), margin="  ")
        return
    crowds: dict[Square, list[Combatant]] = defaultdict(list)
    for who in state.combatants.values():
        if who.stands:
            crowds[who.at].append(who)
    if not 0 < len(crowds) <= len(ascii_uppercase):
        return
    sides, name = list(dict.fromkeys(who.side for who in state.combatants.values())), Cast(state)
    marks, legend = {}, []
    for letter, (at, crowd) in zip(ascii_uppercase, crowds.items(), strict=False):
        marks[at] = Text(letter, _COLOURS[sides.index(crowd[0].side) % len(_COLOURS)])
        names = [name(who.id) for who in crowd[: 4 if len(crowd) == 4 else 3]]
        more = [f"{len(crowd) - 3} more"] if len(crowd) > 4 else []
        legend.append(Text.assemble(marks[at], inert(f" {square(at)} {listed([*names, *more])}")))
    rows = list(_grid(marks))
    width = max((row.cell_len for row in rows), default=0)
    for row, entry in zip_longest(rows, legend, fillvalue=Text()):
        line = Text.assemble(row, " " * (width - row.cell_len + 4), entry)
        line.rstrip()
        terminal.say(line)


def _grid(marks: dict[Square, Text]) -> Iterator[Text]:
    xs, ys = (range(min(values), max(values) + 1) for values in zip(*marks, strict=True))
    if len(xs) > _MOST_COLUMNS or len(ys) > _MOST_ROWS:
        return
    margin = max(len(str(y)) for y in ys) + 2
    cell = max(len(str(x)) for x in xs) + 1
    for y in reversed(ys):
        row = Text.assemble((f"{y:>{margin}} ", "dim"))
        for x in xs:
            row += Text.assemble(" " * (cell - 1), marks.get((x, y), ("·", "dim")))
        yield row
    yield Text.assemble((" " * (margin + 1) + "".join(f"{x:>{cell}}" for x in xs), "dim"))
