"""A fight's state as some sides see it, for their views, menus, refusals and bots."""

from collections.abc import Collection
from copy import copy

from msgspec.structs import replace

from affray.engine.commands.declarations import given_options
from affray.engine.fold import set_zones
from affray.engine.hiding.blinds import starts_with_secrets
from affray.engine.hiding.content import TABLES, Entry, content_known, is_unseen, only
from affray.engine.hiding.disclosing import promise_of
from affray.engine.hiding.meta import without_meta
from affray.engine.hiding.standins import outline_of, stand_in
from affray.engine.kit.options import Condition, Rules
from affray.engine.round.actions import action_of
from affray.engine.state import Round, State
from affray.events.commands import Declaration, Event, Start
from affray.events.consequences import Asked, ChoiceAsked, TurnAsked
from affray.events.outlines import CopyOf

NO_SEAL = "0" * 64  # a real one could be guessed against, for what a declaration leaves out


def unseen_by(start: Start, sides: Collection[str]) -> frozenset[str]:
    """The sides that are hidden from a seat that holds these."""
    return frozenset(start.hidden).difference(sides)


def start_seen(start: Start, unseen: frozenset[str], known: set[Entry]) -> Start:
    """The first line of a copy, with nobody in it yet."""
    return Start(
        by=start.by,
        format=max(start.format, 2),
        ruleset=start.ruleset,
        revision=start.revision,
        rules=only(start.rules, known),
        roster=(),
        dice=start.dice,
        sealed=start.sealed,
        fight=start.fight,
        host_key=start.host_key,
        meta=without_meta(start).meta,
        copy=CopyOf(tuple(sorted(set(start.hidden) - unseen)), ()),
    )


def state_seen(state: State, sides: Collection[str]) -> State:
    """With a stand-in for each who is hidden. It follows `state` until that asks something new.

    It has nothing of the round so far, and nothing can be played from it.
    """
    if not (state.blind and starts_with_secrets(state.start)):
        return state
    unseen, seen = unseen_by(state.start, sides), copy(state)
    known = content_known(state, unseen, sides)
    seen.start, seen.blind = start_seen(state.start, unseen, known), ""
    tables = only({table: getattr(state.rules, table) for table in TABLES}, known, Condition())
    seen.rules = replace(state.rules, **{table: tables.get(table, {}) for table in TABLES})
    seen.combatants = {
        name: stand_in(outline_of(who), seen.rules) if is_unseen(who, unseen, sides) else who
        for name, who in state.combatants.items()
    }
    seen.rules = replace(seen.rules, zones=())
    # Those of the whole fight would tell what kinds of ability the hidden have.
    moments = (moment for one in seen.rules.abilities.values() for moment in one.when)
    seen.moments = frozenset(["always", *moments])
    set_zones(seen, {number: zone for number, zone in state.zones.items() if number > 0})
    seen.this_round = Round()
    if isinstance(asked := state.asked, ChoiceAsked) and seen.combatants[asked.actor].hidden:
        seen.asked = choice_seen(asked, state.rules)
    elif isinstance(asked, TurnAsked) and seen.combatants[asked.actor].hidden:
        seen.asked = turn_seen(asked, state.rules)
    return seen


class Sights:
    """`state_seen`, worked out once for each request of one fight."""

    def __init__(self) -> None:
        self._seen: dict[tuple[str, ...], tuple[State, Event | None, State]] = {}

    def of(self, state: State, sides: Collection[str]) -> State:
        if not state.blind:
            return state
        key, moment = tuple(sides), state.asked or state.ended
        whole, then, seen = self._seen.get(key, (None, None, None))
        if not seen or whole is not state or then is not moment:
            seen = state_seen(state, sides)
            self._seen[key] = state, moment, seen
        return seen

    def of_actor(self, state: State, actor: str) -> State:
        return self.of(state, [state.combatants[actor].side]) if actor else state


def choice_seen(asked: ChoiceAsked, rules: Rules) -> Asked | None:
    """A hidden combatant's choice as others see it. One about an ability is not shown at all."""
    if asked.ability or asked.purpose not in promise_of(rules).choices:
        return None
    return ChoiceAsked(asked.request, asked.actor, asked.purpose, asked.against, (), "", asked.rule)


def turn_seen(asked: TurnAsked, rules: Rules) -> TurnAsked:
    """A hidden combatant's turn as others see it. Its actions could depend on its figures."""
    purpose = asked.purpose if asked.purpose in promise_of(rules).choices else ""
    return replace(asked, purpose=purpose, actions=())


def declaration_seen(declared: Declaration, rules: Rules) -> Declaration:
    """A hidden combatant's declaration as others see it: with no ability or weapon named."""
    action = action_of(declared)
    seen = Declaration(
        action="" if action in ("attack", "hold") else action,
        targets=declared.targets,
        to=declared.to,
        note=declared.note if action == "other" else "",
    )
    if not (names := [one for one in given_options(declared) if one in promise_of(rules).options]):
        return seen
    given = {name: declared.option(name) for name in names}
    # A number could tell a stat, so it is shown only as true.
    return seen.having(**{k: isinstance(v, int) or v for k, v in given.items() if v})
