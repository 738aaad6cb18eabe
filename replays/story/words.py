"""What a fight's combatants are called, and whose words its rules are told in."""

from collections import Counter
from collections.abc import Collection, Mapping
from functools import cache
from typing import get_args

from affray.engine.kit.options import Rules
from affray.engine.kit.registry import StandIn, find_ruleset
from affray.engine.kit.ruleset import Ruleset, ruleset_of
from affray.engine.state import State
from affray.engine.telling.teller import Teller
from affray.events.codec import AnyEvent
from affray.events.commands import Event, Start
from affray.events.consequences import Joined
from affray.events.copies import Outlined
from affray.events.lenient import loose
from affray.events.limits import MAX_ROUNDS
from affray.events.outlines import Outline
from affray.events.sheets import Sheet
from affray.replays.story.phrases import PHRASES
from affray.scenarios.spelling import referred


@cache
def owners() -> Mapping[type[Event], type[Ruleset]]:
    """For each type of event that is one ruleset's own, that ruleset."""
    kinds = (kind for kind in get_args(AnyEvent) if hasattr(kind, "told_by"))
    return {kind: find_ruleset(kind.told_by, 1) for kind in kinds}


@cache
def _bases() -> tuple[type[Ruleset], ...]:
    return tuple(dict.fromkeys(owners().values()))


@cache
def _phrases(teller: Teller) -> Mapping[str, str]:
    """Any ruleset may borrow a gait or a hindrance from those whose events the log's format has."""
    borrowed = {key: words for base in _bases() for key, words in base.teller.phrases.items()}
    return {**borrowed, **PHRASES, **teller.phrases}


def _teller_of(state: State) -> Teller:
    """A missing ruleset that has every option of one of ours was a subclass of it."""
    if isinstance(state.rules, StandIn):
        for base in _bases():
            if state.start.rules.keys() >= {*base.__struct_fields__} - {*Rules.__struct_fields__}:
                return base.teller
    return ruleset_of(state).teller


class Wording:
    """The words for one fight, or with no state for any. Call it with an id, for a name."""

    def __init__(self, state: State | None = None) -> None:
        self.rules = state.rules if state else None
        self.teller = _teller_of(state) if state else Ruleset.teller
        self.tellers = [self.teller] if state else [base.teller for base in _bases()]
        self.phrases = _phrases(self.teller)
        self._everyone = state.combatants if state else {}
        self._roster = state.start.roster if state else ()

    def __call__(self, who: str) -> str:
        if who in self._everyone:
            return _called(who, self._everyone[who].name)
        return who and next((_called(who, one.name) for one in self._roster if one.id == who), who)

    def outlasts(self, last_round: int) -> bool:
        """Whether what lasts until that round lasts as long as the fight can."""
        return last_round >= ((self.rules and self.rules.max_rounds) or MAX_ROUNDS)

    def teller_for(self, event: Event) -> Teller:
        """A ruleset's own event is told in that ruleset's words, in whatever fight it comes."""
        owner = owners().get(type(event))
        return owner.teller if owner and type(event) not in self.teller.sentences else self.teller


class Cast(Wording):
    """Here a combatant goes by its name and its id, where another has that name too.

    Where no state is at hand, give the `names` by id.
    """

    def __init__(self, state: State | None = None, names: Mapping[str, str] = {}) -> None:
        super().__init__(state)
        self._names: dict[str, str] = {}
        self._uses: Counter[str] = Counter()
        for who in self._everyone.values():
            self._enter(who.id, who.name)
        for one, name in names.items():
            self._enter(one, name)

    def follow(self, event: Event) -> None:
        """Take in whoever joins with this event."""
        if isinstance(event, Joined | Outlined):
            for who, name in names_in(event).items():
                self._enter(who, name)

    def _enter(self, who: str, name: str) -> None:
        if who in self._names:  # it joined in a round that was rewound
            self._uses[self._names[who]] -= 1
        self._names[who] = _called(who, name)
        self._uses[self._names[who]] += 1

    @property
    def ids(self) -> Collection[str]:
        return self._names.keys()

    def find(self, reference: str) -> str:
        """The id that someone means by an id or a name, or else `reference` unchanged."""
        if (who := referred(reference, self.ids)) in self.ids:
            return who
        named = [who for who, name in self._names.items() if loose(name) == loose(reference)]
        return named[0] if len(named) == 1 else reference

    def __call__(self, who: str) -> str:
        name = self._names.get(who) or super().__call__(who)
        return f"{name} ({who})" if self._uses[name] > 1 else name


def names_in(event: Event) -> dict[str, str]:
    """The name of each combatant whom an event brings in, by id."""
    match event:
        case Start():
            new: list[Sheet | Outline] = [
                *event.roster,
                *(event.copy.outlines if event.copy else ()),
            ]
        case Joined():
            new = [event.sheet]
        case Outlined(why="joined"):
            new = [event.outline]
        case _:
            return {}
    return {one.id: _called(one.id, one.name) for one in new}


def _called(who: str, name: str) -> str:
    return name if name.strip() else who
