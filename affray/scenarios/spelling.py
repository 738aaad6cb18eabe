"""Ids and option words as people type them, put into the fight's own spelling.

The `respell_` functions leave a word that fits nothing as it is, for the fight to refuse.
"""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple, replace

from affray.engine.abilities.occasions import same_word
from affray.engine.commands.groups import group_words
from affray.engine.commands.items import counted_item, items_in_use, respell_item
from affray.engine.kit.options import Rules
from affray.engine.kit.ruleset import ruleset_of
from affray.engine.round.actions import ACTIONS
from affray.engine.state import State
from affray.events.commands import Act, Declaration, Deeds
from affray.events.errors import BadInput, located, quoted, suggest
from affray.events.lenient import convert, loose, spelt
from affray.events.limits import MAX_LIST, Words
from affray.events.saves import book_saves, refuse_near_miss, settled_saves
from affray.events.sheets import Sheet

_USUAL_TAGS = {
    word: tag
    for tag, words in {
        "silver": "silvered silvery",
        "magic": "magical enchanted",
        "blade": "blades bladed edged",
        "fire": "fiery flaming",
        "elf": "elves elven elvish",
        "undead": "undeads un-dead",
    }.items()
    for word in words.split()
}


def referred(reference: str, names: Collection[str]) -> str:
    """The one name that `reference` matches, ignoring case and spaces, or else `reference`."""
    if not reference or reference in names:
        return reference
    wanted = loose(reference)
    fits = {name for name in names if loose(name) == wanted}
    return fits.pop() if len(fits) == 1 else reference


def known_name(reference: str, names: Collection[str], kind: str) -> str:
    """As `referred`, but one that fits nothing is an error, which calls it a `kind`."""
    if (name := referred(reference, names)) not in names:
        raise BadInput(f"there is no {kind} {quoted(reference)}{suggest(reference, names)}")
    return name


def items_from(counts: Collection[tuple[str, int]]) -> list[str]:
    """Each item as often as it is counted, which is how a sheet lists them."""
    if sum(count for _, count in counts) > MAX_LIST:
        raise BadInput(f"the limit is {MAX_LIST:,} items")
    return [item for item, count in counts for _ in range(count)]


class Speller:
    """Puts a sheet's items, tags and saves in the words that these rules look for."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules

    def sheet(self, sheet: Sheet) -> Sheet:
        known = items_in_use(self._rules, sheet.weapons) if sheet.items else set()
        names = {item: (same_word(item, known), 1) for item in set(sheet.items)}
        if self._rules.common_revision > 1:  # a scenario that pins the first plays as it did
            names = {item: counted_item(item, known) for item in names}
            with located("saves"):
                saves = sheet.saves and settled_saves(sheet.saves, self._kinds_of_save)
            weapons = tuple(replace(one, tags=self._tags(one.tags)) for one in sheet.weapons)
            sheet = replace(sheet, saves=saves, tags=self._tags(sheet.tags), weapons=weapons)
        with located("items"):
            return replace(sheet, items=tuple(items_from([names[item] for item in sheet.items])))

    def check_saves(self, roster: Sequence[Sheet]) -> None:
        """Refuse a misspelt save in an ability, unless somebody has a save of that very name."""
        had = {kind for sheet in roster for kind in sheet.saves}
        for kind in sorted(self._kinds_of_save) if self._rules.common_revision > 1 else ():
            if same_word(kind, had) not in had and not book_saves(kind):
                with located("abilities"):
                    refuse_near_miss(kind)

    def _tags(self, written: Words) -> Words:
        """`["undead, evil"]` is two, and `silvered` is `silver` unless the rules use that word."""
        tags = [tag.strip() for entry in written for tag in entry.split(",") if tag.strip()]
        for at, tag in enumerate(tags):
            if (word := loose(tag)) in _USUAL_TAGS and word not in self._words:
                tags[at] = _USUAL_TAGS[word]
        return convert([*dict.fromkeys(tags)], Words, "tags") if tags != [*written] else written

    @cached_property
    def _words(self) -> set[str]:
        parts = _parts_of((self._rules.abilities, self._rules.effects))
        return {loose(part) for part in parts if isinstance(part, str)}

    @cached_property
    def _kinds_of_save(self) -> set[str]:
        abilities = self._rules.abilities.values()
        saves = [one.save for one in abilities]
        saves += [deed.save for one in abilities for deed in one.does]
        return {save.kind for save in saves if save}


def _parts_of(value: object) -> Iterator[object]:
    """A value and, recursively, all that it holds."""
    yield value
    inner = astuple(value) if isinstance(value, Struct) else value
    inner = tuple(inner.values()) if isinstance(inner, dict) else inner
    for part in filter(None, inner) if isinstance(inner, tuple) else ():
        yield from _parts_of(part)


def respell_declaration(state: State, who: str, declaration: Declaration) -> Declaration:
    if not (actor := state.combatants.get(who)):
        return declaration
    if spelt(declaration.action, ACTIONS) == "use" and not declaration.ability:
        item = same_word(declaration.item, actor.items)
        declaration = replace(declaration, ability=item, item="")
    targets = tuple(referred(target, state.combatants) for target in declaration.targets)
    changes: dict[str, Any] = {
        "action": spelt(declaration.action, (*ACTIONS, *state.rules.actions)),
        "ability": spelt(declaration.ability, state.rules.abilities),
        "targets": targets,
        "weapon": referred(declaration.weapon, [w.name for w in (actor.weapon, *actor.weapons)]),
        "does": respell_deeds(state, declaration.does),
    }
    if declaration.item:
        items = [item for other in state.combatants.values() for item in other.items]
        changes["item"] = referred(declaration.item, items)
    options = {spelt(name, state.rules.declares): v for name, v in declaration.options.items()}
    declaration = replace(declaration, options=options)
    for option, offered in ruleset_of(state).offers(actor).items():
        given = declaration.option(option)
        if given and isinstance(given, str):
            changes[option] = spelt(given, [one for one in offered if isinstance(one, str)])
        elif given and isinstance(given, tuple):
            changes[option] = tuple(spelt(word, [one for (one,) in offered]) for word in given)
    return declaration.having(**changes)


def respell_deeds(state: State, deeds: Deeds) -> Deeds:
    return tuple(
        replace(
            deed,
            target=referred(deed.target, state.combatants),
            effect=deed.effect and spelt(deed.effect, state.rules.effect_names()),
        )
        for deed in deeds
    )


def respell_act(state: State, act: Act) -> Act:
    effects = state.rules.effect_names()
    stats = ("hp", "max_hp", "speed", *state.rules.stats, *state.rules.abilities)
    sides = {who.side for who in state.combatants.values()} if act.winner or act.add else ()
    values = act.set and {spelt(stat, stats): value for stat, value in act.set.items()}
    if values and len(values) < len(act.set or ()):
        raise BadInput("a stat is given twice; keep one", "set")
    joiner = act.add and Speller(state.rules).sheet(act.add)
    return replace(
        respell_item(state, act),
        target=_aimed_at(state, act.target),
        effect=act.effect and spelt(act.effect, effects),
        lift=act.lift and spelt(act.lift, effects),
        set=values,
        winner=act.winner and referred(act.winner, sides),
        add=joiner and replace(joiner, side=referred(joiner.side, sides)),
    )


def _aimed_at(state: State, reference: str) -> str:
    if not reference or (who := referred(reference, state.combatants)) in state.combatants:
        return reference and who
    return referred(reference, group_words(list(state.combatants.values())))
