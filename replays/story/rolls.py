"""Rolls and what they came to, in words."""

from affray.engine.abilities.carrying import MORALE
from affray.engine.abilities.striking import DECIDED
from affray.engine.telling.words import die_name, filled, made_of, plain, shown, stat_name, worked
from affray.events.consequences import RollAsked, Rolled
from affray.replays.story.words import Wording

# What a failure and a success are called, by purpose.
_RESULTS = {
    "attack": ("a miss", "a hit"),
    "save": ("not saved", "saved"),
    MORALE: ("it breaks", "it holds"),
}


def roller(who: str, name: Wording) -> str:
    return name(who) if who else "The GM"


def purpose(roll: Rolled | RollAsked, name: Wording) -> str:
    """What follows the dice, with a space before it."""
    who = roll.who if isinstance(roll, Rolled) else roll.actor
    word, ability = roll.purpose, plain(roll.ability)
    other = "" if roll.against == who else name(roll.against)
    if ability and word == "save":
        return f" to save against {other}'s {ability}" if other else f" to save ({ability})"
    if word == "gm" or (word == "private" and not who):
        return f" for {other}" if other else ""
    by = f" ({ability})" if roll.ability not in ("", word) else ""
    template = name.phrases.get(f"purpose.{word}")
    if template is not None and (other or "{other}" not in template):
        return f" {filled(template, other=other)}{by}"
    return f" for {plain(word)}{f' against {other}' if other else ''}{by}"


def result(roll: Rolled) -> str:
    return _RESULTS.get(roll.purpose, ("a failure", "a success"))[bool(roll.success)]


def needed(roll: Rolled) -> int:
    return sum(amount for _, amount, _ in roll.needs)


def mark(roll: Rolled, figure: str) -> str:
    """What a roll is set against, as in "against AC 14"."""
    what, _, rule = roll.needs[0]
    if rule == DECIDED:
        return f"which {plain(what)} settles"
    if rule in ("A5", "A8", "A12", "C12"):
        return f"needing {figure}{' or less' if rule == 'A8' else ''}"
    return f"against {stat_name(what)} {figure}"


def rolled(roll: Rolled, name: Wording, *, has_total: bool = True) -> str:
    """A player's copy has only the faces of a hidden combatant's roll."""
    figure = worked(roll, name) if has_total else shown(roll)
    dice = "" if roll.dice == "1d20" else f" on {die_name(roll.dice)}"
    text = f"{roller(roll.who, name)} rolls {figure}{dice}{purpose(roll, name)}"
    if roll.needs:
        text += f", {mark(roll, made_of(needed(roll), roll.needs, name))}"
    return f"{text}." if roll.success is None else f"{text}: {result(roll)}."


def roll_asked(asked: RollAsked, name: Wording) -> str:
    return f"{roller(asked.actor, name)} is to roll {die_name(asked.dice)}{purpose(asked, name)}."
