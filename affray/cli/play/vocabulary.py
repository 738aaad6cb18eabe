"""The words of a declaration: those that all rulesets share, and those that this one describes."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import msgspec

from affray.cli.play.words import ids_by_name, table_of
from affray.engine.abilities.carrying import carried
from affray.engine.kit.ruleset import ruleset_of
from affray.engine.round.actions import actions_in
from affray.engine.state import Combatant, State
from affray.engine.telling.words import COMPASS
from affray.events.commands import Declaration

_SYNONYMS = {
    **dict.fromkeys(("sweep", "hit", "shoot"), "attack"),
    **dict.fromkeys(("wait", "pass"), "hold"),
    **dict.fromkeys(("cast", "drink", "throw", "ability"), "use"),
    "flee": "retreat",
    "close the door": "shut",
}


class Part(NamedTuple):
    """One field or option of a declaration. With no `value`, that is read from what follows."""

    field: str
    value: Any = None


def can_hold(option: str, value: object) -> bool:
    """Whether a declaration has a field of that name, and of a type that takes `value`."""
    try:
        msgspec.convert({option: value}, Declaration)
    except msgspec.ValidationError:
        return False
    return True


def spoken(values: Collection[str]) -> dict[str, str]:
    """Each value by its word. Points of the compass go by their long names too."""
    return {COMPASS[value]: value for value in values if value in COMPASS} | table_of(values)


def labels(words: Mapping[str, str]) -> dict[str, str]:
    """What a menu calls each value: the first of the `words` that `spoken` gives for it."""
    first: dict[str, str] = {}
    for word, value in words.items():
        first.setdefault(value, word)
    return first


class OwnOption(NamedTuple):
    """A ruleset's option, with the `values` that it offers to this combatant."""

    name: str
    values: tuple[Any, ...]
    takes_several: bool

    @property
    def words(self) -> dict[str, str]:
        return spoken([value for value in self.values if isinstance(value, str)])

    @property
    def is_flag(self) -> bool:
        """Whether its name is enough."""
        if self.values:
            return any(value is True for value in self.values)
        return self.name not in Declaration.__struct_fields__ or can_hold(self.name, True)

    @property
    def takes_number(self) -> bool:
        is_open = not self.values and self.name not in Declaration.__struct_fields__
        return is_open or can_hold(self.name, 2) or any(type(one) is int for one in self.values)


def own_options(state: State, actor: Combatant) -> dict[str, OwnOption]:
    offers, options = ruleset_of(state).offers(actor), {}
    for name in {**offers, **state.rules.declares}:
        offered = offers.get(name, ())
        several = can_hold(name, ["a"]) or any(isinstance(value, tuple) for value in offered)
        values = tuple(value[0] if isinstance(value, tuple) else value for value in offered)
        options[name] = OwnOption(name, values, several)
    return options


def usable_by(state: State, actor: Combatant) -> list[str]:
    """Spent or not. Items come last, since they come and go."""
    weapons = actor.weapons or (actor.weapon,)
    names = {name for weapon in weapons for name, _ in carried(state, actor, "used", weapon)}
    return sorted(names, key=lambda name: (name not in actor.abilities, name))


class Vocabulary(NamedTuple):
    """Legal now or not. Where two words are alike, the earlier table wins."""

    keywords: dict[str, Part]
    targets: dict[str, Part]
    values: dict[str, Part]
    abilities: dict[str, Part]
    weapons: dict[str, Part]
    others: dict[str, Part]  # synonyms, and abilities that it lacks, for the fight to say so


def vocabulary(state: State, actor: Combatant) -> Vocabulary:
    actions = actions_in(state)
    others = {name: Part("ability", name) for name in state.rules.abilities}
    others |= {word: Part("action", one) for word, one in _SYNONYMS.items() if one in actions}
    keywords = {field: Part(field) for field in ("weapon", "item", "note", "modifier")}
    keywords |= {flag: Part(flag, True) for flag in ("stay", "careful")}
    values: dict[str, Part] = {}
    for name, option in own_options(state, actor).items():
        is_bare = option.is_flag and not (option.takes_number or option.words)
        keywords[name] = Part(name, True if is_bare else None)
        if option.takes_several:
            keywords.setdefault(name.removesuffix("s"), keywords[name])
        if values.keys().isdisjoint(option.words):  # or a word would change sides by itself
            values |= {word: Part(name, value) for word, value in option.words.items()}
    keywords |= {action: Part("action", action) for action in actions}
    return Vocabulary(
        keywords,
        {name: Part("targets", who) for name, who in ids_by_name(state).items()},
        values,
        {name: Part("ability", name) for name in usable_by(state, actor)},
        {one.name: Part("weapon", one.name) for one in (actor.weapon, *actor.weapons)},
        others,
    )
