"""What is on offer: a declaration's numbered menu, and the help."""

from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple

from affray.cli.play.declaring import Part, enemies_of
from affray.cli.play.field import plight, weapon_text
from affray.cli.play.terminal import Terminal
from affray.cli.play.words import MOST_LISTED
from affray.engine.actions import ACTIONS
from affray.engine.ground import distance
from affray.engine.requests import Menu
from affray.engine.ruleset import ruleset_of
from affray.engine.state import State
from affray.replays.story.words import Cast, signed, square

_HEADINGS = {"style": "Style", "goals": "Goal", "defense": "Defense"}
_ASKS_MORE = ("move", "other")

_EXAMPLES = {
    "greatswords": (
        ("attack orc wolf", "sweep two or more that are in reach"),
        ("attack orc defend", "or beleaguer, interpose, force, disengage ne"),
        ("attack orc maneuver grapple", "or on_critical EFFECT"),
    ),
    "steps": (
        ("attack orc heavy disarm", "a style, and any goals"),
        ("hold parry", "dodge, parry or counter goes with any action"),
    ),
}
_DECLARING = (
    ("attack orc with dagger", "switch weapons; `item NAME` is what to snatch"),
    ("attack orc modifier -2", "the GM's modifier, such as for cover"),
    ("move 3 4", "also hold, retreat and recover"),
    ("other drinks a potion", "the GM is then asked what it does"),
    ("as ayla", "declare for another, or change a declaration"),
)
_ROLLING = (("3 5", "each die's face, with nothing added"),)
_ANYWHERE = (
    ("look [WHO]", "the field, or a combatant's or side's sheets"),
    ("why LINE, why WHO", "explain a line, or a combatant's last round"),
    ("menu", "the question again"),
    ("auto", "let a bot give this one answer"),
    ("bot SIDE[=NAME]", "hand over to a bot; `human SIDE` takes it back"),
    ("concede SIDE", "give up for a side"),
    ("quit", "leave; the log is saved after every command"),
)
_GM = (
    ("gm", "the acts as a menu; `author NAME` signs them"),
    ("gm damage orc 3", "or gm heal ayla 4"),
    ("gm set ayla ac 16", "hp, max_hp, speed or any stat"),
    ("gm place ayla 3 4", "put someone on a square"),
    ("gm effect orc stun for 2", "for so many rounds; gm lift orc stun"),
    ("gm add orc-2 like orc", "another of its kind"),
    ("gm add wolf side wild hp 7", "and any stats, weapon bite d6, at 3 4"),
    ("gm remove orc", "it counts as fled"),
    ("gm note TEXT", "or, about someone: gm note orc: TEXT"),
    ("gm end SIDE", "or gm end draw"),
    ("gm rewind 2", "to the start of that round, even after the end"),
)


class _Entry(NamedTuple):
    label: str
    part: Part
    is_offered: bool


def numbered(state: State, menu: Menu) -> list[Part]:
    """What each number stands for.

    What is not on offer now is not shown but keeps its number, so that the others keep theirs.
    """
    return [entry.part for entries in _sections(state, menu).values() for entry in entries]


def show_menu(terminal: Terminal, state: State, menu: Menu) -> None:
    actor = state.combatants[menu.actor]
    facts = [f"{actor.hp}/{actor.max_hp} hp", f"at {square(actor.at)}", weapon_text(actor.weapon)]
    terminal.say()
    terminal.say(f"{Cast(state)(actor.id)}: {', '.join([*facts, *plight(actor)])}", "bold")
    numbers = count(1)
    for heading, entries in _sections(state, menu).items():
        pairs = zip(entries, numbers, strict=False)
        if offered := [(number, entry.label) for entry, number in pairs if entry.is_offered]:
            terminal.offer(offered, heading)
        if heading == "Attack" and (more := len(menu.targets) - len(offered)):
            terminal.say(f"{'':15}and {more:,} more, by name", "dim")


def _sections(state: State, menu: Menu) -> dict[str, list[_Entry]]:
    actor, actions, weapons = state.combatants[menu.actor], [], []
    for action in tuple(ACTIONS)[1:]:
        is_offered = action in menu.actions and (action != "recover" or bool(actor.dropped))
        label = action + ("…" if action in _ASKS_MORE else "")
        actions.append(_Entry(label, Part("action", action), is_offered))
    for one in actor.weapons if len(actor.weapons) > 1 else ():
        is_offered = one.name in menu.weapons and one.name != menu.weapon
        weapons.append(_Entry(weapon_text(one), Part("weapon", one.name), is_offered))
    sections = {"Attack": list(_targets(state, menu)), "Or": actions, "Weapon": weapons}
    for option, values in ruleset_of(state).offers(actor).items():
        entries = _options(state, option, values, menu.options.get(option, ()))
        sections.setdefault(_HEADINGS.get(option, "Also"), []).extend(entries)
    if any("snatch" in values for values in menu.options.values()):
        has_loot = any(state.combatants[enemy].items for enemy in menu.targets)
        sections.setdefault("Also", []).append(_Entry("item…", Part("item"), has_loot))
    return sections


def _targets(state: State, menu: Menu) -> Iterator[_Entry]:
    actor, name = state.combatants[menu.actor], Cast(state)
    enemies = [who for who in state.combatants.values() if who.side != actor.side]
    if len(enemies) > MOST_LISTED:
        enemies = enemies_of(state, actor)[:MOST_LISTED]
    for enemy in enemies:
        away = "" if enemy.id in menu.in_reach else f", {distance(actor.at, enemy.at)} ft off"
        label = f"{name(enemy.id)} ({enemy.hp} hp{away})"
        yield _Entry(label, Part("targets", enemy.id), enemy.stands)


def _options(
    state: State, option: str, values: tuple[Any, ...], legal: tuple[Any, ...]
) -> Iterator[_Entry]:
    if option not in _HEADINGS and len(values) > 1 and values[0] is not True:
        yield _Entry(f"{option}…", Part(option), bool(legal))
        return
    for listed in values:
        value = listed[0] if isinstance(listed, tuple) else listed
        if option in _HEADINGS:
            label = _priced(state, option, value)
        else:
            label = option if value is True else f"{option} {value}"
        yield _Entry(label, Part(option, value), value in legal)


def _priced(state: State, option: str, value: str) -> str:
    """A goal with its cost, and a style with what it changes."""
    if option == "goals":
        return f"{value} ({state.start.rules['goals'][value]})"
    if option == "style" and any((style := state.start.rules["styles"][value]).values()):
        return f"{value} ({signed(style['roll'])} roll, {signed(style['size'])} size)"
    return value


def show_help(terminal: Terminal, state: State) -> None:
    declaring = (
        ("1 5", "numbers from the menu, several to a line"),
        *_EXAMPLES.get(state.rules.name, ()),
        *_DECLARING,
    )
    sections = {"To declare": declaring, "To roll": _ROLLING, "At any prompt": _ANYWHERE}
    if "entered" not in state.start.dice:
        del sections["To roll"]
    sections["The GM, at any prompt. End an act with `because` and the reason."] = _GM
    for heading, rows in sections.items():
        terminal.say()
        terminal.say(heading, "bold")
        for typed, does in rows:
            terminal.say(f"  {typed:<29}{does}")
    terminal.say()
