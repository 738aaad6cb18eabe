"""Each field of each event that a copy may have, and whose figure it is, if anyone's.

What is not listed here never reaches a player, so a new event or field is safe until it is added,
and a test fails until then. Links to causes are worked out anew, in `links.py`.
"""

from typing import get_args

from affray.events import commands as asks
from affray.events import consequences as did
from affray.events.codec import AnyEvent
from affray.events.commands import Event
from affray.events.disclosure import Fields, disclosed

_COMMAND = "by seat id time signed "
# A ruleset's own events list their fields in `in_a_copy`.
_OWN = {kind: kind.in_a_copy for kind in get_args(AnyEvent) if hasattr(kind, "in_a_copy")}

FIELDS: dict[type[Event], Fields] = {
    asks.Declare: disclosed(_COMMAND + "actor declaration salt"),
    asks.Seal: disclosed(_COMMAND + "actor seal"),
    asks.Forfeit: disclosed(_COMMAND + "actor"),
    asks.Attend: disclosed(_COMMAND + "holds endorses"),
    asks.Salt: disclosed(_COMMAND),
    asks.Proceed: disclosed(_COMMAND),
    asks.Choose: disclosed(_COMMAND + "actor answer"),
    asks.Roll: disclosed(_COMMAND + "actor faces"),
    asks.Rule: disclosed(_COMMAND + "actor does"),
    asks.Concede: disclosed(_COMMAND + "side"),
    asks.Act: disclosed(
        _COMMAND + "author reason target damage heal set place effect lift add remove note end "
        "rewind rounds winner roll give take bring_back orders needs faces count kind open shut "
        "square mark enter"
    ),
    did.PhaseChanged: disclosed("phase round"),
    did.Ended: disclosed("winner rounds why rule"),
    did.DeclarationsAsked: disclosed("request stage actors also"),
    did.TurnAsked: disclosed("request actor purpose actions number"),
    did.ChoiceAsked: disclosed(
        "request actor purpose against rule", actor="options default ability amount"
    ),
    did.RollAsked: disclosed("request actor purpose against dice ability"),
    did.RulingAsked: disclosed("request actor note rule"),
    did.Rolled: disclosed(
        "who purpose against dice faces source rule die ability success",
        who="terms total",
        against="needs",
    ),
    did.Committed: disclosed("round commitment"),
    did.Mixed: disclosed("salts"),
    did.SaltsAsked: disclosed("request seats"),
    did.Salted: disclosed("seats salts"),
    did.Revealed: disclosed("round key dice_key"),
    did.Unopened: disclosed("who"),
    did.Skipped: disclosed("who why rule"),
    did.Lapsed: disclosed("who what why rule target", who="ability"),
    did.Damaged: disclosed("who amount source cause rule ability", who="hp", source="kinds"),
    did.Healed: disclosed("who amount source cause rule ability", who="hp"),
    did.StatusChanged: disclosed("who status rule fate", who="rises"),
    did.Moved: disclosed("who gait origin to steps rule other path cost"),
    did.Wielded: disclosed("who weapon how rule", who="slot"),
    did.Disarmed: disclosed("who weapon source cause rule ability", who="slot"),
    did.Robbed: disclosed("who item source cause rule ability"),
    did.ConditionGained: disclosed("who effect first last source cause rule ability"),
    did.ConditionLost: disclosed("who effect why rule ability"),
    did.ItemsChanged: disclosed("who item was count rule ability"),
    did.GroundChanged: disclosed("at was mark rule who"),
    did.Used: disclosed("who ability when targets rule at", who="left"),
    did.DamageAdjusted: disclosed("who source how was amount ability rule"),
    did.Scarred: disclosed("who scars ability rule"),
    did.Shaken: disclosed("side when lost size rule"),
    did.Compelled: disclosed("who why rule target"),
    did.SideChanged: disclosed("who was side rule charmer"),
    did.ZoneChanged: disclosed("zone effect squares last rule source follows ability"),
    did.Fact: disclosed("kind who text rule against values"),
    did.Remembered: disclosed("who name value"),
    did.StatSet: disclosed("who stat was value rule ability boost"),
    did.OrdersChanged: disclosed("who orders rule"),
    did.Rewound: disclosed("round line rule gone keys shaken memory faces"),
    did.Joined: disclosed("sheet rule summoner"),
    did.Restored: disclosed(
        "who hp max_hp speed at stats status slot dropped items conditions disengaged uses scars "
        "rises orders memory fate figures boosts sources"
    ),
    did.Ordered: disclosed("order initiative rule last"),
    did.TurnBegan: disclosed("who index"),
    **_OWN,
}

# These events are left out of a copy when they concern a hidden combatant.
UNSEEN = frozenset({did.ItemsChanged, did.Scarred, did.StatSet, did.OrdersChanged, did.Restored})
# A ruleset may put anyone's figures in these, so all are withheld unless it `discloses` them.
WORKINGS = frozenset({did.Rolled, *(kind for kind, own in _OWN.items() if own.figures)})
# An event that lacks only these fields keeps its type, and does not become a `Partial`.
ASIDES = frozenset({"kinds", "left", "ability"})
# The events that a copy can have as a `Partial`.
PARTIAL: tuple[type[Event], ...] = (
    asks.Act,
    did.Robbed,
    did.Ordered,
    *(kind for kind, listed in FIELDS.items() if not ASIDES.issuperset(listed.figures)),
)

# The GM's acts that all can see, and those that they can unless their target is hidden.
OPEN_ACTS = (
    *("damage", "heal", "place", "effect", "lift", "remove", "bring_back", "note", "end"),
    *("rewind", "roll", "open", "shut", "square", "enter"),
)
ACTS_ON_FIGURES = ("set", "give", "take", "orders")
