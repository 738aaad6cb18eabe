"""What a fight is waiting for, in enough detail to build a menu from."""

from collections.abc import Sequence
from typing import Any, Literal, overload

from msgspec import Struct
from msgspec.structs import replace

from affray.engine.abilities.aiming import fits, range_of, whom_of
from affray.engine.abilities.carrying import uses_in_all
from affray.engine.abilities.changes import usable
from affray.engine.commands.declarations import able, check_declaration, weapon_for
from affray.engine.ground import Goal, doors_near, pace
from affray.engine.kit.ruleset import ruleset_of
from affray.engine.round.actions import ACTIONS, actions_in
from affray.engine.state import Combatant, State
from affray.events.abilities import Area
from affray.events.commands import (
    Choose,
    Command,
    Declaration,
    Declare,
    Forfeit,
    Proceed,
    Roll,
    Rule,
    Salt,
)
from affray.events.consequences import (
    ChoiceAsked,
    DeclarationsAsked,
    RollAsked,
    RulingAsked,
    SaltsAsked,
    Square,
    TurnAsked,
)
from affray.events.errors import Refused
from affray.events.sheets import Weapon

Kind = Literal["declare", "seal", "open", "choose", "roll", "rule", "proceed", "salt"]


class Usable(Struct, frozen=True):
    """An ability that can be used now. `uses` are those left, or None if they are not counted.

    It takes up to `max_targets` of `targets`. With an `area` it takes one, or else a square. With a
    `range` of 0 it takes neither. One that `teleports` so many feet also takes a square. One that
    `repeats` may name a target more than once.
    """

    about: str
    uses: int | None
    range: int
    area: Area | None
    targets: tuple[str, ...]
    max_targets: int
    teleports: int = 0
    repeats: bool = False


class Menu(Struct, frozen=True):
    """What `actor` may declare with `weapon` in hand.

    `targets` are its enemies, and `in_reach` those in reach or range without a step. `options` has
    each option's legal values, and `goes_with` the actions that it may join. `follows` names an
    option beside which it may join any, and `clashes` those that it never goes with, where
    "targets" is more than one. `help` has a line for each action, option and "option.value".
    `lists` are the options that take a list, and `fields` those that a declaration has outside its
    `options`. `needs` says which of a ruleset's own actions must have "targets", or "to".
    On a map, `doors` has the nearest for each of the actions `open` and `shut`.
    """

    actor: str
    weapon: str
    weapons: tuple[str, ...]
    actions: tuple[str, ...]
    targets: tuple[str, ...]
    in_reach: tuple[str, ...]
    max_targets: int
    max_steps: int
    options: dict[str, tuple[Any, ...]]
    goes_with: dict[str, tuple[str, ...]]
    follows: dict[str, str] = {}
    clashes: dict[str, tuple[str, ...]] = {}
    help: dict[str, str] = {}
    abilities: dict[str, Usable] = {}
    lists: tuple[str, ...] = ()
    fields: tuple[str, ...] = ()
    needs: dict[str, str] = {}
    doors: dict[str, tuple[Square, ...]] = {}


class Request(Struct, frozen=True, dict=True, omit_defaults=True):
    """One thing that the fight waits for. Give `id` back as `request=`, to refuse a stale answer.

    A choice has `options` and a `default`, a roll has `dice`, and a ruling the player's `note`.
    A declaration on its own turn may have a `purpose`, and be limited to the actions in `options`.
    A roll or choice may be for an `ability`, and a choice about an `amount` of damage.
    """

    id: int
    kind: Kind
    actor: str
    purpose: str = ""
    against: str = ""
    options: tuple[str, ...] = ()
    default: str = ""
    dice: str = ""
    note: str = ""
    ability: str = ""
    amount: int = 0

    @property
    def menu(self) -> Menu:
        """What a declaration can hold. It is built on demand, so ask before the fight moves on."""
        state = self.__dict__.get("state")
        if self.kind not in ("declare", "seal"):
            raise Refused("not_asked", f"a request to {self.kind} has no menu")
        if state is None:
            message = "this request is a copy, as in a host's view, and has no fight to ask"
            raise Refused("not_asked", f"{message}; call `host.menu(fight, who, actor)`")
        if state.request != self.id:
            raise Refused("stale", "the fight has moved on since this request")
        return menu_for(state, self.actor)


class Pending(Sequence[Request]):
    """The requests of one moment. Each is made when read, so a large fight pays for few."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._first = first_request(state)
        self._actors = tuple(state.awaited) or ((self._first.actor,) if self._first else ())

    def __len__(self) -> int:
        return len(self._actors)

    @overload
    def __getitem__(self, index: int) -> Request: ...
    @overload
    def __getitem__(self, index: slice) -> list[Request]: ...
    def __getitem__(self, index: int | slice) -> Request | list[Request]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        actor = self._actors[index]
        assert self._first
        request = replace(self._first, actor=actor)
        request.__dict__["state"] = self._state
        return request

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self))


def first_request(state: State) -> Request | None:
    match state.asked:
        case DeclarationsAsked(request, stage):
            actor = next(iter(state.awaited), "")
            return Request(request, stage if actor else "proceed", actor)
        case TurnAsked(request, actor, purpose, actions):
            return Request(request, "declare", actor, purpose, options=actions)
        case ChoiceAsked(request, actor, purpose, against, options, default, _, ability, amount):
            asked = Request(request, "choose", actor, purpose, against, options, default)
            return replace(asked, ability=ability, amount=amount) if ability else asked
        case RollAsked(request, actor, purpose, against, dice, ability):
            return Request(request, "roll", actor, purpose, against, dice=dice, ability=ability)
        case RulingAsked(request, actor, note):
            return Request(request, "rule", actor, note=note)
        case SaltsAsked(request, seats):
            return Request(request, "salt", "", options=seats)
    return None


def default_for(state: State, request: Request) -> Command | None:
    """What is taken when time runs out (C8). Real dice have no default, unless there is a seed."""
    match request.kind:
        case "declare":
            return Declare(request.actor, by="default")
        case "seal" | "open":
            return Forfeit(request.actor, by="default")
        case "choose":
            return Choose(request.actor, request.default, by="default")
        case "roll":
            return Roll(request.actor, by="default") if "seed" in state.start.dice else None
        case "rule":
            return Rule(request.actor, by="default")
        case "salt":
            return Salt(by="default")
    return Proceed(by="default")


def is_legal(state: State, who: str, declaration: Declaration) -> bool:
    """Whether a player could declare this."""
    try:
        check_declaration(state, who, declaration, "seat")
    except Refused:
        return False
    return True


def menu_for(state: State, who: str, weapon_name: str = "") -> Menu:
    """A menu found by trying the one check, so that it cannot disagree with it."""
    actor, rules = able(state, who), ruleset_of(state)
    weapon = weapon_for(actor, weapon_name)
    everyone = [state.combatants[name] for name in state.ids]
    enemies = [other for other in everyone if other.in_fight and other.side != actor.side]
    targets = tuple(enemy.id for enemy in enemies)
    abilities = _usable(state, actor, weapon)
    doors = doors_near(state, actor.at)
    trials = _trials(state, actor, Declaration(weapon=weapon_name), targets, abilities, doors)
    options, goes_with, follows = _options(state, actor, trials)
    lines = actions_in(state) | {
        word: line for word, line in rules.help.items() if word not in rules.stats
    }
    help_ = {word: lines[word] for word in (*trials, "targets") if word in lines}
    for name, values in options.items():
        help_[name] = rules.declares[name].about
        help_ |= {f"{name}.{value}": rules.help_for(name, value) for value in values}
    held = [one.name for slot, one in enumerate(actor.weapons) if slot not in actor.dropped]
    span = weapon.range or weapon.reach
    return Menu(
        actor=who,
        weapon=weapon.name,
        weapons=tuple(dict.fromkeys(held)) or (weapon.name,),
        actions=tuple(trials),
        targets=targets,
        in_reach=tuple(one.id for one in enemies if Goal(one, span).is_reached(state, actor.at)),
        max_targets=rules.most_targets(weapon),
        max_steps=pace(actor),
        options=options,
        goes_with=goes_with,
        follows=follows,
        clashes=_clashes(state, options),
        help={word: line for word, line in help_.items() if line},
        abilities=abilities,
        lists=tuple(
            name
            for name, values in rules.offers(actor).items()
            if name in options and isinstance(values[0], tuple)
        ),
        fields=tuple(name for name in options if name in Declaration.__struct_fields__),
        needs={
            action: "targets" if trial.targets else "to"
            for action, trial in trials.items()
            if action in rules.actions and (trial.targets or trial.to)
        },
        doors=doors,
    )


def _usable(state: State, actor: Combatant, weapon: Weapon) -> dict[str, Usable]:
    found = {}
    for name, ability in usable(state, actor, weapon):
        uses, feet = uses_in_all(state, actor, name, ability), range_of(ability)
        marks = [state.combatants[one] for one in (state.ids if feet else ())]
        targets = [
            who for who in marks if fits(ability, actor, who) and (who.in_fight or not ability.area)
        ]
        if whom_of(ability) == "anyone":  # enemies first
            targets.sort(key=lambda who: who.side == actor.side)
        ids = tuple(who.id for who in targets)
        found[name] = Usable(
            ability.about, uses, feet, ability.area, ids, ability.targets if feet else 0,
            ability.teleports, ability.repeats,
        )  # fmt: skip
    return found


def _trials(
    state: State,
    actor: Combatant,
    plain: Declaration,
    targets: tuple[str, ...],
    abilities: dict[str, Usable],
    doors: dict[str, tuple[Square, ...]],
) -> dict[str, Declaration]:
    """A legal declaration of each action that has one."""
    parts: dict[str, list[dict[str, Any]]] = {
        **{action: [{}] for action in ACTIONS},
        "attack": [{"targets": targets[:1]}],
        "move": [{"to": actor.at}],
        "use": [
            {"ability": name, "targets": one.targets[:1], "to": actor.at if one.teleports else None}
            for name, one in abilities.items()
        ],
        **{action: [{"to": squares[0]}] for action, squares in doors.items()},
        **{own: [{}, {"targets": targets[:1]}, {"to": actor.at}] for own in state.rules.actions},
    }
    trials: dict[str, Declaration] = {}
    for action, ways in parts.items():
        for way in ways:
            if is_legal(state, actor.id, trial := replace(plain, action=action, **way)):
                trials.setdefault(action, trial)
    return trials


def _options(
    state: State, actor: Combatant, trials: dict[str, Declaration]
) -> tuple[dict[str, tuple[Any, ...]], dict[str, tuple[str, ...]], dict[str, str]]:
    """The legal values of each option, the actions that it goes with, and what it follows."""

    def legal_with(**option: Any) -> list[str]:
        return [a for a, one in trials.items() if is_legal(state, actor.id, one.having(**option))]

    rules, options, goes_with = ruleset_of(state), {}, {}
    for name, values in rules.offers(actor).items():
        fitting = [(value, legal_with(**{name: value})) for value in values]
        if legal := [value for value, actions in fitting if actions]:
            # An option that takes a list offers its entries.
            options[name] = tuple(v[0] if isinstance(v, tuple) else v for v in legal)
            goes_with[name] = tuple(dict.fromkeys(a for _, actions in fitting for a in actions))
    leaders = {name: rules.declares[name].follows for name in options}
    return options, goes_with, {name: first for name, first in leaders.items() if first in options}


def _clashes(state: State, options: dict[str, tuple[Any, ...]]) -> dict[str, tuple[str, ...]]:
    """The options that each never goes with. A clash is listed under both."""
    clashes: dict[str, tuple[str, ...]] = {}
    for name in options:
        for other in state.rules.declares[name].clashes:
            if other in options or other == "targets":
                clashes[name] = tuple(dict.fromkeys((*clashes.get(name, ()), other)))
                clashes[other] = tuple(dict.fromkeys((*clashes.get(other, ()), name)))
    return clashes
