"""Rolls and what they came to, in words. Given the rolls behind a verdict, it shows their working.

A `greatswords` roll stands for a round's fighting, so it is successful or not (G2).
"""

from collections.abc import Sequence

from affray.events.consequences import Contested, Judged, Measured, Rolled
from affray.replays.story.words import Names, counted, die_name, made_of, number, worked

BARS = {
    "fumble": "a fumble",
    "fended_off": "fended off",
    "maneuver": "a maneuver",
    "beyond_reach": "beyond reach",
}
_PURPOSES = {
    "combat": "against {}",
    "resist": "to resist {}",
    "critical": "for a critical on {}",
    "attack": "to attack {}",
    "free_attack": "for a free attack on {}",
    "defense": "to defend against {}",
    "free_defense": "to defend against {}",
    "damage": "for damage to {}",
    "free_damage": "for damage to {}",
    "harm": "to harm {}",
}
_CONTESTS = {
    "interpose": "interposes against",
    "disengage": "tries to disengage from",
    "force": "tries to force",
    "maneuver": "tries a maneuver on",
}
_DEFENDS = {"dodge": "dodges", "parry": "parries"}


def purpose(word: str, against: str) -> str:
    return _PURPOSES.get(word, "against {}").format(against)


def rolled(roll: Rolled, name: Names) -> str:
    dice = "" if roll.dice == "1d20" else f" on {die_name(roll.dice)}"
    return (
        f"{name(roll.who)} rolls {worked(roll)}{dice} {purpose(roll.purpose, name(roll.against))}."
    )


def contested(contest: Contested, name: Names) -> str:
    if contest.winner:
        end = "wins" if contest.winner == contest.who else "loses"
    else:
        end = "ties" if contest.total == contest.opposed else "neither wins, for a fumble"
    score = f"{number(contest.total)} to {number(contest.opposed)}"
    return (
        f"{name(contest.who)} {_CONTESTS[contest.kind]} {name(contest.against)}, "
        f"and {end}: {score}."
    )


def judged(
    verdict: Judged, name: Names, roll: Rolled | None = None, extra: Sequence[Rolled] = ()
) -> str:
    total = worked(roll) if roll else number(verdict.total)
    armor = f"{name(verdict.against)}'s AC {made_of(verdict.ac, verdict.armor)}"
    return f"{name(verdict.who)} rolls {total} against {armor}: {_success(verdict, extra)}."


def _success(verdict: Judged, extra: Sequence[Rolled]) -> str:
    if verdict.barred:
        return f"{BARS[verdict.barred]}, so no damage"
    if not verdict.damage and not verdict.critical:
        return "unsuccessful"
    done = f"{verdict.damage} damage"
    if verdict.total - verdict.ac > verdict.cap:
        done += f" (capped, from {verdict.total - verdict.ac})"
    if not verdict.critical:
        return f"successful, for {done}"
    if not (verdict.extra or extra):
        return f"a critical, for {done}"
    dice = f" ({die_name(extra[0].dice)}: {', then '.join(map(worked, extra))})" if extra else ""
    return f"a critical, for {done} and {verdict.extra} more{dice}"


def attacked(verdict: Measured, name: Names, attack: Rolled, defense: Rolled | None) -> str:
    """The two rolls that a `steps` attack is measured by."""
    who, other = name(verdict.who), name(verdict.against)
    verb = "makes a free attack on" if verdict.free else "attacks"
    if defense:
        answer = f"{_DEFENDS.get(verdict.defense, 'defends')} with {worked(defense)}"
    else:
        answer = f"stands to counter, at {made_of(verdict.opposed, verdict.passive)}"
    return f"{who} {verb} {other} with {worked(attack)}, and {other} {answer}."


def measured(verdict: Measured, name: Names) -> str:
    return (
        f"{name(verdict.who)}'s {number(verdict.total)} against {name(verdict.against)}'s "
        f"{verdict.defense} of {number(verdict.opposed)} is {scaled(verdict)}."
    )


def scaled(verdict: Measured) -> str:
    """As in "3 steps up, less 3 for disarm: rung 1, for 1 damage"."""
    steps = f"{counted(abs(verdict.steps), 'step')} {'up' if verdict.steps > 0 else 'down'}"
    costs = "".join(f", less {-cost} for {goal}" for goal, cost, _ in verdict.scale[2:])
    does = f"{die_name(verdict.damage)} damage" if verdict.damage else "no damage"
    return f"{steps if verdict.steps else 'a tie'}{costs}: rung {number(verdict.rung)}, for {does}"
