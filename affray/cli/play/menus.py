"""A declaration's numbered menu, built from what the ruleset and the abilities describe."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from affray.cli.combatants import circumstances, hit_points, weapon_text
from affray.cli.play.declaring import enemies_of
from affray.cli.play.terminal import Terminal
from affray.cli.play.vocabulary import OwnOption, Part, own_options, usable_by
from affray.cli.play.words import MOST_LISTED
from affray.engine.commands.requests import Menu, Usable, is_legal
from affray.engine.ground import SQUARE, clear_line, distance
from affray.engine.round.actions import actions_in
from affray.engine.state import State
from affray.engine.telling.words import afflicted, listed, plain, square, worded
from affray.events.commands import Declaration
from affray.events.consequences import TurnAsked
from affray.replays.story.words import Cast

_ASKS_MORE = ("move", "other", "open", "shut")
_BRIEF = 16  # a first sentence that is no longer, such as a cost, is shown every time


class _Entry(NamedTuple):
    label: str
    part: Part
    is_offered: bool
    about: str = ""


def numbered(state: State, menu: Menu) -> list[Part]:
    """What each number stands for.

    What is not on offer now is not shown but keeps its number, so that the others keep theirs.
    """
    return [entry.part for entries in _sections(state, menu).values() for entry in entries]


def title_of(state: State, actor: str) -> str:
    """Its name or, on its own turn, such as "Ayla's turn" or "Ayla's move"."""
    name, asked = Cast(state)(actor), state.asked
    return f"{name}'s {plain(asked.purpose) or 'turn'}" if isinstance(asked, TurnAsked) else name


def _is_allowed(state: State, action: str) -> bool:
    """A turn may be limited to some actions."""
    asked = state.asked
    return not (isinstance(asked, TurnAsked) and asked.actions) or action in asked.actions


def show_menu(terminal: Terminal, state: State, menu: Menu, in_full: bool = False) -> None:
    """An entry has its line of help the first time that it is offered, or `in_full`."""
    actor = state.combatants[menu.actor]
    facts = [hit_points(actor), f"at {square(actor.at)}"]
    facts += [weapon_text(actor.weapon, actor), *circumstances(actor)]
    terminal.say()
    terminal.say(f"{title_of(state, actor.id)}: {', '.join(facts)}", "bold")
    numbers = count(1)
    for heading, entries in _sections(state, menu).items():
        offered = [(n, one) for one, n in zip(entries, numbers, strict=False) if one.is_offered]
        new = [
            (n, one.label, one.about)
            for n, one in offered
            if one.about and (terminal.is_new(f"{one.part} {one.about}") or in_full)
        ]
        described = {n for n, *_ in new}
        if known := [(n, _briefly(one)) for n, one in offered if n not in described]:
            terminal.offer(known, heading)
        if new:
            terminal.describe(new, " " if known else heading)
        if heading == "Attack":
            if "attack" in menu.actions and (more := len(menu.targets) - len(offered)):
                terminal.note(f"and {more:,} more, by name")
            if min(menu.max_targets, len(menu.in_reach)) > 1:
                terminal.note(f"Up to {menu.max_targets}. {menu.help.get('targets', '')}")


def _briefly(entry: _Entry) -> str:
    first = entry.about.partition(". ")[0].removesuffix(".")
    if not 0 < len(first) <= _BRIEF:
        return entry.label
    return f"{entry.label} ({first[0].lower()}{first[1:]})"


def _sections(state: State, menu: Menu) -> dict[str, list[_Entry]]:
    actor, weapons = state.combatants[menu.actor], []
    for one in actor.weapons if len(actor.weapons) > 1 else ():
        is_offered = one.name in menu.weapons and one.name != menu.weapon
        weapons.append(_Entry(weapon_text(one, actor), Part("weapon", one.name), is_offered))
    sections = {"Attack": [*_targets(state, menu)], "Or": [*_actions(state, menu)]}
    sections["Weapon"] = weapons
    for option in own_options(state, actor).values():
        heading, entries = _option(state, menu, option)
        sections.setdefault(heading, []).extend(entries)
    sections.setdefault("Also", []).extend(_common_options(state, menu))
    sections.setdefault("Use", []).extend(_abilities(state, menu))  # last, as items come and go
    return sections


def _targets(state: State, menu: Menu) -> Iterator[_Entry]:
    actor, name = state.combatants[menu.actor], Cast(state)
    enemies = [who for who in state.combatants.values() if who.side != actor.side]
    if len(enemies) > MOST_LISTED:
        enemies = enemies_of(state, actor)[:MOST_LISTED]
    for enemy in enemies:
        health = dict.fromkeys([hit_points(enemy, with_most=False), *["down"] * (not enemy.stands)])
        facts = [*health, *map(afflicted, sorted(enemy.conditions))]
        if enemy.id not in menu.in_reach:
            facts.append(f"{distance(actor.at, enemy.at)} ft off")
            facts += ["no clear line"] * (not clear_line(state, actor.at, enemy.at))
        label = f"{name(enemy.id)} ({', '.join(facts)})"
        yield _Entry(
            label, Part("targets", enemy.id), enemy.in_fight and _is_allowed(state, "attack")
        )


def _actions(state: State, menu: Menu) -> Iterator[_Entry]:
    has_dropped = bool(state.combatants[menu.actor].dropped)
    for action in actions_in(state):
        if action not in ("attack", "use"):  # which have sections of their own
            label = plain(action) + "…" * (action in _ASKS_MORE)
            is_offered = action in menu.actions and (action != "recover" or has_dropped)
            yield _Entry(label, Part("action", action), is_offered, menu.help.get(action, ""))


def _abilities(state: State, menu: Menu) -> Iterator[_Entry]:
    for name in usable_by(state, state.combatants[menu.actor]):
        if usable := menu.abilities.get(name):
            left = "" if usable.uses is None else f" ×{usable.uses}"
            about = " ".join(filter(None, (usable.about, _aiming(usable))))
            yield _Entry(plain(name) + left, Part("ability", name), "use" in menu.actions, about)
        else:
            yield _Entry(name, Part("ability", name), False)


def _aiming(usable: Usable) -> str:
    is_far = usable.range > SQUARE and not (usable.area and usable.area.length)
    facts = [f"Range {usable.range} ft."] * is_far
    return " ".join(facts + [f"Up to {usable.max_targets} targets."] * (usable.max_targets > 1))


def _option(state: State, menu: Menu, option: OwnOption) -> tuple[str, list[_Entry]]:
    """One whose every value has a line of its own, and not just an effect's, gets a section."""
    name, values, legal = option.name, option.values, menu.options.get(option.name, ())
    help_for = state.rules.help_for
    if values[1:] and all(help_for(name, one) not in ("", help_for("", one)) for one in values):
        return plain(name).capitalize(), [
            _Entry(worded(value), Part(name, value), value in legal, help_for(name, value))
            for value in values
        ]
    about = " ".join(filter(None, (menu.help.get(name, ""), _limits(menu, name))))
    if not values and option.is_flag:  # which its ruleset only names
        trials = (Declaration(targets=menu.targets[:1]), Declaration())
        fits = any(is_legal(state, menu.actor, one.having(**{name: True})) for one in trials)
        about = state.rules.declares[name].about
        return "Also", [_Entry(plain(name), Part(name, True), fits, about)]
    if len(values) > 1 and not option.is_flag:
        return "Also", [_Entry(f"{plain(name)}…", Part(name), bool(legal), about)]
    return "Also", [
        _Entry(
            plain(name) if value is True else f"{plain(name)} {worded(value)}",
            Part(name, value),
            any(value == one and type(value) is type(one) for one in legal),
            "" if index else " ".join(filter(None, (about, menu.help.get(f"{name}.{value}")))),
        )
        for index, value in enumerate(values)
    ]


def _limits(menu: Menu, name: str) -> str:
    if leader := menu.follows.get(name):
        return f"With {listed(map(plain, [*menu.goes_with[name], leader]), 'or')}."
    clashes = ["several targets" if one == "targets" else one for one in menu.clashes.get(name, ())]
    return f"Not with {listed(map(plain, clashes), 'or')}." if clashes else ""


def _common_options(state: State, menu: Menu) -> Iterator[_Entry]:
    if any("snatch" in values for values in menu.options.values()):
        has_loot = any(state.combatants[enemy].items for enemy in menu.targets)
        yield _Entry("item…", Part("item"), has_loot, "What a snatch is to take.")
    may_walk = state.rules.walking and menu.max_steps and len(menu.in_reach) < len(menu.targets)
    may_walk = may_walk and (_is_allowed(state, "attack") or _is_allowed(state, "use"))
    yield _Entry("stay", Part("stay", True), bool(may_walk), "Act from here, and take no step.")
    has_area = "use" in menu.actions and any(one.area for one in menu.abilities.values())
    about = "Keep the ability back if its area would catch an ally."
    yield _Entry("careful", Part("careful", True), has_area, about)
