"""What befell a combatant, and what came to nothing, in words."""

from collections.abc import Sequence

from affray.engine.ground import SQUARE, toward
from affray.engine.rules import INSTANT_EFFECTS
from affray.events import consequences as did
from affray.replays.story.words import COMPASS, Names, listed, square

_CONDITIONS = {
    "blind": "blinded",
    "grapple": "grappled",
    "hobble": "hobbled",
    "maim": "maimed",
    "stun": "stunned",
    "unbalance": "unbalanced",
}
_GAITS = {
    "walk": "walks {far} toward {other}",
    "set_back": "is set back {far} by {other}",
    "force": "is forced {far} {way} by {other}",
    "disengage": "steps {far} clear of {other}",
    "run": "runs {far} {way}",
    "follow": "follows {other} for {far}",
    "close": "closes {far} on {other}",
}
_BLOCKED = {
    "set_back": "be set back",
    "force": "be forced",
    "disengage": "step clear",
    "close": "close in",
}
_HINDRANCES = {
    "target_gone": "{target} is out of the fight",
    "too_far": "{target} is too far away",
    "held_off": "a longer weapon holds {who} off",
    "immobile": "{who} cannot move",
    "not_standing": "{who} is out of the fight",
    "contest_lost": "no target was beaten",
    "still_threatened": "an enemy that was not beaten still threatens",
    "natural_weapon": "{target} holds no weapon that can be dropped",
    "already_disarmed": "{target} has dropped one weapon this round already",
    "weapon_dropped": "that weapon has been dropped",
    "nothing_to_take": "{target} has nothing to take",
    "ally_in_area": "it would catch {target}",
    "helpless": "{who} is helpless",
    "used_up": "nothing is left to do it with",
    "unaffected": "{target} is not affected",
    "trigger_limit": "abilities have set each other off too often",
    "nothing_dropped": "nothing was dropped",
}
_ATTEMPTS = {"weapon": "change of weapon", "heal": "healing", "recover": "search for a weapon"}
_WIELDS = {"switch": "switches to", "recover": "picks up", "fallback": "falls back on"}


def afflicted(effect: str) -> str:
    """What follows "is"."""
    return _CONDITIONS.get(effect, f"under “{effect}”")


def inflict(effect: str) -> str:
    """What follows "tries to". A scenario's own effect may be any word, and no verb."""
    return effect if effect in _CONDITIONS or effect in INSTANT_EFFECTS else f"inflict “{effect}”"


def damaged(blows: Sequence[did.Damaged], name: Names) -> str:
    """Blows that land on one combatant together."""
    parts = listed(
        f"{blow.amount}{'' if index else ' damage'} from {name(blow.source) or 'the GM'}"
        for index, blow in enumerate(blows)
    )
    return f"{name(blows[0].who)} takes {parts}, leaving {blows[-1].hp} hp."


def healed(event: did.Healed, name: Names) -> str:
    source = name(event.source) if event.source else "the GM"
    by = "" if event.source == event.who else f" from {source}"
    result = "which stops at the maximum of" if event.hp < event.amount else "and has"
    return f"{name(event.who)} gets {event.amount} hp of healing{by}, {result} {event.hp}."


def status_changed(event: did.StatusChanged, name: Names) -> str:
    leaves = "leaves the fight" if event.rule in ("C9", "C12") else "flees the fight"
    does = {"down": "goes down", "standing": "is up again", "fled": leaves}[event.status]
    return f"{name(event.who)} {does}."


def moved(event: did.Moved, name: Names) -> str:
    who, far = name(event.who), f"{event.steps * SQUARE} ft"
    if event.gait == "place":
        return f"{who} is now at {square(event.to)}."
    if not event.steps:
        return f"{who} cannot {_BLOCKED.get(event.gait, event.gait)}, and stays put."
    how = "walks {far}" if event.gait == "walk" and not event.other else _GAITS[event.gait]
    way = COMPASS.get(toward(event.origin, event.to), "away")
    return f"{who} {how.format(far=far, way=way, other=name(event.other))}, to {square(event.to)}."


def wielded(event: did.Wielded, name: Names) -> str:
    if event.slot < 0:
        return f"{name(event.who)} is unarmed."
    return f"{name(event.who)} {_WIELDS[event.how]} the {event.weapon}."


def disarmed(event: did.Disarmed, name: Names) -> str:
    if event.source in ("", event.who):
        return f"{name(event.who)} drops the {event.weapon}."
    return f"{name(event.source)} disarms {name(event.who)}, who drops the {event.weapon}."


def robbed(event: did.Robbed, name: Names) -> str:
    return f"{name(event.source)} snatches the {event.item} from {name(event.who)}."


def condition_gained(event: did.ConditionGained, name: Names) -> str:
    by = "" if event.source in ("", event.who) else name(event.source)
    if event.cause == "fumble":
        by = "the fumble"
    by = by and f" {'by' if event.effect in _CONDITIONS else 'from'} {by}"
    rounds = f"round {event.last}"
    if event.first != event.last:
        rounds = f"rounds {event.first} to {event.last}"
    return f"{name(event.who)} is {afflicted(event.effect)}{by}, for {rounds}."


def condition_lost(event: did.ConditionLost, name: Names) -> str:
    return f"{name(event.who)} is no longer {afflicted(event.effect)}."


def skipped(event: did.Skipped, name: Names) -> str:
    why = event.why if event.rule == "C1" else afflicted(event.why)
    return f"{name(event.who)} {'has' if why == 'fled' else 'is'} {why}, and loses the round."


def lapsed(event: did.Lapsed, name: Names) -> str:
    who, target = name(event.who), name(event.target)
    if event.what == "turn":
        return f"{who} is out of the fight, and has no turn."
    why = _HINDRANCES[event.why].format(who=who, target=target)
    what = _ATTEMPTS.get(event.what, event.what)
    whose = "The" if event.who == event.target else f"{who}'s"
    return f"{whose} {what} comes to nothing: {why}."


def chased(event: did.Chased, name: Names) -> str:
    way = f" {COMPASS.get(event.direction, event.direction)}" if event.direction else ""
    return (
        f"{name(event.who)} turns to run{way}, and {listed(map(name, event.pursuers))} can follow."
    )
