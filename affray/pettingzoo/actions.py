"""An agent's numbered actions. A number means the same at every step of every episode."""

from collections.abc import Hashable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from affray.engine.abilities.aiming import range_of
from affray.engine.abilities.carrying import carried
from affray.engine.commands.declarations import given_options
from affray.engine.commands.listing import declarations_for
from affray.engine.ground import DIRECTIONS, DOOR_ACTIONS, SQUARE, distance, toward
from affray.engine.kit.claims import claims_of, overridden
from affray.engine.kit.ruleset import ruleset_of
from affray.engine.odds.openings import state_key
from affray.engine.round.actions import action_of
from affray.engine.state import UNARMED, Combatant, State
from affray.events.codec import encode
from affray.events.commands import Declaration
from affray.events.consequences import ChoiceAsked, Square

MOST_ANSWERS = 16
_MOST_KNOWN = 4096


class Legal(Struct, frozen=True):
    """What an agent may do now. It may have been worked out for a position `shift` away."""

    by_number: Mapping[int, Declaration | str]  # a declaration, or the answer to a choice
    mask: np.ndarray
    answers: tuple[str, ...] = ()
    shift: Square = (0, 0)

    def answer(self, number: int) -> Declaration | str | None:
        found = self.by_number.get(number)
        if isinstance(found, Declaration) and found.to:
            return replace(found, to=(found.to[0] + self.shift[0], found.to[1] + self.shift[1]))
        return found


class Action(NamedTuple):
    """`using` is a weapon or an ability. `aim` is a row, a direction, or how many targets."""

    verb: str
    using: str = ""
    aim: str = ""
    option: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, self))


class Actions:
    """All that `actor` might come to do with what it starts with. Number 0 is to hold."""

    def __init__(self, state: State, actor: Combatant, rows: int) -> None:
        self._actor = actor.id
        self._rows = [f"row {row}" for row in range(rows)]
        self.listed = list(dict.fromkeys(self._possible(state, actor)))
        self._numbers: dict[tuple[str, ...], int] = {one: n for n, one in enumerate(self.listed)}
        self._first_answer = len(self.listed) - MOST_ANSWERS
        self._known: dict[Hashable, tuple[Square, Legal]] = {}  # by position
        self._words: dict[bytes, tuple[str, str]] = {}
        self.idle = self._allowing({})

    def _possible(self, state: State, actor: Combatant) -> Iterator[Action]:
        rules = ruleset_of(state)
        offers = rules.offers(actor)
        for plain in self._plain(state, actor):
            yield plain
            for name, values in offers.items():
                if plain.verb in (rules.declares[name].actions or (plain.verb,)):
                    options = (_option(name, value) for value in values if value)
                    yield from (plain._replace(option=option) for option in options)
        yield from (Action("answer", aim=str(place)) for place in range(MOST_ANSWERS))

    def _plain(self, state: State, actor: Combatant) -> Iterator[Action]:
        rows, others = self._rows, self._rows[1:]
        yield from map(Action, ("hold", "retreat", "recover"))
        for weapon in (*actor.weapons, UNARMED):
            most = min(state.rules.most_targets(weapon), len(others))
            aims = [*others, *(f"{count} targets" for count in range(2, most + 1))]
            yield from (Action("attack", weapon.name, aim) for aim in aims)
            for name, ability in carried(state, actor, "used", weapon):
                aims = [*rows, *["several"] * (ability.targets > 1)] if range_of(ability) else [""]
                yield from (Action("use", name, aim) for aim in aims)
        yield from (Action("move", aim=aim) for aim in (*DIRECTIONS, *others))
        for verb in DOOR_ACTIONS if state.map else ():
            yield from (Action(verb, aim=way) for way in DIRECTIONS)
        for verb in state.rules.actions:
            yield from (Action(verb, aim=aim) for aim in ("", *rows))

    def legal(self, seen: State, rows: Mapping[str, int], position: Hashable) -> Legal:
        """For one who is being asked. `rows` says where each combatant is in its observation."""
        if isinstance(seen.asked, ChoiceAsked):
            answers = seen.asked.options[:MOST_ANSWERS]
            return self._allowing(dict(enumerate(answers, self._first_answer)), answers)
        actor = seen.combatants[self._actor]
        if not (known := self._known.get(position)):
            known = actor.at, self._allowing(self._declarations(seen, actor, rows))
            if len(self._known) == _MOST_KNOWN:
                self._known.clear()
            if position:
                self._known[position] = known
        (x, y), legal = known
        return Legal(legal.by_number, legal.mask, (), (actor.at[0] - x, actor.at[1] - y))

    def _allowing(
        self, by_number: Mapping[int, Declaration | str], answers: tuple[str, ...] = ()
    ) -> Legal:
        mask = bytearray(len(self.listed))
        for number in by_number or (0,):
            mask[number] = 1
        return Legal(by_number, np.frombuffer(mask, np.int8), answers)

    def _declarations(
        self, seen: State, actor: Combatant, rows: Mapping[str, int]
    ) -> dict[int, Declaration]:
        numbers, legal = self._numbers, dict[int, Declaration]()
        for one in declarations_for(seen, actor.id):
            verb, option = self._words_for(one)
            using = one.weapon or actor.weapon.name if verb == "attack" else one.ability
            for aim in self._aims(seen, actor, one, rows):
                if (number := numbers.get((verb, using, aim, option))) is not None:
                    legal.setdefault(number, one)
        return legal

    def _words_for(self, declaration: Declaration) -> tuple[str, str]:
        key = encode(declaration)  # as structs, defend=True and defend=1 are equal
        if key not in self._words:
            options = (
                _option(name, declaration.option(name)) for name in given_options(declaration)
            )
            self._words[key] = action_of(declaration), " ".join(options)
        return self._words[key]

    def _aims(
        self, seen: State, actor: Combatant, one: Declaration, rows: Mapping[str, int]
    ) -> list[str]:
        if to := one.to:  # a move goes up to all who stand beside its square
            near = (who for who in rows if distance(to, seen.combatants[who].at) <= SQUARE)
            return [toward(actor.at, to), *(self._rows[rows[who]] for who in near)]
        if len(one.targets) > 1:
            return ["several" if one.ability else f"{len(one.targets)} targets"]
        if not one.targets:
            return [""]
        return [self._rows[rows[one.targets[0]]]] if one.targets[0] in rows else []


def position_of(seen: State) -> Hashable:
    """What settles the legal declarations, by the ruleset's claims; or None if anything might."""
    rules = seen.rules
    if seen.phase != "declare" or rules.abilities or {"check", "offers"} & overridden(type(rules)):
        return None
    claims = claims_of(rules)
    if not (claims.hp_only_fells and claims.rounds_are_alike):
        return None
    may_sweep = len(seen.combatants) > 2  # which takes the weakest
    anywhere = claims.squares_are_alike and not seen.map
    return state_key(seen, claims, with_hp=may_sweep, anywhere=anywhere, with_ages=False)


def _option(name: str, value: object) -> str:
    """As `--declare` takes it, such as "defend=true" or "goals=close"."""
    return f"{name}={encode(value).decode().strip('[]').replace(chr(34), '')}"
