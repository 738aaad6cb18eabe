"""What a fight is waiting for, in enough detail to build a menu from."""

from collections.abc import Sequence
from typing import Any, Literal, overload

from msgspec import Struct
from msgspec.structs import replace

from affray.engine.declarations import ACTIONS, able, check_declaration, weapon_for
from affray.engine.ground import distance, pace
from affray.engine.state import State
from affray.events.commands import (
    Choose,
    Command,
    Declaration,
    Declare,
    Forfeit,
    Proceed,
    Roll,
    Rule,
)
from affray.events.consequences import ChoiceAsked, DeclarationsAsked, RollAsked, RulingAsked
from affray.events.errors import Refused

Kind = Literal["declare", "seal", "open", "choose", "roll", "rule", "proceed"]


class Menu(Struct, frozen=True):
    """What `actor` may declare with `weapon` in hand.

    `targets` are its enemies, and `in_reach` those in reach or range without a step. `options` has
    each option's legal values, and `goes_with` the actions that it may join. Options are taken one
    at a time: `Fight.check` says whether several go together.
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


class Request(Struct, frozen=True, dict=True, omit_defaults=True):
    """One thing that the fight waits for. Give `id` back as `request=`, to refuse a stale answer.

    A choice has `options` and a `default`, a roll has `dice`, and a ruling the player's `note`.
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
        case ChoiceAsked(request, actor, purpose, against, options, default):
            return Request(request, "choose", actor, purpose, against, options, default)
        case RollAsked(request, actor, purpose, against, dice):
            return Request(request, "roll", actor, purpose, against, dice=dice)
        case RulingAsked(request, actor, note):
            return Request(request, "rule", actor, note=note)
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
    actor = able(state, who)
    weapon = weapon_for(actor, weapon_name)
    everyone = [state.combatants[name] for name in state.ids]
    enemies = [other for other in everyone if other.stands and other.side != actor.side]
    targets = tuple(enemy.id for enemy in enemies)
    trials = {action: Declaration(action, weapon=weapon_name) for action in ACTIONS}
    trials["attack"] = replace(trials["attack"], targets=targets[:1])
    trials["move"] = replace(trials["move"], to=actor.at)
    actions = tuple(action for action in ACTIONS if is_legal(state, who, trials[action]))

    options, goes_with = {}, {}
    for option, values in state.rules.offers(actor).items():
        fits = [
            (
                value,
                [a for a in actions if is_legal(state, who, replace(trials[a], **{option: value}))],
            )
            for value in values
        ]
        if legal := [value for value, fitting in fits if fitting]:
            # An option that takes a list offers its entries.
            options[option] = tuple(v[0] if isinstance(v, tuple) else v for v in legal)
            goes_with[option] = tuple(dict.fromkeys(a for _, fitting in fits for a in fitting))
    held = [one.name for slot, one in enumerate(actor.weapons) if slot not in actor.dropped]
    span = weapon.range or weapon.reach
    return Menu(
        actor=who,
        weapon=weapon.name,
        weapons=tuple(dict.fromkeys(held)) or (weapon.name,),
        actions=actions,
        targets=targets,
        in_reach=tuple(enemy.id for enemy in enemies if distance(actor.at, enemy.at) <= span),
        max_targets=state.rules.most_targets(weapon),
        max_steps=pace(actor),
        options=options,
        goes_with=goes_with,
    )
