"""Exact odds for a scenario, a log, or a fight in play."""

import os
from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from msgspec.structs import replace

from affray.engine import odds as exact
from affray.engine.abilities.aiming import range_of
from affray.engine.commands.declarations import combatant
from affray.engine.commands.requests import is_legal
from affray.engine.fight import CoreFight
from affray.engine.ground import nearest_enemy
from affray.engine.kit.registry import find_ruleset
from affray.engine.odds.duel import duellists
from affray.engine.odds.openings import at_round_start
from affray.engine.odds.playing import Path, thrown
from affray.engine.state import HOLD, State
from affray.engine.telling.words import name_of
from affray.events.commands import Declaration, Declare
from affray.events.consequences import PhaseChanged, TurnAsked
from affray.events.errors import BadInput, Refused, located, quoted
from affray.events.lenient import convert, keyed
from affray.events.limits import Name, RoundNumber
from affray.events.log import LogSource
from affray.events.nesting import check_nesting
from affray.regression.script import Script, respelt
from affray.replays.folding import states
from affray.replays.logfiles import begins_as_log
from affray.scenarios import Scenario, ScenarioSource, ScriptedRound, load_scenario
from affray.scenarios.samples import find_scenario
from affray.scenarios.spelling import referred, respell_declaration

Declarations = Mapping[str, Declaration | Mapping[str, Any]] | None


class Position(NamedTuple):
    """The start of a round, with what the script or the log declares in it.

    `rolled` is what was rolled before its first own turn, such as initiative.
    """

    state: State
    declared: Mapping[str, Declaration]
    rolled: Path = ()


OddsSource = ScenarioSource | CoreFight | State | Position


def round_odds(
    source: OddsSource,
    actor: str | None = None,
    *,
    against: str | None = None,
    declare: Declarations = None,
    round: int | None = None,
) -> exact.RoundOdds:
    """What one round may do to `actor` and its opponent, while everyone else holds.

    Each of the two does what `declare` says, else what the script or log says, else it attacks
    the other. `declare` can bring in others too.
    """
    at = position(source, round)
    return exact.round_odds(at.state, matchup(at, actor, against, declare)[2], rolled=at.rolled)


def rank_options(
    source: OddsSource,
    actor: str | None = None,
    *,
    against: str | None = None,
    declare: Declarations = None,
    round: int | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> list[exact.Option]:
    """What `actor` could declare against its opponent's answer, the best first.

    `progress` is told how many options have been weighed, and of how many.
    """
    at = position(source, round)
    return exact.rank_options(at.state, *matchup(at, actor, against, declare), progress, at.rolled)


def duel_odds(
    source: OddsSource, *, declare: Declarations = None, round: int | None = None
) -> exact.DuelOdds:
    """How a fight of two ends, if each makes the same declaration every round."""
    at = position(source, round)
    one, other = duellists(at.state)
    return exact.duel_odds(at.state, matchup(at, one, other, declare)[2], rolled=at.rolled)


def matchup(
    at: Position, actor: str | None, against: str | None, declare: Declarations
) -> tuple[str, str, dict[str, Declaration]]:
    """The actor, its opponent, and the declarations of all who do not hold."""
    state = at.state
    check_nesting(declare)
    written = convert(declare or {}, dict[Name, Any], "declare")
    given = {_standing(state, who): fields for who, fields in written.items()}
    if len(given) < len(written):
        raise BadInput("a combatant is given twice; keep one", "declare")
    if actor is None:
        foes = None if against is None else state.combatants[_standing(state, against)].side
        actor = next(who.id for who in state.combatants.values() if who.stands and who.side != foes)
    actor = _standing(state, actor)
    side = state.combatants[actor].side
    if against is None:
        own = _read(state, actor, given[actor], "") if actor in given else at.declared.get(actor)
        rivals = [
            *(own.targets if own else ()),
            *(w for w in given if state.combatants[w].side != side),
        ]
        if not rivals and all(
            one.side == side for one in state.combatants.values() if one.in_fight
        ):
            problem = f"no enemy of {name_of(state, actor)} has entered yet; give a later round"
            raise BadInput(problem, "round")
        against = rivals[0] if rivals else nearest_enemy(state, state.combatants[actor]).id
    against = _standing(state, against)
    if state.combatants[against].side == side:
        problem = f"{name_of(state, against)} is no enemy of {name_of(state, actor)}"
        raise Refused("bad_target", f"{problem} (C10)")
    plans = {}
    for who in dict.fromkeys([actor, against, *given]):
        foe = against if state.combatants[who].side == side else actor
        if who in given:
            plans[who] = _read(state, who, given[who], foe)
        else:
            plans[who] = at.declared.get(who, Declaration(targets=(foe,)))
    return actor, against, plans


def _standing(state: State, reference: str) -> str:
    who = combatant(state, referred(convert(reference, Name), state.combatants))
    if not who.stands:
        raise Refused("cannot_act", f"{who.name} is {who.status} (C1)")
    return who.id


def _read(state: State, who: str, fields: object, foe: str) -> Declaration:
    """Fields that name no targets, and no other action, are of an attack or ability on `foe`."""
    with located(f"declare.{who}"):
        if not isinstance(fields, Declaration):
            fields = keyed(fields, (*Declaration.__struct_fields__, *state.rules.declares))
        declared = respell_declaration(state, who, convert(fields, Declaration))
    if not (foe and isinstance(fields, Mapping)) or "targets" in fields:
        return declared
    if ability := state.rules.abilities.get(declared.ability):
        is_aimed = range_of(ability) > 0 and not declared.to and ability.whom != "allies"
    else:
        is_aimed = declared.action in ("", "attack")
    return replace(declared, targets=(foe,)) if is_aimed else declared


def position(source: OddsSource, number: int | None = None) -> Position:
    """The start of a round: by default a scenario's or a log's first, or a fight's present one."""
    if number is not None:
        number = convert(number, RoundNumber, "round")
    source = find_scenario(source) if isinstance(source, str) else source
    if isinstance(source, Position):
        at = source
    elif isinstance(source, CoreFight) and number is not None:
        at = _in_log(source.lines, number)
    elif isinstance(source, CoreFight | State):
        # What has been declared so far is hidden, so the odds must not give it away.
        state = source if isinstance(source, State) else source.state
        at = Position(state, {}, _rolled_in(state))
    elif isinstance(source, str | os.PathLike) and begins_as_log(source):
        with located(file=os.fspath(source)):
            at = _in_log(source, number or 1)
    else:
        at = _in_script(load_scenario(source), number or 1)
    if number not in (None, at.state.round):
        raise BadInput(f"this is the state of round {at.state.round}", "round")
    find_ruleset(at.state.start.ruleset, at.state.start.revision)  # a log opens without it
    return at._replace(state=at_round_start(at.state))


def _rolled_in(state: State) -> Path:
    return tuple(map(thrown, state.this_round.rolls.values())) if state.phase != "declare" else ()


def _in_log(log: LogSource, number: int) -> Position:
    """As the round stood just before its contest, in its last playing."""
    found, last, declared = None, 0, dict[str, list[Declaration]]()
    rolled: Path | None = None
    for _, event, state in states(log):
        last = state.round
        if last == number and rolled is None and isinstance(event, TurnAsked):
            rolled = () if state.rules.blind_declarations else _rolled_in(state)
        if last == number and isinstance(event, PhaseChanged) and event.phase == "contest":
            if not found:  # or it is a later attack of the same round
                found = replace(state.copy(), phase="declare")
                declared = {who: [state.declaration(who)] for who in state.this_round.declares}
        elif last == number and found and isinstance(event, Declare):
            if is_legal(found, event.actor, event.declaration):  # as the round opened
                declared.setdefault(event.actor, []).append(event.declaration)
        elif last <= number and isinstance(event, PhaseChanged) and event.phase == "declare":
            found = rolled = None
    if not found and last != number:
        raise BadInput(f"there is no round {number}; give one from 1 to {last:,}", "round")
    return Position(found, _plans(declared), rolled or ()) if found else Position(state, {})


def _plans(declared: Mapping[str, Sequence[Declaration]]) -> dict[str, Declaration]:
    """Of several that one declares on its turn, the last that is not a hold stands for all."""
    return {
        who: next((one for one in reversed(listed) if one != HOLD), HOLD)
        for who, listed in declared.items()
    }


def _in_script(scenario: Scenario, number: int) -> Position:
    """After the rounds before it, and the GM's acts that open it."""
    *before, this = islice((*(scenario.rounds or ()), ScriptedRound()), number)
    if len(before) + 1 < number:
        problem = f"the script does not reach round {quoted(number)}; give up to {len(before) + 1}"
        raise BadInput(problem, "round", scenario.file)
    script = Script(replace(scenario, rounds=(*before, this)))
    for _ in islice(script, len(before)):
        pass
    for act in this.gm:
        script.fight.send(respelt(script.fight.state, act), proceed=False)
    state = script.fight.state
    by_id = {referred(who, state.combatants): one for who, one in _plans(this.declare).items()}
    return Position(state, {w: respell_declaration(state, w, one) for w, one in by_id.items()})
