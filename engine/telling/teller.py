"""How a ruleset's own events, rolls and options are put in words.

A ruleset needs none of this. Its rolls, facts, causes, actions and options are told by their own
names. A `Teller` only says it better.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar

from affray.engine.state import State
from affray.engine.telling.words import Names, Remark
from affray.events.commands import Declaration, Event
from affray.events.consequences import Rolled

# Takes from a round's story the rolls, each with its line, of a roller, purpose and opponent.
TakeRolls = Callable[[str, str, str], list[tuple[int, Rolled]]]
Has = Callable[[str], bool]  # whether a player's copy has this field of an event


class Teller:
    """Each part is optional. A log that is told need not be sound, so trust no id in it.

    `phrases` has the wording of the ruleset's own words, under these keys:

    - `purpose.WORD` follows "rolls 17", and `choice.WORD` follows "may choose". Each may name
      `{other}`. `answer.WORD` follows "chooses".
    - `cause.WORD` follows "takes 3 damage from", and may name `{source}`.
    - `gait.WORD` follows a mover's name, with `{far}`, `{way}` and `{other}`, and `blocked.WORD`
      follows "cannot". `hindrance.WORD` says why something lapsed, with `{who}` and `{target}`.
    - `option.WORD` stands in brackets after an action, with its `{value}`.
    - `label.RULE.WORD` names a term in a story's sum, and `term.RULE.WORD` in an explanation's.
    """

    phrases: ClassVar[Mapping[str, str]] = {}
    published: ClassVar[Mapping[str, str]] = {}  # the titles of rules that are in print, by id
    # For its own event classes: their sentences, those for a player's copy that lacks some fields,
    # and the classes that a story tells quietly, since they are no outcome.
    sentences: ClassVar[Mapping[type[Event], Callable[[Any, Names], str]]] = {}
    partial_sentences: ClassVar[Mapping[type[Event], Callable[[Any, Has, Names], str]]] = {}
    asides: ClassVar[tuple[type[Event], ...]] = ()

    def verb(self, declared: Declaration) -> str:
        """A declaration's verb, in place of "attacks", "retreats" or the action's name."""
        return ""

    def clauses(self, declared: Declaration) -> Mapping[str, str]:
        """For each option, the words after "and" in a declaration, or "" if the verb says it."""
        return {}

    def beats(self, line: int, event: Event, take: TakeRolls, name: Names) -> Mapping[int, str]:
        """Its own event in a story, with its rolls: a text for each line, or "" to drop one."""
        return {}

    def working(self, event: Event, name: Names) -> Iterable[Remark]:
        """An event's figures, step by step, in place of its sentence in an explanation."""
        return ()

    def remarks(
        self, event: Event, state: State, causes: Sequence[Event], name: Names
    ) -> Iterable[Remark]:
        """What an event leaves unsaid: its rule in words, or what the state after it shows."""
        return ()
