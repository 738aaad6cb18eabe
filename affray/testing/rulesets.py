"""`check_ruleset`: random fights under a ruleset, run through every check, and shrunk."""

from collections.abc import Callable, Mapping
from random import Random
from typing import NamedTuple

from hypothesis import Phase, find, settings
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample

from affray.events.errors import BadInput
from affray.testing import strategies
from affray.testing.checks import CHECKS, check_odds
from affray.testing.plans import Plan, Player
from affray.testing.printing import Printout
from affray.testing.strategies import RulesetSource, Scenarios

Checks = Mapping[str, Callable[[Player], object]]


class RulesetFault(AssertionError):
    """`check` names what failed, and `scenario` is the smallest fight in which it does, as TOML."""

    def __init__(self, ruleset: str, check: str, problem: str, scenario: str) -> None:
        super().__init__(f"{ruleset} fails the check `{check}`: {problem}")
        self.check, self.scenario = check, scenario
        self.add_note(scenario)


def check_ruleset(
    ruleset: RulesetSource, *, examples: int = 40, seed: int = 0, scenarios: Scenarios | None = None
) -> None:
    """Raise RulesetFault unless `examples` random fights work in every part of Affray.

    One `seed` always tries the same fights. Some are on a map, and some have the pack `basic` or
    secrets, unless `scenarios` gives a strategy of your own.
    """
    __tracebackhide__ = True
    kind = strategies.ruleset_from(ruleset)
    if examples < 1:
        raise BadInput("give 1 or more", "examples")
    plain = strategies.scenarios(kind) if scenarios is None else scenarios
    varied = _varied(kind) if scenarios is None else scenarios
    duels = strategies.scenarios(kind, max_combatants=2) if scenarios is None else scenarios
    one_round = strategies.plans(duels, max_rounds=1, gm=False).map(_attacking)
    # Play alone is cheap, and its faults may take a GM's act at just one pause. Odds are dear.
    searches: list[tuple[st.SearchStrategy[Plan], Checks, int]] = [
        (strategies.plans(plain), {}, examples * 3),
        (strategies.plans(varied), CHECKS, examples),
        (one_round, {"odds": check_odds}, 1 + examples // 5),
    ]
    for plans, checks, count in searches:
        if fault := _smallest_fault(plans, checks, count, seed):
            raise fault


def _varied(ruleset: RulesetSource) -> Scenarios:
    plain, mapped = strategies.scenarios(ruleset), strategies.scenarios(ruleset, maps=True)
    varied = plain | mapped | strategies.scenarios(ruleset, secrets=True)
    try:
        basic = [strategies.scenarios(ruleset, packs=["basic"], secrets=so) for so in (False, True)]
        return st.one_of(varied, *basic)
    except BadInput:  # it has a meaning of its own for one of the pack's words
        return varied


def _attacking(plan: Plan) -> Plan:
    """There are few duels, and one in which nobody attacks would say little."""
    (planned,) = plan.rounds
    moves = [move._replace(action="attack") for move in planned.moves]
    return plan._replace(rounds=[planned._replace(moves=moves)])


def _smallest_fault(
    plans: st.SearchStrategy[Plan], checks: Checks, examples: int, seed: int
) -> RulesetFault | None:
    # A ruleset that keeps state may fail once and then pass, so a plan keeps its first verdict.
    verdicts: dict[str, _Failure | None] = {}
    wanted = ""  # only the check that failed first is shrunk, which spares the others

    def fails(plan: Plan) -> bool:
        nonlocal wanted
        if (key := repr(plan)) not in verdicts:
            due = {name: check for name, check in checks.items() if wanted in ("", name)}
            verdicts[key] = _failure(plan, due)
        failure = verdicts[key]
        wanted = wanted or (failure.check if failure else "")
        return failure is not None and failure.check == wanted

    options = settings(
        max_examples=examples, deadline=None, database=None, phases=[Phase.generate, Phase.shrink]
    )
    try:
        smallest = verdicts[repr(find(plans, fails, settings=options, random=Random(seed)))]
    except NoSuchExample:
        return None
    assert smallest
    return smallest.fault()


class _Failure(NamedTuple):
    player: Player
    check: str
    error: Exception

    def fault(self) -> RulesetFault:
        error = self.error
        is_ours = type(error) is AssertionError and error.args
        problem = str(error) if is_ours else f"{type(error).__name__}: {error}"
        scenario = repr(Printout(self.player))
        fault = RulesetFault(self.player.scenario.ruleset, self.check, problem, scenario)
        fault.__cause__ = None if is_ours else error
        return fault


def _failure(plan: Plan, checks: Checks) -> _Failure | None:
    player = Player(plan)
    for name, check in {"play": Player.play, **checks}.items():
        try:
            check(player)
        except Exception as error:
            return _Failure(player, name, error)
    return None
