"""Each field of each event that a copy may have, and whose figure it is, if anyone's.

What is not listed here never reaches a player, so a new event or field is safe until it is added.
"""

from typing import NamedTuple

from affray.events import commands as asks
from affray.events import consequences as did
from affray.events.commands import Event


class Fields(NamedTuple):
    """`figures` maps a field to those that name the combatants whose figures it is made of."""

    public: tuple[str, ...]
    figures: dict[str, tuple[str, ...]]


def _fields(public: str, **figures: str) -> Fields:
    """Each keyword names the owners of some fields, as in `who_against="margin"`."""
    owners = {
        name: tuple(roles.split("_")) for roles, names in figures.items() for name in names.split()
    }
    return Fields(tuple(public.split()), owners)


_COMMAND = "by seat id time "

FIELDS: dict[type[Event], Fields] = {
    asks.Declare: _fields(_COMMAND + "actor declaration salt"),
    asks.Seal: _fields(_COMMAND + "actor seal"),
    asks.Forfeit: _fields(_COMMAND + "actor"),
    asks.Proceed: _fields(_COMMAND),
    asks.Choose: _fields(_COMMAND + "actor answer"),
    asks.Roll: _fields(_COMMAND + "actor faces"),
    asks.Rule: _fields(_COMMAND + "actor does"),
    asks.Concede: _fields(_COMMAND + "side"),
    asks.Act: _fields(
        _COMMAND + "author reason target damage heal set place effect lift add remove note end "
        "rewind rounds winner roll give take bring_back orders needs faces count kind open shut "
        "square mark enter"
    ),
    did.PhaseChanged: _fields("phase round"),
    did.Ended: _fields("winner rounds why rule"),
    did.DeclarationsAsked: _fields("request stage actors"),
    did.ChoiceAsked: _fields(
        "request actor purpose against rule", actor="options default ability amount"
    ),
    did.RollAsked: _fields("request actor purpose against dice ability"),
    did.RulingAsked: _fields("request actor note rule"),
    did.Rolled: _fields(
        "who purpose against dice faces source rule die ability success",
        who="terms total",
        against="needs",
    ),
    did.Committed: _fields("round commitment"),
    did.Mixed: _fields("salts"),
    did.Revealed: _fields("round key dice_key"),
    did.Unopened: _fields("who"),
    did.Skipped: _fields("who why rule"),
    did.Lapsed: _fields("who what why rule target ability"),
    did.Damaged: _fields("who amount source cause rule ability", who="hp", source="kinds"),
    did.Healed: _fields("who amount source cause rule ability", who="hp"),
    did.StatusChanged: _fields("who status rule", who="rises"),
    did.Moved: _fields("who gait origin to steps rule other path cost"),
    did.Wielded: _fields("who weapon how rule", who="slot"),
    did.Disarmed: _fields("who weapon source cause rule ability", who="slot"),
    did.Robbed: _fields("who item source cause rule ability"),
    did.ConditionGained: _fields("who effect first last source cause rule ability"),
    did.ConditionLost: _fields("who effect why rule ability"),
    did.ItemsChanged: _fields("who item was count rule ability"),
    did.GroundChanged: _fields("at was mark rule who"),
    did.Used: _fields("who ability when targets rule at", who="left"),
    did.DamageAdjusted: _fields("who source how was amount ability rule"),
    did.Scarred: _fields("who scars ability rule"),
    did.Shaken: _fields("side when lost size rule"),
    did.Compelled: _fields("who why rule"),
    did.Fact: _fields("kind who text rule against values"),
    did.StatSet: _fields("who stat was value rule ability"),
    did.OrdersChanged: _fields("who orders rule"),
    did.Joined: _fields("sheet rule"),
    did.Rewound: _fields("round line rule gone keys shaken"),
    did.Restored: _fields(
        "who hp max_hp speed at stats status slot dropped items conditions disengaged uses scars "
        "rises orders"
    ),
    did.Ordered: _fields("order initiative rule last"),
    did.TurnBegan: _fields("who index"),
    did.Beleaguered: _fields("who side group rule"),
    did.Contested: _fields("who kind against winner rule helpless", who="total", against="opposed"),
    did.Judged: _fields(
        "who against weapon damage rule barred critical extra", who="total cap", against="armor ac"
    ),
    did.Disengaged: _fields("who rule"),
    did.Chased: _fields("who direction pursuers rule"),
    did.Measured: _fields(
        "who against weapon defense step_size damage rule size goals free",
        who="total base",
        against="opposed passive",
        who_against="steps scale rung depth",
    ),
}

# That one of these befell someone who is hidden is itself a secret.
UNSEEN = frozenset({did.ItemsChanged, did.Scarred, did.StatSet, did.OrdersChanged, did.Restored})
# Their figures are a ruleset's work, and are their owners' alone only on its promise.
WORKINGS = frozenset({did.Rolled, did.Contested, did.Judged, did.Measured})
# An event is whole without these.
ASIDES = frozenset({"kinds", "left"})

# The GM's acts that all can see, and those that they can unless their target is hidden.
OPEN_ACTS = (
    *("damage", "heal", "place", "effect", "lift", "remove", "bring_back", "note", "end"),
    *("rewind", "roll", "open", "shut", "square", "enter"),
)
ACTS_ON_FIGURES = ("set", "give", "take", "orders")
