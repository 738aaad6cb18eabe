"""What people asked for, in words: declarations, choices and the GM's acts."""

from collections.abc import Iterator

from affray.engine.actions import action_of
from affray.events.commands import Act, Declaration, Deeds
from affray.replays.story.changes import inflict
from affray.replays.story.words import (
    COMPASS,
    Names,
    counted,
    listed,
    number,
    signed,
    square,
    stat_name,
)

_ACTIONS = {"hold": "holds", "recover": "goes for a dropped weapon", "retreat": "retreats"}
_DEFENSES = {"dodge": "will dodge", "parry": "will parry", "counter": "will counter"}
_GOALS = {"close": "close in"}
_ANSWERS = {
    "follow": "to follow",
    "stay": "to stay",
    "none": "to do nothing",
    "riposte": "to riposte",
    "harm": "to harm the attacker",
    "disarm": "to disarm the attacker",
    "unbalance": "to unbalance the attacker",
}


def intent(declared: Declaration, name: Names) -> str:
    """What follows the actor's name, as in "sweeps Orc and Wolf, and defends"."""
    main, *rest = _action(declared, name), *_options(declared)
    return f"{', '.join([main, *rest[:-1]])}, and {rest[-1]}" if rest else main


def _action(declared: Declaration, name: Names) -> str:
    action = action_of(declared)
    if action == "attack":
        verb = "beleaguers" if declared.beleaguer else "attacks"
        if len(declared.targets) > 1:
            verb = "sweeps"
        style = f" ({declared.style})" if declared.style else ""
        weapon = f" with the {declared.weapon}" if declared.weapon else ""
        return f"{verb} {listed(map(name, declared.targets))}{weapon}{style}"
    if action == "move" and declared.to:
        return f"makes for {square(declared.to)}"
    if action == "other":
        note = f" (“{declared.note}”)" if declared.note else ""
        does = f" for {deeds(declared.does, name)}" if declared.does else ""
        return f"takes a ruled action{note}{does}"
    return _ACTIONS.get(action, action) + (_way(declared) if action == "retreat" else "")


def _way(declared: Declaration) -> str:
    return f" {COMPASS.get(declared.direction, declared.direction)}" if declared.direction else ""


def _options(declared: Declaration) -> Iterator[str]:
    if declared.weapon and not declared.targets:
        yield f"takes the {declared.weapon} in hand"
    if declared.defend:
        yield "defends" if declared.defend is True else f"defends with {declared.defend} CR"
    if declared.interpose:
        yield "interposes"
    if declared.disengage:
        yield f"tries to disengage{_way(declared)}"
    if declared.force:
        yield "tries to force a step"
    if declared.maneuver:
        yield f"tries to {inflict(declared.maneuver)}"
    if declared.on_critical:
        yield f"will {inflict(declared.on_critical)} on a critical"
    if declared.goals:
        yield f"aims to {listed(_GOALS.get(goal) or inflict(goal) for goal in declared.goals)}"
    if declared.item:
        yield f"has an eye on the {declared.item}"
    if declared.modifier:
        yield f"has {signed(declared.modifier)} from the GM"
    if declared.defense:
        yield _DEFENSES.get(declared.defense, declared.defense)
    if declared.note and declared.action != "other":
        yield f"adds “{declared.note}”"


def deeds(does: Deeds, name: Names) -> str:
    return listed(
        f"{deed.damage} damage to {name(deed.target)}"
        if deed.damage
        else f"{deed.heal} hp of healing for {name(deed.target)}"
        if deed.heal
        else f"{deed.effect} on {name(deed.target)}"
        for deed in does
    )


def answer(word: str) -> str:
    """What follows "chooses"."""
    return f"to push {COMPASS[word]}" if word in COMPASS else _ANSWERS.get(word, f"“{word}”")


def ruling(act: Act, name: Names) -> str:
    gm = "The GM" if act.author == "GM" else f"{act.author}, as GM,"
    return f"{gm} {_deed(act, name(act.target))}" + (f" (“{act.reason}”)." if act.reason else ".")


def _deed(act: Act, target: str) -> str:
    if act.damage:
        return f"deals {act.damage} damage to {target}"
    if act.heal:
        return f"heals {target} by {act.heal}"
    if act.set:
        values = (f"{stat_name(stat)} to {number(value)}" for stat, value in act.set.items())
        return f"sets {target}'s {listed(values)}"
    if act.place:
        return f"places {target} at {square(act.place)}"
    if act.effect:
        lasting = f" for {counted(act.rounds, 'round')}" if act.rounds else ""
        return f"puts {act.effect} on {target}{lasting}"
    if act.lift:
        return f"lifts {act.lift} from {target}"
    if act.add:
        return f"brings in {act.add.name or act.add.id}"
    if act.remove:
        return f"removes {target}"
    if act.end:
        return "ends the fight"
    if act.rewind:
        return f"rewinds to the start of round {act.rewind}"
    return f"notes{f' of {target}' if target else ''}: “{act.note or ''}”"
