"""Playing a scenario, and checking its `expect`."""

from typing import Any, get_args

from msgspec import Struct

from affray.engine.abilities.carrying import uses_left
from affray.engine.bots import Bots, play_out
from affray.engine.state import State
from affray.events.consequences import Consequence
from affray.events.errors import BadInput, Refused
from affray.regression.run.causes import cause_of
from affray.regression.script import Script
from affray.replays.explain import Explanation, account
from affray.replays.explain.layout import working
from affray.replays.fight import Fight
from affray.scenarios import ScenarioSource, load_scenario
from affray.scenarios.expectations import Mismatch, compare, read_expect

_MOST_SHOWN = 8

# Rolls, and whatever a ruleset makes of them. An account lists a roll by itself only where
# nothing else that is asked for shows it.
_ATTACKS = tuple(
    str(kind.__struct_config__.tag)
    for kind in get_args(Consequence)
    if {"who", "against"} <= {*kind.__struct_fields__}
)
_HEALTH = ("damaged", "healed", "status_changed", "stat_set", "lapsed", *_ATTACKS)
_ENDING = ("outcome", "winner", "rounds")
# The types of event that can explain each of a combatant's figures.
_BEHIND = {
    "hp": _HEALTH,
    "status": _HEALTH,
    "at": ("moved", "lapsed"),
    "weapon": ("wielded", "disarmed", "lapsed", *_ATTACKS),
    "conditions": ("condition_gained", "lapsed", *_ATTACKS),
    "items": ("robbed", "items_changed", "lapsed", *_ATTACKS),
    "uses": ("used", "lapsed"),
}


class Run(Struct, frozen=True):
    """`mismatches` are those of the first `expect` that failed, where the script was stopped.

    `since` is how long the log was when the first of those figures was last seen to be right.
    """

    fight: Fight
    mismatches: tuple[Mismatch, ...] = ()
    refusal: Refused | None = None
    checked: int = 0  # how many `expect` tables held
    since: int = 0

    def __bool__(self) -> bool:
        """Whether every `expect` held."""
        return not self.mismatches

    def evidence(self) -> list[Explanation]:
        """What made the first figure that differs what it is."""
        first = self.mismatches[0]
        if first.figure in _ENDING:  # it turns on the last round in which anything was at stake
            blows = [one for one in account(self.fight.lines, kinds=_HEALTH) if not one.undone_by]
            return [one for one in blows if one.round == blows[-1].round]
        if first.who not in self.fight.state.combatants:
            return []
        return [
            found
            for found in account(self.fight.lines, who=first.who, kinds=_BEHIND[first.figure])
            if found.line > self.since and not found.undone_by and _bears_on(first, found)
        ]

    def report(self) -> list[str]:
        """The first mismatch with the arithmetic behind it, and then the others, as lines."""
        if not self.mismatches:
            return []
        first, *others = self.mismatches
        lines = [str(first)]
        if first.figure == "refused" and self.refusal:
            lines += ["", f"  {self.refusal}"]
        evidence = self.evidence()
        if len(evidence) > _MOST_SHOWN:
            lines += ["", f"  The last {_MOST_SHOWN} of {len(evidence):,} things that bear on it:"]
        for found in evidence[-_MOST_SHOWN:]:
            lines += ["", f"  Round {found.round}: {found.sentence}"]
            lines += [f"  {row}" for row in working(found)]
        if first.who and not evidence:
            since = "it was last as expected" if self.since else "the fight began"
            lines += ["", f"  Nothing has changed that figure since {since}."]
        return [*lines, *([""] if others else []), *map(str, others)]


def _bears_on(mismatch: Mismatch, found: Explanation) -> bool:
    """An attack bears on its target, and anything else on its subject."""
    if found.type == "robbed":
        return True
    if found.type == "lapsed":
        is_own = mismatch.figure in ("at", "uses")
        return mismatch.who == found.combatants[0 if is_own else -1]
    return mismatch.who in (
        found.combatants[-1:] if found.type in _ATTACKS else found.combatants[:1]
    )


def _result(state: State) -> dict[str, Any]:
    """With the uses of abilities that are not yet touched, which a result leaves out."""
    result, known = state.result(), state.rules.abilities
    for who in state.combatants.values() if known else ():
        own = (*who.abilities, *(name for weapon in who.weapons for name in weapon.abilities))
        untouched = {name: uses_left(who, name, known[name]) for name in own}
        result["combatants"][who.id]["uses"] = untouched | who.uses
    return result


def run(
    scenario: ScenarioSource,
    *,
    seed: str | int | None = None,
    finish: bool = False,
    bots: Bots = None,
) -> Run:
    """Play the script, or with none let bots play, and check every `expect`.

    The result is true if every `expect` held. With `finish`, bots then go on. `bots` take the
    place of the scenario's. A refusal that the scenario does not expect is raised.
    """
    return run_script(Script(load_scenario(scenario), seed, finish), finish, bots)


def run_script(script: Script, finish: bool, bots: Bots, *, go_on: bool = False) -> Run:
    """`run`, for a caller that watches `script.fight`. `go_on` gathers every `expect`'s misses."""
    scenario = script.scenario
    fight, ids, bots = script.fight, scenario.ids, bots or scenario.casting()
    right_at: dict[tuple[str, str], int] = {}
    checked, refusal, missed = 0, None, list[Mismatch]()

    def check(expect: dict[str, Any], number: int | None) -> Run | None:
        nonlocal checked
        if not expect:
            return None
        result = _result(fight.state) | {"refused": refusal and refusal.code}
        missed.extend(wrong := compare(expect, result, ids=ids, round=number))
        if wrong and not go_on:
            since = right_at.get((wrong[0].who, wrong[0].figure), 0)
            return Run(fight, tuple(wrong), refusal, checked, since)
        checked += 1
        for who, figures in read_expect(expect, ids).get("combatants", {}).items():
            right_at.update({(who, figure): len(fight.lines) for figure in figures})
        return None

    number, length = 0, len(fight.lines)
    try:
        for number, scripted in script:
            length = len(fight.lines)
            if (failed := check(scripted.expect, number)) is not None:
                return failed
    except (BadInput, Refused) as error:
        if not isinstance(error, Refused) or "refused" not in read_expect(scenario.expect, ids):
            assert scenario.rounds
            why = cause_of(error, fight, scenario.rounds[number], length)
            raise _with_cause(error, why) from None
        refusal = error
    if scenario.rounds is None:
        play_out(fight, bots)
    if (failed := check(scenario.expect, None)) is not None:
        return failed
    if finish:
        play_out(fight, bots)
    return Run(fight, tuple(missed), refusal, checked)


def _with_cause(error: BadInput | Refused, why: str) -> BadInput | Refused:
    if not why:
        return error
    said = error.message if isinstance(error, Refused) else error.problem
    said = f"{said}{'' if said.endswith('?') else '.'} {why}"
    if isinstance(error, Refused):
        return Refused(error.code, said)
    return type(error)(said, error.place, error.file)
