"""`steps` in words."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import ClassVar

from affray.engine import ground
from affray.engine.round.conditions import skipping
from affray.engine.rulesets.steps.attack import BASE_RUNG
from affray.engine.state import Combatant, State
from affray.engine.telling.teller import Has, TakeRolls, Teller
from affray.engine.telling.words import (
    Names,
    Remark,
    counted,
    die_name,
    gap,
    inflict,
    listed,
    made_of,
    number,
    plain,
    signed,
    some,
    term_rows,
    worked,
)
from affray.events.commands import Declaration, Event
from affray.events.consequences import Lapsed, Ordered, Rolled, StatusChanged
from affray.events.steps import Measured

TITLES = {
    "S1": "Stats and order",
    "S2": "Attack",
    "S3": "Defense",
    "S4": "Steps",
    "S5": "The scale",
    "S6": "Goals",
    "S7": "Closing",
    "S8": "Reactions",
    "S9": "Free attacks",
    "S10": "Retreat",
}

_PHRASES = {
    "purpose.free_attack": "for a free attack on {other}",
    "purpose.free_defense": "to defend against {other}",
    "purpose.free_damage": "for damage to {other}",
    "purpose.harm": "to harm {other}",
    "choice.reaction": "a reaction against {other}",
    "answer.riposte": "to riposte",
    "answer.harm": "to harm the attacker",
    "answer.disarm": "to disarm the attacker",
    "answer.unbalance": "to unbalance the attacker",
    "cause.free_attack": "{source}",
    "cause.reaction": "{source}",
    "gait.close": "closes {far} on {other}",
    "blocked.close": "close in",
    "hindrance.held_off": "a longer weapon holds {who} off",
    "option.style": "{value}",
    "term.S2h.weapon": "the weapon's bonus",
    "term.S3h.passive": "passive defense",
    "term.S5h.tie_rung": "to start from: the rung of a tie",
    "term.S4h.steps": "for the steps",
}
_DEFENDS = {"dodge": "dodges", "parry": "parries"}


def _defense(verdict: Measured) -> str:
    return "passive defense" if verdict.defense == "helpless" else verdict.defense


def _measured(verdict: Measured, name: Names) -> str:
    return (
        f"{name(verdict.who)}'s {number(verdict.total)} against {name(verdict.against)}'s "
        f"{_defense(verdict)} of {number(verdict.opposed)} is {_scaled(verdict)}."
    )


def _scaled(verdict: Measured) -> str:
    """As in "3 steps up, less 3 for disarm: rung 1, for 1 damage"."""
    steps = f"{counted(abs(verdict.steps), 'step')} {'up' if verdict.steps > 0 else 'down'}"
    costs = "".join(f", less {-cost} for {plain(goal)}" for goal, cost, _ in verdict.scale[2:])
    does = f"{die_name(verdict.damage)} damage" if verdict.damage else "no damage"
    return f"{steps if verdict.steps else 'a tie'}{costs}: rung {number(verdict.rung)}, for {does}"


def _exchange(verdict: Measured, name: Names, attack: Rolled, defense: Rolled | None) -> str:
    who, other = name(verdict.who), name(verdict.against)
    verb = "makes a free attack on" if verdict.free else "attacks"
    if defense:
        answer = f"{_DEFENDS.get(verdict.defense, 'defends')} with {worked(defense, name)}"
    else:
        stance = "is helpless" if verdict.defense == "helpless" else "stands to counter"
        answer = f"{stance}, at {made_of(verdict.opposed, verdict.passive, name)}"
    return f"{who} {verb} {other} with {worked(attack, name)}, and {other} {answer}."


def _working(verdict: Measured, name: Names) -> Iterator[Remark]:
    is_helpless = verdict.defense == "helpless"
    if verdict.passive:
        stance = "is helpless" if is_helpless else "counters"
        yield f"{name(verdict.against)} {stance}, and so makes no roll:", "S3"
        yield from term_rows(verdict.passive, name)
    yield (
        f"{number(verdict.total)} against a {'defense' if is_helpless else verdict.defense} of "
        f"{number(verdict.opposed)} is {signed(verdict.total - verdict.opposed)}. At "
        f"{verdict.step_size} to a step, rounded away from zero, the steps are "
        f"{signed(verdict.steps)}.",
        "S4h",
    )
    scale = [
        (f"for the goal {plain(what)}" if rule == "S6" else what, amount, rule)
        for what, amount, rule in verdict.scale
    ]
    yield from term_rows(scale, name)
    yield f"= rung {number(verdict.rung)}", ""
    if isinstance(verdict.damage, str):
        base = f"The base die ({verdict.weapon}) is {die_name(verdict.base)}, at rung {BASE_RUNG}."
        style = f", with {signed(verdict.size)} in size for the style," if verdict.size else ""
        yield f"{base} Rung {verdict.rung}{style} does {die_name(verdict.damage)}.", verdict.rule
    elif verdict.damage:
        points = counted(verdict.damage, "point")
        yield f"That rung does {points}, whatever the weapon.", verdict.rule
    else:
        goals = ", and no goal succeeds" if verdict.goals else ""
        yield f"Below rung 1 there is no damage{goals}.", verdict.rule
    if verdict.depth and not verdict.free and not verdict.passive:
        aside = ", without its goals' costs" if verdict.goals else ""
        yield f"The attack ends {verdict.depth} below zero{aside}: its depth, for reactions.", "S8h"


def _ladder(verdict: Measured, ladder: tuple[str, ...]) -> Iterator[Remark]:
    if verdict.base in ladder and verdict.damage in ladder and verdict.damage != verdict.base:
        start, stop = ladder.index(verdict.base), ladder.index(str(verdict.damage))
        way = 1 if stop > start else -1
        sizes = ", ".join(die_name(ladder[size]) for size in range(start, stop + way, way))
        end = ", which is its end" if stop in (0, len(ladder) - 1) else ""
        yield f"{'Up' if way > 0 else 'Down'} the ladder: {sizes}{end}.", "S5h"


def _not_as_declared(verdict: Measured, state: State, name: Names) -> Iterator[Remark]:
    defender, declared = name(verdict.against), state.declaration(verdict.against).defense
    if (declared, verdict.defense) == ("parry", "dodge"):
        yield f"{defender} holds no weapon that can parry, and so dodges.", "S3h"
    elif (declared, verdict.defense) == ("counter", "dodge"):
        yield f"Nobody counters a free attack, so {defender} dodges.", "S9h"
    wanted = not verdict.free and "close" in state.declaration(verdict.who).goals
    if wanted and "close" not in verdict.goals:
        yield f"{defender} is in reach already, so the goal close is dropped at no cost.", "S7h"


def _striking_back(
    verdict: Measured, state: State, who: Combatant, defender: Combatant, name: Names
) -> Iterator[Remark]:
    if verdict.free or verdict.defense == "helpless" or not (verdict.passive or verdict.depth):
        return
    if verdict.passive:
        yield "One who counters strikes back, if still standing and in reach.", "S3h"
    elif skipping(state, defender):
        yield f"{name(defender.id)} is losing the round, and so has no reaction.", "S8h"
        return
    elif needs := sorted(getattr(state.rules, "reactions", {}).items(), key=lambda one: one[1]):
        depths = listed(f"{depth} for {reaction}" for reaction, depth in needs)
        yield f"It takes a depth of {depths}.", "S8h"
    if defender.weapon.range:
        yield f"{name(defender.id)} holds a missile weapon, and has nobody in reach.", "C2"
    elif ground.distance(defender.at, who.at) > defender.weapon.reach:
        yield gap(defender, who, name)


def _measured_in_part(verdict: Measured, has: Has, name: Names) -> str:
    attack = f"{name(verdict.who)}'s {number(verdict.total) if has('total') else 'attack'}"
    defense = _defense(verdict) + (f" of {number(verdict.opposed)}" if has("opposed") else "")
    does = f"{die_name(verdict.damage)} damage" if verdict.damage else "no damage"
    return f"{attack} against {name(verdict.against)}'s {defense} does {does}."


class StepsTeller(Teller):
    phrases = _PHRASES
    published = TITLES
    sentences: ClassVar = {Measured: _measured}
    partial_sentences: ClassVar = {Measured: _measured_in_part}

    def clauses(self, declared: Declaration) -> Mapping[str, str]:
        goals = ("close in" if goal == "close" else inflict(goal) for goal in declared.goals)
        return {"goals": f"aims to {listed(goals)}", "defense": f"will {declared.defense}"}

    def beats(self, line: int, event: Event, take: TakeRolls, name: Names) -> Mapping[int, str]:
        if not isinstance(event, Measured):
            return {}
        kind = "free_" if event.free else ""
        attack = take(event.who, f"{kind}attack", event.against)
        defense = take(event.against, f"{kind}defense", event.who)
        if not attack or not (defense or event.passive):
            return {}
        at, roll = attack[0]
        return {
            **{dropped: "" for dropped, _ in defense[:1]},
            at: _exchange(event, name, roll, defense[0][1] if defense else None),
            line: f"A margin of {number(event.total - event.opposed)} is {_scaled(event)}.",
        }

    def working(self, event: Event, name: Names) -> Iterable[Remark]:
        return _working(event, name) if isinstance(event, Measured) else ()

    def remarks(
        self, event: Event, state: State, causes: Sequence[Event], name: Names
    ) -> Iterator[Remark]:
        everyone = state.combatants
        match event:
            case Measured() if event.who in everyone and event.against in everyone:
                yield from _ladder(event, getattr(state.rules, "ladder", ()))
                yield from _not_as_declared(event, state, name)
                who, defender = everyone[event.who], everyone[event.against]
                yield from _striking_back(event, state, who, defender, name)
            case Ordered() if len(set(event.initiative)) < len(event.initiative):
                yield "Ties go in id order in odd rounds, and in reverse in even ones.", event.rule
            case StatusChanged(rule="S10h"):
                yield "One who retreats has fled when its turn comes.", event.rule
            case Lapsed(why="held_off") if event.who in everyone and event.target in everyone:
                yield gap(who := everyone[event.who], everyone[event.target], name)
                longer = some(
                    sorted(ground.threats(state, who.side, who.at, who.weapon.reach)), name
                )
                yield f"Nobody walks while threatened by a longer reach, here by {longer}.", "S7h"


TELLER = StepsTeller()
